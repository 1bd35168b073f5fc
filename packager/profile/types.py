"""What reading every row of a table has shown."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from operator import itemgetter

from packager.profile.shapes import Shape
from packager.tables import Dialect, TableFormat


@dataclass(slots=True)
class ColumnProfile:
    """A column, a member of an object in it, or the items of a list in it."""

    name: str
    shapes: dict[Shape, int] = field(default_factory=dict)
    """The first row that has each shape."""
    members: dict[str, "ColumnProfile"] = field(default_factory=dict)
    items: "ColumnProfile | None" = None
    others: "ColumnProfile | None" = None
    """All members past the most that we keep: objects with so many keys are maps, whose keys are data."""
    low: tuple[int | float, int] | None = None
    high: tuple[int | float, int] | None = None
    """The smallest and the largest whole number, each with its row."""
    loaded_name: str | None = None
    """What `extract.column` must say, where pandas renames the column; empty if no name reaches it."""
    read_as_dates: bool = False
    """pandas turns it into timestamps on account of its name, whatever type is declared."""
    not_finite: bool = False
    """A number is NaN or infinite, which Python writes to JSON and strict readers refuse."""
    stretches: list["ColumnProfile"] = field(default_factory=list)
    """pandas guesses anew in each stretch of a long CSV file. These are the stretches that differ in their shapes."""

    def first(self, shapes: Collection[Shape]) -> int | None:
        """The first row with any of these shapes."""
        return min((row for shape, row in self.shapes.items() if shape in shapes), default=None)

    def walk(self) -> Iterator["ColumnProfile"]:
        """Itself and all that is nested in it."""
        yield self
        for inner in (*self.members.values(), self.items, self.others):
            if inner:
                yield from inner.walk()

    def dotted_names(self, prefix: str = "") -> Iterator[str]:
        """Its own name, and those of the members in it at any depth."""
        yield prefix + self.name
        if self.items:
            yield from self.items.dotted_names(prefix)
        for member in self.members.values():
            yield from member.dotted_names(f"{prefix}{self.name}.")

    def shift(self, rows: int) -> None:
        """Counts its own rows as if so many came before them."""
        self.shapes = {shape: row + rows for shape, row in self.shapes.items()}
        self.low, self.high = (end and (end[0], end[1] + rows) for end in (self.low, self.high))

    def absorb(self, other: "ColumnProfile") -> None:
        """Add what a later stretch, or another file of the same table, has shown."""
        self.not_finite |= other.not_finite
        self.shapes = other.shapes | self.shapes
        self.low = min(filter(None, (self.low, other.low)), default=None)
        self.high = max(filter(None, (self.high, other.high)), key=itemgetter(0), default=None)
        self.read_as_dates |= other.read_as_dates
        for name, member in other.members.items():
            self.members.setdefault(name, ColumnProfile(name)).absorb(member)
        if other.items:
            self.items = self.items or ColumnProfile(self.name)
            self.items.absorb(other.items)
        if other.others:
            self.others = self.others or ColumnProfile("*")
            self.others.absorb(other.others)


class Layout(StrEnum):
    JSON = auto()
    """The members of an array or object inside a JSON document."""
    COLUMNS = auto()
    """A JSON document that holds a table by column."""
    PART = auto()
    """A sheet, a database's table, or an archive's member or samples."""
    NO_HEADER = auto()


@dataclass(frozen=True, slots=True)
class Section:
    """Rows that no loader finds in their file."""

    layout: Layout
    at: str = ""
    """As `records` spells it."""
    name: str = ""
    """Tells it from the file's other sections."""


@dataclass(frozen=True, slots=True)
class TableProfile:
    path: str
    format: TableFormat
    """By content."""
    rows: int = 0
    columns: tuple[ColumnProfile, ...] = ()
    dialect: Dialect = field(default_factory=Dialect)
    unloadable: str = ""
    """Why mlcroissant cannot load the table, as a sentence; empty if it can."""
    remedy: str = ""
    unreadable: bool = False
    """Our own reader stopped too, so the rows and columns are unknown."""
    empty_rows: int = 0
    """Rows of nothing but delimiters. They are not among `rows`, but mlcroissant yields a record for each."""
    trailing_delimiter: bool = False
    undecoded: bool = False
    """Some text is not UTF-8, and no encoding is declared."""
    size: int = 0
    settled_bytes: int = 0
    """In JSON Lines, no column shows a new shape after so many bytes of text."""
    keys: Mapping[tuple[str, ...], bytes] = field(default_factory=dict)
    """For each declared key or reference, eight bytes a row: a digest of its value, or zeros if it has none."""
    section: Section | None = None
    repeated_key: int = 0
    """In JSON Lines, the first row that has a key twice."""
    blank_lines: bool = False
    header_recurs: bool = False
    """A column's name is among its own values too, as where the first line is a row."""
    arrow_schema: bytes = b""
    """Serialized, for a format that has one."""

    @property
    def label(self) -> str:
        """Its path, with its name among the tables of that file."""
        return f"{self.path}/{self.section.name}" if self.section and self.section.name else self.path

    @property
    def is_spelt(self) -> bool:
        """Every value is text, so that a number is known by its spelling."""
        return bool(self.format.delimiter)

    def nodes(self) -> Iterator[ColumnProfile]:
        return (inner for column in self.columns for inner in column.walk())

    def column(self, name: str) -> ColumnProfile | None:
        """The column that mlcroissant knows by exactly this name."""
        return next((column for column in self.columns if name == loaded_name(column)), None)

    @property
    def witnesses(self) -> frozenset[int]:
        """A few rows that together hold every shape and extreme of every column: a faithful sample to load."""
        nested = list(self.nodes())
        extremes = {end[1] for inner in nested for end in (inner.low, inner.high) if end}
        return frozenset(extremes.union(*(inner.shapes.values() for inner in nested)))


def loaded_name(column: ColumnProfile) -> str:
    return column.name if column.loaded_name is None else column.loaded_name
