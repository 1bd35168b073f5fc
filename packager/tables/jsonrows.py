"""JSON Lines and JSON arrays of objects. Each row keeps the text that it was read from."""

import codecs
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache, partial
from itertools import chain, compress, islice, repeat
from operator import attrgetter
from pathlib import Path
from typing import Any, cast

import msgspec

from packager.tables.base import WHOLE, Block, Row, Span, TableError, Write, past_limit
from packager.tables.columns import Repeated, below, dotted_names, find, name_key, one_or_all
from packager.tables.jsontext import DECODER, is_deeper, not_an_object, not_json, skip_space, too_deep, without
from packager.tables.registry import JSON, JSONL
from packager.tables.streams import Lines, Read, Source, TextTable, decoded, encoded, with_gaps

_decode = msgspec.json.Decoder(dict).decode
_NOT_OPENING = bytes(set(range(256)) - set(b"[{\n"))
_MOST_COLUMNS = 10_000
_MOST_SKIMMED_KEYS = 200
_PLAIN_KEY = re.compile(r'[^"\\\x00-\x1f\ud800-\udfff]+')
# The parser reports a cut-off literal, such as `-Infinit`, at its start.
_LONGEST_LITERAL = 16


@lru_cache(maxsize=256)
def _escapes_of(key: str) -> re.Pattern[bytes]:
    """Matches in any JSON text that may spell this key with an escape."""
    units = key.encode("utf-16-be", "surrogatepass")
    codes = b"|".join(units[at : at + 2].hex().encode() for at in range(0, len(units), 2))
    short = b"|/" if "/" in key else b""
    return re.compile(rb"\\" if re.search(r'["\\\x00-\x1f]', key) else rb"\\(?:u(?i:%s)%s)" % (codes, short))


class _Objects(Block):
    def __init__(self, objects: list[Row], texts: list[bytes], gaps: dict[int, list[bytes]], data: bytes = b"") -> None:
        self.count = len(objects)
        self.objects, self.texts, self.gaps = objects, texts, gaps
        self._data = data
        """All the text, if the rows came from the parser that drops the first of two equal keys."""

    @property
    def size(self) -> int:  # type: ignore[override]
        return len(self._data)

    @cached_property
    def keys(self) -> list[str]:
        return sorted(set[str]().union(*self.objects))

    def rows(self) -> list[Row]:
        return self.objects

    def stored_text(self, marks: bytes) -> bytes:
        return b"".join(compress(self.texts, marks))

    def has(self, column: str) -> bool:
        wanted = name_key(column)
        rests = [rest for key in self.keys if (rest := below(key, wanted)) is not None]
        if "" in rests or not rests:
            return bool(rests)
        self._restore_repeats(wanted)
        return any(find(row, wanted) for row in self.objects)

    def values(self, column: str) -> list[Any]:
        wanted = name_key(column)
        keys = [key for key in self.keys if below(key, wanted) is not None]
        if not keys:
            return [None] * self.count
        self._restore_repeats(wanted)
        if len(keys) == 1 and name_key(keys[0]) == wanted and Repeated not in set(map(type, self.objects)):
            values = list(map(dict.get, self.objects, repeat(keys[0])))
        else:
            values = [one_or_all(find(row, wanted)) for row in self.objects]
        if self._data and _holds_containers(values):
            # An object inside the value may repeat a key of its own.
            for index, value in enumerate(values):
                if isinstance(value, dict) or (isinstance(value, list) and _holds_containers(value)):
                    values[index] = one_or_all(find(DECODER.decode(decoded(self.texts[index])), wanted))
        return values

    def _restore_repeats(self, wanted: str) -> None:
        """Read again, with the exact parser, each row that may have a key on the way to the column twice."""
        if not self._data:
            return
        for key, holders in _keys_on_the_way(self.objects, self.keys, wanted):
            if _may_repeat(key, holders, self._data):
                for index, text in enumerate(self.texts):
                    if _may_repeat(key, 1, text):
                        self.objects[index] = DECODER.decode(decoded(text))


