"""Holds a finished bundle's paths against the policy."""

import unicodedata
from collections.abc import Collection, Iterator, Sequence

from packager.core.listing import Listed, Node
from packager.findings import Finding, finding
from packager.plan import Action
from packager.plan.names import name_findings
from packager.plan.pointers import pointer_findings
from packager.plan.selection import Selection
from packager.registry.project import Project

_NEVER_SHIP = ("registries/", "release/")


def path_findings(project: Project, entries: Sequence[Listed], generated: Collection[str]) -> Iterator[Finding]:
    selection = Selection(project)
    never = _NEVER_SHIP if project.source == project.root else ()
    present = [entry for entry in entries if entry.node is not Node.EMPTY_FOLDER]
    yield from name_findings(entry.path for entry in present)
    for entry in present:
        path = unicodedata.normalize("NFC", entry.path)
        if entry.node is Node.LINK:
            yield finding("policy.link", entry.path, "A bundle holds no link.", remedy="Put the file itself there.")
        else:
            yield from pointer_findings(entry.path, entry.file, entry.size)
        if path in generated:
            continue
        action, reason, *_ = selection.decide(path)
        if action is Action.WITHHOLD:
            yield finding("policy.restricted_path", entry.path, f"This path is withheld ({reason.text}).")
        elif action is Action.EXCLUDE or path.startswith(never):
            cause = reason.text if action is Action.EXCLUDE else "the project's own folder"
            yield finding("policy.not_included", entry.path, f"This file may not ship ({cause}).")
