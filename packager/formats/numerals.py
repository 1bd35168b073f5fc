"""Arrays that are written into text: as numerals, in JSON, CSV or anything else, and as base64 beside their type."""

import math
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

import numpy as np

from packager.formats.arrays import in_memory, read_array, stored_array
from packager.formats.blocks import Block, Locate, ruled_blocks
from packager.formats.compressed import Expansion
from packager.formats.encoded import base64_at
from packager.formats.pieces import BLOCK_BYTES, Picture
from packager.formats.pixels import FEWEST_PIXELS, SMALLEST_SIDE, SMOOTH, pictures_in, smoothness
from packager.formats.source import WHOLE_BYTES, Nested, Output, Source
from packager.formats.text import LINES, NUMERAL_GAPS, NUMERAL_MASK, SHORTEST_NUMERALS

_SPACED = bytes.maketrans(NUMERAL_GAPS, b" " * len(NUMERAL_GAPS))
_NUMERAL = re.compile(rb"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|nan|NaN")
_LINE = re.compile(rb"[^\r\n]{%d,}+" % (2 * SMALLEST_SIDE - 1))
_LIST = re.compile(
    rb"\[[^\[\]]{%d,}+\]|\[(?:\s*+\[(?:[\s,]*+[^\s,\[\]]++){1,4}+\s*+\][\s,]*+){%d,}+\]"
    % (2 * SMALLEST_SIDE - 1, SMALLEST_SIDE)
)
_ROW_NAME = re.compile(rb"\n[^,;\t\n]*+[,;\t]")
_KEY = re.compile(rb'"[^"\\]{0,40}"\s*:')
_SQUARED = bytes.maketrans(b"{}", b"[]")
_GLANCE_BYTES, _GLANCE_EVERY = 1 << 11, 1 << 17
_FEWEST_CHANGES = 8
_BATCH_VALUES = 1 << 20

_Q = rb"""(?:\\*+["']|&quot;)"""
# Plotly; Bokeh 2 and json-tricks; json-numpy; Bokeh 3.
_TYPED = re.compile(rb"(?:bdata|__ndarray__|__numpy__|bytes%b,\s*%bdata)%b\s*:\s*%b(?:b64(?:\.gz)?:)?" % ((_Q,) * 4))
_DTYPE = re.compile(rb"dtype%b\s*:\s*%b[<|]?((?:u?int|float)(?:8|16|32|64)|[iuf][1248])" % (_Q, _Q))
_SHAPE = re.compile(rb"shape%b\s*:\s*(?:%b|\[)([0-9,\s]+)" % (_Q, _Q))
_OWNER = re.compile(rb"(\w+)%b\s*[:,]\s*\{[^{}]*(?:\{[^{}]*)?\Z" % _Q)
_AROUND = 240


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
        is_full = len(grid) * length >= _BATCH_VALUES and len(grid) > min(4 * length, WHOLE_BYTES // 4 // (length or 1))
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


def labelled_numbers(source: Source) -> Output:
    """A key before each number, or a name before each row, would cut a picture into short runs."""

    def bare() -> Iterator[bytes]:
        held = b""
        for chunk in chain(source.chunks(), [b""]):
            held += chunk
            cut = held.rfind(b"\n" if source.reader == "csv" else b",") if chunk else -1
            text, held = (held, b"") if cut < 0 else (held[:cut], held[cut:])
            if source.reader == "csv":
                yield _ROW_NAME.sub(b"\n", text)
            else:
                yield _KEY.sub(b"", text).translate(_SQUARED)

    def read(numbers: Source) -> Output:
        numbers.cover()
        arrays = WrittenArrays(numbers)
        for block, locate in ruled_blocks(numbers, LINES):
            yield from arrays.pieces(block, locate)

    yield Nested(bare(), read=read)


def typed_arrays(source: Source, block: Block, locate: Locate) -> Output:
    for match in _TYPED.finditer(block.data, block.lead):
        if match.start() >= block.end:
            return
        content, end = base64_at(source, block.offset + match.end())
        before = block.data[max(0, match.start() - _AROUND) : match.start()]
        own = before.rpartition(b"{")[2]
        # Bokeh closes an inner object before it names the type.
        around = own + b"}".join(source.at(end, _AROUND).split(b"}")[: 1 + match[0].startswith(b"bytes")])
        if dtype := _DTYPE.search(around):
            shape, owner = _SHAPE.search(around), _OWNER.search(before)
            sides = tuple(map(int, re.findall(rb"[0-9]+", shape[1]))) if shape else ()
            read = partial(_read_typed, owner[1].decode() if owner else "", dtype[1].decode(), sides)
            yield Nested(content, location=locate(match.start()), read=read)


def _read_typed(name: str, code: str, shape: tuple[int, ...], source: Source) -> Output:
    source.reader, dtype = "bytes", np.dtype(code).newbyteorder("<")
    source.cover()
    is_whole = bool(shape) and math.prod(shape) * dtype.itemsize == source.size
    if not is_whole and source.head.startswith(b"\x1f\x8b\x08"):
        yield Nested(Expansion(source, 0, zlib.decompressobj(31)), read=partial(_read_typed, name, code, shape))
        return
    yield from read_array(
        source, stored_array(source, name, dtype, shape if is_whole else (source.size // dtype.itemsize,), 0)
    )
