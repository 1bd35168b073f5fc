"""Where each key of a registry stands."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from packager.findings import Finding, Severity, finding

Key = tuple[str | int, ...]
"""A way into a registry, such as `("assets", 0, "paths", 2)`."""


@dataclass(frozen=True)
class Places:
    """Where each key of one registry stands, so that any later step can point at it."""

    file: str
    lines: Mapping[Key, int] = field(default_factory=dict)

    def line(self, key: Key) -> int:
        """The key's line, or that of its nearest parent if the key is absent."""
        return next((self.lines[key[:end]] for end in range(len(key), -1, -1) if key[:end] in self.lines), 1)

    def location(self, key: Key) -> str:
        dotted = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).removeprefix(".")
        return f"line {self.line(key)}, {dotted}" if key else f"line {self.line(key)}"

    def fault(
        self, rule: str, key: Key, message: str, *, remedy: str = "", severity: Severity | None = None
    ) -> Finding:
        return finding(rule, self.file, message, location=self.location(key), remedy=remedy, severity=severity)
