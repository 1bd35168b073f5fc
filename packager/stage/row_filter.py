"""Applies a project's row and column rules to one table, and keeps count."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import lru_cache

from packager.core.selectors import EVERYWHERE, written
from packager.findings import Finding
from packager.plan.types import PlannedFile, RuleRef
from packager.registry.assets import ColumnRule, RowRule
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
from packager.stage.records import needs_records
from packager.stage.sheets import is_about_something_else
from packager.stage.tally import Tally
from packager.stage.value_lists import listed_keys, locate
from packager.tables import Block, Outline, Table, TableError, open_table
from packager.tables.base import NeedsRecords, Removed, removed_from
from packager.tables.columns import covers, leaves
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


def rules_of(project: Project, entry: PlannedFile) -> list[RowRule | ColumnRule]:
    return [
        *(project.assets[ref.asset].rows[ref.index] for ref in entry.row_rules),
        *(project.assets[ref.asset].columns[ref.index] for ref in entry.column_rules),
    ]


def columns_of(rule: RowRule | ColumnRule) -> Sequence[str]:
    """All that it names."""
    if isinstance(rule, ColumnRule):
        return rule.names
    return [*(test.column for test, _ in tests_in(rule.where, ())), *rule.file_columns]


def paths_of(records: Sequence[str]) -> Sequence[str]:
    return records or (EVERYWHERE,)


def reaches(records: Sequence[str], block: Block) -> bool:
    return block.records is None or not block.records.isdisjoint(paths_of(records))


def removed_columns(project: Project, entry: PlannedFile, asset: int | None = None) -> Removed:
    rules = [project.assets[ref.asset].columns[ref.index] for ref in entry.column_rules if asset in (None, ref.asset)]
    removed = Removed(dict.fromkeys(name for rule in rules for name in rule.names))
    removed.by_records = {
        path: [name for rule in rules if path in paths_of(rule.records) for name in rule.names]
        for own in rules
        for path in paths_of(own.records)
    }
    return removed


def removing_assets(
    project: Project, entry: PlannedFile, column: str, records: frozenset[str] | None = None
) -> tuple[int, ...]:
    """The assets whose rules remove this column, or one that holds it, from the table or its rows at `records`."""
    removed = {a: removed_columns(project, entry, a) for a in sorted({ref.asset for ref in entry.column_rules})}
    return tuple(a for a, names in removed.items() if any(covers(n, column) for n in removed_from(names, records)))


@lru_cache(maxsize=8)
def _unpacked(values: bytes) -> frozenset[str]:
    return frozenset(json.loads(values))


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
        places, followed = self.project.places["restricted_assets"], self.project.followed
        if where.in_withheld and key in followed.values:
            return _unpacked(followed.values[key])
        if self.finished and (where.in_withheld or locate(self.project, where.in_file) is None):
            return frozenset()
        if where.in_withheld:
            message = followed.failures.get(key, "The withheld rows were not read.")
            raise RuleError(places.fault("policy.linked_rows", (*key, "in_withheld"), message))
        try:
            return listed_keys(self.project, where.in_file, where.column)
        except (TableError, OSError) as fault:
            cause = f"{fault.strerror}." if isinstance(fault, OSError) else str(fault)
            message = f"`{where.in_file}` cannot serve as a list of values. {cause}"
            raise RuleError(places.fault("policy.value_list", (*key, "in_file"), message)) from None

    def open(
        self, entry: PlannedFile, columns: Sequence[str] = (), records: Sequence[str] = ()
    ) -> AbstractContextManager[Table]:
        """`records` are paths to read beside those of the table's rules."""
        project, rules = self.project, rules_of(self.project, entry)
        named = list(dict.fromkeys(column for rule in rules for column in columns_of(rule)))
        paths = dict.fromkeys((*(path for rule in rules for path in paths_of(rule.records)), *records))
        try:
            return open_table(
                entry.source,
                entry.path,
                encoding=project.encoding_of(entry.path),
                limits=project.policy.limits,
                expected=[*named, *columns] if records else named or columns,
                one_row=self.finished and bool(named),
                records=list(paths) if any(paths) else (),
            )
        except NeedsRecords:
            if unplaced := [column for rule in rules if not rule.records for column in columns_of(rule)]:
                raise needs_records(project, entry, unplaced) from None
            raise


