"""Finds plain identifiers, such as `17`: in like-named columns, and in any list that holds too many for chance."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from packager.detect.restricted.spelling import (
    IN_THOUSANDS,
    among,
    cleaned,
    in_column,
    name_key,
    numbered,
    prefixes_agree,
    split,
    words_in,
)
from packager.detect.restricted.store import Store, key_of
from packager.detect.restricted.words import Array
from packager.formats.cells import GUESSES, holds_name
from packager.formats.pieces import Cells

UNLIKELY, _UNLIKELY_UNDER_ITS_NAME = 1e-4, 0.05
_FRACTION = re.compile(r"-?[0-9]*\.[0-9]*[1-9][0-9]*(?:e-?[0-9]+)?")
_ENOUGH_TO_SPAN = 20


class Hit(NamedTuple):
    at: int
    entry: int
    is_sure: bool


class _Values:
    """The cells of one column."""

    def __init__(self, cells: Cells) -> None:
        texts = map(cleaned, cells.values)
        self.texts = [
            re.sub(r"\D", "", text) if text[-4:-3] in ",' \u00a0\u202f" and IN_THOUSANDS.fullmatch(text) else text
            for text in texts
        ]
        self.words = split(self.texts)
        self.firsts, self.counts, self.hashes = self.words.totals()
        self.forms = list(map(numbered, self.texts))
        self.numbers = np.array([form[1] if form else 0 for form in self.forms], np.uint64)
        self.is_numbered = np.array([form is not None for form in self.forms], bool)

    @cached_property
    def distinct(self) -> Array:
        firsts = np.unique(self.hashes, return_index=True)[1]
        found: Array = firsts[self.counts[firsts] > 0]
        return found

    @cached_property
    def count_up(self) -> bool:
        numbers = self.numbers[self.distinct]
        return bool(self.is_numbered[self.distinct].all() and int(np.ptp(numbers)) < len(numbers) > 2)

    def chances(self, numbers: Array, is_literal: Array) -> Array:
        """For each distinct value, how likely an unrelated one of its make is among the ids with these `numbers`."""
        own = self.numbers[self.distinct]
        reach = np.maximum(own // np.uint64(10), np.uint64(5))
        low, high = own - np.minimum(reach, own), own + reach
        density = (numbers.searchsorted(high, "right") - numbers.searchsorted(low)) / (high - np.maximum(low, 1) + 1)
        is_bare = np.array([self.texts[at].isdigit() for at in self.distinct.tolist()], bool)
        by_make = [_chance_of(self.texts[at]) for at in self.distinct.tolist()]
        by_density = is_bare | (self.is_numbered & ~is_literal)[self.distinct]
        return np.where(by_density, np.minimum(density, 1), by_make)


def _chance_of(text: str) -> float:
    """`Q1` and `left` are in many lists, `P017` in few, and a long code only where it is meant."""
    if len(text) <= 2:
        return 1
    return 0.1 if len(text) == 3 or not re.search(r"\d", text) else 0.01 if len(text) < 12 else 1e-6


def is_beyond_chance(hits: Array, chance: float, limit: float) -> bool:
    """By Chernoff's bound. Real numbers are not spread evenly, so the excess must be large too."""
    rate, chance = float(hits.mean()), max(chance, 1e-9)
    is_large = rate >= 20 * chance or (rate >= 0.5 and chance <= 0.8 and rate >= min(2 * chance, 0.95))
    if not is_large:
        return False
    surprise = rate * math.log(rate / chance) + ((1 - rate) * math.log((1 - rate) / (1 - chance)) if rate < 1 else 0)
    return len(hits) * surprise >= -math.log(limit)


