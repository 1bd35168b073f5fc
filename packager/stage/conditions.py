"""Evaluates a `where` on a block of rows.

A test has three outcomes, since a value may be missing. They are ordered so that `all` is the least of its parts and
`any` the greatest: a row is kept only if it would be kept whatever its missing values were.
"""

import re
import time
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any

from packager.registry.places import Key
from packager.registry.where import Where, compiled_pattern
from packager.tables import Block, TableError
from packager.tables.columns import Labelled, Shifted, fits_windows_1252, is_undecoded, leaves, shown
from packager.tables.near import DAY, days_meant, numbers_meant
from packager.tables.values import is_blank, list_items, other_spellings, text_of, value_key

KEEP, MISSING, MATCH = 0, 1, 2

# A pattern has a purse of CPU seconds, which each value adds to. So neither one bad value nor many slow ones can hang.
PATTERN_SECONDS = 2.0
_SECONDS_A_VALUE = 2e-4
_SECONDS_A_CHARACTER = 2e-6
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_PLAIN = re.compile(r"""(?!b['"]|array\(|np\.|frozenset\(|tensor\(|[0-9.]+\.(?:0+|[0-9]{3})$)[0-9A-Za-z_][ -+\--~]*""")
_HASHABLE = ({str, type(None)}, {int, type(None)}, {bool, type(None)})


@dataclass
class Notes:
    """What one test saw in one table."""

    matched: set[str] = field(default_factory=set)
    """Keys of the listed values that occurred. A pattern has the one key `""`."""
    near: dict[str, str] = field(default_factory=dict)
    """Values that differ from a listed key only in leading zeros, by that key."""
    doubtful: str = ""
    """A value that is not UTF-8 and might match under some encoding."""
    western: bool = False
    """A value matched in its Windows-1252 spelling, which settles the doubt."""

    def add(self, later: "Notes") -> None:
        self.matched |= later.matched
        self.near = self.near | {key: value for key, value in later.near.items() if key not in self.near}
        self.doubtful = self.doubtful or later.doubtful
        self.western |= later.western


class Test:
    """A test of one column."""

    negated = False

    def __init__(self, where: Where, key: Key) -> None:
        self.where, self.key = where, key

    def fits(self, text: str, notes: Notes) -> bool:
        raise NotImplementedError

    def nearly_fits(self, leaf: Any, text: str, notes: Notes) -> bool:
        """A last look at a value that fits in no spelling."""
        raise NotImplementedError

    def verdicts(self, values: list[Any], delimiter: str, notes: Notes) -> bytes:
        kinds = set(map(type, values))
        if any(kinds <= alike for alike in _HASHABLE):
            by_value = {value: self._scalar(value, delimiter, notes) for value in dict.fromkeys(values)}
            return bytes(map(by_value.__getitem__, values))
        return bytes(self._verdict(value, delimiter, notes) for value in values)

    def _verdict(self, value: Any, delimiter: str, notes: Notes) -> int:
        """One item that is restricted withholds the row. The value is missing if all items are."""
        found = {self._scalar(leaf, delimiter, notes) for leaf in leaves(value)}
        return MATCH if MATCH in found else KEEP if KEEP in found else MISSING

    def _scalar(self, leaf: Any, delimiter: str, notes: Notes) -> int:
        if isinstance(leaf, Shifted):
            if not self.negated and self._verdict(list(leaf.before), delimiter, notes) == MATCH:
                return MATCH
            leaf = leaf.value
        text = text_of(leaf)
        plain = _PLAIN.fullmatch(text) is not None
        if not plain and not value_key(text):
            return MISSING
        if self.fits(text, notes) or (not plain and self._fits_otherwise(text, delimiter, notes)):
            return KEEP if self.negated else MATCH
        if self.nearly_fits(leaf, text, notes):
            return KEEP if self.negated else MATCH
        if is_blank(text, delimiter):
            return MISSING
        if not plain and (items := list_items(text)) is not None:
            return self._verdict(items, delimiter, notes)
        return MATCH if self.negated else KEEP

    def _fits_otherwise(self, text: str, delimiter: str, notes: Notes) -> bool:
        fits = any(self.fits(spelling, notes) for spelling in other_spellings(text, delimiter))
        notes.western |= fits and is_undecoded(text)
        return fits


