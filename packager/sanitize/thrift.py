"""As much of Thrift's compact protocol as it takes to find one field of a Parquet footer and write it anew."""

from collections.abc import Sequence

from packager.sanitize.job import Unrepairable

_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)
_FIXED_BYTES = {_TRUE: 0, _FALSE: 0, _BYTE: 1, _DOUBLE: 8}
_LONG_LIST = 15


def field_spans(data: bytes) -> dict[int, tuple[int, int]]:
    """Where the value of each field of the outermost struct starts and ends."""
    spans: dict[int, tuple[int, int]] = {}
    _skip_struct(data, 0, spans)
    return spans


def pairs(items: Sequence[tuple[bytes, bytes]]) -> bytes:
    """A list of structs, each with two strings."""
    count = len(items)
    header = bytes([min(count, _LONG_LIST) << 4 | _STRUCT]) + (_varint(count) if count >= _LONG_LIST else b"")
    next_string = bytes([1 << 4 | _BINARY])
    return header + b"".join(
        b"".join(next_string + _varint(len(text)) + text for text in pair) + b"\0" for pair in items
    )


def _skip_struct(data: bytes, at: int, spans: dict[int, tuple[int, int]]) -> int:
    number = 0
    while header := data[at]:
        if header >> 4:
            number, start = number + (header >> 4), at + 1
        else:
            zigzag, start = _read_varint(data, at + 1)
            number = zigzag >> 1
        at = _skip(data, start, header & 15)
        spans[number] = (start, at)
    return at + 1


def _skip(data: bytes, at: int, kind: int) -> int:
    if kind in _FIXED_BYTES:
        return at + _FIXED_BYTES[kind]
    if kind in (_I16, _I32, _I64, _BINARY):
        value, at = _read_varint(data, at)
        return at + value if kind == _BINARY else at
    if kind == _STRUCT:
        return _skip_struct(data, at, {})
    if kind not in (_LIST, _SET):  # Parquet has no map
        raise Unrepairable
    count, element, at = data[at] >> 4, data[at] & 15, at + 1
    if count == _LONG_LIST:
        count, at = _read_varint(data, at)
    if element in _FIXED_BYTES:  # in a list, a truth value takes a byte
        return at + count * max(1, _FIXED_BYTES[element])
    for _ in range(count):
        at = _skip(data, at, element)
    return at


def _read_varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
        if data[at - 1] < 128:
            return value, at


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
