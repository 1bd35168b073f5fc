"""Finds the delimiter and the header of a delimited table, for every step that reads one."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice

from packager.tables.base import TableError
from packager.tables.columns import name_key

# In a tie the earlier wins: commas turn up inside the cells of other tables, but seldom the reverse.
DELIMITERS = "\t;,|"
MOST_HEAD_BYTES = 1 << 23
_HEAD_BYTES = 1 << 17
_SAMPLE_RECORDS = 200
_MOST_COMMENTS = 1000
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?:\r\n?|\n|\Z)', re.IGNORECASE)
_NUMBER = re.compile(r"\s*[-+]?[\d.,]+\s*")

# The limit is global to the module. `limits.line_bytes` bounds a cell in its place.
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Layout:
    delimiter: str
    title_lines: int = 0
    header_lines: int = 0
    header: tuple[str, ...] = ()
    width: int = 0
    """The cells of a full row: more than the header has if every row ends in a delimiter."""
    title_records: int = 0
    """Fewer than `title_lines` where a quoted title has a line break."""


@dataclass(frozen=True)
class _Record:
    cells: list[str]
    start: int
    end: int
    number: int

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())


def split_lines(text: str) -> list[str]:
    """At LF, CRLF and CR only. `str.splitlines` also cuts at U+2028 and others, which are data."""
    return io.StringIO(text, newline="").readlines()


def read_layout(
    head_of: Callable[[int], bytes], usual: str, expected: Collection[str], most: int = MOST_HEAD_BYTES
) -> Layout | None:
    """`head_of` gives a table's first bytes. None if no header ends within about `most` of them."""
    size = _HEAD_BYTES
    while True:
        head = head_of(size)
        whole = len(head) < size
        if whole or head.count(b"\n") > 20 or size >= most:
            layout = find_layout(head.decode("utf-8-sig", "surrogateescape"), whole, usual, expected)
            if layout.header or whole:
                return layout
        if size >= most:
            return None
        size *= 4


def find_layout(head: str, whole: bool, usual: str, expected: Collection[str]) -> Layout:
    """The layout of a table that starts with `head`. A header that has an `expected` column is preferred."""
    lines = split_lines(head)
    stated = _SEPARATOR_LINE.match(head)
    samples = {mark: _sample(lines, mark, 1 if stated else 0, whole) for mark in (stated[1] if stated else DELIMITERS)}
    ranked = sorted(samples, key=lambda mark: _fit(samples[mark], mark == usual), reverse=True)
    if not samples[ranked[0]]:
        return Layout(ranked[0], title_lines=len(lines) if whole else 0)
    wanted = set(map(name_key, expected))
    for mark in ranked if wanted else ():
        if (index := _named_header(samples[mark], wanted)) is not None:
            return _layout(mark, samples[mark], index)
    return _layout(ranked[0], samples[ranked[0]], _likely_header(samples[ranked[0]]))


def header_among(rows: Mapping[int, list[str]], expected: Collection[str]) -> int:
    """The number of the header among a sheet's first rows, which are equally wide and not empty."""
    margin = min(next((at for at, cell in enumerate(cells) if cell.strip()), 0) for cells in rows.values())
    records = [_Record(cells[margin:], number, number + 1, number) for number, cells in rows.items()]
    index = _named_header(records, set(map(name_key, expected)))
    return records[_likely_header(records) if index is None else index].number


def require_same_order(cells: Sequence[str], header_keys: Sequence[str], place: str) -> None:
    """Refuses a row that is the header of another table, whose cells would be judged under the wrong names."""
    keys = [name_key(cell) for cell in cells]
    names = set(keys).intersection(header_keys) - {""}
    moved = any(keys.index(name) != header_keys.index(name) for name in names)
    if moved and len(names) > 1 and len(names) * 2 > sum(map(bool, header_keys)):
        raise TableError(
            "A second header starts here, with the columns in another order.",
            place,
            remedy="Join the tables by column name, or keep them in separate files.",
        )


