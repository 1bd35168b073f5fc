"""Applies a project's row and column rules to one table, and keeps count."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from packager.findings import Finding
from packager.plan.types import PlannedFile, RuleRef
from packager.registry.places import Key
from packager.registry.project import Project
from packager.registry.where import Where
from packager.stage.conditions import (
    KEEP,
    MATCH,
    MISSING,
    Condition,
    Notes,
    Test,
    combine,
    condition,
    evaluate,
    tests_in,
)
from packager.stage.value_lists import listed_keys, locate
from packager.tables import Block, Table, TableError, open_table
from packager.tables.columns import covers
from packager.tables.scan import Consumer

_KEEP_MARKS = bytes(verdict == KEEP for verdict in range(256))


class RuleError(TableError):
    """A fault of a rule, which is reported at the rule and not at the table."""

    def __init__(self, fault: Finding) -> None:
        super().__init__(fault.message, fault.location, fault.rule, fault.remedy)
        self.fault = fault

    def __reduce__(self) -> tuple[object, ...]:
        return RuleError, (self.fault,)

    def finding(self, path: str) -> Finding:
        return self.fault


def where_key(ref: RuleRef) -> Key:
    return ("assets", ref.asset, "rows", ref.index, "where")


def tests_of(project: Project, ref: RuleRef) -> Iterator[tuple[Where, Key]]:
    return tests_in(project.assets[ref.asset].rows[ref.index].where, where_key(ref))


def tested_columns(project: Project, entry: PlannedFile) -> list[str]:
    return list(dict.fromkeys(test.column for ref in entry.row_rules for test, _ in tests_of(project, ref)))


def removed_columns(project: Project, entry: PlannedFile, asset: int | None = None) -> list[str]:
    rules = (project.assets[ref.asset].columns[ref.index] for ref in entry.column_rules if asset in (None, ref.asset))
    return list(dict.fromkeys(name for rule in rules for name in rule.names))


def removing_assets(project: Project, entry: PlannedFile, column: str) -> tuple[int, ...]:
    """The assets whose rules remove this column from this table, or a column that holds it."""
    assets = sorted({ref.asset for ref in entry.column_rules})
    return tuple(a for a in assets if any(covers(name, column) for name in removed_columns(project, entry, a)))


@dataclass
class Marks:
    """How many rows something happened to, and the number of the first."""

    count: int = 0
    first: int = 0

    def add(self, count: int, first: int) -> None:
        if count and not self.count:
            self.first = first
        self.count += count


@dataclass
class Tally:
    """The counts of a table, or of one span of it."""

    rows: int = 0
    matched: Marks = field(default_factory=Marks)
    missing: Marks = field(default_factory=Marks)
    short: Marks = field(default_factory=Marks)
    """Kept rows with too few cells."""
    by_asset: Counter[tuple[int, int]] = field(default_factory=Counter)
    """By asset and verdict."""
    by_rule: Counter[RuleRef] = field(default_factory=Counter)
    notes: defaultdict[Key, Notes] = field(default_factory=lambda: defaultdict(Notes))
    columns: set[str] = field(default_factory=set)
    """Those of the rules' columns that the table has."""
    remnants: list[str] = field(default_factory=list)

    @property
    def withheld(self) -> int:
        return self.matched.count + self.missing.count

    def add(self, later: "Tally") -> None:
        for own, other in ((self.matched, later.matched), (self.missing, later.missing), (self.short, later.short)):
            own.add(other.count, self.rows + other.first)
        self.rows += later.rows
        self.by_asset += later.by_asset
        self.by_rule += later.by_rule
        self.columns |= later.columns
        self.remnants += later.remnants
        for key, notes in later.notes.items():
            self.notes[key].add(notes)


