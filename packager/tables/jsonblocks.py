"""Blocks of JSON objects, read by column. A key that stands twice in a row hides neither of its values."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import compress, repeat
from operator import attrgetter
from typing import Any

import msgspec

from packager.tables.base import Block, Row
from packager.tables.columns import DECODER, Repeated, below, find, name_key, one_or_all
from packager.tables.streams import decoded


@lru_cache(maxsize=256)
def _escapes_of(key: str) -> re.Pattern[bytes]:
    """Matches in any JSON text that may spell this key with an escape."""
    units = key.encode("utf-16-be", "surrogatepass")
    codes = b"|".join(units[at : at + 2].hex().encode() for at in range(0, len(units), 2))
    short = b"|/" if "/" in key else b""
    return re.compile(rb"\\" if re.search(r'["\\\x00-\x1f]', key) else rb"\\(?:u(?i:%s)%s)" % (codes, short))


class Objects(Block):
    def __init__(self, objects: list[Row], texts: list[bytes], gaps: dict[int, list[bytes]], data: bytes = b"") -> None:
        self.count = len(objects)
        self.objects, self.texts, self.gaps = objects, texts, gaps
        self._data = data
        """All the text, if the rows came from the parser that drops the first of two equal keys."""

    @property
    def size(self) -> int:  # type: ignore[override]
        return len(self._data)

    @cached_property
    def keys(self) -> list[str]:
        return sorted(set[str]().union(*self.objects))

    def rows(self) -> list[Row]:
        return self.objects

    def stored_text(self, marks: bytes) -> bytes:
        return b"".join(compress(self.texts, marks))

    def has(self, column: str) -> bool:
        wanted = name_key(column)
        rests = [rest for key in self.keys if (rest := below(key, wanted)) is not None]
        if "" in rests or not rests:
            return bool(rests)
        self._restore_repeats(wanted)
        return any(find(row, wanted) for row in self.objects)

    def values(self, column: str) -> list[Any]:
        wanted = name_key(column)
        keys = [key for key in self.keys if below(key, wanted) is not None]
        if not keys:
            return [None] * self.count
        self._restore_repeats(wanted)
        if len(keys) == 1 and name_key(keys[0]) == wanted and Repeated not in set(map(type, self.objects)):
            values = list(map(dict.get, self.objects, repeat(keys[0])))
        else:
            values = [one_or_all(find(row, wanted)) for row in self.objects]
        if self._data and _holds_containers(values):
            # An object inside the value may repeat a key of its own.
            for index, value in enumerate(values):
                if isinstance(value, dict) or (isinstance(value, list) and _holds_containers(value)):
                    values[index] = one_or_all(find(DECODER.decode(decoded(self.texts[index])), wanted))
        return values

    def _restore_repeats(self, wanted: str) -> None:
        """Read again, with the exact parser, each row that may have a key on the way to the column twice."""
        if not self._data:
            return
        for key, holders in _keys_on_the_way(self.objects, self.keys, wanted):
            if _may_repeat(key, holders, self._data):
                for index, text in enumerate(self.texts):
                    if _may_repeat(key, 1, text):
                        self.objects[index] = DECODER.decode(decoded(text))


class Skimmed(Objects):
    """Rows of known keys, parsed whole but with only the wanted values built. Any doubt brings the full reading."""

    def __init__(self, skim: "Skim", lines: list[bytes], data: bytes, in_full: Callable[[], Objects]) -> None:
        self.count, self.texts, self.gaps, self._data = len(lines), lines, {}, data
        self._skim, self._records, self._in_full = skim, list(map(skim.decode, lines)), in_full

    @cached_property
    def objects(self) -> list[Row]:  # type: ignore[override]
        return self._in_full().objects

    def has(self, column: str) -> bool:
        keys = self._skim.keys_for(column)
        getters = (self._skim.getters.get(key) for key in keys if name_key(key) == name_key(column))
        if any(getter(record) is not None for getter in filter(None, getters) for record in self._records):
            return True
        return bool(keys) and super().has(column)

    def values(self, column: str) -> list[Any]:
        keys = self._skim.keys_for(column)
        if not keys:
            return [None] * self.count
        if len(keys) == 1 and name_key(keys[0]) == name_key(column) and keys[0] in self._skim.getters:
            values = list(map(self._skim.getters[keys[0]], self._records))
            if not _holds_containers(values) and not _may_repeat(keys[0], self.count - values.count(None), self._data):
                return values
        return super().values(column)


class Skim:
    """A parser that refuses any key but these, so that no other spelling of a column can pass unseen."""

    def __init__(self, keys: Sequence[str], columns: Sequence[str]) -> None:
        self.keys = keys
        wanted, names = set(map(name_key, columns)), {f"key{index}": key for index, key in enumerate(keys)}
        self.getters = {key: attrgetter(name) for name, key in names.items() if name_key(key) in wanted}
        fields: Any = [(name, Any if key in self.getters else msgspec.Raw, None) for name, key in names.items()]
        record = msgspec.defstruct("Record", fields, rename=names, forbid_unknown_fields=True, gc=False)
        self.decode = msgspec.json.Decoder(record).decode

    def keys_for(self, column: str) -> list[str]:
        wanted = name_key(column)
        return [key for key in self.keys if below(key, wanted) is not None]


def _may_repeat(key: str, holders: int, text: bytes) -> bool:
    needle = b'"%s"' % key.encode("utf-8", "surrogatepass")
    return text.count(needle) > holders or (b"\\" in text and _escapes_of(key).search(text) is not None)


def _holds_containers(values: list[Any]) -> bool:
    return not {dict, Repeated, list}.isdisjoint(map(type, values))


def _keys_on_the_way(objects: list[Row], keys: Iterable[str], wanted: str) -> list[tuple[str, int]]:
    """Each key that leads to a name key, with the number of objects that have it."""
    found = []
    for key in keys:
        if (rest := below(key, wanted)) is None:
            continue
        found.append((key, sum(map(dict.__contains__, objects, repeat(key)))))
        pending, inner = [row.get(key) for row in objects] if rest else [], []
        while pending:
            if isinstance(value := pending.pop(), dict):
                inner.append(value)
            elif isinstance(value, list):
                pending += value
        if inner:
            found += _keys_on_the_way(inner, set[str]().union(*inner), rest)
    return found
