"""What a build would do. Nothing is written."""

import os
import unicodedata
from functools import partial
from pathlib import Path

from packager.anonymize.renames import with_anonymous_paths
from packager.benchmark import reserved_paths
from packager.core.wording import counted
from packager.findings import did_you_mean, usage_error
from packager.plan import Action, Plan, PlannedFile, make_plan
from packager.registry.load import load_project
from packager.registry.project import Project
from packager.report import Report
from packager.runtime.options import Options
from packager.stage import count_rows
from packager.stage.following import followed_plan
from packager.stage.summary import plan_details
from packager.tables import TableError, open_table, table_format


def preview(root: Path, why: str | None, options: Options) -> Report:
    """With `why`, only that file or folder is listed."""
    project = load_project(root)
    with options.workers(project.policy.limits) as workers:
        project, plan = followed_plan(project, partial(make_plan, reserved=reserved_paths(project)), workers)
        shown = plan if why is None else _narrowed(plan, project, why)
        unfiltered = [entry for entry in shown.files if entry.action is Action.SHIP and table_format(entry.path)]
        accounted = count_rows(project, plan, workers)
        counts = workers.map(partial(_rows, project), unfiltered, label="Counting rows", size=lambda entry: entry.size)
        rows = {entry.path: count for entry, count in zip(unfiltered, counts, strict=True) if count is not None}
    renamed = sum(bool(entry.renamed_from) for entry in with_anonymous_paths(project, shown)[1].files)
    notes = (f"`anonymize` gives {counted(renamed, 'file')} another name in the bundle.",) if renamed else ()
    return Report(
        (*plan.findings, *accounted.findings), notes=notes, details=plan_details(shown, accounted.table_stats, rows)
    )


def _rows(project: Project, entry: PlannedFile) -> int | None:
    encoding, limits = project.encoding_of(entry.path), project.policy.limits
    try:
        with open_table(entry.source, entry.path, encoding=encoding, limits=limits) as table:
            return sum(block.count for block in table.blocks())
    except (TableError, OSError):
        # No rule filters it, so it ships as it is; the build says whether it can be described.
        return None


def _narrowed(plan: Plan, project: Project, why: str) -> Plan:
    """The path may be relative to the source, or to the folder in which the command runs."""
    absolute = Path(os.path.abspath(why))  # noqa: PTH100
    absolute = absolute.parent.resolve() / absolute.name
    spellings = [Path(why)]
    if absolute.is_relative_to(project.source):
        spellings.append(absolute.relative_to(project.source))
    for spelling in spellings:
        path = unicodedata.normalize("NFC", spelling.as_posix())
        files = [
            entry
            for entry in plan.files
            if entry.path == path
            or entry.path.startswith(path + "/")
            or (entry.path.endswith("/") and path.startswith(entry.path))
        ]
        if files:
            return Plan(tuple(files))
    hint = did_you_mean(why, (entry.path for entry in plan.files[:20000]))
    raise usage_error("usage.path", why, f"The source holds no such file.{hint}")
