"""Reads withheld files as shipped ones are read, and hands their content to a fingerprint writer."""

import hashlib
import os
import re
import stat
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from packager import formats
from packager.detect.packed import narrowed
from packager.detect.restricted.readings import passages_in_binary
from packager.detect.restricted.spelling import name_key, spellings
from packager.detect.restricted.store import Column
from packager.detect.restricted.words import as_bytes
from packager.findings import Finding, finding
from packager.formats.cells import UNNAMED
from packager.formats.pieces import Cells, File, Kind, Picture, Piece, ReadOptions, Text, Unread
from packager.plan.types import RuleRef
from packager.registry.project import Project
from packager.tables.base import KEY
from packager.withheld.fingerprints import FingerprintWriter, TextKind
from packager.withheld.identifier_index import FILE_NAMES, KEYS
from packager.withheld.inventory import Absence, located
from packager.withheld.names import Names, tokens_of
from packager.withheld.undeclared import are_ids, is_id

if TYPE_CHECKING:
    from PIL.Image import Image

_SMALLEST_MEMBER = 8
_SMALLEST_PART = 32
"""A smaller member of an archive, or part of a document, holds what a format puts in every file, like its version."""
_BLANK = frozenset(hashlib.sha256(data).hexdigest() for data in (b"", b"\n", b"\r\n"))
_WAITING_BLOCKS = 16
_WITHOUT_COLUMNS = ("pickle", "mat", "hdf5", "bytes")
_SHORTEST_COLUMN = 6
_NO_OPENCV = "Its pictures need OpenCV, which does not load: {}."
_MEND_OPENCV = (
    "OpenCV's builds overwrite each other, and only the headless one works without a display's libraries. Run "
    "`pip uninstall opencv-python opencv-contrib-python`, then `pip install --force-reinstall --no-deps "
    "opencv-python-headless`; or give packager an environment of its own."
)
_JSON = re.compile(rb'\s*(?:\{\s*"|\[\s*[\[{"])')


@dataclass
class TraceResult:
    """What one worker learnt beside the fingerprints."""

    shard: Path | None = None
    findings: list[Finding] = field(default_factory=list)
    absent: list[Absence] = field(default_factory=list)
    columns: set[Column] = field(default_factory=set)
    """The `identifiers` and `texts` names that matched."""
    headers: dict[str, list[str]] = field(default_factory=dict)
    """The columns of each table."""
    documents: dict[str, list[str]] = field(default_factory=dict)
    """The columns in each withheld file that holds tables without being one."""
    matched_rows: set[RuleRef] = field(default_factory=set)
    matched_columns: set[tuple[int, str]] = field(default_factory=set)
    filtered: dict[str, int] = field(default_factory=dict)
    """The tables that lose rows or columns, each with an asset that takes some."""
    lost: str = ""
    has_chunks: bool = False
    """Whether files outside its own batch may have been read."""


def _inside(path: str) -> str:
    """A waiver's path cannot leave the root, so a reference file goes without the way there."""
    return re.sub(r"^(?:(?:\.\.|~\w*|[A-Za-z]:)?/)+", "", path)


def _has_word(data: bytes, word: bytes) -> bool:
    """Binary data and markup hold a name such as `id` by chance."""
    return len(word) >= _SHORTEST_COLUMN and word in data


def unread(path: str, message: str, location: str = "", remedy: str = "") -> Finding:
    message = f"This withheld file could not be traced whole. {message}"
    return finding("coverage.withheld_unread", _inside(path), message, location=location, remedy=remedy, origin=path)


