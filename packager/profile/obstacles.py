"""Why mlcroissant cannot load a table."""

import codecs
import io
import json
import re
import warnings
from dataclasses import replace

from packager.profile.observer import MOST_COLUMNS
from packager.profile.profiler import Observed
from packager.profile.shapes import CONTAINERS, MISSING, Shape, is_date_name, text_shape
from packager.profile.types import Layout, TableProfile
from packager.tables import LoadedBy, Table
from packager.tables.delimited import DelimitedTable
from packager.tables.streams import TextTable

_HEAD_BYTES = 1 << 16
_DATE_SAMPLE_ROWS = 2000
_AS_UTF8 = "Save it as UTF-8."


def with_obstacle(table: Table, observed: Observed, blank: TableProfile) -> TableProfile:
    """The whole profile, from what all the rows have shown."""
    root = observed.root
    profile = replace(
        blank,
        format=table.format,
        dialect=table.dialect,
        rows=observed.rows,
        columns=() if root.others else tuple(root.members.values()),
        empty_rows=table.empty_rows,
        trailing_delimiter=isinstance(table, DelimitedTable) and table.layout.width > len(table.columns),
        undecoded=any(Shape.BROKEN_TEXT in inner.shapes for inner in root.walk()),
        settled_bytes=observed.settled_bytes,
        keys=observed.keys,
        repeated_key=observed.repeated_key,
        blank_lines=observed.blank_lines,
        header_recurs=observed.header_recurs,
        arrow_schema=schema.serialize().to_pybytes() if (schema := getattr(table, "schema", None)) else b"",
    )
    reason, remedy = _obstacle(table, observed, profile)
    return replace(profile, unloadable=reason, remedy=remedy)


def _obstacle(table: Table, observed: Observed, profile: TableProfile) -> tuple[str, str]:
    loaded_by, root = table.format.loaded_by, observed.root
    if not profile.rows:
        return "It has no rows.", "Leave the file out, unless it is meant to be empty."
    if root.others or not root.members:
        reason = f"Its rows have {f'over {MOST_COLUMNS:,} different' if root.others else 'no'} keys."
        return reason, "Give the rows the same keys."
    if profile.section and profile.section.layout is Layout.NO_HEADER:
        return "Its first line is a row, and no header.", "Add a header."
    if loaded_by is None or profile.section:
        return f"No loader finds the rows in this {table.format.name} file.", "Store the table as Parquet."
    if profile.dialect.compression not in ("", "gzip"):
        return f"It is compressed with {profile.dialect.compression}, which mlcroissant cannot undo.", "Use gzip."
    if loaded_by is LoadedBy.READ_PARQUET:
        return _parquet_obstacle(profile)
    if loaded_by is LoadedBy.READ_JSON_LINES and not profile.undecoded:
        try:
            _find_dates(table, profile)
        except (ValueError, OverflowError):
            reason = "pandas fails on a number under a key that it takes for a date, such as `date` or `*_at`."
            return reason, "Rename the key, or write its values as YYYY-MM-DD."
    return _text_obstacle(profile, table, observed.ascii)


def _find_dates(table: Table, profile: TableProfile) -> None:
    """Ask pandas which columns with a date's name it converts, showing it the first rows and one of each shape."""
    doubtful = []
    for column in filter(lambda column: is_date_name(column.name), profile.columns):
        present = column.shapes.keys() - MISSING
        if present == {Shape.DAY}:
            column.read_as_dates = True
        elif present and present.isdisjoint({Shape.TEXT, *CONTAINERS}):
            doubtful.append(column)
    if not doubtful:
        return
    import pandas as pd

    wanted, sample = replace(profile, columns=tuple(doubtful)).witnesses, []
    wanted |= set(range(1, min(profile.rows, _DATE_SAMPLE_ROWS) + 1))
    for number, row in table.rows():
        if number in wanted:
            sample.append(json.dumps({"": 0} | {column.name: row.get(column.name) for column in doubtful}))
            if len(sample) == len(wanted):
                break
    with warnings.catch_warnings(action="ignore"):
        frame = pd.read_json(io.StringIO("\n".join(sample)), lines=True)
    for column in doubtful:
        column.read_as_dates = any(isinstance(value, pd.Timestamp) for value in frame[column.name])


