"""Turns a plan into the payload: rows and columns filtered, metadata repaired, and counts of what was removed."""

from packager.stage.filter_stats import AssetAccount, AssetShare, TableStats, asset_account
from packager.stage.payload import Staged, count_rows, stage_payload
from packager.stage.row_filter import JudgedRow, judged_rows, removing_assets

__all__ = [
    "AssetAccount",
    "AssetShare",
    "JudgedRow",
    "Staged",
    "TableStats",
    "asset_account",
    "count_rows",
    "judged_rows",
    "removing_assets",
    "stage_payload",
]
