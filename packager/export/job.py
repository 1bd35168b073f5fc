"""What each target's writer is given."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from packager.catalog.venues import Venue, venues
from packager.core.hashing import FileEntry, digest_files, whole
from packager.core.listing import Listed, Node, listing
from packager.export.request import Request
from packager.gate.bundle import Gate
from packager.manifest.checksums import Manifest
from packager.manifest.unpack import OpenBundle
from packager.registry.project import Project


@dataclass(frozen=True)
class Job:
    request: Request
    gate: Gate
    bundle: OpenBundle
    """It has passed the gate."""
    manifest: Manifest
    staged: Path
    """Where to write what will be moved to `request.out`."""
    staged_zips: Path
    """Where to write the zips, for a host that takes them."""

    @property
    def project(self) -> Project:
        return self.gate.project

    @property
    def venue(self) -> Venue | None:
        return venues().get(self.project.release.venue)

    def digests(self, root: Path) -> list[FileEntry]:
        return list(whole(digest_files(files_in(root), self.gate.options.cores)))


def files_in(root: Path) -> list[Listed]:
    return [entry for entry in listing(root) if entry.node is Node.FILE]


def copy_files(files: Iterable[Listed], root: Path) -> None:
    for entry in files:
        (root / entry.path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(entry.file, root / entry.path)
