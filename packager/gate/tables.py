"""The gate's own reading of a finished bundle's rows, once for both the row policy and small counts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from packager.findings import Finding, finding
from packager.gate.row_policy import absent_lists, leftovers, rules_for
from packager.gate.small_counts import Counted, counted, counter, rules_of, unmatched_rules
from packager.plan.types import Action, PlannedFile, Reason
from packager.registry.policy import MinCellCount
from packager.registry.project import Project
from packager.runtime.cache import Cache, is_settled, memoize
from packager.runtime.workers import Workers
from packager.stage.row_filter import CompiledRules
from packager.stage.rule_inputs import RuleInputs, rule_inputs
from packager.stage.scan import Filtering
from packager.tables.side_files import database_of, datasets_note


@dataclass(frozen=True)
class _Checked:
    left: list[Finding]
    counted: Counted


def table_findings(
    project: Project,
    root: Path,
    paths: Sequence[str],
    workers: Workers,
    *,
    generated: Collection[str] = (),
    omitted: Collection[str] = (),
    without_data: bool = False,
    cache: Cache | None = None,
) -> list[Finding]:
    """No row rule applies to `generated` files. `omitted` are those of the full bundle that a sample lacks."""
    counting, entries = project.policy.min_cell_count, []
    for path in paths:
        rules = rules_for(project, path)
        if any(rules) and (path in generated or datasets_note(root / path, path)):
            rules = (), ()
        if (any(rules) or rules_of(counting, path)) and (file := root / path).is_file():
            entries.append(PlannedFile(path, str(file), file.stat().st_size, Action.FILTER, Reason(""), (), *rules))
    check = memoize(_checked, cache or Cache(), lambda table: is_settled([*table.left, *table.counted.findings]))
    tables = check(entries, rule_inputs(project, repairing=False), counting, workers)
    ruled = {entry.path for entry in entries if entry.row_rules or entry.column_rules}
    message = "This is a journal of a filtered database, and holds its pages as they were."
    found = (
        *(finding("policy.table_remnant", path, message) for path in paths if database_of(path) in ruled),
        *absent_lists(project, entries, without_data=without_data),
        *(item for table in tables for item in table.left),
        *(item for table in tables for item in table.counted.findings),
        *unmatched_rules(project, paths, omitted, [table.counted for table in tables]),
    )
    return list(dict.fromkeys(found))


def _checked(
    entries: Sequence[PlannedFile], inputs: RuleInputs, counting: Sequence[MinCellCount], workers: Workers
) -> list[_Checked]:
    named = [name for rule in counting for name in rule.columns]
    scan = Filtering(CompiledRules(inputs.project, finished=True), follow=partial(counter, counting), expected=named)
    return [
        _Checked(list(leftovers(inputs.project, result)), counted(counting, result))
        for result in scan.results(entries, workers, "Checking rows")
    ]
