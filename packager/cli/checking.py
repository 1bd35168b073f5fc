"""Commands that check what exists."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from packager.cli import flags
from packager.cli.flags import Format
from packager.cli.starting import starting_workers


def check(
    bundle: flags.Bundle,
    project: flags.ProjectOption = Path(),
    without_data: Annotated[
        bool, Option("--without-data", help="Only warn if the restricted files are not on this machine.")
    ] = False,
    credentialed: flags.Credentialed = "",
    camera_ready: flags.CameraReady = False,
    full_load: flags.FullLoad = False,
    ocr: flags.Ocr = False,
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    no_cache: flags.NoCache = False,
    report: flags.ReportFile = None,
    redact: flags.Redact = False,
    format: flags.FormatOption = Format.TEXT,
) -> None:
    """Run the whole gate on a folder or zip."""
    with starting_workers(jobs, scheduler):
        from packager.cli.delivery import Delivery
        from packager.pipeline import check_bundle
        from packager.runtime.options import Options

    options = Options(
        jobs=jobs,
        ocr=ocr,
        full_load=full_load,
        camera_ready=camera_ready,
        without_data=without_data,
        scheduler=scheduler,
        cache=not no_cache,
        credentialed=credentialed,
    )
    Delivery(format, redact, report, [bundle], project, root=bundle).deliver(
        lambda progress: check_bundle(bundle, project, options.showing(progress))
    )


def scan(
    path: Annotated[list[Path], Argument(help="Any file, folder or archive; or several.")],
    identity: Annotated[Path | None, Option(help="An identity.yaml. Default: the one in ./registries/.")] = None,
    term: Annotated[list[str] | None, Option(help="A name or other term to search for. Repeatable.")] = None,
    from_git: Annotated[bool, Option("--from-git", help="Search for git's authors and remote owners.")] = False,
    generic_only: Annotated[bool, Option("--generic-only", help="Search for no names at all.")] = False,
    root: Annotated[Path | None, Option(help="Give paths relative to this folder, as waivers have them.")] = None,
    ocr: flags.Ocr = False,
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    report: flags.ReportFile = None,
    redact: flags.Redact = False,
    format: flags.FormatOption = Format.TEXT,
) -> None:
    """Search any path for names, secrets and restricted ids."""
    with starting_workers(jobs, scheduler):
        from packager.cli.delivery import Delivery
        from packager.runtime.options import Options
        from packager.scanning import Sought, scan_paths

    sought = Sought(identity, term or (), from_git, generic_only)
    start = root or (Path() if path[1:] else path[0] if path[0].is_dir() else path[0].parent)
    Delivery(format, redact, report, path, identity=lambda: sought.identity(path[0])[0], root=start).deliver(
        lambda progress: scan_paths(
            path, root, sought, Options(jobs=jobs, ocr=ocr, scheduler=scheduler, progress=progress)
        )
    )


def validate(
    croissant_json: Annotated[Path, Argument(help="Anyone's Croissant 1.0 or 1.1 file.")],
    venue: Annotated[str, Option(help="Also apply this venue's rules, such as neurips-2026.")] = "",
    data: Annotated[Path | None, Option(help="A local copy of the remote files.")] = None,
    fix: Annotated[bool, Option("--fix", help="Write a corrected copy to --out.")] = False,
    out: Annotated[Path | None, Option(help="Where --fix writes.")] = None,
    full_load: flags.FullLoad = False,
    jobs: flags.Jobs = None,
    format: flags.FormatOption = Format.TEXT,
) -> None:
    """Validate a Croissant file and load what it names."""
    from packager.cli.output import finish, run
    from packager.gate.standalone import validate_croissant
    from packager.runtime.options import Options

    if fix != bool(out):
        raise BadParameter("--fix and --out FILE go together.")
    report = run(
        lambda progress: validate_croissant(
            croissant_json, venue, data, Options(jobs=jobs, full_load=full_load, progress=progress), fix_to=out
        )
    )
    # There is no project here to hold a waiver.
    finish(report, format, waivers=False, roots=[croissant_json if croissant_json.is_dir() else croissant_json.parent])


def verify(bundle: flags.Bundle, jobs: flags.Jobs = None, format: flags.FormatOption = Format.TEXT) -> None:
    """Find changed, missing and unlisted files."""
    from packager.cli.output import finish, run
    from packager.gate.standalone import verify_bundle
    from packager.runtime.options import Options

    finish(run(lambda _: verify_bundle(bundle, Options(jobs=jobs))), format, waivers=False, roots=[bundle])
