"""JSON and JSON Lines. The stored bytes are searched, and parsed only if columns are wanted."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import msgspec

from packager.formats.blocks import Block, Lines, Locate, Ruler, ruled_blocks
from packager.formats.cells import UNNAMED, cells_in_rows, is_token, named_as, wanted_as
from packager.formats.delimited import lines_of
from packager.formats.json_parts import json_parts
from packager.formats.pieces import BLOCK_BYTES, MARGIN_BYTES, Cells, Kind
from packager.formats.source import Output, Source, past_limit
from packager.formats.text import LINES, is_vocabulary, shown, whole_text
from packager.formats.trees import Tree
from packager.tables.columns import leaves
from packager.tables.jsontext import brackets, is_deeper
from packager.tables.streams import decoded
from packager.tables.values import text_of

_ARRAY_OF_ROWS = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[\s*[\[{]")
_ROWS_UNDER_A_KEY = re.compile(
    rb'"(?:data|rows|records|examples|annotations|instances|questions|samples|predictions|train|test|validation)"'
    rb'\s*:\s*\[\s*[\[{]|\A\{\s*"[^"]*"\s*:\s*\{\s*"0"\s*:'
)
_SPLIT_FORM = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"columns"\s*:\s*\[([^\[\]{}]*)\]\s*,\s*"(?:index|data)"')
_KEY = re.compile(rb'[{,]\s*"([^"\\]{1,80})"\s*:')
_ANY_KEY = re.compile(rb'"([^"]{1,400}+)"\s*+:')
_DECODER = json.JSONDecoder(strict=False)
_LARGEST_PARSED = 64 * 10**6


def _column(data: bytes, start: int, offset: int) -> str:
    """The nearest key before the offset."""
    for reach in (512, 8 * MARGIN_BYTES):
        if keys := _KEY.findall(data, max(start, offset - reach), offset):
            return f", column {shown(keys[-1])}"
    return ""


class _JsonLines(Lines):
    def describe(self, state: int, block: Block, offset: int) -> str:
        return f"row {state}{_column(block.data, block.data.rfind(10, 0, offset) + 1, offset)}"


_Position = tuple[int, int, bool, bool]
"""Row, depth, and whether a string and an escape are open."""


class _JsonArray(Ruler[_Position]):
    start = (0, 0, False, False)

    def step(self, state: _Position, data: bytes, begin: int, end: int) -> _Position:
        row, depth, quoted, escaped = state
        found, quoted, escaped = brackets(b"\\" * escaped + data[begin:end], quoted)
        for bracket in found:
            opens = bracket in b"[{"
            depth += 1 if opens else -1
            row += opens and depth == 2
        return row, depth, quoted, escaped

    def describe(self, state: _Position, block: Block, offset: int) -> str:
        return f"row {state[0]}{_column(block.data, 0, offset)}"


def check_depth(source: Source, data: bytes) -> None:
    deepest = source.options.limits.json_depth
    if is_deeper(data, deepest):
        raise past_limit("json_depth", f"The JSON is nested more than {deepest} levels deep")


def read_jsonl(source: Source) -> Output:
    ruler = _JsonLines()
    yield from whole_text(source, Kind.ROWS, ruler)
    check_depth(source, source.at(0, 8 * MARGIN_BYTES).partition(b"\n")[0])
    yield from _rows(source, ruler) if source.options.columns else ()


def read_json(source: Source) -> Output:
    ruler: Ruler[Any] = _JsonArray() if _ARRAY_OF_ROWS.match(source.head) else LINES
    holds_rows = _ROWS_UNDER_A_KEY.search(source.head) and b'"@context"' not in source.head
    is_table = ruler is not LINES or holds_rows or is_vocabulary(source.name)
    yield from whole_text(source, Kind.ROWS if is_table else Kind.PROSE, ruler)
    opening = source.at(0, BLOCK_BYTES)
    check_depth(source, opening)
    if not source.options.columns:
        return
    line, end, _ = opening.partition(b"\n")
    has_lines, tree = bool(end) and line.rstrip().endswith(b"}"), Tree(source.options.columns)
    header = _SPLIT_FORM.match(opening)
    try:
        if source.size <= _LARGEST_PARSED:
            parts: Iterable[str] = [shown(source.at(0, source.size)).removeprefix("\ufeff")]
        elif header or (has_lines and line.count(b"{") == line.count(b"}")):
            raise ValueError
        else:
            parts = json_parts(source)
        for part in parts:
            yield from tree.of_document(_parsed(part))
    except (ValueError, RecursionError):
        yield from _rows(source, ruler) if has_lines else _cells(source, ruler)
        yield from _split_cells(source, header[1]) if header else ()


def _parsed(text: str) -> object:
    """msgspec is quicker, but drops a repeated key. With that goes a colon, and only an escape could add one."""
    try:
        value = msgspec.json.decode(text)
        if "\\u003" not in text and msgspec.json.encode(value).count(b":") == text.count(":"):
            return value
    except (ValueError, RecursionError, msgspec.MsgspecError):
        pass  # The standard parser also takes NaN, control characters and half surrogates.
    return _WITH_REPEATS.decode(text)


def _with_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated key would hide its first value."""
    members = dict(pairs)
    if len(members) < len(pairs):
        values: dict[str, list[Any]] = {key: [] for key in members}
        for key, value in pairs:
            values[key].append(value)
        members = {key: found if len(found) > 1 else found[0] for key, found in values.items()}
    return members


