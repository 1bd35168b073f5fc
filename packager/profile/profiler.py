"""The consumers that observe a table's rows, and the joining of what they saw in the spans of a large one."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec

from packager.profile.observer import MOST_COLUMNS, MOST_MEMBERS, Observer
from packager.profile.shapes import STRINGS, Shape, is_date_name
from packager.profile.types import ColumnProfile
from packager.tables import Block, LoadedBy, Table
from packager.tables.columns import DECODER, Repeated
from packager.tables.scan import Consumer
from packager.tables.streams import decoded


@dataclass
class Observed:
    """What some consecutive rows have shown."""

    root: ColumnProfile = field(default_factory=lambda: ColumnProfile("", {Shape.OBJECT: 1}))
    """Its members are the columns."""
    rows: int = 0
    read_bytes: int = 0
    settled_bytes: int = 0
    ascii: bool = True
    repeated_key: int = 0
    blank_lines: bool = False
    header_recurs: bool = False
    keys: dict[tuple[str, ...], bytes] = field(default_factory=dict)

    @property
    def shapes(self) -> int:
        return sum(len(inner.shapes) for inner in self.root.walk())

    def add(self, later: "Observed") -> None:
        """`later` is of the rows that follow, and is used up."""
        if not later.rows:
            return
        shapes = self.shapes
        for inner in later.root.walk():
            inner.shift(self.rows)
        if self.rows:
            _align(self.root, later.root, MOST_COLUMNS)
            self.root.absorb(later.root)
        else:
            self.root = later.root
        if self.shapes > shapes:
            self.settled_bytes = self.read_bytes + later.settled_bytes
        self.repeated_key = self.repeated_key or (later.repeated_key and self.rows + later.repeated_key)
        self.blank_lines |= later.blank_lines
        self.header_recurs |= later.header_recurs
        self.rows += later.rows
        self.read_bytes += later.read_bytes
        self.ascii &= later.ascii
        self.keys = {key: self.keys.get(key, b"") + digests for key, digests in later.keys.items()}


def _align(known: ColumnProfile, later: ColumnProfile, most: int) -> None:
    """Notes what only the two together show: a key that one of them lacks, and too many keys."""
    if Shape.TEXT in known.shapes:  # As in one reading, other spellings no longer matter then.
        later.shapes = {s: row for s, row in later.shapes.items() if s not in STRINGS or s is Shape.BROKEN_TEXT}
    if Shape.OBJECT in known.shapes and Shape.OBJECT in later.shapes and known.members.keys() != later.members.keys():
        if known.others or len(known.members | later.members) > most:
            later.others = later.others or ColumnProfile("*")
            while later.members:
                later.others.absorb(later.members.popitem()[1])
            return
        for key in known.members.keys() - later.members.keys():
            known.members[key].shapes.setdefault(Shape.ABSENT, later.shapes[Shape.OBJECT])
        for key in later.members.keys() - known.members.keys():
            later.members[key].shapes[Shape.ABSENT] = known.shapes[Shape.OBJECT]
    for key in known.members.keys() & later.members.keys():
        _align(known.members[key], later.members[key], MOST_MEMBERS)
    if known.items and later.items:
        _align(known.items, later.items, MOST_MEMBERS)


def _first_repeat(rows: list[dict[str, Any]], text: bytes) -> int | None:
    """The quick parser keeps one of two equal keys, so the rows then have fewer quotes than their lines."""
    with suppress(ValueError, OverflowError):
        if msgspec.json.encode(rows).count(b'"') == text.count(b'"'):
            return None
    exact = (DECODER.decode(decoded(line)) for line in text.splitlines())
    return next((index for index, row in enumerate(exact) if _repeats(row)), None)


def _repeats(value: object) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return isinstance(value, Repeated) or any(map(_repeats, inner))


class Profiler(Consumer):
    """For rows of JSON's types."""

    columns: Sequence[str] | None = None

    def __init__(self, table: Table) -> None:
        self.table, self.observer, self.observed = table, Observer(table.format.loaded_by), Observed()
        self._shapes = 0

    def take(self, block: Block, first: int) -> None:
        observed, lines = self.observed, self.table.format.loaded_by is LoadedBy.READ_JSON_LINES
        observed.read_bytes += block.size
        if block.count:
            row_of = first.__add__
            self.observer.members(
                observed.root, block.rows(), row_of, MOST_COLUMNS, lambda k: lines and is_date_name(k)
            )
            if self._shapes < (shapes := observed.shapes):
                self._shapes, observed.settled_bytes = shapes, observed.read_bytes
        if lines and block.size:
            text = block.stored_text(b"\1" * block.count)
            observed.blank_lines |= len(text) < block.size
            if not observed.repeated_key and (index := _first_repeat(block.rows(), text)) is not None:
                observed.repeated_key = first + index

    def finish(self, rows: int) -> Observed:
        self.observed.rows, self.observed.ascii = rows, self.observer.ascii
        return self.observed


class DelimitedProfiler(Profiler):
    """pandas guesses anew in each stretch of rows, counted from the first, so it needs the table in one piece."""

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.observed.root.members = {name: ColumnProfile(name) for name in table.columns}
        self._stretch = list(map(ColumnProfile, table.columns))
        # The largest power of two whose cells stay under 2^20.
        self._stretch_rows = 1 << max((2**20 // max(len(table.columns), 1) - 1).bit_length() - 1, 0)

    def take(self, block: Block, first: int) -> None:
        cells, start = block.columns(), 0  # type: ignore[attr-defined]
        if first == 1 and block.count:
            recurs = [name in values for name, values in zip(self.table.columns, cells, strict=True)]
            self.observed.header_recurs = any(recurs) and not all(recurs)
        while start < block.count:
            room = self._stretch_rows - (first + start - 1) % self._stretch_rows
            for column, values in zip(self._stretch, cells, strict=True):
                self.observer.texts(column, values[start : start + room], (first + start).__add__)
            if (start := start + room) <= block.count:
                self._close_stretch()

    def finish(self, rows: int) -> Observed:
        for column in self._stretch if self.table.empty_rows else ():
            column.shapes.setdefault(Shape.BLANK, max(rows, 1))
        self._close_stretch()
        self.observer.texts(self.observed.root, self.table.columns, lambda _: 0)
        return super().finish(rows)

    def _close_stretch(self) -> None:
        for column, part in zip(self.observed.root.members.values(), self._stretch, strict=True):
            column.absorb(part)
            is_new = all(part.shapes.keys() != seen.shapes.keys() for seen in column.stretches)
            if Shape.TEXT not in part.shapes and is_new:
                column.stretches.append(part)
        self._stretch = list(map(ColumnProfile, self.table.columns))
