"""The rules are applied again to a finished bundle, and must find nothing to remove."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from packager.core.patterns import matches
from packager.core.wording import counted
from packager.findings import Finding, Severity, finding
from packager.plan.types import PlannedFile, RuleRef
from packager.registry.assets import ColumnRule, RowRule
from packager.registry.project import Project
from packager.stage.conditions import MATCH, MISSING
from packager.stage.row_filter import tests_of
from packager.stage.rule_diagnostics import encoding_doubts
from packager.stage.scan import FilterResult
from packager.stage.unreached import unreached_findings
from packager.stage.value_lists import locate
from packager.tables.registry import PARQUET, table_format


def rules_for(project: Project, path: str) -> tuple[tuple[RuleRef, ...], tuple[RuleRef, ...]]:
    """The row rules and the column rules that name a file."""

    def naming(asset: int, rules: Sequence[RowRule | ColumnRule]) -> Iterator[RuleRef]:
        return (RuleRef(asset, n) for n, rule in enumerate(rules) if any(matches(name, path) for name in rule.files))

    return (
        tuple(ref for number, asset in enumerate(project.assets) for ref in naming(number, asset.rows)),
        tuple(ref for number, asset in enumerate(project.assets) for ref in naming(number, asset.columns)),
    )


def absent_lists(project: Project, entries: Sequence[PlannedFile], *, without_data: bool) -> Iterator[Finding]:
    severity = Severity.WARNING if without_data else None
    places = project.places["restricted_assets"]
    for ref in dict.fromkeys(ref for entry in entries for ref in entry.row_rules):
        for test, key in tests_of(project, ref):
            if test.in_file and locate(project, test.in_file) is None:
                message = f"`{test.in_file}` is not on this machine, so no row was checked against it."
                yield places.fault("coverage.value_list", (*key, "in_file"), message, severity=severity)
            elif test.in_withheld and key not in project.followed.values:
                message = f"No row was checked against the withheld ones. {project.followed.failures.get(key, '')}"
                yield places.fault("coverage.value_list", (*key, "in_withheld"), message.strip(), severity=severity)


def leftovers(project: Project, result: FilterResult) -> Iterator[Finding]:
    entry, tally = result.entry, result.tally
    if result.fault:
        yield from [replace(result.fault, firm=True)] if entry.row_rules or entry.column_rules else ()
        return
    for marks, verdict, cause in ((tally.matched, MATCH, ""), (tally.missing, MISSING, " for a missing value")):
        if marks.count:
            assets = (f"`{asset.id}`" for n, asset in enumerate(project.assets) if tally.by_asset[n, verdict])
            message = f"The table holds {counted(marks.count, 'row')} that {' or '.join(assets)} withholds{cause}."
            yield finding("policy.restricted_row", entry.path, message, location=marks.location, count=marks.count)
    for ref in entry.column_rules:
        asset = project.assets[ref.asset]
        for name in (rule := asset.columns[ref.index]).names:
            message, location = f"The table holds the column `{name}`, which `{asset.id}` removes", f"column {name}"
            if tally.has(rule.records, name):
                yield finding("policy.restricted_column", entry.path, f"{message}.", location=location)
            elif holder := tally.in_text.get(name):
                message += f", inside the text of `{holder}`."
                remedy = f"Remove all of `{holder}`, or save the table as JSON Lines with `{holder}` as an object."
                yield finding("policy.restricted_column", entry.path, message, location=location, remedy=remedy)
    yield from unreached_findings(project, result)
    remnant = "policy.parquet_remnant" if table_format(entry.path) is PARQUET else "policy.table_remnant"
    yield from (finding(remnant, entry.path, message) for message in tally.remnants)
    yield from encoding_doubts(project, result, finished=True)
