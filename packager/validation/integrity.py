"""Holds each declared checksum and size against the file."""

import base64
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from packager.core import hashing
from packager.findings import Finding, Severity
from packager.runtime.workers import Workers
from packager.validation.document import Document, quoted
from packager.validation.files import LocalFiles
from packager.validation.folders import LocalFile
from packager.validation.outline import GIT, Outline, Resource

ALGORITHMS = {"sha256": 32, "md5": 16}
_SIZE = re.compile(r"\s*(\d{1,20})(?:\.(\d{1,9}))?\s*(?:([kmgtp])i?b?|b|bytes?)?\s*", re.IGNORECASE)

Digests = dict[str, str]
"""A file's hex digest by each algorithm."""
Hashed = dict[Path, Digests]


def _digests(job: tuple[Path, tuple[str, ...]]) -> Digests:
    path, algorithms = job
    with path.open("rb") as file:
        return hashing.digests(hashing.blocks_of(file), algorithms)


def single_files(local: LocalFiles) -> dict[Resource, LocalFile]:
    return {item: files[0] for item, files in local.files.items() if not item.is_set and files[0].path.is_file()}


def hash_files(
    files: Mapping[Resource, LocalFile],
    known: Mapping[str, str],
    workers: Workers,
    digests: Hashed,
    *,
    always: tuple[str, ...] = (),
) -> Hashed:
    """Adds to `digests` what they lack of the algorithms that each file declares. `known` is SHA-256 by name."""
    wanted: dict[Path, set[str]] = {}
    for resource, file in files.items():
        digests.setdefault(file.path, {"sha256": known[file.shown]} if file.shown in known else {})
        declared = {name for name in ALGORITHMS if resource.node.text(name)}
        wanted.setdefault(file.path, set()).update(declared.union(always) - digests[file.path].keys())
    jobs = [(path, tuple(sorted(names))) for path, names in wanted.items() if names]
    hashed = workers.map(_digests, jobs, label="Hashing", size=lambda job: job[0].stat().st_size)
    for (path, _), found in zip(jobs, hashed, strict=True):
        digests[path].update(found)
    return digests


def as_hex(declared: str, algorithm: str) -> str:
    """A digest written in hex or base64, as lower-case hex; empty if it is neither."""
    for decode in (bytes.fromhex, lambda text: base64.b64decode(text, validate=True)):
        try:
            if len(digest := decode(declared)) == ALGORITHMS[algorithm]:
                return digest.hex()
        except ValueError:
            continue
    return ""


def is_misspelt(declared: str, algorithm: str) -> bool:
    """Hex that mlcroissant does not match, for its capitals or spaces."""
    return "".join(declared.lower().split()) == as_hex(declared, algorithm) != declared


def integrity_faults(
    outline: Outline, files: Mapping[Resource, LocalFile], digests: Mapping[Path, Digests]
) -> Iterator[Finding]:
    for resource in outline.resources:
        # A repository has no checksum, and hosts put a branch or a link in its place.
        if resource.is_set or GIT in resource.formats:
            continue
        file = files.get(resource)
        for algorithm in ALGORITHMS:
            yield from _hash_faults(outline, resource, algorithm, file, digests)
        if file:
            yield from _size_faults(outline.document, resource, file)


def _hash_faults(
    outline: Outline, resource: Resource, algorithm: str, file: LocalFile | None, digests: Mapping[Path, Digests]
) -> Iterator[Finding]:
    fault, way = outline.document.fault, resource.node.at(algorithm)
    if resource.node.raw.get(resource.node.key(algorithm)) == "" and resource.container_ids:
        return
    for declared in resource.node.texts(algorithm)[:1]:
        actual = digests[file.path].get(algorithm, "") if file else ""
        truth = f" The file's is `{actual}`." if actual else ""
        if not as_hex(declared, algorithm):
            message = (
                f"The `{algorithm}` of {resource.node.label} is {quoted(declared)}, which is no such digest.{truth}"
            )
            yield fault("croissant.hash", way, message, remedy="Write the file's digest.")
        elif file and as_hex(declared, algorithm) != actual:
            yield fault("croissant.hash", way, f"{quoted(file.shown)} does not match its `{algorithm}`.{truth}")
        elif is_misspelt(declared, algorithm):
            message = f"mlcroissant matches only lower-case hex, so it will not load {resource.node.label}."
            severity = Severity.ERROR if outline.is_read(resource) else Severity.WARNING
            yield fault("croissant.hash", way, message, remedy="Write it in lower case.", severity=severity)


def _size_faults(document: Document, resource: Resource, file: LocalFile) -> Iterator[Finding]:
    for declared in filter(None, resource.node.texts("contentSize")[:1]):
        way, actual = resource.node.at("contentSize"), file.path.stat().st_size
        size = _SIZE.fullmatch(re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", declared))
        if not size:
            message = f"{quoted(declared)} is no size, so it was not compared. The file has {actual} bytes."
            yield document.fault("croissant.size", way, message, severity=Severity.WARNING)
        elif not _size_agrees(size, actual):
            message = f"{quoted(file.shown)} has {actual} bytes, not {quoted(declared)}."
            yield document.fault("croissant.size", way, message)


def _size_agrees(size: re.Match[str], actual: int) -> bool:
    """A size with a unit is right to its last digit, whether a kilobyte is 1000 bytes or 1024."""
    whole, fraction, unit = size[1], size[2] or "", size[3]
    if not unit:
        return int(whole) == actual
    power = "kmgtp".index(unit.lower()) + 1
    return any(abs(actual / base**power - float(f"{whole}.{fraction}")) < 10 ** -len(fraction) for base in (1000, 1024))
