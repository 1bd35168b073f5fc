"""What the documents say of each table, and the card's configs for `datasets`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from packager.describe.croissant.records import UNNAMED_SPLIT
from packager.describe.globs import Globs
from packager.describe.ids import Ids
from packager.describe.tables.gather import Loaded
from packager.describe.tables.roles import Role
from packager.profile import TableProfile

_MOST_SUBSETS = 200


@dataclass(frozen=True, slots=True)
class Part:
    split: str
    """Where none is declared, the one that the path names, or `train`."""
    path: str
    rows: int


@dataclass(frozen=True)
class Config:
    name: str
    patterns: Mapping[str, Sequence[str]]
    """For each split, a few glob patterns that match exactly its files."""
    options: Mapping[str, str | int | bool]


@dataclass(frozen=True)
class DescribedTable:
    name: str
    description: str
    parts: tuple[Part, ...]
    declared: bool
    record_set: bool
    """mlcroissant loads it, under its name."""
    configs: tuple[Config, ...] = ()
    """If `datasets` loads it: the whole table under its name, and then each of its subsets."""
    has_views: bool = False
    is_dataset: bool = True


def described_tables(
    tables: Sequence[Loaded], record_sets: Collection[str], globs: Globs, ids: Ids
) -> list[DescribedTable]:
    described = []
    last = max([Role.OTHER, *(table.group.role for table in tables[:1])])
    for table in tables:
        group, is_dataset = table.group, table.group.role <= last
        subsets = group.subsets() if is_dataset and not group.entries else {}
        wholes = [(group.name, group.parts)] if table.is_config else []
        if wholes and 1 < len(subsets) <= _MOST_SUBSETS:
            wholes += [(ids.new("_".join(words)), parts) for words, parts in subsets.items() if words]
        described.append(
            DescribedTable(
                group.name,
                group.description,
                tuple(Part(group.splits[part.label] or UNNAMED_SPLIT, part.path, part.rows) for part in group.parts),
                declared=bool(group.entries),
                record_set=group.name in record_sets,
                configs=tuple(_config(name, parts, table, globs) for name, parts in wholes),
                has_views=bool(table.views),
                is_dataset=is_dataset,
            )
        )
    return described


def _config(name: str, parts: Sequence[TableProfile], table: Loaded, globs: Globs) -> Config:
    paths: dict[str, list[str]] = {}
    for part in parts:
        own = paths.setdefault(table.group.splits[part.label] or UNNAMED_SPLIT, [])
        own += [table.read_from(part).path, *(table.pictures[part.label] if table.shows_pictures else ())]
    patterns = {split: globs.exactly(sorted(set(own))) for split, own in paths.items()}
    return Config(name, patterns, {} if table.shows_pictures else table.reading.options)
