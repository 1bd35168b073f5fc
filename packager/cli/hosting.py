"""Commands that take a bundle to its host."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from packager.cli import flags
from packager.cli.flags import Format
from packager.export.request import SAMPLE_FILES, SAMPLE_ROWS, Request, Target


def export(
    bundle: flags.Bundle,
    to: Annotated[Target, Option("--to", case_sensitive=False, help="The form to write.")],
    out: Annotated[Path, Option(help="A file for zip and openreview; a folder for the others.")],
    project: flags.ProjectOption = Path(),
    any_size: Annotated[bool, Option("--any-size", help="zip: it is not for the venue's form.")] = False,
    base_url: Annotated[str, Option(help="openreview: where the files download from. Default: `url`.")] = "",
    account: Annotated[str, Option(help="Hosts: the anonymous account. Default: release.yaml's.")] = "",
    contact: Annotated[str, Option(help="Hosts: an anonymous email address. Default: release.yaml's.")] = "",
    rows: Annotated[int, Option(min=1, help="sample: rows from each split of each table.")] = SAMPLE_ROWS,
    files: Annotated[int, Option(min=1, help="sample: other files of each kind in each top folder.")] = SAMPLE_FILES,
    seed: Annotated[int, Option(help="sample: the seed of the draw.")] = 0,
    stratify: Annotated[str, Option(help="sample: keep this column's values in proportion.")] = "",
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
    options = Options(jobs=jobs, ocr=ocr, full_load=full_load, camera_ready=camera_ready)
    finish(run(lambda progress: export_bundle(bundle, project, request, replace(options, progress=progress))), format)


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
