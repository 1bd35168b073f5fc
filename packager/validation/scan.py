"""Our own reading of the files that record sets load: every row and every member, and a sample of the large."""

import codecs
import gzip
import json
import tempfile
import zlib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any, cast

from packager.profile import TableProfile, profile_table
from packager.tables import Dialect, TableError, TableFormat, copy_rows, open_table
from packager.tables.registry import JSON, JSONL
from packager.validation.boxes import box_forms
from packager.validation.files import is_lfs_pointer
from packager.validation.folders import LocalFile
from packager.validation.jsonpaths import follow
from packager.validation.values import RowsAt

MOST_ROWS = 20_000
MOST_BYTES = 16 * 10**6
MOST_FILES = 200
_LEADING_ROWS = 20
_SPREAD_FILES = 12
_TOP_ARRAY = RowsAt((), True)
_UNREADABLE = (OSError, EOFError, zlib.error)


@dataclass(frozen=True)
class Reading:
    """How mlcroissant will read the files of one entry of `distribution`."""

    kind: TableFormat | str
    """A table format; `lines`; `picture` or `whole` for one record a file; `opaque` where we cannot tell the rows."""
    rows_at: RowsAt | None = None
    keys: tuple[tuple[str, ...], ...] = ()
    profiles: tuple[TableProfile, ...] = ()
    """Those that were taken of the same bytes before."""
    boxes: tuple[str, ...] = ()
    """The columns that are declared as bounding boxes."""


@dataclass(frozen=True)
class FileScan:
    """What one file holds."""

    file: LocalFile
    size: int
    """Uncompressed, though counted no further than just past `MOST_BYTES`."""
    rows: int | None = None
    profile: TableProfile | None = None
    damage: str = ""
    is_pointer: bool = False
    mangled_line: int = 0
    keys: Mapping[tuple[str, ...], bytes] = field(default_factory=dict)
    box_forms: Mapping[Hashable, int] = field(default_factory=dict)


