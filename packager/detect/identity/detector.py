"""Turns hits into findings."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from packager.core.templating import reviewer_scripts
from packager.detect.base import Batch, Detector
from packager.detect.folding import plain
from packager.detect.identity.authors import field_rule
from packager.detect.identity.generic import MESSAGES, VERSION_CONTROL, VERSION_CONTROL_NAME
from packager.detect.identity.search import Hit, Search
from packager.detect.identity.sighting import Sighting
from packager.detect.secrets import blanked
from packager.findings import Finding, finding
from packager.formats.pieces import Kind, Text
from packager.registry.identity import Identity

_DECLARED_MESSAGES = {
    "identity.name": "An author's name is here: {}",
    "identity.possible_name": "A word of the name {} stands alone here. It may be somebody else, or no name at all.",
    "identity.username": "An author's username is here: {}",
    "identity.email": "An author's address, or its mailbox name, is here: {}",
    "identity.domain": "The domain of an author's address is here: {}",
    "identity.organization": "An organisation of the authors is named: {}",
    "identity.possible_organization": "This may be short for {}, or mean something else.",
    "identity.work": "The authors' own work is named or linked: {}",
    "identity.term": "A declared term is here: {}",
}
_EXCERPT_BYTES = 32
_SECRET_REACH = 2048
_TOKEN = re.compile(
    rb"[A-Za-z0-9+=]{20,}|(?i:(?<=password)|(?<=passwd)|(?<=secret)|(?<=token)|(?<=key))[\"']? ?[:=] ?\S+"
)
MASK = "[redacted]"


class IdentityDetector(Detector):
    def __init__(self, identity: Identity, generic: bool = True) -> None:
        self._search = search_for(identity) if generic else Search(identity, generic=False)
        self._generic = generic

    def text(self, batch: Batch) -> Iterator[Finding]:
        first: dict[tuple[int, str, str, bytes], Hit] = {}
        counts: Counter[tuple[int, str, str, bytes]] = Counter()
        for hit in self._search.hits(batch):
            if hit.seen.text.data in reviewer_scripts():
                continue  # They are the same for all authors, so no word in them tells of one.
            key = (id(hit.seen.text), hit.rule, hit.term, hit.seen.found)
            first.setdefault(key, hit)
            counts[key] += 1
        yield from (finding_of(batch, hit, counts[key]) for key, hit in first.items())
        if self._generic:
            for text in batch.texts:
                if rule := field_rule(text):
                    value, _ = _quoted(Sighting(text.data, 0, min(len(text.data), 200), text))
                    message = MESSAGES[rule].format(value)
                    place = text.place(0)
                    yield finding(rule, text.path, message, location=place, match=value, excerpt=value, found=value)


def finding_of(batch: Batch, hit: Hit, count: int = 1) -> Finding:
    text = hit.seen.text
    decoded, excerpt = _quoted(hit.seen)
    found, how = decoded, hit.how
    # Where nothing but accents was undone, the file's own spelling is the one to show and to search for.
    if hit.layer and plain((stored := _quoted(Sighting(batch.data, hit.start, hit.end, text)))[0]) == plain(decoded):
        (found, excerpt), how = stored, ""
    message = (_DECLARED_MESSAGES if hit.term else MESSAGES)[hit.rule].format(hit.term or found)
    if how:
        message += f" (read through {how})"
    path = text.path
    if hit.rule == VERSION_CONTROL and (folder := re.search(VERSION_CONTROL_NAME.decode(), path)):
        # One finding stands for the folder and all that it holds.
        path, excerpt = path[: folder.end()], found
    spot = batch.spot(hit.start)
    location = text.place(spot[1]) if spot else text.location
    match = hit.term or decoded
    return finding(hit.rule, path, message, location=location, match=match, excerpt=excerpt, count=count, found=found)


def _quoted(seen: Sighting) -> tuple[str, str]:
    """The match and an excerpt around it, printable, on one line, and with no secret in either."""
    before = seen.before(_SECRET_REACH)
    window = blanked(before + seen.found + seen.after(_SECRET_REACH))
    start, end = len(before), len(before) + len(seen.found)
    # What only looks like a secret is hidden too: a key pair may be recognised by a part that is far away.
    head = _starred(window[max(0, start - 4 * _EXCERPT_BYTES) : start])[-_EXCERPT_BYTES:].rpartition(b"\n")[2]
    tail = _starred(window[end : end + 4 * _EXCERPT_BYTES])[:_EXCERPT_BYTES].partition(b"\n")[0]
    return _printable(window[start:end]), _printable(head + window[start:end][:120] + tail)


def _starred(data: bytes) -> bytes:
    return _TOKEN.sub(lambda token: b"*" * len(token[0]), data)


def _printable(data: bytes) -> str:
    text = data.replace(b"\0", b"").decode("utf-8", "replace")
    return re.sub(r"\*{5,}", "****", " ".join("".join(c if c.isprintable() else " " for c in text).split()))


def search_for(identity: Identity) -> Search:
    """Compiled once in a process, since thirty authors take a second."""
    return _search_for(replace(identity, waivers=(), replacements=(), anonymize=False))


@lru_cache(maxsize=4)
def _search_for(identity: Identity) -> Search:
    return Search(identity, generic=True)


def masked(text: str, identity: Identity) -> str:
    """A short text, such as a path or a message, with every declared or generic hit blanked."""
    data = text.encode("utf-8", "replace")
    hits = search_for(identity).hits(Batch([Text(data, Kind.PROSE)]))
    pieces, position = [], 0
    for hit in sorted(hits, key=lambda hit: hit.start):
        if hit.start >= position:
            pieces += [data[position : hit.start], MASK.encode()]
        position = max(position, hit.end)
    rest = b"".join([*pieces, data[position:]]).decode("utf-8", "replace")
    # A message quotes a term as it was typed, without the context that an everyday one needs.
    typed = "|".join(re.escape(term.strip()) for term in sorted(identity.declared, key=len, reverse=True))
    return re.sub(rf"(?<![^\W_])(?:{typed})(?![^\W_])", MASK, rest) if typed else rest
