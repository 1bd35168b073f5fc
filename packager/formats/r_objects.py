"""R's serialised form, as a tree of values. It follows "R Internals", and runs no code."""

import codecs
import re
import struct
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from packager.formats.source import WHOLE_BYTES, Source

MISSING_INTEGER = -(1 << 31)
_SYMBOL, _ENVIRONMENT, _STRING, _STRINGS, _BYTECODE, _POINTER, _ALTERNATIVE, _REFERENCE = 1, 4, 9, 16, 21, 22, 238, 255
_PAIRS = {2, 3, 5, 6, 17}
_LISTS = {19, 20}
_NUMBERS = {10: "i4", 13: "i4", 14: "f8", 15: "c16", 24: "u1"}
_BUILT_IN = {7, 8}
_WEAK, _S4 = 23, 25
_CONSTANTS = {241, 242, 250, 251, 252, 253, 254}
_NAMED_ELSEWHERE = {247, 248, 249}
_CODE_PAIRS, _CODE_PAIRS_WITH_ATTRIBUTES, _SHARED_CODE, _NEW_SHARED_CODE = {2, 6}, {239, 240}, 243, 244
_HAS_ATTRIBUTES, _HAS_TAG, _IS_LATIN1 = 1 << 9, 1 << 10, 1 << 14
_START = re.compile(rb"(?:RD[XAB][23]\r?\n)?([XAB])\r?\n")
_HELD_BYTES = 1 << 16


class Lying(NamedTuple):
    """Numbers that were left in the file."""

    dtype: np.dtype[Any]
    count: int  # type: ignore[assignment]
    start: int


@dataclass(slots=True, eq=False)
class RObject:
    values: Any = None
    """A vector's: an array, or `Lying`."""
    text: str = ""
    """A symbol's or a single string's."""
    parts: "list[tuple[str, RObject]]" = field(default_factory=list)
    attributes: "dict[str, RObject]" = field(default_factory=dict)