def _parquet_obstacle(profile: TableProfile) -> tuple[str, str]:
    names = [column.name for column in profile.columns]
    if len(set(names)) < len(names):
        return "Two of its columns have the same name.", "Give each column a name of its own."
    if all(column.loaded_name == "" for column in profile.columns):
        return "pandas restores its column names as numbers or tuples.", "Give the columns plain text names."
    for column in profile.columns:
        if any(Shape.UNREPRESENTABLE in inner.shapes for inner in column.walk()):
            reason = f"`{column.name}` holds nanoseconds of the day or a year past 9999, which Python cannot represent."
            return reason, "Store the column as whole numbers or as text."
    return "", ""


def _text_obstacle(profile: TableProfile, table: Table, is_ascii: bool) -> tuple[str, str]:
    assert isinstance(table, TextTable)
    dialect, head = profile.dialect, table.source.head(_HEAD_BYTES)
    encoding = codecs.lookup(dialect.encoding).name
    wide = encoding.startswith(("utf-16", "utf-32"))
    if profile.undecoded:
        row = min((inner.shapes.get(Shape.BROKEN_TEXT, 0) for c in profile.columns for inner in c.walk()), key=_nonzero)
        return f"{f'Row {row:,}' if row else 'A column name'} holds text that is not UTF-8.", _AS_UTF8
    # `json.load` finds the Unicode encodings by itself, unless the file is compressed.
    finds_encoding = profile.format.loaded_by is LoadedBy.JSON_PATH and not dialect.gzip
    if not (encoding.startswith("utf-8") or (finds_encoding if wide else is_ascii)):
        return f"It is encoded as {encoding}, and mlcroissant reads UTF-8.", _AS_UTF8
    if profile.format.loaded_by is LoadedBy.READ_CSV:
        return _delimited_obstacle(profile, head)
    if dialect.bom and not finds_encoding:
        return "It starts with a byte order mark, which pandas takes for data.", "Save it as UTF-8 without the mark."
    return _lines_obstacle(profile, head) if profile.format.loaded_by is LoadedBy.READ_JSON_LINES else ("", "")


def _nonzero(row: int) -> tuple[bool, int]:
    return not row, row


def _delimited_obstacle(profile: TableProfile, head: bytes) -> tuple[str, str]:
    dialect = profile.dialect
    if dialect.delimiter not in (",", "\t"):
        return (
            f"Its cells are separated by `{dialect.delimiter}`, and mlcroissant reads commas and tabs only.",
            "Save it with commas or tabs between the cells.",
        )
    if any(line.strip(b" ") for line in head.splitlines()[: dialect.title_lines]):
        return "Its header is not on the first line.", "Remove the lines above the header."
    if profile.trailing_delimiter:
        return (
            "Its rows have more cells than its header, so pandas would shift every column.",
            "Remove the delimiter at the end of each row.",
        )
    return "", ""


def _lines_obstacle(profile: TableProfile, head: bytes) -> tuple[str, str]:
    if re.search(rb"\}\s*\r\{", head) and b"\n" not in head.rstrip():
        return "Its lines end in a carriage return alone.", "Save it with line feeds."
    huge = (inner.shapes.get(Shape.HUGE_INTEGER) for column in profile.columns for inner in column.walk())
    if row := min(filter(None, huge), default=None):
        return f"Row {row:,} holds a number of more than 64 bits, which pandas refuses.", "Write such numbers as text."
    if all(text_shape(column.name) not in (Shape.TEXT, Shape.TRUTH, Shape.LOOSE_TRUTH) for column in profile.columns):
        return (
            "All its keys are numbers or dates, and pandas converts them.",
            "Give at least one key a word as its name.",
        )
    return "", ""
