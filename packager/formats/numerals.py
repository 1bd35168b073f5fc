"""Pictures that are written into text as numerals, in JSON, CSV or anything else."""

import csv
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

import numpy as np

from packager.formats.arrays import column_of, in_memory
from packager.formats.blocks import Block, Locate, ruled_blocks
from packager.formats.delimited import Delimited, lines_of
from packager.formats.pieces import BLOCK_BYTES, Picture
from packager.formats.pixels import FEWEST_PIXELS, SMALLEST_SIDE, SMOOTH, is_picture_shaped, pictures_in, smoothness
from packager.formats.source import WHOLE_BYTES, Nested, Output, Source
from packager.formats.text import LINES, NUMERAL_GAPS, NUMERAL_MASK, SHORTEST_NUMERALS

_SPACED = bytes.maketrans(NUMERAL_GAPS, b" " * len(NUMERAL_GAPS))
_NUMERAL = re.compile(rb"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|nan|NaN")
_LINE = re.compile(rb"[^\r\n]{%d,}+" % (2 * SMALLEST_SIDE - 1))
_LIST = re.compile(
    rb"\[[^\[\]]{%d,}+\]|\[(?:\s*+\[(?:[\s,]*+[^\s,\[\]]++){1,4}+\s*+\][\s,]*+){%d,}+\]"
    % (2 * SMALLEST_SIDE - 1, SMALLEST_SIDE)
)
_KEY = re.compile(rb'"[^"\\]{0,40}"\s*:')
_SQUARED = bytes.maketrans(b"{}", b"[]")
_GLANCE_BYTES, _GLANCE_EVERY = 1 << 11, 1 << 17
_FEWEST_CHANGES = 8
_TALLEST, _LONGEST_CELL = 4, 28
_BATCH_VALUES = 1 << 20


class _Row(NamedTuple):
    start: int
    values: Any
    """One axis, or two for pixels with colours."""
    follows: int
    """How many brackets close between the row before and this one."""


class WrittenArrays:
    """Goes through the blocks of one text, in order."""

    def __init__(self, source: Source) -> None:
        self.source, self.read_to = source, 0
        self.pending: Iterator[tuple[int, Picture]] = iter(())
        """The pictures of a run that goes on in later blocks. Only those can say where they lie."""
        self.next: tuple[int, Picture] | None = None

    def pieces(self, block: Block, locate: Locate) -> Output:
        yield from self._due(block, locate)
        for start, end in self._runs(block):
            if _may_hold_pictures(self.source, start, end):
                self.pending = _pictures(self.source, start, end)
                self.next = next(self.pending, None)
                yield from self._due(block, locate)

    def _due(self, block: Block, locate: Locate) -> Output:
        while self.next and self.next[0] < block.offset + block.end:
            offset, picture = self.next
            picture.location = locate(offset - block.offset)
            yield picture
            self.next = next(self.pending, None)

    def _runs(self, block: Block) -> Iterator[tuple[int, int]]:
        """Where numbers follow one another for long enough to be a picture."""
        position = max(block.lead, self.read_to - block.offset)
        if position >= block.end:
            return
        mask = block.data.translate(NUMERAL_MASK)
        while 0 <= (start := mask.find(b"\1" * SHORTEST_NUMERALS, position)) < block.end:
            stop = mask.find(0, start)
            self.read_to = block.offset + stop if stop >= 0 else _run_end(self.source, block.offset + len(mask))
            position = self.read_to - block.offset
            yield block.offset + start, self.read_to


def _run_end(source: Source, position: int) -> int:
    for chunk in source.chunks(position, step=1 << 16):
        if (end := chunk.translate(NUMERAL_MASK).find(0)) >= 0:
            return position + end
        position += len(chunk)
    return position


def _numbers(text: bytes) -> Any:
    if b"," in text and b"[" not in text and (b";" in text or b"\t" in text):
        text = text.replace(b",", b".")
    text = text.translate(_SPACED).replace(b"null", b"nan").strip(b" +eEul")
    with np.errstate(over="ignore"):
        with suppress(ValueError):
            return np.fromstring(text, np.float32, sep=" ")
        return np.array(_NUMERAL.findall(text), np.float64).astype(np.float32)  # beside the ends of words


