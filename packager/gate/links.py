"""Counts outside addresses by file and host, in bounded memory, and lists them by host."""

import heapq
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import TypedDict

import msgspec

from packager.catalog.data import load
from packager.core import layout
from packager.core.layout import source_of_view
from packager.detect.base import Batch
from packager.detect.links import addresses_in
from packager.detect.secrets import blanked
from packager.runtime.workers import Workers

MOST_LISTED = 500
"""Addresses of one file, and of one host. Each host of a file keeps one beyond that."""

_ALL_OURS = (layout.CHECKLIST, layout.SMOKE_TEST, layout.IDENTITY_SCRIPT)


class Linked(msgspec.Struct, array_like=True, gc=False):
    """One host in one file."""

    path: str
    host: str
    location: str
    count: int
    addresses: dict[str, int]
    step: int = 0
    """Where in the reading `location` was met."""


class LinkPlace(TypedDict):
    path: str
    location: str
    count: int


class LinkAddress(TypedDict):
    address: str
    count: int
    path: str


class HostLinks(TypedDict):
    host: str
    count: int
    routine: bool
    files: list[LinkPlace]
    addresses: list[LinkAddress]
    unlisted: int


class LinkTally:
    """What one worker saw. A file keeps its alphabetically first addresses, which no order or sharing can change."""

    def __init__(self) -> None:
        self._readings: defaultdict[tuple[str, bool], dict[bytes, Linked]] = defaultdict(dict)
        self._bounds: dict[tuple[str, bool], str] = {}
        """The last address that a full file lists."""
        self._added: Counter[tuple[str, bool]] = Counter()

    def add(self, batch: Batch, step: int) -> None:
        found = addresses_in(batch)
        offsets = sorted(found)
        for text, start in zip(batch.texts, batch.starts, strict=True) if found else ():
            first, stop = (bisect_left(offsets, start + at) for at in (text.lead, len(text.data) - text.trail))
            if first == stop:
                continue
            key = (text.path, batch.is_raw)
            hosts, bound, new = self._readings[key], self._bounds.get(key), 0
            for offset in offsets[first:stop]:
                host, address = found[offset]
                if (linked := hosts.get(host)) is None:
                    name, place = host.decode(errors="replace"), text.place(offset - start)
                    linked = hosts[host] = Linked(text.path, name, place, 0, {}, step)
                linked.count += 1
                written, listed = address.decode(errors="replace"), linked.addresses
                if not bound or written <= bound or not listed or written in listed:
                    listed[written] = listed.get(written, 0) + 1
                    new += 1
                elif len(listed) == 1 and written < min(listed):
                    linked.addresses = {written: 1}
            self._added[key] += new
            if self._added[key] > 4 * MOST_LISTED + len(hosts):
                self._bounds[key], self._added[key] = _prune(hosts.values()), 0

    def readings(self) -> list[tuple[bool, Linked]]:
        for hosts in self._readings.values():
            _prune(hosts.values())
        return [(is_raw, linked) for (_, is_raw), hosts in self._readings.items() for linked in hosts.values()]


def merged_links(readings: Iterable[tuple[bool, Linked]]) -> list[Linked]:
    """The shares of a file add up. Its raw and its decoded reading show the same places, so the larger count holds."""
    shares: dict[tuple[bool, str, str], Linked] = {}
    for is_raw, linked in sorted(readings, key=lambda pair: pair[1].step):
        if (first := shares.setdefault((is_raw, linked.path, linked.host), linked)) is not linked:
            first.count += linked.count
            first.addresses = dict(Counter(first.addresses) + Counter(linked.addresses))
    files: defaultdict[str, dict[str, Linked]] = defaultdict(dict)
    for linked in shares.values():
        if (first := files[linked.path].setdefault(linked.host, linked)) is not linked:
            first.addresses = dict(Counter(first.addresses) | Counter(linked.addresses))
            first.count = max(first.count, linked.count, sum(first.addresses.values()))
    for hosts in files.values():
        _prune(hosts.values())
    return [linked for hosts in files.values() for linked in hosts.values()]


def _prune(hosts: Collection[Linked]) -> str:
    """Returns the last address that the file has room for; nothing if it has room for more."""
    if sum(len(linked.addresses) for linked in hosts) <= MOST_LISTED:
        return ""
    last = heapq.nsmallest(MOST_LISTED, (address for linked in hosts for address in linked.addresses))[-1]
    for linked in hosts:
        if len(linked.addresses) > 1:
            bound = max(last, min(linked.addresses))
            linked.addresses = {address: count for address, count in linked.addresses.items() if address <= bound}
    return last


def by_host(links: Iterable[Linked], workers: Workers | None = None) -> list[HostLinks]:
    """The user's hosts come first, and the most used of them first."""
    hosts: defaultdict[str, list[Linked]] = defaultdict(list)
    links = list(links)
    paths = {linked.path.partition("!/")[0] for linked in links}
    for linked in (linked for linked in links if source_of_view(linked.path) not in paths):
        hosts[linked.host].append(linked)
    listed = [_host(host, sorted(files, key=lambda linked: linked.path)) for host, files in hosts.items()]
    _mask_secrets([address for entry in listed for address in entry["addresses"]], workers or Workers())
    return sorted(listed, key=lambda entry: (entry["routine"], -entry["count"], entry["host"]))


def _host(host: str, files: Sequence[Linked]) -> HostLinks:
    addresses: dict[str, LinkAddress] = {}
    # A README's one link must not be crowded out by a table's million.
    for linked in sorted(files, key=lambda linked: linked.count):
        for address, count in sorted(linked.addresses.items()):
            if address in addresses:
                addresses[address]["count"] += count
            elif len(addresses) < MOST_LISTED:
                addresses[address] = {"address": address, "count": count, "path": linked.path}
    total = sum(linked.count for linked in files)
    return {
        "host": host,
        "count": total,
        "routine": all(map(_is_routine, files)),
        "files": [{"path": linked.path, "location": linked.location, "count": linked.count} for linked in files],
        "addresses": list(addresses.values()),
        "unlisted": total - sum(address["count"] for address in addresses.values()),
    }


@cache
def _routine_starts() -> tuple[str, ...]:
    return tuple(load("routine_links.yaml", list[str]))


def _is_routine(linked: Linked) -> bool:
    bare = (address.split("://", 1)[-1].removeprefix("www.") + "/" for address in linked.addresses)
    return linked.path in _ALL_OURS or all(address.startswith(_routine_starts()) for address in bare)


def _mask_secrets(addresses: Sequence[LinkAddress], workers: Workers) -> None:
    """In a worker, which has loaded the rules for secrets already."""
    groups = [addresses[first : first + 1000] for first in range(0, len(addresses), 1000)]
    texts = ["\n".join(entry["address"] for entry in some).encode() for some in groups]
    results = workers.map(blanked, texts, label="Listing links", size=len, lost=lambda text, _: blanked(text))
    for some, masked in zip(groups, results, strict=True):
        start = 0
        for entry in some:
            end = start + len(entry["address"].encode())
            entry["address"] = masked[start:end].decode(errors="replace")
            start = end + 1
