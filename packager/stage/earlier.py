"""Takes unchanged files over from the bundle that a build replaces, so that they are neither written nor deleted."""

import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from packager.core import layout
from packager.core.listing import Listed, Node, stamp_of
from packager.manifest.checksums import InvalidManifest, read_manifest
from packager.plan.types import Action, Plan

_GENERATED = frozenset(path.casefold() for path in layout.GENERATED)


class Earlier(NamedTuple):
    """A file of that bundle, as it was verified in this run."""

    file: str
    stamp: int
    sha256: str

    def link(self, staged: str) -> int | None:
        """Gives it a second name until the bundles change places, and returns its new stamp. None if it cannot."""
        try:
            status = os.lstat(self.file)
            # A file that has another name already may be the source itself, after a tool that merges duplicates.
            if stamp_of(status) != self.stamp or status.st_nlink != 1 or status.st_mode != stat.S_IFREG | 0o644:
                return None
            os.link(self.file, staged)
        except OSError:
            return None
        return stamp_of(os.lstat(staged))


def earlier_files(plan: Plan, out: Path, verified: Sequence[Listed], staging: Path) -> dict[str, Earlier]:
    """By path. A write to a linked file would damage the earlier bundle, so none that a later step edits is offered.

    A repair is no such write, since it makes a new file.
    """
    with suppress(InvalidManifest, OSError):
        if not verified or out.stat().st_dev != staging.stat().st_dev:
            return {}
        sealed = {entry.path: entry.sha256 for entry in read_manifest(out).files}
        has_saved_dataset = any(entry.path.endswith(".arrow") for entry in plan.files)
        sizes = {
            entry.path: entry.size
            for entry in plan.files
            if entry.action is Action.SHIP
            and (name := entry.path.casefold()) not in _GENERATED
            and not layout.source_of_view(name)
            and not (has_saved_dataset and name.endswith((".json", ".arrow")))
        }
        return {
            entry.path: Earlier(entry.file, entry.stamp, sealed[entry.path])
            for entry in verified
            if entry.node is Node.FILE and sizes.get(entry.path) == entry.size and entry.path in sealed
        }
    return {}
