"""Tables inside a zip. Each is read and written by its own format."""

import re
import shutil
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, TypeVar, cast

from packager.core.archives import DAMAGE, is_attribute_file, is_zipped_link, stored_name, write_member, zipped_blocks
from packager.core.expansion import Budget
from packager.core.selectors import reaching, steps_of, written
from packager.tables import open_source
from packager.tables.base import (
    WHOLE,
    Block,
    Dialect,
    NeedsRecords,
    Outline,
    Span,
    Table,
    TableError,
    refusal,
    removed_from,
    within_budget,
)
from packager.tables.columns import shown
from packager.tables.parts import RewrittenTable
from packager.tables.registry import table_format
from packager.tables.streams import Source

T = TypeVar("T")
_DOCUMENT = re.compile(
    r"(?i)(?:.*/)?(?:readme|licen[cs]e|copying|citation|notice|changelog)[^/.]*(?:\.(?:md|txt|rst|cff))?"
)


@contextmanager
def unzipping(place: str = "") -> Iterator[None]:
    try:
        with within_budget():
            yield
    except (*DAMAGE, NotImplementedError) as fault:
        cause = "it is encrypted" if "encrypted" in str(fault) else str(fault).rstrip(".")
        raise TableError(f"The zip archive cannot be read: {cause}.", place, remedy="Write the file again.") from None


@contextmanager
def open_zip(source: Source) -> Iterator[zipfile.ZipFile]:
    with source.open() as stream:
        with unzipping():
            archive = zipfile.ZipFile(stream)
            members = archive.infolist()
            Budget(source.limits, source.size).foresee(sum(member.file_size for member in members), len(members))
        if len(set(archive.namelist())) < len(members):
            raise refusal("Two members of the zip archive have the same name.", "Write the file again.")
        yield archive


def add_file(archive: zipfile.ZipFile, name: str, file: Path, method: int = zipfile.ZIP_DEFLATED) -> None:
    """With no time, and the same on every system."""
    info = zipfile.ZipInfo(name)
    info.create_system, info.external_attr = 3, 0o100644 << 16
    info.compress_type, info.file_size = method, file.stat().st_size
    with file.open("rb") as content, archive.open(info, "w") as member:
        shutil.copyfileobj(content, member, 1 << 20)


