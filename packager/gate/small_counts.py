"""Small counts in aggregate tables, which could single out a patient."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from packager.findings import Finding, did_you_mean, finding
from packager.patterns import matches
from packager.registry.policy import MinCellCount
from packager.registry.project import Project
from packager.tables import TableError, open_table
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


def small_counts(
    project: Project, bundle_root: Path, paths: Sequence[str], omitted: Collection[str] = ()
) -> list[Finding]:
    """`omitted` are files of the full bundle that a sample lacks. A rule that names one has matched something."""
    findings: list[Finding] = []
    fault = project.places["policy"].fault
    for index, rule in enumerate(project.policy.min_cell_count):
        seen: set[str] = set()
        for path in paths:
            if any(matches(pattern, path) for pattern in rule.files):
                findings += _in_table(project, bundle_root, path, rule, seen)
        if any(matches(pattern, path) for pattern in rule.files for path in omitted):
            continue
        for number, pattern in enumerate(rule.files):
            if not any(matches(pattern, path) for path in paths):
                message = f"`{pattern}` matches no file that ships.{did_you_mean(pattern, paths[:5000])}"
                findings.append(fault("policy.unmatched_rule", ("min_cell_count", index, "files", number), message))
        for number, name in enumerate(rule.columns):
            if seen and name not in seen:
                message = f"None of these tables has a column `{name}`.{did_you_mean(name, seen)}"
                findings.append(fault("policy.unmatched_rule", ("min_cell_count", index, "columns", number), message))
    return findings


def _in_table(project: Project, root: Path, path: str, rule: MinCellCount, seen: set[str]) -> Iterator[Finding]:
    columns: dict[str, _Column] = {}
    try:
        with open_table(
            root / path, path, encoding=project.encoding_of(path), limits=project.policy.limits, expected=rule.columns
        ) as table:
            first = 1
            for block in table.blocks():
                named = [name for name in rule.columns if block.has(name)]
                seen.update(named)
                if rule.columns:
                    values = (
                        (row, name, value) for name in named for row, value in enumerate(block.values(name), first)
                    )
                    cells = ((row, name, text) for row, name, value in values for text in texts_of(value))
                else:
                    cells = ((row, *cell) for row, value in enumerate(block.rows(), first) for cell in _cells(value))
                for row, name, text in cells:
                    columns.setdefault(name, _Column()).add(row, text, rule.minimum)
                first += block.count
            seen.update(table.column_paths())
    except TableError as error:
        yield replace(error.finding(path), message=f"`min_cell_count` cannot read this table. {error.message}")
    for name, column in columns.items():
        if not (rule.columns or column.holds_counts):
            continue
        for row, text in column.small:
            message = f"`{name}` holds the count {text}, which is below {rule.minimum}."
            yield finding("restricted.small_count", path, message, location=f"row {row}, column {name}", match=text)
        if more := column.kinds["small"] - len(column.small):
            message = f"`{name}` holds more counts below {rule.minimum}."
            yield finding("restricted.small_count", path, message, location=f"column {name}", count=more)


def _cells(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _cells(item, f"{name}.{key}" if name else key)
    elif isinstance(value, list):
        for item in value:
            yield from _cells(item, name)
    else:
        yield name, text_of(value)