class Parser:
    def __init__(self, source: Source) -> None:
        if not (start := _START.match(source.head)):
            raise ValueError("it has no R header")
        self.source, self.stream = source, source.window()
        self.stream.seek(start.end())
        self.is_ascii, self.order = start[1] == b"A", ">" if start[1] == b"X" else "<"
        self._unpack = struct.Struct(f"{self.order}i").unpack
        self._references: list[RObject] = []
        version, _, _ = self._integer(), self._integer(), self._integer()
        if version >= 3:
            self._bytes(self._integer())

    def _read(self, count: int) -> bytes:
        if count > WHOLE_BYTES or len(data := self.stream.read(count)) != count:
            raise EOFError("it is cut short")
        return data

    def _line(self) -> bytes:
        if not (line := self.stream.readline()):
            raise EOFError("it is cut short")
        return line.strip()

    def _integer(self) -> int:
        return int(self._line()) if self.is_ascii else self._unpack(self._read(4))[0]

    def _bytes(self, count: int) -> bytes:
        return codecs.escape_decode(self._line().replace(b"\\?", b"?"))[0] if self.is_ascii else self._read(count)

    def _length(self) -> int:
        length = self._integer()
        length = self._integer() << 32 | self._integer() & 0xFFFFFFFF if length == -1 else length
        self.source.require(self.stream.tell() + abs(length))
        return abs(length)

    def _string(self, flags: int) -> str:
        length = self._integer()
        return "" if length < 0 else self._bytes(length).decode("latin-1" if flags & _IS_LATIN1 else "utf-8", "replace")

    def _numbers(self, code: str) -> Any:
        dtype, count = np.dtype(self.order + code), self._length()
        if self.is_ascii:
            words = [self._line().decode() for _ in range(count * (1 + (code == "c16")))]
            read = (lambda word: int(word, 16)) if code == "u1" else _number
            return np.array(list(map(read, words)), "u1" if code == "u1" else "f8")
        if (size := count * dtype.itemsize) <= _HELD_BYTES:
            return np.frombuffer(self._read(size), dtype)
        self.source.require((start := self.stream.tell()) + size)
        self.stream.seek(start + size)
        return Lying(dtype, count, start)

    def item(self, flags: int | None = None) -> RObject:
        flags = self._integer() if flags is None else flags
        kind, made = flags & 0xFF, RObject()
        if kind == _REFERENCE:
            return self._references[(flags >> 8 or self._integer()) - 1]
        if kind in _PAIRS:
            return self._pairs(flags)
        if kind == _ALTERNATIVE:
            return self._alternative()
        if kind in (_SYMBOL, _ENVIRONMENT, _POINTER, _WEAK, *_NAMED_ELSEWHERE):
            self._references.append(made)
            self._shared(kind, made)
        elif kind not in _CONSTANTS:
            self._plain(kind, flags, made)
        if flags & _HAS_ATTRIBUTES:
            made.attributes = dict(self.item().parts)
        return made

    def _items(self, count: int) -> list[tuple[str, RObject]]:
        return [("", self.item()) for _ in range(count)]

    def _shared(self, kind: int, made: RObject) -> None:
        if kind == _SYMBOL:
            made.text = self.item().text
        elif kind == _POINTER:
            made.parts = self._items(2)
        elif kind != _WEAK:
            self._integer()
            made.parts = self._items(4 if kind == _ENVIRONMENT else self._length())

    def _plain(self, kind: int, flags: int, made: RObject) -> None:
        if kind == _STRING or kind in _BUILT_IN:
            made.text = self._string(flags)
        elif kind == _STRINGS:
            made.values = np.array([self._string(self._integer()) for _ in range(self._length())], object)
        elif kind in _NUMBERS:
            made.values = self._numbers(_NUMBERS[kind])
        elif kind in _LISTS:
            made.parts = self._items(self._length())
        elif kind == _BYTECODE:
            self._integer()
            self._code(_BYTECODE, made)
        elif kind != _S4:
            raise ValueError(f"the object before byte {self.stream.tell()} is of no known type")

    def _pairs(self, flags: int) -> RObject:
        """A chain of them is one list."""
        made = RObject()
        while flags & 0xFF in _PAIRS:
            if flags & _HAS_ATTRIBUTES:
                made.attributes |= dict(self.item().parts)
            tag = self.item() if flags & _HAS_TAG else RObject()
            made.parts.append((tag.text, self.item()))
            made.parts += [("", tag)] if tag.parts else []  # a function's tag is its environment
            flags = self._integer()
        last = self.item(flags)
        made.parts += [] if flags & 0xFF in _CONSTANTS else [("", last)]
        return made

    def _alternative(self) -> RObject:
        """A range, or a vector inside a wrapper."""
        about, state, attributes = self.item(), self.item(), self.item()
        made = RObject(state.values, parts=state.parts, attributes=dict(attributes.parts))
        if about.parts[0][1].text.startswith("compact_"):
            count, first, step = map(int, state.values)
            self.source.budget.spend(8 * count)
            made.values = first + step * np.arange(count)
        elif about.parts[0][1].text.startswith(("wrap_", "deferred_")):
            made.values, made.parts = state.parts[0][1].values, state.parts[0][1].parts
        return made

    def _code(self, kind: int, made: RObject) -> None:
        """One constant of compiled code, which may be data. Its parts are added to `made`."""
        while kind in (_NEW_SHARED_CODE, *_CODE_PAIRS, *_CODE_PAIRS_WITH_ATTRIBUTES):
            if kind == _NEW_SHARED_CODE:
                _, kind = self._integer(), self._integer()
            made.parts += self._items(1 + (kind in _CODE_PAIRS_WITH_ATTRIBUTES))
            self._code(self._integer(), made)
            kind = self._integer()
        if kind == _SHARED_CODE:
            self._integer()
        elif kind == _BYTECODE:
            self.item()
            for _ in range(self._length()):
                self._code(self._integer(), made)
        else:
            made.parts += self._items(1)


def _number(word: str) -> float:
    return np.nan if word == "NA" else float.fromhex(word) if "x" in word else float(word)
