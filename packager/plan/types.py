"""What the plan decides for each file."""

from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

import msgspec

from packager.core.listing import Listed, Node
from packager.core.records import QuicklyPickled
from packager.findings import Finding


class Action(StrEnum):
    SHIP = "ship"
    FILTER = "filter"
    """Ships without some rows or columns."""
    WITHHOLD = "withhold"
    """Restricted: it stays behind, and the bundle is searched for its content."""
    EXCLUDE = "exclude"
    """Stays behind, and nothing more."""


@dataclass(frozen=True, slots=True)
class Reason:
    """The deciding rule, and where it is written if it is the user's."""

    text: str
    file: str = ""
    line: int = 0


_NO_REASON = Reason("")


class RuleRef(msgspec.Struct, frozen=True, array_like=True):
    """Points at `project.assets[asset].rows[index]` or `.columns[index]`."""

    asset: int
    index: int


@dataclass(frozen=True, slots=True)
class PlannedFile(QuicklyPickled):
    path: str
    """Relative to the source and to the bundle, with `/`, in Unicode NFC."""
    file: str
    """Where its bytes are on this machine; for a link, the target."""
    size: int
    action: Action
    reason: Reason
    assets: tuple[int, ...] = ()
    """Indexes of the assets whose `paths` withhold it."""
    row_rules: tuple[RuleRef, ...] = ()
    column_rules: tuple[RuleRef, ...] = ()
    """Rules are recorded whatever the action: an excluded table's restricted rows count as withheld too."""
    modified: int = 0
    """The file's time when it was planned, in nanoseconds."""
    renamed_from: str = ""
    """Its path in the source, if it ships under another."""

    @property
    def ships(self) -> bool:
        return self.action in (Action.SHIP, Action.FILTER)

    def as_input(self) -> "PlannedFile":
        """For a cached step, whose result should outlast an edit to the pattern that chose the file."""
        return replace(self, reason=_NO_REASON)

    @property
    def listed(self) -> Listed:
        return Listed(self.path, self.file, Node.FILE, self.size)

    @property
    def source(self) -> Path:
        return Path(self.file)


@dataclass(frozen=True)
class Plan:
    files: tuple[PlannedFile, ...]
    """Sorted by path."""
    findings: tuple[Finding, ...] = ()

    @property
    def shipped(self) -> list[PlannedFile]:
        return [entry for entry in self.files if entry.ships]

    @property
    def withheld(self) -> list[PlannedFile]:
        return [entry for entry in self.files if entry.action is Action.WITHHOLD]
