"""What the readers of all table formats share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from packager.core.expansion import Exhausted
from packager.findings import Finding, finding
from packager.tables.registry import TableFormat

Row = dict[str, Any]
BLOCK_BYTES = 1 << 18
KEY, VALUE = "$key", "$value"
"""The columns that hold a row's key, where rows are keyed by id, and a row that is no object."""


class TableError(Exception):
    """A table cannot be read, or not without doubt about what its rows are."""

    def __init__(self, message: str, location: str = "", rule: str = "policy.unparsable_row", remedy: str = "") -> None:
        super().__init__(message, location, rule, remedy)
        self.message, self.location, self.rule, self.remedy = message, location, rule, remedy

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" if self.location else self.message

    def finding(self, path: str) -> Finding:
        return finding(self.rule, path, self.message, location=self.location, remedy=self.remedy)


class NeedsRecords(TableError):
    """The file is one JSON object, and nothing says where in it the rows lie."""


def unfilterable() -> TableError:
    return TableError("Rows and columns cannot be removed from this format.", rule="policy.unfilterable_format")


def refusal(message: str, remedy: str = "") -> TableError:
    """For a file of a format that can be filtered, in a shape that cannot."""
    return TableError(message, rule="policy.unfilterable_format", remedy=remedy)


@contextmanager
def within_budget() -> Iterator[None]:
    try:
        yield
    except Exhausted as fault:
        raise TableError(str(fault), rule="coverage.table_limit") from None


def past_limit(message: str, key: str, line: int = 0) -> TableError:
    remedy = f"If the file is sound, raise `limits.{key}` in policy.yaml."
    return TableError(message, f"line {line}" if line else "", "coverage.table_limit", remedy)


@dataclass(frozen=True, slots=True)
class Dialect:
    """How a table was saved."""

    delimiter: str = ""
    encoding: str = "utf-8"
    """From a BOM or the policy. Otherwise UTF-8, and bytes that are not UTF-8 arrive as surrogate escapes."""
    bom: bool = False
    compression: str = ""
    """A key of `COMPRESSIONS`, for a file that is compressed as a whole."""
    title_lines: int = 0
    """Lines above the header: titles, comments, blank lines and `sep=`."""

    @property
    def gzip(self) -> bool:
        return self.compression == "gzip"


@dataclass(frozen=True, slots=True)
class Span:
    """A part of a table that can be read on its own: a range of bytes, or of a format's own groups of rows."""

    start: int = 0
    end: int | None = None


WHOLE = Span()


def spans_from(starts: Sequence[int]) -> list[Span]:
    return [Span(start, end) for start, end in zip(starts, [*starts[1:], None], strict=True)]


class Outline(NamedTuple):
    rows: int
    columns: tuple[str, ...]


class Removed(tuple[str, ...]):
    """The columns to remove from a file, where some go only from the rows at certain `records`."""

    by_records: Mapping[str, Sequence[str]]


def removed_from(removed: Sequence[str], records: frozenset[str] | None) -> Sequence[str]:
    """Those that go from the rows which these paths reach."""
    if records is None or not isinstance(removed, Removed):
        return removed
    return [name for name in removed if any(name in removed.by_records.get(path, ()) for path in records)]


class Block(ABC):
    """Consecutive rows, read by column."""

    count: int
    size = 0
    """The bytes that it takes in a file of JSON Lines."""
    short: Sequence[int] = ()
    """Indexes of the rows that have fewer cells than the header."""
    part = ""
    """Where these rows lie in a file that holds several tables, such as "sheet `test`"."""
    records: frozenset[str] | None = None
    """Those of the source's `records` that reach these rows. None where every rule applies."""
    ways: Sequence[tuple[str | int, ...]] = ()
    """In a JSON document, the keys and indexes that lead to each row."""
    within: "tuple[Block, Sequence[int]] | None" = None
    """For rows inside other rows: the earlier block that has those, and for each row the index of its holder."""

    @abstractmethod
    def rows(self) -> list[Row]: ...

    @abstractmethod
    def values(self, column: str) -> list[Any]:
        """Each row's value, or None. Where the name fits several keys or cells of a row, a list of them all."""

    @abstractmethod
    def has(self, column: str) -> bool:
        """Whether the header, the schema or any of these rows has the column, be it empty."""

    @abstractmethod
    def stored_text(self, marks: bytes) -> bytes:
        """The text in the marked rows, in whatever form is quickest to get. It needs the table's `text_columns`."""

    def swallowed(self) -> "tuple[Block, list[tuple[int, int]]] | None":
        """Lines inside quoted cells that look like rows, and for each the row that holds it and its line."""
        return None


