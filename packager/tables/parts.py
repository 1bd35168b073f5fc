"""What the formats that are written anew share, and those that hold several tables in one file."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from packager.core.selectors import reaching, written
from packager.tables.base import WHOLE, Block, Dialect, Outline, Row, Span, Table, Write
from packager.tables.columns import name_key, shown
from packager.tables.dialect import distinct_names
from packager.tables.streams import Source, join_files

_BLOCK_ROWS = 4096


class RewrittenTable(Table):
    """A piece holds the marks alone, and the file is read once more to be written."""

    @abstractmethod
    def rewrite(self, target: Path, marks: BinaryIO, removed: Sequence[str]) -> None:
        """`marks` has one byte for each row that `blocks` gives: 1 to keep it."""

    @contextmanager
    def piece_writer(self, piece: Path, removed: Sequence[str], span: Span = WHOLE) -> Iterator[Write]:
        with piece.open("wb") as marks:
            yield lambda _, keep: marks.write(keep)

    def assemble(self, pieces: Sequence[Path], target: Path, removed: Sequence[str]) -> None:
        with TemporaryDirectory(dir=pieces[0].parent) as scratch:
            join_files(pieces, joined := Path(scratch, "marks"))
            with joined.open("rb") as marks:
                self.rewrite(target, marks, removed)


class Header:
    """Names as they are written, which may be empty or repeated. Rules can test `hidden` ones, which no row shows."""

    def __init__(self, names: Sequence[str], hidden: Sequence[str] = ()) -> None:
        self.columns = distinct_names(names)
        self._keys = [{name_key(own), name_key(given)} for own, given in zip(names, self.columns, strict=True)]
        self._keys += ({name} for name in hidden)

    def positions(self, *columns: str) -> list[int]:
        wanted = set(map(name_key, columns))
        return [index for index, keys in enumerate(self._keys) if keys & wanted]


class CellBlock(Block):
    def __init__(self, header: Header, cells: list[Sequence[Any]]) -> None:
        self._header, self._cells, self.count = header, cells, len(cells)

    def rows(self) -> list[Row]:
        return [dict(zip(self._header.columns, cells, strict=False)) for cells in self._cells]

    def has(self, column: str) -> bool:
        return bool(self._header.positions(column))

    def values(self, column: str) -> list[Any]:
        positions = self._header.positions(column)
        if len(positions) == 1:
            return [cells[positions[0]] for cells in self._cells]
        return [[cells[position] for position in positions] or None for cells in self._cells]

    def stored_text(self, marks: bytes) -> bytes:
        texts = (cell for cells in compress(self._cells, marks) for cell in cells if isinstance(cell, str))
        return "\n".join(texts).encode(errors="replace")


def cell_blocks(header: Header, rows: Iterator[Sequence[Any]], most_bytes: int) -> Iterator[Block]:
    cells, size = list[Sequence[Any]](), 0
    for row in rows:
        cells.append(row)
        size += sum(len(cell) for cell in row if isinstance(cell, str | bytes))
        if size >= most_bytes or len(cells) == _BLOCK_ROWS:
            yield CellBlock(header, cells)
            cells, size = [], 0
    yield CellBlock(header, cells)


class PartedTable(RewrittenTable):
    """Sheets, or the tables of a database, one after another. `records` picks some, as if from a JSON object."""

    dialect = Dialect()
    noun: str

    def __init__(self, source: Source) -> None:
        self.source, self.format = source, source.format

    @abstractmethod
    def header(self, name: str) -> Header: ...

    @abstractmethod
    def cells(self, name: str) -> Iterator[Sequence[Any]]:
        """The rows of one part, each as wide as its header."""

    def label(self, name: str) -> str:
        return f"{self.noun} `{shown(name)}`"

    def records_of(self, name: str) -> frozenset[str] | None:
        return reaching(self.source.records, name)

    @cached_property
    def reached(self) -> list[str]:
        return [name for name in self.names if self.records_of(name) != frozenset()]

    @cached_property
    def parts(self) -> Mapping[str, Sequence[str]]:  # type: ignore[override]
        return {self.label(name): self.header(name).columns for name in self.reached}

    @cached_property
    def paths(self) -> Mapping[str, str]:  # type: ignore[override]
        return {self.label(name): written([name]) for name in self.names}

    @cached_property
    def unreached(self) -> Mapping[str, Outline]:  # type: ignore[override]
        others = (name for name in self.names if name not in self.reached)
        return {
            written([name]): Outline(sum(1 for _ in self.cells(name)), self.header(name).columns) for name in others
        }

    @cached_property
    def columns(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(dict.fromkeys(column for columns in self.parts.values() for column in columns))

    def has(self, column: str) -> bool | None:
        return any(self.header(name).positions(column) for name in self.reached)

    def blocks(self, columns: Sequence[str] | None = None, span: Span = WHOLE) -> Iterator[Block]:
        for name in self.reached:
            for block in cell_blocks(self.header(name), self.cells(name), self.source.block_bytes):
                block.part, block.records = self.label(name), self.records_of(name)
                yield block
