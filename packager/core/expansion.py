"""The one limit on what a file may expand to."""

from dataclasses import dataclass
from typing import Protocol

_FREE_BYTES = 256 * 10**6
"""Up to this size the expansion ratio does not apply."""


class Bounds(Protocol):
    @property
    def members(self) -> int: ...
    @property
    def expanded_bytes(self) -> int: ...
    @property
    def expansion_ratio(self) -> int: ...


class Exhausted(Exception):
    """Ends the reading of a file and of everything around it: the budget that they share is spent."""


def most_expanded(limits: Bounds, size: int) -> int:
    return min(limits.expanded_bytes, max(_FREE_BYTES, size * limits.expansion_ratio))


@dataclass(slots=True)
class Budget:
    """What one file may expand to, shared by everything inside it."""

    limits: Bounds
    size: int
    expanded: int = 0
    members: int = 0

    def foresee(self, expanded: int = 0, members: int = 0) -> None:
        """Refuses at once what a container says that it holds."""
        limits, total = self.limits, self.expanded + expanded
        if self.members + members > limits.members:
            raise Exhausted(f"The file holds more than {limits.members:,} members (`limits.members`).")
        if total > limits.expanded_bytes:
            raise Exhausted(f"The file expands to more than {limits.expanded_bytes:,} bytes (`limits.expanded_bytes`).")
        self.check_ratio(total, self.size)

    def check_ratio(self, expanded: int, stored: int) -> None:
        """Holds for a file, and for the part of a stream read so far, so that a large bomb is refused early."""
        limits = self.limits
        if expanded > _FREE_BYTES and expanded > stored * limits.expansion_ratio:
            raise Exhausted(
                f"The file expands to more than {limits.expansion_ratio:,} times its size (`limits.expansion_ratio`)."
            )

    def spend(self, expanded: int = 0, members: int = 0) -> None:
        self.foresee(expanded, members)
        self.expanded += expanded
        self.members += members
