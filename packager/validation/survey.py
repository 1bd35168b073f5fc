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

from packager.describe.profile import TableProfile, profile_table
from packager.describe.profile.keys import key_digests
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
class Survey:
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


def survey_files(job: tuple[Reading, Sequence[LocalFile], Path]) -> list[Survey]:
    reading, files, scratch = job
    found = []
    for file in files:
        try:
            found.append(_survey(reading, file, scratch))
        except _UNREADABLE as error:
            found.append(Survey(file, 0, damage=f"It cannot be read: {getattr(error, 'strerror', None) or error}."))
    return found


def _survey(reading: Reading, file: LocalFile, scratch: Path) -> Survey:
    size = file.path.stat().st_size
    if is_lfs_pointer(file.path):
        return Survey(file, size, is_pointer=True)
    if reading.kind in ("whole", "picture"):
        return Survey(file, size, 1, damage=_picture_damage(file.path) if reading.kind == "picture" else "")
    if reading.kind == "opaque":
        return Survey(file, size)
    if size <= MOST_BYTES:
        with _opened(file.path) as stream:
            size = len(stream.read(MOST_BYTES + 1))
    if reading.kind == "lines":
        return _survey_lines(file, size)
    if reading.kind == JSON and not _is_streamed(reading, size):
        return _survey_document(reading, file, size, scratch)
    return _survey_table(reading, file, file.path, size)


def _is_streamed(reading: Reading, size: int) -> bool:
    return reading.rows_at == _TOP_ARRAY and size > MOST_BYTES


def _survey_table(reading: Reading, file: LocalFile, table_file: Path, size: int) -> Survey:
    assert isinstance(reading.kind, TableFormat)
    known = (profile for profile in reading.profiles if profile.path == file.shown and table_file == file.path)
    profile = next(known, None) or profile_table(table_file, file.shown, format=reading.kind)
    if profile.unreadable:
        return Survey(file, size, damage=f"{profile.unloadable} {profile.remedy}".strip())
    keys, forms = profile.keys, {}
    if (reading.keys and not keys) or reading.boxes or not reading.kind.is_text:
        with open_table(table_file, reading.kind) as table:
            keys = keys or (key_digests(table, reading.keys) if reading.keys else {})
            forms = box_forms(table, reading.boxes) if reading.boxes else {}
            size = max(size, table.unpacked_bytes)
    return Survey(file, size, profile.rows, profile, keys=keys, box_forms=forms)


def _json_rows(path: Path, rows_at: RowsAt) -> list[Any]:
    with _opened(path) as stream:
        value = follow(json.load(stream), rows_at.steps)
    return value if rows_at.many and isinstance(value, list) else [value]


def _survey_document(reading: Reading, file: LocalFile, size: int, scratch: Path) -> Survey:
    """A JSON file is profiled by its rows, wherever in it they stand."""
    assert reading.rows_at
    try:
        rows = _json_rows(file.path, reading.rows_at)
    except json.JSONDecodeError as error:
        also = " It looks like JSON Lines: declare it as `application/jsonlines`." if error.msg == "Extra data" else ""
        return Survey(file, size, damage=f"It is not JSON: {error.msg} (line {error.lineno}).{also}")
    except (ValueError, RecursionError):
        return Survey(file, size, damage="It is not UTF-8, or is nested too deeply.")
    if not all(isinstance(row, dict) for row in rows):
        return Survey(file, size)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        plain = Path(folder) / "rows.json"
        plain.write_text(json.dumps(rows), encoding="ascii")
        return _survey_table(reading, file, plain, size)


def _survey_lines(file: LocalFile, size: int) -> Survey:
    rows = mangled = 0
    with _opened(file.path) as stream:
        for number, line in enumerate(stream, 1):
            rows += bool(line.strip(b" \t\r\n"))
            if not mangled and (b"," in line or line.startswith(b'"')):
                mangled = number
    return Survey(file, size, None if mangled else rows, mangled_line=mangled)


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


def is_large(surveys: Sequence[Survey]) -> bool:
    rows, size = sum(survey.rows or 0 for survey in surveys), sum(survey.size for survey in surveys)
    return rows > MOST_ROWS or size > MOST_BYTES or len(surveys) > MOST_FILES


def telling_files(surveys: Sequence[Survey]) -> list[Survey]:
    """A few files spread over the set, and the first to show each trouble, ending, column and shape."""
    seen: set[object] = set()
    chosen = []
    for index, survey in enumerate(surveys):
        traits: set[object] = {bool(survey.damage), survey.file.path.suffix, ("mangled", bool(survey.mangled_line))}
        traits.update(survey.box_forms)
        if profile := survey.profile:
            traits.add((profile.unloadable, profile.format, frozenset(column.name for column in profile.columns)))
            for column in profile.columns:
                for inner in column.walk():
                    bits = tuple((end[0] < 0, int(end[0]).bit_length()) for end in (inner.low, inner.high) if end)
                    traits.add((column.name, inner.name, frozenset(inner.shapes), bits))
        if index % -(-len(surveys) // _SPREAD_FILES) == 0 or not traits <= seen:
            chosen.append(survey)
        seen |= traits
    return chosen


def draw_sample(job: tuple[Reading, Survey, Path]) -> Survey:
    """The survey of a short copy of a file, which holds each shape of each column. The file's own if none is needed."""
    reading, survey, scratch = job
    profile, path = survey.profile, survey.file.path
    if not (profile and profile.rows > _LEADING_ROWS) and not (reading.kind == "lines" and not survey.damage):
        return survey
    target = Path(tempfile.mkdtemp(dir=scratch)) / "sample"
    if not profile:
        with _opened(path) as stream:
            kept = (
                line
                for number, line in enumerate(stream, 1)
                if number <= _LEADING_ROWS or number == survey.mangled_line
            )
            target.write_bytes(b"".join(kept))
        return _survey_lines(survey.file._replace(path=target), 0)
    wanted = profile.witnesses.union(range(1, _LEADING_ROWS + 1), survey.box_forms.values())
    if reading.rows_at and not _is_streamed(reading, survey.size):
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
            return survey
    return Survey(survey.file._replace(path=target), 0, rows, replace(profile, empty_rows=0))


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
