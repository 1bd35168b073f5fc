"""Turns the counts of all tables into statistics and findings. A rule that matches nothing is a mistake."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from packager.core.wording import counted
from packager.findings import Finding, Severity, did_you_mean, finding
from packager.plan.types import Action, Plan, PlannedFile, RuleRef
from packager.registry.places import Key
from packager.registry.project import Project
from packager.registry.where import Where
from packager.stage.conditions import MATCH, MISSING
from packager.stage.filter_stats import AssetShare, TableStats
from packager.stage.records import other_records, quoted, records_advice
from packager.stage.row_filter import (
    CompiledRules,
    columns_of,
    paths_of,
    reaches,
    removed_columns,
    tested_columns,
    tests_of,
    where_key,
)
from packager.stage.scan import FilterResult
from packager.stage.value_lists import locate
from packager.tables import TableError
from packager.tables.columns import dotted_names, fits_windows_1252, is_undecoded, shown
from packager.tables.values import texts_of, value_key

_SAMPLE_ROWS = 50_000
_SAMPLE_VALUES = 2_000
_SAMPLE_TABLES = 5


def stats_of(project: Project, result: FilterResult) -> TableStats:
    entry, tally = result.entry, result.tally

    def columns(asset: int | None) -> tuple[str, ...]:
        return tuple(name for name in removed_columns(project, entry, asset) if name in tally.columns)

    shares = tuple(
        AssetShare(asset, tally.by_asset[asset, MATCH] + missing, missing, columns(asset))
        for asset in sorted({ref.asset for ref in (*entry.row_rules, *entry.column_rules)})
        for missing in [tally.by_asset[asset, MISSING]]
    )
    kept = tally.rows - tally.withheld
    return TableStats(entry.path, tally.rows, kept, tally.withheld, tally.missing.count, columns(None), shares)


def rule_findings(rules: CompiledRules, plan: Plan, results: Sequence[FilterResult]) -> list[Finding]:
    found = [result.fault for result in results if result.fault and _matters(result.entry, result.fault)]
    for result in results:
        if not result.fault and result.entry.action is not Action.WITHHOLD:
            found += _absent_columns(rules, result)
            for check in (encoding_doubts, _near_values, _notices) if result.entry.ships else ():
                found += check(rules.project, result)
    found += _unreaching(rules.project, results)
    failed = {item.path for item in found if item.severity is Severity.ERROR}
    for number, asset in enumerate(rules.project.assets):
        for index in range(len(asset.rows)):
            ref = RuleRef(number, index)
            own = [result for result in results if ref in result.entry.row_rules]
            found += _shipped_lists(rules.project, plan, ref)
            # What a table that failed would have matched is unknown.
            if own and not any(o.entry.path in failed or (o.fault and o.fault in found) for o in own):
                found += _unmatched(rules, ref, [result for result in own if not result.fault])
        for index in range(len(asset.columns)):
            found += _unmatched_names(rules.project, RuleRef(number, index), results)
    return list(dict.fromkeys(found))


def _matters(entry: PlannedFile, fault: Finding) -> bool:
    """Whether a table's fault stops the build. An excluded table's rows are needed for the search."""
    if entry.ships or fault.path != entry.path:
        return True
    return entry.action is Action.EXCLUDE and fault.rule != "policy.unfilterable_format"


def _place(project: Project, key: Key) -> str:
    places = project.places["restricted_assets"]
    return f"{places.file}, line {places.line(key)}"


def _absent_columns(rules: CompiledRules, result: FilterResult) -> Iterator[Finding]:
    project, entry = rules.project, result.entry
    wanted: list[tuple[str, Key, str, Sequence[str]]] = []
    for ref in entry.row_rules:
        row_rule, at = project.assets[ref.asset].rows[ref.index], where_key(ref)[:-1]
        wanted += [(test.column, (*key, "column"), "tests", row_rule.records) for test, key in tests_of(project, ref)]
        for index, name in enumerate(row_rule.file_columns):
            wanted.append((name, (*at, "file_columns", index), "takes files from", row_rule.records))
    for ref in entry.column_rules if entry.ships else ():
        asset = project.assets[ref.asset]
        if not (asset.may_be_empty or (rule := asset.columns[ref.index]).may_be_empty):
            names_key = ("assets", ref.asset, "columns", ref.index, "names")
            wanted += [(name, (*names_key, index), "removes", rule.records) for index, name in enumerate(rule.names)]
    for column, key, verb, records in wanted:
        if result.tally.has(records, column) or result.tally.reached.isdisjoint(paths_of(records)):
            continue
        names = _column_names(rules, entry, records)
        if not names and (records or not result.tally.rows):
            continue
        message = f"The table has no column `{column}`, which the rule at {_place(project, key)} {verb}."
        severity = None if entry.ships else Severity.WARNING
        if not column.isascii() and any(map(is_undecoded, names)):
            message += " Its header is not UTF-8, and `encodings` in policy.yaml does not say what it is."
            yield finding("policy.table_encoding", entry.path, message, severity=severity)
        else:
            message += _suggestion(column, names, "Its columns are")
            elsewhere = other_records(project, entry, records, column)
            yield finding("policy.unmatched_column", entry.path, message + elsewhere, severity=severity)


def _column_names(rules: CompiledRules, entry: PlannedFile, records: Sequence[str]) -> list[str]:
    with suppress(TableError, OSError), rules.open(entry) as table:
        if not records:
            return table.column_paths()
        rows = (row for block in table.blocks() if reaches(records, block) for row in block.rows())
        return list(dict.fromkeys(dotted_names(list(islice(rows, _SAMPLE_VALUES)))))
    return []


def _unreaching(project: Project, results: Sequence[FilterResult]) -> Iterator[Finding]:
    """Each of a rule's files has rows at one of its paths, and each path leads to rows in one of its files."""
    places = project.places["restricted_assets"]
    for number, asset in enumerate(project.assets):
        for (kind, index), rule in asset.rules():
            if not rule.records or asset.may_be_empty or rule.may_be_empty:
                continue
            ref, key = RuleRef(number, int(index)), ("assets", number, kind, index, "records")
            own = [o for o in results if ref in (o.entry.row_rules if kind == "rows" else o.entry.column_rules)]
            missed = [o.entry for o in own if not o.fault and o.tally.reached.isdisjoint(rule.records)]
            for entry in (entry for entry in missed if entry.action is not Action.WITHHOLD):
                message = f"The rule at {_place(project, key)} finds no rows at {quoted(rule.records, 'or')}."
                advice = records_advice(project, entry, columns_of(rule))
                yield finding("policy.unmatched_records", entry.path, message, remedy=advice)
            for position, path in enumerate(rule.records if own and not missed else ()):
                if not any(o.fault or path in o.tally.reached for o in own):
                    message = f"None of the rule's files has rows at `{path}`."
                    advice = records_advice(project, own[0].entry, columns_of(rule))
                    yield places.fault("policy.unmatched_records", (*key, position), message, remedy=advice)


