"""Commands that start from a project."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Exit, Option, confirm, echo, prompt

from packager.cli import flags
from packager.cli.flags import Format
from packager.cli.starting import starting_workers

if TYPE_CHECKING:
    from packager.report import Report
    from packager.runtime.workers import Progress
    from packager.stage.summary import FileDetails


def init(
    project: Annotated[Path, Argument(help="The working folder.")] = Path(),
    yes: Annotated[bool, Option("--yes", "-y", help="Ask nothing; leave what is unknown as a marked draft.")] = False,
    jobs: flags.Jobs = None,
    format: flags.FormatOption = Format.TEXT,
) -> None:
    """Draft registries/ from what the folder holds."""
    from packager.cli.output import finish, run
    from packager.init.registries import draft_registries
    from packager.runtime.options import Options

    def ask(question: str) -> str:
        return str(prompt(f"\n{question}\n(Enter leaves a draft)", default="", show_default=False, err=True))

    asking = not yes and sys.stdin is not None and sys.stdin.isatty()
    finish(
        run(lambda progress: draft_registries(project, ask if asking else None, Options(jobs, progress=progress))),
        format,
        verdict=False,
    )


def plan(
    project: flags.Project = Path(),
    why: Annotated[str | None, Option(help="Show the deciding rule and its line for this file or folder.")] = None,
    everything: Annotated[bool, Option("--all", help="List every file, however many one rule decides.")] = False,
    jobs: flags.Jobs = None,
    format: flags.FormatOption = Format.TEXT,
) -> None:
    """Show what would ship, be filtered or be withheld."""
    from packager.cli.output import finish, run
    from packager.preview import preview
    from packager.render.tree import as_reasons, as_tree
    from packager.runtime.options import Options

    report = run(lambda progress: preview(project, why, Options(jobs=jobs, progress=progress)))
    files = cast("list[FileDetails]", report.details.get("files", []))
    lines = as_tree(files, fold=not everything) if why is None else as_reasons(files)
    finish(report, format, opening=lines if files else ())


def build(
    project: flags.Project = Path(),
    out: Annotated[Path | None, Option(help="The upload root. Default: PROJECT/release/<name>.")] = None,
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
    """Build the bundle, and publish it if the gate passes."""
    with starting_workers(jobs, scheduler):
        from packager.cli.delivery import Delivery
        from packager.pipeline import build_bundle
        from packager.runtime.options import Options

    options = Options(
        jobs=jobs,
        ocr=ocr,
        full_load=full_load,
        camera_ready=camera_ready,
        scheduler=scheduler,
        cache=not no_cache,
        credentialed=credentialed,
    )
    Delivery(format, redact, report, [out or project / "release"], project).deliver(
        lambda progress: build_bundle(project, out, options.showing(progress))
    )


def fix(
    project: flags.Project = Path(),
    yes: Annotated[bool, Option("--yes", "-y", help="Apply the changes without asking.")] = False,
    format: flags.FormatOption = Format.TEXT,
) -> None:
    """Apply the last build's remedies to the registries."""
    from packager.cli.output import finish, run, say
    from packager.fix import fix_registries

    def confirmed(diff: list[str]) -> bool:
        if format is Format.TEXT or not yes:
            say([*diff, ""], err=format is not Format.TEXT)
        is_terminal = sys.stdin is not None and sys.stdin.isatty()
        return yes or (is_terminal and confirm("Apply these changes?", err=True))

    finish(run(lambda _: fix_registries(project, confirmed)), format, verdict=False)


def croissant(
    project: flags.Project = Path(),
    host_file: Annotated[
        Path | None, Option("--from", help="Complete the Croissant file that a host generated.")
    ] = None,
    out: Annotated[Path | None, Option(help="Write to this file, not to standard output.")] = None,
    camera_ready: flags.CameraReady = False,
    jobs: flags.Jobs = None,
    format: flags.FormatOption = Format.TEXT,
) -> None:
    """Emit the Croissant metadata alone."""
    from packager.cli.output import finish, run, say
    from packager.core.generated import json_bytes
    from packager.findings import usage_error
    from packager.pipeline import emit_croissant
    from packager.render.text import as_text
    from packager.report import Report
    from packager.runtime.options import Options

    def work(progress: "Progress") -> "Report":
        if out and out.exists() and (out.is_dir() or b"mlcommons.org/croissant" not in out.read_bytes()):
            raise usage_error("usage.out", str(out), "It exists and is no Croissant file.", remedy="Name a new file.")
        report = emit_croissant(project, host_file, Options(jobs=jobs, camera_ready=camera_ready, progress=progress))
        if not (out and report.ok):
            return report
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(json_bytes(report.details["croissant"]))
        return report + Report(notes=(f"Wrote {out}.",))

    report = run(work)
    if out or format is not Format.TEXT:
        finish(report, format)
    # Standard output holds the document alone, so that it can be piped.
    if report.ok:
        echo(json_bytes(report.details["croissant"]), nl=False)
    say(as_text(report), err=True)
    raise Exit(report.exit_code)


def freeze(project: flags.Project = Path(), format: flags.FormatOption = Format.TEXT) -> None:
    """Lock the evaluation contract and its inputs."""
    from packager import benchmark
    from packager.cli.output import finish, run
    from packager.registry.load import load_project

    finish(run(lambda _: benchmark.freeze(load_project(project))), format)
