"""Finds and reads the private files that a benchmark's registries name."""

import glob
import os
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from packager.core.patterns import matches
from packager.findings import Finding, finding
from packager.registry.contract import Evaluation
from packager.registry.places import Key, Places
from packager.registry.project import Project
from packager.tables import TableError, open_table
from packager.tables.base import NeedsRecords
from packager.tables.columns import Labelled, is_undecoded
from packager.tables.registry import JSON, table_format


class Unusable(Exception):
    """An input from which nothing can be computed."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding)
        self.finding = finding


def located(root: Path, pattern: str) -> list[str]:
    """The files that a path, a folder or a glob names, hidden ones aside. It may lead out of `root`."""
    pattern = pattern.removeprefix("./")
    start, home = root / Path(pattern).expanduser(), pattern.startswith("~/")
    if start.is_file():
        return [pattern]
    if start.is_dir():
        pattern = f"{glob.escape(pattern.rstrip('/'))}/**"
    base, prefix = (Path.home(), "~/") if home else (root, "")
    found = glob.glob(pattern.removeprefix(prefix), root_dir=base, recursive=True)  # noqa: PTH207
    paths = (path.replace(os.sep, "/") for path in found if (base / path).is_file())
    return sorted(prefix + path for path in paths if "__pycache__" not in path)


def source_file(project: Project, path: str) -> Path:
    return project.source / Path(path).expanduser()


def systems_of(project: Project, evaluation: Evaluation) -> tuple[str, ...]:
    branches = tuple(branch.id for branch in project.branches.branches) if project.branches else ()
    return evaluation.systems or (project.contract.systems if project.contract else ()) or branches


def target_patterns(project: Project, evaluation: Evaluation) -> tuple[str, ...]:
    splits = project.splits.splits if project.splits else ()
    return evaluation.targets or next(split.files for split in splits if split.id == evaluation.split)


def prediction_patterns(evaluation: Evaluation, system: str) -> list[str]:
    return [pattern.replace("{system}", system) for pattern in evaluation.predictions]


def withholding_assets(project: Project, patterns: Sequence[str]) -> list[str]:
    """The ids of the assets that withhold these files or some of their rows, as far as the registries tell."""

    def inside(pattern: str, folder: str) -> bool:
        return source_file(project, pattern).resolve().is_relative_to(source_file(project, folder).resolve())

    return [
        asset.id
        for asset in project.assets
        if any(
            any(matches(own, pattern) for own in (*asset.paths, *(file for rule in asset.rows for file in rule.files)))
            or any(inside(pattern, folder) for folder in asset.reference)
            for pattern in patterns
        )
    ]


@dataclass
class Inputs:
    """What each pattern in the registries names on this machine."""

    project: Project
    by_pattern: dict[str, list[str]] = field(default_factory=dict)
    absent: list[Finding] = field(default_factory=list)

    @property
    def paths(self) -> list[str]:
        return self.of(list(self.by_pattern))

    def of(self, patterns: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(path for pattern in patterns for path in self.by_pattern[pattern]))

    def add(self, patterns: Sequence[str], places: Places, key: Key) -> None:
        for pattern in patterns:
            if pattern not in self.by_pattern:
                # A `**` must not count an earlier bundle's copy of a table as more rows.
                found, built = located(self.project.source, pattern), self.project.root.resolve() / "release"
                self.by_pattern[pattern] = [p for p in found if not source_file(self.project, p).is_relative_to(built)]
                if not self.by_pattern[pattern]:
                    self.absent.append(places.fault("contract.input_absent", key, f"`{pattern}` names no file."))


def find_inputs(project: Project) -> Inputs:
    inputs = Inputs(project)
    for index, split in enumerate(project.splits.splits if project.splits else ()):
        inputs.add(split.files, project.places["splits"], ("splits", index, "files"))
    for index, branch in enumerate(project.branches.branches if project.branches else ()):
        inputs.add([branch.config] if branch.config else [], project.places["branches"], ("branches", index, "config"))
    if contract := project.contract:
        places = project.places["contract"]
        for index, evaluation in enumerate(contract.evaluations):
            inputs.add(evaluation.targets, places, ("evaluations", index, "targets"))
            for system in systems_of(project, evaluation):
                inputs.add(prediction_patterns(evaluation, system), places, ("evaluations", index, "predictions"))
        if contract.example:
            inputs.add([contract.example.predictions, contract.example.targets], places, ("example",))
        inputs.add(contract.inputs, places, ("inputs",))
    return inputs


def normal(path: str) -> str:
    return unicodedata.normalize("NFC", path)


def table_rows(
    project: Project, file: Path, path: str, expected: Sequence[str], records: Sequence[str] = ()
) -> Iterator[tuple[int, Any]]:
    """A table's numbered rows, or `Unusable`."""
    encoding, limits = project.encoding_of(path), project.policy.limits
    try:
        with open_table(
            file, path, encoding=encoding, limits=limits, expected=expected, one_row=True, records=records
        ) as table:
            for number, row in table.rows():
                # A document on one line reads as a table of one row.
                if not records and table_format(path) == JSON and all(isinstance(v, list | dict) for v in row.values()):
                    raise NeedsRecords("")
                if any(isinstance(value, str) and is_undecoded(value) for value in row.values()):
                    remedy = "Save it as UTF-8, or declare its encoding under `encodings` in policy.yaml."
                    raise TableError("The table is not UTF-8.", f"row {number}", "policy.table_encoding", remedy)
                yield number, {key: v.name if isinstance(v, Labelled) else v for key, v in row.items()}
    except NeedsRecords:
        message, remedy = "The file is one JSON object.", "A split can say under `records` where its rows lie."
        raise Unusable(finding("contract.unscorable", path, message, remedy=remedy)) from None
    except TableError as error:
        if error.rule == "policy.unfilterable_format":
            remedy = "Name JSONL, JSON, CSV, TSV or Parquet files only."
            error = TableError("The file is no table that we can read.", rule="contract.unscorable", remedy=remedy)
        raise Unusable(error.finding(path)) from None