Write = Callable[[Block, bytes], object]
"""Takes a block, and one byte a row: 1 to keep it, 0 to leave it out."""


class Table(ABC):
    format: TableFormat
    """By content: a `.json` file may hold JSON Lines."""
    dialect: Dialect
    columns: tuple[str, ...]
    """The keys of `rows()`. JSON has no header, so there they grow as rows are read."""
    empty_rows = 0
    """Rows of nothing but delimiters that were passed over so far. pandas loads them as rows."""
    text_columns: Sequence[str] = ()
    """Those to ask `blocks` for, if `stored_text` is wanted."""
    binary_columns: Sequence[str] = ()
    """Those whose cells may be whole files."""
    ends_with_any_row = False
    """A copy may stop after any block, since nothing follows the rows."""
    unpacked_bytes = 0
    """For a format that compresses its rows, and says by how much."""
    names: Sequence[str] = ()
    """Of the sheets, tables or members, in a file that holds several."""
    notes: Sequence[TableError] = ()
    """Warnings on what `assemble` had to leave out."""
    searches: Sequence[str] = ()
    """The `parts` that are there to search the text of others."""
    parts: Mapping[str, Sequence[str]] = MappingProxyType({})
    """The columns of each `Block.part`, where a header or a schema gives them."""
    paths: Mapping[str, str] = MappingProxyType({})
    """For each sheet, table or member, as `Block.part` has it, what picks it under `records`."""
    unreached: Mapping[str, Outline] = MappingProxyType({})
    """Rows that none of the source's `records` reach, by the path that would. Complete once all blocks are read."""

    @abstractmethod
    def blocks(self, columns: Sequence[str] | None = None, span: Span = WHOLE) -> Iterator[Block]:
        """`columns` are those that will be asked for. Line numbers in errors hold for the whole table only."""

    @abstractmethod
    def has(self, column: str) -> bool | None:
        """Whether the header or schema has the column; None where only the rows can tell."""

    def spans(self, size: int) -> list[Span]:
        """Parts of about `size` bytes. If each reads without an error, together they hold the table's rows."""
        return [WHOLE]

    def piece_writer(self, piece: Path, removed: Sequence[str], span: Span = WHOLE) -> AbstractContextManager[Write]:
        """Records what is kept of one span. Only for a `filterable` format, as is `assemble`."""
        raise unfilterable()

    def assemble(self, pieces: Sequence[Path], target: Path, removed: Sequence[str]) -> None:
        """Make the filtered table from the pieces of all spans. They stay, in case the worker is lost."""
        raise unfilterable()

    def note(self, message: str, rule: str = "policy.left_out") -> None:
        self.notes = [*self.notes, TableError(message, rule=rule)]

    def close(self) -> None:  # noqa: B027  (most tables hold nothing open)
        pass

    def rows(self) -> Iterator[tuple[int, Row]]:
        """Each row with its number, from 1. Headers, titles and blank lines are not counted."""
        return enumerate((row for block in self.blocks() for row in block.rows()), 1)

    def remnants(self, removed: Sequence[str], *, of_rows: bool) -> Iterator[str]:
        """Sentences on what the file stores of removed columns, and of rows, without showing it in any row."""
        yield from ()

    def comments(self) -> Iterator[tuple[int, str, str]]:
        """Those on the cells of rows, each after the row's number and the column's name."""
        yield from ()

    def column_paths(self) -> list[str]:
        """The names that a rule could use, nested ones included, to suggest in place of a misspelt one."""
        return list(self.columns)
