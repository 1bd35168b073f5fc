"""What a command found. The verdict is derived from the findings and is stored nowhere."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from packager.core.records import QuicklyPickled
from packager.findings import Finding, Severity, has_errors


@dataclass(frozen=True, slots=True)
class Coverage(QuicklyPickled):
    """How one file, or one member of a container, was read."""

    path: str
    reader: str
    size: int
    unread_pictures: int = 0
    """Pictures whose pixels were not searched for text."""


@dataclass(frozen=True)
class Report:
    findings: tuple[Finding, ...] = ()
    coverage: tuple[Coverage, ...] = ()
    notes: tuple[str, ...] = ()
    """Sentences for the user that are no findings: what was written, what was sampled, what to run."""
    details: Mapping[str, object] = field(default_factory=dict)
    """The command's own results, as JSON values. They become top-level keys of the JSON output."""
    refused: bool = False
    """The call or the registries were wrong, so nothing was checked."""
    gated: bool = False
    """The whole gate ran to its end on a written bundle. Only the gate sets it, and nothing else is called passed."""

    @property
    def ok(self) -> bool:
        return not self.refused and not has_errors(self.findings)

    @property
    def exit_code(self) -> int:
        return 2 if self.refused else 0 if self.ok else 1

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(item for item in self.findings if item.severity is Severity.ERROR)

    @property
    def warnings(self) -> tuple[Finding, ...]:
        return tuple(item for item in self.findings if item.severity is Severity.WARNING)

    def __add__(self, other: "Report") -> "Report":
        return Report(
            self.findings + other.findings,
            self.coverage + other.coverage,
            self.notes + other.notes,
            {**self.details, **other.details},
            self.refused or other.refused,
            self.gated or other.gated,
        )
