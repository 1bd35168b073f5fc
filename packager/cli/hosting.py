"""Commands that take a bundle to its host."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, confirm

from packager.cli import flags
from packager.cli.flags import Format
from packager.export.request import SAMPLE_FILES, SAMPLE_ROWS, Request, Target, UploadHost

Account = Annotated[str, Option(help="Hosts: the anonymous account. Default: release.yaml's.")]
Contact = Annotated[str, Option(help="Hosts: an anonymous email address. Default: release.yaml's.")]
Endpoint = Annotated[str, Option(help="The address of another installation of the host.")]


def export(
    bundle: flags.Bundle,
    to: Annotated[Target, Option("--to", case_sensitive=False, help="The form to write.")],
    out: Annotated[Path, Option(help="A file for zip and openreview; a folder for the others.")],
    project: flags.ProjectOption = Path(),
    any_size: Annotated[bool, Option("--any-size", help="zip: it is not for the venue's form.")] = False,
    base_url: Annotated[str, Option(help="openreview: where the files download from. Default: `url`.")] = "",
    account: Account = "",
    contact: Contact = "",
    rows: Annotated[int, Option(min=1, help="sample: rows from each split of each table.")] = SAMPLE_ROWS,
    files: Annotated[int, Option(min=1, help="sample: other files of each kind in each top folder.")] = SAMPLE_FILES,
    seed: Annotated[int, Option(help="sample: the seed of the draw.")] = 0,
    stratify: Annotated[str, Option(help="sample: keep this column's values in proportion.")] = "",
    credentialed: flags.Credentialed = "",
    camera_ready: flags.CameraReady = False,
    full_load: flags.FullLoad = False,
    ocr: flags.Ocr = False,
    jobs: flags.Jobs = None,
    format: flags.FormatOption = Format.TEXT,
) -> None:
    """Gate a bundle, and write it as a venue or host takes it."""
    from dataclasses import replace

    from packager.cli.output import finish, run
    from packager.export.run import export_bundle
    from packager.runtime.options import Options

    request = Request(to, out, any_size, base_url, account, contact, rows, files, seed, stratify)
    options = Options(jobs=jobs, ocr=ocr, full_load=full_load, camera_ready=camera_ready, credentialed=credentialed)
    finish(run(lambda progress: export_bundle(bundle, project, request, replace(options, progress=progress))), format)


def upload(
    bundle: flags.Bundle,
    to: Annotated[UploadHost, Option("--to", case_sensitive=False, help="The host.")],
    project: flags.ProjectOption = Path(),
    endpoint: Endpoint = "",
    account: Account = "",
    contact: Contact = "",
    yes: Annotated[bool, Option("--yes", "-y", help="Delete stale files on the host without asking.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would be sent and deleted; change nothing.")] = False,
    camera_ready: flags.CameraReady = False,
    full_load: flags.FullLoad = False,
    ocr: flags.Ocr = False,
    jobs: flags.Jobs = None,
    format: flags.FormatOption = Format.TEXT,
) -> None:
    """Gate a bundle, send it as a private draft, and audit it."""
    from packager.cli.output import finish, run, say
    from packager.hosted.upload import Sending, upload_bundle
    from packager.render.common import printable
    from packager.runtime.options import Options

    def confirmed(paths: Sequence[str]) -> bool:
        say(["These will be deleted from the host:", *(f"  {printable(path)}" for path in paths)], err=True)
        return yes or (sys.stdin is not None and sys.stdin.isatty() and confirm("Delete them?", err=True))

    sending = Sending(to, endpoint, account, contact, dry_run)
    options = Options(jobs=jobs, ocr=ocr, full_load=full_load, camera_ready=camera_ready)
    finish(run(lambda progress: upload_bundle(bundle, project, sending, confirmed, options.showing(progress))), format)


def audit(
    address: Annotated[str, Argument(help="The link that reviewers get.")],
    project: flags.ProjectOption = Path(),
    host: Annotated[UploadHost | None, Option(case_sensitive=False, help="Default: told from the address.")] = None,
    endpoint: Endpoint = "",
    camera_ready: flags.CameraReady = False,
    full_load: flags.FullLoad = False,
    ocr: flags.Ocr = False,
    jobs: flags.Jobs = None,
    report: flags.ReportFile = None,
    redact: flags.Redact = False,
    format: flags.FormatOption = Format.TEXT,
) -> None:
    """Check a hosted copy as a reviewer gets it."""
    from packager.cli.delivery import Delivery
    from packager.hosted.audit import audit_address
    from packager.runtime.options import Options

    options = Options(jobs=jobs, ocr=ocr, full_load=full_load, camera_ready=camera_ready)
    Delivery(format, redact, report, [], project).deliver(
        lambda progress: audit_address(address, project, host or "", endpoint, options.showing(progress))
    )


def diff(
    old: Annotated[Path, Argument(help="The earlier bundle's folder or zip.")],
    new: Annotated[Path, Argument(help="The later one's.")],
    jobs: flags.Jobs = None,
    format: flags.FormatOption = Format.TEXT,
) -> None:
    """Show the files, rows, columns and metadata that changed."""
    from packager.cli.output import finish, run
    from packager.diff.compare import diff_bundles
    from packager.diff.text import as_lines
    from packager.render.common import printable
    from packager.runtime.options import Options

    report = run(lambda _: diff_bundles(old, new, Options(jobs=jobs)))
    finish(report, format, opening=map(printable, as_lines(report.details)) if report.details else (), verdict=False)
