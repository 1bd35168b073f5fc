"""Where in a table each field's values stand, and what is wrong with them under the declared type."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from packager.findings import Finding, did_you_mean, finding
from packager.profile import ColumnProfile, TableProfile
from packager.profile.shapes import MISSING, Shape
from packager.profile.traps import Trap, trap
from packager.profile.types import loaded_name
from packager.tables import LoadedBy
from packager.validation.document import json_path, listed, quoted
from packager.validation.jsonpaths import EACH, Step, steps_of
from packager.validation.outline import Field


class RowsAt(NamedTuple):
    """Where the rows of a JSON file stand."""

    steps: tuple[Step, ...]
    many: bool
    """There stands an array of rows, and not one row."""


@dataclass(frozen=True)
class Access:
    """The keys that lead from a row to a field's value."""

    extracted: tuple[Step, ...]
    transformed: tuple[Step, ...]
    is_plain: bool
    """Nothing else is done to the value."""

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.extracted + self.transformed


def _split(path: str) -> tuple[RowsAt, tuple[Step, ...]] | None:
    steps = steps_of(path)
    if steps is None or steps.count(EACH) > 1:
        return None
    if EACH not in steps:
        return RowsAt((), False), steps
    cut = steps.index(EACH)
    return RowsAt(steps[:cut], True), steps[cut + 1 :]


def rows_at(fields: Sequence[Field]) -> RowsAt | None:
    """None unless all the paths run through the same rows."""
    splits = [_split(path) for field in fields if (path := field.extracts("jsonPath"))]
    places = {split[0] if split else None for split in splits}
    return places.pop() if len(places) == 1 else None


def access_of(field: Field) -> Access | None:
    if column := field.extracts("column"):
        extracted: tuple[Step, ...] = (column,)
    elif (path := field.extracts("jsonPath")) and (split := _split(path)):
        extracted = split[1]
    else:
        return None
    transformed: tuple[Step, ...] = ()
    for transform in field.transforms:
        steps = steps_of(path) if (path := transform.text("jsonPath")) else None
        if steps is None:
            return Access(extracted, transformed, False)
        transformed += steps
    return Access(extracted, transformed, True)


def trail(profile: TableProfile, steps: Sequence[Step]) -> list[ColumnProfile]:
    """What the profile knows at each of the steps, as far as they lead."""
    found: list[ColumnProfile] = []
    for step in steps:
        if not found:
            column = profile.column(step)
        elif isinstance(step, str):
            # A transform reaches into each item of a list.
            holders = [holder for holder in (found[-1], found[-1].items) if holder]
            column = next(filter(None, (holder.members.get(step) or holder.others for holder in holders)), None)
        else:
            column = found[-1].items
        if column is None:
            break
        found.append(column)
    return found


def absent_column(field: Field, profiles: Sequence[TableProfile]) -> Finding | None:
    """A finding if none of the tables has the field's column, or the key that it reaches for inside one."""
    access = access_of(field)
    if not access or not access.steps:
        return None
    longest = max((trail(profile, access.steps) for profile in profiles), key=len)
    if len(longest) == len(access.steps) or (longest and _is_empty(longest[-1])):
        return None
    step = str(access.steps[len(longest)])
    if longest:
        names = [name for holder in (longest[-1], longest[-1].items) if holder for name in holder.members]
    else:
        names = [loaded_name(column) for column in profiles[0].columns]
    message = f"{quoted(profiles[0].path)} has no {'key' if longest else 'column'} {quoted(step)}"
    message += f" inside {quoted(longest[-1].name)}." if longest else "."
    remedy = ""
    if not longest and (nested := nested_steps(step, profiles[0])):
        remedy = f"A column cannot be nested. Extract `{nested[0]}`, and add a `jsonPath` transform."
    elif padded := next((name for name in names if name != step and name.strip() == step), None):
        message += f" The header has {padded!r}: mlcroissant keeps the spaces around a name."
    else:
        message += did_you_mean(step, names) or (f" It has {listed(names, 8)}." if names else "")
    in_extract = len(longest) < len(access.extracted)
    way = field.extract.way if in_extract and field.extract else (*field.node.at("source"), "transform")
    return field.node.document.fault("croissant.unknown_column", way, message, remedy=remedy)


def _is_empty(column: ColumnProfile) -> bool:
    """With nothing but missing values and empty lists, nothing can be said of the keys inside."""
    return all(inner.shapes.keys() <= {*MISSING, Shape.LIST} for inner in column.walk())


def nested_steps(column: str, profile: TableProfile) -> tuple[str, ...] | None:
    """The keys that a name such as `meta/source` or `meta.source` stands for, if the table has them."""
    for separator in "/.":
        steps = tuple(column.split(separator))
        if len(steps) > 1 and len(trail(profile, steps)) == len(steps):
            return steps
    return None


class Prediction(NamedTuple):
    """What our reader expects to go wrong. The load decides which of the two findings is given."""

    if_failed: Finding | None = None
    if_loaded: Finding | None = None


def changed(path: str, way_text: str, message: str, remedy: str, count: int = 1) -> Finding:
    return finding("croissant.value_changed", path, message, location=way_text, remedy=remedy, count=count)


def column_of(field: Field, profile: TableProfile) -> ColumnProfile | None:
    """What the profile knows of the field's values; None if they are absent, or are transformed before the cast."""
    access = access_of(field)
    columns = trail(profile, access.steps) if access and access.is_plain else []
    return columns[-1] if access and columns and len(columns) == len(access.steps) else None


def traps_of(field: Field, profile: TableProfile, data_type: str) -> Iterator[Trap]:
    """The worst that happens to the field's values under a type, if anything does."""
    column = column_of(field, profile)
    # pandas guesses types only in the columns of a table that it parses itself.
    nested = profile.format.loaded_by is LoadedBy.JSON_PATH or bool(field.transforms)
    if column and (found := trap(column, profile.format, data_type, nested=nested)):
        yield found


def value_predictions(fields: Sequence[Field], profile: TableProfile) -> Iterator[Prediction]:
    """Every row of one table against the declared types. Fields that suffer the same change share a finding."""
    changes: dict[tuple[str, str], list[tuple[Field, int]]] = {}
    for field in fields:
        for found in traps_of(field, profile, field.data_type):
            if not found.fails:
                changes.setdefault((found.cause, found.remedy), []).append((field, found.row))
                continue
            message = (
                f"{field.node.label} does not load as `{field.data_type}` from {quoted(profile.path)}: {found.cause} "
                f"(row {found.row:,})."
            )
            way = field.node.at("dataType")
            yield Prediction(field.node.document.fault("croissant.type", way, message, remedy=found.remedy))
    for (cause, remedy), hits in changes.items():
        first, row = hits[0]
        names = listed([field.node.id or field.node.text("name") for field, _ in hits])
        message = f"mlcroissant changes values of {names}: {cause} (row {row:,})."
        yield Prediction(if_loaded=changed(profile.path, json_path(first.node.way), message, remedy, len(hits)))


def gaps(fields: Sequence[Field], profile: TableProfile) -> Iterator[tuple[Field, int]]:
    """Each field whose JSONPath finds nothing in some row of an array, with the first such row."""
    for field in fields if profile.format.loaded_by is LoadedBy.JSON_PATH else ():
        if access := access_of(field):
            columns = trail(profile, access.extracted)
            rows = [column.shapes.get(Shape.ABSENT) for column in columns]
            rows += [column.shapes.get(Shape.NULL) for column in columns[:-1]]
            if row := min(filter(None, rows), default=None):
                yield field, row
