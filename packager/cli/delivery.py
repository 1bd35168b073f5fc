"""Where the report of `scan`, `check` and `build` goes: the private files, and a log that may be public."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from packager.cli.flags import Format
from packager.cli.output import finish, run
from packager.core import layout
from packager.detect.identity import PRIVATE_REPORT_MARKER
from packager.findings import UsageError, usage_error
from packager.registry.identity import Identity
from packager.registry.load import load_project, load_registry
from packager.render.json import as_json
from packager.report import Report
from packager.runtime.workers import Progress

_REMEDY = "Give `--report` a new file outside anything that you will upload, such as .packager/report.html."


@dataclass(frozen=True)
class Delivery:
    format: Format
    redact: bool
    page: Path | None
    uploads: Sequence[Path]
    """What is being checked or written."""
    project: Path | None = None
    identity: Callable[[], Identity] | None = None
    """For a scan, which has no project."""
    root: Path | None = None
    """Where the findings' paths start, unless it is the project's source."""

    def deliver(self, work: Callable[[Progress], Report]) -> NoReturn:
        outcome = run(lambda _: self._require_safe_page())
        if outcome.ok:
            report = run(work)
            outcome = report + run(lambda _: self._keep(report))
        if self.redact:
            from packager.render.redact import redacted

            outcome = redacted(outcome, self._identity())
        finish(
            outcome, self.format, waivers=not self.redact, roots=self._roots() if self.format is Format.SARIF else ()
        )

    def _require_safe_page(self) -> Report:
        if self.page:
            page = self.page.resolve()
            uploads = list(self.uploads)
            uploads += [
                folder
                for folder in page.parents
                if (folder / layout.CHECKSUMS).exists() and (folder / layout.MANIFEST).exists()
            ]
            if any(page.is_relative_to(upload.resolve()) for upload in uploads):
                raise usage_error(
                    "usage.out", str(self.page), "The private report would be inside the upload.", remedy=_REMEDY
                )
            if page.exists() and not _is_report(page):
                raise usage_error("usage.out", str(self.page), "It exists, and is no earlier report.", remedy=_REMEDY)
        return Report()

    def _keep(self, report: Report) -> Report:
        if self.project and not report.refused and (self.project / ".packager").is_dir():
            brief = Report(
                report.findings,
                notes=report.notes,
                details={key: report.details.get(key, []) for key in ("repairs", "fixes", "links")},
            )
            # It is a convenience, so a full disk here must not hide what the run itself found.
            with suppress(OSError):
                _write_private(
                    self.project / ".packager" / "report.json", as_json(brief, **{PRIVATE_REPORT_MARKER: True})
                )
        if not self.page:
            return Report()
        from packager.render.page import as_page

        _write_private(self.page, as_page(report, " ".join(sys.argv[1:]), self._answers()))
        return Report(notes=(f"The private report is {self.page}. Do not upload or commit it.",))

    def _roots(self) -> list[Path]:
        roots = [self.root] if self.root and self.root.is_dir() else []
        if self.project:
            with suppress(UsageError):
                roots.append(load_project(self.project).source)
        return [*roots, self.project or Path()]

    def _answers(self) -> list[tuple[str, str]]:
        from packager.describe.rai import answers

        with suppress(UsageError):
            return answers(load_project(self.project)) if self.project else []
        return []

    def _identity(self) -> Identity:
        # If it cannot be loaded, the run was refused before it read any file.
        with suppress(UsageError, OSError):
            if self.identity:
                return self.identity()
            identity: Identity = load_registry("identity", (self.project or Path()) / "registries/identity.yaml")[0]
            return identity
        return Identity()


def _is_report(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        head = stream.read(1024)
    return not head or PRIVATE_REPORT_MARKER.encode() in head


def _write_private(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with open(file, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
        stream.write(text.encode(errors="backslashreplace"))