def distinct_names(header: Sequence[str]) -> tuple[str, ...]:
    """The names that pandas gives: `Unnamed: 0` for none, and `a.1` for the second `a`."""
    names: dict[str, None] = {}
    for position, written in enumerate(header):
        name = stem = written or f"Unnamed: {position}"
        copies = 0
        while name in names or (copies and name in header):
            name = f"{stem}.{(copies := copies + 1)}"
        names[name] = None
    return tuple(names)


def _sample(lines: list[str], delimiter: str, skip: int, whole: bool) -> list[_Record]:
    reader = csv.reader(islice(lines, skip, None), delimiter=delimiter)
    records, start, room = [], skip, _SAMPLE_RECORDS
    for number, cells in enumerate(reader, skip):
        record = _Record(cells, start, start := skip + reader.line_num, number)
        if record.filled and (whole or record.end < len(lines)):
            records.append(record)
            # Comments may be a long preamble, or the rows of a table whose ids start with `#`.
            room -= not _is_comment(record) or len(records) > _MOST_COMMENTS
        if not room:
            break
    return records


def _usual_width(records: list[_Record]) -> int:
    widths = Counter(len(record.cells) for record in records if not _is_comment(record))
    return max(widths, key=lambda width: (widths[width], width), default=1)


def _is_comment(record: _Record) -> bool:
    return record.cells[0].startswith("#")


def _fit(records: list[_Record], usual: bool) -> float:
    """The share of the records that this delimiter cuts into the same number of cells."""
    if not records:
        return -1
    width = _usual_width(records)
    rows = list(dropwhile(lambda record: _is_comment(record) and len(record.cells) != width, records)) or records
    share = sum(len(record.cells) == width for record in rows) / len(rows)
    if width > 1 and (usual or share >= 0.5):
        return share
    return 0.002 * usual + 0.003 * (len(records[0].cells) > 1)


def _named_header(records: list[_Record], wanted: set[str]) -> int | None:
    def is_named(record: _Record) -> bool:
        return not wanted.isdisjoint(map(name_key, record.cells))

    if not records:
        return None
    if is_named(records[likely := _likely_header(records)]):
        return likely
    fullest = 0
    for index, record in enumerate(records):
        # What stands above the header ships unfiltered, so it must not be as full as a row.
        if record.filled > fullest and is_named(record):
            return index
        fullest = max(fullest, 0 if _is_comment(record) else record.filled)
    return None


def _likely_header(records: list[_Record]) -> int:
    width = _usual_width(records)
    for index, record in enumerate(records):
        if not _is_title(record, records[index + 1 :], width):
            # A header names things. If this line is mostly numbers, the first line was the header after all.
            numbers = sum(1 for cell in record.cells if _NUMBER.fullmatch(cell))
            return 0 if index and numbers == record.filled else index
    return 0


def _is_title(record: _Record, rest: list[_Record], width: int) -> bool:
    if not rest:
        return False
    cells, following = record.cells, rest[0]
    if _is_comment(record) and (len(cells) != width or _is_comment(following)):
        return True
    if len(cells) >= width:  # a spreadsheet pads its title with delimiters
        sparse = record.filled == 1 or record.filled * 2 < width
        return sparse and bool(cells[0].strip()) and any(other.filled > record.filled for other in rest)
    if len(cells) == 1 or following.start > record.end:
        return True
    if not any(cell.strip() for other in rest for cell in other.cells[len(cells) :]):
        return False
    return len(cells) < width - 1 or not any(_NUMBER.fullmatch(cell) for cell in following.cells)


def _layout(delimiter: str, records: list[_Record], index: int) -> Layout:
    header = records[index]
    width = len(header.cells)
    widths = {len(record.cells) for record in records[index + 1 :]}
    if len(widths) == 1:
        width = max(width, *widths)
    return Layout(delimiter, header.start, header.end - header.start, tuple(header.cells), width, header.number)
