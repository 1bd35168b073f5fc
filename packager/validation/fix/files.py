"""Fixes of what a document says about its files: addresses, paths, patterns, checksums and sizes."""

import glob
import math
import re
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path, PurePosixPath

from packager.core.hashing import file_digest
from packager.validation.addresses import download_of, is_placed_twice
from packager.validation.files import LocalFiles
from packager.validation.fix.edits import Change, assign, remove
from packager.validation.folders import LocalFile, is_same_but_for_its_start
from packager.validation.integrity import ALGORITHMS, Digests, as_hex, is_misspelt
from packager.validation.mlcroissant import media
from packager.validation.outline import GIT, Outline, Resource

_MOST_PATTERNS = 1_000


def fix_addresses(outline: Outline) -> Iterator[Change]:
    for resource in outline.resources:
        node = resource.node
        if download := download_of(resource):
            yield assign(node, "contentUrl", download)
        if is_placed_twice(outline, resource):
            yield remove(node, "containedIn")
        patterns = [plain for given in node.texts("includes") for plain in _without_braces(given.removeprefix("./"))]
        if patterns != node.texts("includes"):
            yield assign(node, "includes", patterns)
        for name in ALGORITHMS:
            if node.text(name) and is_misspelt(node.text(name), name):
                yield assign(node, name, as_hex(node.text(name), name))


def _without_braces(pattern: str) -> list[str]:
    """mlcroissant takes the shell's `{a,b}` literally."""
    pieces = re.split(r"\{([^{}]*,[^{}]*)\}", pattern)
    choices = [re.split(r"\s*,\s*", piece) if index % 2 else [piece] for index, piece in enumerate(pieces)]
    return list(map("".join, product(*choices))) if math.prod(map(len, choices)) <= _MOST_PATTERNS else [pattern]


def fix_folders(outline: Outline, local: LocalFiles) -> Iterator[Change]:
    """Files that are named by their folder or by a pattern, which only a file set's `includes` can do."""
    for resource in outline.resources:
        node, includes = resource.node, resource.node.texts("includes")
        unknown = [name for name in resource.container_ids if name not in outline.resource]
        term, path = ("containedIn", unknown[0]) if len(unknown) == 1 else ("contentUrl", resource.url)
        is_container = resource in outline.contents or GIT in resource.formats
        if not path or is_container or not (unknown or resource.is_relative):
            continue
        if local.has_folder(path) and (includes or media.pattern_of(resource)) and (resource.is_set or not unknown):
            folder = PurePosixPath(glob.escape(path))
            patterns = [str(folder / pattern) for pattern in includes or [media.pattern_of(resource)]]
            patterns = includes if includes and all(name.startswith(f"{folder}/") for name in includes) else patterns
        elif term == "contentUrl" and not includes and (resource.is_set or "*" in path):
            patterns = [path.removeprefix("./")]
        else:
            continue
        if not resource.is_set:
            yield assign(node, "@type", "cr:FileSet")
        yield remove(node, term)
        yield assign(node, "includes", patterns)


def fix_paths(outline: Outline, local: LocalFiles) -> Iterator[Change]:
    """A checksum tells which file of that name is meant. Without one, only the start of the path may be wrong."""
    for resource, alike in local.moved.items():
        if digest := as_hex(resource.node.text("sha256"), "sha256"):
            meant = [file for file in alike if file.path.is_file() and file_digest(file.path) == digest][:1]
        else:
            meant = [file for file in alike if is_same_but_for_its_start(resource.url, file.name)]
        if len(meant) == 1 and meant[0].name != resource.url:
            yield assign(resource.node, "contentUrl", meant[0].name)


def fix_patterns(outline: Outline, local: LocalFiles) -> Iterator[Change]:
    for resource, patterns in local.shallow_patterns.items():
        yield assign(resource.node, "includes", [*resource.node.texts("includes"), *patterns])


def _claims(value: object) -> bool:
    """Whether a value says anything of the file. `TODO` and `main` do not, but a mistyped digest does."""
    return not isinstance(value, str) or bool(re.search(r"[0-9a-fA-F]{12}|^[\w+/]{22,43}==?$", value))


def fix_integrity(files: Mapping[Resource, LocalFile], digests: Mapping[Path, Digests]) -> Iterator[Change]:
    for resource, file in files.items():
        node, actual = resource.node, digests[file.path]
        given = {name: value for name in ALGORITHMS for value, _ in node.items(name)}
        claims = {name: value for name, value in given.items() if _claims(value)}
        digits = {name: str(value).removeprefix(f"{name}:") for name, value in claims.items()}
        # A file that is not the one described gets nothing that would make it look right.
        if any(as_hex(value, name) != actual.get(name) for name, value in digits.items()):
            continue
        for name in dict.fromkeys((*given, "sha256")):
            if name in actual and not as_hex(str(given.get(name)), name):
                yield assign(node, name, actual[name])
        if not any(value != "" for value, _ in node.items("contentSize")):
            yield assign(node, "contentSize", f"{file.path.stat().st_size} B")
