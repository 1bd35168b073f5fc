"""A pickle's lists, dicts and data frames as plain values. A class or a call stays a description, and is never made."""

import codecs
import math
import pickletools
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import IO, Any

import numpy as np

from packager.formats.cells import wanted_as
from packager.formats.pieces import Cells
from packager.formats.source import Source
from packager.formats.text import shown
from packager.formats.trees import Tree
from packager.tables.values import text_of

_MOST_STEPS = 20 * 10**6
_WIDEST_NUMBERS = 16
"""A wider block of numbers that is no data frame holds weights or pixels."""
_LONGEST_BYTES = 400
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
_ARROW_OFFSETS = {"string": "<i4", "large_string": "<i8"}
_MISSHAPEN = (ValueError, TypeError, LookupError, AttributeError, OverflowError, struct.error)


@dataclass(eq=False)
class _Object:
    maker: str
    arguments: list[Any] = field(default_factory=list)
    state: Any = None
    items: list[Any] = field(default_factory=list)
    members: dict[Any, Any] = field(default_factory=dict)


class _Name(str):
    """Of a class or a function, without its module."""

    __slots__ = ()


def pickled_cells(source: Source) -> Iterator[Cells]:
    """Of each pickle in the file. The reader of strings reports any damage."""
    stream, tree = source.window(), Tree(source.options.columns, shared=True)
    while stream.tell() < source.size:
        try:
            value = _Plain(source.options.columns).of(_described(stream))
        except (*_MISSHAPEN, RecursionError):
            return
        yield from tree.of_document(value)


def _described(stream: IO[bytes]) -> Any:
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[int, Any] = {}
    for step, (opcode, argument, _) in enumerate(pickletools.genops(stream)):
        name, before = opcode.name, opcode.stack_before
        if step > _MOST_STEPS:
            raise MemoryError
        if name == "MARK":
            marks.append(len(stack))
        elif name == "MEMOIZE" or name.endswith("PUT"):
            memo[len(memo) if argument is None else argument] = stack[-1]
        elif name.endswith("GET"):
            stack.append(memo[argument])  # type: ignore[index]
        elif name == "DUP":
            stack.append(stack[-1])
        elif name == "STOP":
            break
        elif before or opcode.stack_after:
            is_marked = pickletools.markobject in before
            first = marks.pop() - before.index(pickletools.markobject) if is_marked else len(stack) - len(before)
            stack[first:] = [_made(name, argument, stack[first:], stream)] * len(opcode.stack_after)
    return stack[-1]


def _made(name: str, argument: Any, taken: list[Any], stream: IO[bytes]) -> Any:
    if name in ("APPEND", "APPENDS", "ADDITEMS"):
        (taken[0].items if isinstance(taken[0], _Object) else taken[0]).extend(taken[1:])
    elif name in ("SETITEM", "SETITEMS"):
        (taken[0].members if isinstance(taken[0], _Object) else taken[0]).update(_pairs(taken[1:]))
    elif name == "BUILD":
        taken[0].state = taken[1]
        return _joblib_array(taken[1], stream) if taken[0].maker == "NumpyArrayWrapper" else taken[0]
    elif "DICT" in name:
        return dict(_pairs(taken))
    elif name.endswith(("LIST", "SET")) or "TUPLE" in name:
        return taken
    elif name.endswith("GLOBAL"):
        return _Name(taken[1] if taken else argument.rpartition(" ")[2])
    elif name in ("REDUCE", "NEWOBJ", "NEWOBJ_EX"):
        return _called(taken[0] if isinstance(taken[0], str) else "", taken[1])
    elif name in ("INST", "OBJ", "BINPERSID"):
        return _Object("", taken)
    return taken[0] if taken else _CONSTANTS.get(name, argument)


def _pairs(items: list[Any]) -> Iterator[tuple[Any, Any]]:
    for key, value in zip(items[::2], items[1::2], strict=True):
        # The first part of a key of several is most often the case.
        first = key[0] if isinstance(key, list) and key else key
        yield (first if isinstance(first, str | int | float | bytes) else id(key)), value


