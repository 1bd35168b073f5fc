"""What became of the rows and columns of each table that ships."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class AssetShare:
    """What one asset takes out of one table. A row that two assets withhold is in both shares."""

    asset: int
    """An index into `project.assets`."""
    withheld: int
    missing: int
    """Those of `withheld` that are withheld only because a tested value is missing."""
    columns: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class TableStats:
    """`rows_in` is `kept + withheld`, and a row counts once however many assets withhold it."""

    path: str
    rows_in: int
    kept: int
    withheld: int
    missing: int
    """Those of `withheld` that are withheld only because a tested value is missing."""
    columns: tuple[str, ...]
    """The removed columns, as the registry spells them."""
    shares: tuple[AssetShare, ...]


@dataclass(frozen=True, slots=True)
class AssetAccount:
    """One asset's shares, summed over the tables that its rules name."""

    asset: int
    tables: int
    rows_in: int
    kept: int
    """The rows that this asset does not withhold; another asset may."""
    withheld: int
    missing: int
    columns: tuple[str, ...]


def asset_account(accounts: Iterable[TableStats], asset: int) -> AssetAccount:
    shares = [(table, share) for table in accounts for share in table.shares if share.asset == asset]
    rows_in = sum(table.rows_in for table, _ in shares)
    withheld = sum(share.withheld for _, share in shares)
    missing = sum(share.missing for _, share in shares)
    columns = tuple(dict.fromkeys(column for _, share in shares for column in share.columns))
    return AssetAccount(asset, len(shares), rows_in, rows_in - withheld, withheld, missing, columns)
