"""Runs a command's work, prints its report, and exits."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NoReturn

import typer

from packager.cli.flags import Format
from packager.cli.progress import show_progress
from packager.findings import finding
from packager.render.json import as_json
from packager.render.text import as_text
from packager.report import Report
from packager.runtime.failures import reported
from packager.runtime.workers import Progress

_INTERRUPTED = 130


def run(work: Callable[[Progress], Report]) -> Report:
    """Whatever happens, there is a report: a fault of ours must not end in silence or in a pass."""
    try:
        with show_progress() as progress:
            return reported(lambda: work(progress))
    except (KeyboardInterrupt, typer.Abort):
        return Report((finding("run.interrupted", "", "Stopped before the end."),))
    except Exception as error:
        if os.environ.get("PACKAGER_DEBUG"):
            raise
        return Report((finding("run.internal", "", f"{type(error).__name__}: {error}"),))


def finish(
    report: Report,
    format: Format,
    *,
    opening: Iterable[str] = (),
    waivers: bool = True,
    verdict: bool = True,
    roots: Sequence[Path] = (),
) -> NoReturn:
    """`opening` is a command's own text, above the findings. A command that checks nothing has no `verdict`."""
    show(report, format, opening=opening, waivers=waivers, verdict=verdict, roots=roots)
    interrupted = any(item.rule == "run.interrupted" for item in report.findings)
    raise typer.Exit(_INTERRUPTED if interrupted else report.exit_code)


def show(
    report: Report,
    format: Format,
    *,
    opening: Iterable[str] = (),
    waivers: bool = True,
    verdict: bool = True,
    roots: Sequence[Path] = (),
) -> None:
    if format is Format.JSON:
        typer.echo(as_json(report, waivers=waivers))
    elif format is Format.SARIF:
        from packager.render.sarif import as_sarif

        typer.echo(as_sarif(report, roots))
    else:
        say([*opening, *as_text(report, waivers=waivers, with_verdict=verdict or not report.ok)])


def answer(details: dict[str, object], lines: Iterable[str], format: Format) -> None:
    """For a look-up, which has no verdict to print."""
    if format is Format.TEXT:
        say(lines)
    else:
        show(Report(details=details), format)


def say(lines: Iterable[str], *, err: bool = False) -> None:
    typer.echo("\n".join(lines), err=err, color=False if os.environ.get("NO_COLOR") else None)


def refuse_call(message: str, arguments: Sequence[str]) -> int:
    """The call did not parse, so the wanted format is read off the raw arguments."""
    words = " ".join(arguments).lower().replace("--format=", "--format ")
    format = next((format for format in Format if f"--format {format}" in words), Format.TEXT)
    report = Report((finding("usage.option", "", message),), refused=True)
    if format is Format.TEXT:
        say(as_text(report), err=True)
    else:
        show(report, format)
    return report.exit_code
