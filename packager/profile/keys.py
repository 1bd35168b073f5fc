"""Digests of the values in key and reference columns, by which repeats and dangling references are found."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import accumulate
from typing import Any

from packager.core.layout import source_of_view
from packager.profile.types import TableProfile
from packager.tables import Block
from packager.tables.columns import Labelled, Shifted
from packager.tables.scan import Consumer

DIGEST_BYTES = 8
_NO_VALUE = bytes(DIGEST_BYTES)


class KeyDigests(Consumer):
    """For each key, one digest a row. `7` and `"7"` are the same value, since CSV cannot tell them apart."""

    def __init__(self, keys: Sequence[tuple[str, ...]]) -> None:
        self.columns: list[str] = list(dict.fromkeys(name for key in keys for name in key))
        self._digests = {key: bytearray() for key in keys}

    def take(self, block: Block, first: int) -> None:
        texts = {name: list(map(_text, block.values(name))) for name in self.columns}
        for key, found in self._digests.items():
            found += b"".join(map(_digest, zip(*(texts[name] for name in key), strict=True)))

    def finish(self) -> dict[tuple[str, ...], bytes]:
        return {key: bytes(found) for key, found in self._digests.items()}


def _text(value: object) -> str:
    if isinstance(value, Shifted):
        value = value.value
    elif isinstance(value, Labelled):
        value = value.number
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)


def _digest(parts: tuple[str, ...]) -> bytes:
    if not any(parts):
        return _NO_VALUE
    return blake2b("\0".join(parts).encode("utf-8", "surrogatepass"), digest_size=DIGEST_BYTES).digest()


@dataclass(frozen=True, slots=True)
class Rows:
    count: int
    place: str
    """The first of them, such as "row 3 of `a.csv`"."""


class KeyValues:
    """The digests of one key over all the files of a table."""

    def __init__(self, parts: Sequence[TableProfile], key: tuple[str, ...]) -> None:
        import numpy as np

        self._np, self._parts = np, parts
        self._digests = np.frombuffer(b"".join(part.keys.get(key, b"") for part in parts), dtype=np.uint64)
        self._lengths = [len(part.keys.get(key, b"")) // DIGEST_BYTES for part in parts]

    def blank(self) -> Rows | None:
        return self._rows(self._digests == 0)

    def repeated(self) -> Rows | None:
        later = self._digests != 0
        later[self._np.unique(self._digests, return_index=True)[1]] = False
        return self._rows(later)

    def outside(self, other: "KeyValues") -> Rows | None:
        return self._rows((self._digests != 0) & ~self._np.isin(self._digests, other._digests))

    def _rows(self, marks: Any) -> Rows | None:
        if not marks.any():
            return None
        index, starts = int(marks.argmax()), list(accumulate(self._lengths, initial=0))
        part = bisect_right(starts, index) - 1
        path = self._parts[part].path
        return Rows(int(marks.sum()), f"row {index - starts[part] + 1:,} of `{source_of_view(path) or path}`")