class ZippedTables(RewrittenTable):
    """`records` names members, or else is meant for the JSON in them."""

    dialect = Dialect()

    def __init__(self, source: Source) -> None:
        self.source, self.format, self._spooled = source, source.format, dict[str, Path]()
        self._answers: dict[str, list[bool | None]] = {}
        with ExitStack() as stack:
            self._archive = stack.enter_context(open_zip(source))
            files = (m for m in self._archive.infolist() if not m.is_dir() and not is_attribute_file(m.filename))
            self._members = {_name(member): member for member in files}
            self.names = [name for name in self._members if table_format(name)]
            self.paths = {_label(name): written([name]) for name in self.names}
            named = [path for path in source.records if any(steps_of(path))]
            self._picks = any(reaching(named, name) for name in self.names)
            self._reached = [name for name in self.names if self._records_of(name) != frozenset()]
            self._require_tables()
            self._stack = stack.pop_all()

    def _require_tables(self) -> None:
        if not self.names:
            raise refusal("The zip archive holds no table that can be filtered.")
        for name, member in self._members.items():
            if is_zipped_link(member) or not (name in self.names or self._picks or _DOCUMENT.fullmatch(name)):
                raise refusal(
                    f"The zip archive holds `{shown(name, 200)}`, which is no table that can be filtered.",
                    "Unpack the archive in the source. If its other members hold nothing restricted, name the tables "
                    f'instead, as in `records: ["{written(self.names[:1])}"]`.',
                )

    def _records_of(self, name: str) -> frozenset[str] | None:
        return reaching(self.source.records, name) if self._picks else None

    def close(self) -> None:
        self._stack.close()

    @cached_property
    def _scratch(self) -> Path:
        return Path(self._stack.enter_context(TemporaryDirectory()))

    def _open(self, name: str) -> BinaryIO:
        """Text is streamed. A format that seeks is unpacked first."""
        member, named = self._members[name], table_format(name)
        if named and named.is_text and member.compress_type <= zipfile.ZIP_DEFLATED:
            return cast(BinaryIO, self._archive.open(member))
        if name not in self._spooled:
            write_member(file := self._scratch / str(len(self._spooled)), zipped_blocks(self._archive, member))
            self._spooled[name] = file
        return self._spooled[name].open("rb")

    @contextmanager
    def _table(self, name: str) -> Iterator[Table]:
        named, records = table_format(name), () if self._picks else self.source.records
        assert named
        source = replace(self.source, open=lambda: self._open(name), format=named, records=records)
        try:
            with unzipping(), open_source(source) as table:
                yield table
        except TableError as fault:
            place = ", ".join(filter(None, (_label(name), fault.location)))
            remedy = "Say where its rows lie, under the rule's `records`." if isinstance(fault, NeedsRecords) else ""
            raise TableError(fault.message, place, fault.rule, fault.remedy or remedy) from None

    def _gathered(self, ask: Callable[[Table], Iterable[T]]) -> list[T]:
        found: list[T] = []
        for name in self._reached:
            with self._table(name) as table:
                found += ask(table)
        return list(dict.fromkeys(found))

    @cached_property
    def columns(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(self._gathered(lambda table: table.columns))

    @cached_property
    def text_columns(self) -> Sequence[str]:  # type: ignore[override]
        return self._gathered(lambda table: table.text_columns)

    @cached_property
    def binary_columns(self) -> Sequence[str]:  # type: ignore[override]
        return self._gathered(lambda table: table.binary_columns)

    @cached_property
    def parts(self) -> Mapping[str, Sequence[str]]:  # type: ignore[override]
        parts = {}
        for name in self._reached:
            with self._table(name) as table:
                if table.has("") is not None:  # it has a header or a schema
                    parts[_label(name)] = table.column_paths()
        return parts

    def column_paths(self) -> list[str]:
        return self._gathered(lambda table: table.column_paths())

    def has(self, column: str) -> bool | None:
        if (answers := self._answers.get(column)) is None:
            answers = self._answers[column] = self._gathered(lambda table: [table.has(column)])
        return True if True in answers else None if None in answers else False

    def remnants(self, removed: Sequence[str], *, of_rows: bool) -> Iterator[str]:
        return iter(self._gathered(lambda table: table.remnants(removed, of_rows=of_rows)))

    def blocks(self, columns: Sequence[str] | None = None, span: Span = WHOLE) -> Iterator[Block]:
        """`dialect` is that of the latest block's member."""
        self.unreached = unreached = dict[str, Outline]()
        for name in self._reached:
            with self._table(name) as table:
                self.dialect = table.dialect
                for block in table.blocks(columns):
                    block.part = ", ".join(filter(None, (_label(name), block.part)))
                    block.records = self._records_of(name) or block.records
                    yield block
                unreached |= table.unreached
        for name in self.names:
            if name not in self._reached:
                with suppress(TableError), self._table(name) as table:
                    unreached[written([name])] = Outline(sum(b.count for b in table.blocks(())), table.columns)

    def rewrite(self, target: Path, marks: BinaryIO, removed: Sequence[str]) -> None:
        with TemporaryDirectory(dir=target.parent) as scratch, zipfile.ZipFile(target, "w") as archive:
            piece, file = Path(scratch, "piece"), Path(scratch, "member")
            for name, member in self._members.items():
                if name in self._reached:
                    own = removed_from(removed, self._records_of(name))
                    with self._table(name) as table:
                        with table.piece_writer(piece, own) as write:
                            for block in table.blocks(own):
                                write(block, marks.read(block.count))
                        table.assemble([piece], file, own)
                else:
                    with unzipping(_label(name)):
                        write_member(file, zipped_blocks(self._archive, member))
                add_file(archive, name, file, min(member.compress_type, zipfile.ZIP_DEFLATED))


def _name(member: zipfile.ZipInfo) -> str:
    try:
        return stored_name(member).decode()
    except UnicodeError:
        return member.filename


def _label(name: str) -> str:
    return f"member `{shown(name, 200)}`"