class Listed(Test):
    """`in`, `not_in`, `in_file` and `in_withheld`."""

    def __init__(self, where: Where, key: Key, keys: frozenset[str]) -> None:
        super().__init__(where, key)
        self.keys, self.negated = keys, bool(where.not_in)

    @cached_property
    def _padded(self) -> dict[str, str]:
        padded = sorted(key for key in self.keys if key[0] == "0" and key.isdigit())
        return {key.lstrip("0") or "0": key for key in padded}

    @cached_property
    def _outlines(self) -> set[str] | None:
        """The listed values that are not ASCII, less what an encoding changes. None if that may be anything."""
        foreign = [key for key in self.keys if not key.isascii()]
        if not all(map(fits_windows_1252, foreign)):
            return None
        return {_NOT_ASCII.sub("?", key) for key in foreign}

    @cached_property
    def _has_days(self) -> bool:
        return any(map(DAY.fullmatch, self.keys))

    def fits(self, text: str, notes: Notes) -> bool:
        return self._has(value_key(text), notes)

    def _has(self, key: str, notes: Notes) -> bool:
        if key not in self.keys:
            return False
        # Of a long list, only that it matched is needed, and the numbers that `near` may ask about.
        if self.where.is_in or self.negated or not notes.matched or key.isdigit():
            notes.matched.add(key)
        return True

    def nearly_fits(self, leaf: Any, text: str, notes: Notes) -> bool:
        if isinstance(leaf, Labelled):
            return self._has(str(leaf.number), notes)
        if not self.negated and (self._has_days or (isinstance(leaf, str) and ("," in text or "." in text))):
            meant = days_meant(text.strip()) if self._has_days else numbers_meant(text.strip())
            notes.near |= {key: shown(text) for key in meant if key in self.keys and key not in notes.near}
        if not text.isascii():
            if is_undecoded(text) and not notes.doubtful and self._might_be_listed(text):
                notes.doubtful = shown(text)
        elif text.lstrip()[:1].isdigit() and (key := value_key(text)).isdigit():
            bare = key.lstrip("0") or "0"
            if listed := bare if bare in self.keys else self._padded.get(bare):
                if isinstance(leaf, int | float | Decimal):  # a number cannot hold the zeros
                    return self._has(listed, notes)
                if not self.negated:
                    notes.near.setdefault(listed, key)
        return False

    def _might_be_listed(self, text: str) -> bool:
        return self._outlines is None or _NOT_ASCII.sub("?", value_key(text)) in self._outlines


class Matching(Test):
    def __init__(self, where: Where, key: Key) -> None:
        super().__init__(where, key)
        self._search = compiled_pattern(where.matches).search
        self._seconds = PATTERN_SECONDS

    def fits(self, text: str, notes: Notes) -> bool:
        started = time.process_time()
        try:
            if self._seconds <= 0:
                raise TimeoutError
            self._seconds += _SECONDS_A_VALUE + _SECONDS_A_CHARACTER * len(text)
            found = self._search(unicodedata.normalize("NFC", text).strip(), timeout=self._seconds)
        except (TimeoutError, MemoryError):
            self._seconds = 0
            message = f"The pattern `{self.where.matches}` takes too long on `{self.where.column}`."
            raise TableError(message, rule="policy.slow_pattern") from None
        self._seconds = min(PATTERN_SECONDS, self._seconds - (time.process_time() - started))
        if found:
            notes.matched.add("")
        return found is not None

    def nearly_fits(self, leaf: Any, text: str, notes: Notes) -> bool:
        if is_undecoded(text) and not notes.doubtful and not self.where.matches.isascii():
            notes.doubtful = shown(text)
        if isinstance(leaf, float) and repr(leaf) != text and leaf == leaf:
            return self.fits(repr(leaf), notes)
        return isinstance(leaf, Labelled) and self.fits(str(leaf.number), notes)


@dataclass(frozen=True)
class Combined:
    pick: Callable[..., int]
    parts: Sequence["Condition"]


Condition = Test | Combined


def condition(where: Where, key: Key, listed: Callable[[Where, Key], frozenset[str]]) -> Condition:
    """`listed` gives the keys of the values under a test's `in_file` or `in_withheld`."""
    for name, pick, parts in (("all", min, where.all), ("any", max, where.any)):
        if parts:
            return Combined(pick, [condition(part, (*key, name, index), listed) for index, part in enumerate(parts)])
    if where.matches:
        return Matching(where, key)
    written = where.is_in or where.not_in
    return Listed(where, key, frozenset(map(value_key, written)) - {""} if written else listed(where, key))


def tests_in(where: Where, key: Key) -> Iterator[tuple[Where, Key]]:
    if not where.all and not where.any:
        yield where, key
    for name, parts in (("all", where.all), ("any", where.any)):
        for index, part in enumerate(parts):
            yield from tests_in(part, (*key, name, index))


def combine(pick: Callable[..., int], verdicts: Sequence[bytes], count: int) -> bytes:
    if len(verdicts) > 1:
        return bytes(map(pick, *verdicts))
    return verdicts[0] if verdicts else bytes(count)


def evaluate(node: Condition, block: Block, verdicts: Callable[[Test, Block], bytes]) -> bytes:
    """One verdict a row. Every test sees every row, since each listed value must be seen to match something."""
    if isinstance(node, Test):
        return verdicts(node, block)
    return combine(node.pick, [evaluate(part, block, verdicts) for part in node.parts], block.count)