_WITH_REPEATS = json.JSONDecoder(strict=False, object_pairs_hook=_with_repeats)


def _rows(source: Source, ruler: Ruler[Any]) -> Iterator[Cells]:
    tree, rows, numbers, held = Tree(source.options.columns), [], [], 0
    for number, line in enumerate(lines_of(source) if source.size else (), 1):
        if line.strip():
            try:
                rows.append(_parsed(line))
            except (ValueError, RecursionError):
                yield from _cells(source, ruler, number)
                break
            numbers.append(number)
        if (held := held + len(line)) >= BLOCK_BYTES:
            yield from tree.of_rows(rows, numbers)
            rows, numbers, held = [], [], 0
    yield from tree.of_rows(rows, numbers)


def _split_cells(source: Source, header: bytes) -> Iterator[Cells]:
    """pandas' `orient="split"`, and the tables of Weights & Biases: the names once, and then rows as lists."""
    if any(wanted_as(shown(name), source.options.columns) for name in re.findall(rb'"([^"]*)"', header)):
        table = _DECODER.decode(shown(source.exactly(0, source.size)).removeprefix("\ufeff"))
        rows = (row for row in table.get("data") or () if isinstance(row, list))
        numbered = enumerate(chain([table["columns"]], rows))
        yield from cells_in_rows(numbered, source.options.columns)


def _cells(source: Source, ruler: Ruler[Any], first_line: int = 1) -> Iterator[Cells]:
    """For JSON that is damaged: wanted keys, at any depth."""
    wanted, start = source.options.columns, _line_start(source, first_line)
    for block, locate in ruled_blocks(source, ruler):
        # One character for each byte keeps the offsets.
        text = block.data.decode("latin-1")
        keys = {stored: _key_text(stored) for stored in set(_ANY_KEY.findall(block.data))}
        columns = {stored: column for stored, key in keys.items() if (column := named_as(key, wanted))}
        found: dict[bytes, tuple[list[str], list[int]]] = {stored: ([], []) for stored in sorted(columns)}
        for match in _key_pattern(columns).finditer(block.data) if columns else ():
            if max(block.lead, start - block.offset) <= match.start() < block.end:
                values, offsets = found[match[1]]
                values += map(text_of, leaves(_value_at(source, block, text, match.end())))
                offsets += [match.end()] * (len(values) - len(offsets))
        for stored, (values, offsets) in found.items():
            if values:
                yield Cells(columns[stored], values, _by_index(locate, offsets), name=keys[stored])
        if UNNAMED in wanted and (ids := [key for key in sorted(keys.values()) if is_token(key)]):
            yield Cells(UNNAMED, ids, lambda _: "a key")


def _line_start(source: Source, line: int) -> int:
    return next(islice(source.find_all(b"\n"), line - 2, None), 0) if line > 1 else 0


def _key_text(stored: bytes) -> str:
    try:
        return str(_DECODER.decode(f'"{decoded(stored)}"'))
    except ValueError:
        return decoded(stored)


def _key_pattern(keys: Iterable[bytes]) -> re.Pattern[bytes]:
    return re.compile(rb'"(%b)"\s*:\s*' % b"|".join(map(re.escape, sorted(keys))))


def _by_index(locate: Locate, offsets: list[int]) -> Locate:
    return lambda index: locate(offsets[index])


def _value_at(source: Source, block: Block, text: str, start: int) -> object:
    offset, longest = block.offset, source.options.limits.line_bytes
    while True:
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            cut = error.pos >= len(text) - 8 or error.msg.startswith("Unterminated")
            if not cut or offset + len(text) >= source.size:
                return None  # not JSON after all, and already searched as text
            if len(text) - start > longest:
                raise past_limit("line_bytes", f"A value is longer than {longest:,} bytes") from None
            offset, start = offset + start, 0
            text = source.at(offset, min(4 * len(text), longest + 1)).decode("latin-1")
        else:
            stored = text[start:end]
            return value if stored.isascii() else _DECODER.decode(shown(stored.encode("latin-1")))
