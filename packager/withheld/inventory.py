"""The restricted files on this machine, and those that the registry names but that are not here."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from packager.core.listing import Entry, is_folder, walk
from packager.core.patterns import matches
from packager.findings import Finding, Severity
from packager.plan.litter import is_litter
from packager.plan.types import Action, Plan, PlannedFile, Reason
from packager.registry.places import Key
from packager.registry.project import Project

_REFERENCE = Reason("in a reference folder")


class Absence(NamedTuple):
    asset: int
    key: Key
    """Within the asset."""
    what: str


@dataclass
class Inventory:
    files: list[PlannedFile]
    """Withheld files, reference files, and tables under a row or column rule."""
    absent: list[Absence]


def inventory(project: Project, plan: Plan, *, building: bool) -> Inventory:
    concerned = [entry for entry in plan.files if entry.assets or entry.row_rules or entry.column_rules]
    found = Inventory(
        concerned, [] if building else list(_unmatched(project, plan.files if project.credentialed else concerned))
    )
    for index, asset in enumerate(project.assets):
        for number, name in enumerate(asset.reference):
            unlisted: list[OSError] = []
            files = list(_reference_files(project, name, index, unlisted))
            found.files += files
            if unlisted or not files:
                cause = f"cannot be listed ({unlisted[0].strerror}: {unlisted[0].filename})" if unlisted else "is empty"
                found.absent.append(Absence(index, ("reference", number), f"the folder `{name}` {cause}"))
    return found


def located(source: Path, path: str) -> Path:
    """Where a withheld file's path or a `reference` leads."""
    return source / os.path.expanduser(path)  # noqa: PTH111 (Path.expanduser raises on an unknown user)


def _unmatched(project: Project, files: Sequence[PlannedFile]) -> Iterator[Absence]:
    for index, asset in enumerate(project.assets):
        patterns: list[tuple[Key, str]] = [(("paths", number), path) for number, path in enumerate(asset.paths)]
        for at, rule in asset.rules():
            if not rule.may_be_empty:
                patterns += [((*at, "files", number), pattern) for number, pattern in enumerate(rule.files)]
        for key, pattern in () if asset.may_be_empty else patterns:
            if not any(matches(pattern, entry.path) for entry in files):
                yield Absence(index, key, f"`{pattern}` matches no file")
        naming = {key[:4] for keys in project.followed.files.values() for key in keys}
        for number, rule in enumerate(() if asset.may_be_empty else asset.rows):
            if rule.file_columns and not rule.may_be_empty and ("assets", index, "rows", number) not in naming:
                yield Absence(index, ("rows", number), "none of the files that the withheld rows name is here")


def _reference_files(project: Project, name: str, asset: int, unlisted: list[OSError]) -> Iterator[PlannedFile]:
    """Links are followed, each folder once. A project that lies inside its reference folder is no part of it."""
    root = located(project.source, name)
    if root.is_file():
        yield _reference_file(name, str(root), asset)
        return
    seen = {os.path.realpath(project.source), os.path.realpath(project.root), os.path.realpath(root)}

    def enter(path: str, folder: Entry) -> bool:
        if is_litter(folder.name + "/") or (real := os.path.realpath(folder)) in seen:
            return False
        seen.add(real)
        return True

    for path, entry in walk(root, enter):
        if isinstance(entry, OSError):
            unlisted.append(entry)
        elif not is_folder(entry) and not is_litter(entry.name):
            yield _reference_file(f"{Path(name).as_posix()}/{path}", entry.path, asset)


def _reference_file(path: str, file: str, asset: int) -> PlannedFile:
    try:
        size = os.stat(file).st_size  # noqa: PTH116
    except OSError:
        size = 0  # reported when it is opened
    return PlannedFile(path, file, size, Action.WITHHOLD, _REFERENCE, (asset,))


def absence_findings(project: Project, absent: Sequence[Absence], *, without_data: bool) -> Iterator[Finding]:
    """One for each key of the registry, however many of its files are missing."""
    grouped: dict[tuple[int, Key], list[str]] = {}
    for absence in absent:
        grouped.setdefault((absence.asset, absence.key), []).append(absence.what)
    for (index, key), causes in grouped.items():
        asset = project.assets[index]
        of_files = key[0] in ("paths", "reference")
        searches = {
            "copies": of_files,
            "identifiers": asset.identifiers or (of_files and (asset.identifiers_from_names or asset.name_pattern)),
            "passages": of_files or asset.texts,
            "pictures": True,
        }
        more = f", and {len(causes) - 1:,} more" if len(causes) > 1 else ""
        message = (
            f"Data of the asset `{asset.id}` is not on this machine: {causes[0]}{more}. These detectors could not run "
            f"on it: {', '.join(name for name, concerned in searches.items() if concerned)}."
        )
        fault = project.places["restricted_assets"].fault("coverage.withheld_absent", ("assets", index, *key), message)
        fault = replace(fault, match=asset.id)
        remedy = "Have someone who holds the data run `packager check` before the upload."
        yield replace(fault, severity=Severity.WARNING, remedy=remedy) if without_data else fault
