"""Checks anyone's Croissant file, and the local files that it names. Nothing is fetched."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from packager.catalog.venues import Venue, venues
from packager.findings import did_you_mean, usage_error
from packager.report import Report
from packager.runtime.cache import Cache
from packager.runtime.workers import Workers
from packager.validation.document import Document, quoted
from packager.validation.files import SearchPaths
from packager.validation.metadata import metadata_faults, venue_notes
from packager.validation.parsing import Parsed, parse
from packager.validation.rai import rai_faults

if TYPE_CHECKING:
    from packager.validation.run import Options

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
    try_fix: bool = False,
) -> Report:
    """`data` holds copies of remote files. `digests` are SHA-256 digests already taken, by relative path.

    With `try_fix`, each remedy says if `fix_file` would apply it.
    """
    rules, where = _venue(venue), _search_paths(croissant, data)
    parsed = parse(croissant)
    # mlcroissant takes most of a second to import.
    from packager.validation.run import Options

    options = Options(where, workers, full_load, digests or {}, cache=cache or Cache())
    report = _validate(parsed, rules, options)
    return _with_promises(report, croissant, rules, options) if try_fix else report


def fix_file(
    croissant: Path, out: Path, *, venue: str = "", data: Path | None = None, full_load: bool = False, workers: Workers
) -> Report:
    """Write a corrected copy to `out`, and validate it. `details["changes"]` lists what was changed."""
    from packager.validation.fix import write_fixed
    from packager.validation.run import Options

    rules, options = _venue(venue), Options(_search_paths(croissant, data), workers, full_load)
    document, findings = parse(croissant, lenient=True)
    if document is None:
        return Report(tuple(findings), notes=("Nothing was written.",), details={"changes": []})
    written = write_fixed(document, findings, croissant, out, options.where, workers, options.hashed)
    return written + _validate(parse(out), rules, options)


def load_as_checker(document: dict[str, Any], mapping: Mapping[str, Path], *, workers: Workers | None = None) -> Report:
    """Load a parsed document, which has no folder, as the NeurIPS checker does. `mapping` stands in for downloads."""
    from packager.validation.run import Options, check_document

    options = Options(SearchPaths(mapping=mapping), workers or Workers(), as_checker=True)
    return check_document(Document(document, "croissant.json"), options)


def _validate(parsed: Parsed, venue: Venue | None, options: "Options") -> Report:
    from packager.validation.run import check_document

    document, findings = parsed
    if document is None:
        return Report(tuple(findings))
    answers = (*metadata_faults(document, venue), *rai_faults(document, venue))
    loading = check_document(document, options)
    return Report(tuple(findings)) + loading + Report(answers, notes=tuple(venue_notes(document, venue)))


def _with_promises(report: Report, croissant: Path, venue: Venue | None, options: "Options") -> Report:
    from packager.validation.fix import Mending
    from packager.validation.fix.promises import is_worth_a_trial, promised

    if not is_worth_a_trial(report.findings):
        return report
    document, faults = parse(croissant, lenient=True)
    if document is None:
        return report
    try:
        mending = Mending(document, options.where, options.workers, options.hashed)
    except OSError:  # A file that the check itself did not need to read.
        return report
    if not (mending.changes or faults):
        return report
    after = _validate(Parsed(mending.outline.document, []), venue, options)
    return replace(report, findings=promised(report.findings, after.findings))


def _venue(name: str) -> Venue | None:
    if name and name not in venues():
        message = f"{quoted(name)} is no venue that we know.{did_you_mean(name, venues())}"
        raise usage_error("usage.option", "", message, remedy=f"Use one of {', '.join(venues())}.")
    return venues().get(name)


def _search_paths(croissant: Path, data: Path | None) -> SearchPaths:
    if data and not data.is_dir():
        raise usage_error("usage.path", data.name, f"`--data` names {quoted(data.name)}, which is no folder.")
    return SearchPaths(croissant.absolute().parent, data)
