"""The gate's searches on what is no whole bundle: a line of text, or some files of an earlier upload."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from packager.core import layout
from packager.core.listing import Node, listing
from packager.findings import Finding
from packager.gate.bundle import Gate
from packager.gate.policy import path_findings
from packager.gate.tables import table_findings

_OF_WITHHELD_DATA = ("policy.restricted_", "restricted.", "coverage.")


def text_findings(gate: Gate, label: str, text: str) -> list[Finding]:
    """`label` stands in for the path."""
    with TemporaryDirectory(dir=gate.project.private_folder()) as folder:
        file = Path(folder) / "shown.txt"
        file.write_bytes(text.encode(errors="surrogateescape") + b"\n")
        return [replace(item, path=label, location="") for item in gate.search(listing(file)).findings]


def leaks(gate: Gate, root: Path) -> list[Finding]:
    """Identity and withheld data. Whether the files are whole, included or described is not asked."""
    project, entries = gate.project, listing(root)
    paths = [entry.path for entry in entries if entry.node is Node.FILE]
    ruled = (
        *path_findings(project, entries, layout.GENERATED),
        *table_findings(project, root, paths, gate.workers, generated=layout.GENERATED),
    )
    return [*gate.search(entries).findings, *(item for item in ruled if item.rule.startswith(_OF_WITHHELD_DATA))]