class RowFilter(Consumer):
    """Gives its verdicts on the latest block, one byte a row, to the consumers that come after it."""

    def __init__(self, rules: CompiledRules, entry: PlannedFile, table: Table) -> None:
        project = rules.project
        self._table, self._finished = table, rules.finished
        self._conditions = {ref: rules.condition(ref) for ref in entry.row_rules}
        self._records = {ref: project.assets[ref.asset].rows[ref.index].records for ref in entry.row_rules}
        self._columns = {ref: [test.column for test, _ in tests_of(project, ref)] for ref in entry.row_rules}
        self._ships = entry.ships
        self._tested, self.removed = tested_columns(project, entry), removed_columns(project, entry)
        own = rules_of(project, entry)
        self._paths = {path for rule in own for path in paths_of(rule.records)}
        named = [(path, column) for rule in own for path in paths_of(rule.records) for column in columns_of(rule)]
        known = {pair: None if pair[0] and table.parts else table.has(pair[1]) for pair in named}
        self._unseen = [pair for pair, has in known.items() if has is None]
        self._holders = _holders(self.removed) if rules.finished else []
        self.columns = [*self._tested, *(name for _, name in self._unseen), *(pair[1] for pair in self._holders)]
        self.tally = Tally(found={pair for pair, has in known.items() if has})
        self.verdicts = b""
        self.by_asset: dict[int, bytes] = {}
        self._judged: dict[int, dict[int, bytes]] = {}
        """By the `id` of the latest block, and of those that its rows lie in."""
        self._rows_of_part: Counter[str] = Counter()
        self._has_paths = False
        self._holder: tuple[str | int, ...] = ()
        self._is_emptied = False

    @property
    def kept(self) -> bytes:
        return self.verdicts.translate(_KEEP_MARKS)

    def take(self, block: Block, first: int) -> None:
        self._note_columns(block)
        for name in removed_from(self.removed, block.records) if self._ships and self._table.parts else ():
            is_about_something_else(self._table, block, [name], is_tested=False)
        by_rule = self._by_rule(block, self.tally.notes)
        parts = [(ref.asset, found) for ref, found in by_rule.items()]
        if block.within:
            # A row goes with the row that holds it.
            outer, holders = block.within
            parts += ((asset, bytes(map(own.__getitem__, holders))) for asset, own in self._judged[id(outer)].items())
        else:
            self._judged.clear()
        self._judged[id(block)] = self.by_asset = {
            asset: combine(max, [found for own, found in parts if own == asset], block.count)
            for asset in sorted({asset for asset, _ in parts})
        }
        self.verdicts = combine(max, list(self.by_asset.values()), block.count)
        if self._conditions and not parts and block.count:
            self._note_untested(block)
        self._require_nothing_swallowed(block)
        if block.ways and not block.within:
            for way, verdict in zip(block.ways, self.verdicts, strict=True):
                self._enter(way[:-1])
                self._is_emptied &= verdict != KEEP
        self._count(block, by_rule)

    def finish(self) -> None:
        """After the last block."""
        self._enter(())
        if not self._has_paths:
            self.tally.reached |= self._paths
        self.tally.unreached |= self._table.unreached
        if self.tally.unreached:
            self.tally.ruled_columns = self._table.columns

    def _enter(self, holder: tuple[str | int, ...]) -> None:
        """The rows of one array or object follow one another, and may fill several blocks."""
        if holder != self._holder:
            if self._is_emptied:
                self.tally.emptied.add(1, 0, written(self._holder))
            self._holder, self._is_emptied = holder, True

    def _note_columns(self, block: Block) -> None:
        self._has_paths |= block.records is not None
        self.tally.reached |= block.records or set()
        self.tally.found.update(pair for pair in self._unseen if reaches(pair[:1], block) and block.has(pair[1]))
        self._unseen = [pair for pair in self._unseen if pair not in self.tally.found]
        for name, holder, key in self._holders:
            if name in removed_from(self.removed, block.records):
                texts = (leaf for leaf in leaves(block.values(holder)) if isinstance(leaf, str))
                self.tally.in_text |= {name: holder} if any(map(key.search, texts)) else {}

    def _note_untested(self, block: Block) -> None:
        """Rows that only a column rule reaches are not reached for the row rules."""
        if block.records and (columns := tuple(column for column in self._tested if block.has(column))):
            path = self._table.paths.get(block.part) or min(block.records)
            if block.ways and not block.within:
                path = written(None if isinstance(step, int) else step for step in block.ways[0][:-1])
            before = self.tally.unreached.get(path, Outline(0, ()))
            self.tally.unreached[path] = Outline(before.rows + block.count, (*columns, *block.rows()[0]))

    def _by_rule(self, block: Block, notes: defaultdict[Key, Notes]) -> dict[RuleRef, bytes]:
        def verdicts(test: Test, block: Block) -> bytes:
            column = test.where.column
            found = test.verdicts(block.values(column), self._table.dialect.delimiter, notes[test.key])
            gone = self._finished and any(covers(name, column) for name in removed_from(self.removed, block.records))
            return found.replace(bytes([MISSING]), bytes([KEEP])) if gone else found

        own = (ref for ref in self._conditions if reaches(self._records[ref], block) and not self._spares(ref, block))
        return {ref: evaluate(self._conditions[ref], block, verdicts) for ref in own}

    def _spares(self, ref: RuleRef, block: Block) -> bool:
        spared = self._ships and is_about_something_else(self._table, block, self._columns[ref], is_tested=True)
        if spared:
            self.tally.spared[block.part] = self._columns[ref][0]
        return spared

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
        tally, verdicts, before = self.tally, self.verdicts, self._rows_of_part[block.part]
        for marks, verdict in ((tally.matched, MATCH), (tally.missing, MISSING)):
            marks.add(verdicts.count(verdict), before + verdicts.find(verdict) + 1, block.part)
            for asset, own in self.by_asset.items():
                tally.by_asset[asset, verdict] += own.count(verdict)
        if short := [row for row in block.short if verdicts[row] == KEEP]:
            tally.short.add(len(short), before + short[0] + 1, block.part)
        for ref, own in by_rule.items():
            tally.by_rule[ref] += len(own) - own.count(KEEP)
        tally.rows += block.count
        self._rows_of_part[block.part] += block.count


def _holders(removed: Sequence[str]) -> list[tuple[str, str, re.Pattern[str]]]:
    """Each nested name with its outermost column, and how its last key looks in JSON or Python that is held as text."""
    return [
        (name, ".".join(parts[:end]), re.compile(rf"""[{{,]\s*\\*["']{re.escape(parts[-1])}\\*["']\s*:""", re.I))
        for name in removed
        for parts in [[part.strip() for part in name.split(".")]]
        for end in range(1, len(parts))
    ]
