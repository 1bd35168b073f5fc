"""The scripts that we put into every bundle are the same for all authors, so no word in them tells of one."""

from collections.abc import Mapping
from dataclasses import replace

from packager.core.hashing import FileEntry, file_digest
from packager.core.templating import template_folder
from packager.report import Report


def without_own_scripts(found: Report, digests: Mapping[str, FileEntry | OSError]) -> Report:
    ours = {
        entry.path
        for script in (template_folder() / "scripts").glob("*.py")
        if isinstance(entry := digests.get(f"scripts/{script.name}"), FileEntry) and entry.sha256 == file_digest(script)
    }
    findings = (item for item in found.findings if not (item.path in ours and item.rule.startswith("identity.")))
    return replace(found, findings=tuple(findings))
