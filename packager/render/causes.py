"""Findings as a person reads them: one cause for each thing to fix, the gravest first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from packager.catalog.rules import rule_table
from packager.findings import Finding, Place, Severity

_SEVERITIES = (Severity.ERROR, Severity.WARNING, Severity.WAIVED)
# A leaked row breaks an agreement, a leaked key costs money, and a leaked name costs the paper.
_RESTRICTED = ("restricted.", "policy.restricted_path", "policy.restricted_row", "policy.restricted_column")
_GRAVITY: tuple[str | tuple[str, ...], ...] = (_RESTRICTED, "secret.", "identity.", "coverage.", "")
_MOST_COMPARED = 64


@dataclass
class Spot:
    """One place to edit, with every finding that goes away with it."""

    path: str
    location: str
    count: int
    findings: list[Finding]
    repeated_in: list[str] = field(default_factory=list)
    """The generated files that only repeat it."""

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def excerpt(self) -> str:
        """What surrounds a registry's text in a generated file is not the user's."""
        return self.first.found if self.first.sources else self.first.excerpt


@dataclass(frozen=True)
class Cause:
    spots: Sequence[Spot]

    @property
    def first(self) -> Finding:
        return self.spots[0].first

    @property
    def findings(self) -> list[Finding]:
        return [item for spot in self.spots for item in spot.findings]

    @property
    def rules(self) -> list[str]:
        return list(dict.fromkeys(item.rule for item in self.findings))

    @property
    def files(self) -> set[str]:
        return {spot.path for spot in self.spots if spot.path}

    @property
    def title(self) -> str:
        is_alike = all(spot.first.message == self.first.message for spot in self.spots)
        return self.first.message if is_alike or _is_about_a_text(self.first) else rule_table()[self.first.rule].cause


def causes_of(findings: Iterable[Finding]) -> list[Cause]:
    groups: defaultdict[tuple[str, ...], list[Spot]] = defaultdict(list)
    for spot in _without_listings(list(_spots(findings))):
        groups[_cause_key(spot.first)].append(spot)
    return sorted(map(Cause, groups.values()), key=lambda cause: gravity(cause.first))


def gravity(item: Finding) -> tuple[int, int, int]:
    family = next(index for index, start in enumerate(_GRAVITY) if item.rule.startswith(start))
    return _SEVERITIES.index(item.severity), family, _rule_order()[item.rule]


@cache
def _rule_order() -> dict[str, int]:
    return {rule: index for index, rule in enumerate(rule_table())}


def _is_about_a_text(item: Finding) -> bool:
    return bool(item.match) and item.severity is Severity.ERROR and item.rule.startswith(("identity.", "secret."))


def _cause_key(item: Finding) -> tuple[str, ...]:
    # A table can hold a thousand different ids, and they are all one thing to fix. A warning is one thing to weigh.
    is_one = item.rule.startswith("restricted.") or item.severity is not Severity.ERROR
    about = item.column if is_one else item.match.casefold() or item.message
    return item.severity, item.rule, item.remedy, item.reason, about


def _spots(findings: Iterable[Finding]) -> Iterator[Spot]:
    at_place: defaultdict[Place, list[Finding]] = defaultdict(list)
    for item in findings:
        for place in item.sources or (Place(item.path, item.location),):
            at_place[place].append(item)
    for place, items in at_place.items():
        spots: list[Spot] = []
        for item in sorted(items, key=_widest_first):
            holder = next((spot for spot in spots[:_MOST_COMPARED] if _holds(spot, item)), None)
            if holder is None:
                spots.append(holder := Spot(*place, 1 if item.sources else item.count, []))
            holder.findings.append(item)
            if item.sources and item.path not in holder.repeated_in:
                holder.repeated_in.append(item.path)
        yield from spots


def _widest_first(item: Finding) -> tuple[int, int, int]:
    """Of two rules that find the same text, the table has the one for a declared term first."""
    rank = _rule_order()[item.rule] if item.found else 0
    return _SEVERITIES.index(item.severity), -len(item.found), rank


def _holds(spot: Spot, item: Finding) -> bool:
    """Whether the finding is only a part of what the spot shows, as a username is of a home path."""
    wide = spot.first
    if (wide.severity is Severity.WAIVED) != (item.severity is Severity.WAIVED) or wide.reason != item.reason:
        return False
    if item.sources and (item.rule, item.match, item.found) == (wide.rule, wide.match, wide.found):
        return True
    is_identity = item.rule.startswith("identity.") and wide.rule.startswith("identity.")
    is_inside = bool(item.found) and item.found.casefold() in wide.found.casefold()
    return is_identity and is_inside and bool(item.sources or item.count <= wide.count)


def _without_listings(spots: Sequence[Spot]) -> Iterator[Spot]:
    """The manifest and its like repeat a file's name, and are clean once the file is renamed."""

    def thing(spot: Spot) -> tuple[str, ...]:
        return spot.first.severity, spot.first.rule, spot.first.match, spot.first.found

    named = {thing(spot): spot for spot in reversed(spots) if spot.location == "name" and spot.first.match}
    for spot in spots:
        if spot.first.generated and not spot.first.sources and (file := named.get(thing(spot), spot)) is not spot:
            file.findings += spot.findings
            file.repeated_in.append(spot.path)
        else:
            yield spot
