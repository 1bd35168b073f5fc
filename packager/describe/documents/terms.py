"""Holds the user's own LICENSE against the licence that the metadata states."""

import re
from collections.abc import Iterator
from pathlib import Path

from packager.catalog.licenses import License, licenses
from packager.core import layout
from packager.findings import Finding, finding
from packager.registry.project import Project


def license_findings(project: Project, file: Path) -> Iterator[Finding]:
    stated = project.release.terms
    if not file.exists():
        if not stated.url:
            message = f"`{stated.name}` is no SPDX id that we know, and nothing tells reviewers its terms."
            yield project.places["release"].fault("policy.license_terms", ("license",), message)
        return
    text = _words(file.read_text("utf-8", errors="replace"))
    other = next((entry for entry in licenses().values() if _names(text[:300], entry)), None)
    if other and not _names(text, stated):
        message = f"This reads as the {other.name}, and release.yaml says {stated.name}."
        yield finding("policy.license_mismatch", layout.LICENSE, message)


def _words(text: str) -> str:
    return f" {' '.join(re.findall('[a-z0-9]+', text.lower().replace('version', '')))} "


def _names(text: str, entry: License) -> bool:
    title = re.sub(r"^Creative Commons | only$| or later$", "", entry.name)
    return any(_words(name) in text for name in (title, entry.spdx) if name)
