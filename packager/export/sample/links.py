"""An `in_withheld` test says that one table's rows refer to another's. No such reference may dangle in a sample."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from packager.core.patterns import matches
from packager.core.selectors import leads_to, steps_of
from packager.export.sample.draw import Marks
from packager.export.sample.rows import blocks_of, stratum_keys
from packager.registry.project import Project
from packager.stage.conditions import tests_in


@dataclass(frozen=True)
class Linked:
    project: Project
    root: Path
    marks: Mapping[str, Marks]
    """By file."""
    records: Mapping[str, Sequence[str]]
    """For the documents among them, the paths at which their rows were drawn."""

    def keep_referenced(self) -> None:
        rules = [rule for asset in self.project.assets for rule in asset.rows]
        links = [(rule, test, test.in_withheld) for rule in rules for test, _ in tests_in(rule.where, ())]
        growing = True
        while growing:
            growing = False
            for rule, test, link in links:
                if link is None:
                    continue
                wanted = self._kept(rule.files, rule.records, test.column)
                wanted -= self._kept(link.files, link.records, link.column)
                for marks, row, values in self._cells(link.files, link.records, link.column) if wanted else ():
                    if not wanted.isdisjoint(values):
                        marks[row], growing = True, True
                        wanted.difference_update(values)

    def _kept(self, files: Sequence[str], records: Sequence[str], column: str) -> set[str]:
        return {value for marks, row, values in self._cells(files, records, column) if marks[row] for value in values}

    def _cells(
        self, files: Sequence[str], records: Sequence[str], column: str
    ) -> Iterator[tuple[Marks, int, tuple[str, ...]]]:
        """Rows that lie inside the drawn ones are left aside."""
        for path, marks in self.marks.items():
            first = 0
            is_named = any(matches(pattern, path) for pattern in files)
            for block in blocks_of(self.project, self.root, path, self.records.get(path, ())) if is_named else ():
                if not records or any(_are_same(own, other) for own in block.records or "$" for other in records):
                    yield from ((marks, *cell) for cell in enumerate(stratum_keys(block, column), first))
                first += block.count


def _are_same(path: str, other: str) -> bool:
    return leads_to(path, other) and len(steps_of(path)) == len(steps_of(other))
