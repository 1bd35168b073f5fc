"""Finds the arrays in a pickle. It follows the machine's stack with descriptions of objects, and builds none."""

import math
import pickletools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from packager.formats.source import Source
from packager.formats.tensors import TYPES, Storage, Tensor
from packager.formats.text import shown

_EFFECTS = {
    opcode.name: (
        [*opcode.stack_before, pickletools.markobject].index(pickletools.markobject),
        pickletools.markobject in opcode.stack_before,
        len(opcode.stack_after),
    )
    for opcode in pickletools.opcodes
}
"""How many values each opcode takes, whether also all above the last mark, and how many it leaves."""
_STORES = frozenset(["MEMOIZE", "BINPUT", "LONG_BINPUT"])
_STRINGS = frozenset(filter(re.compile("BIN(?:UNICODE|STRING|BYTES)|BYTEARRAY").search, _EFFECTS))
_TYPE_CODE = re.compile(rb"[biuf][1248]|[cSUVMmO][0-9]{1,8}")
_ARROW_OFFSETS = {b"string": "<i4", b"large_string": "<i8"}
_ARROW_NUMBERS = {b"int32": "<i4", b"int64": "<i8", b"uint32": "<u4", b"uint64": "<u8", b"double": "<f8"}
_TENSOR_MAKERS = (b"_rebuild_tensor", b"_rebuild_tensor_v2", b"_rebuild_tensor_v3", b"_rebuild_qtensor")
_TENSOR_WRAPPERS = (b"_rebuild_parameter", b"_rebuild_parameter_with_state")
_SUBCLASS_MAKERS = (b"_rebuild_from_type", b"_rebuild_from_type_v2")
_ALIGNMENT = b"numpy_array_alignment_bytes"
_JOBLIB_KEYS = (b"shape", b"order", b"dtype", _ALIGNMENT)
_NAMES = frozenset(
    [b"dtype", b"encode", b"bytearray", b"scalar", b"_frombuffer", b"_reconstruct", b"NumpyArrayWrapper",
     b"py_buffer", b"type_for_alias", b"_restore_array", b"_load_from_bytes",
     *TYPES, *_TENSOR_MAKERS, *_TENSOR_WRAPPERS, *_SUBCLASS_MAKERS]
)  # fmt: skip
_WORDS = frozenset([b">", b"F", *_JOBLIB_KEYS, *_ARROW_OFFSETS, *_ARROW_NUMBERS, *_NAMES])
_LONGEST_TUPLE = 16
_MOST_REMEMBERED = 1 << 18
_MOST_KEYS = 1 << 12
_STRINGS_AT_ONCE = 1 << 16


class Stored(NamedTuple):
    """Where a string or bytes lie."""

    start: int
    end: int
    data: bytes | None
    is_unicode: bool


class Found(NamedTuple):
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    is_fortran: bool
    stored: Stored | None
    """None for one of joblib's, which follows the opcode."""
    is_padded: bool = False


@dataclass
class _Made:
    """What a call gave. `detail` is a dtype's code, or the name of an Arrow type."""

    maker: bytes
    detail: bytes = b""


