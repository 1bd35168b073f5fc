"""Counts each split's rows before any filtering, and proves that the splits are apart."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any

from packager.benchmark.inputs import Inputs, Unusable, located, normal, source_file, table_rows, withholding_assets
from packager.benchmark.scripts import Json, contract_files, contract_rows
from packager.core.wording import counted
from packager.findings import Finding, Severity, did_you_mean, finding
from packager.registry.project import Project
from packager.registry.splits import Split, Splits
from packager.tables.values import is_blank, value_key

Place = tuple[str, int]
"""A file and a row."""

_PREFIXED = re.compile(r"[^\W\d_]+[ _-]?0*([0-9]+)")
_TELLING_DIGITS = 5

cell, fold = contract_files.cell, contract_files.fold


@dataclass
class Tally:
    split: Split
    rows: int = 0
    sources: Counter[str] = field(default_factory=Counter)
    ids: dict[str, Place] = field(default_factory=dict)
    groups: dict[str, Place] = field(default_factory=dict)
    labels: dict[str, Place] = field(default_factory=dict)
    """Where each zero-shot class first occurs."""


def measure_splits(project: Project, splits: Splits, inputs: Inputs) -> tuple[Json | None, list[Finding]]:
    """The suite summary, if every split could be counted, and what is wrong."""
    tallies, findings = [], []
    for split in splits.splits:
        try:
            tallies.append(_tally(project, splits, split, inputs))
        except Unusable as unusable:
            findings.append(unusable.finding)
    if findings:
        return None, findings
    findings += _unmatched(project, tallies)
    for first, second in combinations(tallies, 2):
        findings += _overlaps(splits, first, second)
    findings += _seen_labels(tallies)
    return _summary(splits, tallies), findings


def _comparable(value: object) -> str:
    """A spreadsheet drops an id's leading zeros, and that must not hide an overlap."""
    return re.sub(r"^0+(?=\d+$)", "", value_key(contract_files.key_text(value)))


def _tally(project: Project, splits: Splits, split: Split, inputs: Inputs) -> Tally:
    tally = Tally(split)
    id_column, group_column = splits.id_of(split), splits.group_of(split)
    # The registry's column is for splits with several sources; a split that names its own is held to it.
    source_column = splits.source_of(split) if len(split.sources) > 1 else split.source_column
    declared = {fold(source): source for source in split.sources}
    watched = [label for other in splits.splits for label in other.unseen_labels]
    watched = watched if split.role == "train" else list(split.unseen_labels)
    expected = [column for column in (id_column, group_column, source_column) if column]
    for path in inputs.of(split.files):
        for number, row in table_rows(project, source_file(project, path), path, expected, split.records):
            place = path, number
            tally.rows += 1
            for column, seen in ((id_column, tally.ids), (group_column, tally.groups)):
                if column:
                    seen.setdefault(_comparable(_required(row, column, place)), place)
            source = fold(_required(row, source_column, place)) if source_column else fold(split.sources[0])
            if source not in declared:
                hint = did_you_mean(source, split.sources)
                raise _unusable("split.source", place, f"`{source}` is no source of the split `{split.id}`.{hint}")
            tally.sources[declared[source]] += 1
            for label in _labels(row, splits.label_column, watched, place) if watched else ():
                tally.labels.setdefault(label, place)
    return tally


def _unusable(rule: str, place: Place, message: str) -> Unusable:
    return Unusable(finding(rule, place[0], message, location=f"row {place[1]}"))


def _required(row: Mapping[str, Any], column: str, place: Place) -> str:
    value = cell(row, column)
    if isinstance(value, list | dict):
        raise _unusable("split.missing_value", place, f"The row's `{column}` holds several values, not one.")
    if not (text := contract_files.key_text(value)) or is_blank(text, ""):
        hint = did_you_mean(column, [name for name in row if fold(name) != fold(column)])
        raise _unusable("split.missing_value", place, f"The row has no `{column}`.{hint}")
    return text


def _labels(row: Mapping[str, Any], column: str, watched: list[str], place: Place) -> list[str]:
    if not column:
        # Anything but a plain "no" counts, so that an uncertain label (-1) does too.
        absent = ("none", "", "nan", "0", "0.0", "false", "no")
        return [label for label in watched if fold(cell(row, label)) not in absent]
    try:
        present = contract_rows.label_set(cell(row, column))
    except ValueError as error:
        raise _unusable("split.missing_value", place, f"The row's `{column}` holds {error}.") from None
    present |= {part.strip(" '\"") for name in present for part in name.split(",")}
    return [label for label in watched if fold(label) in present]


