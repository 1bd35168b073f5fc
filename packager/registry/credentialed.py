"""The project as it stands for readers who hold one asset's agreement."""

from dataclasses import replace

from msgspec import structs

from packager.findings import did_you_mean, usage_error
from packager.registry.assets import CredentialedAsset
from packager.registry.project import Project

_WITHHOLDING_FILES = ("paths", "credentialed_paths", "reference", "may_be_empty")
_PUBLIC = ("id", "source", "description", "license", "url", "access", "provenance")


def require_asset(project: Project, asset_id: str) -> None:
    ids = [asset.id for asset in project.assets]
    if asset_id not in ids:
        message = f"`{asset_id}` is no asset of this project.{did_you_mean(asset_id, ids)}"
        raise usage_error("usage.option", "", message, remedy=f"Name one of: {', '.join(ids) or 'there is none'}.")


def for_credentialed(project: Project, asset_id: str) -> Project:
    """The asset keeps its files, and those that its rows named. All that concerns its rows and words is left out."""
    assets = tuple(
        CredentialedAsset(**{key: getattr(asset, key) for key in (*_PUBLIC, *_WITHHOLDING_FILES)})
        if asset.id == asset_id
        else asset
        for asset in project.assets
    )
    return replace(project, restricted_assets=structs.replace(project.restricted_assets, assets=assets))
