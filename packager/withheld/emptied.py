"""Notices a registry that has lost its assets. With none, nothing is withheld and nothing is searched for."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from packager.core import layout
from packager.core.wording import listed
from packager.findings import Finding, Severity
from packager.registry.project import Project


class _Table(msgspec.Struct):
    rows_withheld: int = 0
    columns_removed: int = 0


class _Asset(msgspec.Struct):
    id: str
    files_withheld: int = 0
    tables: tuple[_Table, ...] = ()

    @property
    def withheld_any(self) -> bool:
        return bool(self.files_withheld or any(table.rows_withheld or table.columns_removed for table in self.tables))


class _Registry(msgspec.Struct):
    assets: tuple[_Asset, ...] = ()


def lost_assets(project: Project, *bundles: Path) -> Iterator[Finding]:
    """Holds the registry against what earlier bundles say that they withheld."""
    fault = project.places["restricted_assets"].fault
    restricts = any(asset.paths or asset.reference or asset.rows or asset.columns for asset in project.assets)
    declared = {asset.id for asset in project.assets}
    for bundle in dict.fromkeys(bundles):
        earlier = _assets_of(bundle)
        withheld = [f"`{asset.id}`" for asset in earlier if asset.withheld_any]
        if withheld and not restricts:
            message = f"The registry withholds nothing, and the bundle in {bundle} withheld data of {listed(withheld)}."
            yield fault("registry.emptied", (), message)
            return
        if gone := [f"`{asset.id}`" for asset in earlier if asset.id not in declared]:
            message = f"The bundle in {bundle} names {listed(gone)}, which the registry no longer declares."
            remedy = "Restore the asset, unless you renamed it or its data may now be shared."
            yield fault("registry.emptied", ("assets",), message, remedy=remedy, severity=Severity.WARNING)
            return


def _assets_of(bundle: Path) -> tuple[_Asset, ...]:
    try:
        return msgspec.json.decode((bundle / layout.ASSET_REGISTRY).read_bytes(), type=_Registry).assets
    except (OSError, ValueError):
        return ()
