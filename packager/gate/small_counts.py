"""Small counts in aggregate tables, which could single out a patient."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from packager.core.patterns import matches
from packager.findings import Finding, did_you_mean, finding
from packager.plan.types import PlannedFile
from packager.registry.policy import MinCellCount
from packager.registry.project import Project
from packager.stage.scan import FilterResult, Follower
from packager.tables import Block, Table
from packager.tables.values import is_blank, text_of, texts_of

# `7`, `7.0`, `1,204`, `n=7`, `7 (3.5%)` and `7/200` all state a count.
_COUNT = re.compile(
    r"(?:n ?= ?)?\+?(?:(\d{1,3}(?:[,' \u00a0\u202f]\d{3})+|[1-9]\d{0,2}(?:\.\d{3}){2,}|\d{1,18})"
    r"(?:[.,]0{1,2}|\.0{4,})?)"
    r"(?: ?/ ?\d+)?(?: ?\([\d.,% ]+\))?",
    re.IGNORECASE,
)
_DECIMAL = re.compile(r"[+-]?\d*[.,]\d+(?:e[+-]?\d+)?%?|\d+(?:%|e-\d+)|-\d+", re.IGNORECASE)
_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_LISTED = 20


@dataclass
class _Column:
    small: list[tuple[int, str]] = field(default_factory=list)
    kinds: Counter[str] = field(default_factory=Counter)

    def add(self, row: int, text: str, minimum: int) -> None:
        text = text.strip()
        if count := _COUNT.fullmatch(text):
            self.kinds["count"] += 1
            if 0 < int(re.sub(r"\D", "", count[1])) < minimum:
                self.kinds["small"] += 1
                self.small += [(row, text)] * (len(self.small) < _LISTED)
        elif _DECIMAL.fullmatch(text):
            self.kinds["decimal"] += not _THOUSANDS_OR_DECIMAL.fullmatch(text)
        elif not is_blank(text, ",") and text[:1].isalnum():
            self.kinds["word"] += 1

    @property
    def holds_counts(self) -> bool:
        """A few cells may say `suppressed`; one that says `<11` or `*` counts for nothing."""
        return not self.kinds["decimal"] and self.kinds["count"] >= self.kinds["word"]


@dataclass
class Counted:
    """What one table gave."""

    findings: list[Finding] = field(default_factory=list)
    names: dict[int, set[str]] = field(default_factory=dict)
    """For each rule that names the table, the columns that it has."""


def rules_of(rules: Sequence[MinCellCount], path: str) -> dict[int, MinCellCount]:
    return {index: rule for index, rule in enumerate(rules) if any(matches(pattern, path) for pattern in rule.files)}


class _Counter(Follower):
    def __init__(self, rules: dict[int, MinCellCount], table: Table) -> None:
        self._rules, self._table = rules, table
        if all(rule.columns for rule in rules.values()):
            self.columns = [name for rule in rules.values() for name in rule.columns]
        else:
            self.columns = None
        self._named = set[str]()
        self._found = defaultdict[tuple[int, str], _Column](_Column)

    def take(self, block: Block, first: int) -> None:
        for index, rule in self._rules.items():
            self._named.update(named := [name for name in rule.columns if block.has(name)])
            if rule.columns:
                values = ((row, name, value) for name in named for row, value in enumerate(block.values(name), first))
                cells = ((row, name, text) for row, name, value in values for text in texts_of(value))
            else:
                cells = ((row, *cell) for row, value in enumerate(block.rows(), first) for cell in _cells(value))
            for row, name, text in cells:
                self._found[index, name].add(row, text, rule.minimum)

    def finish(self) -> tuple[set[str], dict[tuple[int, str], _Column]]:
        return self._named.union(self._table.column_paths()), self._found


def counter(rules: Sequence[MinCellCount], entry: PlannedFile, table: Table, *_: object) -> Follower | None:
    own = rules_of(rules, entry.path)
    return _Counter(own, table) if own else None


def counted(rules: Sequence[MinCellCount], result: FilterResult) -> Counted:
    path = result.entry.path
    if not (own := rules_of(rules, path)):
        return Counted()
    if fault := result.fault:
        return Counted([replace(fault, message=f"`min_cell_count` cannot read this table. {fault.message}")])
    names, columns = set[str](), defaultdict[tuple[int, str], _Column](_Column)
    for rows_before, (named, found) in result.followed:
        names |= named
        for key, part in found.items():
            columns[key].small += ((rows_before + row, text) for row, text in part.small)
            columns[key].kinds += part.kinds
    findings = [item for (n, name), column in columns.items() for item in _findings(path, own[n], name, column)]
    return Counted(findings, dict.fromkeys(own, names))


def _findings(path: str, rule: MinCellCount, name: str, column: _Column) -> Iterator[Finding]:
    if rule.columns or column.holds_counts:
        for row, text in column.small[:_LISTED]:
            message = f"`{name}` holds the count {text}, which is below {rule.minimum}."
            yield finding("restricted.small_count", path, message, location=f"row {row}, column {name}", match=text)
        if (more := column.kinds["small"] - _LISTED) > 0:
            message = f"`{name}` holds more counts below {rule.minimum}."
            yield finding("restricted.small_count", path, message, location=f"column {name}", count=more)


def unmatched_rules(
    project: Project, paths: Sequence[str], omitted: Collection[str], tables: Sequence[Counted]
) -> Iterator[Finding]:
    """A rule that names an `omitted` file has matched something."""
    fault = project.places["policy"].fault
    for index, rule in enumerate(project.policy.min_cell_count):
        if any(matches(pattern, path) for pattern in rule.files for path in omitted):
            continue
        for number, pattern in enumerate(rule.files):
            if not any(matches(pattern, path) for path in paths):
                message = f"`{pattern}` matches no file that ships.{did_you_mean(pattern, paths[:5000])}"
                yield fault("policy.unmatched_rule", ("min_cell_count", index, "files", number), message)
        seen = {name for table in tables for name in table.names.get(index, ())}
        for number, name in enumerate(rule.columns):
            if seen and name not in seen:
                message = f"None of these tables has a column `{name}`.{did_you_mean(name, seen)}"
                yield fault("policy.unmatched_rule", ("min_cell_count", index, "columns", number), message)


def _cells(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _cells(item, f"{name}.{key}" if name else key)
    elif isinstance(value, list):
        for item in value:
            yield from _cells(item, name)
    else:
        yield name, text_of(value)