def _opened(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        is_gzip = file.read(2) == b"\x1f\x8b"
    return cast(IO[bytes], gzip.open(path, "rb")) if is_gzip else path.open("rb")


def is_json_array(path: Path) -> bool:
    try:
        with _opened(path) as stream:
            return stream.read(4096).lstrip(codecs.BOM_UTF8 + b" \t\r\n").startswith(b"[")
    except _UNREADABLE:
        return False


def scan_files(job: tuple[Reading, Sequence[LocalFile], Path]) -> list[FileScan]:
    reading, files, scratch = job
    found = []
    for file in files:
        try:
            found.append(_scan(reading, file, scratch))
        except _UNREADABLE as error:
            found.append(FileScan(file, 0, damage=f"It cannot be read: {getattr(error, 'strerror', None) or error}."))
    return found


def _scan(reading: Reading, file: LocalFile, scratch: Path) -> FileScan:
    size = file.path.stat().st_size
    if is_lfs_pointer(file.path):
        return FileScan(file, size, is_pointer=True)
    if reading.kind in ("whole", "picture"):
        return FileScan(file, size, 1, damage=_picture_damage(file.path) if reading.kind == "picture" else "")
    if reading.kind == "opaque":
        return FileScan(file, size)
    if size <= MOST_BYTES:
        with _opened(file.path) as stream:
            size = len(stream.read(MOST_BYTES + 1))
    if reading.kind == "lines":
        return _scan_lines(file, size)
    if reading.kind == JSON and not _is_streamed(reading, size):
        return _scan_document(reading, file, size, scratch)
    return _scan_table(reading, file, file.path, size)


def _is_streamed(reading: Reading, size: int) -> bool:
    return reading.rows_at == _TOP_ARRAY and size > MOST_BYTES


def _scan_table(reading: Reading, file: LocalFile, table_file: Path, size: int) -> FileScan:
    assert isinstance(reading.kind, TableFormat)
    known = (profile for profile in reading.profiles if profile.path == file.shown and table_file == file.path)
    profile = next(known, None) or profile_table(table_file, file.shown, format=reading.kind, keys=reading.keys)
    if profile.unreadable:
        return FileScan(file, size, damage=f"{profile.unloadable} {profile.remedy}".strip())
    forms = {}
    if reading.boxes or not reading.kind.is_text:
        with open_table(table_file, reading.kind) as table:
            forms = box_forms(table, reading.boxes) if reading.boxes else {}
            size = max(size, table.unpacked_bytes)
    return FileScan(file, size, profile.rows, profile, keys=profile.keys, box_forms=forms)


def read_json(path: Path) -> Any:
    with _opened(path) as stream:
        return json.load(stream)


def _json_rows(path: Path, rows_at: RowsAt) -> list[Any]:
    value = follow(read_json(path), rows_at.steps)
    return value if rows_at.many and isinstance(value, list) else [value]


def _scan_document(reading: Reading, file: LocalFile, size: int, scratch: Path) -> FileScan:
    """A JSON file is profiled by its rows, wherever in it they stand."""
    assert reading.rows_at
    try:
        rows = _json_rows(file.path, reading.rows_at)
    except json.JSONDecodeError as error:
        also = " It looks like JSON Lines: declare it as `application/jsonlines`." if error.msg == "Extra data" else ""
        return FileScan(file, size, damage=f"It is not JSON: {error.msg} (line {error.lineno}).{also}")
    except (ValueError, RecursionError):
        return FileScan(file, size, damage="It is not UTF-8, or is nested too deeply.")
    if not all(isinstance(row, dict) for row in rows):
        return FileScan(file, size)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        plain = Path(folder) / "rows.json"
        plain.write_text(json.dumps(rows), encoding="ascii")
        return _scan_table(reading, file, plain, size)


def _scan_lines(file: LocalFile, size: int) -> FileScan:
    rows = mangled = 0
    with _opened(file.path) as stream:
        for number, line in enumerate(stream, 1):
            rows += bool(line.strip(b" \t\r\n"))
            if not mangled and (b"," in line or line.startswith(b'"')):
                mangled = number
    return FileScan(file, size, None if mangled else rows, mangled_line=mangled)


def _picture_damage(path: Path) -> str:
    from PIL import Image

    try:
        with Image.open(path) as image:
            if image.format == "PNG":
                image.verify()
            else:
                image.draft(None, (1, 1))
                image.load()
    except Exception:  # Pillow's decoders raise many kinds.
        return "It is no picture, or is damaged."
    return ""


def is_large(scans: Sequence[FileScan]) -> bool:
    rows, size = sum(scan.rows or 0 for scan in scans), sum(scan.size for scan in scans)
    return rows > MOST_ROWS or size > MOST_BYTES or len(scans) > MOST_FILES


def representative_files(scans: Sequence[FileScan]) -> list[FileScan]:
    """A few files spread over the set, and the first to show each trouble, ending, column and shape."""
    seen: set[object] = set()
    chosen = []
    for index, scan in enumerate(scans):
        traits: set[object] = {bool(scan.damage), scan.file.path.suffix, ("mangled", bool(scan.mangled_line))}
        traits.update(scan.box_forms)
        if profile := scan.profile:
            traits.add((profile.unloadable, profile.format, frozenset(column.name for column in profile.columns)))
            for column in profile.columns:
                for inner in column.walk():
                    bits = tuple((end[0] < 0, int(end[0]).bit_length()) for end in (inner.low, inner.high) if end)
                    traits.add((column.name, inner.name, frozenset(inner.shapes), bits))
        if index % -(-len(scans) // _SPREAD_FILES) == 0 or not traits <= seen:
            chosen.append(scan)
        seen |= traits
    return chosen


def draw_sample(job: tuple[Reading, FileScan, Path]) -> FileScan:
    """The scan of a short copy of a file, which holds each shape of each column. The file's own if none is needed."""
    reading, scan, scratch = job
    profile, path = scan.profile, scan.file.path
    if not (profile and profile.rows > _LEADING_ROWS) and not (reading.kind == "lines" and not scan.damage):
        return scan
    target = Path(tempfile.mkdtemp(dir=scratch)) / "sample"
    if not profile:
        with _opened(path) as stream:
            kept = (
                line for number, line in enumerate(stream, 1) if number <= _LEADING_ROWS or number == scan.mangled_line
            )
            target.write_bytes(b"".join(kept))
        return _scan_lines(scan.file._replace(path=target), 0)
    wanted = profile.witnesses.union(range(1, _LEADING_ROWS + 1), scan.box_forms.values())
    if reading.rows_at and not _is_streamed(reading, scan.size):
        value: Any = [row for number, row in enumerate(_json_rows(path, reading.rows_at), 1) if number in wanted]
        rows = len(value)
        for step in reversed(reading.rows_at.steps):
            value = {step: value} if isinstance(step, str) else [None] * step + [value]
        target.write_text(json.dumps(value), encoding="ascii")
    elif lines := _wanted_lines(path, profile, wanted):
        target.write_bytes(b"".join(lines))
        rows = len(lines)
    else:
        try:
            rows = copy_rows(path, reading.kind, target, wanted, last=max(wanted))
        except TableError:
            return scan
    return FileScan(scan.file._replace(path=target), 0, rows, replace(profile, empty_rows=0))


def _wanted_lines(path: Path, profile: TableProfile, wanted: frozenset[int]) -> list[bytes]:
    """Where each line is a row, none need be parsed again. Empty for any other table."""
    if profile.format != JSONL or profile.dialect != Dialect():
        return []
    kept, number = [], 0
    with path.open("rb", buffering=1 << 20) as stream:
        for number, line in enumerate(stream, 1):
            if b"\r" in line and b"\r" in line[:-2]:
                return []
            if number in wanted:
                kept.append(line)
    return kept if number == profile.rows else []
