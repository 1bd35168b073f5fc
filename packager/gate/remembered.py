"""A sweep that reads only the files whose name or content an earlier one, with the same detectors, did not see."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

import msgspec

from packager.cache import Cache
from packager.cache.inputs import is_settled
from packager.core.hashing import Digests
from packager.core.listing import Listed
from packager.findings import Finding
from packager.gate.links import Linked
from packager.gate.sweep import Swept, thing_in_file
from packager.report import Coverage


class _Searched(msgspec.Struct, array_like=True, gc=False):
    sha256: str
    findings: list[Finding]
    coverage: list[Coverage]
    links: list[Linked]


def sweep_changed(
    entries: Sequence[Listed],
    hashed: Digests | None,
    sweep: Callable[[Sequence[Listed]], Swept],
    cache: Cache,
    detectors: object,
) -> Swept:
    """`detectors` stands for all else that a finding depends on."""
    # With `!/` in a real path, a finding's path would not say which file it came from.
    if not (cache.folder and hashed) or any("!/" in entry.path for entry in entries):
        return sweep(entries)
    key = cache.key("searched files", detectors)
    earlier = cache.get(key, dict[str, _Searched]) or {}
    # With nothing to look up, the search need not wait for the hashing.
    digests = hashed.sha256s() if earlier else {}
    known = {path: seen for path, seen in earlier.items() if digests.get(path) == seen.sha256}
    swept = sweep([entry for entry in entries if entry.path not in known])
    if fresh := _by_file(swept, hashed.sha256s(), {entry.path for entry in entries}):
        cache.put(key, known | fresh, dict[str, _Searched])
    findings = [*swept.findings, *(item for seen in known.values() for item in seen.findings)]
    coverage = [*swept.coverage, *(item for seen in known.values() for item in seen.coverage)]
    links = [*swept.links, *(item for seen in known.values() for item in seen.links)]
    return Swept(sorted(findings, key=thing_in_file), coverage, swept.digests, links)


def _by_file(swept: Swept, digests: Mapping[str, str], paths: Collection[str]) -> dict[str, _Searched]:
    """The files that were read to the end, and were then still what had been hashed."""
    findings: defaultdict[str, list[Finding]] = defaultdict(list)
    coverage: defaultdict[str, list[Coverage]] = defaultdict(list)
    links: defaultdict[str, list[Linked]] = defaultdict(list)
    for item in swept.findings:
        findings[item.path.partition("!/")[0]].append(item)
    for read in swept.coverage:
        coverage[read.path.partition("!/")[0]].append(read)
    for linked in swept.links:
        links[linked.path.partition("!/")[0]].append(linked)
    # A finding may stand for a whole folder, such as `.git`. None of its files may then be kept as clean.
    if not all(path in paths for path in findings):
        return {}
    return {
        path: _Searched(sha256, findings[path], coverage[path], links[path])
        for path, sha256 in swept.digests.items()
        if sha256 == digests.get(path) and is_settled(findings[path])
    }
