"""Fixes of what a document says about its files: patterns, checksums and sizes."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from packager.validation.files import LocalFiles
from packager.validation.fix.edits import Change, assign
from packager.validation.folders import LocalFile
from packager.validation.integrity import ALGORITHMS, Digests, as_hex, is_misspelt
from packager.validation.outline import Resource


def fix_patterns(local: LocalFiles) -> Iterator[Change]:
    for resource, patterns in local.shallow_patterns.items():
        yield assign(resource.node, "includes", [*resource.node.texts("includes"), *patterns])


def fix_integrity(files: Mapping[Resource, LocalFile], digests: Mapping[Path, Digests]) -> Iterator[Change]:
    for resource, file in files.items():
        node, actual = resource.node, digests[file.path]
        given = {name: value for name in ALGORITHMS for value, _ in node.items(name) if value != ""}
        # A file that is not the one described gets nothing that would make it look right.
        if any(not isinstance(value, str) or as_hex(value, name) != actual.get(name) for name, value in given.items()):
            continue
        for name, value in given.items():
            if is_misspelt(value, name):
                yield assign(node, name, actual[name])
        if "sha256" not in given:
            yield assign(node, "sha256", actual["sha256"])
        if not any(value != "" for value, _ in node.items("contentSize")):
            yield assign(node, "contentSize", f"{file.path.stat().st_size} B")