class Columns:
    def __init__(self, store: Store) -> None:
        self.store, self.entries = store, store["identifiers"]
        self._numbers: dict[tuple[int, str], tuple[Array, Array]] = {}

    def hits(self, cells: Cells) -> Iterator[Hit]:
        names: list[str] = self.store.about["plain"]
        is_guess = cells.column in GUESSES
        if not names or not cells.values or (is_guess and any(map(_FRACTION.fullmatch, cells.values[:20]))):
            return
        values = _Values(cells)
        for name in names if is_guess else [name for name in names if name_key(name) == name_key(cells.column)][:1]:
            yield from self._under(name, values, is_named=not is_guess or holds_name(cells.name, frozenset([name])))

    def _under(self, name: str, values: _Values, *, is_named: bool) -> Iterator[Hit]:
        """The values that are ids of the column `name`."""
        keyed = in_column(values.hashes, name)
        is_kept, literal = among(keyed, self.store["kept"]), self._literal(values, keyed)
        is_literal = is_kept.copy()
        is_literal[[at for at, _ in literal]] = True
        by_column: defaultdict[int, dict[int, int]] = defaultdict(dict)
        for at, entry in (*self._by_number(values, ~is_kept, name), *literal):
            by_column[int(self.entries[entry]["column"])][at] = entry
        for column, found in by_column.items():
            limit = _UNLIKELY_UNDER_ITS_NAME if is_named else UNLIKELY
            verdict = self._weigh(values, list(found), is_kept, is_literal, (column, name), limit)
            for at, entry in sorted(found.items()):
                if is_named and column in self.store.about["declared"]:
                    # Any dataset's `17` would be `CL17` without its prefix.
                    is_stripped = values.texts[at].isdigit() and self.store.identifier(entry)[:1].isalpha()
                    yield Hit(at, entry, bool(verdict) or not is_stripped)
                elif verdict is not None:
                    yield Hit(at, entry, verdict)

    def _literal(self, values: _Values, keyed: Array) -> list[tuple[int, int]]:
        hashes = self.store["identifier_hashes"]
        firsts, stops = hashes.searchsorted(keyed), hashes.searchsorted(keyed, "right")
        return [
            (at, entry)
            for at in np.flatnonzero((stops > firsts) & (values.counts > 0)).tolist()
            for entry in range(firsts[at], stops[at])
            if words_in(self.store.identifier(entry))
            == values.words.spelt(values.firsts[at], values.firsts[at] + values.counts[at])
        ]

    def _by_number(self, values: _Values, wanted: Array, name: str) -> Iterator[tuple[int, int]]:
        """Those that the search of the text does not find."""
        table, keys = self.store["numbers"], self.store["number_values"]
        firsts, stops = keys.searchsorted(values.numbers), keys.searchsorted(values.numbers, "right")
        for at in np.flatnonzero((stops > firsts) & values.is_numbered & wanted).tolist():
            for _, entry, is_searched, *_ in table[firsts[at] : stops[at]].tolist():
                own, other, stored = (
                    values.forms[at],
                    numbered(text := self.store.identifier(entry).decode()),
                    self.entries[entry],
                )
                if is_searched or (stored["words"] and text.lower() == values.texts[at].lower()):
                    continue
                if (
                    own
                    and other
                    and prefixes_agree(own[0], other[0])
                    and name in self.store.about["named_like"][stored["column"]]
                ):
                    yield at, entry

    def _weigh(
        self, values: _Values, found: list[int], is_kept: Array, is_literal: Array, key: tuple[int, str], limit: float
    ) -> bool | None:
        """True if the values are the column's ids, and False if they may be. Kept ids are evidence too."""
        withheld, known = self._numbers_of(*key)
        is_hit = np.zeros(len(is_kept), bool)
        is_hit[found] = True
        numbers = values.numbers[values.distinct]
        if values.count_up and numbers.min() <= 1:
            return None  # row numbers
        is_known = (is_hit | is_kept | (values.is_numbered & among(values.numbers, known)))[values.distinct]
        for hits, pool in ((is_hit[values.distinct], withheld), (is_known, known)):
            is_possible = hits.all() or not values.count_up
            if is_possible and is_beyond_chance(hits, float(values.chances(pool, is_literal).mean()), limit):
                return True
        # Where ids count up, any number is one. A list of other things would hardly end just where they do.
        spans_them = len(known) and len(numbers) >= _ENOUGH_TO_SPAN and numbers.max() >= 0.9 * known[-1]
        return False if spans_them and is_known.all() else None

    def _numbers_of(self, column: int, name: str) -> tuple[Array, Array]:
        """Those that are withheld, and those together with the kept ones."""
        if (column, name) not in self._numbers:
            table, kept = self.store["numbers"], self.store["kept_numbers"]
            withheld = np.unique(table["value"][self.entries["column"][table["entry"]] == column])
            known = np.union1d(withheld, kept["value"][kept["column"] == np.uint64(key_of(name_key(name)))])
            self._numbers[column, name] = withheld, known
        return self._numbers[column, name]
