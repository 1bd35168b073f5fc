"""SQLite. The kept rows go into a new database, so no page, index or journal ever held another."""

import errno
import os
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from packager.core.wording import counted, listed
from packager.tables.base import TableError, refusal, removed_from
from packager.tables.parts import Header, PartedTable
from packager.tables.streams import Source, decoded

_VIRTUAL = re.compile(r"""create\s+virtual\s+table\s.*?\susing\s+["'`\[]?(\w+)""", re.IGNORECASE | re.DOTALL)
_CONTENT = re.compile(r"""[(,]\s*content\s*=\s*["'`\[]?([^"'`\],)]*)""", re.IGNORECASE)
_FULL_TEXT = ("fts3", "fts4", "fts5")
_WITHOUT_STORAGE = ("fts5vocab", "fts4aux", "fts3tokenize", "dbstat")
_SHADOWS = ("data", "idx", "docsize", "config", "segments", "segdir", "stat")
_ROW_IDS = ("rowid", "_rowid_", "oid")


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class _Object(NamedTuple):
    kind: str
    name: str
    table: str
    sql: str

    @property
    def module(self) -> str:
        return found[1].lower() if (found := _VIRTUAL.match(self.sql)) else ""

    @property
    def content(self) -> str | None:
        """The table that a full-text index takes its rows from; empty for none, and None if it has its own."""
        return found[1].strip() if self.module in _FULL_TEXT and (found := _CONTENT.search(self.sql)) else None

    @property
    def has_rows(self) -> bool:
        return self.kind == "table" and self.module not in _WITHOUT_STORAGE and self.content is None

    def mentions(self, name: str) -> bool:
        return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self.sql, re.IGNORECASE) is not None


class _Column(NamedTuple):
    name: str
    type: str
    required: int
    key: int
    is_computed: int


