"""Reads, from the tables that lose rows or columns, the columns that a shipped table has too."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from packager.detect.restricted.words import Array
from packager.formats.cells import HEADERLESS
from packager.formats.pieces import ReadOptions
from packager.gate.unruled.reading import Sort, keys_of_cells, shipped_tables, sorts_of
from packager.plan.types import PlannedFile
from packager.registry.project import Project
from packager.runtime.workers import Workers
from packager.stage.row_filter import CompiledRules, RowFilter, removing_assets
from packager.stage.scan import Filtering, Follower
from packager.tables import Block, Span, Table
from packager.withheld.documents import is_legend

KEPT = -1


@dataclass
class Original:
    path: str
    keys: dict[str, Array]
    """By the request for the column."""
    takers: Array
    """For each row, the asset that withholds it, or `KEPT`."""
    removed: dict[str, int]
    """The columns that an asset removes."""
    is_judged: bool
    """False if no rule says which of its rows may ship."""


class _Keys(Follower):
    def __init__(
        self,
        wanted: Mapping[str, Mapping[str, str]],
        entry: PlannedFile,
        table: Table,
        span: Span,
        row_filter: RowFilter,
    ) -> None:
        self.entry, self.row_filter = entry, row_filter
        self.columns = self.names = list(wanted[entry.path].values())
        self.parts: list[Array] = []

    def take(self, block: Block, first: int) -> None:
        part = np.zeros((len(self.names) + 1, block.count), np.uint64)
        for keys, name in zip(part, self.names, strict=False):
            if block.has(name):
                keys[:] = keys_of_cells(block.values(name))
        for asset, marks in self.row_filter.by_asset.items():
            part[-1, np.frombuffer(marks, np.uint8) > 0] = asset + 1
        if self.entry.assets:
            part[-1] = self.entry.assets[0] + 1
        self.parts.append(part)

    def finish(self) -> list[Array]:
        return self.parts


def originals(
    project: Project, entries: Sequence[PlannedFile], wanted: Mapping[str, Mapping[str, str]], workers: Workers
) -> list[Original]:
    """`wanted` gives each table's own name for each request. A table with a fault is reported where it is traced."""
    names = sorted({name for own in wanted.values() for name in own.values()})
    scan = Filtering(CompiledRules(project), follow=partial(_Keys, wanted), expected=names)
    found = []
    for result in scan.results(entries, workers, "Comparing rows"):
        if not result.fault and (parts := [part for _, own in result.followed for part in own]):
            entry, (*columns, takers) = result.entry, np.concatenate(parts, axis=1)
            own = wanted[entry.path]
            removed = {key: assets[0] for key, name in own.items() if (assets := removing_assets(project, entry, name))}
            keys, is_judged = dict(zip(own, columns, strict=True)), bool(entry.assets or entry.row_rules)
            found.append(Original(entry.path, keys, takers.astype(int) - 1, removed, is_judged))
    return found


def in_documents(
    project: Project, entries: Sequence[PlannedFile], options: ReadOptions, ruled: Sequence[Original], workers: Workers
) -> list[Original]:
    """The tables inside withheld files, read as shipped ones are. A row whose own code a rule keeps may ship."""
    if not entries:
        return []
    public, found = kept_codes(ruled), []
    read = partial(shipped_tables, options=options, as_text=frozenset())
    results = workers.map(read, entries, label="Comparing rows", size=lambda entry: entry.size)
    for entry, (tables, _) in zip(entries, results, strict=True):
        # With `identifiers`, the search traces keys and lists.
        is_traced = bool(project.assets[entry.assets[0]].identifiers)
        for table in (table for table in tables if len(table.rows) > 1 and not is_legend(table.table)):
            takers = np.full(len(table.rows), entry.assets[0])
            for keys in (keys for keys in table.keys.values() if 2 * len(np.unique(keys)) > len(keys)):
                takers[np.isin(keys, public)] = KEPT
            if own := {
                name: keys for name, keys in table.keys.items() if not (is_traced and name.startswith(HEADERLESS))
            }:
                found.append(Original(table.path, own, takers, {}, is_judged=True))
    return found


def kept_codes(tables: Sequence[Original]) -> Array:
    """Sorted. A removed column's do not ship."""
    columns = ((t, keys) for t in tables if t.is_judged for name, keys in t.keys.items() if name not in t.removed)
    kept = (keys[(table.takers == KEPT) & (sorts_of(keys) == Sort.CODE)] for table, keys in columns)
    return np.unique(np.concatenate([np.zeros(0, np.uint64), *kept]))
