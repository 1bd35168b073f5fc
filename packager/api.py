"""The public functions. Each returns its report, prints nothing, and raises nothing for a user's mistake."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from packager.findings import Finding, Severity
from packager.report import Report
from packager.runtime.failures import reported
from packager.runtime.options import Options

__all__ = ["Finding", "Report", "Severity", "build", "check", "scan", "validate", "verify"]

StrPath = str | PathLike[str]


def build(
    project: StrPath = ".",
    *,
    out: StrPath | None = None,
    camera_ready: bool = False,
    full_load: bool = False,
    ocr: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
    credentialed: str = "",
) -> Report:
    """Builds the project's bundle, and moves it to `out` only if the gate passes it.

    `report.details["bundle"]` is the folder that was written.
    """
    from packager.pipeline import build_bundle

    options = Options(
        jobs=jobs,
        ocr=ocr,
        full_load=full_load,
        camera_ready=camera_ready,
        scheduler=scheduler,
        cache=cache,
        credentialed=credentialed,
    )
    return reported(lambda: build_bundle(Path(project), _optional(out), options))


def check(
    bundle: StrPath,
    *,
    project: StrPath,
    camera_ready: bool = False,
    without_data: bool = False,
    full_load: bool = False,
    ocr: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
    credentialed: str = "",
) -> Report:
    """Runs the whole gate on a folder or zip, however it was made."""
    from packager.pipeline import check_bundle

    options = Options(
        jobs=jobs,
        ocr=ocr,
        full_load=full_load,
        camera_ready=camera_ready,
        without_data=without_data,
        scheduler=scheduler,
        cache=cache,
        credentialed=credentialed,
    )
    return reported(lambda: check_bundle(Path(bundle), Path(project), options))


def scan(
    path: StrPath,
    *,
    identity: StrPath | None = None,
    terms: Iterable[str] = (),
    from_git: bool = False,
    generic_only: bool = False,
    ocr: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Report:
    """Searches a file, folder or archive for identity, secrets and the id shapes of known restricted sources."""
    from packager.scanning import Sought, scan_paths

    sought = Sought(_optional(identity), (terms,) if isinstance(terms, str) else tuple(terms), from_git, generic_only)
    return reported(lambda: scan_paths([Path(path)], None, sought, Options(jobs=jobs, ocr=ocr, scheduler=scheduler)))


def validate(
    croissant: StrPath,
    *,
    venue: str | None = None,
    data: StrPath | None = None,
    full_load: bool = False,
    jobs: int | None = None,
) -> Report:
    """Validates anyone's Croissant file, and loads the local files that it names."""
    from packager.gate.standalone import validate_croissant

    options = Options(jobs=jobs, full_load=full_load)
    return reported(lambda: validate_croissant(Path(croissant), venue or "", _optional(data), options))


def verify(bundle: StrPath, *, jobs: int | None = None) -> Report:
    """Finds changed, missing and unlisted files in a folder or zip."""
    from packager.gate.standalone import verify_bundle

    return reported(lambda: verify_bundle(Path(bundle), Options(jobs=jobs)))


def _optional(path: StrPath | None) -> Path | None:
    return None if path is None else Path(path)
