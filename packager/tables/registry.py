"""Every table format. The filter, the tracer, the profiler and the gate know of one only what its entry says."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum, auto

_COMPRESSED = re.compile(r"\.(?:gz|zstd?|xz|bz2)$")


class LoadedBy(StrEnum):
    """How mlcroissant reads a format, which decides what becomes of its values."""

    READ_CSV = auto()
    READ_JSON_LINES = auto()
    JSON_PATH = auto()
    READ_PARQUET = auto()


@dataclass(frozen=True, slots=True)
class TableFormat:
    name: str
    endings: tuple[str, ...]
    reader: str
    """`module:name` of what makes a `Table` from a `Source`. It is imported at first use."""
    media_type: str
    """Spelt as mlcroissant matches it, which is not always the registered form."""
    filterable: bool
    """Its `Table` can write it again without some rows and columns."""
    loaded_by: LoadedBy | None
    """None if mlcroissant cannot load it, so that it gets no record set."""
    is_text: bool = False
    """It has an encoding, and its name may end as that of a compressed file too."""
    delimiter: str = ""
    """The usual one, for a format whose cells are all text."""
    always_table: bool = True
    """False where settings and documents have the same ending."""


CSV = TableFormat(
    "csv",
    (".csv",),
    "packager.tables.delimited:DelimitedTable",
    "text/csv",
    filterable=True,
    loaded_by=LoadedBy.READ_CSV,
    is_text=True,
    delimiter=",",
)
TSV = replace(CSV, name="tsv", endings=(".tsv", ".tab"), media_type="text/tab-separated-values", delimiter="\t")
JSONL = TableFormat(
    "jsonl",
    (".jsonl", ".ndjson", ".jsonlines"),
    "packager.tables.jsondocument:json_table",
    "application/jsonlines",
    filterable=True,
    loaded_by=LoadedBy.READ_JSON_LINES,
    is_text=True,
)
JSON = replace(
    JSONL,
    name="json",
    endings=(".json",),
    media_type="application/json",
    loaded_by=LoadedBy.JSON_PATH,
    always_table=False,
)
PARQUET = TableFormat(
    "parquet",
    (".parquet", ".pq", ".parq", ".parquet.gzip"),  # pandas' manual uses the last for gzip pages
    "packager.tables.parquet:ParquetTable",
    "application/x-parquet",
    filterable=True,
    loaded_by=LoadedBy.READ_PARQUET,
)
ARROW = TableFormat(
    "arrow",
    (".arrow", ".arrows", ".feather", ".ipc"),
    "packager.tables.ipc:IpcTable",
    "application/vnd.apache.arrow.file",
    filterable=True,
    loaded_by=None,
)
XLSX = TableFormat(
    "xlsx",
    (".xlsx",),
    "packager.tables.xlsx:XlsxTable",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    filterable=True,
    loaded_by=None,
)
SQLITE = TableFormat(
    "sqlite",
    (".sqlite", ".sqlite3", ".db", ".db3"),
    "packager.tables.sqlite:SqliteTable",
    "application/vnd.sqlite3",
    filterable=True,
    loaded_by=None,
)
WEBDATASET = TableFormat(
    "webdataset",
    (".tar", ".tgz", ".tar.gz", ".tar.zst", ".tar.xz", ".tar.bz2"),
    "packager.tables.webdataset:Shard",
    "application/x-tar",
    filterable=True,
    loaded_by=None,
)
ZIP = TableFormat(
    "zip", (".zip",), "packager.tables.zipped:ZippedTables", "application/zip", filterable=True, loaded_by=None
)

FORMATS = [CSV, TSV, JSONL, JSON, PARQUET, ARROW]
CONTAINERS = [XLSX, SQLITE, WEBDATASET, ZIP]
"""These may hold several tables or none, so the name alone does not make one a table."""


def table_format(path: str) -> TableFormat | None:
    """The format that a name promises."""
    name = path.lower()
    unpacked = _COMPRESSED.sub("", name)
    return next((entry for entry in FORMATS if (unpacked if entry.is_text else name).endswith(entry.endings)), None)


def ruled_format(path: str) -> TableFormat | None:
    """The format in which a file is read if a rule names it."""
    return table_format(path) or next((entry for entry in CONTAINERS if path.lower().endswith(entry.endings)), None)
