"""MANIFEST.json and SHA256SUMS.txt, written from the same digests."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from packager.core import layout
from packager.core.hashing import FileEntry, entry_of

FORMAT = 1
GENERATOR = "croissant-packager"
"""Marks a bundle as ours, and so as one that a later build may replace."""


@dataclass(frozen=True)
class Manifest:
    format: int
    name: str
    version: str
    files: tuple[FileEntry, ...]
    generator: str = ""


class InvalidManifest(Exception):
    pass


def seal(root: Path, name: str, version: str, files: Iterable[FileEntry], *, unsummed: str = "") -> Manifest:
    """Writes the manifest and the checksum list for these files. `unsummed` is one that the host will edit."""
    listed = tuple(sorted(files, key=lambda entry: entry.path))
    head = {"format": FORMAT, "generator": GENERATOR, "name": name, "version": version}
    # One file a line keeps the manifest small, and a comparison of two readable.
    lines = b",\n".join(b"    " + msgspec.json.encode(entry) for entry in listed)
    opening = json.dumps(head, indent=2, ensure_ascii=False).removesuffix("\n}").encode()
    manifest = opening + b',\n  "files": [\n' + lines + b"\n  ]\n}\n"
    (root / layout.MANIFEST).write_bytes(manifest)
    summed = (entry for entry in (*listed, entry_of(layout.MANIFEST, manifest)) if entry.path != unsummed)
    (root / layout.CHECKSUMS).write_bytes(checksum_list(summed).encode())
    return Manifest(FORMAT, name, version, listed, GENERATOR)


def checksum_list(files: Iterable[FileEntry]) -> str:
    return "".join(f"{entry.sha256}  {entry.path}\n" for entry in sorted(files, key=lambda entry: entry.path))


class _Versioned(msgspec.Struct):
    format: int


def read_manifest(root: Path) -> Manifest:
    file = root / layout.MANIFEST
    if not file.is_file():
        raise InvalidManifest("The file is missing.")
    data = file.read_bytes()
    try:
        if (number := msgspec.json.decode(data, type=_Versioned).format) != FORMAT:
            raise InvalidManifest(f"It is of format {number}, and this version of packager reads format {FORMAT}.")
        return msgspec.json.decode(data, type=Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InvalidManifest(f"It is no manifest: {error}.") from None
