"""Decides which files make up each table, and what the table is called."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from packager.core.patterns import is_literal, matches
from packager.core.selectors import leads_to, steps_of
from packager.describe.ids import Ids, slug
from packager.describe.tables.names import split_word, splits_named_by, stem_of, subset_of, words_of
from packager.describe.tables.roles import Role, role_of
from packager.findings import Finding, did_you_mean
from packager.profile import TableProfile
from packager.profile.overlap import Digests, repeating
from packager.registry.places import Places
from packager.registry.release import Table

Unit = list[TableProfile]

_MOST_COPIES = 3
"""More files than this with the same questions are the dataset's languages or conditions, or runs, and no copies."""


@dataclass
class Group:
    name: str
    parts: list[TableProfile] = field(default_factory=list)
    splits: dict[str, str] = field(default_factory=dict)
    """By label: the declared split, or else the one that the path names."""
    entries: dict[int, Table] = field(default_factory=dict)
    """The entries of release.yaml that declare it, by their index."""
    role: Role = Role.DECLARED
    is_spare: bool = False
    """It repeats another table, is a bare list of values, or lacks the splits that a like table has."""

    @property
    def description(self) -> str:
        return " ".join(dict.fromkeys(filter(None, (entry.description.strip() for entry in self.entries.values()))))

    @property
    def size(self) -> int:
        return sum({part.path: part.size for part in self.parts}.values())

    def subsets(self) -> dict[tuple[str, ...], list[TableProfile]]:
        """Its files by topic, language or run."""
        found = defaultdict(list)
        for part in self.parts:
            found[_subset(part)].append(part)
        return found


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
            matched = _meant(table, [profile for profile in profiles if matches(pattern, profile.path)])
            if not matched:
                what = f"table at `{'` or `'.join(table.records)}`" if table.records else "table"
                findings.append(places.fault("croissant.unmatched_files", key, unmatched(pattern, paths, what)))
            taken = [profile.path for profile in matched if owners.get(profile.label, index) != index]
            if taken:
                owner = next(owners[p.label] for p in matched if owners.get(p.label, index) != index)
                message = f"`{taken[0]}` already belongs to the entry `tables[{owner}]`."
                findings.append(places.fault("croissant.declared_twice", key, message))
            for profile in (profile for profile in matched if profile.label not in owners):
                owners[profile.label] = index
                group.parts.append(profile)
                group.splits[profile.label] = table.split
    for group in groups.values():
        group.splits |= splits_named_by([label for label, split in group.splits.items() if not split])
    return [group for group in groups.values() if group.parts], findings


def _meant(table: Table, matched: Sequence[TableProfile]) -> list[TableProfile]:
    """Of a file with several tables, those at `records`, or else the largest with those that are like it."""
    if table.records:
        return [
            part
            for part in matched
            for at in [part.section.at or "$" if part.section else "$"]
            if any(leads_to(own, at) and len(steps_of(own)) == len(steps_of(at)) for own in table.records)
        ]
    largest = {part.path: part for part in sorted(matched, key=lambda part: part.rows)}
    return [part for part in matched if _are_nested(_columns([part]), _columns([largest[part.path]]))]


def by_format(group: Group) -> list[Group]:
    """Files whose names differ only in the ending are set apart."""
    first: dict[str, TableProfile] = {}
    found = defaultdict(list)
    for part in group.parts:
        twin = first.setdefault(stem_of(part.path), part)
        found[None if twin.format == part.format else part.format].append(part)
    return [replace(group, parts=parts) for parts in found.values()]


def unmatched(pattern: str, paths: Sequence[str], what: str) -> str:
    if any(matches(pattern, path) for path in paths):
        return f"`{pattern}` matches no {what}: no rows were found in the files that it names."
    name = pattern.rpartition("/")[2].casefold()
    # Comparing with every name of a large release would take minutes.
    near = paths if len(paths) <= 2000 else [path for path in paths if name[:3] in path.casefold()][:2000]
    hint = did_you_mean(pattern, near) if is_literal(pattern) else ""
    return f"`{pattern}` matches no file that ships.{hint}"


def undeclared_groups(
    profiles: Sequence[TableProfile],
    ids: Ids,
    digests: Callable[[Sequence[TableProfile]], list[Digests]] | None = None,
    most_joined: int = 0,
) -> list[Group]:
    """Files of one role, format and set of columns are one table, but for those that repeat others' rows.

    Splits that differ in format or lack a column are joined too, up to `most_joined` bytes, since that takes views.
    """
    alike: defaultdict[object, list[TableProfile]] = defaultdict(list)
    for part in profiles:
        # A file that names no split is not added to the training split of others.
        schema = _subset(part) if _is_bare(part) else _columns([part])
        likeness = (role_of(part), part.format, bool(split_word(part.label)), schema)
        alike[likeness if part.rows and not part.undecoded else part.label].append(part)
    compared = [part for parts in alike.values() if _may_repeat(parts) for part in parts]
    known = dict(zip((part.label for part in compared), digests(compared), strict=True)) if digests else {}
    groups = [
        Group("", batch, role=role_of(batch[0]), is_spare=bool(number))
        for parts in alike.values()
        for number, batch in enumerate(_without_repeats(parts, known))
    ]
    groups = _with_splits_joined(groups, most_joined)
    with_splits = {(group.role, _columns(group.parts)) for group in groups if len(_splits(group)) > 1}
    for group in groups:
        group.is_spare |= _is_bare(group.parts[0])
        group.is_spare |= not any(_splits(group)) and (group.role, _columns(group.parts)) in with_splits
        group.parts.sort(key=lambda part: part.label)
        group.splits = splits_named_by([part.label for part in group.parts])
    groups.sort(key=lambda group: (group.role, group.is_spare, -group.size, -_rows(group), group.parts[0].label))
    stems = list(map(_stem, groups))
    uses = Counter(stems)
    formats = Counter((stem, group.parts[0].format) for stem, group in zip(stems, groups, strict=True))
    for stem, group in zip(stems, groups, strict=True):
        named = group.parts[0].format
        group.name = ids.new(stem if uses[stem] == formats[stem, named] else f"{stem}_{named.name}")
    return groups


