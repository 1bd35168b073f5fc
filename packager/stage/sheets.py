"""Decides about a sheet, or one table of several in a file, that lacks a column of its rule."""

from collections.abc import Sequence

from packager.findings import did_you_mean
from packager.stage.records import as_key
from packager.tables import Block, Table, TableError
from packager.tables.columns import name_key, shown
from packager.tables.registry import SQLITE


def is_about_something_else(table: Table, block: Block, columns: Sequence[str], *, is_tested: bool) -> bool:
    """Notes and settings are, and ship as they are. Raises `TableError` for a part that looks like the rule's own."""
    # A sheet's only line is taken for its header, and may be a row.
    if block.part not in table.parts or (not block.count and table.format is SQLITE):
        return False
    lacking = [column for column in columns if not block.has(column) and table.has(column)]
    if not lacking:
        return False
    own = _named(table.parts[block.part])
    parts = {part: _named(names) for part, names in table.parts.items()}
    ruled = {part: names for part, names in parts.items() if name_key(lacking[0]) in names}
    # With a shared column its rows may be linked. An equally wide sheet may spell the header otherwise, or have none.
    is_alike = any(
        (is_tested and names & own) or (len(names) == len(own) and (names & own or table.format is not SQLITE))
        for names in ruled.values()
    )
    if is_alike or (is_tested and (len(lacking) < len(columns) or block.part in table.searches)):
        suggestion = did_you_mean(lacking[0], map(shown, table.parts[block.part]))
        raise TableError(
            f"The {block.part} has no column `{lacking[0]}`, and looks related to those that have it.{suggestion}",
            block.part,
            "policy.unmatched_column",
            f"Give it the column, or give the rule `{as_key(table.paths[part] for part in ruled)}`. "
            "Rows that refer to withheld ones need a rule of their own, with `in_withheld`.",
        )
    return block.count > 0


def _named(columns: Sequence[str]) -> set[str]:
    return {name_key(name) for name in columns if not name.startswith("Unnamed: ")}
