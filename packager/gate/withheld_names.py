"""The names of withheld files where the list of a bundle's paths does not show them."""

import os
import re
from collections.abc import Iterable, Iterator

from packager.core.patterns import folded, tails_of
from packager.findings import Finding, Severity, finding
from packager.gate.sources import public_values
from packager.plan import Action
from packager.plan.selection import Selection
from packager.registry.project import Project
from packager.report import Coverage
from packager.withheld.inventory import located

_ADDRESS = re.compile(r"\w+://\S+")
_PATH = re.compile(r"[\w~./\\-]*(?:[/\\][\w.-]*|\w\.[A-Za-z]\w{1,7})")


def member_findings(project: Project, read: Iterable[Coverage]) -> Iterator[Finding]:
    """Files that withheld rows name and that the source has only inside an archive, where no copy is known."""
    unfound = project.followed.unfound
    for path in (entry.path for entry in read if "!/" in entry.path) if unfound else ():
        if any(tail in unfound for tail in tails_of(folded(path.replace("!/", "/")))):
            remedy = "Unpack the archive in the source, or withhold it under `paths`."
            yield finding("policy.restricted_path", path, "A withheld row names this file.", remedy=remedy)


def _normal(path: str) -> str:
    return folded(path).replace("\\", "/").removeprefix("./").rstrip("/")


def typed_path_findings(project: Project) -> Iterator[Finding]:
    """Withheld paths in the registries' sentences, which the generated files repeat."""
    selection = Selection(project)
    references = [_normal(folder) + "/" for asset in project.assets for folder in asset.reference]

    def is_withheld(path: str) -> bool:
        in_reference = any((_normal(path) + "/").startswith(folder) for folder in references)
        return in_reference or any(selection.decide(path + end).action is Action.WITHHOLD for end in ("", "/"))

    inputs = (file for split in (project.splits.splits if project.splits else ()) for file in split.files)
    names = {_normal(file).rpartition("/")[2] for file in inputs if is_withheld(file)}

    def is_named(path: str) -> bool:
        """`images/labels` in a sentence is no path, even where `images/` is withheld."""
        is_path = ("/" in path and "." in path.rpartition("/")[2]) or os.path.lexists(located(project.source, path))
        return _normal(path) in names or (is_path and is_withheld(path.removeprefix("./")))

    for place, text in public_values(project) if project.assets else ():
        is_prose = " " in text.strip() or place.location.endswith(".purpose")
        paths = (path.replace("\\", "/").rstrip(".") for path in _PATH.findall(_ADDRESS.sub("", text)) if is_prose)
        for path in dict.fromkeys(filter(is_named, paths)):
            # The way to get access may well name the source's own files.
            severity = Severity.WARNING if place.location.endswith(".access") else None
            message = f"This text ships, and it names the withheld path `{path}`."
            yield finding("restricted.typed_path", place.path, message, location=place.location, severity=severity)
