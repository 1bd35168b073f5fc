"""What became of the rows and columns of each table that ships."""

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
