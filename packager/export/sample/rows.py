"""Which rows of each table a sample keeps."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from packager.describe.ids import Ids
from packager.describe.tables.grouping import Group, declared_groups, undeclared_groups
from packager.export.request import Request
from packager.export.sample.draw import Marks, Strata, draw
from packager.findings import did_you_mean, usage_error
from packager.profile import TableProfile
from packager.registry.project import Project
from packager.tables import Block, open_table
from packager.tables.values import texts_of, value_key


@dataclass(frozen=True)
class DrawnTable:
    """One split of one table, over all its files."""

    name: str
    split: str
    parts: Sequence[TableProfile]
    marks: Marks
    drawn: int
    """Later marks are of rows that other rows refer to."""
    strata: int
    """0 if it was not stratified."""

    def by_file(self) -> Iterator[tuple[TableProfile, Marks]]:
        ends = np.cumsum([part.rows for part in self.parts])
        return zip(self.parts, np.split(self.marks, ends[:-1]), strict=True)

    def digests(self, column: str) -> NDArray[np.uint64]:
        joined = b"".join(part.keys.get((column,), bytes(8 * part.rows)) for part in self.parts)
        return np.frombuffer(joined, np.uint64)


def draw_tables(project: Project, root: Path, profiles: Sequence[TableProfile], request: Request) -> list[DrawnTable]:
    groups, tables = _groups(project, profiles), []
    for group in groups:
        splits: dict[str, list[TableProfile]] = {}
        for part in group.parts:
            splits.setdefault(group.splits.get(part.path, ""), []).append(part)
        for split, parts in splits.items():
            strata, count = _strata(project, root, parts, request.stratify)
            marks = drawn(group.name, strata, count, request)
            tables.append(DrawnTable(group.name, split, parts, marks, int(marks.sum()), count))
    _keep_referenced(groups, tables)
    return tables


def drawn(name: str, strata: Strata, count: int, request: Request) -> Marks:
    if count > request.rows:
        message = f"`{request.stratify}` has {count:,} values in `{name}`, and each needs a row."
        remedy = f"Name a column with fewer values, or raise `--rows` from {request.rows:,}."
        raise usage_error("usage.option", "", message, remedy=remedy)
    return draw(strata, request.rows, request.seed)


def require_strata(tables: Sequence[DrawnTable], request: Request) -> None:
    if request.stratify and not any(table.strata for table in tables):
        known = {column.name for table in tables for profile in table.parts for column in profile.columns}
        message = f"No table has a column `{request.stratify}`.{did_you_mean(request.stratify, sorted(known))}"
        raise usage_error("usage.option", "", message, remedy="Give `--stratify` a column of a table in the bundle.")


def blocks_of(
    project: Project, root: Path, path: str, records: Sequence[str] = (), columns: Sequence[str] | None = None
) -> Iterator[Block]:
    encoding, limits = project.encoding_of(path), project.policy.limits
    with open_table(root / path, path, encoding=encoding, limits=limits, records=records) as table:
        yield from table.blocks(columns)


def stratum_keys(block: Block, column: str) -> list[tuple[str, ...]]:
    return [tuple(filter(None, map(value_key, texts_of(value)))) for value in block.values(column)]


def _groups(project: Project, profiles: Sequence[TableProfile]) -> list[Group]:
    ids, paths = Ids(), [profile.path for profile in profiles]
    declared, _ = declared_groups(project.release.tables, profiles, paths, project.places["release"], ids)
    taken = {part.path for group in declared for part in group.parts}
    return [*declared, *undeclared_groups([profile for profile in profiles if profile.path not in taken], ids)]


def _strata(project: Project, root: Path, parts: Sequence[TableProfile], column: str) -> tuple[Strata, int]:
    """Each row's stratum, and how many there are. Rows without a value are a stratum too."""
    numbers: dict[tuple[str, ...], int] = {}
    strata, found = array("q"), False
    for part in parts if column else ():
        for block in blocks_of(project, root, part.path, columns=[column]):
            found = found or block.has(column)
            strata.extend(numbers.setdefault(key, len(numbers)) for key in stratum_keys(block, column))
    if not found:
        return np.zeros(sum(part.rows for part in parts), np.int64), 0
    return np.frombuffer(strata, np.int64), len(numbers)


def _keep_referenced(groups: Sequence[Group], tables: Sequence[DrawnTable]) -> None:
    """Marks the rows that marked rows refer to, until no reference dangles."""
    links = [
        (source, source.digests(column), target, target.digests(other.partition("/")[2]))
        for group in groups
        for column, other in dict.fromkeys(
            pair for entry in group.entries.values() for pair in entry.references.items()
        )
        for source in tables
        for target in tables
        if source.name == group.name and target.name.casefold() == other.partition("/")[0].casefold()
    ]
    growing = True
    while growing:
        growing = False
        for source, values, target, keys in links:
            wanted = np.setdiff1d(values[source.marks & (values != 0)], keys[target.marks])
            rows = np.flatnonzero(np.isin(keys, wanted))
            # Where the target's values repeat, one row of each will do.
            target.marks[rows[np.unique(keys[rows], return_index=True)[1]]] = True
            growing = growing or bool(len(rows))
