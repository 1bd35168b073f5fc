"""Parquet: only the footer's key-value list is written again, so that every page keeps its bytes."""

import base64
import json
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from packager.sanitize import thrift
from packager.sanitize.job import Job, Stream, Unrepairable, copy, exactly, size_of

_KEY_VALUES_FIELD, _ENCRYPTION_FIELD = 5, 8
_ARROW_SCHEMA = b"ARROW:schema"
# Keys from which readers take types.
_KEPT = (
    b"geo",
    b"org.apache.spark.sql.parquet.row.metadata",
    b"parquet.avro.schema",
    b"avro.schema",
    b"iceberg.schema",
)
_KEPT_PREFIXES = (b"ARROW:", b"PARQUET:", b"org.apache.spark.legacy", b"org.apache.spark.version", b"_PL_")


def repair_parquet(source: Stream, target: Stream, job: Job) -> None:
    old = pq.read_metadata(source).metadata or {}
    new = _bare(old)
    if _ARROW_SCHEMA in old:  # it holds a second copy of the other keys
        new[_ARROW_SCHEMA] = _bare_schema(old[_ARROW_SCHEMA])
    if new == old:
        return
    end = source.seek(size_of(source) - 8)
    start = source.seek(end - int.from_bytes(exactly(source, 4), "little"))
    footer = exactly(source, end - start)
    fields = thrift.field_spans(footer)
    if _ENCRYPTION_FIELD in fields:
        raise Unrepairable
    first, last = fields[_KEY_VALUES_FIELD]
    footer = footer[:first] + thrift.pairs(sorted(new.items())) + footer[last:]
    source.seek(0)
    copy(source, target, start)
    target.write(footer + len(footer).to_bytes(4, "little") + b"PAR1")
    job.note("removed Parquet footer metadata")


def _bare(metadata: Mapping[bytes, bytes] | None) -> dict[bytes, bytes]:
    bare = {}
    for key, value in (metadata or {}).items():
        if key in _KEPT or key.startswith(_KEPT_PREFIXES):
            bare[key] = value
        elif key in (b"pandas", b"huggingface"):
            old = json.loads(value)
            new = _bare_pandas(old) if key == b"pandas" else _bare_huggingface(old)
            bare[key] = value if new == old else json.dumps(new).encode()
    return bare


def _bare_pandas(described: dict[str, Any]) -> dict[str, Any]:
    needed = ("index_columns", "column_indexes", "columns", "creator", "pandas_version", "partition_columns")
    return {key: value for key, value in described.items() if key in needed or not value}


def _bare_huggingface(described: dict[str, Any]) -> dict[str, Any]:
    info = described.get("info", {})
    return {"info": {"features": info["features"]} if "features" in info else {}}


def _bare_schema(encoded: bytes) -> bytes:
    old = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(encoded)))
    new = pa.schema([_bare_field(field) for field in old], _bare(old.metadata) or None)
    return encoded if new.equals(old, check_metadata=True) else base64.b64encode(new.serialize().to_pybytes())


def _bare_field(field: Any) -> Any:
    if pa.types.is_struct(field.type):
        field = field.with_type(pa.struct([_bare_field(child) for child in field.type]))
    elif pa.types.is_list(field.type):
        field = field.with_type(pa.list_(_bare_field(field.type.value_field)))
    return field.with_metadata(_bare(field.metadata)) if field.metadata else field
