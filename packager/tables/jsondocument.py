"""Rows anywhere in a JSON document, at the paths under a rule's `records`. All else keeps its bytes."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import cast

from packager.core.selectors import EVERYWHERE, steps_of, written
from packager.tables.base import (
    KEY,
    VALUE,
    WHOLE,
    Block,
    NeedsRecords,
    Outline,
    Row,
    Span,
    TableError,
    Write,
    removed_from,
)
from packager.tables.columns import below, members, name_key, object_of, shown
from packager.tables.jsonblocks import Objects
from packager.tables.jsonrows import JsonArray, JsonLines, JsonTable
from packager.tables.jsontext import without
from packager.tables.jsonwalk import Member, Piece, Walk, members_in
from packager.tables.registry import JSON, JSONL
from packager.tables.streams import Read, Source, decoded, encoded

_LINE_END = re.compile(rb"[\r\n]")


class _Rows(Objects):
    """`pieces` are the text that it covers. A block of rows inside other rows has none."""

    def __init__(self, rows: Sequence[Member], pieces: Sequence[Piece] = ()) -> None:
        super().__init__(list(map(_row, rows)), [encoded(row.text) for row in rows], {})
        self.members, self.pieces = rows, pieces
        self.ways = [row.way for row in rows]
        self.records = rows[0].records if rows else frozenset()
        if steps := steps_of(min(self.records, default="$")):
            self.part = f"`{written(steps)}`"


def _row(member: Member) -> Row:
    pairs = members(member.value) if isinstance(member.value, dict) else [(VALUE, member.value)]
    if member.label:
        return object_of([(KEY, member.way[-1]), *pairs])
    return member.value if isinstance(member.value, dict) else dict(pairs)


def _with_inner(block: _Rows) -> Iterator[_Rows]:
    yield block
    inner: defaultdict[frozenset[str], list[tuple[int, Member]]] = defaultdict(list)
    for index, holder in enumerate(block.members):
        for member in members_in(holder.inner):
            inner[member.records].append((index, member))
    for found in inner.values():
        rows = _Rows([member for _, member in found])
        rows.within = block, [index for index, _ in found]
        yield from _with_inner(rows)


class JsonDocument(JsonTable):
    """JSON Lines counts as an array of its lines."""

    def __init__(self, source: Source, *, is_lines: bool) -> None:
        super().__init__(source)
        self.format = JSONL if is_lines else JSON

    def _read(self, read: Read, columns: Sequence[str] | None) -> Iterator[Objects]:
        walk = Walk(self.source)
        pieces: list[Piece] = []
        records, size = None, 0
        for piece in walk.document(read, is_lines=self.format == JSONL):
            is_other = isinstance(piece, Member) and records not in (None, piece.records)
            if is_other or size >= self.source.block_bytes:
                yield from _with_inner(_Rows(members_in(pieces), pieces))
                pieces, records, size = [], None, 0
            pieces.append(piece)
            if isinstance(piece, Member):
                records, size = piece.records, size + len(piece.separator) + len(piece.label) + len(piece.text)
            else:
                size += len(piece)
        yield from _with_inner(_Rows(members_in(pieces), pieces))
        self.unreached = walk.unreached.outlines()
        # A path that led to an empty array has had no block yet.
        last = _Rows([])
        last.records = frozenset(walk.reached)
        yield last

    @contextmanager
    def piece_writer(self, piece: Path, removed: Sequence[str], span: Span = WHOLE) -> Iterator[Write]:
        with self.source.writing(piece, span) as write:
            rewriter = _Rewriter(removed, write)
            yield rewriter.take
            rewriter.flush()


class _Rewriter:
    """Holds a block back until the rows inside its rows have been judged too."""

    def __init__(self, removed: Sequence[str], write: Callable[[bytes], object]) -> None:
        self._removed, self._write = removed, write
        self._waiting: Sequence[Piece] = ()
        self._kept: dict[int, list[str]] = {}
        """The name keys to remove, by the `id` of each kept member."""
        self._has_rows = False

    def take(self, block: Block, keep: bytes) -> None:
        rows = cast(_Rows, block)
        if rows.within is None:
            self.flush()
            self._waiting = rows.pieces
        wanted = [name_key(name) for name in removed_from(self._removed, rows.records) if rows.has(name)]
        self._kept |= dict.fromkeys(map(id, compress(rows.members, keep)), wanted)

    def flush(self) -> None:
        text, self._has_rows = self._joined(self._waiting, has_rows=self._has_rows)
        self._write(encoded(text))
        self._waiting, self._kept = (), {}

    def _joined(self, pieces: Sequence[Piece], *, has_rows: bool) -> tuple[str, bool]:
        """`has_rows` says that the open array or object has a kept row already, so that the next needs its comma."""
        texts = []
        for piece in pieces:
            if isinstance(piece, str):
                texts.append(piece)
                continue
            has_rows = has_rows and not piece.is_first
            if (wanted := self._kept.get(id(piece))) is not None:
                text = piece.text if piece.inner is None else self._joined(piece.inner, has_rows=False)[0]
                if not isinstance(piece.value, dict):
                    wanted = [rest for name in wanted if (rest := below(VALUE, name))]
                texts += (piece.separator * has_rows, piece.label, without(text, wanted) if wanted else text)
                has_rows = True
        return "".join(texts), has_rows


def json_table(source: Source) -> JsonTable:
    """By content, since `datasets` and pandas write JSON Lines under either name."""
    start = source.head(4096).lstrip()
    is_nested = any(map(steps_of, source.records))
    if start.startswith(b"["):
        has_objects = start[1:].lstrip()[:1] in b"{]"
        is_plain = not is_nested and (has_objects or not source.records)
        return JsonArray(source) if is_plain else JsonDocument(source, is_lines=False)
    table = JsonLines(source)
    is_placed = bool(source.records) and EVERYWHERE not in source.records
    if source.format.always_table or not start or _has_lines(source, one_will_do=source.one_row and not is_placed):
        return JsonDocument(source, is_lines=True) if is_nested else table
    if not start.startswith(b"{"):
        opening = shown(decoded(start.splitlines()[0]), 20).replace("`", "'")
        remedy = "Remove any comment or Markdown fence around the JSON, narrow the rule's `files`, or exclude the file."
        message = f"The file starts with `{opening}`, and not with a JSON array or object."
        raise TableError(message, rule="policy.unfilterable_format", remedy=remedy)
    if not is_placed:
        raise NeedsRecords("The file is one JSON object, which may wrap the rows.", rule="policy.unfilterable_format")
    return JsonDocument(source, is_lines=False)


def _has_lines(source: Source, *, one_will_do: bool) -> bool:
    """Whether the first line is an object, and another follows. That line may be a document of any size."""
    ends, is_past = b"", False
    for chunk in source.chunks():
        if not is_past:
            line, *rest = _LINE_END.split(chunk if ends else chunk.lstrip(), 1)
            ends = (ends or line)[:1] + (line.rstrip() or ends)[-1:]
            is_past, chunk = bool(rest), b"".join(rest)
        if is_past and (ends != b"{}" or chunk.strip()):
            return ends == b"{}" and chunk.lstrip()[:1] not in b",]}"
    return ends == b"{}" and one_will_do


def outlines_of(source: Source) -> dict[str, Outline]:
    """Every array or keyed object of rows in a JSON file, by the path that reaches it. Raises `TableError`."""
    walk = Walk(replace(source, records=()))
    is_lines = not source.head(4096).lstrip().startswith(b"[") and _has_lines(source, one_will_do=False)
    with source.reading() as read:
        deque(walk.document(read, is_lines=is_lines), maxlen=0)
    return walk.unreached.outlines()
