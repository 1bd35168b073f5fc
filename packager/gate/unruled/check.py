"""Reads the shipped tables, then as much of the source's tables as they have in common, and compares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from packager.core.listing import Listed
from packager.core.wording import counted, listed
from packager.findings import Finding, finding
from packager.formats.cells import EVERY, HEADERLESS, ID_LIKE, LONGER, named_as, suggests_ids
from packager.formats.pieces import ReadOptions
from packager.gate.row_policy import rules_for
from packager.gate.unruled.reading import Shipped, holds_codes, shipped_tables
from packager.gate.unruled.rows import Match, Pools, is_headerless
from packager.gate.unruled.sources import in_documents, originals
from packager.gate.unruled.values import MOST_SUMMARY_ROWS, Ruled, is_summary, ruled_rows
from packager.plan.types import Action, PlannedFile, Reason, RuleRef
from packager.registry.project import Project
from packager.runtime.workers import Workers
from packager.stage.row_filter import CompiledRules, tests_of
from packager.stage.rule_inputs import RuleInputs
from packager.tables.base import KEY, TableError

Sources = Sequence[tuple[PlannedFile, Sequence[str]]]
"""The tables that are withheld in whole or in part, each with its columns."""

_WIDEST_COMPARED = 64
_NAMED_COLUMNS = 4


@dataclass
class _Read:
    tables: list[Shipped] = field(default_factory=list)
    ruled: list[tuple[Shipped, Ruled, bool]] = field(default_factory=list)
    """Each with whether the table is a summary."""
    faults: list[Finding] = field(default_factory=list)


def checked(
    entries: Sequence[Listed], sources: Sources, documents: Sources, inputs: RuleInputs, workers: Workers
) -> list[list[Finding]]:
    project = inputs.project
    reader = _Reader(project, frozenset(name for _, names in (*sources, *documents) for name in names))
    files = list(workers.map(reader, entries, label="Looking for rows", size=lambda entry: entry.size, lost=_lost))
    tables = [table for file in files for table in file.tables]
    shared = {name for table in tables for name in table.keys}
    shared |= {ruled.column for file in files for _, ruled, _ in file.ruled if ruled.unlisted is not None}
    is_any = any(name.startswith(HEADERLESS) for name in shared)
    has_codes = any(holds_codes(keys) for table in tables for keys in table.keys.values())
    wanted = {
        entry.path: {
            request: name
            for name in reversed(names)
            if (request := named_as(name, reader.wanted))
            and (request in shared or (has_codes and suggests_ids(name)) or (is_any and len(names) <= _WIDEST_COMPARED))
        }
        for entry, names in sources
    }
    needed = [entry for entry, _ in sources if wanted[entry.path]]
    traced = {named_as(name, reader.wanted) or "" for name in reader.declared}
    read = originals(project, needed, wanted, workers) if needed else []
    alike = [
        entry
        for entry, names in documents
        if is_any or has_codes or any(named_as(name, reader.wanted) in shared for name in names)
    ]
    read += in_documents(project, alike, reader.options(reader.wanted | {HEADERLESS, ID_LIKE}), read, workers)
    rows = Pools([table for table in read if table.is_judged], traced)
    columns = Pools([table for table in read if table.removed], traced, of_removed=True)
    return [list(dict.fromkeys(_findings(project, file, rows, columns))) for file in files]


def _lost(entry: Listed, cause: str) -> _Read:
    return _Read(faults=[finding("coverage.crashed", entry.path, f"The process that read this file {cause}.")])


@dataclass(frozen=True)
class _Reader:
    project: Project
    columns: frozenset[str]

    @cached_property
    def rules(self) -> CompiledRules:
        return CompiledRules(self.project, finished=True)

    @property
    def refs(self) -> list[RuleRef]:
        return [RuleRef(a, n) for a, asset in enumerate(self.project.assets) for n in range(len(asset.rows))]

    @property
    def declared(self) -> frozenset[str]:
        return frozenset(name for asset in self.project.assets for name in (*asset.identifiers, *asset.texts))

    @cached_property
    def tested(self) -> frozenset[str]:
        return frozenset(test.column for ref in self.refs for test, _ in tests_of(self.project, ref)) - {KEY}

    @cached_property
    def wanted(self) -> frozenset[str]:
        """By their last parts, since a copy is often flatter than its source."""
        return frozenset(name.rpartition(".")[2] for name in (*self.columns, *self.tested) if name[:1] != "$") - {""}

    def options(self, columns: frozenset[str]) -> ReadOptions:
        policy = self.project.policy
        return ReadOptions(policy.limits, columns, digests=False, encodings=tuple(policy.encodings.items()))

    def __call__(self, file: Listed) -> _Read:
        rules = rules_for(self.project, file.path)
        entry = PlannedFile(file.path, file.file, file.size, Action.FILTER, Reason(""), (), *rules)
        is_ruled = bool(entry.row_rules)
        refs = [ref for ref in self.refs if not _has_seen_all(self.project, entry, ref.asset)]
        if is_ruled and not refs:
            return _Read()
        tested = frozenset(filter(None, (named_as(name, self.wanted) for name in self.tested)))
        # What a rule kept may ship, whatever other table has it too.
        options = self.options(tested if is_ruled else self.wanted | {HEADERLESS, ID_LIKE, LONGER})
        tables, faults = shipped_tables(entry, options, tested)
        read = _Read([] if is_ruled else list(filter(_can_be_compared, tables)), faults=faults)
        try:
            found = [
                (t, r) for t in tables if t.texts for ref in refs for r in ruled_rows(self.rules, ref, t, self.wanted)
            ]
        except TableError as error:
            return _Read(faults=[error.finding(entry.path)])
        wholes: dict[tuple[str, str], Shipped] = {}
        if any(len(table.rows) <= MOST_SUMMARY_ROWS for table, _ in found):
            again, _ = shipped_tables(entry, replace(options, columns=tested | {EVERY}), None)
            wholes = {(table.path, table.table): table for table in again if len(table.rows) <= MOST_SUMMARY_ROWS}
        for table, ruled in found:
            whole = wholes.get((table.path, table.table))
            read.ruled.append((table, ruled, bool(whole and is_summary(whole, ruled, self.wanted, self.declared))))
        for table in tables:
            table.texts = {}
        return read


def _can_be_compared(table: Shipped) -> bool:
    return len(table.keys) > 1 or not is_headerless(table) or any(map(holds_codes, table.keys.values()))


def _has_seen_all(project: Project, entry: PlannedFile, asset: int) -> bool:
    """Whether one of the asset's rules has seen all rows of this file."""
    rules = (project.assets[asset].rows[ref.index] for ref in entry.row_rules if ref.asset == asset)
    return any(not rule.records for rule in rules)


