"""Walks a JSON document to the rows that some paths reach. The pieces that it gives, joined, are the document."""

import re
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from packager.core.selectors import Step, fits, steps_of, written
from packager.tables.base import KEY, VALUE, TableError
from packager.tables.columns import covers
from packager.tables.jsonoutline import MOST_NAMED, Survey, Way
from packager.tables.jsonwindow import Entry, Window
from packager.tables.streams import Read, Source

_DEEPEST_STREAMED = 6
_ROWS_AS_TEXT = re.compile(r'\s*(?:\[\s*\{|\{\s*")')

Ahead = Mapping[str, tuple[Step, ...]]
"""For each path that leads this way, the steps that are left."""


@dataclass(slots=True)
class Member:
    """One row, as it is written."""

    records: frozenset[str]
    way: tuple[str | int, ...]
    is_first: bool
    separator: str
    label: str
    text: str
    value: Any
    inner: "list[Piece] | None"
    """Its text in pieces, if it holds rows that other paths reach."""


Piece = Member | str


class Walk:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._wants_any_member = any(covers(name, column) for name in (KEY, VALUE) for column in source.expected)
        self.reached: set[str] = set()
        """The paths that led to an array or an object of rows, be it empty."""
        self.unreached = Survey()
        self._arrivals = 0

    def document(self, read: Read, *, is_lines: bool) -> Iterator[Piece]:
        window, ahead = Window(read, self._source), {path: steps_of(path) for path in self._source.records}
        if is_lines:
            yield from self._container(window, window.lines(), ahead, (), (), self.unreached)
        else:
            yield window.mark()[0]
            yield from self._value(window, ahead, (), (), self.unreached)
            yield window.require_end("document")

    def _value(
        self, window: Window, ahead: Ahead, way: tuple[str | int, ...], general: Way, survey: Survey
    ) -> Generator[Piece, None, Any]:
        """Returns the value, or for one that is read in pieces a stand-in with its keys."""
        is_streamed = ahead or (len(way) < _DEEPEST_STREAMED and None not in general)
        if is_streamed and window.text[window.position : window.position + 1] in ("[", "{"):
            return (yield from self._container(window, window.members(), ahead, way, general, survey))
        value, text = window.take()
        if ahead and isinstance(value, str) and _ROWS_AS_TEXT.match(value):
            raise TableError(
                f"`{written(way)}` is a string that holds JSON, and rows cannot be taken out of a string.",
                f"line {window.line()}",
                "policy.unfilterable_format",
                "Save the value as an array or an object, or remove it with a column rule.",
            )
        survey.inside(general, value)
        yield text
        return value

    def _container(
        self,
        window: Window,
        entries: Iterator[Entry | str],
        ahead: Ahead,
        way: tuple[str | int, ...],
        general: Way,
        survey: Survey,
    ) -> Generator[Piece, None, Any]:
        here = frozenset(path for path, steps in ahead.items() if not steps)
        keys: dict[str, None] = {}
        number = 0
        for entry in entries:
            if isinstance(entry, str):
                yield entry
                continue
            separator, label, step = entry
            if not number and window.text[window.position : window.position + 1] != "{":
                # `$.*` also meets a file's settings and its lists of classes.
                here = frozenset(path for path in here if self._wants_any_member or steps_of(path)[-1:] != (None,))
            onward = {path: steps[1:] for path, steps in ahead.items() if steps and fits(steps[0], step)}
            if here:
                value, text = window.take()
                inner = self._inner(text, onward, (*way, step)) if onward else None
                yield Member(here, (*way, step), not number, separator, label, text, value, inner)
            else:
                yield separator + label
                below, arrivals = survey.below(general, step, number), self._arrivals
                value = yield from self._value(window, onward, (*way, step), below, survey)
                # What leads to no rows may be a row itself.
                if arrivals == self._arrivals:
                    survey.member(general, step, value)
                if label and number < 10 * MOST_NAMED:
                    keys[str(step)] = None
            number += 1
        self.reached |= here
        self._arrivals += bool(here)
        return keys or None

    def _inner(self, text: str, ahead: Ahead, way: tuple[str | int, ...]) -> list[Piece]:
        """All else in a row is its columns, so none of it is unreached."""
        window = Window(lambda size: b"", self._source)
        window.text, window.ended = text, True
        return list(self._value(window, ahead, way, (None,), Survey()))


def members_in(pieces: Sequence[Piece] | None) -> list[Member]:
    return [piece for piece in pieces or () if isinstance(piece, Member)]
