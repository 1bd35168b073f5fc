"""Writes a corrected copy of a Croissant file. Only what has one right answer is changed."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

from packager.findings import Finding, usage_error
from packager.report import Report
from packager.runtime.workers import Workers
from packager.validation.document import Document, json_path, quoted
from packager.validation.files import LocalFiles, SearchPaths
from packager.validation.fix import context, feeding, files, links, sources, structure, values
from packager.validation.fix.edits import Change, Fix, Remark
from packager.validation.fix.tables import Tables
from packager.validation.integrity import Hashed, hash_files, single_files
from packager.validation.outline import Outline

_WITHOUT_DATA: tuple[Fix, ...] = (
    values.fix_keys,
    structure.fix_places,
    context.fix_version,
    structure.fix_types,
    values.fix_loops,
    values.fix_heading,
    values.fix_answers,
    values.fix_spellings,
    links.fix_source_shapes,
    structure.fix_id_spellings,
    structure.fix_absent_ids,
    links.fix_links,
    structure.fix_repeated_ids,
    files.fix_addresses,
)
_WITH_PATHS = (files.fix_folders, files.fix_paths, files.fix_patterns)
_WITH_TABLES = (feeding.fix_absent_sources, feeding.fix_rows_in_json, feeding.fix_gaps_in_deep_rows)


class Mending:
    """Changes a document in place, one kind of fault after another."""

    def __init__(self, document: Document, where: SearchPaths, workers: Workers, hashed: Hashed) -> None:
        self.changes: list[Change] = []
        self.remarks: list[Remark] = []
        self.outline = Outline(document)
        self._where = where
        with tempfile.TemporaryDirectory(prefix="packager-", ignore_cleanup_errors=True) as name:
            self._scratch = Path(name).resolve()
            for fix in _WITHOUT_DATA:
                self._apply(fix(self.outline))
            self._apply(sources.fix_media_types(self.outline))
            for fix_with_paths in _WITH_PATHS:
                self._apply(fix_with_paths(self.outline, self._local))
            for fix_with_tables in _WITH_TABLES:
                self._apply(fix_with_tables(self.outline, self._tables))
            self._apply(links.fix_links(self.outline))
            self._apply(sources.fix_media_types(self.outline))
            self._apply(sources.fix_shared_json(self.outline))
            local, outline = self._local, self.outline
            self.files = single_files(local)
            digests = hash_files(self.files, {}, workers, hashed, always=("sha256",))
            profiles = sources.profile_sources(outline, local, self._scratch, workers)
            self._apply(
                chain(
                    files.fix_integrity(self.files, digests),
                    sources.fix_mistaken_types(outline, profiles),
                    sources.fix_extraction(outline, local, profiles),
                )
            )
        self._apply(sources.fix_objects(self.outline, profiles))
        self._apply(sources.fix_data_types(self.outline, profiles))
        self._apply(context.fix_context(self.outline))

    @cached_property
    def _local(self) -> LocalFiles:
        return LocalFiles(self.outline, self._where, self._scratch)

    @cached_property
    def _tables(self) -> Tables:
        return Tables(self.outline, self._local, self._scratch)

    def _apply(self, steps: Iterable[Change | Remark]) -> None:
        done = len(self.changes)
        for step in steps:
            if isinstance(step, Change):
                self.changes.append(step)
            else:
                self.remarks.append(step)
        if len(self.changes) > done:
            document = self.outline.document
            self.outline = Outline(Document(document.raw, document.name))
            vars(self).pop("_local", None)
            vars(self).pop("_tables", None)


def write_fixed(
    document: Document,
    faults: Sequence[Finding],
    croissant: Path,
    out: Path,
    where: SearchPaths,
    workers: Workers,
    hashed: Hashed,
) -> Report:
    """Changes `document` and writes it. `faults` are those of its text."""
    _require_free(out, [croissant])
    mending = Mending(document, where, workers, hashed)
    _require_free(out, [file.path for file in mending.files.values() if file.path.exists()])
    text = json.dumps(document.raw, indent=2, ensure_ascii=False) + "\n"
    out.parent.mkdir(parents=True, exist_ok=True)
    # Half of a surrogate pair has no UTF-8 form, and this writes it as its JSON escape.
    out.write_bytes(text.encode(errors="backslashreplace"))
    listed = [*_of_the_text(faults), *map(Change.as_json, mending.changes)]
    notes = (
        *(f"{change['location']}: {change['change']}" for change in listed),
        *(f"{json_path(remark.way)}: left as it is, since {remark.why}" for remark in mending.remarks),
        f"Wrote {quoted(out.name)} with {len(listed)} change{'' if len(listed) == 1 else 's'}.",
        *_elsewhere(mending.outline, croissant, out),
    )
    return Report(notes=notes, details={"changes": listed})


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
            "change": "kept the last of its values" if is_repeat else "saved as plain JSON in UTF-8",
        }


def _elsewhere(outline: Outline, croissant: Path, out: Path) -> Iterator[str]:
    has_relative = any(item.is_relative for item in outline.resources)
    if has_relative and out.parent.resolve() != croissant.parent.resolve():
        yield f"Its relative paths were checked from the folder of {quoted(croissant.name)}. Move it there to load it."