def _called(maker: str, arguments: list[Any]) -> Any:
    match maker, arguments:
        case "encode", [str() as text, "latin1"]:  # bytes, before protocol 3
            return codecs.encode(text, "latin-1")
        case (("set" | "frozenset" | "bytearray" | "py_buffer"), [inner, *_]):
            return inner
        case "scalar", [kind, data] if not _dtype(kind).hasobject:
            return np.frombuffer(_bytes(data), _dtype(kind)).item() if len(data) else ""
        case "_reconstructor", [_Name() as made, *_]:
            return _Object(made)
        case _ if maker.startswith(("_rebuild_", "_load_from_bytes")):  # a tensor's sizes, which are not its values
            return _Object(maker)
    return _Object(maker, arguments)


def _bytes(data: str | bytes) -> bytes:
    """Python 2 wrote bytes as strings."""
    return data.encode("latin-1") if isinstance(data, str) else bytes(data)


def _dtype(kind: _Object) -> np.dtype[Any]:
    code, (_, order, _, names, fields, *_) = kind.arguments[0], kind.state
    if names:
        formats, offsets = [_dtype(fields[name][0]) for name in names], [fields[name][1] for name in names]
        return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": kind.state[5]})
    return np.dtype("O" if code.startswith("O") else order + code.replace("M", "i").replace("m", "i"))


def _joblib_array(state: dict[str, Any], stream: IO[bytes]) -> Any:
    """Its content follows the opcode."""
    if (dtype := _dtype(state["dtype"])).hasobject:
        return _described(stream)
    stream.read(int.from_bytes(stream.read(1)) if state.get("numpy_array_alignment_bytes") else 0)
    data = stream.read(math.prod(state["shape"]) * dtype.itemsize)
    return _Object("_frombuffer", [data, state["dtype"], state["shape"], state["order"]])


def _array(made: Any) -> Any:
    """The values of an array of NumPy or pandas, or of an index; None for any other object."""
    match made:
        case _Object("_frombuffer", [data, kind, shape, order, *_]):
            return np.frombuffer(_bytes(data), _dtype(kind)).reshape(shape, order="F" if order == "F" else "C")
        case _Object("_reconstruct", state=[_, shape, _, _, list() as items]):
            return np.fromiter(items, object, len(items)).reshape(shape)
        case _Object("_reconstruct", state=[_, shape, kind, is_fortran, data]):
            return np.frombuffer(_bytes(data), _dtype(kind)).reshape(shape, order="F" if is_fortran else "C")
        case _Object("_new_Index", [_, {"data": data}]):
            return _array(data)
        case _Object("_new_Index", [_, {"start": int(start), "stop": int(stop), "step": int(step)}]):
            return np.array(range(start, stop, step)[:_MOST_STEPS])
        case _Object("_restore_array", [[_Object(_, [alias]), count, _, offset, [_, *buffers], *_]]):
            return _arrow(alias, buffers)[offset : offset + count]
        case _Object("chunked_array", [list() as chunks, *_]):
            return np.concatenate([_array(chunk) for chunk in chunks])
        case _Object(state={"_pa_array": data} | {"_ndarray": data}):
            return _array(data)
        case _Object(state={"_data": data, "_mask": mask}):
            return np.where(_array(mask), None, _array(data))
        case _Object(
            state=[_Object(state={"categories": names}), codes, *_]
            | {"_dtype": _Object(state={"categories": names}), "_codes": codes}
        ):
            return np.array([*_array(names).tolist(), None], object)[_array(codes)]
        case _Object("__pyx_unpickle_NDArrayBacked", state=[one, other, *_]):
            return _array(one if _array(other) is None else other)
    return None


