"""Which record each upload went to, so that the next one goes there too. It holds no token and no link."""

from dataclasses import dataclass

import msgspec

from packager.core.hashing import digest
from packager.registry.project import Project


@dataclass(frozen=True)
class Receipt:
    record: str = ""
    sending: bool = False
    """An upload began there and did not end whole, so the record may hold half of each of two bundles."""
    camera_ready: bool = False


class Receipts:
    def __init__(self, project: Project, destination: str) -> None:
        self._file = project.private_folder() / "uploads" / f"{digest([destination.encode()])[:16]}.json"

    def read(self) -> Receipt:
        try:
            return msgspec.json.decode(self._file.read_bytes(), type=Receipt)
        except (FileNotFoundError, ValueError):
            return Receipt()

    def write(self, receipt: Receipt) -> None:
        self._file.parent.mkdir(exist_ok=True)
        pending = self._file.with_suffix(".new")
        pending.write_bytes(msgspec.json.encode(receipt))
        pending.replace(self._file)
