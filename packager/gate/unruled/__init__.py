"""Looks for withheld rows in the tables that no rule names."""

from collections.abc import Sequence

from packager.core.listing import Listed
from packager.findings import Finding
from packager.registry.project import Project
from packager.report import Report
from packager.runtime.cache import Cache, is_settled, memoize
from packager.runtime.workers import Workers
from packager.stage.rule_inputs import rule_inputs
from packager.withheld import Traces

_WITHOUT_TABLES = frozenset({
    "png", "jpeg", "tiff", "webp", "gif", "bmp", "avif", "heif", "jpeg2000", "pnm", "svg", "dicom", "nifti", "nrrd",
    "pdf", "audio", "mpeg", "mp4", "matroska", "avi", "safetensors", "pyc", "bytes", "zip", "tar",
})  # fmt: skip
"""Readers. An archive's members have their own."""


def unruled_findings(
    project: Project, files: Sequence[Listed], searched: Report, traces: Traces, workers: Workers, cache: Cache
) -> list[Finding]:
    """`searched` tells how each of the bundle's `files` was read, and which are known for copies already."""
    if not (traces.tables or traces.documents) and not any(asset.rows for asset in project.assets):
        return []
    from packager.gate.unruled.check import checked

    paths = {read.path.partition("!/")[0] for read in searched.coverage if read.reader not in _WITHOUT_TABLES}
    entries = [file for file in files if file.path in paths]
    sources = [(entry.as_input(), columns) for entry, columns in traces.tables]
    documents = [(entry.as_input(), columns) for entry, columns in traces.documents]
    inputs = rule_inputs(project, repairing=False)
    found = memoize(checked, cache, is_settled)(entries, sources, documents, inputs, workers)
    copies = {item.path for item in searched.findings if item.rule == "restricted.copy"}
    return [item for own in found for item in own if item.path not in copies and item not in searched.findings]
