"""Runs the spellings and the generic patterns over a batch, and keeps one hit for each leak."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from packager.catalog.rules import Severity, rule_table
from packager.detect.anchors import Group
from packager.detect.base import Batch
from packager.detect.decodings import View
from packager.detect.identity.accounts import email_spellings, username_spellings
from packager.detect.identity.generic import generic_patterns
from packager.detect.identity.people import name_spellings
from packager.detect.identity.sighting import Pattern, Sighting
from packager.detect.identity.spelling import Spelling
from packager.detect.identity.terms import TERM, organization_spellings, term_spellings
from packager.detect.identity.works import work_spellings
from packager.registry.identity import Identity
from packager.runtime.matcher import Matcher

_LOOK_BACK = (160, 4096)
_LOOK_AHEAD = 640


@dataclass(slots=True)
class Hit:
    rule: str
    term: str
    """The declared term. Empty for a generic rule."""
    seen: Sighting
    start: int
    end: int
    """`start` and `end` are in the batch's stored bytes."""
    layer: int
    how: str


def spellings_of(identity: Identity) -> Iterator[Spelling]:
    for person in identity.people:
        coauthors = [other.name for other in identity.people if other is not person]
        for name in filter(str.strip, (person.name, *person.aliases)):
            yield from name_spellings(name, coauthors)
        for email in filter(str.strip, person.emails):
            yield from email_spellings(email)
        for username in person.usernames:
            yield from username_spellings(username)
    for organization in filter(str.strip, identity.organizations):
        yield from organization_spellings(organization)
    for term in filter(str.strip, identity.terms):
        yield from term_spellings(term)
    for work in filter(str.strip, identity.works):
        yield from work_spellings(work)


class Search:
    def __init__(self, identity: Identity, *, generic: bool) -> None:
        self._spellings = list(spellings_of(identity))
        self._matcher = Matcher([spelling.pattern for spelling in self._spellings])
        self._warns = [rule_table()[spelling.rule].severity is not Severity.ERROR for spelling in self._spellings]
        self._generic = generic

    def hits(self, batch: Batch) -> list[Hit]:
        declared: list[Hit] = []
        generic: list[Hit] = []
        for layer, view in enumerate(batch.views):
            declared += self._declared(batch, view, layer)
            if self._generic:
                generic += _generic(batch, view, layer)
        # A declared term keeps its own finding beside a generic one. Of two readings, the more decoded is the truer.
        leaks = (
            *_distinct(declared, lambda hit: (hit.start - hit.end, hit.layer)),
            *_distinct(generic, lambda hit: (-hit.layer, hit.start - hit.end)),
        )
        return [hit for hit in leaks if batch.spot(hit.start)]

    def _declared(self, batch: Batch, view: View, layer: int) -> Iterator[Hit]:
        # From the end backwards, so that a full name spares the work on each of its words.
        taken_from: dict[str, int] = {}
        hits = self._matcher.hits(view.data)
        for index, end in sorted(hits, key=lambda hit: (self._warns[hit[0]] - hit[1], hit[0])):
            spelling = self._spellings[index]
            if end > taken_from.get(spelling.term, end) + 1:
                continue
            span = _span(spelling.pattern, view.data, end)
            seen = _sighting(batch, view, *span) if span else None
            if seen and spelling.accept(seen) and (spelling.how in ("base64", "ISO 2022") or not seen.may_be_chance()):
                if not self._warns[index]:
                    taken_from[spelling.term] = seen.start
                start, end = view.origin(seen.start), view.origin(seen.end)
                yield Hit(spelling.rule, spelling.term, seen, start, end, layer, spelling.how or view.decoding)


@cache
def _ending_here(pattern: bytes) -> re.Pattern[bytes]:
    exact = pattern.startswith(b"(?-i)")
    return re.compile(rb"(?:%s)\Z" % pattern.removeprefix(b"(?-i)"), re.DOTALL if exact else re.DOTALL | re.IGNORECASE)


def _span(pattern: bytes, data: bytes, end: int) -> tuple[int, int] | None:
    """The matcher gives ends alone, since finding starts too would make it several times slower."""
    if pattern.isalnum():
        return end - len(pattern), end
    for reach in _LOOK_BACK:
        if found := _ending_here(pattern).search(data, max(0, end - reach), end):
            return found.span(found.lastindex or 0)
    return None


def _sighting(batch: Batch, view: View, start: int, end: int) -> Sighting | None:
    if view.is_context(start) and view.is_context(end):
        return None
    return Sighting(view.data, start, end, batch.text_at(view.origin(start)))


_compiled = cache(re.compile)


def _generic(batch: Batch, view: View, layer: int) -> Iterator[Hit]:
    anchors: defaultdict[int, list[int]] = defaultdict(list)
    for index, end in view.anchors[Group.GENERIC]:
        anchors[index].append(end)
    for index, ends in sorted(anchors.items()):
        pattern = generic_patterns()[index]
        if any(map(pattern.applies_to, batch.texts)):
            for found in _matches(pattern, view.data, sorted(ends)):
                seen = _sighting(batch, view, *found.span())
                if seen and pattern.applies_to(seen.text) and (rule := pattern.judge(found, seen)):
                    yield Hit(rule, "", seen, view.origin(seen.start), view.origin(seen.end), layer, view.decoding)


def _matches(pattern: Pattern, data: bytes, anchors: list[int]) -> Iterator[re.Match[bytes]]:
    """The matches around the anchors. No stretch is searched twice, however close they stand."""
    whole = _compiled(pattern.whole)
    position = 0
    for end in anchors:
        position = max(position, end - pattern.reach)
        while position < end:
            settled = end + _LOOK_AHEAD // 4
            found = whole.search(data, position, end + _LOOK_AHEAD)
            if found and found.start() < end:
                yield found
                position = found.end()
            else:
                position = min(found.start(), settled) if found else settled


def _distinct(hits: list[Hit], rank: Callable[[Hit], tuple[int, int]]) -> Iterator[Hit]:
    """Of hits that overlap, the best. A warning never hides an error, and nothing hides another entry of `terms`."""
    for group in _overlapping(hits):
        kept: list[Hit] = []
        for hit in sorted(
            group,
            key=lambda hit: (rule_table()[hit.rule].severity is not Severity.ERROR, rank(hit), hit.rule, hit.term),
        ):
            if not any(_hides(other, hit) for other in kept[-64:]):
                kept.append(hit)
        yield from sorted(kept, key=lambda hit: hit.start)


def _hides(kept: Hit, hit: Hit) -> bool:
    if kept.start >= hit.end or hit.start >= kept.end:
        return False
    if kept.term == hit.term:
        return bool(hit.term) or kept.rule == hit.rule or kept.layer != hit.layer
    return hit.rule != TERM and kept.start <= hit.start and hit.end <= kept.end


def _overlapping(hits: Iterable[Hit]) -> Iterator[list[Hit]]:
    group: list[Hit] = []
    reach = 0
    for hit in sorted(hits, key=lambda hit: hit.start):
        if group and hit.start >= reach:
            yield group
            group = []
        group.append(hit)
        reach = max(reach, hit.end)
    if group:
        yield group
