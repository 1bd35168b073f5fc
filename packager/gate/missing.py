"""Names the content that a scanned tree only points to, since a pass says nothing of it."""

from collections.abc import Iterator
from dataclasses import replace

from packager.detect.base import Batch, Detector
from packager.findings import Finding, finding
from packager.formats.pieces import Kind
from packager.plan.pointers import SIZES, SUBMODULES, keeper, submodule_folders, unfilled
from packager.report import Report

_RULE = "coverage.missing_content"
_SUBMODULE = "This submodule is empty, so its content is missing."


class PointerDetector(Detector):
    """Reports every submodule. Only the whole report shows which are empty."""

    def text(self, batch: Batch) -> Iterator[Finding]:
        for text in batch.texts:
            if len(text.data) in SIZES and (tool := keeper(text.data)) and text.location != "name":
                what = "link" if text.kind is Kind.NAME else "pointer"
                yield finding(_RULE, text.path, f"This is a {tool} {what}, so its content is missing.")
            elif text.kind is not Kind.NAME and f"/{text.path}".endswith(f"/{SUBMODULES}"):
                yield from (finding(_RULE, folder, _SUBMODULE) for folder in submodule_folders(text.path, text.data))


def without_filled_submodules(report: Report) -> Report:
    submodules = [item.path for item in report.findings if item.message == _SUBMODULE]
    empty = set(unfilled(submodules, [entry.path for entry in report.coverage]))
    kept = (item for item in report.findings if item.message != _SUBMODULE or item.path in empty)
    return replace(report, findings=tuple(kept))
