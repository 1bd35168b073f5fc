"""From a table's columns to Croissant fields that load."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from packager.profile import ColumnProfile, TableProfile
from packager.profile import shapes as sets
from packager.profile.shapes import Shape
from packager.profile.traps import Trap, trap, values_of
from packager.profile.types import loaded_name
from packager.tables import LoadedBy, TableFormat

_MOST_LEVELS = 12
# The first whose shapes cover the column's. A number with a leading zero is a code, and so text.
_NATIVE_TYPES = (
    ("sc:Boolean", {Shape.BOOLEAN}),
    ("sc:Integer", sets.INTEGERS),
    ("sc:Float", sets.NUMBERS),
    ("sc:Date", {Shape.DAY, Shape.DATE}),
    ("sc:DateTime", {Shape.DAY, Shape.MOMENT, Shape.FINE_MOMENT, *sets.NATIVE_DATES}),
    ("sc:Time", {Shape.CLOCK, Shape.TIME}),
)
_SPELT_TYPES = (
    ("sc:Boolean", sets.TRUTHS),
    ("sc:Integer", sets.SPELT_INTEGERS - {Shape.ZERO_LED, Shape.HUGE_DIGITS}),
    ("sc:Float", sets.SPELT_NUMBERS - {Shape.ZERO_LED, Shape.HUGE_DIGITS}),
    *_NATIVE_TYPES,
)


@dataclass(frozen=True)
class Leaf:
    """Values of one type: a plain column, or what some keys lead to inside one."""

    steps: tuple[str | None, ...]
    """The keys below the column, with None where a list is entered."""
    data_type: str

    @property
    def name(self) -> str:
        return ".".join(step for step in self.steps if step is not None)

    @property
    def lists(self) -> int:
        return self.steps.count(None)

    def json_paths(self, start: Sequence[str] = ()) -> list[str]:
        """mlcroissant keeps only the first match of a path, but applies the next transform to each item of a list."""
        paths, keys = [], list(start)
        for step in (*self.steps, None):
            if step is not None:
                keys.append(step)
            elif keys:
                paths.append(json_path(keys).removeprefix("."))
                keys = []
        return paths


@dataclass
class Column:
    name: str
    source_name: str
    leaves: list[Leaf] = field(default_factory=list)
    through_row: bool = False
    """In a JSON array it is taken from each whole row, which gives None for a missing key and keeps every digit."""


@dataclass(frozen=True)
class Remark:
    """Something that the description of a column loses."""

    path: str
    column: str
    trap: Trap


def json_path(keys: Sequence[str]) -> str:
    def step(key: str) -> str:
        if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", key) and key != "where":
            return f".{key}"
        return "['{}']".format(re.sub(r"['\\]", r"\\\g<0>", key))

    return "".join(map(step, keys))


def plan_columns(parts: Sequence[TableProfile], *, joined: bool) -> tuple[list[Column], list[Remark]]:
    """The columns that load from all of a table's files, and what is left out or changed.

    With `joined`, mlcroissant puts the files together before it looks for a column, so that some may lack it.
    """
    found: dict[str, list[tuple[TableProfile, ColumnProfile]]] = {}
    for part in parts:
        for column in part.columns:
            found.setdefault(column.name, []).append((part, column))
    columns: list[Column] = []
    remarks: list[Remark] = []
    for name, holders in found.items():
        planner = _Planner(name, holders, remarks)
        holding = {part.path for part, _ in holders}
        lacking = next((part for part in parts if part.path not in holding), None)
        if lacking and not joined and lacking.format.loaded_by is not LoadedBy.JSON_PATH:
            cause = "it is missing here, though other files of the table have it"
            remarks.append(Remark(lacking.path, name, Trap(True, 0, cause, "Give all the files the same columns.")))
        elif (planned := planner.plan(absent=lacking is not None)).leaves:
            columns.append(planned)
    return columns, remarks


def merged(columns: Sequence[ColumnProfile]) -> ColumnProfile:
    if len(columns) == 1:
        return columns[0]
    whole = ColumnProfile(columns[0].name)
    for column in columns:
        whole.absorb(column)
    return whole


def data_type(column: ColumnProfile, table_format: TableFormat) -> str:
    """The type of a column's plain values, those in its lists included."""
    shapes, inner = set[Shape](), column
    while True:
        shapes |= values_of(inner, table_format) - sets.CONTAINERS
        if not inner.items:
            break
        inner = inner.items
    if column.read_as_dates:
        return "sc:Date" if shapes <= {Shape.DAY, Shape.BLANK} else "sc:DateTime"
    types = _SPELT_TYPES if table_format.loaded_by is LoadedBy.READ_CSV else _NATIVE_TYPES
    return next((name for name, covered in types if shapes and shapes <= covered), "sc:Text")