@dataclass
class ArrayFinder:
    source: Source
    storages: dict[bytes, Storage] = field(default_factory=dict)
    """PyTorch's, which lie outside the pickle, by their keys."""
    lone_storages: list[tuple[Storage, Stored]] = field(default_factory=list)
    """Those that lie inside it."""
    _stack: list[Any] = field(default_factory=list)
    _marks: list[int] = field(default_factory=list)
    _memo: dict[int, Any] = field(default_factory=dict)
    _memo_size: int = 0

    def step(self, name: str, start: int, end: int, data: bytes | None) -> Iterable[Found | bytes]:
        """The arrays that this opcode completes, and the text of single values."""
        stack, (popped, to_mark, pushed) = self._stack, _EFFECTS[name]
        if name in _STORES:
            self._remember(self._memo_size if name == "MEMOIZE" else int.from_bytes(data or b"", "little"))
        elif name == "MARK":
            self._marks.append(len(stack))
        elif not (popped or to_mark):
            stack += [self._pushed(name, start, end, data)] * pushed
        else:
            first = (self._marks.pop() if self._marks else 0) - popped if to_mark else len(stack) - popped
            taken = [None] * -first + stack[max(first, 0) :]
            stack[max(first, 0) :] = [self._made(name, taken)] * pushed
            if name == "REDUCE" and taken[0] in (b"_frombuffer", b"scalar", b"_restore_array"):
                return self._of_call(*taken)
            if name.startswith("SETITEM") and (self.storages or self.lone_storages):
                _name_tensors(taken[1:])
            if name == "BUILD":
                return _of_state(*taken)
        return ()

    def _remember(self, index: int) -> None:
        self._memo_size += 1
        top = self._stack[-1] if self._stack else None
        if top is not None and len(self._memo) < _MOST_REMEMBERED:
            word = _word(top)
            is_key = word and len(self._memo) < _MOST_KEYS
            if is_key or isinstance(top, _Made) or word in _WORDS or _TYPE_CODE.fullmatch(word):
                self._memo[index] = top

    def _pushed(self, name: str, start: int, end: int, data: bytes | None) -> Any:
        if name in ("BINGET", "LONG_BINGET"):
            return self._memo.get(int.from_bytes(data or b"", "little"))
        if name in _STRINGS:
            return Stored(start, end, data, "UNICODE" in name)
        if name in ("BININT", "BININT1", "BININT2", "LONG1"):
            return int.from_bytes(data or b"", "little", signed=name in ("BININT", "LONG1"))
        if name == "GLOBAL":
            return (data or b"").rpartition(b"\n")[2]
        return [] if name.startswith("EMPTY") else True if name == "NEWTRUE" else None

    def _made(self, name: str, taken: list[Any]) -> Any:
        if name.startswith("TUPLE"):
            return taken[:_LONGEST_TUPLE]
        match name, taken:
            case "REDUCE", [b"_load_from_bytes", [Stored() as stored]]:
                self.lone_storages.append((storage := Storage("", 0), stored))
                return storage
            case (("REDUCE" | "NEWOBJ"), [maker, arguments]):
                return _result(maker, arguments)
            case (("APPEND" | "APPENDS" | "SETITEM" | "SETITEMS"), [list() as held, *items]):
                # Only the start of a flat one, so that what is held stays small however deep the data is.
                return [*held, *(None if _is_deep(item) else item for item in items[:_LONGEST_TUPLE])][:_LONGEST_TUPLE]
            case (("BUILD" | "READONLY_BUFFER"), [made, *_]):
                return made
            case "STACK_GLOBAL", [_, attribute]:
                return _word(attribute)
            case "BINPERSID", [[_, bytes() as kind, key, _, int(count), *_]] if kind in TYPES and count >= 0:
                return self.storages.setdefault(_word(key), Storage(TYPES[kind], count))
        return None

    def _of_call(self, maker: Any, arguments: Any) -> Iterator[Found | bytes]:
        match maker, arguments:
            case b"_frombuffer", [Stored() as stored, kind, shape, order, *_]:
                yield from _array(kind, shape, _word(order) == b"F", stored)
            case b"scalar", [_Made(_, code) as kind, Stored() as stored] if code.startswith((b"i", b"u", b"U")):
                for found in _array(kind, [], False, stored):
                    yield from self._scalar(found.dtype, stored)
            case b"_restore_array", [[_Made(b"type_for_alias", alias), _, _, _, [_, *buffers], *_]]:
                yield from self._arrow(alias, buffers)

    def _content(self, stored: Stored) -> bytes:
        data = self.source.exactly(stored.start, stored.end - stored.start) if stored.data is None else stored.data
        return data.decode("utf-8", "replace").encode("latin-1", "replace") if stored.is_unicode else data

    def _scalar(self, dtype: np.dtype[Any], stored: Stored) -> Iterator[bytes]:
        if len(data := self._content(stored)) == dtype.itemsize:
            if dtype.kind == "U":
                yield data.decode("utf-32-le", "replace").encode()
            else:
                yield b"%d" % int(np.frombuffer(data, dtype)[0])

    def _arrow(self, alias: bytes, buffers: list[Any]) -> Iterator[Found | bytes]:
        """pandas keeps its strings in Arrow's way: end to end, with their offsets apart."""
        match buffers:
            case [Stored() as values] if alias in _ARROW_NUMBERS:
                yield Found(np.dtype(_ARROW_NUMBERS[alias]), (-1,), False, values)
            case [Stored() as offsets, Stored() as text] if alias in _ARROW_OFFSETS:
                dtype, stored = np.dtype(_ARROW_OFFSETS[alias]), self._content(offsets)
                ends = np.frombuffer(stored, dtype, len(stored) // dtype.itemsize)
                whole = self._content(text) if text.is_unicode else None
                for first in range(0, len(ends), _STRINGS_AT_ONCE):
                    for low, high in pairwise(ends[first : first + _STRINGS_AT_ONCE + 1].tolist()):
                        if 0 <= low < high <= text.end - text.start:
                            yield whole[low:high] if whole else self.source.at(text.start + low, high - low)


def _word(value: Any) -> bytes:
    data = value.data if isinstance(value, Stored) else value
    return data if isinstance(data, bytes) and len(data) < 64 else b""


def _is_deep(value: Any) -> bool:
    return isinstance(value, list) and not all(isinstance(item, int) for item in value)


def _result(maker: Any, arguments: Any) -> Any:
    first = arguments[0] if isinstance(arguments, list) and arguments else None
    if not isinstance(maker, bytes) or maker not in _NAMES:
        return None
    if maker in (b"encode", b"bytearray", b"py_buffer", *_TENSOR_WRAPPERS):
        return first
    if maker in _SUBCLASS_MAKERS and first in _TENSOR_MAKERS and len(arguments) > 2:
        return _tensor(first, arguments[2])
    if maker in _TENSOR_MAKERS:
        return _tensor(maker, arguments)
    return _Made(maker, _word(first))


def _tensor(maker: bytes, arguments: Any) -> Tensor | None:
    match arguments:
        case [Storage() as storage, offset, list(shape), list(strides), *rest] if len(shape) == len(strides):
            # The newer types are named apart, and their storage is plain bytes.
            code = TYPES.get(_word(rest[2])) if maker.endswith(b"v3") and len(rest) > 2 else storage.code
            if code is not None and all(isinstance(count, int) and count >= 0 for count in (offset, *shape, *strides)):
                storage.tensors.append(Tensor(code, tuple(shape), tuple(strides), offset))
                return storage.tensors[-1]
    return None


def _name_tensors(items: list[Any]) -> None:
    for key, value in zip(items[::2], items[1::2], strict=False):
        for tensor in value if isinstance(value, list) else [value]:
            if isinstance(tensor, Tensor):
                tensor.name = tensor.name or shown(_word(key))


def _of_state(made: Any, state: Any) -> Iterator[Found]:
    match made, state:
        case _Made(b"dtype"), [_, order, *_] if _word(order) == b">":
            made.maker = b"big-endian dtype"
        case _Made(b"_reconstruct"), [_, shape, kind, is_fortran, Stored() as stored]:
            yield from _array(kind, shape, bool(is_fortran), stored)
        case _Made(b"NumpyArrayWrapper"), list():
            keys = dict(zip(map(_word, state[::2]), state[1::2], strict=False))
            for found in _array(keys.get(b"dtype"), keys.get(b"shape"), _word(keys.get(b"order")) == b"F", None):
                yield found._replace(is_padded=bool(keys.get(_ALIGNMENT)))


def _array(kind: Any, shape: Any, is_fortran: bool, stored: Stored | None) -> Iterator[Found]:
    if not (isinstance(kind, _Made) and kind.maker.endswith(b"dtype") and _TYPE_CODE.fullmatch(kind.detail)):
        return
    if not (isinstance(shape, list) and all(isinstance(side, int) and side >= 0 for side in shape)):
        return
    try:
        dtype = np.dtype(("<" if kind.maker == b"dtype" else ">") + kind.detail.decode())
    except TypeError:
        return
    if stored is None or (not dtype.hasobject and math.prod(shape) * dtype.itemsize <= stored.end - stored.start):
        yield Found(dtype, tuple(shape), is_fortran, stored)
