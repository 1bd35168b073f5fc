"""Reads a JSON document of any size a value at a time."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any

from packager.tables.base import TableError, past_limit
from packager.tables.columns import DECODER
from packager.tables.jsontext import is_deeper, not_json, skip_space, too_deep
from packager.tables.streams import Read, Source, encoded

# The parser reports a cut-off literal, such as `-Infinit`, at its start.
_LONGEST_LITERAL = 16
_PLAIN_LABEL = re.compile(r'"([^"\\\x00-\x1f]*)"[ \t\r\n]*:[ \t\r\n]*(?=[^ \t\r\n])')

Entry = tuple[str, str, str | int]
"""What leads up to a member: its comma and white space, its key and colon as written, and its key or index."""


class Window:
    """The unread text of a JSON document, refilled on demand."""

    def __init__(self, read: Read, source: Source) -> None:
        self._read, self._source = read, source
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._lines_before = 0
        self.text, self.position, self.ended = "", 0, False
        self.refills = 0

    def line(self, position: int | None = None) -> int:
        return self._lines_before + self.text.count("\n", 0, self.position if position is None else position) + 1

    def _refill(self) -> None:
        unread = len(self.text) - self.position
        self.require_short(unread)
        data = self._read(max(self._source.block_bytes, min(unread, 32 << 20)))
        self._lines_before = self.line() - 1
        self.ended = not data
        self.text, self.position = self.text[self.position :] + self._decoder.decode(data, self.ended), 0
        self.refills += 1

    def require_short(self, size: int) -> None:
        if size > (most := self._source.limits.line_bytes):
            raise past_limit(f"A row is longer than {most:,} bytes.", "line_bytes", self.line())

    def mark(self) -> tuple[str, str]:
        """The white space ahead, which is consumed, and the character after it, which is not."""
        while (end := skip_space(self.text, self.position)) == len(self.text) and not self.ended:
            self._refill()
        space, self.position = self.text[self.position : end], end
        return space, self.text[end : end + 1]

    def take(self) -> tuple[Any, str]:
        """The value that starts here, and its text."""
        most = self._source.limits.json_depth
        while True:
            try:
                value, end = DECODER.raw_decode(self.text, self.position)
                # A number may go on in the text that is yet to be read.
                if self.ended or not isinstance(value, int | float) or end + _LONGEST_LITERAL <= len(self.text):
                    break
                self._refill()
            except RecursionError:
                raise too_deep(most, self.line()) from None
            except json.JSONDecodeError as fault:
                cut_off = fault.pos + _LONGEST_LITERAL > len(self.text) or fault.msg.startswith("Unterminated")
                if self.ended or not cut_off:
                    raise not_json(fault, self.line(fault.pos)) from None
                self._refill()
            except ValueError as fault:
                raise not_json(fault, self.line()) from None
        text = self.text[self.position : end]
        self.require_short(len(data := encoded(text)))
        if len(data) > 2 * most and is_deeper(data, most):
            raise too_deep(most, self.line())
        self.position = end
        return value, text

    def broken(self, what: str) -> TableError:
        return TableError(f"The {what} is cut off, or a comma is missing or stray.", f"line {self.line()}")

    def require_end(self, what: str) -> str:
        space, mark = self.mark()
        if mark:
            raise TableError(f"Text follows the end of the {what}.", f"line {self.line()}")
        return space

    def members(self) -> Iterator[Entry | str]:
        """Stops before each value of the array or object here, which the caller takes. Brackets come as text."""
        opening = self.text[self.position]
        closing, what = ("}", "object") if opening == "{" else ("]", "array")
        self.position += 1
        space, mark = self.mark()
        yield opening + space
        separator, space, index = "", "", 0
        more = mark != closing
        while more:
            if mark in "]}," or (opening == "{" and mark != '"'):
                raise self.broken(what)
            yield (separator, *self._label()) if opening == "{" else (separator, "", index)
            space, mark = self.mark()
            if more := mark == ",":
                self.position += 1
                after, mark = self.mark()
                separator, index = f"{space},{after}", index + 1
        if mark != closing:
            raise self.broken(what)
        self.position += 1
        yield space + closing

    def lines(self) -> Iterator[Entry | str]:
        """As `members`, for values that follow one another with no array around them."""
        space, mark = self.mark()
        yield space
        space, index = "", 0
        while mark:
            yield space, "", index
            (space, mark), index = self.mark(), index + 1
        yield space

    def _label(self) -> tuple[str, str]:
        if plain := _PLAIN_LABEL.match(self.text, self.position):
            self.position = plain.end()
            return plain[0], plain[1]
        key, text = self.take()
        space, mark = self.mark()
        if mark != ":":
            raise self.broken("object")
        self.position += 1
        return f"{text}{space}:{self.mark()[0]}", key
