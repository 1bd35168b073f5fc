"""The one result type of every check."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple

from packager.catalog.rules import Severity, rule_table

__all__ = ["Finding", "Place", "Severity", "UsageError", "did_you_mean", "finding", "has_errors", "usage_error"]


class Place(NamedTuple):
    path: str
    location: str


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that a check saw. Findings are private: they may quote names and withheld content."""

    rule: str
    severity: Severity
    path: str
    """Relative to the scanned root, with `/`; `!/` enters a container."""
    location: str
    message: str
    remedy: str
    match: str = ""
    """What matched: the declared term, or else the text. A secret is masked."""
    excerpt: str = ""
    origin: str = ""
    """The withheld file or row that was matched."""
    column: str = ""
    """The identifier column that the match came from, which a waiver may name."""
    count: int = 1
    """How often the same thing occurs in this file; `location` is the first place."""
    pictures: tuple[bytes, ...] = field(default=(), repr=False)
    """Small JPEGs of a matched picture and of its withheld source, for the private report."""
    found: str = ""
    """The text as the file spells it, where a search for identity or secrets matched. A waiver may quote either."""
    generated: bool = False
    """The file is one that we wrote, so the text came from elsewhere."""
    sources: tuple[Place, ...] = ()
    """The keys of the registries from which a generated file has the text."""
    reason: str = ""
    """That of the waiver which covers it."""
    firm: bool = False
    """No waiver covers it, whatever its rule: it kept a step from running."""
    passage: str = ""
    """A digest of the wording that was matched, by which a waiver names it without quoting it."""
    sides: tuple[tuple[str, ...], ...] = field(default=(), repr=False)
    """A passage and its withheld source, for the private report. Every second part of each is shared wording."""


def finding(
    rule: str,
    path: str,
    message: str,
    *,
    location: str = "",
    remedy: str = "",
    severity: Severity | None = None,
    match: str = "",
    excerpt: str = "",
    origin: str = "",
    column: str = "",
    count: int = 1,
    found: str = "",
) -> Finding:
    """A finding whose severity and remedy default to those in the rule table."""
    entry = rule_table()[rule]
    return Finding(
        rule, severity or entry.severity, path, location, message, remedy or entry.fix,
        match, excerpt, origin, column, count, found=found,
    )  # fmt: skip


class UsageError(Exception):
    """A wrong call or invalid registries: the work cannot start, and the command exits 2."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = tuple(findings)
        super().__init__(self.findings)

    def __str__(self) -> str:
        return "; ".join(item.message for item in self.findings)


def usage_error(rule: str, path: str, message: str, *, remedy: str = "") -> UsageError:
    return UsageError([finding(rule, path, message, remedy=remedy)])


def has_errors(findings: Iterable[Finding]) -> bool:
    return any(item.severity is Severity.ERROR for item in findings)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence, with a leading space, that names the nearest choice; empty if none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(word.casefold(), by_folded, n=1)
    return f" Did you mean `{by_folded[nearest[0]]}`?" if nearest else ""
