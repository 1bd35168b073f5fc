"""MAT files of versions 4 to 7. Version 7.3 is HDF5."""

import io
import math
import struct
import warnings
import zlib
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import scipy.io

from packager.formats.arrays import column_of, in_memory, laid_out, read_array
from packager.formats.cells import cells_in_rows
from packager.formats.compressed import Expansion
from packager.formats.pieces import Cells, Kind
from packager.formats.source import WHOLE_BYTES, Nested, Output, Source, not_read
from packager.formats.text import decoded, field, shown

warnings.filterwarnings("ignore", category=scipy.io.matlab.MatReadWarning)

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_LOADED_BYTES = WHOLE_BYTES // 2
_NUMBER_CLASSES = range(6, 16)
_NUMBER_TYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_OBJECT_MARK = 0xDD000000
_OBJECTS = "__function_workspace__"


def read_mat4(source: Source) -> Output:
    for name, value in scipy.io.loadmat(io.BytesIO(source.exactly(0, source.size))).items():
        yield from read_value(source, name, name, value)


def read_mat(source: Source) -> Output:
    header = source.exactly(0, _HEADER_BYTES)
    yield from field(source, "header", header[:116])
    yield from _variables(header, _HEADER_BYTES, source)


def _variables(header: bytes, position: int, source: Source) -> Output:
    order, read = "<" if header.endswith(b"IM") else ">", partial(_variable, header)
    while position < source.size:
        kind, length = struct.unpack(f"{order}II", source.exactly(position, 8))
        end = position + 8 + length
        if kind == _COMPRESSED:
            yield Nested(Expansion(source, position + 8, zlib.decompressobj()), read=read)
        elif kind == _MATRIX:
            source.require(end)
            yield Nested(source.window(position, end), read=read)
        else:
            raise ValueError(f"the variable at byte {position} is not valid")
        source.cover(position, end)
        position = end


def _variable(header: bytes, source: Source) -> Output:
    """One variable at a time is loaded."""
    source.reader = "bytes"
    if source.size > _LOADED_BYTES:
        yield from _large_matrix(source, "<" if header.endswith(b"IM") else ">")
        return
    try:
        variables = scipy.io.loadmat(io.BytesIO(header + source.at(0, source.size)))
    except TypeError as error:
        if "buffer is too small" not in str(error):
            raise
        raise not_read("A character array with emoji or other rare letters", "Save the file with `-v7.3`.") from None
    for name, value in variables.items():
        if name == _OBJECTS:
            # Tables, strings and other objects keep their values here: more variables, after a header of 8 bytes.
            yield Nested(value.tobytes(), location="objects", read=partial(_objects, header))
        else:
            yield from read_value(source, name, name, value)


def _objects(header: bytes, source: Source) -> Output:
    source.reader = "bytes"
    for item in _variables(header, 8, source):
        if isinstance(item, Nested):
            item.read = partial(_object_values, header)
        yield item


def _object_values(header: bytes, source: Source) -> Output:
    source.reader = "bytes"
    for value in scipy.io.loadmat(io.BytesIO(header + source.exactly(0, source.size))).values():
        for key in value.dtype.names or () if isinstance(value, np.ndarray) else ():
            for held in value[key].flat:
                cells = held["arr"].item() if held.dtype.names and "arr" in held.dtype.names else held
                yield from _object_parts(source, cells.ravel(order="F").tolist())


def _object_parts(source: Source, parts: list[Any]) -> Output:
    """The properties of all objects, in one list after their index. A table's names come fifth after its columns."""
    for number, part in enumerate(parts):
        place, later = f"part {number + 1}", parts[number + 5 : number + 6]
        if not isinstance(part, np.ndarray):
            continue
        if later and _is_row_of_cells(part) and _is_row_of_cells(later[0]) and part.shape == later[0].shape:
            for name, column in zip(later[0].flat, part.flat, strict=True):
                key = str(name.item()) if _is_single(name) else ""
                yield from read_value(source, f"table{number}.{key}", f"{place}, column {key}", column)
                yield from read_value(source, "heading", place, name)
        else:
            yield from read_value(source, "object", place, unpacked_strings(part))


