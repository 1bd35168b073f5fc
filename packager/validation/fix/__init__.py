"""Writes a corrected copy of a Croissant file. Only what has one right answer is changed."""

import json
import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from packager.findings import Finding, usage_error
from packager.report import Report
from packager.runtime.workers import Workers
from packager.validation.document import Document, quoted
from packager.validation.files import LocalFiles, SearchPaths
from packager.validation.fix import sources, structure
from packager.validation.fix.edits import Change, Fix
from packager.validation.fix.files import fix_integrity, fix_patterns
from packager.validation.integrity import hash_files, single_files
from packager.validation.outline import Outline

_WITHOUT_DATA: tuple[Fix, ...] = (
    structure.fix_version,
    structure.fix_types,
    structure.fix_id_spellings,
    structure.fix_absent_ids,
    structure.fix_repeated_ids,
    structure.fix_spellings,
    sources.fix_media_types,
)


def write_fixed(
    document: Document, faults: Sequence[Finding], croissant: Path, out: Path, where: SearchPaths, workers: Workers
) -> tuple[Report, dict[str, str]]:
    """Changes `document` and writes it. `faults` are those of its text. Also gives the SHA-256 digests it took."""

    def outline() -> Outline:
        return Outline(Document(document.raw, document.name))

    _require_free(out, [croissant])
    changes = [change for fix in _WITHOUT_DATA for change in fix(outline())]
    with tempfile.TemporaryDirectory(prefix="packager-", ignore_cleanup_errors=True) as name:
        scratch, current = Path(name).resolve(), outline()
        local = LocalFiles(current, where, scratch)
        if widened := list(fix_patterns(local)):
            changes += widened
            current = outline()
            local = LocalFiles(current, where, scratch)
        files = single_files(local)
        _require_free(out, [file.path for file in files.values()])
        digests = hash_files(files, {}, workers, always=("sha256",))
        changes += fix_integrity(files, digests)
        profiles = sources.profile_sources(current, local, scratch, workers)
        changes += sources.fix_mistaken_types(current, profiles)
        changes += sources.fix_extraction(current, local, profiles)
    changes += sources.fix_data_types(outline(), profiles)
    changes += structure.fix_context(outline())

    text = json.dumps(document.raw, indent=2, ensure_ascii=False) + "\n"
    out.parent.mkdir(parents=True, exist_ok=True)
    # Half of a surrogate pair has no UTF-8 form, and this writes it as its JSON escape.
    out.write_bytes(text.encode(errors="backslashreplace"))
    listed = [*_of_the_text(faults), *map(Change.as_json, changes)]
    notes = (
        *(f"{change['location']}: {change['change']}" for change in listed),
        f"Wrote {quoted(out.name)} with {len(listed)} change{'' if len(listed) == 1 else 's'}.",
        *_elsewhere(current, croissant, out),
    )
    names = Counter(file.shown for file in set(files.values()))
    known = {file.shown: digests[file.path]["sha256"] for file in files.values() if names[file.shown] == 1}
    return Report(notes=notes, details={"changes": listed}), known


def _require_free(out: Path, inputs: Sequence[Path]) -> None:
    if out.is_dir():
        raise usage_error("usage.path", out.name, "`--out` is a folder.", remedy="Name the file to write.")
    if out.exists() and any(os.path.samefile(out, path) for path in inputs):  # noqa: PTH121
        message = "`--out` is the Croissant file itself, or a file that it describes, and those are only read."
        raise usage_error("usage.out", out.name, message, remedy="Name a new file, such as `croissant.fixed.json`.")
    if out.is_file() and out.stat().st_size:
        with out.open("rb") as stream:
            if b"mlcommons.org/croissant" not in stream.read(1 << 20):
                raise usage_error(
                    "usage.out", out.name, "It exists and is no Croissant file.", remedy="Name a new file."
                )


def _of_the_text(faults: Sequence[Finding]) -> Iterator[dict[str, str]]:
    """What writing the JSON anew changes."""
    for fault in faults:
        is_repeat = fault.rule == "croissant.repeated_key"
        yield {
            "location": fault.location,
            "change": "kept the last of its values" if is_repeat else "saved as plain UTF-8",
        }


def _elsewhere(outline: Outline, croissant: Path, out: Path) -> Iterator[str]:
    has_relative = any(item.is_relative for item in outline.resources)
    if has_relative and out.parent.resolve() != croissant.parent.resolve():
        yield f"Its relative paths were checked from the folder of {quoted(croissant.name)}. Move it there to load it."