class CompiledRules:
    """A project's row rules, each compiled when it is first needed.

    For a `finished` bundle, a test of a column that was removed passes, and so does one whose list is absent.
    """

    def __init__(self, project: Project, *, finished: bool = False) -> None:
        self.project, self.finished = project, finished
        self._conditions: dict[RuleRef, Condition] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return CompiledRules, (self.project,), {"finished": self.finished}

    def condition(self, ref: RuleRef) -> Condition:
        if ref not in self._conditions:
            where = self.project.assets[ref.asset].rows[ref.index].where
            self._conditions[ref] = condition(where, where_key(ref), self._listed)
        return self._conditions[ref]

    def _listed(self, where: Where, key: Key) -> frozenset[str]:
        if self.finished and locate(self.project, where.in_file) is None:
            return frozenset()
        try:
            return listed_keys(self.project, where.in_file, where.column)
        except (TableError, OSError) as fault:
            cause = f"{fault.strerror}." if isinstance(fault, OSError) else str(fault)
            message = f"`{where.in_file}` cannot serve as a list of values. {cause}"
            places = self.project.places["restricted_assets"]
            raise RuleError(places.fault("policy.value_list", (*key, "in_file"), message)) from None

    def open(self, entry: PlannedFile, columns: Sequence[str] = ()) -> AbstractContextManager[Table]:
        project = self.project
        named = [*tested_columns(project, entry), *removed_columns(project, entry)]
        return open_table(
            entry.source,
            entry.path,
            encoding=project.encoding_of(entry.path),
            limits=project.policy.limits,
            expected=named or columns,
            one_row=self.finished and bool(named),
        )


class RowFilter(Consumer):
    """Gives its verdicts on the latest block, one byte a row, to the consumers that come after it."""

    def __init__(self, rules: CompiledRules, entry: PlannedFile, table: Table) -> None:
        self._table, self._finished = table, rules.finished
        self._conditions = {ref: rules.condition(ref) for ref in entry.row_rules}
        tested, self.removed = tested_columns(rules.project, entry), removed_columns(rules.project, entry)
        self._unseen = [column for column in (*tested, *self.removed) if table.has(column) is None]
        self.columns = [*tested, *self._unseen]
        self.tally = Tally(columns={column for column in (*tested, *self.removed) if table.has(column)})
        self.verdicts = b""
        self.by_asset: dict[int, bytes] = {}

    @property
    def kept(self) -> bytes:
        return self.verdicts.translate(_KEEP_MARKS)

    def take(self, block: Block, first: int) -> None:
        self.tally.columns.update(column for column in self._unseen if block.has(column))
        self._unseen = [column for column in self._unseen if column not in self.tally.columns]
        by_rule = self._by_rule(block, self.tally.notes)
        self.by_asset = {
            asset: combine(max, [found for ref, found in by_rule.items() if ref.asset == asset], block.count)
            for asset in sorted({ref.asset for ref in by_rule})
        }
        self.verdicts = combine(max, list(self.by_asset.values()), block.count)
        self._require_nothing_swallowed(block)
        self._count(block, by_rule)

    def _by_rule(self, block: Block, notes: defaultdict[Key, Notes]) -> dict[RuleRef, bytes]:
        def verdicts(test: Test, block: Block) -> bytes:
            column = test.where.column
            found = test.verdicts(block.values(column), self._table.dialect.delimiter, notes[test.key])
            gone = self._finished and any(covers(name, column) for name in self.removed)
            return found.replace(bytes([MISSING]), bytes([KEEP])) if gone else found

        return {ref: evaluate(node, block, verdicts) for ref, node in self._conditions.items()}

    def _require_nothing_swallowed(self, block: Block) -> None:
        if (self._conditions or self.removed) and (swallowed := block.swallowed()):
            lines, places = swallowed
            verdicts = combine(max, list(self._by_rule(lines, defaultdict(Notes)).values()), lines.count)
            for verdict, (row, line) in zip(verdicts, places, strict=True):
                if self.verdicts[row] == KEEP and (verdict == MATCH or any(map(lines.has, self.removed))):
                    message = (
                        "This line looks like a row that the rules filter, but it lies in a kept row's quoted cell."
                    )
                    raise TableError(message, f"line {line}", "policy.swallowed_row")

    def _count(self, block: Block, by_rule: dict[RuleRef, bytes]) -> None:
        tally, verdicts = self.tally, self.verdicts
        for marks, verdict in ((tally.matched, MATCH), (tally.missing, MISSING)):
            marks.add(verdicts.count(verdict), tally.rows + verdicts.find(verdict) + 1)
            for asset, own in self.by_asset.items():
                tally.by_asset[asset, verdict] += own.count(verdict)
        if short := [row for row in block.short if verdicts[row] == KEEP]:
            tally.short.add(len(short), tally.rows + short[0] + 1)
        for ref, own in by_rule.items():
            tally.by_rule[ref] += len(own) - own.count(KEEP)
        tally.rows += block.count