def _arrow(alias: str, buffers: list[Any]) -> Any:
    if alias not in _ARROW_OFFSETS:
        return np.frombuffer(_bytes(buffers[0]), alias)
    offsets, text = np.frombuffer(_bytes(buffers[0]), _ARROW_OFFSETS[alias]).tolist(), _bytes(buffers[1])
    if offsets != sorted(offsets):
        raise ValueError("its strings overlap")
    return np.array([shown(text[start:end]) for start, end in pairwise(offsets)], object)


def _levels(index: _Object) -> Iterator[tuple[Any, Any]]:
    """The name and the labels of each level."""
    about = index.arguments[1]
    if "levels" in about:
        for name, level, codes in zip(
            about["names"], about["levels"], about.get("codes") or about["labels"], strict=True
        ):
            yield name, _array(level)[_array(codes)]
    else:
        yield about.get("name"), _array(index)


def _frame(state: dict[str, Any]) -> Iterator[tuple[Any, Any]]:
    """The columns of a data frame or a series, and its index."""
    manager = state.get("_mgr") or state["_data"]
    if manager.state is not None:
        axes = manager.state[0]
        blocks = [(block["values"], block["mgr_locs"]) for block in manager.state[3]["0.14.1"]["blocks"]]
    else:
        axes, blocks = manager.arguments[1], [block.arguments[:2] for block in manager.arguments[0]]
    yield from ((name or "index", labels) for name, labels in _levels(axes[-1]))
    names = (
        next(_levels(axes[0]))[1] if len(axes) > 1 else np.array([state.get("_name", state.get("name")) or 0], object)
    )
    for values, places in blocks:
        own = names[slice(*places.arguments) if places.maker == "slice" else _array(places)]
        yield from zip(own.tolist(), np.atleast_2d(_array(values)), strict=False)


class _Plain:
    def __init__(self, wanted: frozenset[str]) -> None:
        self.wanted = wanted
        self._done: dict[int, tuple[Any, Any]] = {}
        self._waiting: list[Callable[[], object]] = []

    def of(self, value: Any) -> Any:
        plain = self._begun(value)
        while self._waiting:
            self._waiting.pop()()
        return plain

    def _begun(self, value: Any) -> Any:
        """A container is filled later, since it may be deep or hold itself."""
        if isinstance(value, bytes | bytearray):
            return shown(bytes(value)) if len(value) <= _LONGEST_BYTES else None
        if not isinstance(value, list | dict | tuple | _Object):
            return None if isinstance(value, _Name) else value
        if id(value) not in self._done:
            content = self._content(value) if isinstance(value, _Object) else value
            plain: Any = {} if isinstance(content, dict) else []
            self._done[id(value)] = (value, plain)
            if isinstance(content, dict):
                self._waiting.append(lambda: plain.update((key, self._begun(item)) for key, item in content.items()))
            else:
                self._waiting.append(lambda: plain.extend(map(self._begun, content)))
        return self._done[id(value)][1]

    def _content(self, made: _Object) -> Any:
        try:
            if made.maker in ("DataFrame", "Series"):
                return self._wanted_columns(_frame(made.state))
            values = _array(made)
        except _MISSHAPEN:
            values = None  # its parts may still be plain
        if values is None:
            return made.members or made.items or (made.state if isinstance(made.state, dict | list) else made.arguments)
        if values.dtype.names:
            return self._wanted_columns((name, values[name]) for name in values.dtype.names)
        is_listing = (
            values.dtype.hasobject or values.ndim < 2 or (values.ndim == 2 and values.shape[1] <= _WIDEST_NUMBERS)
        )
        return np.atleast_1d(values).tolist() if is_listing and values.size and values.dtype.kind in "OUSiuf" else []

    def _wanted_columns(self, columns: Iterator[tuple[Any, Any]]) -> dict[str, Any]:

        found: dict[str, Any] = {}
        for label, values in columns:
            name = f"column {label}" if isinstance(label, int) else text_of(label)
            if wanted_as(name, self.wanted) or values.dtype.hasobject:
                found[f"{name}.1" if name in found else name] = values.tolist()
        return found
