"""What the bundle says of the restricted assets: descriptions, counts and the way to access, and nothing else."""

import gzip
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from packager.core import hashing
from packager.findings import Finding, did_you_mean
from packager.plan.types import Action, Plan, PlannedFile, Reason
from packager.registry.assets import Asset
from packager.registry.project import Project
from packager.stage import AssetShare, TableStats
from packager.stage.row_filter import CompiledRules, RowFilter
from packager.tables import TableError
from packager.tables.scan import scan_table
from packager.withheld.inventory import located

FEWEST_DIGESTED_ROWS = 20
"""With fewer unknown rows, a table's hash comes close to the hash of a row."""


def public_registry(project: Project, plan: Plan, accounts: Sequence[TableStats]) -> dict[str, Any]:
    files = Counter(index for entry in plan.withheld for index in entry.assets)
    shared = Counter(index for entry in plan.withheld if len(entry.assets) > 1 for index in entry.assets)
    assets = []
    for index, asset in enumerate(project.assets):
        shares = [(table, share) for table in accounts for share in table.shares if share.asset == index]
        assets.append(
            {
                "id": asset.id,
                "description": asset.description,
                "license": asset.license,
                "url": asset.url,
                "access": asset.access,
                "source": asset.source,
                "provenance": asset.provenance,
                "files_withheld": files[index],
                "files_withheld_by_other_assets_too": shared[index],
                "tables": [_table(table, share) for table, share in shares],
                "digests": list(_digests(project, plan, index)),
            }
        )
    return {"format": 1, "assets": assets}


def _table(table: TableStats, share: AssetShare) -> dict[str, Any]:
    """`rows_kept` are the rows that ship, so `rows_withheld` includes those that only other assets withhold."""
    return {
        "path": table.path,
        "rows_in": table.rows_in,
        "rows_kept": table.kept,
        "rows_withheld": table.withheld,
        "rows_withheld_by_this_asset": share.withheld,
        "rows_withheld_for_missing_value": table.missing,
        "columns_removed": len(share.columns),
    }


def _digested(project: Project, plan: Plan, index: int, path: str) -> PlannedFile | None:
    """The table that a digest names, if the asset withholds any of its rows."""
    path = unicodedata.normalize("NFC", path).removeprefix("./")
    for entry in plan.files:
        if entry.path == path:
            return entry if index in (*entry.assets, *(ref.asset for ref in entry.row_rules)) else None
    file = located(project.source, path).resolve()
    if file.is_file() and _in_reference(project, project.assets[index], file):
        return PlannedFile(path, str(file), file.stat().st_size, Action.WITHHOLD, Reason("reference"), (index,))
    return None


def _in_reference(project: Project, asset: Asset, file: Path) -> bool:
    return any(file.is_relative_to(located(project.source, folder).resolve()) for folder in asset.reference)


def _rows(project: Project, entry: PlannedFile) -> tuple[int, int]:
    """How many rows the table has, and how many of them are withheld."""
    rules = CompiledRules(project)
    with rules.open(entry) as table:
        rows = scan_table(table, [row_filter := RowFilter(rules, entry, table)])
    return rows, rows if entry.assets else row_filter.tally.withheld


def _digests(project: Project, plan: Plan, index: int) -> Iterator[dict[str, Any]]:
    """Those that cannot be given are left out here, and `digest_findings` stops the build."""
    for digest in project.assets[index].digests:
        if (entry := _digested(project, plan, index, digest.file)) is None:
            continue
        try:
            rows, withheld = _rows(project, entry)
        except (TableError, OSError):
            continue
        if withheld >= FEWEST_DIGESTED_ROWS:
            # A gzip file holds the time at which it was made, so no rebuilt copy would have its hash.
            with entry.source.open("rb") as stream:
                packed = stream.peek(2).startswith(b"\x1f\x8b")
                sha256 = hashing.digest(hashing.blocks_of(gzip.GzipFile(fileobj=stream) if packed else stream))
            yield {
                "name": digest.name,
                "rows": rows,
                "sha256": sha256,
                "of": "the unpacked file" if packed else "the file",
            }


def digest_findings(project: Project, plan: Plan, *, skip: Collection[int]) -> Iterator[Finding]:
    fault = project.places["restricted_assets"].fault
    for index, asset in enumerate(project.assets):
        for number, digest in enumerate(() if index in skip else asset.digests):
            key = ("assets", index, "digests", number, "file")
            entry = _digested(project, plan, index, digest.file)
            if entry is None:
                near = did_you_mean(digest.file, (e.path for e in plan.files[:5000] if e.assets or e.row_rules))
                yield fault(
                    "policy.unmatched_rule", key, f"`{digest.file}` is no table that `{asset.id}` withholds.{near}"
                )
                continue
            try:
                withheld = _rows(project, entry)[1]
            except (TableError, OSError) as error:
                yield fault("policy.unmatched_rule", key, f"`{digest.file}` cannot be read as a table. {error}")
                continue
            if withheld < FEWEST_DIGESTED_ROWS:
                message = f"A digest needs {FEWEST_DIGESTED_ROWS} withheld rows, and `{digest.file}` has {withheld}."
                yield fault("restricted.small_digest", key, message)
