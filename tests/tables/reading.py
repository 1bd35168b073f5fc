"""Reads a filtered file back with its format's own library, and unpacks its bytes."""

import bz2
import gzip
import io
import json
import lzma
import sqlite3
import zipfile
from contextlib import closing

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import zstandard
from webdataset import tariterators

_UNPACKERS = {
    b"\x1f\x8b": gzip.decompress,
    b"BZh": bz2.decompress,
    b"\xfd7zXZ": lzma.decompress,
    b"\x28\xb5\x2f\xfd": lambda data: zstandard.open(io.BytesIO(data)).read(),
}


def expanded(data):
    return next((unpack(data) for magic, unpack in _UNPACKERS.items() if data.startswith(magic)), data)


def sheets(data, **options):
    book = openpyxl.load_workbook(io.BytesIO(data), **options)
    return {sheet.title: [list(line) for line in sheet.values] for sheet in book}


def query(data, sql):
    with closing(sqlite3.connect(":memory:")) as db:
        db.deserialize(data)
        return db.execute(sql).fetchall()


def samples(data):
    files = (file | {"__url__": ""} for file in tariterators.tar_file_iterator(io.BytesIO(data)))
    return list(tariterators.group_by_keys(files))


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def arrow_table(data):
    return (pa.ipc.open_file if data.startswith(b"ARROW1") else pa.ipc.open_stream)(data).read_all()


def rows_in(name, data):
    """For the plain forms, and for all that are compressed or contained."""
    data = expanded(data)
    if ".xlsx" in name:
        return [dict(zip(lines[0], line, strict=True)) for lines in sheets(data).values() for line in lines[1:]]
    if ".zip" in name:
        return [row for member in members(data).items() for row in rows_in(*member)]
    if ".sqlite" in name:
        return [
            dict(zip([column[1] for column in query(data, f"pragma table_info({table})")], row, strict=True))
            for (table,) in query(data, "select name from sqlite_master where type = 'table'")
            for row in query(data, f"select * from {table}")
        ]
    if "shard" in name:
        return [
            json.loads(sample.pop("json")) | {key: value.decode() for key, value in sample.items() if key[0] != "_"}
            for sample in samples(data)
        ]
    if name.endswith((".arrow", ".feather")):
        return arrow_table(data).to_pylist()
    if ".parquet" in name:
        return pq.read_table(io.BytesIO(data)).to_pylist()
    if ".json" in name:
        return json.loads(data) if data.startswith(b"[") else list(map(json.loads, data.splitlines()))
    separator = "\t" if ".TSV" in name else ","
    return pd.read_csv(io.BytesIO(data), sep=separator, dtype=str, keep_default_na=False).to_dict("records")


def layers(data):
    """The stored bytes, and all that unpacking them gives, whole dictionaries included."""
    yield data
    if (inner := expanded(data)) is not data:
        yield from layers(inner)
    elif data.startswith(b"PK"):
        yield from (layer for member in members(data).values() for layer in layers(member))
    elif data.startswith((b"ARROW1", b"PAR1")):
        names = pq.read_schema(io.BytesIO(data)).names if data.startswith(b"PAR1") else ()
        table = pq.read_table(io.BytesIO(data), read_dictionary=names) if names else arrow_table(data)
        for chunk in (chunk for column in table.columns for chunk in column.chunks):
            values = chunk.dictionary if pa.types.is_dictionary(chunk.type) else chunk
            yield from (buffer.to_pybytes() for buffer in values.buffers() if buffer)


def left_in(data, values):
    """In UTF-8 or UTF-16."""
    everything = b"\n".join(layers(data)).replace(b"\0", b"")
    return [value for value in values if value.encode() in everything]
