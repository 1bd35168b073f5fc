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
from packager.runtime.cache import Cache, memoize

_NEVER_SHIP = ("registries/", "release/")


def path_findings(
    project: Project, entries: Sequence[Listed], generated: Collection[str], cache: Cache | None = None
) -> Iterator[Finding]:
    present = [entry for entry in entries if entry.node is not Node.EMPTY_FOLDER]
    paths = "\0".join(entry.path for entry in present)
    never = _NEVER_SHIP if project.source == project.root else ()
    yield from memoize(_by_paths, cache or Cache(), lambda _: True)([paths], project, sorted(generated), never)[0]
    for entry in present:
        if entry.node is Node.LINK:
            yield finding("policy.link", entry.path, "A bundle holds no link.", remedy="Put the file itself there.")
        else:
            yield from pointer_findings(entry.path, entry.file, entry.size)


def _by_paths(
    listings: Sequence[str], project: Project, generated: Sequence[str], never: tuple[str, ...]
) -> list[list[Finding]]:
    """Each listing is one text, which is quick to make a key of."""
    return [list(_refused(project, paths.split("\0") if paths else [], set(generated), never)) for paths in listings]


def _refused(
    project: Project, paths: Sequence[str], generated: Collection[str], never: tuple[str, ...]
) -> Iterator[Finding]:
    selection = Selection(project)
    yield from name_findings(paths)
    for stored in paths:
        if (path := unicodedata.normalize("NFC", stored)) in generated:
            continue
        action, reason, *_ = selection.decide(path)
        if action is Action.WITHHOLD:
            yield finding("policy.restricted_path", stored, f"This path is withheld ({reason.text}).")
        elif action is Action.EXCLUDE or path.startswith(never):
            cause = reason.text if action is Action.EXCLUDE else "the project's own folder"
            yield finding("policy.not_included", stored, f"This file may not ship ({cause}).")
