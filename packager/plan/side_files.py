"""What a rule on a table means for the files that belong to it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from packager.findings import Finding, finding
from packager.plan.types import Action, PlannedFile, Reason
from packager.tables.side_files import database_of, datasets_note, is_unsettled

_JOURNAL = Reason("the journal of a filtered database")


def with_side_files(files: Sequence[PlannedFile]) -> tuple[list[PlannedFile], list[Finding]]:
    """A journal holds earlier pages, so it stays behind. A rule on a saved dataset's folder means its Arrow files."""
    ruled = {entry.path: entry for entry in files if entry.row_rules or entry.column_rules}
    changed, findings = dict[str, PlannedFile](), []
    for entry in files if ruled else ():
        if database_of(entry.path) in ruled and not entry.assets:
            changed[entry.path] = replace(entry, action=Action.EXCLUDE, reason=_JOURNAL, row_rules=(), column_rules=())
        elif entry.path in ruled and entry.size and datasets_note(entry.file, entry.path):
            action = Action.SHIP if entry.ships else entry.action
            changed[entry.path] = replace(entry, action=action, row_rules=(), column_rules=())
    for entry in ruled.values():
        for ending in ("-wal", "-journal") if database_of(entry.path + "-wal") else ():
            with suppress(OSError):
                if is_unsettled(entry.file + ending):
                    message = f"Changes to the database may still lie in its `{ending}` file."
                    findings.append(finding("policy.open_database", entry.path, message))
    return [changed.get(entry.path, entry) for entry in files], findings