class _Skimmed(_Objects):
    """Rows of known keys, parsed whole but with only the wanted values built. Any doubt brings the full reading."""

    def __init__(self, skim: "_Skim", lines: list[bytes], data: bytes, in_full: Callable[[], _Objects]) -> None:
        self.count, self.texts, self.gaps, self._data = len(lines), lines, {}, data
        self._skim, self._records, self._in_full = skim, list(map(skim.decode, lines)), in_full

    @cached_property
    def objects(self) -> list[Row]:  # type: ignore[override]
        return self._in_full().objects

    def has(self, column: str) -> bool:
        keys = self._skim.keys_for(column)
        getters = (self._skim.getters.get(key) for key in keys if name_key(key) == name_key(column))
        if any(getter(record) is not None for getter in filter(None, getters) for record in self._records):
            return True
        return bool(keys) and super().has(column)

    def values(self, column: str) -> list[Any]:
        keys = self._skim.keys_for(column)
        if not keys:
            return [None] * self.count
        if len(keys) == 1 and name_key(keys[0]) == name_key(column) and keys[0] in self._skim.getters:
            values = list(map(self._skim.getters[keys[0]], self._records))
            if not _holds_containers(values) and not _may_repeat(keys[0], self.count - values.count(None), self._data):
                return values
        return super().values(column)


class _Skim:
    """A parser that refuses any key but these, so that no other spelling of a column can pass unseen."""

    def __init__(self, keys: Sequence[str], columns: Sequence[str]) -> None:
        self.keys = keys
        wanted, names = set(map(name_key, columns)), {f"key{index}": key for index, key in enumerate(keys)}
        self.getters = {key: attrgetter(name) for name, key in names.items() if name_key(key) in wanted}
        fields: Any = [(name, Any if key in self.getters else msgspec.Raw, None) for name, key in names.items()]
        record = msgspec.defstruct("Record", fields, rename=names, forbid_unknown_fields=True, gc=False)
        self.decode = msgspec.json.Decoder(record).decode

    def keys_for(self, column: str) -> list[str]:
        wanted = name_key(column)
        return [key for key in self.keys if below(key, wanted) is not None]


def _may_repeat(key: str, holders: int, text: bytes) -> bool:
    needle = b'"%s"' % key.encode("utf-8", "surrogatepass")
    return text.count(needle) > holders or (b"\\" in text and _escapes_of(key).search(text) is not None)


def _holds_containers(values: list[Any]) -> bool:
    return not {dict, Repeated, list}.isdisjoint(map(type, values))


def _keys_on_the_way(objects: list[Row], keys: Iterable[str], wanted: str) -> list[tuple[str, int]]:
    """Each key that leads to a name key, with the number of objects that have it."""
    found = []
    for key in keys:
        if (rest := below(key, wanted)) is None:
            continue
        found.append((key, sum(map(dict.__contains__, objects, repeat(key)))))
        pending, inner = [row.get(key) for row in objects] if rest else [], []
        while pending:
            if isinstance(value := pending.pop(), dict):
                inner.append(value)
            elif isinstance(value, list):
                pending += value
        if inner:
            found += _keys_on_the_way(inner, set[str]().union(*inner), rest)
    return found


class _JsonTable(TextTable):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._seen: dict[str, None] = {}

    def _read(self, read: Read, columns: Sequence[str] | None) -> Iterator[_Objects]:
        raise NotImplementedError

    def blocks(self, columns: Sequence[str] | None = None, span: Span = WHOLE) -> Iterator[Block]:
        with self.source.reading(span) as read:
            for block in self._read(read, columns):
                if columns is None and len(self._seen) < _MOST_COLUMNS and not self._seen.keys() >= set(block.keys):
                    self._seen |= dict.fromkeys(chain.from_iterable(block.objects))
                yield block

    @property
    def columns(self) -> tuple[str, ...]:  # type: ignore[override]
        if not self._seen:
            next(self.rows(), None)
        return tuple(self._seen)

    def has(self, column: str) -> bool | None:
        return None

    def column_paths(self) -> list[str]:
        return list(dict.fromkeys(dotted_names([row for _, row in islice(self.rows(), 1000)])))

    def _kept(self, block: _Objects, keep: bytes, removed: Sequence[str]) -> Iterator[bytes]:
        kept = compress(block.texts, keep)
        if wanted := [name_key(column) for column in removed if block.has(column)]:
            return (encoded(without(decoded(text), wanted)) for text in kept)
        return kept


