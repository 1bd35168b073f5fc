"""Takes unchanged files over from the bundle that a build replaces, so that they are neither written nor deleted."""

import os
import stat
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from packager.core import layout
from packager.core.hashing import Recent
from packager.core.listing import Listed, stamp_of
from packager.plan.types import Plan
from packager.sanitize import Repair

_GENERATED = frozenset(path.casefold() for path in layout.GENERATED)


class Origin(NamedTuple):
    """What a file of that bundle was made from, under the very registries of this run."""

    sha256: str
    repairs: tuple[Repair, ...]


class Earlier(NamedTuple):
    """A file of that bundle, as it was hashed in this run."""

    file: str
    size: int
    stamp: int
    sha256: str
    origin: Origin | None

    def link(self, staged: str) -> int | None:
        """Gives it a second name until the bundles change places, and returns its new stamp. None if it cannot."""
        try:
            before = os.lstat(self.file)
            # A file that has another name already may be the source itself, after a tool that merges duplicates.
            if stamp_of(before) != self.stamp or before.st_nlink != 1 or before.st_mode != stat.S_IFREG | 0o644:
                return None
            os.link(self.file, staged)
        except OSError:
            return None
        after = os.lstat(staged)
        if (after.st_ino, after.st_mtime_ns) != (before.st_ino, before.st_mtime_ns):
            os.unlink(staged)  # noqa: PTH108
            return None
        return stamp_of(after)


class EarlierBundle:
    """A write to a linked file would damage that bundle, so none that a later step edits is offered.

    A repair is no such write, since it makes a new file.
    """

    def __init__(
        self,
        plan: Plan,
        out: Path,
        verified: Sequence[Listed],
        origins: Mapping[str, Origin],
        staging: Path,
        recent: Recent,
    ) -> None:
        self._verified, self._staging, self._recent = verified, staging, recent
        self._stamps: dict[str, int] = {}
        self.files: dict[str, Earlier] = {}
        with suppress(OSError):
            if verified and out.stat().st_dev == staging.stat().st_dev:
                paths = (*(entry.path for entry in plan.files), *(entry.path for entry in verified))
                edited = (".json", ".arrow") if any(path.endswith(".arrow") for path in paths) else ()
                self.files = {
                    entry.path: Earlier(entry.file, entry.size, entry.stamp, sha256, origins.get(entry.path))
                    for entry in verified
                    if (sha256 := recent.as_listed(entry))
                    if (name := entry.path.casefold()) not in _GENERATED and not name.endswith(edited)
                }

    def take_over(self, sha256: str, staged: Path) -> bool:
        """For a file that a cached step wrote, such as a filtered table."""
        staging = self._staging.resolve()
        path = staged.relative_to(staging).as_posix() if staged.is_relative_to(staging) else ""
        earlier = self.files.get(path)
        stamp = earlier.link(str(staged)) if earlier and earlier.sha256 == sha256 else None
        if stamp is not None:
            self.note_linked({path: stamp})
        return stamp is not None

    def note_linked(self, stamps: Mapping[str, int]) -> None:
        """By path. Under its second name, a file has the digest that this run took under its first."""
        self._stamps.update(stamps)
        for path, stamp in stamps.items():
            earlier = self.files[path]
            self._recent.note(f"{self._staging}/{path}", earlier.size, stamp, earlier.sha256)

    def listing(self) -> list[Listed]:
        """What that bundle holds if nothing but our links has touched it."""
        return [Listed(*entry[:-1], self._stamps.get(entry.path, entry.stamp)) for entry in self._verified]
