"""The parts of the gate that need no project: anyone can run them on a download."""

from pathlib import Path

from packager.core import layout
from packager.core.limits import Limits
from packager.core.wording import counted
from packager.findings import usage_error
from packager.manifest.unpack import open_bundle
from packager.manifest.verify import verify_download
from packager.report import Report
from packager.runtime.options import Options


def verify_bundle(bundle: Path, options: Options) -> Report:
    with open_bundle(bundle, Limits()) as opened:
        findings, read = verify_download(opened.root, options.cores)
    report = Report((*opened.findings, *findings))
    return report + Report(notes=(f"All {counted(read, 'file')} are as they were sealed.",) if report.ok else ())


def validate_croissant(
    croissant: Path, venue: str, data: Path | None, options: Options, *, fix_to: Path | None = None
) -> Report:
    from packager import validation

    file = croissant / layout.CROISSANT if croissant.is_dir() else croissant
    if not file.is_file():
        raise usage_error("usage.path", str(file), "There is no such file.")
    with options.workers(Limits()) as workers:
        if fix_to:
            return validation.fix_file(
                file, fix_to, venue=venue, data=data, full_load=options.full_load, workers=workers
            )
        return validation.validate_file(
            file, venue=venue, data=data, full_load=options.full_load, workers=workers, try_fix=True
        )