def _suggestion(word: str, choices: Sequence[str], lead: str) -> str:
    listed = ", ".join(f"`{shown(choice, 30)}`" for choice in choices[:8]) + ", …" * (len(choices) > 8)
    return did_you_mean(word, (shown(choice, 200) for choice in choices)) or (f" {lead} {listed}." if listed else "")


def encoding_doubts(project: Project, result: FilterResult, *, finished: bool = False) -> Iterator[Finding]:
    """Values that did not match, and may yet be what a rule means."""
    for test, key in _tests(project, result.entry):
        notes = result.tally.notes[key]
        # In a finished table, the rows that showed it to be Windows-1252 are gone.
        settled = notes.western or (finished and test.matches and fits_windows_1252(test.matches))
        if notes.doubtful and not settled:
            message = (
                f"`{test.column}` holds a value that is not UTF-8 (`{notes.doubtful}`, if it is Windows-1252). "
                f"Whether the rule at {_place(project, key)} means it depends on the encoding, "
                "which `encodings` in policy.yaml does not give."
            )
            yield finding("policy.table_encoding", result.entry.path, message)


def _near_values(project: Project, result: FilterResult) -> Iterator[Finding]:
    """A table that has both `007` and `7` tells them apart. One that has only the other may have lost its zeros."""
    for test, key in _tests(project, result.entry):
        notes = result.tally.notes[key]
        if near := [pair for pair in notes.near.items() if pair[0] not in notes.matched or not pair[0].isdigit()]:
            listed, value = near[0]
            message = f"`{test.column}` holds `{value}`, and the rule at {_place(project, key)} lists `{listed}`."
            yield finding("policy.near_value", result.entry.path, message, count=len(near))


def _tests(project: Project, entry: PlannedFile) -> list[tuple[Where, Key]]:
    return [test for ref in entry.row_rules for test in tests_of(project, ref)]


def _notices(project: Project, result: FilterResult) -> Iterator[Finding]:
    path, tally = result.entry.path, result.tally
    tested = set(tested_columns(project, result.entry))
    if not tested <= tally.columns:
        return
    for part, column in tally.spared.items():
        message = f"The {part} has no column `{column}`, so its rows ship untested."
        yield finding("policy.untested_rows", path, message, location=part)
    if missing := tally.missing.count:
        columns = " or ".join(f"`{column}`" for column in sorted(tested))
        message = f"{counted(missing, 'row')} withheld for a missing value of {columns}."
        yield finding("policy.missing_value", path, message, location=tally.missing.location, count=missing)
    if short := tally.short.count:
        message = f"{counted(short, 'row')} kept with fewer cells than the header."
        yield finding("policy.short_row", path, message, location=tally.short.location, count=short)
    if tally.rows and tally.withheld == tally.rows:
        yield finding("policy.no_rows_left", path, f"{counted(tally.rows, 'row')} withheld, and none is left.")
    elif emptied := tally.emptied.count:
        message = f"No row is left in {counted(emptied, 'place')}. The keys that lead there, and all beside them, ship."
        yield finding("policy.emptied_records", path, message, location=tally.emptied.part, count=emptied)