class JsonLines(_JsonTable):
    format = JSONL
    ends_with_any_row = True

    def row_start(self, window: bytes) -> int | None:
        """JSON has no raw line break inside a string, so any line end will do."""
        return window.find(b"\n") + 1 or None

    def _read(self, read: Read, columns: Sequence[str] | None) -> Iterator[_Objects]:
        stream, limits = Lines(read, self.source), self.source.limits
        keys: set[str] = set()
        skim = None
        # A nested column needs the full reading in any case.
        skimming = columns is not None and not any("." in column for column in columns)
        while not stream.ended:
            data = stream.take()
            # `readlines` is three times as fast, and knows no lone CR.
            lines = data.splitlines(keepends=True) if b"\r" in data else io.BytesIO(data).readlines()
            # No line is deeper than it has opening brackets.
            openings = max(map(len, data.translate(None, _NOT_OPENING).split(b"\n")))
            is_modest = len(data) <= limits.line_bytes and openings <= limits.json_depth
            in_full = partial(self._in_full, lines, data, stream, stream.line, is_modest)
            block: _Objects | None = None
            if skim and is_modest:
                with suppress(ValueError, RecursionError):
                    block = _Skimmed(skim, lines, data, in_full)
            if block is None:
                block = in_full()
                if skimming and not stream.ended and not keys.issuperset(block.keys):
                    keys.update(block.keys)
                    skimming = len(keys) <= _MOST_SKIMMED_KEYS and all(map(_PLAIN_KEY.fullmatch, keys))
                    skim = _Skim(sorted(keys), columns or ()) if skimming else None
            yield block
            stream.line += len(lines)

    def _in_full(self, lines: list[bytes], data: bytes, stream: Lines, first: int, is_modest: bool) -> _Objects:
        if is_modest:
            with suppress(ValueError, RecursionError):
                return _Objects(list(map(_decode, lines)), lines, {}, data)
        objects, texts, gaps = [], list[bytes](), dict[int, list[bytes]]()
        for number, line in enumerate(lines, first):
            stream.require_short(len(line), number)
            if line.isspace():
                gaps.setdefault(len(texts), []).append(line)
            else:
                objects.append(self._object(line, number))
                texts.append(line)
        return _Objects(objects, texts, gaps, data)

    def _object(self, line: bytes, number: int) -> Row:
        most = self.source.limits.json_depth
        try:
            try:
                value = _decode(line)
            except ValueError:
                value = DECODER.decode(decoded(line))
        except RecursionError:
            raise too_deep(most, number) from None
        except ValueError as fault:
            raise not_json(fault, number) from None
        if not isinstance(value, dict):
            raise not_an_object(number)
        if is_deeper(line, most):
            raise too_deep(most, number)
        return value

    @contextmanager
    def piece_writer(self, piece: Path, removed: Sequence[str], span: Span = WHOLE) -> Iterator[Write]:
        def write_block(block: Block, keep: bytes) -> None:
            rows = cast(_Objects, block)
            write(b"".join(with_gaps(self._kept(rows, keep, removed), keep, rows.gaps)))

        with self.source.writing(piece, span) as write:
            yield write_block


