"""The tensors of PyTorch and of safetensors. Most are weights, so only a glance at each is paid for."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from packager.formats.arrays import Array, Index, read_array
from packager.formats.binary import trailing
from packager.formats.jsontext import check_depth
from packager.formats.pieces import Kind
from packager.formats.source import HEAD_BYTES, Output, Source
from packager.formats.tags import json_fields
from packager.formats.text import as_boilerplate, decoded, shown

_BFLOAT = "bfloat16"
# The type here, and its names in PyTorch and in safetensors. Those of the last line are only stepped over.
_TYPES = {
    "<f8": "DoubleStorage F64", "<f4": "FloatStorage F32", "<f2": "HalfStorage F16", _BFLOAT: "BFloat16Storage BF16",
    "<i8": "LongStorage I64", "<i4": "IntStorage QInt32Storage I32", "<i2": "ShortStorage I16",
    "i1": "CharStorage QInt8Storage I8", "?": "BoolStorage BOOL",
    "u1": "ByteStorage QUInt8Storage UntypedStorage U8",
    "<u2": "uint16 U16", "<u4": "uint32 U32", "<u8": "uint64 U64",
    "<c8": "ComplexFloatStorage", "<c16": "ComplexDoubleStorage", "V1": "QUInt4x2Storage QUInt2x4Storage",
}  # fmt: skip
TYPES = {name.encode(): code for code, names in _TYPES.items() for name in names.split()}
_LONE_STORAGE = re.compile(rb"\x80\x02\x8a\x0a.*?ctorch[.\w]*\n(\w+)\n.*?\x80\x02\]q\0X.{4}\w+q\x01a\.(.{8})", re.S)
_LARGEST_CERTAIN_SIDE = 1024


@dataclass
class Tensor:
    """A view of a storage. Offsets and strides count items."""

    code: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0
    name: str = ""


@dataclass
class Storage:
    code: str
    count: int
    tensors: list[Tensor] = field(default_factory=list)

    @property
    def size(self) -> int:
        return self.count * _stored_type(self.code).itemsize


def _stored_type(code: str) -> np.dtype[Any]:
    return np.dtype("<u2" if code == _BFLOAT else code)


def _dense(code: str, shape: tuple[int, ...], name: str) -> Tensor:
    return Tensor(code, shape, tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape))), 0, name)


def _reach(shape: tuple[int, ...], strides: tuple[int, ...]) -> int:
    return 1 + sum((side - 1) * stride for side, stride in zip(shape, strides, strict=True))


def _read_tensor(source: Source, tensor: Tensor, start: int) -> Output:
    stored, strides = _stored_type(tensor.code), tensor.strides
    # An axis without a stride only repeats what is stored.
    shape = tuple(side if stride else min(side, 1) for side, stride in zip(tensor.shape, strides, strict=True))
    if stored.kind not in "uifb" or not math.prod(shape):
        return
    source.require(start + (tensor.offset + _reach(shape, strides)) * stored.itemsize)
    source.budget.foresee(math.prod(shape) - _reach(shape, strides))

    def take(index: Index) -> Any:
        first, sides = tensor.offset, shape[len(index) :]
        for part, stride in zip(index, strides, strict=False):
            first += (part.start if isinstance(part, slice) else part) * stride
            sides = (part.stop - part.start, *sides) if isinstance(part, slice) else sides
        steps = strides[len(shape) - len(sides) :]
        data = source.exactly(start + first * stored.itemsize, _reach(sides, steps) * stored.itemsize)
        values = np.ndarray(sides, stored, data, strides=[step * stored.itemsize for step in steps])
        return (values.astype(np.uint32) << 16).view(np.float32) if tensor.code == _BFLOAT else values

    # Bytes are weights only where they are packed, into one large matrix.
    is_certain = tensor.code == "u1" and (len(shape) != 2 or max(shape) <= _LARGEST_CERTAIN_SIDE)
    dtype = np.dtype("f4") if tensor.code == _BFLOAT else stored
    yield from read_array(source, Array(tensor.name or "tensor", dtype, shape, take, is_doubtful=not is_certain))


def _whole_shapes(view: Tensor, count: int) -> Iterator[tuple[int, ...]]:
    """The shapes that a storage may have had, by the strides of a part of it."""
    axes = sorted((axis for axis in zip(view.strides, view.shape, strict=True) if axis[0]), reverse=True)
    steps = [count, *(stride for stride, side in axes if side > 1), 1]
    if any(outer % inner for outer, inner in pairwise(steps)):
        yield (count,)
        return
    first, *rest = (outer // inner for outer, inner in pairwise(steps))
    rest = [side for side in rest if side > 1]
    yield (first, *rest)
    # One item of a batch does not show the batch's axis.
    side = next((side for _, side in axes if side > 1), first)
    if len(rest) < 3 and first > side and first % side == 0:
        yield (first // side, side, *rest)


def read_storage(storage: Storage, source: Source, start: int = 0) -> Output:
    """PyTorch saves all of a storage, though the tensor is only a slice of it."""
    source.require(start + storage.size)
    views = list({(view.shape, view.strides, view.offset, view.name): view for view in storage.tensors}.values())
    first = views[0] if views else _dense(storage.code, (), "")
    count = storage.size // _stored_type(first.code).itemsize
    if count and all(math.prod(view.shape) != count or 0 in view.strides for view in views):
        name = f"storage of {first.name}" if first.name and len(first.shape) > 1 else first.name
        views += [_dense(first.code, shape, name) for shape in _whole_shapes(first, count)]
    for view in views:
        yield from _read_tensor(source, view, start)


def read_member(storage: Storage, source: Source) -> Output:
    source.reader = "bytes"
    return read_storage(storage, source)


def read_lone_storage(storage: Storage, source: Source) -> Output:
    """`pickle.dump` keeps a storage as a whole file of the older kind, and the tensor's shape outside it."""
    source.cover()
    if (found := _LONE_STORAGE.match(source.at(0, HEAD_BYTES))) and found[1] in TYPES:
        code = TYPES[found[1]]
        for tensor in storage.tensors:
            tensor.code = tensor.code or code
        yield from read_storage(Storage(code, int.from_bytes(found[2], "little"), storage.tensors), source, found.end())


def read_trailing_storages(source: Source, storages: dict[bytes, Storage], position: int) -> Output:
    """In the older kind of file they follow the pickles, in the order of their keys, each after its length."""
    for _, storage in sorted(storages.items()):
        if int.from_bytes(source.exactly(position, 8), "little") != storage.count:
            raise ValueError(f"the tensor at byte {position} has another length than was stated")
        yield from read_storage(storage, source, position + 8)
        position += 8 + storage.size
    yield from trailing(source, position)


def read_safetensors(source: Source) -> Output:
    length = int.from_bytes(source.exactly(0, 8), "little")
    stored = source.exactly(8, length)
    check_depth(source, stored)
    header = json.loads(stored)
    yield from json_fields(source, header.pop("__metadata__", None), "metadata")
    yield from as_boilerplate(decoded(source, "\n".join(map(shown, header)), Kind.FIELD, "tensor names"))
    end = 8 + length + max((tensor["data_offsets"][1] for tensor in header.values()), default=0)
    for name, tensor in header.items():
        if code := TYPES.get(tensor["dtype"].encode()):
            start = 8 + length + tensor["data_offsets"][0]
            yield from _read_tensor(source, _dense(code, tuple(tensor["shape"]), shown(name)), start)
    source.require(end)
    yield from trailing(source, end)
