"""A view is a Parquet file with the rows of one table that ships, for the loaders that cannot read that table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from packager.core.hashing import FileEntry, hashed_file
from packager.describe.tables.arrow import batches_of
from packager.profile.sections import TableFile, open_rows
from packager.profile.types import Section
from packager.runtime.cache import Cache, Output, memoize
from packager.runtime.workers import Workers
from packager.tables import TableError

_SECTION = b"rows"
_GROUP_BYTES = 32 << 20
_UNFIT = (TableError, pa.ArrowException, ValueError, TypeError, OverflowError, AttributeError)


@dataclass(frozen=True)
class View:
    source: TableFile
    path: str
    schema: bytes


@dataclass(frozen=True)
class Written:
    entry: FileEntry | None = None
    file: Path | None = None
    fault: str = ""


def write_views(views: Sequence[View], root: Path, workers: Workers, cache: Cache) -> list[Written]:
    return memoize(_write_all, cache, lambda written: not written.fault)(views, Output(root), workers)


def _write_all(views: Sequence[View], target: Output, workers: Workers) -> list[Written]:
    jobs = [(view, target.folder / view.path) for view in views]
    return list(workers.map(_write, jobs, label="Writing views", size=lambda job: job[0].source.size))


def _write(job: tuple[View, Path]) -> Written:
    view, file = job
    schema = pa.ipc.read_schema(pa.py_buffer(view.schema))
    schema = schema.with_metadata((schema.metadata or {}) | {_SECTION: msgspec.json.encode(view.source.section)})
    file.parent.mkdir(parents=True, exist_ok=True)
    file.unlink(missing_ok=True)  # It may be linked to the earlier bundle.
    try:
        with open_rows(view.source) as table, file.open("wb") as stream, pq.ParquetWriter(stream, schema) as writer:
            for batches in _row_groups(batches_of(table, schema)):
                writer.write_table(pa.Table.from_batches(batches).combine_chunks())
    except _UNFIT as fault:
        return Written(fault=str(fault).partition("\n")[0][:200].rstrip("."))
    return Written(hashed_file(view.path, file), file)


def _row_groups(batches: Iterator[Any]) -> Iterator[list[Any]]:
    group, size = [], 0
    for batch in batches:
        group.append(batch)
        if (size := size + batch.nbytes) >= _GROUP_BYTES:
            yield group
            group, size = [], 0
    yield from [group] if group else ()


def differs(view: Path, source: TableFile) -> bool:
    """Whether the view holds anything but its source's rows. Its footer only says where in the source to look."""
    try:
        with view.open("rb") as stream:
            stored = pq.ParquetFile(stream)
            schema = stored.schema_arrow
            section = msgspec.json.decode((schema.metadata or {}).get(_SECTION, b""), type=Section | None)
            own, left = stored.iter_batches(1024), schema.empty_table()
            with open_rows(source.at(section)) as table:
                for batch in batches_of(table, schema):
                    while len(left) < len(batch) and (more := next(own, None)) is not None:
                        left = pa.concat_tables([left, pa.table(more)])
                    found, left = left.slice(0, len(batch)), left.slice(len(batch))
                    # `NaN` does not equal itself.
                    if not found.equals(pa.table(batch)) and repr(found.to_pylist()) != repr(batch.to_pylist()):
                        return True
            return bool(len(left) or any(map(len, own)))
    except (*_UNFIT, OSError):
        return True
