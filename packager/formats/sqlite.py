"""SQLite. The source is never locked or written beside, and no view or trigger is run."""

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial

from packager.formats.arrays import read_objects
from packager.formats.cells import wanted_as
from packager.formats.pieces import BLOCK_BYTES, Cells, Kind
from packager.formats.source import MEMORY_BYTES, Output, Source, as_file, unread
from packager.formats.text import as_boilerplate, decoded, shown
from packager.tables.values import text_of

_BATCH_CELLS = 50_000


@contextmanager
def _connect(source: Source) -> Iterator[sqlite3.Connection]:
    with ExitStack() as stack:
        if source.size <= 2 * MEMORY_BYTES:
            data = bytearray(source.at(0, source.size))
            data[18:20] = b"\1\1"  # a database in memory cannot be in write-ahead mode
            database = stack.enter_context(closing(sqlite3.connect(":memory:")))
            database.deserialize(data)
        else:
            address = f"{stack.enter_context(as_file(source)).absolute().as_uri()}?mode=ro&immutable=1"
            database = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
        database.text_factory = bytes
        database.execute("pragma trusted_schema = off")
        yield database


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def read_sqlite(source: Source) -> Output:
    """Deleted rows and free pages are left to the search of the stored bytes."""
    page_bytes, pages = struct.unpack(">H10xI", source.exactly(16, 16))
    # The page count holds only while the two change counters agree.
    if source.head[24:28] == source.head[92:96] and pages * (65536 if page_bytes == 1 else page_bytes) > source.size:
        yield unread(EOFError("it is cut short"), "This SQLite file")
    with _connect(source) as database:
        schema = database.execute("select name, sql, type = 'table' and rootpage > 0 from sqlite_master").fetchall()
        for name, statement, is_stored in schema:
            yield from as_boilerplate(decoded(source, statement or name, Kind.PROSE, f"schema of {shown(name)}"))
            if is_stored:
                try:
                    yield from _table(source, database, shown(name))
                except sqlite3.Error as error:
                    yield unread(error, "A table of this SQLite file", f"table {shown(name)}")


def _table(source: Source, database: sqlite3.Connection, table: str) -> Output:
    # A column that is computed on reading holds nothing of its own.
    query = "select name from pragma_table_xinfo(?) where hidden != 2"
    names = [shown(name) for (name,) in database.execute(query, [table])]
    cursor = database.execute(f"select {', '.join(map(_quoted, names))} from {_quoted(table)} not indexed")

    def place(key: tuple[int, int]) -> str:
        return f"table {table}, row {key[0]}, column {names[key[1]]}"

    def at(rows: list[int], column: int, index: int) -> str:
        return place((rows[index], column))

    wanted = {index: wanted_as(f"{table}.{name}", source.options.columns) for index, name in enumerate(names)}
    for cells in _batches(source, cursor):
        yield from read_objects(source, cells, place)
        for index, column in wanted.items():
            if column:
                picked = cells[index :: len(names)]
                rows, values = [key[0] for key, _ in picked], [text_of(value) for _, value in picked]
                yield Cells(column, values, partial(at, rows, index), name=names[index], table=table, rows=rows)


def _batches(source: Source, cursor: sqlite3.Cursor) -> Iterator[list[tuple[tuple[int, int], object]]]:
    cells: list[tuple[tuple[int, int], object]] = []
    held = 0
    for number, row in enumerate(cursor, 1):
        cells += [((number, index), value) for index, value in enumerate(row)]
        held += sum(len(value) for value in row if isinstance(value, bytes))
        if held >= BLOCK_BYTES or len(cells) >= _BATCH_CELLS:
            source.budget.spend(held + len(cells))
            yield cells
            cells, held = [], 0
    if cells:
        yield cells