def namesake_first(groups: list[Group], release: str) -> list[Group]:
    """A table that has the release's own name is the dataset, wherever it lies."""
    names = (group for group in groups if group.role <= Role.OTHER and words_of(group.name) == words_of(release))
    if (found := next(names, None)) is None:
        return groups
    return [replace(found, role=Role.DATA), *(group for group in groups if group is not found)]


def _units(parts: Sequence[TableProfile]) -> list[Unit]:
    """The splits and shards of one topic or fold stay together. A file's compressed copy is a unit of its own."""
    units, copies = defaultdict(list), Counter[tuple[str, str]]()
    for part in parts:
        copies[name := (stem_of(part.path), _section_name(part))] += 1
        units[_subset(part), copies[name]].append(part)
    return sorted(units.values(), key=lambda unit: (-sum(part.rows for part in unit), len(unit[0].label)))


def _may_repeat(parts: Sequence[TableProfile]) -> bool:
    """Results of one length are runs, whatever they share."""
    are_runs = len({part.rows for part in parts}) == 1 and role_of(parts[0]) is Role.RESULTS
    return not are_runs and len(_units(parts)) > 1


def _without_repeats(parts: list[TableProfile], digests: dict[str, Digests]) -> list[list[TableProfile]]:
    """The first batch has the originals. A few variants with the same questions count as repeats too."""
    if parts[0].label not in digests:
        return [parts]
    is_result = role_of(parts[0]) is Role.RESULTS
    layers = _layers(_units(parts), lambda part: digests[part.label].rows, few=is_result)
    if not is_result:
        layers = [own for layer in layers for own in _layers(layer, lambda p: digests[p.label].questions, few=True)]
    return [[part for unit in layer for part in unit] for layer in layers]


def _layers(units: list[Unit], digest: Callable[[TableProfile], bytes], *, few: bool) -> list[list[Unit]]:
    """No unit repeats another of its layer. With `few`, they all stay together if that takes many layers."""
    layers: list[list[Unit]] = []
    rest = units
    while rest:
        if few and len(layers) == _MOST_COPIES:
            return [units]
        marks = repeating([list(map(digest, unit)) for unit in rest])
        layers.append([unit for unit, mark in zip(rest, marks, strict=True) if not mark])
        rest = [unit for unit, mark in zip(rest, marks, strict=True) if mark]
    return layers


def _with_splits_joined(groups: list[Group], most: int) -> list[Group]:
    result: list[Group] = []
    by_topic: defaultdict[object, list[Group]] = defaultdict(list)
    for group in groups:
        splits, columns = _splits(group), _columns(group.parts)
        others = by_topic[group.role, frozenset(group.subsets())] if all(splits) and group.parts[0].rows else []
        for other in others:
            is_like = splits.isdisjoint(_splits(other)) and _are_nested(columns, _columns(other.parts))
            if is_like and group.size + other.size <= most:
                other.parts += group.parts
                break
        else:
            others.append(group)
            result.append(group)
    return result


def _is_bare(part: TableProfile) -> bool:
    """Its columns have our names for a key and a value, which say nothing of what it holds."""
    return bool(part.section) and _columns([part]) <= {"id", "value"}


def _rows(group: Group) -> int:
    return sum(part.rows for part in group.parts)


def _splits(group: Group) -> set[str]:
    return {split_word(part.label) for part in group.parts}


def _columns(parts: Sequence[TableProfile]) -> frozenset[str]:
    return frozenset(column.name for part in parts for column in part.columns)


def _are_nested(one: frozenset[str], other: frozenset[str]) -> bool:
    """One has all that the other has, and at most as much again."""
    return (one <= other or other <= one) and 2 * len(one & other) >= len(one | other)


def _subset(part: TableProfile) -> tuple[str, ...]:
    return subset_of(part.path, _section_name(part))


def _section_name(part: TableProfile) -> str:
    return stem_of(part.section.name) if part.section else ""


def _stem(group: Group) -> str:
    if len(group.parts) == 1:
        (part,) = group.parts
        return slug(f"{stem_of(part.path)}/{_section_name(part)}")
    subsets = list(group.subsets())
    first = list(_shared(subsets))
    last = list(_shared([words[len(first) :][::-1] for words in subsets]))[::-1]
    return slug("_".join(dict.fromkeys([*first, *last])) or ("results" if group.role is Role.RESULTS else "data"))


def _shared(subsets: Sequence[tuple[str, ...]]) -> Iterator[str]:
    return (words[0] for words in takewhile(lambda words: len(set(words)) == 1, zip(*subsets, strict=False)))
