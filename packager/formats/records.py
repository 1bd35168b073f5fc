"""The values of a store's records, in the encodings that programs commonly give them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np

from packager.formats.arrays import column_of, in_memory, read_array
from packager.formats.binary import is_file
from packager.formats.pieces import BLOCK_BYTES, Picture, Unread
from packager.formats.source import HEAD_BYTES, Nested, Output, Source
from packager.formats.text import shown

_CONTROL = re.compile(r"[\x00-\x06\x0e-\x1a\x1c-\x1f\ufffd]")
_FIXED_BYTES = {1: 8, 5: 4}
_BATCH_BYTES = 4 * BLOCK_BYTES
_LONGEST_NUMBER = 8

Named = tuple[str, object]


def protobuf_fields(data: bytes) -> Iterator[tuple[int, int | bytes]]:
    """Each field's number and value. Raises `ValueError` if this is no message."""
    position = 0

    def varint() -> int:
        nonlocal position
        value = 0
        for place, byte in enumerate(data[position : position + 10]):
            value |= (byte & 0x7F) << 7 * place
            if byte < 0x80:
                position += place + 1
                return value
        raise ValueError("a number in a record is cut short")

    while position < len(data):
        number, kind = divmod(varint(), 8)
        if number and kind == 0:
            yield number, varint()
            continue
        length = varint() if kind == 2 else _FIXED_BYTES.get(kind, len(data))
        if not number or position + length > len(data):
            raise ValueError("a field of a record is not valid")
        yield number, data[position : (position := position + length)]


def _leaves(name: str, value: object) -> Iterator[Named]:
    """Text, numbers, arrays, and bytes that are a file or were not understood."""
    if isinstance(value, dict) and value.get(b"nd") is True and isinstance(value.get(b"type"), str):
        yield name, np.frombuffer(value[b"data"], value[b"type"]).reshape(value[b"shape"])  # msgpack-numpy
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(f"{name} key", key)
            yield from _leaves(f"{name}.{shown(key if isinstance(key, bytes) else str(key))}", item)
    elif isinstance(value, list | tuple):
        if all(type(item) in (int, float) for item in value):
            yield name, np.array(value)
        else:
            yield from (leaf for item in value for leaf in _leaves(name, item))
    elif isinstance(value, msgspec.msgpack.Ext):
        yield from _leaves(name, bytes(value.data))
    elif isinstance(value, bytes) and not is_file(value[:HEAD_BYTES]):
        yield from _decoded(name, value)
    elif value is not None:
        yield name, value


def _decoded(name: str, data: bytes) -> Iterable[Named]:
    text = data.decode("utf-8", "replace")
    if not _CONTROL.search(text):
        return [(name, text)]
    if len(data) <= _LONGEST_NUMBER:
        return [(name, int.from_bytes(data, "little")), (name, int.from_bytes(data, "big"))]
    with suppress(ValueError, TypeError, KeyError):
        return list(_leaves(name, msgspec.msgpack.decode(data)))
    with suppress(ValueError):
        return [leaf for number, item in list(protobuf_fields(data)) for leaf in _leaves(f"{name}.field{number}", item)]
    return [(name, data)]


def read_records(source: Source, records: Iterable[tuple[str, Iterable[Named]]]) -> Output:
    """Takes each record's place and values. Values of one name and length are read together, as a column."""
    waiting: defaultdict[tuple[str, str, int], list[tuple[str, Any]]] = defaultdict(list)
    opaque: list[str] = []
    held = 0
    for place, values in records:
        for name, value in (leaf for named in values for leaf in _leaves(*named)):
            where = f"{place}, {name}"
            if isinstance(value, bytes) and is_file(value[:HEAD_BYTES]):
                yield Nested(value, location=where)
            elif isinstance(value, np.ndarray) and value.ndim != 1:
                yield from read_array(source, in_memory(where, value))
            else:
                length = len(value) if isinstance(value, np.ndarray | bytes) else 0
                kind = value.dtype.str if isinstance(value, np.ndarray) else "raw" * isinstance(value, bytes)
                waiting[name, kind, length].append((where, value))
                held += 100 + (len(value) if isinstance(value, str) else length)
        if held >= _BATCH_BYTES:
            yield from _columns(source, waiting, opaque)
            held = 0
    yield from _columns(source, waiting, opaque)
    if opaque:
        message = "Values are in a binary encoding that is not read. Save them as text, JSON, pictures or NumPy files."
        yield Unread("coverage.unsupported", message, opaque[0])


def _columns(source: Source, waiting: dict[tuple[str, str, int], list[tuple[str, Any]]], opaque: list[str]) -> Output:
    for (name, kind, length), items in waiting.items():
        places, values = zip(*items, strict=True)
        if kind == "raw":
            rows = np.frombuffer(b"".join(values), np.uint8).reshape(-1, length)
        else:
            rows = np.array(values, kind or object)
        array = column_of(name, rows, places.__getitem__)
        array.is_doubtful, is_understood = True, kind != "raw"
        for piece in read_array(source, array):
            is_understood |= isinstance(piece, Picture)
            yield piece
        if not (is_understood or opaque):
            opaque.append(places[0])
    waiting.clear()
