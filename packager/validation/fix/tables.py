"""The tables in the files at hand, known by their columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packager.profile import ColumnProfile
from packager.tables.registry import JSON, JSONL
from packager.validation.files import LocalFiles
from packager.validation.jsonpaths import EACH, Step, key_path, steps_of
from packager.validation.mlcroissant import media
from packager.validation.outline import Outline, Resource
from packager.validation.scan import Reading, read_json, scan_files
from packager.validation.spelling import plain

Columns = dict[str, "Columns"]
"""Each name, with the members of the objects under it."""

_EACH_VALUE = object()
"""The step `.*`, into the rows of an object that is keyed by id."""
_DEEPEST_ROWS = 6
_MOST_KEYS = 200


@dataclass(frozen=True)
class Table:
    columns: Columns
    rows: tuple[Step, ...] | None = None
    """Where in a JSON file its rows stand. None in every other format."""
    has_gaps: bool = False
    """Some of those rows lack a key that others have."""

    @property
    def shown(self) -> str:
        return path_of(self.rows).removeprefix("$") if self.rows and self.rows != (EACH,) else ""

    def find(self, names: Sequence[str]) -> tuple[str, ...]:
        """The keys as the file spells them; empty if one is absent."""
        level, found = self.columns, []
        for name in names:
            key = spelt_among(name, list(level))
            if not key:
                return ()
            level = level[key]
            found.append(key)
        return tuple(found)

    def holds(self, path: str) -> bool:
        """Whether a JSONPath runs through these rows."""
        if self.rows and _EACH_VALUE in self.rows:
            return path == path_of(self.rows)
        steps = steps_of(path) or ()
        return self.rows is not None and steps[: len(self.rows)] == self.rows and EACH not in steps[len(self.rows) :]


def spelt_among(name: str, choices: Sequence[str]) -> str:
    """The name itself, or else the one choice that differs from it only in letter case and separators."""
    alike = [name] if name in choices else [choice for choice in choices if plain(choice) == plain(name) != ""]
    return alike[0] if len(alike) == 1 else ""


def step_path(step: Step) -> str:
    if step is _EACH_VALUE:
        return "*"
    return key_path(step) if isinstance(step, str) else "[*]" if step is EACH else f"[{step}]"


def path_of(steps: Sequence[Step]) -> str:
    return "$" + "".join(path if path.startswith("[") else f".{path}" for path in map(step_path, steps))


def source_of(table: Table, steps: Sequence[Step], transforms: Sequence[Any]) -> dict[str, Any]:
    """How to take a value: one transform a step, because mlcroissant applies each to every item of a list."""
    # Whole rows are extracted from JSON, since a path such as `$[*].name` skips the rows that lack the key.
    extract = {"column": steps[0]} if table.rows is None else {"jsonPath": path_of(table.rows)}
    inner = steps[1:] if table.rows is None else steps
    every = [*({"jsonPath": step_path(step)} for step in inner), *transforms]
    return {"extract": extract} | ({"transform": every if len(every) > 1 else every[0]} if every else {})


class Tables:
    """Reads a file when it is first asked for. A file set is known by its first file."""

    def __init__(self, outline: Outline, local: LocalFiles, scratch: Path) -> None:
        self._outline, self._local, self._scratch = outline, local, scratch
        self._known: dict[Resource, list[Table]] = {}

    def of(self, resource: Resource) -> list[Table]:
        if resource not in self._known:
            self._known[resource] = list(self._read(resource))
        return self._known[resource]

    def is_absent(self, resource: Resource) -> bool:
        """Whether it is a table of which we have no copy."""
        return media.meant_as(resource) in media.TABLES and resource not in self._local.files

    def _read(self, resource: Resource) -> Iterator[Table]:
        kind = media.TABLES.get(media.meant_as(resource)) or media.TABLES.get(media.by_ending(resource))
        files = self._local.files.get(resource, [])[:1]
        if not (kind and files and files[0].path.is_file() and media.is_parsed(self._outline, resource)):
            return
        if kind == JSON:
            try:
                yield from _in_json([read_json(files[0].path)], ())
                return
            except (ValueError, RecursionError, OSError, EOFError):
                kind = JSONL
        if profile := scan_files((Reading(kind), files, self._scratch))[0].profile:
            yield Table({column.name: _members(column) for column in profile.columns})


def _members(column: ColumnProfile) -> Columns:
    holders = filter(None, (column, column.items))
    return {name: _members(member) for holder in holders for name, member in holder.members.items()}


def _by_key(values: Sequence[Any]) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for value in values:
        for row in value if isinstance(value, list) else [value]:
            for key, inner in row.items() if isinstance(row, dict) else ():
                found.setdefault(key, []).append(inner)
    return found


def _columns(values: Sequence[Any], depth: int = 3) -> Columns:
    return {key: _columns(inner, depth - 1) for key, inner in _by_key(values).items()} if depth else {}


def _in_json(values: list[Any], steps: tuple[Step, ...]) -> Iterator[Table]:
    """The top object as one row, each array of objects, and each object of like objects."""
    if items := [item for value in values if isinstance(value, list) for item in value if isinstance(item, dict)]:
        values, steps = items, (*steps, EACH)
    values = [value for value in values if isinstance(value, dict)]
    if values and (not steps or steps[-1] in (EACH, _EACH_VALUE)):
        yield Table(_columns(values), steps, has_gaps=len(set(map(frozenset, values))) > 1)
    inner = _by_key(values)
    rows = [row for found in inner.values() for row in found]
    is_keyed = not items and len(inner) > 1 and all(isinstance(row, dict) for row in rows)
    if is_keyed and len(steps) < _DEEPEST_ROWS and set.intersection(*map(set, rows)):
        yield from _in_json(rows, (*steps, _EACH_VALUE))
    elif len(steps) < _DEEPEST_ROWS and len(inner) <= _MOST_KEYS:
        for key, found in inner.items():
            yield from _in_json(found, (*steps, key))