class _Planner:
    def __init__(self, name: str, holders: list[tuple[TableProfile, ColumnProfile]], remarks: list[Remark]) -> None:
        self._name, self._holders, self._remarks = name, holders, remarks
        self._format = holders[0][0].format
        self._by_path = self._format.loaded_by is LoadedBy.JSON_PATH

    def plan(self, *, absent: bool) -> Column:
        whole = merged([column for _, column in self._holders])
        names = {loaded_name(column) for _, column in self._holders}
        planned = Column(self._name, min(names))
        if len(names) > 1 or not planned.source_name or (self._by_path and self._name == "*"):
            self._remark((), None, True, "mlcroissant cannot address a column of this name", "Rename the column.")
            return planned
        leaves = list(self._leaves(whole, ()))
        if self._by_path:
            traps = (self._traps(leaf, nested=False) for leaf in leaves if not leaf.name)
            planned.through_row = absent or Shape.ABSENT in whole.shapes or any(map(any, traps))
        for leaf in leaves:
            remarks = list(self._traps(leaf, nested=planned.through_row))
            failures = [remark for remark in remarks if remark.trap.fails]
            self._remarks += failures[:1] or remarks
            if not failures:
                planned.leaves.append(leaf)
        return planned

    def _leaves(self, node: ColumnProfile, steps: tuple[str | None, ...]) -> Iterator[Leaf]:
        levels = [node]
        while levels[-1].items:
            levels.append(levels[-1].items)
        holder = next((level for level in levels if Shape.OBJECT in level.shapes), None)
        if holder is None:
            yield Leaf((*steps, *[None] * (len(levels) - 1)), data_type(node, self._format))
            return
        inside = (*steps, *[None] * (len(levels) - 1))
        if obstacle := _nesting_obstacle(levels, holder, inside):
            self._remark(steps, None, True, obstacle, "Flatten it, or store it as JSON text.")
            return
        for depth, level in enumerate(levels):
            plain = values_of(level, self._format) - sets.CONTAINERS
            if plain and level is not holder:
                self._remark(steps, None, True, "it holds both lists of objects and plain values", _ONE_KIND)
                return
            if plain:
                self._remark(inside, plain, False, "plain values among its objects load as missing", _ONE_KIND)
            elif not steps and depth < len(levels) - 1 and level.first(sets.MISSING):
                cause = "a missing list of objects loads as a list of one empty object"
                self._remark((), sets.MISSING, False, cause, "Write `[]` for no objects.")
        for key, member in holder.members.items():
            if key in ("", "*"):
                self._remark((*inside, key), None, True, "no JSON path can name this key", "Rename the key.")
            else:
                yield from self._leaves(member, (*inside, key))

    def _traps(self, leaf: Leaf, *, nested: bool) -> Iterator[Remark]:
        steps = leaf.steps
        while steps[-1:] == (None,):
            steps = steps[:-1]
        for part, column in self._holders:
            node = _at(column, steps)
            if node and (found := trap(node, self._format, leaf.data_type, nested=nested or bool(steps))):
                yield Remark(part.path, self._dotted(steps), found)

    def _remark(
        self, steps: tuple[str | None, ...], shapes: "set[Shape] | frozenset[Shape] | None", fails: bool, cause: str,
        remedy: str,
    ) -> None:  # fmt: skip
        for part, column in self._holders:
            if (node := _at(column, steps)) and (row := node.first(shapes) if shapes else 0) is not None:
                self._remarks.append(Remark(part.path, self._dotted(steps), Trap(fails, row, cause, remedy)))
                return

    def _dotted(self, steps: tuple[str | None, ...]) -> str:
        return ".".join([self._name, *(step for step in steps if step is not None)])


_ONE_KIND = "Give the column one kind of value."


def _nesting_obstacle(levels: list[ColumnProfile], holder: ColumnProfile, inside: tuple[str | None, ...]) -> str:
    if holder is not levels[-1]:
        return "it holds both objects and lists"
    if inside.count(None) > 1:
        return "mlcroissant reaches objects through one list only"
    if holder.others:
        return "its objects have too many different keys to list"
    if not holder.members:
        return "its objects are all empty"
    return f"it is nested more than {_MOST_LEVELS} levels deep" if len(inside) > _MOST_LEVELS else ""


def _at(column: ColumnProfile, steps: Sequence[str | None]) -> ColumnProfile | None:
    node: ColumnProfile | None = column
    for step in steps:
        node = node and (node.items if step is None else node.members.get(step))
    return node
