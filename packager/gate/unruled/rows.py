"""Whether a shipped table's rows agree with withheld ones beyond chance, in the columns that both have."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from packager.detect.restricted.columns import UNLIKELY, is_beyond_chance
from packager.detect.restricted.spelling import among
from packager.detect.restricted.words import Array, mix
from packager.formats.cells import HEADERLESS, suggests_ids
from packager.gate.unruled.reading import Shipped, Sort, holds_codes, sorts_of
from packager.gate.unruled.sources import KEPT, Original, kept_codes

_LONG_NUMBER = 10**7
_AGREEING = 0.9
_ENOUGH_ALONE = 10
"""Rows, for a match in one column of plain values."""

Names = tuple[str, ...]


class Match(NamedTuple):
    rows: Array
    """Of the shipped table."""
    columns: Names
    asset: int
    origin: str
    removed: str = ""
    """The removed column whose values they hold, if the rows themselves may ship."""


def _joined(columns: Sequence[Array]) -> Array:
    keys = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        keys = mix(keys) + column
    return keys


def _repeats(keys: Array, tables: Array) -> Array:
    """How often each row's key stands in its own table. Another table may well hold the same rows again."""
    _, which, counts = np.unique(_joined([keys, tables]), return_inverse=True, return_counts=True)
    repeats: Array = counts[which]
    return repeats


