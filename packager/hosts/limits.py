"""Holds an upload against a host's and a venue's limits."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from packager.catalog.venues import Venue
from packager.core.hashing import FileEntry
from packager.core.wording import counted, sized
from packager.findings import Finding, Severity, finding
from packager.hosts.base import Host, Limit


def host_findings(host: Host, files: Sequence[FileEntry]) -> Iterator[Finding]:
    def over(rule: str, limits: Sequence[Limit], amounts: Mapping[str, int], subject: str) -> Iterator[Finding]:
        words: Callable[[int], str] = sized if rule == "host.size" else "{:,}".format
        for path, amount in amounts.items():
            if limit := next((limit for limit in limits if amount > limit.most), None):
                stated = "takes at most" if limit.hard else "advises, or is reported to take, at most"
                message = f"{subject.format(words(amount))}, and {host.name} {stated} {words(limit.most)}."
                yield finding(rule, path, message, remedy=limit.remedy, severity=_severity(limit.hard))

    sizes = {entry.path: entry.size for entry in files}
    entries = _entries_by_folder(list(sizes))
    top = sum("/" not in path for path in sizes)
    yield from over("host.size", host.total_bytes, {".": sum(sizes.values())}, "The upload has {}")
    yield from over("host.size", host.file_bytes, sizes, "The file has {}")
    yield from over("host.file_count", host.files, {".": len(sizes)}, "The bundle has {} files")
    yield from over("host.file_count", host.top_level_files, {".": top}, "The top folder has {} files")
    yield from over("host.file_count", host.folder_entries, entries, "The folder has {} entries")
    for rule in host.names:
        if paths := list(filter(re.compile(rule.pattern).search, sizes)):
            others = f" The same goes for {counted(len(paths) - 1, 'more file')}." if paths[1:] else ""
            message = f"{host.name} {rule.effect}.{others}"
            yield finding("host.file_name", paths[0], message, severity=_severity(rule.hard))


def archive_findings(venue: Venue | None, name: str, size: int) -> Iterator[Finding]:
    if venue and venue.archive_bytes and size > venue.archive_bytes:
        stated = "takes" if venue.archive_bytes_verified else "is reported to take"
        message = f"The zip has {size:,} bytes, and {venue.name} {stated} at most {sized(venue.archive_bytes)}."
        yield finding("host.archive_size", name, message, severity=_severity(venue.archive_bytes_verified))


def sample_findings(venue: Venue | None, size: int, rule: str = "host.needs_sample") -> Iterator[Finding]:
    if venue and venue.sample_above_bytes and size > venue.sample_above_bytes:
        most = sized(venue.sample_above_bytes)
        yield finding(rule, ".", f"The files have {sized(size)}, and {venue.name} asks for a sample above {most}.")


def _severity(hard: bool) -> Severity:
    return Severity.ERROR if hard else Severity.WARNING


def _entries_by_folder(paths: Sequence[str]) -> Counter[str]:
    """Subfolders count as entries too."""
    entries = set(paths)
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in entries:
            entries.add(path)
    return Counter(path.rpartition("/")[0] or "." for path in sorted(entries))
