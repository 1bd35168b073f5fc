"""The `packager` command. Each command imports its work when it runs, so that `--help` answers at once."""

import gc
import io
import signal
import sys
from typing import Annotated

import typer

from packager.cli import checking, hosting, making, reference
from packager.version import __version__

app = typer.Typer(
    help="Build an anonymous, licence-safe dataset upload, and check it before it leaves your machine.\n\n"
    "Start with `packager init`, then `packager build`.",
    epilog="Exit 0: passed. Exit 1: the gate found errors. Exit 2: wrong call or invalid registries.",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for _command in (
    making.init,
    making.plan,
    making.build,
    making.fix,
    checking.check,
    checking.scan,
    checking.validate,
    making.croissant,
    checking.verify,
    hosting.export,
    hosting.upload,
    hosting.audit,
    hosting.diff,
    making.freeze,
    reference.sources,
    reference.explain,
):
    app.command()(_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"packager {__version__}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    if context.invoked_subcommand is None:
        typer.echo(context.get_help(), err=True)
        raise typer.Exit(2)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # A polite kill cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A run holds several objects for each file and makes few cycles, so looking for them often is time lost.
    gc.set_threshold(200_000, 50)
    try:
        sys.exit(app(prog_name="packager", standalone_mode=False))
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(130)
    except typer.TyperException as wrong_call:
        from packager.cli.output import refuse_call

        sys.exit(refuse_call(wrong_call.format_message(), sys.argv[1:]))
    finally:
        gc.freeze()  # spares the collection at exit
