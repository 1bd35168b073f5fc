"""Turns a plan into the payload: rows and columns filtered, metadata repaired, and counts of what was removed."""

from packager.stage.filter_stats import AssetShare, TableStats
from packager.stage.payload import Staged, count_rows, stage_payload

__all__ = ["AssetShare", "Staged", "TableStats", "count_rows", "stage_payload"]
