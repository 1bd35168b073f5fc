"""The gate's searches on what is no whole bundle: a line of text, or some files of an earlier upload."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from packager.core import layout
from packager.core.listing import Node, listing
from packager.findings import Finding, Severity
from packager.gate.bundle import Gate, generated_paths
from packager.gate.policy import path_findings
from packager.gate.tables import table_findings
from packager.runtime.cache import Cache

_OF_WITHHELD_DATA = ("policy.restricted_", "policy.table_remnant", "policy.parquet_remnant", "restricted.", "coverage.")


def text_findings(gate: Gate, label: str, text: str) -> list[Finding]:
    """`label` stands in for the path."""
    with TemporaryDirectory(dir=gate.project.private_folder()) as folder:
        file = Path(folder) / "shown.txt"
        file.write_bytes(text.encode(errors="surrogateescape") + b"\n")
        return [replace(item, path=label, location="") for item in gate.search(listing(file)).findings]


def leaks(gate: Gate, root: Path) -> list[Finding]:
    """The errors of identity and withheld data, and a warning for each file that the policy leaves behind."""
    project, entries = gate.project, listing(root)
    files = [entry for entry in entries if entry.node is Node.FILE]
    paths = [entry.path for entry in files]
    generated = generated_paths(project).union(filter(layout.source_of_view, paths))
    searched = gate.search(entries)
    ruled = (
        *path_findings(project, entries, generated),
        *table_findings(project, root, paths, gate.workers, generated=generated),
    )
    found = (
        *searched.findings,
        *gate.rows_and_names(files, searched, Cache()),
        *(item for item in ruled if item.rule.startswith(_OF_WITHHELD_DATA)),
    )
    return [
        *(item for item in found if item.severity is Severity.ERROR),
        *(replace(item, severity=Severity.WARNING) for item in ruled if item.rule == "policy.not_included"),
    ]
