"""Validates a bundle's Croissant file, unless one with the same paths and the same bytes in what it reads passed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from packager.core import layout
from packager.core.listing import Listed, Node, listing
from packager.findings import finding
from packager.report import Report
from packager.runtime.cache import Cache, is_settled, memoize
from packager.runtime.cache.keys import Unkeyed
from packager.runtime.workers import Workers
from packager.validation import validate_file
from packager.validation.inputs import paths_read


@dataclass(frozen=True)
class _Bundle(Unkeyed):
    root: Path
    entries: Sequence[Listed]


class _Content(NamedTuple):
    paths: str
    sha256s: dict[str, str]
    """Of the files that are read."""


class _Outcome(NamedTuple):
    report: Report
    is_sound: bool


def validated(
    root: Path,
    entries: Sequence[Listed],
    sha256s: Mapping[str, str],
    venue: str,
    full_load: bool,
    workers: Workers,
    cache: Cache,
) -> Report:
    """`sha256s` are those of the listed files that could be read."""
    croissant = root / layout.CROISSANT
    if not (any(entry.path == layout.CROISSANT for entry in entries) and croissant.is_file()):
        return Report((finding("manifest.missing", layout.CROISSANT, "The bundle has no Croissant file."),))
    is_plain = all(entry.path in sha256s or entry.node is Node.EMPTY_FOLDER for entry in entries)
    read = paths_read(croissant, sha256s) if is_plain else sha256s
    content = _Content(
        "\0".join(entry.path + "/" * (entry.path not in sha256s) for entry in entries),
        {path: sha256s[path] for path in sorted(read)},
    )
    validate = memoize(_validated, cache, lambda outcome: is_plain and outcome.is_sound)
    return validate([content], _Bundle(root, entries), venue, full_load, workers, cache)[0].report


def _validated(
    contents: Sequence[_Content], bundle: _Bundle, venue: str, full_load: bool, workers: Workers, cache: Cache
) -> list[_Outcome]:
    (content,), croissant = contents, bundle.root / layout.CROISSANT
    report = validate_file(
        croissant, venue=venue, full_load=full_load, workers=workers, digests=content.sha256s, cache=cache
    )
    has_passed = report.ok and is_settled(report.findings) and not workers.losses
    return [_Outcome(report, has_passed and listing(bundle.root) == bundle.entries)]
