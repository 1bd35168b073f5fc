"""JSON and JSON Lines. The stored bytes are searched; only the values of wanted columns are parsed."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from packager.formats.blocks import Block, Lines, Locate, Ruler, ruled_blocks
from packager.formats.cells import cells_in_rows, wanted_as
from packager.formats.pieces import BLOCK_BYTES, MARGIN_BYTES, Cells, Kind
from packager.formats.source import Output, Source, past_limit
from packager.formats.text import LINES, is_vocabulary, shown, whole_text
from packager.tables.columns import below, name_key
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
    yield from _cells(source, ruler)


def read_json(source: Source) -> Output:
    ruler: Ruler[Any] = _JsonArray() if _ARRAY_OF_ROWS.match(source.head) else LINES
    holds_rows = _ROWS_UNDER_A_KEY.search(source.head) and b'"@context"' not in source.head
    is_table = ruler is not LINES or holds_rows or is_vocabulary(source.name)
    yield from whole_text(source, Kind.ROWS if is_table else Kind.PROSE, ruler)
    opening = source.at(0, BLOCK_BYTES)
    check_depth(source, opening)
    yield from _cells(source, ruler)
    if source.options.columns and (header := _SPLIT_FORM.match(opening)):
        yield from _split_cells(source, header[1])


def _split_cells(source: Source, header: bytes) -> Iterator[Cells]:
    """pandas' `orient="split"`, and the tables of Weights & Biases: the names once, and then rows as lists."""
    if any(wanted_as(shown(name), source.options.columns) for name in re.findall(rb'"([^"]*)"', header)):
        table = _DECODER.decode(shown(source.exactly(0, source.size)).removeprefix("\ufeff"))
        rows = (row for row in table.get("data") or () if isinstance(row, list))
        numbered = enumerate(chain([table["columns"]], rows))
        yield from cells_in_rows(numbered, source.options.columns)


def _cells(source: Source, ruler: Ruler[Any]) -> Iterator[Cells]:
    """Keys are found at any depth and in any JSON, also where it is damaged or no table."""
    for block, locate in ruled_blocks(source, ruler) if source.options.columns else ():
        # One character for each byte keeps the offsets.
        text = block.data.decode("latin-1")
        spelt = {stored: _key_text(stored) for stored in set(_ANY_KEY.findall(block.data))}
        for column in sorted(source.options.columns):
            wanted = name_key(column)
            rests = {stored: rest for stored, key in spelt.items() if (rest := below(key, wanted)) is not None}
            offsets, values = [], []
            for match in _key_pattern(rests).finditer(block.data) if rests else ():
                if block.lead <= match.start() < block.end:
                    for value in _leaves(_value_at(source, block, text, match.end()), rests[match[1]]):
                        offsets.append(match.end())
                        values.append(value)
            if values:
                yield Cells(column, values, _by_index(locate, offsets))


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


def _leaves(value: object, wanted: str) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _leaves(item, wanted)
    elif isinstance(value, dict):
        for key, item in value.items():
            if wanted and (rest := below(key, wanted)) is not None:
                yield from _leaves(item, rest)
            elif key.isdigit():  # pandas writes a column as an object keyed by row number
                yield from _leaves(item, wanted)
    elif not wanted and value is not None:
        yield text_of(value)
