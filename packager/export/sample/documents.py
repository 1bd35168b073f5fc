"""Which rows a sample keeps of the JSON documents whose rules say where their rows lie."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from packager.core.patterns import matches
from packager.export.request import Request
from packager.export.sample.draw import Marks
from packager.export.sample.rows import DrawnTable, blocks_of, drawn, stratum_keys
from packager.registry.project import Project
from packager.stage.records import outermost
from packager.tables import table_format
from packager.tables.registry import JSON

_MOST_SPLITS = 50


@dataclass(frozen=True)
class DrawnDocument:
    path: str
    records: Sequence[str]
    marks: Marks
    splits: Sequence[tuple[str, NDArray[np.intp], int, int]]
    """Each with its name, the indexes of its rows, how many of them were drawn, and its number of strata."""

    def tables(self) -> Iterator[DrawnTable]:
        for name, rows, count, strata in self.splits:
            yield DrawnTable(self.path, name, (), self.marks[rows], count, strata)


def draw_documents(project: Project, root: Path, paths: Sequence[str], request: Request) -> Iterator[DrawnDocument]:
    rules = [rule for asset in project.assets for _, rule in asset.rules() if rule.records]
    for path in paths if rules else ():
        own = (rule for rule in rules if table_format(path) == JSON and any(matches(name, path) for name in rule.files))
        if records := outermost(place for rule in own for place in rule.records):
            yield _drawn(project, root, path, records, request)


def _drawn(project: Project, root: Path, path: str, records: Sequence[str], request: Request) -> DrawnDocument:
    """Each top-level key is a split, unless there are so many that they must be ids."""
    names: dict[str, int] = {}
    keys: dict[tuple[str, ...], int] = {}
    splits, strata, stratified = array("q"), array("q"), set[int]()
    for block in blocks_of(project, root, path, records):
        own = (way[0] if len(way) > 1 and isinstance(way[0], str) else "" for way in block.ways)
        numbers = [names.setdefault(name, len(names)) for name in own]
        splits.extend(numbers)
        has_column = bool(request.stratify) and block.has(request.stratify)
        stratified.update(numbers if has_column else ())
        found = stratum_keys(block, request.stratify) if has_column else [()] * block.count
        strata.extend(keys.setdefault(key, len(keys)) for key in found)
    split_of, marks, parts = np.array(splits), np.zeros(len(splits), np.bool_), []
    if len(names) > _MOST_SPLITS:
        names, split_of, stratified = {"": 0}, np.zeros_like(split_of), {0 for _ in stratified}
    for name, number in names.items():
        rows = np.flatnonzero(split_of == number)
        values, own_strata = np.unique(np.frombuffer(strata, np.int64)[rows], return_inverse=True)
        count = len(values) * (number in stratified)
        marks[rows] = drawn(path, own_strata, count, request)
        parts.append((name, rows, int(marks[rows].sum()), count))
    return DrawnDocument(path, records, marks, parts)