def _is_row_of_cells(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind == "O" and value.ndim == 2 and len(value) == 1


def unpacked_strings(value: Any) -> Any:
    """An array of strings is kept as 64-bit numbers: 1, its axes, its sides, each length, and then the letters."""
    if value.dtype.kind != "u" or value.dtype.itemsize != 8 or value.size < 5 or value.flat[0] != 1:
        return value
    numbers = value.ravel()
    first = 2 + int(numbers[1])
    letters = first + math.prod(numbers[2 : min(first, 34)].tolist())
    lengths = np.maximum(numbers[first:letters].astype("i8"), 0).tolist()  # a missing one has all bits set
    if letters + -(-sum(lengths) // 4) != len(numbers):
        return value
    data, ends = numbers[letters:].astype("<u8").tobytes(), accumulate(lengths, initial=0)
    return np.array([data[2 * start : 2 * end].decode("utf-16-le", "replace") for start, end in pairwise(ends)], str)


def _large_matrix(source: Source, order: str) -> Output:
    """Numbers are read where they lie. Anything else would have to be loaded."""
    parts, position = [], 8
    for _ in ("flags", "shape", "name"):
        kind, length = struct.unpack(f"{order}II", source.exactly(position, 8))
        is_short = kind > 0xFFFF
        parts.append(source.exactly(position + 4, kind >> 16) if is_short else source.exactly(position + 8, length))
        position += 8 if is_short else 8 + -(-length // 8) * 8
    flags, shape, name = parts
    if struct.unpack_from(f"{order}I", flags)[0] & 0xFF not in _NUMBER_CLASSES:
        raise MemoryError
    dtype = np.dtype(order + _NUMBER_TYPES[struct.unpack(f"{order}I", source.exactly(position, 4))[0]])
    sides = tuple(np.frombuffer(shape, f"{order}i4").tolist())
    yield from read_array(source, laid_out(source, shown(name), dtype, sides, position + 8, is_fortran=True))


def _is_single(item: Any) -> bool:
    return isinstance(item, np.ndarray) and item.size == 1 and item.dtype.kind in "Uuif"


def read_value(source: Source, name: str, place: str, value: Any) -> Output:
    if not isinstance(value, np.ndarray) or (value.dtype == np.uint32 and value.size and value.flat[0] == _OBJECT_MARK):
        return  # the mark stands for an object, whose values lie elsewhere
    if value.dtype.names:
        for key in value.dtype.names:
            yield from read_value(source, f"{name}.{key}", f"{place}.{key}", value[key])
    elif value.dtype.hasobject and value.size == 1:
        yield from read_value(source, name, place, value.item())
    elif value.dtype.hasobject:
        yield from _cells(source, name, place, np.asarray(value))
    else:
        array = in_memory(name, np.asarray(value))
        array.locate = lambda index: f"{place}{index if index and value.size > 1 else ''}"
        is_text = value.dtype.kind == "U" and value.size == 1
        if is_text:
            yield from decoded(source, value.item(), Kind.ROWS if "{" in place else Kind.PROSE, place)
        yield from (piece for piece in read_array(source, array) if not is_text or isinstance(piece, Cells))


def _cells(source: Source, name: str, place: str, cells: Any) -> Output:
    """A cell array, or one field of an array of structs. Its single values are one column, or a table of them."""
    items = cells.ravel(order="F").tolist()
    singles = np.array([item.item() if _is_single(item) else None for item in items], object)
    yield from read_array(source, column_of(name, singles, lambda at: f"{place}{{{at + 1}}}"))
    if cells.ndim == 2 and cells.shape[0] > 1 and source.options.columns:
        rows = singles.reshape(cells.shape, order="F").tolist()
        yield from cells_in_rows(enumerate(rows, 1), source.options.columns, table=place)
    for number, item in enumerate(items, 1):
        if not _is_single(item):
            yield from read_value(source, name, f"{place}{{{number}}}", item)