def _may_hold_pictures(source: Source, start: int, end: int) -> bool:
    """Spares embeddings, token ids, attention masks and ordinary tables a parse."""
    length, is_listed = end - start, _is_listed(source, start, end)
    is_short = length <= 8 * _GLANCE_BYTES
    if is_short and SMALLEST_SIDE < source.at(start, length).count(b",") < FEWEST_PIXELS - 1:
        return False
    size = _GLANCE_BYTES * (4 if length > BLOCK_BYTES else 1)
    glances, is_blank = max(1 + (length > 2 * size), length // _GLANCE_EVERY), not is_short
    for step in range(glances):
        first = start + max(0, (length - size) * (step + 1) // (glances + 1))
        text = source.at(first, min(size, end - first))
        if not (is_listed or _has_long_lines(text)):
            is_blank = False
        elif np.count_nonzero(np.diff(values := _numbers(text)[1:-1])) > _FEWEST_CHANGES:
            # Among few values, neighbours agree by chance.
            if smoothness(values) >= max(SMOOTH, 3 / math.sqrt(len(values))):
                return True
            is_blank = False
    return is_blank


def _is_listed(source: Source, start: int, end: int) -> bool:
    return b"[" in source.at(start, min(end - start, _GLANCE_BYTES))


def _has_long_lines(text: bytes) -> bool:
    return len(text.translate(_SPACED).split()) >= (SMALLEST_SIDE - 1) * text.count(b"\n") - SMALLEST_SIDE


def _rows(source: Source, position: int, end: int) -> Iterator[_Row]:
    """Lists of numbers, lists of pixels or, where there are no brackets, lines."""
    pattern = _LIST if _is_listed(source, position, end) else _LINE
    step = 4 * BLOCK_BYTES
    while position < end:
        data, reached = source.at(position, min(step, end - position)), 0
        is_last = position + len(data) == end
        for match in pattern.finditer(data):
            # What starts near the end of the bytes at hand may be only a part of a row.
            if not is_last and (match.end() == len(data) or match.start() > len(data) - BLOCK_BYTES):
                break
            values, pixels = _numbers(match[0]), match[0].count(b"[") - 1
            if pixels > 0 and len(values) % pixels == 0:
                values = values.reshape(pixels, -1)
            yield _Row(position + match.start(), values, data.count(b"]", reached, match.start()))
            reached = match.end()
        if is_last:
            return
        if not reached and step < WHOLE_BYTES:
            step *= 4
        else:
            position += reached or len(data) - BLOCK_BYTES


def _grids(source: Source, start: int, end: int) -> Iterator[list[_Row]]:
    """Rows of one length that stand together. Where there are too many for one picture, they come in batches."""
    grid: list[_Row] = []
    for row in _rows(source, start, end):
        length = row.values.size
        is_full = len(grid) * length >= _BATCH_VALUES and len(grid) > min(
            _TALLEST * length, WHOLE_BYTES // 4 // (length or 1)
        )
        if grid and (is_full or row.follows or row.values.shape != grid[0].values.shape):
            yield grid
            grid = []
        grid.append(row)
    yield from [grid] if grid else ()


def _stacks(grids: Iterator[list[_Row]]) -> Iterator[list[list[_Row]]]:
    """Each grid alone, but for three that are one list: they may be the colours of one picture."""
    number, shape = 0, None

    def list_of(grid: list[_Row]) -> int:
        nonlocal number, shape
        before, shape = shape, (len(grid), grid[0].values.shape)
        number += grid[0].follows != 1 or shape != before or grid[0].values.ndim > 1
        return number

    for _, listed in groupby(grids, list_of):
        first = list(islice(listed, 4))
        yield from [first] if len(first) == 3 else ([grid] for grid in chain(first, listed))


def _counts_up(values: Any) -> bool:
    return len(values) > 1 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _pictures(source: Source, start: int, end: int) -> Iterator[tuple[int, Picture]]:
    """Each with the offset of its first row."""
    for planes in _stacks(_grids(source, start, end)):
        rows = planes[0]
        # pandas numbers the columns and the rows, and those numbers would outshine the pixels.
        if len(planes) == 1 and len(rows) > 1 and rows[0].values.ndim == 1:
            planes = [rows := rows[_counts_up(rows[0].values) :]]
        values = np.array([[row.values for row in plane] for plane in planes])
        if len(planes) == 1:
            values = values[0]
            values = values[:, 1:] if values.ndim == 2 and values.size and _counts_up(values[:, 0]) else values
        array = in_memory("", values)
        array.is_doubtful, array.locate = True, lambda index: str(index[-1] if index else 0)
        for picture in pictures_in(source, array):
            yield rows[min(int(picture.location), len(rows) - 1)].start, picture


def _cell(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def uneven_grid(source: Source) -> Output:
    """A column of words, or one cell that is empty or no number, would cut a table's picture into pieces."""
    layout = Delimited(source).layout
    most = _TALLEST * len(layout.header)
    if source.size > min(WHOLE_BYTES, most * len(layout.header) * _LONGEST_CELL):
        return
    if not _may_hold_pictures(source, 0, source.size):
        return
    lines = islice(csv.reader(lines_of(source), delimiter=layout.delimiter), layout.title_records + 1, most + 2)
    rows = [np.fromiter(map(_cell, line), np.float32) for line in lines if len(line) == len(layout.header)]
    if len(rows) >= SMALLEST_SIDE and (missing := ~np.isfinite(values := np.array(rows))).any():
        values = np.where(missing, 0, values)[:, missing.mean(axis=0) < 0.5]
        values = values[:, 1:] if values.size and _counts_up(values[:, 0]) else values
        if is_picture_shaped(values.shape):
            array = column_of("", values, lambda at: f"row {at + 1}")
            array.is_doubtful = True
            yield from pictures_in(source, array)


def keyed_numbers(source: Source) -> Output:
    """JSON with a key before each number, as pandas writes a table."""

    def bare() -> Iterator[bytes]:
        held = b""
        for chunk in source.chunks():
            text, comma, held = (held + chunk).rpartition(b",")
            yield _KEY.sub(b"", text + comma).translate(_SQUARED)
        yield _KEY.sub(b"", held).translate(_SQUARED)

    def read(numbers: Source) -> Output:
        numbers.cover()
        arrays = WrittenArrays(numbers)
        for block, locate in ruled_blocks(numbers, LINES):
            yield from arrays.pieces(block, locate)

    yield Nested(bare(), read=read)
