"""Arrays from any format: the text, ids, pictures and files in them. Also NumPy files."""

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from packager.formats.binary import is_file, trailing
from packager.formats.cells import EVERY, GUESSES, wanted_as
from packager.formats.pieces import BLOCK_BYTES, Cells, Kind
from packager.formats.pixels import is_picture_shaped, pictures_in
from packager.formats.signatures import mostly_text
from packager.formats.source import HEAD_BYTES, WHOLE_BYTES, Nested, Output, Source
from packager.formats.text import as_boilerplate, decoded, joined
from packager.tables.values import text_of

warnings.filterwarnings("ignore", "Reading `.npy` or `.npz` file required additional header parsing")

SMALLEST_ID = 100_000
"""Smaller whole numbers are too common to be told from ids, unless their column was asked for."""
_SLAB_BYTES = 4 * BLOCK_BYTES

Index = tuple[int | slice, ...]


@dataclass
class Array:
    name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    take: Callable[[Index], Any]
    """Reads the part at some whole indices, of which the last may be a slice."""
    transposed: bool = False
    is_doubtful: bool = False
    """It may well be weights or measurements, so a picture's shape alone does not make it one."""
    locate: Callable[[list[int]], str] | None = None
    """Gives the place of an index, where that is not the name and the index."""

    def part(self, index: Index) -> Any:
        return np.asarray(self.take(index or ((slice(0, self.shape[0]),) if self.shape else ())))

    def slabs(self) -> Iterator[tuple[int, Any]]:
        """Flat parts of bounded size, each with the flat index of its start."""
        if not self.shape:
            yield 0, np.asarray(self.take(())).reshape(-1)
            return
        most = max(1, _SLAB_BYTES // max(self.dtype.itemsize, 1024 if self.dtype.hasobject else 1))
        axis = next(axis for axis in range(len(self.shape)) if math.prod(self.shape[axis + 1 :]) <= most)
        step, start = most // max(1, math.prod(self.shape[axis + 1 :])), 0
        for outer in np.ndindex(*self.shape[:axis]):
            for first in range(0, self.shape[axis], step):
                slab = np.asarray(self.take((*outer, slice(first, min(first + step, self.shape[axis]))))).reshape(-1)
                yield start, slab
                start += len(slab)

    def place(self, flat: int) -> str:
        index = np.unravel_index(flat, self.shape) if self.shape else ()
        return self.item([int(part) for part in (index[::-1] if self.transposed else index)])

    def item(self, index: list[int]) -> str:
        return self.locate(index) if self.locate else f"{self.name or 'array'}{index or ''}"


def in_memory(name: str, values: Any) -> Array:
    return Array(name, values.dtype, values.shape, values.__getitem__)


def column_of(name: str, values: Any, place: Callable[[int], str]) -> Array:
    """`place` is given the index along the first axis."""
    return Array(name, values.dtype, values.shape, values.__getitem__, locate=lambda at: place(at[0] if at else 0))


def read_array(source: Source, array: Array) -> Output:
    yield from pictures_in(source, array)
    yield from values_in(source, array, of_pictures=is_picture_shaped(array.shape))


def values_in(source: Source, array: Array, *, of_pictures: bool) -> Output:
    if not math.prod(array.shape):
        return
    kind, name = array.dtype.kind, array.name.replace("/", ".")
    column = wanted_as(name, source.options.columns)
    if kind in "uif" and (of_pictures or (column in GUESSES and math.prod(array.shape) > max(array.shape, default=1))):
        column = None
    if kind in "uif" and of_pictures and len(array.shape) != 2:
        return
    if kind in "ui" and array.dtype.itemsize == 1 and not of_pictures and (not column or column in GUESSES):
        yield from _byte_rows(array)
        column = column if math.prod(array.shape) <= BLOCK_BYTES else None
    if kind in "USOV" or (kind in "uif" and (column or _may_hold_ids(array))):
        for start, slab in array.slabs():
            is_guess = column in GUESSES and (column != EVERY or array.is_doubtful)
            wanted = None if is_guess and kind == "f" and (slab > np.floor(slab)).any() else column
            yield from _values(source, slab, wanted, partial(_shifted, array.place, start), name)


def _shifted(place: Callable[[int], str], start: int, index: int) -> str:
    return place(start + index)


def _may_hold_ids(array: Array) -> bool:
    """Ids turn into floats beside a missing value, but only in a column, never in a block of weights."""
    if array.dtype.kind == "f":
        return len(array.shape) <= {4: 1, 8: 2}.get(array.dtype.itemsize, -1)
    if array.is_doubtful and array.dtype.itemsize == 4 and len(array.shape) > 1:
        # Quantised weights are packed into all 32 bits, and so half of them have the highest one set.
        return bool((array.part((0,)).astype(np.int32) > -SMALLEST_ID).all())
    return array.dtype.itemsize >= 4


def likely_ids(values: Any) -> Any:
    """The index of the first use of each large whole number."""
    with np.errstate(invalid="ignore"):
        large = np.flatnonzero((values >= SMALLEST_ID) & (values < 2**64))
        if values.dtype.kind == "f":
            large = large[values[large] == np.floor(values[large])]
    return np.sort(large[np.unique(values[large], return_index=True)[1]])


def _values(source: Source, values: Any, column: str | None, place: Callable[[int], str], name: str) -> Output:
    if values.dtype.names:
        for key in values.dtype.names:
            part = values[key].reshape(len(values), -1)
            located = partial(_field_place, place, key, part.shape[1])
            yield from _values(
                source, part.reshape(-1), wanted_as(key, source.options.columns), located, f"{name}.{key}"
            )
        return
    if column:
        yield Cells(
            column, [text_of(value) for value in values.tolist()], place, name=name, table=name.rpartition(".")[0]
        )
    if values.dtype.kind in "uif":
        found = likely_ids(values)
        yield from joined(
            source, zip(found.tolist(), map(text_of, values[found].tolist()), strict=True), Kind.ROWS, place
        )
    elif values.dtype.kind in "USOV":
        yield from read_objects(source, list(enumerate(values.tolist())), place)


def _field_place(place: Callable[[int], str], name: str, width: int, index: int) -> str:
    return f"{place(index // width)}, field {name}"


def read_objects(source: Source, items: list[tuple[Any, object]], place: Callable[[Any], str]) -> Output:
    """Cells of mixed types. Bytes may be a file, text in any charset, or neither."""
    texts: list[tuple[Any, str | bytes]] = []
    binary: list[tuple[Any, str | bytes]] = []
    for key, value in items:
        if isinstance(value, np.ndarray):
            if value.dtype.itemsize > 1:
                yield from read_array(source, in_memory(place(key), value))
                continue
            value = value.tobytes()
        if isinstance(value, bytes):
            plain = mostly_text(value[:256]) and not value.startswith(b"%PDF")
            if not plain and is_file(value[:HEAD_BYTES]):
                yield Nested(value, location=place(key))
            else:
                (texts if plain else binary).append((key, value))
        elif isinstance(value, str) or (isinstance(value, int | float) and value >= SMALLEST_ID):
            texts.append((key, text_of(value)))
    yield from joined(source, texts, Kind.ROWS, place)
    yield from joined(source, binary, Kind.BYTES, place)


def _byte_rows(array: Array) -> Output:
    """A row of bytes is often an encoded picture or a string."""
    if sum(side > 1 for side in array.shape) == 2 == len(array.shape) and is_file(array.take((0,)).tobytes()):
        for row in range(array.shape[0]):
            yield Nested([array.take((row,)).tobytes()], location=array.item([row]))
    else:
        yield Nested((slab.tobytes() for _, slab in array.slabs()), location=array.item([]))


def stored_array(source: Source, name: str, dtype: np.dtype[Any], shape: tuple[int, ...], start: int) -> Array:
    """An array that lies in the file in C order."""
    source.require(start + math.prod(shape) * dtype.itemsize)

    def take(index: Index) -> Any:
        first, lengths = 0, shape[len(index) :]
        for axis, part in enumerate(index):
            first += (part.start if isinstance(part, slice) else part) * math.prod(shape[axis + 1 :])
            lengths = (part.stop - part.start, *lengths) if isinstance(part, slice) else lengths
        data = source.at(start + first * dtype.itemsize, math.prod(lengths) * dtype.itemsize)
        return np.frombuffer(data, dtype).reshape(lengths)

    return Array(name, dtype, shape, take)


def laid_out(
    source: Source, name: str, dtype: np.dtype[Any], shape: tuple[int, ...], start: int, *, is_fortran: bool
) -> Array:
    array = stored_array(source, name, dtype, shape[::-1] if is_fortran else shape, start)
    array.transposed = is_fortran
    if is_fortran and len(shape) > 2 and math.prod(shape) * dtype.itemsize <= WHOLE_BYTES // 2:
        return in_memory(name, array.take(()).T)  # its pictures are interleaved
    return array


def read_npy(source: Source) -> Output:
    stream = source.window()
    version = np.lib.format.read_magic(stream)
    read_header = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
    shape, is_fortran, dtype = read_header(stream, max_header_size=BLOCK_BYTES)
    start = stream.tell()
    yield from as_boilerplate(decoded(source, source.at(10, start - 10), Kind.FIELD, "header"))
    if dtype.hasobject:
        from packager.formats.pickle import read_pickle

        yield Nested(source.window(start), read=read_pickle)
        source.cover()
    elif dtype.itemsize:
        name = source.name.rpartition("/")[2].removesuffix(".npy")
        yield from read_array(source, laid_out(source, name, dtype, shape, start, is_fortran=is_fortran))
        yield from trailing(source, start + math.prod(shape) * dtype.itemsize)
