"""The one loop that reads a file, and each file inside it."""

import io
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, TYPE_CHECKING, BinaryIO

from packager.core.expansion import Exhausted
from packager.core.hashing import digest
from packager.formats.binary import is_sorted_table
from packager.formats.blocks import stored_bytes
from packager.formats.declared import with_declared_cells
from packager.formats.labelled import labelled_cells, parsed_as
from packager.formats.neighbours import chunk_of, in_archive, is_furniture, on_disk
from packager.formats.pieces import Cells, File, Picture, Piece, ReadOptions, Text, Unread
from packager.formats.registry import READERS, reader_function, sniff
from packager.formats.source import (
    HEAD_BYTES,
    MEMORY_BYTES,
    Nested,
    Read,
    Source,
    open_source,
    past_limit,
    unread,
)

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(slots=True)
class _Frame:
    """Where the file being read lies."""

    path: str
    depth: int = 0
    within: str = ""
    inner: bool = False
    boilerplate: bool = False
    stands_alone: bool = False


def read(stream: BinaryIO, path: str, options: ReadOptions) -> Iterator[Piece]:
    """Everything in a seekable stream, the best-located pieces first. Bad content gives `Unread`, never an error."""
    source = open_source(stream, path, options)
    source.beside = partial(on_disk, stream)
    return _read(source, _Frame(path))


def _read(source: Source, frame: _Frame, reader: Read | None = None) -> Iterator[Piece]:
    source.reader = sniff(source.head, source.name)
    frame.boilerplate |= is_furniture(source.name, source.head)
    try:
        if not (reader or frame.inner):
            _look_around(source)
        own = reader or reader_function(source.reader)
        yield from _decode(source, frame, own if frame.inner else partial(with_declared_cells, own))
    except Exhausted as error:
        if frame.depth:
            raise
        yield Unread("coverage.limit", str(error), path=frame.path)
    except Exception as error:
        yield _placed(unread(error, _called(source)), frame)
    for text in stored_bytes(source):
        yield _placed(text, frame)
    # A part that only its container can read is no file in its own right: unrelated files share such parts.
    is_generic = frame.boilerplate or (reader is not None and not frame.stands_alone)
    yield File(source.reader, source.size, _digest(source), is_generic, frame.path, frame.inner, frame.within)


def _look_around(source: Source) -> None:
    """Some files cannot be told by their start."""
    if chunk := chunk_of(source.name, source.beside):
        source.chunk, source.reader = chunk, "n5" if chunk.described_by == "attributes.json" else "zarr"
    elif source.reader in ("bytes", "text") and is_sorted_table(source):
        source.reader = "leveldb"


def _called(source: Source) -> str:
    return "This content" if source.reader == "bytes" else f"This {READERS[source.reader].title} file"


def _decode(source: Source, frame: _Frame, reader: Read) -> Iterator[Piece]:
    for item in reader(source):
        if isinstance(item, Nested):
            yield from _enter(item, source, frame)
        elif isinstance(item, Picture):
            for piece in _show(item, source.options):
                yield _placed(piece, frame)
        else:
            yield _placed(item, frame)
            if isinstance(item, Text) and source.options.columns:
                yield from labelled_cells(item, source.options.columns, parsed_as(source))


def _enter(nested: Nested, holder: Source, outer: _Frame) -> Iterator[Piece]:
    frame = _Frame(
        f"{outer.path}!/{nested.member}" if nested.member else outer.path,
        outer.depth + 1,
        _join(outer.within, nested.location),
        not nested.member,
        outer.boilerplate or nested.boilerplate,
        nested.stands_alone,
    )
    holder.budget.spend(members=bool(nested.member))
    content, fault = nested.content, None
    if isinstance(content, bytes):
        stream: IO[bytes] = io.BytesIO(content)
    elif isinstance(content, io.IOBase):
        stream = content  # type: ignore[assignment]
    else:
        stream, fault = _spool(content, holder)
    with stream:
        if fault:
            what = "This member" if nested.member else _called(holder)
            yield _placed(unread(fault, what), frame)
        source = holder.holding(stream, nested.member or nested.hint)
        if nested.members:
            source.beside = partial(in_archive, nested.members, nested.member)
        too_deep = frame.depth > holder.options.limits.archive_depth
        for piece in _read(source, frame, _too_deep if too_deep else nested.read):
            # Content that was cut short is damaged in turn, which is no news.
            is_damage = isinstance(piece, Unread) and piece.rule == "coverage.damaged"
            if not (is_damage and (nested.is_excerpt or (fault and piece.path == frame.path))):
                yield piece


def _too_deep(source: Source) -> Iterator[Piece]:
    depth = source.options.limits.archive_depth
    raise past_limit("archive_depth", f"This lies more than {depth} containers deep")


def _spool(chunks: Iterable[bytes], holder: Source) -> tuple[IO[bytes], Exception | None]:
    """The chunks as a seekable stream, and the error that ended them early."""
    stream = tempfile.SpooledTemporaryFile(MEMORY_BYTES)  # noqa: SIM115
    try:
        for chunk in chunks:
            holder.budget.spend(len(chunk))
            stream.write(chunk)
    except Exhausted:
        stream.close()
        raise
    except Exception as error:
        return stream, error
    return stream, None


def _show(picture: Picture, options: ReadOptions) -> Iterator[Piece]:
    """Offers a picture whose `load` decodes once and never raises, then reports a failure to decode."""
    loaded: list[Image] = []
    faults: list[Exception] = []

    def load() -> "Image":
        if not loaded:
            from PIL import Image

            try:
                loaded.append(picture.load())
            except Exception as error:
                faults.append(error)
                loaded.append(Image.new("L", (1, 1)))
        return loaded[0]

    yield replace(picture, load=load)
    if options.ocr:
        from packager.formats.ocr import text_in

        yield from text_in(load(), picture.location)
    for fault in faults:
        yield unread(fault, "A picture", picture.location)


def _placed(piece: Piece, frame: _Frame) -> Piece:
    piece.path = f"{frame.path}!/{piece.path}" if piece.path else frame.path
    if frame.boilerplate and isinstance(piece, Text | Picture):
        piece.boilerplate = True
    if frame.within:
        if not isinstance(piece, Cells):
            piece.location = _join(frame.within, piece.location)
        if isinstance(piece, Text | Cells) and piece.locate:
            piece.locate = partial(_locate_within, frame.within, piece.locate)
    return piece


def _locate_within(outer: str, locate: Callable[[int], str], offset: int) -> str:
    return _join(outer, locate(offset))


def _join(outer: str, inner: str) -> str:
    return f"{outer}, {inner}" if outer and inner else outer or inner


def _digest(source: Source) -> str:
    if not source.options.digests:
        return ""
    return digest([source.head] if source.size <= HEAD_BYTES else source.chunks(step=1 << 18))
