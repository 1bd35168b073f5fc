"""Where an export goes. Nothing of the user's is ever replaced."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from packager.core.hashing import digest, file_digest
from packager.core.listing import Node, listing
from packager.findings import usage_error
from packager.publish import publish, require_not_public, require_replaceable, require_separate
from packager.registry.project import Project


def zip_folder(out: Path) -> Path:
    """Beside the export: the zips for a host that takes no folder."""
    return out.with_name(f"{out.name}-upload")


@dataclass(frozen=True)
class Destination:
    path: Path
    is_sealed: bool
    """It has a manifest at its top."""
    is_folder: bool
    project: Project
    jobs: int

    def require_free(self, bundle: Path) -> None:
        if self.path.is_relative_to(bundle) or bundle.is_relative_to(self.path):
            message = "It is the bundle, is inside it, or holds it. It was left untouched."
            raise usage_error("usage.out", str(self.path), message, remedy="Give `--out` a path beside the bundle.")
        require_separate(self.path, self.project)
        if self.project.credentialed:
            require_not_public(self.path, self.project)
        if self.is_sealed:
            require_replaceable(self.path, self.jobs)
        else:
            self._require_our_own()

    def receive(self, staged: Path) -> None:
        if self.is_sealed:
            publish(staged, self.path, self.jobs)
            return
        receipt = self._receipt(staged)
        receipt.parent.mkdir(exist_ok=True)
        receipt.touch()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # The staging folder may be on another disk, and only a rename is all or nothing.
        with tempfile.TemporaryDirectory(prefix=".packager-", dir=self.path.parent) as near:
            arrived = shutil.move(staged, Path(near) / "incoming")
            self._require_our_own()
            if self.path.is_dir():
                self.path.rename(Path(near) / "previous")
            os.replace(arrived, self.path)  # noqa: PTH105

    def _require_our_own(self) -> None:
        path = self.path
        if not path.exists():
            require_replaceable(path, self.jobs)
        elif self.is_folder:
            if not path.is_dir() or (any(path.iterdir()) and not self._receipt(path).exists()):
                message = "It is no export of this project, or it was changed since. It was left untouched."
                raise usage_error("usage.out", str(path), message, remedy="Give `--out` the name of a new folder.")
        elif not path.is_file():
            message = "This export is one file, and the path is a folder or a device."
            raise usage_error("usage.out", str(path), message, remedy="Give `--out` the name of a new file.")
        elif path.stat().st_size and not self._receipt(path).exists():
            message = "It is no export of this project, or it was changed since. It was left untouched."
            raise usage_error("usage.out", str(path), message, remedy="Give `--out` the name of a new file.")

    def _receipt(self, export: Path) -> Path:
        """With no manifest to vouch for an export, the project remembers the hash of each that it wrote."""
        lines = (f"{e.path!a} {file_digest(Path(e.file)) if e.node is Node.FILE else e.node}" for e in listing(export))
        name = digest(map(str.encode, lines)) if export.is_dir() else file_digest(export)
        return self.project.private_folder() / "exported" / name
