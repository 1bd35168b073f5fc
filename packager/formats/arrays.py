"""Arrays from any format: the text, ids, pictures and files in them. Also NumPy and safetensors files."""

import json
import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from packager.formats.binary import is_file, trailing
from packager.formats.cells import wanted_as
from packager.formats.images import check_pixels
from packager.formats.jsontext import check_depth
from packager.formats.pieces import BLOCK_BYTES, Cells, Kind, Picture
from packager.formats.signatures import mostly_text
from packager.formats.source import HEAD_BYTES, WHOLE_BYTES, Nested, Output, Source
from packager.formats.tags import json_fields
from packager.formats.text import as_boilerplate, decoded, joined, shown
from packager.tables.values import text_of

if TYPE_CHECKING:
    from PIL.Image import Image

warnings.filterwarnings("ignore", "Reading `.npy` or `.npz` file required additional header parsing")

SMALLEST_ID = 100_000
"""Smaller whole numbers are too common to be told from ids, unless their column was asked for."""
_SLAB_BYTES = 4 * BLOCK_BYTES
SMALLEST_SIDE = 28
_WIDEST_ASPECT = 4

Index = tuple[int | slice, ...]


@dataclass
class Array:
    name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    take: Callable[[Index], Any]
    """Reads the part at some whole indices, of which the last may be a slice."""
    transposed: bool = False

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
        return f"{self.name or 'array'}{index or ''}"


def in_memory(name: str, values: Any) -> Array:
    return Array(name, values.dtype, values.shape, values.__getitem__)


def read_array(source: Source, array: Array) -> Output:
    if not math.prod(array.shape):
        return
    kind = array.dtype.kind
    if kind in "uif" and _is_stacked_last(array):
        array = in_memory(array.name, np.moveaxis(np.asarray(array.take((slice(0, array.shape[0]),))), -1, 0))
    column = wanted_as(array.name.replace("/", "."), source.options.columns)
    leading = _picture_axes(array.shape) if kind in "uifb" else None
    if leading is not None:
        yield from _pictures(source, array, leading)
    elif kind in "ui" and array.dtype.itemsize == 1 and not column:
        yield from _byte_rows(array)
    elif kind in "USOV" or (kind in "uif" and (column or _may_hold_ids(array))):
        for start, slab in array.slabs():
            yield from _values(source, slab, column, partial(_shifted, array.place, start))


def _shifted(place: Callable[[int], str], start: int, index: int) -> str:
    return place(start + index)


def _may_hold_ids(array: Array) -> bool:
    """Ids turn into floats beside a missing value, but only in a column, never in a block of weights."""
    if array.dtype.kind == "f":
        return array.dtype.itemsize == 8 and len(array.shape) <= 2
    return array.dtype.itemsize >= 4


def likely_ids(values: Any) -> Any:
    """The index of the first use of each large whole number."""
    with np.errstate(invalid="ignore"):
        large = np.flatnonzero((values >= SMALLEST_ID) & (values < 2**64))
        if values.dtype.kind == "f":
            large = large[values[large] == np.floor(values[large])]
    return np.sort(large[np.unique(values[large], return_index=True)[1]])


def _values(source: Source, values: Any, column: str | None, place: Callable[[int], str]) -> Output:
    if values.dtype.names:
        for name in values.dtype.names:
            part = values[name].reshape(len(values), -1)
            located = partial(_field_place, place, name, part.shape[1])
            yield from _values(source, part.reshape(-1), wanted_as(name, source.options.columns), located)
        return
    if column:
        yield Cells(column, [text_of(value) for value in values.tolist()], place)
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


def is_picture_shaped(shape: tuple[int, ...]) -> bool:
    return _picture_axes(shape) is not None or (len(shape) == 3 and _picture_axes(shape[:2]) is not None)


def _is_stacked_last(array: Array) -> bool:
    """Height, width and then the count, as MATLAB has it. Its pictures are interleaved, so it must fit in memory."""
    shape = array.shape
    if len(shape) != 3 or shape[2] in (1, 3, 4) or math.prod(shape) * array.dtype.itemsize > WHOLE_BYTES // 2:
        return False
    return _picture_axes(shape[:2]) is not None and (shape[0] == shape[1] != shape[2] or _picture_axes(shape) is None)


def _picture_axes(shape: tuple[int, ...]) -> int | None:
    """How many leading axes count pictures, if the others look like one."""
    sides = shape[:-1] if len(shape) >= 3 and shape[-1] in (1, 3, 4) else shape
    if len(sides) < 2 or min(sides[-2:]) < SMALLEST_SIDE or max(sides[-2:]) > _WIDEST_ASPECT * min(sides[-2:]):
        return None
    channels_first = sides is shape and len(shape) >= 3 and shape[-3] == 3
    return len(sides) - 2 - channels_first


def _pictures(source: Source, array: Array, leading: int) -> Output:
    sides = sorted(array.shape[leading:])[-2:]
    count = math.prod(array.shape[:leading])
    if sides[0] * sides[1] > source.options.limits.pixels and array.dtype.kind == "f":
        return  # a matrix of weights or distances
    check_pixels(source, *sides)
    source.budget.foresee(members=count - 1)

    def load(index: tuple[int, ...]) -> "Image":
        pixels = np.asarray(array.take(index or (slice(0, array.shape[0]),)))
        return to_image(pixels.T if array.transposed else pixels)

    for index in np.ndindex(*array.shape[:leading]):
        yield Picture(partial(load, index), array.item(list(index)))
    if array.dtype.kind in "ui" and array.dtype.itemsize >= 4 and len(array.shape) == 2:
        for start, slab in array.slabs():
            yield from _values(source, slab, None, partial(_shifted, array.place, start))


def to_image(pixels: Any) -> "Image":
    """Keeps the full depth: all but 8-bit pixels become one channel of floats."""
    from PIL import Image

    if pixels.ndim == 3 and pixels.shape[-1] > 4:
        pixels = np.moveaxis(pixels, 0, -1)
    if pixels.ndim == 3 and (pixels.shape[-1] < 3 or pixels.dtype != np.uint8):
        pixels = pixels[..., :3].mean(axis=-1, dtype=np.float32)
    return Image.fromarray(
        np.ascontiguousarray(pixels if pixels.dtype == np.uint8 else np.nan_to_num(pixels.astype("f4")))
    )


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


def read_integers(dtype: str, source: Source) -> Output:
    """Content that its container knows to be nothing but whole numbers."""
    source.reader, kind = "bytes", np.dtype(dtype)
    return read_array(source, stored_array(source, "tensor", kind, (source.size // kind.itemsize,), 0))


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


def read_safetensors(source: Source) -> Output:
    length = int.from_bytes(source.exactly(0, 8), "little")
    stored = source.exactly(8, length)
    check_depth(source, stored)
    header = json.loads(stored)
    yield from json_fields(source, header.pop("__metadata__", None), "metadata")
    yield from as_boilerplate(decoded(source, "\n".join(map(shown, header)), Kind.FIELD, "tensor names"))
    end = 8 + length + max((tensor["data_offsets"][1] for tensor in header.values()), default=0)
    for name, tensor in header.items():
        if dtype := {"I64": "<i8", "U64": "<u8", "I32": "<i4", "U32": "<u4"}.get(tensor["dtype"]):
            start = 8 + length + tensor["data_offsets"][0]
            if len(shape := tuple(tensor["shape"])) == 1:  # wider ones are packed weights
                yield from read_array(source, stored_array(source, shown(name), np.dtype(dtype), shape, start))
    source.require(end)
    yield from trailing(source, end)