class SqliteTable(PartedTable):
    """The source is never locked or written beside, and no view or trigger is run."""

    noun = "table"

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        with source.open() as stream:
            if stream.read(16) != b"SQLite format 3\0":
                raise refusal("Despite its name, the file is no SQLite database, or it is encrypted.")
            self._file = Path(stream.name).absolute()
        with self._reading():
            self._database = sqlite3.connect(f"{self._file.as_uri()}?mode=ro&immutable=1", uri=True)
            try:
                self._database.text_factory = decoded
                self._database.execute("pragma trusted_schema = off")
                self._objects = self._schema()
                self.names = [item.name for item in self._objects if item.has_rows]
                self.searches = [self.label(item.name) for item in self._objects if item.module]
                self._columns = {name: self._columns_of(name) for name in self.names}
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _reading(self, name: str = "") -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as fault:
            message = f"The SQLite file cannot be read: {fault}."
            raise TableError(message, name and self.label(name), remedy="Write the file again.") from None

    def _schema(self) -> list[_Object]:
        query = r"select type, name, tbl_name, sql from sqlite_master where name not like 'sqlite\_%' escape '\'"
        objects = [_Object(*row) for row in self._database.execute(query + " and sql is not null order by rowid")]
        shadows: set[str] = set()
        for item in objects:
            if item.module in _FULL_TEXT and item.content != "":
                shadows.update(f"{item.name}_{ending}" for ending in (*_SHADOWS, *["content"] * item.has_rows))
            elif item.module and item.module not in _WITHOUT_STORAGE:
                what = "a full-text index without content" if item.content == "" else f"a virtual table ({item.module})"
                message = f"`{item.name}` is {what}, which cannot be built again from the kept rows."
                raise refusal(message, "Drop it in a copy of the database, and ship that copy under the rule.")
        return [item for item in objects if item.name not in shadows]

    def _columns_of(self, name: str) -> list[_Column]:
        query = 'select name, type, "notnull", pk, hidden from pragma_table_xinfo(?) where hidden != 1'
        return [_Column(*row) for row in self._database.execute(query, [name])]

    def _row_id(self, name: str) -> list[str]:
        """Its name, if the table has one."""
        taken = {column.name.lower() for column in self._columns[name]}
        free = [word for word in _ROW_IDS if word not in taken][:1]
        with suppress(sqlite3.OperationalError):
            self._database.execute(f"select {''.join(free)} from {quoted(name)} limit 0")
            return free
        return []

    def header(self, name: str) -> Header:
        return Header([column.name for column in self._columns[name]], self._row_id(name))

    def cells(self, name: str) -> Iterator[Sequence[Any]]:
        selected = [*(quoted(column.name) for column in self._columns[name]), *self._row_id(name)]
        with self._reading(name):
            cursor = self._database.execute(f"select {', '.join(selected)} from {quoted(name)} not indexed")
            yield from iter(cursor.fetchone, None)

    @cached_property
    def binary_columns(self) -> Sequence[str]:  # type: ignore[override]
        """Any column may hold a blob, whatever its declared type."""
        found = []
        for name in self.reached:
            columns = [column.name for column in self._columns[name]]
            tests = ", ".join(f"max(typeof({quoted(column)}) = 'blob')" for column in columns)
            with self._reading(name):
                answers = self._database.execute(f"select {tests} from {quoted(name)}").fetchone()
            found += [column for column, has_blobs in zip(columns, answers, strict=True) if has_blobs]
        return found

    def remnants(self, removed: Sequence[str], *, of_rows: bool) -> Iterator[str]:
        with self._reading():
            if pages := self._database.execute("pragma freelist_count").fetchone()[0]:
                yield f"The database has {counted(pages, 'free page')}, where deleted rows stay."
            if self._database.execute("select 1 from sqlite_master where name glob 'sqlite_stat[34]'").fetchone():
                yield "The database has statistics that quote samples of its indexes."

    def rewrite(self, target: Path, marks: BinaryIO, removed: Sequence[str]) -> None:
        target.unlink(missing_ok=True)
        lost = {name: self._lost(name, removed) for name in self.names}
        objects, place = self._surviving(lost), ""
        try:
            with closing(sqlite3.connect(target, isolation_level=None)) as new:
                self._configure(new)
                new.execute("begin")
                # Triggers come after the rows, so none fires.
                for item in sorted(objects, key=lambda item: (not item.has_rows, item.kind == "trigger")):
                    place = f"{item.kind} `{item.name}`"
                    new.execute(item.sql)
                    if item.has_rows:
                        self._narrow(new, item, lost[item.name])
                        self._fill(new, item.name, marks, lost[item.name])
                for item in objects:
                    if item.content:
                        new.execute(f"insert into {quoted(item.name)} ({quoted(item.name)}) values ('rebuild')")
                new.execute("commit")
                self._note_orphans(new)
        except UnicodeEncodeError:
            raise refusal(f"The {place} holds text that is not UTF-8.", "Store such values as blobs.") from None
        except sqlite3.Error as fault:
            if getattr(fault, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(target)) from None
            message = f"The {place or 'database'} cannot be made again: {fault}."
            raise refusal(message, "Export the rows to a plain database, or to Parquet.") from None

    def _lost(self, name: str, removed: Sequence[str]) -> list[str]:
        positions = self.header(name).positions(*removed_from(removed, self.records_of(name)))
        lost = [column.name for index, column in enumerate(self._columns[name]) if index in positions]
        if name in self.reached and len(lost) == len(self._columns[name]):
            raise TableError(f"The rules remove every column of the {self.label(name)}.", rule="policy.no_columns_left")
        return lost if name in self.reached else []

    def _configure(self, new: sqlite3.Connection) -> None:
        for setting in ("encoding", "user_version", "application_id"):
            new.execute(f"pragma {setting} = {self._database.execute(f'pragma {setting}').fetchone()[0]!r}")
        # What the new file itself frees, such as a table's first definition, is blanked and cut off.
        for setting in ("auto_vacuum = full", "secure_delete = on", "journal_mode = memory", "synchronous = off"):
            new.execute(f"pragma {setting}")
        new.execute("pragma trusted_schema = off")

    def _surviving(self, lost: dict[str, list[str]]) -> list[_Object]:
        """All but the indexes, views and triggers that name a removed column, and those that name one of them."""
        gone: list[_Object] = []

        def is_broken(item: _Object) -> bool:
            tables = (table for table in lost if item.table == table or item.mentions(table))
            return any(map(item.mentions, [*(c for table in tables for c in lost[table]), *(g.name for g in gone)]))

        while more := [item for item in self._objects if not item.has_rows and item not in gone and is_broken(item)]:
            gone += more
        if gone:
            names = listed([f"{item.kind} `{item.name}`" for item in gone])
            self.note(f"The filtered database lacks what depends on a removed column: {names}.")
        return [item for item in self._objects if item not in gone]

    def _narrow(self, new: sqlite3.Connection, item: _Object, lost: Sequence[str]) -> None:
        if lost and item.module:
            raise refusal(f"A column cannot be removed from the full-text table `{item.name}`.")
        table = quoted(item.name)
        try:
            for name in lost:
                new.execute(f"alter table {table} drop column {quoted(name)}")
        except sqlite3.OperationalError:  # SQLite drops no column that a key or a computed column needs
            stays = [c for c in self._columns[item.name] if c.name not in lost and not c.is_computed]
            new.execute(f"drop table {table}")
            new.execute(f"create table {table} ({', '.join(f'{quoted(c.name)} {c.type}' for c in stays)})")
            self.note(f"The {self.label(item.name)} lost its constraints and computed columns with a removed column.")

    def _fill(self, new: sqlite3.Connection, name: str, marks: BinaryIO, lost: Sequence[str]) -> None:
        columns = self._columns[name]
        stays = {n: quoted(c.name) for n, c in enumerate(columns) if c.name not in lost and not c.is_computed}
        # Row ids stay, for what refers to them. An integer key is the row id itself, and may have been removed.
        if [column.type.lower() for column in columns if column.key] != ["integer"]:
            stays |= dict(enumerate(self._row_id(name), len(columns)))
        is_ruled = name in self.reached
        kept = ([row[n] for n in stays] for row in self.cells(name) if not is_ruled or marks.read(1) == b"\1")
        values = ", ".join("?" * len(stays))
        new.executemany(f"insert into {quoted(name)} ({', '.join(stays.values())}) values ({values})", kept)

    def _note_orphans(self, new: sqlite3.Connection) -> None:
        def orphans(database: sqlite3.Connection, name: str) -> Counter[str]:
            return Counter(row[2] for row in database.execute(f"pragma foreign_key_check({quoted(name)})"))

        for name in self.names:
            with suppress(sqlite3.OperationalError):  # the key that it refers to was removed
                for parent, rows in (orphans(new, name) - orphans(self._database, name)).items():
                    message = (
                        f"The {self.label(name)} keeps {counted(rows, 'row')} whose row in `{parent}` is withheld."
                    )
                    self.note(message, "policy.orphaned_rows")