class _Window:
    """The unread text of a JSON array, refilled on demand."""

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

    def take_object(self) -> tuple[Row, bytes]:
        most = self._source.limits.json_depth
        while True:
            try:
                value, end = DECODER.raw_decode(self.text, self.position)
                break
            except RecursionError:
                raise too_deep(most, self.line()) from None
            except json.JSONDecodeError as fault:
                cut_off = fault.pos + _LONGEST_LITERAL > len(self.text) or fault.msg.startswith("Unterminated")
                if self.ended or not cut_off:
                    raise not_json(fault, self.line(fault.pos)) from None
                self._refill()
            except ValueError as fault:
                raise not_json(fault, self.line()) from None
        text = encoded(self.text[self.position : end])
        self.require_short(len(text))
        if len(text) > 2 * most and is_deeper(text, most):
            raise too_deep(most, self.line())
        self.position = end
        return value, text


class JsonArray(_JsonTable):
    """In a block, `gaps` holds what stands before each row: a comma and white space."""

    format = JSON
    _opening = _indent = _closing = ""

    def _read(self, read: Read, columns: Sequence[str] | None) -> Iterator[_Objects]:
        window = _Window(read, self.source)
        self._opening = window.mark()[0] + "["
        window.position += 1
        space, mark = window.mark()
        self._indent = gap = space
        objects, texts, gaps, refills = [], list[bytes](), dict[int, list[bytes]](), window.refills
        more = mark != "]"
        while more:
            if mark != "{":
                raise not_an_object(window.line()) if mark not in "]," else self._broken(window)
            value, text = window.take_object()
            gaps[len(texts)] = [gap.encode()]
            objects.append(value)
            texts.append(text)
            if window.refills > refills:
                yield _Objects(objects, texts, gaps)
                objects, texts, gaps, refills = [], [], {}, window.refills
            space, mark = window.mark()
            if more := mark == ",":
                window.position += 1
                after, mark = window.mark()
                gap = f"{space},{after}"
        if mark != "]":
            raise self._broken(window)
        window.position += 1
        after, mark = window.mark()
        if mark:
            raise TableError("Text follows the end of the array.", f"line {window.line()}")
        self._closing = f"{space}]{after}"
        yield _Objects(objects, texts, gaps)

    @staticmethod
    def _broken(window: _Window) -> TableError:
        return TableError("The array is cut off, or a comma is missing or stray.", f"line {window.line()}")

    @contextmanager
    def piece_writer(self, piece: Path, removed: Sequence[str], span: Span = WHOLE) -> Iterator[Write]:
        started = False

        def write_block(block: Block, keep: bytes) -> None:
            nonlocal started
            rows = cast(_Objects, block)
            gaps = [gap for (gap,) in compress(rows.gaps.values(), keep)]
            if gaps and not started:
                gaps[0], started = (self._opening + self._indent).encode(), True
            write(b"".join(chain.from_iterable(zip(gaps, self._kept(rows, keep, removed), strict=True))))

        with self.source.writing(piece, span) as write:
            yield write_block
            write((("" if started else self._opening) + self._closing).encode())


def json_table(source: Source) -> JsonLines | JsonArray:
    """By content, since `datasets` and pandas write JSON Lines under either name."""
    start = source.head(4096).lstrip()
    if start.startswith(b"["):
        return JsonArray(source)
    table = JsonLines(source)
    if source.format.always_table or not start:
        return table
    with source.reading() as read:
        first = list(islice(_filled_lines(Lines(read, source)), 2))
    if first and first[0].startswith(b"{") and first[0].endswith(b"}") and (source.one_row or len(first) > 1):
        return table
    what = "one object, which may wrap the rows" if start.startswith(b"{") else "something else"
    raise TableError(
        f"A JSON table is an array of objects, and this file holds {what}.",
        rule="policy.unfilterable_format",
        remedy="Save the rows alone, as JSON Lines or as an array of objects.",
    )


def _filled_lines(stream: Lines) -> Iterator[bytes]:
    while not stream.ended:
        yield from filter(None, map(bytes.strip, stream.take().splitlines()))
