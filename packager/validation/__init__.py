"""Checks anyone's Croissant file, and the local files that it names. Nothing is fetched."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from packager.catalog.venues import Venue, venues
from packager.findings import did_you_mean, usage_error
from packager.report import Report
from packager.runtime.cache import Cache
from packager.runtime.workers import Workers
from packager.validation.document import Document, quoted
from packager.validation.files import SearchPaths
from packager.validation.metadata import metadata_faults, venue_notes
from packager.validation.parsing import parse
from packager.validation.rai import rai_faults

__all__ = ["fix_file", "load_as_checker", "validate_file"]


def validate_file(
    croissant: Path,
    *,
    venue: str = "",
    data: Path | None = None,
    full_load: bool = False,
    workers: Workers,
    digests: Mapping[str, str] | None = None,
    cache: Cache | None = None,
) -> Report:
    """`data` holds copies of remote files. `digests` are SHA-256 digests already taken, by relative path."""
    where = _search_paths(croissant, data)
    return _validate(croissant, _venue(venue), where, full_load, workers, digests or {}, cache or Cache())


def fix_file(
    croissant: Path, out: Path, *, venue: str = "", data: Path | None = None, full_load: bool = False, workers: Workers
) -> Report:
    """Write a corrected copy to `out`, and validate it. `details["changes"]` lists what was changed."""
    from packager.validation.fix import write_fixed

    rules, where = _venue(venue), _search_paths(croissant, data)
    document, findings = parse(croissant)
    if document is None:
        return Report(tuple(findings), notes=("Nothing was written.",), details={"changes": []})
    written, digests = write_fixed(document, findings, croissant, out, where, workers)
    return written + _validate(out, rules, where, full_load, workers, digests, Cache())


def load_as_checker(document: dict[str, Any], mapping: Mapping[str, Path], *, workers: Workers | None = None) -> Report:
    """Load a parsed document, which has no folder, as the NeurIPS checker does. `mapping` stands in for downloads."""
    from packager.validation.run import Options, check_document

    options = Options(SearchPaths(mapping=mapping), workers or Workers(), as_checker=True)
    return check_document(Document(document, "croissant.json"), options)


def _validate(
    file: Path,
    venue: Venue | None,
    where: SearchPaths,
    full_load: bool,
    workers: Workers,
    digests: Mapping[str, str],
    cache: Cache,
) -> Report:
    document, findings = parse(file)
    if document is None:
        return Report(tuple(findings))
    # mlcroissant takes most of a second to import.
    from packager.validation.run import Options, check_document

    loading = check_document(document, Options(where, workers, full_load, digests, cache=cache))
    answers = (*metadata_faults(document, venue), *rai_faults(document, venue))
    return Report(tuple(findings)) + loading + Report(answers, notes=tuple(venue_notes(document, venue)))


def _venue(name: str) -> Venue | None:
    if name and name not in venues():
        message = f"{quoted(name)} is no venue that we know.{did_you_mean(name, venues())}"
        raise usage_error("usage.option", "", message, remedy=f"Use one of {', '.join(venues())}.")
    return venues().get(name)


def _search_paths(croissant: Path, data: Path | None) -> SearchPaths:
    if data and not data.is_dir():
        raise usage_error("usage.path", data.name, f"`--data` names {quoted(data.name)}, which is no folder.")
    return SearchPaths(croissant.absolute().parent, data)