def _findings(project: Project, file: _Read, pools: Pools, removed: Pools) -> Iterator[Finding]:
    yield from file.faults
    told = set()
    for table in file.tables:
        if (table.path, table.table) not in told and (match := pools.match(table) or removed.match(table)):
            told.add((table.path, table.table))
            yield _copied(project, table, match)
    for table, ruled, summarises in file.ruled:
        if (table.path, table.table) not in told and (
            ruled.unlisted is None or pools.has(ruled.column, ruled.unlisted)
        ):
            yield _restricted_value(project, table, ruled, summarises)


def _copied(project: Project, table: Shipped, match: Match) -> Finding:
    path, location = table.place(match.rows[0])
    names = [f"`{name.removeprefix(HEADERLESS) or KEY}`" for name in match.columns[:_NAMED_COLUMNS]]
    names += [counted(len(match.columns) - _NAMED_COLUMNS, "other column")] * (len(match.columns) > _NAMED_COLUMNS)
    asset, rows = project.assets[match.asset].id, counted(len(match.rows), "row")
    if match.removed:
        message = f"The table holds, in {rows}, the values of the column `{match.removed}`, which `{asset}` removes."
    else:
        message = f"The table holds {rows} that `{asset}` withholds, to judge by {listed(names)}."
    return finding("restricted.row", path, message, location=location, origin=match.origin, count=len(match.rows))


def _restricted_value(project: Project, table: Shipped, ruled: Ruled, summarises: bool) -> Finding:
    path, location = table.place(ruled.rows[0])
    message = (
        f"A rule of `{project.assets[ruled.ref.asset].id}` would withhold {counted(len(ruled.rows), 'row')} here, "
        f"for `{ruled.value}` in the column `{ruled.column}`, but it does not name this table."
    )
    rule = "restricted.possible_row" if summarises or ruled.is_everyday else "restricted.row"
    if summarises:
        message += " It looks like a summary or a setting, and not like rows of single cases."
    elif ruled.is_everyday:
        message += " Unrelated tables have such a column too."
    return finding(rule, path, message, location=location, count=len(ruled.rows))