def _shipped_lists(project: Project, plan: Plan, ref: RuleRef) -> Iterator[Finding]:
    for test, key in tests_of(project, ref):
        if test.in_file and (file := locate(project, test.in_file)):
            spellings = {str(file), str(file.resolve())}
            for entry in plan.files:
                if entry.action is Action.SHIP and entry.file in spellings:
                    message = f"The file ships, and the rule at {_place(project, key)} withholds the rows it lists."
                    yield finding("policy.value_list_ships", entry.path, message)


def _unmatched(rules: CompiledRules, ref: RuleRef, results: Sequence[FilterResult]) -> list[Finding]:
    asset = rules.project.assets[ref.asset]
    if asset.may_be_empty or asset.rows[ref.index].may_be_empty:
        return []
    places = rules.project.places["restricted_assets"]
    if not results:
        message = "None of the rule's files is a table that can be read."
        return [places.fault("policy.unfilterable_format", (*where_key(ref)[:-1], "files"), message)]
    records, tests = asset.rows[ref.index].records, tests_of(rules.project, ref)
    found = [item for test, key in tests for item in _unmatched_test(rules, test, key, records, results)]
    if all(item.severity is Severity.WARNING for item in found) and not any(o.tally.by_rule[ref] for o in results):
        total = sum(result.tally.rows for result in results)
        found.append(
            places.fault(
                "policy.unmatched_rows", where_key(ref), f"The rule withholds none of {counted(total, 'row')}."
            )
        )
    return found


def _unmatched_test(
    rules: CompiledRules, test: Where, key: Key, records: Sequence[str], results: Sequence[FilterResult]
) -> Iterator[Finding]:
    places = rules.project.places["restricted_assets"]
    matched = set[str]().union(*(result.tally.notes[key].matched for result in results))
    name, listed = ("not_in", test.not_in) if test.not_in else ("in", test.is_in)
    absent = [(index, value) for index, value in enumerate(listed) if value_key(value) not in matched]
    for result in results if matched and test.in_withheld else ():
        if result.entry.ships and result.tally.rows and not result.tally.notes[key].matched:
            message = f"No `{test.column}` here is that of a withheld row, so the rule at {_place(rules.project, key)}"
            yield finding("policy.unlinked_table", result.entry.path, f"{message} takes nothing out.")
    if matched and not absent:
        return
    seen = _sample(rules, results, test.column, records)
    tables = f"`{results[0].entry.path}`" if len(results) == 1 else f"the rule's {len(results)} tables"
    # A misspelt `not_in` value withholds too much, never too little.
    severity = Severity.WARNING if test.not_in and matched else None
    for index, value in absent:
        message = f"No row of {tables} has `{value}` in `{test.column}`.{_suggestion(value, seen, 'It holds')}"
        message += "" if any(result.tally.rows for result in results) else " There are no rows at all."
        yield places.fault("policy.unmatched_value", (*key, name, index), message, severity=severity)
    if not listed:
        name, what = ("in_file", f"is listed in `{test.in_file}`") if test.in_file else ("matches", "fits the pattern")
        if test.in_withheld:
            examples = _suggestion("", json.loads(rules.project.followed.values[key])[:3], "Those have")
            name, what = "in_withheld", f"is the `{test.in_withheld.column}` of a withheld row.{examples}".rstrip(".")
        message = f"No `{test.column}` of {tables} {what}.{_suggestion('', seen, 'It holds')}"
        yield places.fault("policy.unmatched_value", (*key, name), message)


def _sample(rules: CompiledRules, results: Sequence[FilterResult], column: str, records: Sequence[str]) -> list[str]:
    """Some of a column's values, to suggest in place of a misspelt one."""
    seen: dict[str, None] = {}
    for result in results[:_SAMPLE_TABLES]:
        with suppress(TableError, OSError), rules.open(result.entry) as table:
            blocks = (block for block in table.blocks([column]) if reaches(records, block))
            for value in islice((value for block in blocks for value in block.values(column)), _SAMPLE_ROWS):
                if len(seen) < _SAMPLE_VALUES:
                    seen |= dict.fromkeys(text.strip() for text in texts_of(value) if text.strip())
    return list(seen)


def _unmatched_names(project: Project, ref: RuleRef, results: Sequence[FilterResult]) -> Iterator[Finding]:
    """For a column rule none of whose tables ships; one that ships is held to each name."""
    asset = project.assets[ref.asset]
    rule, own = asset.columns[ref.index], [result for result in results if ref in result.entry.column_rules]
    if own and not asset.may_be_empty and not rule.may_be_empty and not any(o.entry.ships for o in own):
        for index, name in enumerate(rule.names):
            if not any(result.tally.has(rule.records, name) for result in own):
                key = ("assets", ref.asset, "columns", ref.index, "names", index)
                message = f"None of the rule's tables has a column `{name}`."
                yield project.places["restricted_assets"].fault("policy.unmatched_column", key, message)