class FileReader:
    """For the files of one asset."""

    def __init__(self, project: Project, asset: int, writer: FingerprintWriter, result: TraceResult) -> None:
        self.asset, self.writer, self.result = asset, writer, result
        self._declared, self._limits = project.assets[asset], project.policy.limits
        self._names, self._anywhere = Names(project, asset), Column(asset, "")
        self._spellings = {name: spellings(name) for name in (*self._declared.identifiers, *self._declared.texts)}
        self._columns = frozenset().union(*self._spellings.values())
        self._columns |= {UNNAMED} if self._declared.identifiers else set()
        self.known: set[tuple[str, str]] = set()
        """The tables and declared columns whose values came row by row."""
        self._text_columns = frozenset().union(*(self._spellings[name] for name in self._declared.texts))

    def options(self, *, cells: bool) -> ReadOptions:
        return ReadOptions(self._limits, self._columns if cells else frozenset())

    def take(self, pieces: Iterable[Piece], path: str, *, as_table: bool = False) -> None:
        """With `as_table`, the file's own text has come from its cells already."""
        undecoded: defaultdict[str, list[Iterable[bytes]]] = defaultdict(list)
        counted: Counter[tuple[str, str]] = Counter()
        with_text: set[str] = set()
        is_plain = False
        for piece in self._noting_unread_columns(pieces) if self._declared.identifiers else pieces:
            if isinstance(piece, Unread):
                self.result.findings.append(unread(piece.path, piece.message, piece.location))
            elif isinstance(piece, Cells):
                self._cells(piece, counted)
            elif isinstance(piece, File):
                rest = chain(*undecoded.pop(piece.path, []))
                # An embedded picture too plain to match, such as a colour bar, is in everyone's figures.
                if not (is_plain and piece.inner):
                    self._file(piece, rest, is_member=piece.path != path or piece.inner)
                is_plain = False
            elif piece.boilerplate:
                continue
            elif isinstance(piece, Picture):
                is_plain = not self._picture(piece)
            elif piece.kind is Kind.BYTES:
                # Most are a picture's own bytes, which are never asked for. Only a few may wait, as they take room.
                texts = _texts_in_binary(piece.data[piece.lead :])
                undecoded[piece.path].append(list(texts) if len(undecoded[piece.path]) >= _WAITING_BLOCKS else texts)
            elif piece.kind is not Kind.NAME and not (as_table and piece.path == path):
                self._text(piece, is_table=any((piece.path, name) in counted for name in self._text_columns))
                with_text.add(piece.path)
        for member in sorted(with_text) if self._declared.identifiers else ():
            self.writer.name_tokens(self.writer.source(self.asset, member), tokens_of(member))

    def _noting_unread_columns(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        """Another table may have the column too, and then nothing else would tell that this one's ids are unknown."""
        names = {name.rpartition(".")[2].encode(): name for name in self._declared.identifiers}
        mentioned: defaultdict[str, set[str]] = defaultdict(set)
        read: set[str] = set()
        doubted: list[str] = []
        for piece in pieces:
            if isinstance(piece, Cells) and piece.column != UNNAMED:
                # PyTorch names a tensor in `data.pkl`, and keeps its values under `data/`.
                read |= {piece.path, piece.path.rpartition("/")[0] + ".pkl"}
            elif isinstance(piece, Text) and piece.kind is not Kind.NAME:
                mentioned[piece.path].update(name for spelt, name in names.items() if _has_word(piece.data, spelt))
            elif isinstance(piece, File) and piece.reader in _WITHOUT_COLUMNS and mentioned.get(piece.path):
                doubted.append(piece.path)
            yield piece
        for path in (path for path in doubted if path not in read):
            for name in sorted(mentioned.pop(path, ())):
                message = f"This withheld file seems to have a column `{name}`, whose values were not collected."
                self.result.findings.append(finding("restricted.unread_column", _inside(path), message, origin=path))

    def name(self, path: str) -> None:
        # Arrow and Spark take a partition's column out of its files, and name the folder after it.
        for key, value in re.findall(r"(?:^|/)([^/=]+)=([^/]+)(?=/)", path) if "=" in path else ():
            for name in self._declared.identifiers:
                if key.casefold() in self._spellings[name] and value != "__HIVE_DEFAULT_PARTITION__":
                    self.result.columns.add(column := Column(self.asset, name))
                    self.writer.identifiers(column, self.writer.source(self.asset, path), [0], [unquote(value)])
        if self._names.wanted and (found := self._names.identifiers(path)):
            column = Column(self.asset, FILE_NAMES)
            self.result.columns.add(column)
            self.writer.identifiers(column, self.writer.source(self.asset, path), [0] * len(found), found)

    def _file(self, file: File, undecoded: Iterable[bytes], *, is_member: bool) -> None:
        if file.boilerplate:
            return
        source = self.writer.source(self.asset, file.path)
        is_part = is_member and (file.inner or _is_part_of_document(file.path))
        smallest = _SMALLEST_PART if is_part else _SMALLEST_MEMBER if is_member else 0
        if file.sha256 not in _BLANK and file.size >= smallest:
            self.writer.copy(source, file.sha256)
        # In a format that a reader knows, the bytes that it did not decode are the format's own.
        for data in undecoded if file.reader == "bytes" else ():
            self.writer.text(data, TextKind.DOCUMENT, self._anywhere, source)
        if is_member and not is_part and self._names.wanted:
            self.name(file.path)

    def _picture(self, picture: Picture) -> bool:
        from packager.detect.pictures import thumbprint

        try:
            found = thumbprint(picture.load())
        except ImportError as error:
            self.result.findings.append(unread(picture.path, _NO_OPENCV.format(error), remedy=_MEND_OPENCV))
            return True
        if found:
            self.writer.picture(self.writer.source(self.asset, picture.path), found)
        return found is not None

    def _text(self, text: Text, *, is_table: bool) -> None:
        data, source = text.data[text.lead :], self.writer.source(self.asset, text.path)
        kind = TextKind.ROWS if is_table or text.kind is Kind.ROWS or _JSON.match(data) else TextKind.DOCUMENT
        # A format's own field, such as DICOM's `PatientID`, can be named as a column is.
        for name in self._declared.identifiers if text.kind is Kind.FIELD else ():
            if name.casefold() == text.field.casefold():
                self.result.columns.add(Column(self.asset, name))
                self.writer.identifiers(Column(self.asset, name), source, [0], [data.decode(errors="replace")])
        if b"\0" in data:
            self.writer.text(narrowed(data).joined(), kind, self._anywhere, source)
        self.writer.stored_text(data, kind, self._anywhere, source)

    def _cells(self, cells: Cells, counted: Counter[tuple[str, str]]) -> None:
        source = self.writer.source(self.asset, cells.path)
        before = counted[cells.path, cells.column]
        counted[cells.path, cells.column] += len(cells.values)
        rows = range(-before - 1, -before - 1 - len(cells.values), -1)
        if cells.column == UNNAMED and are_ids(cells.values):
            column = Column(self.asset, KEY if KEY in self._declared.identifiers else KEYS)
            self.result.columns.add(column)
            self.writer.identifiers(column, source, rows, [value if is_id(value) else "" for value in cells.values])
        for name, spelt in self._spellings.items():
            if cells.column not in spelt or (
                (cells.path, name) in self.known and name_key(cells.name) == name_key(name)
            ):
                continue
            column = Column(self.asset, name)
            self.result.columns.add(column)
            if name in self._declared.identifiers:
                self.writer.identifiers(column, source, rows, cells.values)
            for row, value in zip(rows, cells.values, strict=True) if name in self._declared.texts else ():
                self.writer.text(as_bytes(value), TextKind.DECLARED, column, source, row)


def _texts_in_binary(data: bytes) -> Iterator[bytes]:
    yield passages_in_binary(data)
    yield narrowed(data).joined()


def _is_part_of_document(path: str) -> bool:
    """`sheet1.xml` in a workbook is no name that anyone chose."""
    holder = path.rpartition("!/")[0].lower()
    return not holder.endswith((".zip", ".tar", ".7z", ".gz", ".tgz", ".bz2", ".xz", ".zst"))


def is_regular(file: str) -> bool:
    """Opening a pipe would wait for ever. Raises `OSError` if nothing is there."""
    return stat.S_ISREG(os.stat(file).st_mode)  # noqa: PTH116


def original_picture(source: Path, options: ReadOptions, path: str, wanted: bytes) -> "Image | None":
    """Reads a withheld picture again, for the private report."""
    from packager.detect.pictures import thumbprint

    outermost = path.partition("!/")[0]
    try:
        with located(source, outermost).open("rb") as stream:
            for piece in formats.read(stream, outermost, options):
                if not isinstance(piece, Picture) or piece.path != path:
                    continue
                if (thumbprint(piece.load()) or b"").startswith(wanted):
                    return piece.load()
    except OSError:
        return None  # the finding stands without its illustration
    return None
