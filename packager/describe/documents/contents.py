"""The card's account of what is in the bundle, short enough to read however many files there are."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from packager.core import layout
from packager.core.hashing import FileEntry
from packager.core.patterns import matches_anchored, pattern_problem, suffix_of
from packager.core.wording import counted, listed, sized
from packager.findings import Finding, did_you_mean
from packager.registry.project import Project

MOST_LINES = 25
_VIEWS = "The rows of some tables above once more, as Parquet, for `datasets` and mlcroissant."


@dataclass(frozen=True)
class Item:
    path: str
    about: str
    facts: str


def contents(
    project: Project,
    files: Sequence[FileEntry],
    about: Mapping[str, str],
    rows: Mapping[str, int],
    views: Sequence[FileEntry] = (),
) -> list[Item]:
    """`about` describes single files; release.yaml's `contents` outranks it, and may describe whole folders."""
    items = [Item(layout.VIEWS, _VIEWS, _facts(views, rows))] if views else []
    rest = list(files)
    for pattern, text in project.release.contents.items():
        if named := _named(pattern, files):
            items.append(Item(pattern, text, _facts(named, rows)))
            taken = set(named)
            rest = [entry for entry in rest if entry not in taken]
    items += [Item(entry.path, about[entry.path], _facts([entry], rows)) for entry in rest if about.get(entry.path)]
    for path, group in _folded([entry for entry in rest if not about.get(entry.path)]).items():
        items.append(Item(path, "", _facts(group, rows)))
    return sorted(items, key=lambda item: item.path or "\U0010ffff")


def unmatched_contents(project: Project, files: Sequence[FileEntry]) -> Iterator[Finding]:
    for pattern in project.release.contents:
        if not _named(pattern, files):
            hint = did_you_mean(pattern, (entry.path for entry in files[:5000]))
            message = f"`{pattern}` names no shipped file, so the card leaves its description out.{hint}"
            yield project.places["release"].fault("policy.unmatched_pattern", ("contents", pattern), message)


def _named(pattern: str, files: Sequence[FileEntry]) -> list[FileEntry]:
    if pattern_problem(pattern):
        return []
    return [entry for entry in files if entry.path == pattern or matches_anchored(pattern, entry.path)]


def _folded(files: Sequence[FileEntry]) -> dict[str, list[FileEntry]]:
    """Each file on its own line if there is room; otherwise by folder, as deep as there is room for."""
    if len(files) <= MOST_LINES:
        return {entry.path: [entry] for entry in files}
    for depth in (3, 2, 1, 0):
        groups: defaultdict[str, list[FileEntry]] = defaultdict(list)
        for entry in files:
            groups["".join(f"{part}/" for part in entry.path.split("/")[:-1][:depth])].append(entry)
        if len(groups) <= MOST_LINES:
            break
    return {group[0].path if len(group) == 1 else folder: group for folder, group in groups.items()}


def _facts(files: Sequence[FileEntry], rows: Mapping[str, int]) -> str:
    size = sized(sum(entry.size for entry in files))
    if len(files) == 1:
        return f"{counted(rows[files[0].path], 'row')}, {size}" if files[0].path in rows else size
    kinds = Counter(suffix_of(entry.path) for entry in files)
    endings = f" ({listed(sorted(kinds))})" if len(kinds) <= 4 and "" not in kinds else ""
    return f"{counted(len(files), 'file')}{endings}, {size}"
