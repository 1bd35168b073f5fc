"""Takes the fingerprints of the rows and columns that rules take out of a table, as the row filter reads it."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, partial
from io import BytesIO
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from packager import formats
from packager.detect.restricted.spelling import spellings
from packager.detect.restricted.store import TYPES, Column
from packager.detect.restricted.words import as_bytes
from packager.formats.cells import named_as
from packager.formats.text import holds_files
from packager.plan.types import PlannedFile
from packager.registry.project import Project
from packager.runtime.workers import Workers
from packager.stage.row_filter import CompiledRules, RowFilter, removed_columns, removing_assets
from packager.stage.rule_inputs import rule_inputs
from packager.stage.scan import Filtering, Follower, SharedScan, held_still
from packager.tables import WHOLE, Block, Span, Table, table_format
from packager.tables.base import KEY, removed_from
from packager.tables.columns import leaves, name_key
from packager.tables.scan import scan_table
from packager.withheld.fingerprints import move_onto
from packager.withheld.reading import TraceResult
from packager.withheld.rows import RowReader

OWN_SHARD_BYTES = 1 << 18
"""Below this a shard costs more than a second reading, so small tables are traced together."""
_SMALLEST_EMBEDDED = 64
_OBJECT = re.compile(rb"""\{\s*\\?["']""")
_ESCAPED_OBJECT = re.compile(rb"""\{(?:\s|\\n)*(?:\\"|')""")


def has_own_shard(entry: PlannedFile) -> bool:
    """Whether it is a table that loses only some rows or columns, and is traced as it is filtered."""
    return not entry.assets and entry.size >= OWN_SHARD_BYTES and table_format(entry.path) is not None


class _RuledRows(Follower):
    def __init__(self, reader: RowReader, entry: PlannedFile, table: Table, span: Span, row_filter: RowFilter) -> None:
        self.reader, self.entry, self.table, self.span, self.row_filter = reader, entry, table, span, row_filter
        project = reader.project
        self._assets = sorted({ref.asset for ref in (*entry.row_rules, *entry.column_rules)} - set(entry.assets))
        identifiers = {name for asset in project.assets for name in asset.identifiers if entry.ships}
        self._shipped = sorted(identifiers)
        declared = (name for asset in self._assets for name in reader.declared(asset))
        self._names, self._paths = sorted({*self._shipped, *declared}), table.column_paths()
        self._removing = cache(partial(removing_assets, project, entry))
        self._spelt, self._comments = cache(self._spellings), list(table.comments())
        spelt = (own for name in self._names for own in self._spellings(name, table.columns))
        asked = (*spelt, *removed_columns(project, entry), *table.binary_columns)
        self.columns = [*(name for name in dict.fromkeys(asked) if table.has(name) is not False), *table.text_columns]

    def _spellings(self, name: str, columns: tuple[str, ...]) -> list[str]:
        """The columns that a declared name stands for. A nested `id` beside the row's own is that of something else."""
        wanted = frozenset(spellings(name))
        alike = {name_key(own): own for own in (*self._paths, *columns, name) if named_as(own, wanted)}
        if name_key(name) == "id" and "id" in map(name_key, columns):
            alike = {key: own for key, own in alike.items() if not key.endswith(".id")}
        return list((alike | {name_key(name): name}).values())

    def take(self, block: Block, first: int) -> None:
        spelt = {name: list(filter(block.has, self._spelt(name, self.table.columns))) for name in self._names}
        values, every = cache(block.values), b"\1" * block.count

        def cells(asset: int, name: str, withheld: bytes) -> tuple[list[int], list[Any]]:
            marks = every if asset in self._removing(name, block.records) else withheld
            return list(compress(range(first, first + block.count), marks)), list(compress(values(name), marks))

        for asset in self._assets:
            withheld = self.row_filter.by_asset.get(asset, bytes(block.count))
            removed = removed_from(removed_columns(self.reader.project, self.entry, asset), block.records)
            if block.ways and any(withheld) and block.has(KEY):
                self._keys(asset, block, first, withheld)
            self._inside_cells(asset, block, first, withheld, removed)
            for row, column, text in self._comments:
                if 0 <= row - first < block.count and (
                    withheld[row - first] or asset in self._removing(column, block.records)
                ):
                    self.reader.passage(asset, self.entry.path, row, text)
            declared = [(name, own) for name in self.reader.declared(asset) for own in spelt[name]]
            for name, own in declared:
                self.reader.values(Column(asset, name), self.entry.path, *cells(asset, own, withheld))
            for name in filter(block.has, self.table.binary_columns):
                self.files(asset, zip(*cells(asset, name, withheld), strict=True), bytes)
            traced = {name_key(name) for name in (*(own for _, own in declared), *self.table.binary_columns)}
            for name in (name for name in removed if name_key(name) not in traced and block.has(name)):
                self.reader.removed(Column(asset, name), self.entry.path, *cells(asset, name, withheld))
        for name in self._shipped:
            for own in (own for own in spelt[name] if not self._removing(own, block.records)):
                self.reader.writer.kept(name, list(compress(values(own), self.row_filter.kept)))

    def _inside_cells(self, asset: int, block: Block, first: int, withheld: bytes, removed: Sequence[str]) -> None:
        """Files and JSON that are held as text. Most tables have neither, which their stored text tells."""
        stored = block.stored_text(b"\1" * block.count if removed else withheld)
        has_files = holds_files(stored)
        has_json = (_ESCAPED_OBJECT if self.table.format.name.startswith("json") else _OBJECT).search(stored)
        if has_files or has_json:
            cells: list[tuple[int, Any]] = list(compress(enumerate(block.rows(), first), withheld))
            cells += (cell for name in removed for cell in enumerate(block.values(name), first))
            if has_files:
                self.files(asset, cells, str)
            if has_json:
                self.reader.embedded(asset, self.entry.path, cells)

    def _keys(self, asset: int, block: Block, first: int, withheld: bytes) -> None:
        """A row's key is an identifier. An asset that declares only one may have given the key that name."""
        declared = self.reader.project.assets[asset].identifiers
        if len(declared) == 1:
            self.reader.result.columns.add(Column(asset, declared[0]))
        if KEY not in declared:
            rows = list(compress(range(first, first + block.count), withheld))
            keys, writer = list(compress(block.values(KEY), withheld)), self.reader.writer
            writer.identifiers(Column(asset, KEY), writer.source(asset, self.entry.path), rows, keys)

    def files(self, asset: int, cells: Iterable[tuple[int, Any]], kind: type[str] | type[bytes]) -> None:
        """Files in withheld cells: as bytes, as image datasets store their pictures, or encoded in text."""
        reader = self.reader.file_reader(asset)
        for row, value in cells:
            for leaf in (leaf for leaf in leaves(value) if isinstance(leaf, kind)):
                data = as_bytes(leaf) if isinstance(leaf, str) else leaf
                if holds_files(data) if kind is str else len(data) >= _SMALLEST_EMBEDDED:
                    place = f"{self.entry.path}, row {row}"
                    pieces = formats.read(BytesIO(data), place, reader.options(cells=False))
                    reader.take(pieces, place, as_table=kind is str)

    def finish(self) -> TraceResult | None:
        entry, tally, result = self.entry, self.row_filter.tally, self.reader.result
        if not self.span.start:
            self.reader.note_headers(entry, self.table)
        matched = [ref for ref, rows in tally.by_rule.items() if rows]
        result.matched_rows.update(matched)
        result.matched_columns.update((ref.asset, name) for ref in entry.column_rules for name in tally.columns)
        takers = [ref.asset for ref in matched]
        takers += (asset for name in tally.columns for asset in removing_assets(self.reader.project, entry, name))
        if takers and not entry.assets:
            result.filtered[entry.path] = min(takers)
        return result


def read_ruled(reader: RowReader, entry: PlannedFile) -> None:
    """In one piece, with the files in its cells. Raises `TableError` or `OSError`."""
    with reader.rules.open(entry) as table:
        row_filter = RowFilter(reader.rules, entry, table)
        rows = _RuledRows(reader, entry, table, WHOLE, row_filter)
        scan_table(table, [row_filter, rows])
        rows.finish()


class _WithoutFiles(_RuledRows):
    """Leaves a table with files in its cells to `read_ruled`.

    Such a file is named after its row, whose number a span does not know, and it may crash the worker that decodes it.
    """

    _gave_up = False

    def take(self, block: Block, first: int) -> None:
        if not self._gave_up:
            super().take(block, first)

    def files(self, asset: int, cells: Iterable[tuple[int, Any]], kind: type[str] | type[bytes]) -> None:
        self._gave_up = True

    def finish(self) -> TraceResult | None:
        self.reader.writer.close()
        return None if self._gave_up else super().finish()


def _follower(
    rules: CompiledRules, work: Path, entry: PlannedFile, table: Table, span: Span, row_filter: RowFilter
) -> Follower | None:
    if table.binary_columns or not has_own_shard(entry):
        return None
    return _WithoutFiles(RowReader(rules, work), entry, table, span, row_filter)


class SharedFingerprints(SharedScan):
    def __init__(self, project: Project, work: Path) -> None:
        super().__init__(partial(_follower, CompiledRules(project), work))
        self.lists = _list_stamps(project)


def _list_stamps(project: Project) -> list[object]:
    stats = (file and file.stat() for file in rule_inputs(project, repairing=False).value_lists)
    return [status and (status.st_size, status.st_mtime_ns, status.st_ctime_ns) for status in stats]


def trace_ruled(
    rules: CompiledRules, entries: Sequence[PlannedFile], work: Path, workers: Workers, shared: SharedScan | None
) -> dict[PlannedFile, TraceResult]:
    """Reads those that staging has not just read. A table with a fault is left out, for `read_ruled` to report."""
    is_current = isinstance(shared, SharedFingerprints) and shared.lists == _list_stamps(rules.project)
    staged = shared.results if shared and is_current else {}
    results = [staged.pop(entry) for entry in entries if entry in staged]
    results = [result for result in results if held_still(result)]
    known = {result.entry for result in results}
    scan = Filtering(rules, follow=partial(_follower, rules, work))
    results += scan.results([e for e in entries if e not in known], workers, "Tracing withheld data", may_lose=True)
    sound = (result for result in results if not result.fault and all(part for _, part in result.followed))
    return {result.entry: _joined(result.followed, work) for result in sound}


def _joined(parts: Sequence[tuple[int, TraceResult]], work: Path) -> TraceResult:
    """As if one worker had read the whole table."""
    (_, whole), *rest = parts
    assert whole.shard
    whole.shard = shard = whole.shard.parent.rename(work / f"joined-{whole.shard.parent.name}") / whole.shard.name
    for rows_before, part in rest:
        for file in sorted(part.shard.iterdir()) if part.shard else ():
            if file.name in ("identifiers", "texts"):
                entries = np.fromfile(file, TYPES[file.name])
                entries["row"] += rows_before
                entries.tofile(file)
            move_onto(shard / file.name, [file])
        for path, asset in part.filtered.items():
            whole.filtered[path] = min(asset, whole.filtered.get(path, asset))
        whole.columns |= part.columns
        whole.matched_rows |= part.matched_rows
        whole.matched_columns |= part.matched_columns
    return whole
