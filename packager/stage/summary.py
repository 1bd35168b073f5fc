"""A plan as JSON values, for reports."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NotRequired, TypedDict

from packager.plan.types import Plan

if TYPE_CHECKING:
    from packager.stage.filter_stats import TableStats


class FileDetails(TypedDict):
    path: str
    action: str
    size: int
    rule: str
    rule_file: str
    rule_line: int
    renamed_from: NotRequired[str]
    rows: NotRequired[int]
    rows_kept: NotRequired[int]
    rows_withheld: NotRequired[int]
    rows_withheld_for_missing_value: NotRequired[int]
    columns_removed: NotRequired[list[str]]


def plan_details(
    plan: Plan, accounts: Iterable["TableStats"], rows: Mapping[str, int] | None = None
) -> dict[str, object]:
    """`rows` counts the tables that no rule filters."""
    filtered = {account.path: account for account in accounts}
    files = []
    for entry in plan.files:
        details: FileDetails = {
            "path": entry.path,
            "action": entry.action.value,
            "size": entry.size,
            "rule": entry.reason.text,
            "rule_file": entry.reason.file,
            "rule_line": entry.reason.line,
        }
        if entry.renamed_from:
            details["renamed_from"] = entry.renamed_from
        if account := filtered.get(entry.path):
            details["rows"] = account.rows_in
            details["rows_kept"] = account.kept
            details["rows_withheld"] = account.withheld
            details["rows_withheld_for_missing_value"] = account.missing
            details["columns_removed"] = list(account.columns)
        elif rows and entry.path in rows:
            details["rows"] = rows[entry.path]
        files.append(details)
    return {"files": files}
