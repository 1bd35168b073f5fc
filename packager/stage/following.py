"""Follows withheld rows to the rows of other tables (`in_withheld`) and to the files that they name."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from packager.core.patterns import folded, matches
from packager.core.wording import counted
from packager.findings import Finding, Severity, UsageError, did_you_mean, finding
from packager.plan.types import Action, Plan, PlannedFile, RuleRef
from packager.registry.followed import Followed
from packager.registry.places import Key
from packager.registry.project import Project
from packager.registry.where import InWithheld
from packager.runtime.cache import Cache
from packager.runtime.workers import Workers
from packager.stage.named_files import FileFinder
from packager.stage.records import quoted, records_advice
from packager.stage.row_filter import CompiledRules, tests_of
from packager.stage.withheld_values import Reading, Values, reading_of, withheld_values
from packager.tables import TableError, ruled_format, table_format
from packager.tables.columns import shown
from packager.tables.values import value_key


def followed_plan(
    project: Project, planner: Callable[[Project], Plan], workers: Workers, cache: Cache | None = None
) -> tuple[Project, Plan]:
    """The project with what it follows, and its plan. Raises `UsageError` for a cycle."""
    plan = planner(project)
    while True:
        follower = _Follower(project, plan, workers, cache or Cache())
        followed, findings = follower.follow()
        project, before = replace(project, followed=followed), plan
        if followed.files:
            plan = _as_first_seen(planner(project), before)
        # A named file may be a table, all of whose rows are withheld now and lead further.
        if follower.tables.isdisjoint({entry.path for entry in plan.withheld} - {e.path for e in before.withheld}):
            return project, replace(plan, findings=(*plan.findings, *findings))


def _is_table(entry: PlannedFile, patterns: Sequence[str]) -> bool:
    """A withheld zip or database may hold anything, so a pattern for its whole folder does not make it a table."""
    is_meant = entry.action is Action.FILTER or any(ruled_format(own) and matches(own, entry.path) for own in patterns)
    return bool(table_format(entry.path) or (is_meant and ruled_format(entry.path)))


def _as_first_seen(plan: Plan, earlier: Plan) -> Plan:
    """A table that changed after it was followed must still count as changed."""
    seen = {entry.path: entry for entry in earlier.files if entry.row_rules or entry.assets}
    files = (
        replace(entry, size=first.size, modified=first.modified) if (first := seen.get(entry.path)) else entry
        for entry in plan.files
    )
    return replace(plan, files=tuple(files))


class _NoValues(Exception):
    pass


class _Follower:
    def __init__(self, project: Project, plan: Plan, workers: Workers, cache: Cache) -> None:
        self._plan, self._workers, self._cache = plan, workers, cache
        self._values: dict[Key, bytes] = {}
        self._failures: dict[Key, str] = {}
        self._files = dict(project.followed.files)
        self._unfound: dict[str, Key] = {}
        self._project = replace(project, followed=Followed(self._values, self._failures))
        self._places = project.places["restricted_assets"]
        self.tables: set[str] = set()
        """The paths of those that are followed."""

    def follow(self) -> tuple[Followed, list[Finding]]:
        assets = self._project.assets
        refs = [RuleRef(number, index) for number, asset in enumerate(assets) for index in range(len(asset.rows))]
        for ref in refs:
            self._follow_tests(ref, ())
        findings = [
            item
            for ref in refs
            for index, column in enumerate(assets[ref.asset].rows[ref.index].file_columns)
            for item in self._follow_files(ref, column, ("assets", ref.asset, "rows", ref.index, "file_columns", index))
        ]
        return Followed(self._values, self._failures, self._files, self._unfound), findings

    def _may_be_empty(self, ref: RuleRef) -> bool:
        asset = self._project.assets[ref.asset]
        return asset.may_be_empty or asset.rows[ref.index].may_be_empty

    def _follow_tests(self, ref: RuleRef, waiting: tuple[tuple[Key, str], ...]) -> None:
        """`waiting` are the tests that need this rule's result, each with the table through which it does."""
        for test, key in tests_of(self._project, ref):
            if not (link := test.in_withheld) or key in self._values or key in self._failures:
                continue
            if key in (keys := [own for own, _ in waiting]):
                raise self._cycle(waiting[keys.index(key) :])
            named = [entry for entry in self._plan.files if any(matches(name, entry.path) for name in link.files)]
            tables = [entry for entry in named if _is_table(entry, link.files)]
            self.tables.update(entry.path for entry in tables)
            readings = [reading_of(self._project, entry, link.records, link.column) for entry in tables]
            for entry in (reading.entry for reading in readings):
                for earlier in entry.row_rules:
                    self._follow_tests(earlier, (*waiting, (key, entry.path)))
            try:
                self._require_tables(link, tables, may_be_empty=self._may_be_empty(ref))
                keys_found = self._keys(link, readings, may_be_empty=self._may_be_empty(ref))
                self._values[key] = json.dumps(sorted(keys_found)).encode()
            except _NoValues as cause:
                self._failures[key] = str(cause)

    def _cycle(self, steps: Sequence[tuple[Key, str]]) -> UsageError:
        way = ", which ".join(
            f"follows `{path}`, filtered by the rule at line {self._places.line(key[:4])}"
            for (_, path), (key, _) in zip(steps, (*steps[1:], steps[0]), strict=True)
        )
        message = f"This rule {way}. So it depends on itself."
        return UsageError([self._places.fault("registry.cycle", (*steps[0][0], "in_withheld"), message)])

    def _require_tables(self, link: InWithheld, tables: Sequence[PlannedFile], *, may_be_empty: bool) -> None:
        """With no table at all, nothing could tell the rows to withhold, so `may_be_empty` does not excuse that."""
        for pattern in () if tables and may_be_empty else link.files:
            if not any(matches(pattern, entry.path) for entry in tables):
                others = [entry.path for entry in self._plan.files if entry.assets or entry.row_rules]
                raise _NoValues(f"`{pattern}` matches no table of the source.{did_you_mean(pattern, others[:5000])}")

    def _keys(self, link: InWithheld, readings: Sequence[Reading], *, may_be_empty: bool) -> set[str]:
        at = f" at {quoted(link.records, 'or')}" if link.records else ""
        readings = [own for own in readings if own.entry.row_rules or own.entry.action is Action.WITHHOLD]
        if not readings:
            raise _NoValues(f"No rule withholds rows of {quoted(link.files, 'or')}{at}.")
        keys: set[str] = set()
        for reading, values in zip(readings, self._read(readings), strict=True):
            entry = reading.entry
            if fault := values.fault:
                cause = " ".join(filter(None, (fault.location and f"At {fault.location}:", fault.message)))
                is_document = fault.rule == "policy.unfilterable_format"
                advice = records_advice(self._project, entry, [link.column]) if is_document else ""
                advice = advice.replace("ive the rule", "ive `in_withheld`")
                raise _NoValues(f"The withheld rows of `{entry.path}` are not known. {cause} {advice}".strip())
            if values.rows and not values.has_column:
                raise _NoValues(f"`{entry.path}` has no column `{link.column}`{at}.{self._nearest(reading)}")
            keys.update(map(value_key, values.withheld))
        if not keys and not may_be_empty:
            raise _NoValues(f"No withheld row of {quoted(link.files, 'or')}{at} has a `{link.column}`.")
        return keys - {""}

    def _nearest(self, reading: Reading) -> str:
        rules = CompiledRules(self._project)
        with suppress(TableError, OSError), rules.open(reading.entry, [reading.column], reading.records) as table:
            names = [shown(name) for name in table.column_paths()]
            return did_you_mean(reading.column, names) or f" It has {quoted(names)}."
        return ""

    def _read(self, readings: Sequence[Reading]) -> list[Values]:
        return withheld_values(self._project, readings, self._workers, self._cache)

    def _follow_files(self, ref: RuleRef, column: str, key: Key) -> Iterator[Finding]:
        records = (rule := self._project.assets[ref.asset].rows[ref.index]).records
        tables = [e for e in self._plan.files if ref in e.row_rules and (e.ships or _is_table(e, rule.files))]
        self.tables.update(entry.path for entry in tables)
        readings = [reading_of(self._project, entry, records, column, of_files=True) for entry in tables]
        findings, read = list[Finding](), self._read(readings)
        for entry, values in zip(tables, read, strict=True):
            # Staging reports the faults of the others.
            if values.fault and entry.action is Action.WITHHOLD:
                yield values.fault
            if values.withheld:
                findings += self._name_files(entry.path, column, key, values)
        is_idle = not any(key in keys for keys in self._files.values())
        if is_idle and not self._may_be_empty(ref) and any(values.has_column for values in read):
            name = next((shown(cell, 200) for values in read for cell in values.withheld), "")
            example = f" One says `{name}`." if name else ""
            message = f"No withheld row has the name of a file of the source in `{column}`.{example}"
            findings = [self._places.fault("policy.unmatched_files", key, message)]
        yield from findings

    def _name_files(self, table: str, column: str, key: Key, values: Values) -> Iterator[Finding]:
        entries = {folded(entry.path): entry for entry in self._plan.files if not entry.path.endswith("/")}
        finder = FileFinder(folded(table), entries, values.withheld, values.kept)
        found = {name: finder.find(name) for cell in values.withheld for name in finder.names_in(cell)}
        named = {fit.path: fit.folder for own in found.values() for fit in own.named}
        for path in named:
            self._files[path] = tuple(dict.fromkeys((*self._files.get(path, ()), key)))
        location = f"column {column}"

        if unfound := [name for name, own in found.items() if not own.named]:
            self._unfound |= dict.fromkeys(unfound, key)
            message = (
                f"No file fits {len(unfound):,} of the {counted(len(found), 'name')} in withheld rows, such as "
                f"`{shown(unfound[0], 200)}`. Those files are neither withheld nor traced."
            )
            yield finding("policy.unmatched_files", table, message, location=location, severity=Severity.WARNING)

        kept = (fit.path for cell in values.kept for name in finder.names_in(cell) for fit in finder.find(name).named)
        if shared := sorted(named.keys() & set(kept)):
            message = (
                f"Kept rows also name {len(shared):,} of the files that withheld rows name, such as "
                f"`{entries[shared[0]].path}`. These files are withheld, and those rows ship without them."
            )
            yield finding("policy.named_file", table, message, location=location, count=len(shared))

        for name, own in found.items():
            further = [fit for fit in own.further if fit.path not in named and entries[fit.path].ships]
            if further or len({fit.folder for fit in own.named}) > 1:
                withheld, shipped = ([entries[fit.path].path for fit in fits] for fits in (own.named, further))
                message = f"`{shown(name, 200)}` fits files in several folders. Withheld: {quoted(withheld)}."
                message += f" Not withheld, since they lie further from the table: {quoted(shipped)}." * bool(shipped)
                remedy = "If that is wrong, write the names with their folders, or withhold the files under `paths`."
                yield finding("policy.named_file", table, message, location=location, remedy=remedy)
                break
