"""What changed between two bundles. The files themselves are hashed and read; neither manifest is trusted."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packager.core import layout
from packager.core.hashing import FileEntry, digest_files, whole
from packager.core.limits import Limits
from packager.core.listing import listing
from packager.core.wording import counted
from packager.findings import Finding, Severity, UsageError, finding, usage_error
from packager.hosts.loaded import METADATA_FILES
from packager.manifest.checksums import InvalidManifest, Manifest, read_manifest
from packager.manifest.unpack import open_bundle
from packager.manifest.verify import ADDED_BY_DOWNLOADS, SEAL, nfc
from packager.profile import profile_table
from packager.report import Report
from packager.runtime.options import Options
from packager.tables import table_format

Change = dict[str, Any]

# An export for a host changes these, and is still the same release.
_FOR_HOSTS = (layout.CHECKLIST, layout.REVIEW_GUIDE, layout.GIT_ATTRIBUTES, *METADATA_FILES)


@dataclass(frozen=True)
class _Side:
    name: str
    manifest: Manifest
    files: Mapping[str, FileEntry]
    locations: Mapping[str, Path]


def diff_bundles(old: Path, new: Path, options: Options) -> Report:
    with _opened(old, options) as before, _opened(new, options) as after:
        files = list(_file_changes(before.files, after.files))
        tables = [change for item in files if (change := _table_change(item, before, after))]
        metadata = list(_changed_values(_metadata(before), _metadata(after)))
    findings = [*_unsealed(before), *_unsealed(after)]
    version = after.manifest.version
    content = [item["path"] for item in files if item["path"] not in _FOR_HOSTS]
    if content and (before.manifest.name, before.manifest.version) == (after.manifest.name, version):
        message = f"The content changed ({counted(len(content), 'file')}), and the version is still {version}."
        findings.append(finding("manifest.version_unchanged", layout.MANIFEST, message))
    details = {
        "versions": {"old": before.manifest.version, "new": version},
        "files": files,
        "tables": tables,
        "metadata": metadata,
    }
    return Report(tuple(findings), details=details)


@contextmanager
def _opened(path: Path, options: Options) -> Iterator[_Side]:
    with open_bundle(path, Limits()) as bundle:
        if bundle.findings:
            raise UsageError(bundle.findings)
        try:
            manifest = read_manifest(bundle.root)
        except InvalidManifest as error:
            raise usage_error("usage.path", str(path), f"This is no bundle. {layout.MANIFEST}: {error}") from None
        entries = listing(bundle.root, skip=lambda folder: bool(ADDED_BY_DOWNLOADS.search(folder)))
        entries = [entry for entry in entries if entry.path not in SEAL and not ADDED_BY_DOWNLOADS.search(entry.path)]
        # A download cache holds each file as a link to its content.
        entries = [entry for entry in entries if Path(entry.file).is_file()]
        names = [nfc(entry.path) for entry in entries]
        files = dict(zip(names, whole(digest_files(entries, options.cores)), strict=True))
        locations = {name: Path(entry.file) for name, entry in zip(names, entries, strict=True)}
        yield _Side(str(path), manifest, files, locations)


def _unsealed(side: _Side) -> Iterator[Finding]:
    sealed = {(nfc(entry.path), entry.sha256) for entry in side.manifest.files}
    actual = {(path, entry.sha256) for path, entry in side.files.items()}
    if paths := sorted({path for path, _ in sealed ^ actual} - set(_FOR_HOSTS)):
        message = f"It differs from its own manifest in {counted(len(paths), 'file')}, such as `{paths[0]}`."
        remedy = "Run `packager verify` on it. The comparison is of the files as they are."
        yield finding("manifest.changed", side.name, message, remedy=remedy, severity=Severity.WARNING)


def _file_changes(old: Mapping[str, FileEntry], new: Mapping[str, FileEntry]) -> Iterator[Change]:
    gone: dict[str, list[str]] = {}
    for path in sorted(old.keys() - new.keys(), reverse=True):
        gone.setdefault(old[path].sha256, []).append(path)
    added = sorted(new.keys() - old.keys())
    origins = {path: gone[new[path].sha256].pop() for path in added if new[path].size and gone.get(new[path].sha256)}
    for path in sorted((old.keys() - origins.values()) | new.keys()):
        before, after = old.get(origins.get(path, path)), new.get(path)
        sizes = {"old_size": before.size if before else None, "new_size": after.size if after else None}
        if path in origins:
            yield {"path": path, "change": "moved", "old_path": origins[path], **sizes}
        elif not (before and after):
            yield {"path": path, "change": "removed" if before else "added", **sizes}
        elif before.sha256 != after.sha256:
            yield {"path": path, "change": "changed", **sizes}


def _table_change(change: Change, before: _Side, after: _Side) -> Change | None:
    path = change["path"]
    is_derived = path in layout.GENERATED or layout.source_of_view(path)
    if change["change"] == "moved" or not (named := table_format(path)) or is_derived:
        return None
    old, new = (profile_table(side.locations[path], path) if path in side.files else None for side in (before, after))
    if not named.always_table and not any(profile and profile.rows for profile in (old, new)):
        return None
    old, new = (None if profile and profile.unreadable else profile for profile in (old, new))
    # Columns are compared only where there are two tables to compare.
    old_columns, new_columns = (
        [name for column in profile.columns for name in dict.fromkeys(column.dotted_names())]
        if profile and old and new
        else []
        for profile in (old, new)
    )
    return {
        "path": path,
        "old_rows": old.rows if old else None,
        "new_rows": new.rows if new else None,
        "columns_added": [name for name in new_columns if name not in old_columns],
        "columns_removed": [name for name in old_columns if name not in new_columns],
    }


def _metadata(side: _Side) -> dict[str, Any]:
    """The Croissant file's values by key. The files' entries are left out, since the files are compared themselves."""
    try:
        document = json.loads(side.locations[layout.CROISSANT].read_bytes())
        values = {key: value for key, value in document.items() if key not in ("@context", "distribution", "recordSet")}
        for record_set in document.get("recordSet", []):
            values |= _described(record_set, "recordSet")
    except (KeyError, ValueError, TypeError, AttributeError, RecursionError):
        remedy = "Run `packager validate` on its Croissant file."
        raise usage_error(
            "usage.path", side.name, f"Its {layout.CROISSANT} is absent or damaged.", remedy=remedy
        ) from None
    return values


def _described(node: dict[str, Any], kind: str) -> dict[str, Any]:
    name = f"{kind} {node['@id']}"
    values = {name: node.get("dataType", "present")}
    values |= {f"{name}: {key}": node[key] for key in ("description", "key", "references", "isArray") if key in node}
    for field in (*node.get("field", []), *node.get("subField", [])):
        values |= _described(field, "field")
    return values


def _changed_values(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[Change]:
    """A record set or field that came or went is one change, without its parts."""
    whole_nodes = {key.partition(" ")[2] for key in old.keys() ^ new.keys() if " " in key and ": " not in key}
    for key in {**old, **new}:
        node, part, _ = key.partition(" ")[2].partition(": ")
        is_implied = (part and node in whole_nodes) or node.rpartition("/")[0] in whole_nodes
        if old.get(key) != new.get(key) and not is_implied:
            yield {"key": key, "old": old.get(key), "new": new.get(key)}
