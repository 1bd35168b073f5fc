"""A text table's bytes, in and out. Between the two everything is UTF-8, without compression or a BOM."""

import codecs
import io
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import AnyStr, BinaryIO

from packager.core.expansion import most_expanded
from packager.core.limits import Limits
from packager.core.marks import MARKS, marked_encoding
from packager.tables.base import BLOCK_BYTES, WHOLE, Dialect, Span, Table, TableError, past_limit, spans_from
from packager.tables.compression import MAGIC_BYTES, compressing, compression_of, expander
from packager.tables.registry import TableFormat

_OTHER_CONTENT = {
    b"PK\x03\x04": "a zip archive or an Excel workbook",
    b"\xd0\xcf\x11\xe0": "an Excel 97 workbook",
    b"PAR1\x15": "Parquet",
}

Read = Callable[[int], bytes]
"""Gives about so many bytes, and none only at the end."""


def decoded(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


@dataclass(frozen=True)
class Source:
    """A table's file, and what is known of it before it is read."""

    open: Callable[[], BinaryIO]
    """Each stream has a position of its own."""
    format: TableFormat
    """What the name promises."""
    encoding: str | None = None
    limits: Limits = field(default_factory=Limits)
    expected: Sequence[str] = ()
    """Columns that help to tell the header from a title."""
    one_row: bool = False
    """Whether a `.json` file that is one object on one line counts as JSON Lines."""
    block_bytes: int = BLOCK_BYTES
    records: Sequence[str] = ()
    """Where the file's rules say that its rows lie. Empty if none says."""

    @cached_property
    def size(self) -> int:
        with self.open() as stream:
            return stream.seek(0, io.SEEK_END)

    @cached_property
    def compression(self) -> str:
        with self.open() as stream:
            return compression_of(stream.read(MAGIC_BYTES))

    @cached_property
    def dialect(self) -> Dialect:
        with self.open() as stream:
            marked = marked_encoding(expander(stream, self.compression)(4))
        name = marked or codecs.lookup(self.encoding or "utf-8").name.removesuffix("-sig")
        return Dialect("", name, bool(marked), self.compression)

    @property
    def mark(self) -> bytes:
        return MARKS[self.dialect.encoding] if self.dialect.bom else b""

    @property
    def divisible(self) -> bool:
        return self.dialect.encoding == "utf-8" and not self.compression

    @contextmanager
    def expanded(self, span: Span = WHOLE) -> Iterator[Read]:
        """The bytes under any compression. Only a file that has none can be read in spans."""
        with self.open() as raw:
            position = span.start and raw.seek(span.start)
            expand, measured = expander(raw, self.compression), not self.compression

            def read(size: int) -> bytes:
                nonlocal position, measured
                data = expand(size if span.end is None else min(size, span.end - position))
                position += len(data)
                dense = position > max(1 << 20, raw.tell() * self.limits.expansion_ratio // 8)
                if not measured and (dense or position > self._most_expanded):
                    measured = True
                    self._require_modest_expansion()
                return data

            yield read

    @contextmanager
    def reading(self, span: Span = WHOLE) -> Iterator[Read]:
        with self.expanded(span) as read:
            read(0 if span.start else len(self.mark))
            yield read if self.dialect.encoding == "utf-8" else self._transcoded(read)

    @property
    def _most_expanded(self) -> int:
        return most_expanded(self.limits, self.size)

    def _require_modest_expansion(self) -> None:
        """Expanding is far quicker than parsing, so a file that starts out very dense is measured first."""
        with self.open() as raw:
            expand, size = expander(raw, self.compression), 0
            while data := expand(1 << 20):
                if (size := size + len(data)) > (most := self._most_expanded):
                    key = "expanded_bytes" if most == self.limits.expanded_bytes else "expansion_ratio"
                    raise past_limit(f"The table expands to more than {most:,} bytes.", key, 1)

    def _transcoded(self, read: Read) -> Read:
        decoder = codecs.getincrementaldecoder(self.dialect.encoding)()

        def read_text(size: int) -> bytes:
            try:
                while not (text := decoder.decode(data := read(size), final=not data)) and data:
                    pass
                return text.encode()
            except UnicodeError as fault:
                message = f"The table is not valid {self.dialect.encoding}: {fault}."
                raise TableError(message, rule="policy.table_encoding") from None

        return read_text

    def chunks(self) -> Iterator[bytes]:
        with self.reading() as read:
            while data := read(self.block_bytes):
                yield data

    def head(self, size: int) -> bytes:
        with self.reading() as read:
            head = b""
            while len(head) < size and (data := read(size - len(head))):
                head += data
            return head

    @contextmanager
    def writing(self, piece: Path, span: Span) -> Iterator[Callable[[bytes], object]]:
        """Writes as the source was written."""
        with piece.open("wb") as raw, compressing(raw, self.compression) as stream:
            if not span.start:
                stream.write(self.mark)
            if self.dialect.encoding == "utf-8":
                yield stream.write
                return
            encoder = codecs.getincrementalencoder(self.dialect.encoding)()
            yield lambda data: stream.write(encoder.encode(data.decode()))
            stream.write(encoder.encode("", final=True))


class Lines:
    """Cuts a stream at line ends. What a reader cannot use yet it hands back, and gets again with more."""

    def __init__(self, read: Read, source: Source) -> None:
        self._read, self._source = read, source
        self._pending = b""
        self.ended = False
        self.line = 1
        """The number of the next line, which the reader advances."""

    def take(self, unused: bytes = b"", awaited: bytes = b"") -> bytes:
        """Whole lines, starting with `unused`. If `awaited` never comes, the rest is of no use and is left out."""
        chunks, size, arrived = [unused, self._pending], len(unused) + len(self._pending), awaited in self._pending
        while more := self._read(max(self._source.block_bytes, min(size, 16 << 20))):
            arrived = arrived or awaited in more
            # A CR at the very end may be half of a CRLF.
            if arrived and (cut := more.rfind(b"\n") + 1 or more.rfind(b"\r", 0, -1) + 1):
                self._pending = more[cut:]
                return b"".join([*chunks, more[:cut]])
            chunks.append(more)
            size += len(more)
            self.require_short(size, self.line)
        self.ended, self._pending = True, b""
        return b"".join(chunks) if arrived else unused

    def require_short(self, size: int, line: int) -> None:
        if size > (most := self._source.limits.line_bytes):
            raise past_limit(f"A row is longer than {most:,} bytes.", "line_bytes", line)


class TextTable(Table):
    """A table whose filtered form is the filtered forms of its spans, one after another."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.dialect = source.dialect
        head = source.head(512)
        other = next((content for start, content in _OTHER_CONTENT.items() if head.startswith(start)), "")
        if content := other or (compression_of(head) and "compressed twice"):
            raise TableError(f"Despite its name, the file is {content}.", rule="policy.unfilterable_format")
        if b"\0" in head.partition(b"\n")[0]:
            message = "The first line holds NUL bytes, as UTF-16 without a byte order mark does."
            raise TableError(message, "line 1", "policy.table_encoding")

    def row_start(self, window: bytes) -> int | None:
        """Where a row seems to start in some bytes from the middle of the table."""
        return None

    def spans(self, size: int) -> list[Span]:
        starts = [0]
        if self.source.divisible:
            with self.source.open() as stream:
                for offset in range(size, self.source.size - size // 2, size):
                    stream.seek(offset)
                    found = self.row_start(stream.read(min(size, 1 << 20)))
                    if found is not None and starts[-1] < offset + found < self.source.size:
                        starts.append(offset + found)
        return spans_from(starts)

    def assemble(self, pieces: Sequence[Path], target: Path, removed: Sequence[str]) -> None:
        join_files(pieces, target)


def with_gaps(kept: Iterator[AnyStr], keep: bytes, gaps: Mapping[int, list[AnyStr]]) -> Iterable[AnyStr]:
    """The kept rows' texts, and the blank lines that stood before each row of the block or after the last."""
    if not gaps:
        return kept
    texts: list[AnyStr] = []
    for index, mark in enumerate(keep + b"\0"):
        texts += gaps.get(index, ())
        texts += islice(kept, mark)
    return texts


def join_files(pieces: Sequence[Path], target: Path) -> None:
    shutil.move(pieces[0], target)
    with target.open("ab") as whole:
        for piece in pieces[1:]:
            with piece.open("rb") as part:
                shutil.copyfileobj(part, whole, 1 << 20)