def _unmatched(project: Project, tallies: list[Tally]) -> Iterator[Finding]:
    places = project.places["splits"]
    for index, tally in enumerate(tallies):
        split = tally.split
        for key, what, names, found in (
            ("sources", "comes from", split.sources, tally.sources),
            ("unseen_labels", "carries", split.unseen_labels, tally.labels),
        ):
            for number, name in enumerate(names):
                if name not in found:
                    message = f"No row of the split `{split.id}` {what} `{name}`."
                    yield places.fault("split.unmatched", ("splits", index, key, number), message)


def _overlaps(splits: Splits, first: Tally, second: Tally) -> Iterator[Finding]:
    roles = {first.split.role, second.split.role}
    if len(roles) == 1:
        return
    for noun, column, ours, theirs in (
        ("id", splits.id_of(first.split), first.ids, second.ids),
        ("group", splits.group_of(first.split), first.groups, second.groups),
    ):
        pairs = {value: value for value in ours if value in theirs}
        is_certain = bool(pairs)
        if not pairs:
            pairs = _by_number(ours, theirs) | {own: other for other, own in _by_number(theirs, ours).items()}
            # Two sources number their cases independently, and short numbers meet by chance.
            is_long = any(min(map(len, pair)) >= _TELLING_DIGITS for pair in pairs.items())
            is_certain = is_long and not {*map(fold, first.split.sources)}.isdisjoint(map(fold, second.split.sources))
        if shared := [own if own == other else f"{own} as {other}" for own, other in pairs.items()]:
            own, other = next(iter(pairs.items()))
            (path, row), (other_path, other_row) = ours[own], theirs[other]
            yield finding(
                f"split.shared_{noun}",
                path,
                f"The {first.split.role} split `{first.split.id}` and the {second.split.role} split "
                f"`{second.split.id}` share {counted(len(shared), noun)} in `{column}`: {contract_files.some(shared)}.",
                location=f"row {row}",
                severity=None if is_certain and roles == {"train", "held-out"} else Severity.WARNING,
                match=shared[0] if len(shared) == 1 else "",
                origin=f"{other_path}, row {other_row}",
            )


def _by_number(prefixed: Iterable[str], bare: Container[str]) -> dict[str, str]:
    """Such as `p10000032` and `10000032`. Two different prefixes tell two things apart."""
    return {value: found[1] for value in prefixed if (found := _PREFIXED.fullmatch(value)) and found[1] in bare}


def _seen_labels(tallies: list[Tally]) -> Iterator[Finding]:
    for tally in tallies:
        for label, (path, row) in tally.labels.items() if tally.split.role == "train" else ():
            message = f"The zero-shot class `{label}` occurs in the training split `{tally.split.id}`."
            yield finding("split.seen_label", path, message, location=f"row {row}", match=label)


def _summary(splits: Splits, tallies: list[Tally]) -> Json:
    entries = [
        {
            "id": tally.split.id,
            "role": tally.split.role,
            "rows": tally.rows,
            "groups": len(tally.groups) if splits.group_of(tally.split) else None,
            "sources": [{"id": source, "rows": tally.sources[source]} for source in tally.split.sources],
        }
        for tally in tallies
    ]
    totals: Counter[str] = Counter()
    for tally in tallies:
        totals[tally.split.role] += tally.rows
    return {"format": 1, "counted": "before any row was withheld", "rows_by_role": dict(totals), "splits": entries}


def split_registry(project: Project, splits: Splits, summary: Json, root: Path, generated: set[str]) -> Json:
    """The public registry. It names only files that are in the bundle at `root`, and counts their rows there."""
    assets = {asset.id.casefold(): asset for asset in project.assets}
    entries = []
    for split, counts in zip(splits.splits, summary["splits"], strict=True):
        inside = [pattern for pattern in split.files if (root / pattern).resolve().is_relative_to(root.resolve())]
        paths = {path for pattern in inside if not pattern.startswith("~") for path in located(root, pattern)}
        files: list[Json] = [
            {"path": normal(path), "rows": sum(1 for _ in table_rows(project, root / path, path, (), split.records))}
            for path in sorted(paths - generated)
        ]
        withheld = counts["rows"] - sum(file["rows"] for file in files)
        names = [*split.sources, *withholding_assets(project, split.files)] if withheld else []
        under = list({asset.id: asset for name in names if (asset := assets.get(name.casefold()))}.values())
        usual = "Every row is in this bundle." if not withheld else "The other rows are not distributed."
        entries.append(
            {
                **counts,
                "purpose": split.purpose,
                "id_column": splits.id_of(split) or None,
                "group_column": splits.group_of(split) or None,
                "unseen_labels": list(split.unseen_labels),
                "files": files,
                "rows_not_shipped": withheld,
                "withheld_under": [asset.id for asset in under],
                "access": split.access or " ".join(dict.fromkeys(asset.access for asset in under)) or usual,
            }
        )
    return {"format": 1, "splits": entries}
