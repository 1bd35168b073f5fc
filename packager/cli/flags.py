"""Arguments and options that several commands take."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"


Project = Annotated[Path, Argument(help="The folder that holds registries/.")]
ProjectOption = Annotated[Path, Option("--project", help="The folder that holds registries/.")]
Bundle = Annotated[Path, Argument(help="A bundle's folder or zip.")]
FormatOption = Annotated[
    Format, Option("--format", case_sensitive=False, help="Print the report as text, json or sarif.")
]
Jobs = Annotated[int | None, Option("--jobs", "-j", min=1, help="Worker processes. Default: all cores.")]
Ocr = Annotated[bool, Option("--ocr", help="Read text in pictures too. Needs the `ocr` extra.")]
FullLoad = Annotated[bool, Option("--full-load", help="Have mlcroissant load large tables whole, not a sample.")]
CameraReady = Annotated[
    bool, Option("--camera-ready", help="Name the creators and lift identity findings. All else still blocks.")
]
Redact = Annotated[bool, Option("--redact", help="Print no name, excerpt or id, for a public log.")]
ReportFile = Annotated[Path | None, Option("--report", help="Also write a private HTML report to this file.")]
Scheduler = Annotated[
    str | None, Option("--scheduler", help="Run the per-file work on this Dask cluster. Needs the `dask` extra.")
]
NoCache = Annotated[bool, Option("--no-cache", help="Neither read nor write the cache under .packager/.")]
Credentialed = Annotated[
    str, Option("--credentialed", metavar="ASSET", help="The bundle for readers who hold this asset's agreement.")
]