class _Column:
    def __init__(self, keys: Array, tables: Array) -> None:
        self.keys, self.tables = keys, tables
        self.values, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
        self.counts = counts[which]
        self.values = self.values[self.values > 0]

    @cached_property
    def _repeats(self) -> Array:
        return _repeats(self.keys, self.tables)

    @cached_property
    def chances(self) -> Array:
        """For each row, how likely a row from elsewhere has the same value."""
        sorts, anew = (
            sorts_of(self.values),
            (np.count_nonzero((self._repeats > 1) & (self.keys > 0)) + 1) / (len(self.keys) + 1),
        )
        if len(self.values) > 2 and (sorts == Sort.WHOLE).all():
            steps = np.diff(self.values)
            known = max(anew, float(np.gcd.reduce(steps) / np.median(steps)))
        else:
            # Any table may have the same names and labels, and the same `q1`, `q2`, `q3`.
            known = anew if len(sorts) and np.isin(sorts, (Sort.MEASURE, Sort.CODE, Sort.TEXT)).mean() > 0.5 else 1
        chances: Array = self.counts / len(self.keys) * known
        return chances

    @cached_property
    def is_telling(self) -> Array:
        """Whether a row's value singles out its case."""
        sorts, variety = sorts_of(self.keys), float((1 / self._repeats[self.keys > 0]).mean())
        is_number = (sorts == Sort.WHOLE) & (self.keys > _LONG_NUMBER) & (self.keys % np.uint64(1000) != 1)
        is_code = (is_number | (sorts == Sort.CODE)) & (variety >= 0.1) & (self.counts <= max(2, len(self.keys) // 5))
        telling: Array = (is_code | ((sorts == Sort.TEXT) & (variety >= _AGREEING))) & (len(self.values) > 2)
        return telling


class _Projection:
    """The source's distinct rows in some of its columns."""

    def __init__(self, columns: Sequence[_Column], is_kept: Array) -> None:
        filled = np.flatnonzero(np.any([column.keys for column in columns], axis=0))
        keys = _joined([column.keys[filled] for column in columns])
        self.keys, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
        self.rows = filled[firsts]
        self.is_kept = np.bincount(which, is_kept[filled], len(self.keys)) > 0
        # A row from elsewhere matches as often as the source's own rows match each other, or as its values allow.
        repeats = np.bincount(which, _repeats(keys, columns[0].tables[filled]) > 1, len(self.keys)) / len(filled)
        by_values = np.prod([column.chances[self.rows] for column in columns], axis=0)
        self.chance = max(float(odds.sum()) for odds in (repeats, by_values))
        self.chance_if_not_kept = max(
            float(odds[~self.is_kept].sum() / max(1 - odds[self.is_kept].sum(), 1e-9)) for odds in (repeats, by_values)
        )

    def find(self, keys: Array) -> tuple[Array, Array]:
        at = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return at, self.keys[at] == keys


class Pool:
    """The source tables that have some columns. A row that one of them keeps may ship."""

    def __init__(self, tables: Sequence[Original], names: Names, traced: Collection[str]) -> None:
        self.tables, self.traced = tables, traced
        owners = np.repeat(np.arange(len(tables), dtype=np.uint64), [len(table.takers) for table in tables])
        self.columns = {name: _Column(np.concatenate([t.keys[name] for t in tables]), owners) for name in names}
        self.takers = np.concatenate([table.takers for table in tables])
        self.removed = {n: asset for table in tables for n, asset in table.removed.items() if n in names}
        self._projections: dict[Names, _Projection] = {}

    def _find(self, shipped: dict[str, Array], names: Names) -> tuple[_Projection, Array, Array, Array]:
        """For each shipped row, its place in the projection and whether it is there; and the first of each kind."""
        if names not in self._projections:
            self._projections[names] = _Projection([self.columns[name] for name in names], self.takers == KEPT)
        projection, keys = self._projections[names], _joined([shipped[name] for name in names])
        firsts = np.unique(keys, return_index=True)[1]
        return projection, *projection.find(keys), firsts[keys[firsts] > 0]

    def match(self, shipped: dict[str, Array], *, of_removed: bool) -> Match | None:
        shared = tuple(name for name, column in self.columns.items() if among(shipped[name], column.values).any())
        tries = list(dict.fromkeys(self._tries(shipped, shared))) if shared else []
        test = self._removed_values if of_removed else self._withheld_rows
        return next(filter(None, (test(shipped, names) for names in tries)), None)

    def _tries(self, shipped: dict[str, Array], shared: Names) -> Iterator[Names]:
        """A column of the same name may hold other values, such as another model's scores."""
        yield shared
        varied = sorted(shared, key=lambda name: -len(self.columns[name].values))[:8]
        for anchor in varied[:3]:
            projection, at, is_there, _ = self._find(shipped, (anchor,))
            rows = projection.rows[at[is_there]]
            yield tuple(n for n in shared if (self.columns[n].keys[rows] == shipped[n][is_there]).mean() >= _AGREEING)
        yield from ((name,) for name in varied)

    def _withheld_rows(self, shipped: dict[str, Array], names: Names) -> Match | None:
        if all(name in self.traced for name in names):
            return None
        projection, at, is_there, firsts = self._find(shipped, names)
        is_withheld = is_there & ~projection.is_kept[at]
        rows = np.flatnonzero(is_withheld)
        if not len(rows):
            return None
        telling = np.any([self.columns[n].is_telling[projection.rows[at]] for n in names], axis=0) & is_withheld
        if len(names) == 1 and telling.any():
            return self._matched(np.flatnonzero(telling), names, projection.rows[at])
        unkept = firsts[(is_withheld | ~is_there)[firsts]]
        tests = ((is_withheld[unkept], projection.chance_if_not_kept), (is_there[firsts], projection.chance))
        is_enough = len(names) > 1 or np.count_nonzero(is_there[firsts]) >= _ENOUGH_ALONE
        # Among rows that the source does not have, a few agree with a withheld one by chance.
        is_copy = _is_unlikely(*tests[0]) or (is_there[firsts].all() and _is_unlikely(*tests[1]))
        if is_enough and is_copy and not self._are_kept_cases(shipped, names, rows):
            return self._matched(rows, names, projection.rows[at])
        return None

    def _are_kept_cases(self, shipped: dict[str, Array], names: Names, rows: Array) -> bool:
        """Whether a column that was left out of the comparison names each row as a case that ships."""
        for name, column in self.columns.items():
            if name not in names and len(column.values) and column.is_telling.any():
                kept = np.unique(column.keys[column.is_telling & (self.takers == KEPT)])
                if among(shipped[name][rows], kept).all():
                    return True
        return False

    def _removed_values(self, shipped: dict[str, Array], names: Names) -> Match | None:
        removed = [name for name in names if name in self.removed]
        if not removed or all(name in self.traced for name in names):
            return None
        projection, at, is_there, firsts = self._find(shipped, names)
        if others := tuple(name for name in names if name not in removed):
            if np.count_nonzero(is_there) < _AGREEING * np.count_nonzero(self._find(shipped, others)[2]):
                return None
        elif len(names) == 1 and np.count_nonzero(is_there[firsts]) < _ENOUGH_ALONE:
            return None
        rows = np.flatnonzero(is_there & (shipped[removed[0]] > 0))
        if not len(rows) or not _is_unlikely(is_there[firsts], projection.chance):
            return None
        match = self._matched(rows, names, projection.rows[at])
        return match._replace(asset=self.removed[removed[0]], removed=removed[0])

    def _matched(self, rows: Array, names: Names, origins: Array) -> Match:
        row = int(origins[rows[0]])
        ends = np.cumsum([len(table.takers) for table in self.tables])
        table = self.tables[index := int(ends.searchsorted(row, "right"))]
        origin = f"{table.path}, row {row - ends[index] + len(table.takers) + 1}"
        return Match(rows, names, int(self.takers[row]), origin)


def _is_unlikely(hits: Array, chance: float) -> bool:
    return is_beyond_chance(hits, chance, UNLIKELY)


class Pools:
    def __init__(self, tables: Sequence[Original], traced: Collection[str], *, of_removed: bool = False) -> None:
        """`traced` are the columns whose values the search looks for, and that prove nothing more on their own."""
        self.traced, self.of_removed = traced, of_removed
        self.alike: dict[Names, list[Original]] = {}
        for table in tables:
            self.alike.setdefault(tuple(table.keys), []).append(table)
        self._pools: dict[Names, Pool] = {}

    def _pool(self, names: Names) -> Pool:
        if names not in self._pools:
            tables = [table for own, tables in self.alike.items() if set(own) >= set(names) for table in tables]
            self._pools[names] = Pool(tables, names, self.traced)
        return self._pools[names]

    def has(self, name: str, keys: Array) -> bool:
        return any(name in own for own in self.alike) and bool(
            among(keys, self._pool((name,)).columns[name].values).any()
        )

    def match(self, shipped: Shipped) -> Match | None:
        coded = {} if self.of_removed else self._unkept_codes(shipped)
        for own in self.alike:
            columns = shipped.keys if not is_headerless(shipped) else self._named(shipped, own)
            # Keys and row numbers have no name to be paired by.
            names = tuple(
                sorted(n for n in own if n in columns and (columns is not shipped.keys or n[0] != HEADERLESS))
            )
            if names and (found := self._pool(names).match(columns, of_removed=self.of_removed)):
                return found
            # Codes tell of their rows under any name, as in the lists of a split.
            for (theirs, keys), name in product(coded.items(), own):
                is_paired = HEADERLESS in (theirs[0], name[0]) or (theirs != name and suggests_ids(name))
                if is_paired and (found := self._pool((name,)).match({name: keys}, of_removed=False)):
                    return found
        return None

    def _unkept_codes(self, shipped: Shipped) -> dict[str, Array]:
        codes = {name: keys * (sorts_of(keys) == Sort.CODE) for name, keys in shipped.keys.items() if holds_codes(keys)}
        return {name: keys * ~among(keys, self._kept) for name, keys in codes.items()}

    @cached_property
    def _kept(self) -> Array:
        return kept_codes([table for tables in self.alike.values() for table in tables])

    def _named(self, shipped: Shipped, names: Names) -> dict[str, Array]:
        """Each headerless column under the name of the source's column that it has most values of."""
        found: dict[str, Array] = {}
        for keys in shipped.keys.values():
            values = np.unique(keys)
            shares = {name: self._share(values, name) for name in names if name not in found}
            if shares and shares[best := max(shares, key=shares.__getitem__)][0] >= 0.3:
                found[best] = keys
        return found if len(found) > 1 else {}

    def _share(self, values: Array, name: str) -> tuple[float, int]:
        own = self._pool((name,)).columns[name].values
        return float(among(values, own).mean()), -len(own)


def is_headerless(shipped: Shipped) -> bool:
    return all(name.startswith(HEADERLESS) for name in shipped.keys)
