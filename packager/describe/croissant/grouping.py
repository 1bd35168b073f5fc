"""Decides which files make up each table, and what the table is called."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from packager.core.patterns import is_literal, matches
from packager.describe.croissant.globs import common_start
from packager.describe.croissant.ids import Ids, slug
from packager.describe.croissant.split_names import splits_named_by
from packager.findings import Finding, did_you_mean
from packager.profile import TableProfile
from packager.registry.places import Places
from packager.registry.release import Table

MOST_SINGLE_TABLES = 50
"""More undeclared tables than this in one top folder, with the same columns, are taken for the shards of one."""


@dataclass
class Group:
    name: str
    parts: list[TableProfile] = field(default_factory=list)
    splits: dict[str, str] = field(default_factory=dict)
    """By path."""
    entries: dict[int, Table] = field(default_factory=dict)
    """The entries of release.yaml that declare it, by their index."""

    @property
    def description(self) -> str:
        return " ".join(dict.fromkeys(filter(None, (entry.description.strip() for entry in self.entries.values()))))


def declared_groups(
    tables: Sequence[Table], profiles: Sequence[TableProfile], paths: Sequence[str], places: Places, ids: Ids
) -> tuple[list[Group], list[Finding]]:
    groups: dict[str, Group] = {}
    findings = []
    owners: dict[str, int] = {}
    for index, table in enumerate(tables):
        if table.name.casefold() not in groups:
            groups[table.name.casefold()] = Group(ids.new(table.name))
        group = groups[table.name.casefold()]
        group.entries[index] = table
        for number, pattern in enumerate(table.files):
            key = ("tables", index, "files", number)
            matched = [profile for profile in profiles if matches(pattern, profile.path)]
            if not matched:
                findings.append(places.fault("croissant.unmatched_files", key, unmatched(pattern, paths, "table")))
            taken = [profile.path for profile in matched if owners.get(profile.path, index) != index]
            if taken:
                message = f"`{taken[0]}` already belongs to the entry `tables[{owners[taken[0]]}]`."
                findings.append(places.fault("croissant.declared_twice", key, message))
            for profile in (profile for profile in matched if profile.path not in owners):
                owners[profile.path] = index
                group.parts.append(profile)
                group.splits[profile.path] = table.split
    for group in groups.values():
        if any(group.splits.values()):
            group.splits |= splits_named_by([path for path, split in group.splits.items() if not split])
    return [group for group in groups.values() if group.parts], findings


def unmatched(pattern: str, paths: Sequence[str], what: str) -> str:
    if any(matches(pattern, path) for path in paths):
        return f"`{pattern}` matches no {what}: rows are read from CSV, TSV, JSON Lines, JSON arrays and Parquet."
    name = pattern.rpartition("/")[2].casefold()
    # Comparing with every name of a large release would take minutes.
    near = paths if len(paths) <= 2000 else [path for path in paths if name[:3] in path.casefold()][:2000]
    hint = did_you_mean(pattern, near) if is_literal(pattern) else ""
    return f"`{pattern}` matches no file that ships.{hint}"


def undeclared_groups(profiles: Sequence[TableProfile], ids: Ids) -> Iterator[Group]:
    def likeness(profile: TableProfile) -> tuple[object, ...]:
        top, slash, _ = profile.path.partition("/")
        return top if slash else "", profile.format, frozenset(column.name for column in profile.columns)

    alike: dict[tuple[object, ...], list[TableProfile]] = {}
    for profile in profiles:
        alike.setdefault(likeness(profile), []).append(profile)
    batches = [
        batch
        for parts in alike.values()
        for batch in ([parts] if len(parts) > MOST_SINGLE_TABLES else [[part] for part in parts])
    ]
    batches.sort(key=lambda parts: parts[0].path)
    stems = Counter(map(_stem, batches))
    for parts in batches:
        stem = _stem(parts)
        yield Group(ids.new(stem if stems[stem] == 1 else f"{stem}_{parts[0].format.name}"), parts)


def common_folder(paths: Sequence[str]) -> str:
    return common_start(paths).rpartition("/")[0]


def _stem(parts: Sequence[TableProfile]) -> str:
    if len(parts) > 1:
        return slug(common_folder([part.path for part in parts]) or "tables")
    path = parts[0].path
    return slug((path[:-3] if path.lower().endswith(".gz") else path).rpartition(".")[0])
