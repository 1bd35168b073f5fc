"""What the gate asks of a credentialed bundle, and what it lets pass there."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from packager.catalog.sources import sources_with
from packager.core import layout
from packager.findings import Finding, finding
from packager.registry.project import Project


def notice_findings(project: Project, root: Path) -> Iterator[Finding]:
    """Without its notice, nothing but the project could tell the bundle from the public one."""
    if (asset := project.credentialed) and layout.credentialed_asset(root) != asset.id:
        message = f"Its first line does not say that it is the credentialed bundle of `{asset.id}`."
        remedy = f"Give the bundle that `packager build --credentialed {asset.id}` wrote, or leave the option out."
        yield finding("policy.readme", layout.CARD, message, remedy=remedy)


def without_own(findings: Iterable[Finding], project: Project) -> list[Finding]:
    """Its own notice, and the shapes of its source's ids."""
    if not (asset := project.credentialed):
        return list(findings)
    known = sources_with(project.restricted_assets.sources)
    names = [known[name].name for name in (asset.source, *known[asset.source].ids_of)] if asset.source else []

    def is_own(item: Finding) -> bool:
        if item.rule == "restricted.credentialed":
            return item.match == asset.id
        return item.rule in ("restricted.id_shape", "restricted.possible_id") and item.origin in names

    return [item for item in findings if not is_own(item)]
