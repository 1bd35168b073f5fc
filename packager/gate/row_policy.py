"""The gate's own look at a finished bundle: the rules are applied again, and must find nothing to remove."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from packager.cache import Cache, is_settled, memoize
from packager.findings import Finding, Severity, finding
from packager.patterns import matches
from packager.plan.types import Action, PlannedFile, Reason, RuleRef
from packager.registry.project import Project
from packager.stage.conditions import MATCH, MISSING
from packager.stage.row_filter import CompiledRules, removed_columns, tests_of
from packager.stage.rule_diagnostics import encoding_doubts, rows
from packager.stage.rule_inputs import RuleInputs, rule_inputs
from packager.stage.scan import FilterResult, filter_tables
from packager.stage.value_lists import locate
from packager.workers import Workers


def row_policy_findings(
    project: Project,
    bundle_root: Path,
    paths: Sequence[str],
    workers: Workers,
    *,
    without_data: bool = False,
    cache: Cache | None = None,
) -> list[Finding]:
    """The restricted rows and columns that these files of a bundle still hold."""
    entries = list(_ruled(project, bundle_root, paths))
    found = list(_absent_lists(project, entries, Severity.WARNING if without_data else None))
    check = memoize(_rows_left, cache or Cache(), is_settled)
    left = check(entries, rule_inputs(project, repairing=False), workers)
    return list(dict.fromkeys([*found, *(item for findings in left for item in findings)]))


def _rows_left(entries: Sequence[PlannedFile], inputs: RuleInputs, workers: Workers) -> list[list[Finding]]:
    results = filter_tables(CompiledRules(inputs.project, finished=True), entries, workers)
    return [[result.fault] if result.fault else list(_leftovers(inputs.project, result)) for result in results]


def _ruled(project: Project, root: Path, paths: Sequence[str]) -> Iterator[PlannedFile]:
    assets = list(enumerate(project.assets))
    row_rules = [(RuleRef(n, index), rule.files) for n, asset in assets for index, rule in enumerate(asset.rows)]
    column_rules = [(RuleRef(n, index), rule.files) for n, asset in assets for index, rule in enumerate(asset.columns)]
    patterns = {pattern for _, files in (*row_rules, *column_rules) for pattern in files}
    for path in paths:
        fitting = {pattern for pattern in patterns if matches(pattern, path)}
        if fitting and (file := root / path).is_file():
            own_rows, own_columns = (
                tuple(ref for ref, files in rules if not fitting.isdisjoint(files))
                for rules in (row_rules, column_rules)
            )
            yield PlannedFile(
                path, str(file), file.stat().st_size, Action.FILTER, Reason(""), (), own_rows, own_columns
            )


def _absent_lists(project: Project, entries: Sequence[PlannedFile], severity: Severity | None) -> Iterator[Finding]:
    places = project.places["restricted_assets"]
    for ref in dict.fromkeys(ref for entry in entries for ref in entry.row_rules):
        for test, key in tests_of(project, ref):
            if test.in_file and locate(project, test.in_file) is None:
                message = f"`{test.in_file}` is not on this machine, so no row was checked against it."
                yield places.fault("coverage.value_list", (*key, "in_file"), message, severity=severity)


def _leftovers(project: Project, result: FilterResult) -> Iterator[Finding]:
    entry, tally = result.entry, result.tally
    for marks, verdict, cause in ((tally.matched, MATCH, ""), (tally.missing, MISSING, " for a missing value")):
        if marks.count:
            assets = (f"`{asset.id}`" for n, asset in enumerate(project.assets) if tally.by_asset[n, verdict])
            message = f"The table holds {rows(marks.count)} that {' or '.join(assets)} withholds{cause}."
            yield finding(
                "policy.restricted_row", entry.path, message, location=f"row {marks.first}", count=marks.count
            )
    for number, asset in enumerate(project.assets):
        for name in removed_columns(project, entry, number):
            if name in tally.columns:
                message = f"The table holds the column `{name}`, which `{asset.id}` removes."
                yield finding("policy.restricted_column", entry.path, message, location=f"column {name}")
    yield from (finding("policy.parquet_remnant", entry.path, message) for message in tally.remnants)
    yield from encoding_doubts(project, result, finished=True)
