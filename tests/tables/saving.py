"""Invented rows, saved by the real writers in each format and dialect."""

import bz2
import csv
import gzip
import io
import json
import lzma
import sqlite3
import tarfile
import zipfile
from contextlib import closing

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import zstandard


def delimited(rows, **options):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **options)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def lines(rows, **options):
    return "".join(json.dumps(row, **options) + "\n" for row in rows)


def parquet(table, **options):
    stream = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(table) if isinstance(table, list) else table, stream, **options)
    return stream.getvalue()


def zipped(text):
    stream = io.BytesIO()
    with gzip.GzipFile("private-name", "wb", fileobj=stream, mtime=86400) as out:
        out.write(text.encode())
    return stream.getvalue()


def arrow(table, new=pa.ipc.new_stream, **options):
    table = pa.Table.from_pylist(table) if isinstance(table, list) else table
    with new(stream := io.BytesIO(), table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, 7)
    return stream.getvalue()


def categorical(rows):
    table = pa.Table.from_pylist(rows)
    return pa.table({name: table[name].dictionary_encode() for name in table.column_names})


def workbook(**sheets):
    """Each sheet is a list of rows or of lines."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for line in [list(rows[0]), *(list(row.values()) for row in rows)] if isinstance(rows[0], dict) else rows:
            sheet.append(line)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def database(script="", **tables):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("pragma secure_delete = off")
        for name, rows in tables.items():
            db.execute(f"create table {name} ({', '.join(rows[0])})")
            marks = ", ".join("?" * len(rows[0]))
            db.executemany(f"insert into {name} values ({marks})", [list(row.values()) for row in rows])
        db.executescript(script)
        return db.serialize()


def tarred(members, mode="w"):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode=mode) as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size, info.mtime = len(data), 86400
            archive.addfile(info, io.BytesIO(data))
    return stream.getvalue()


def shard(rows, mode="w"):
    """The last column is a member of its own."""
    members = {}
    for number, row in enumerate(rows):
        *fields, (name, last) = row.items()
        members |= {f"s/{number}.json": json.dumps(dict(fields)).encode(), f"s/{number}.{name}": last.encode()}
    return tarred(members, mode)


def archived(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return stream.getvalue()


CONTAINER_SAVERS = {
    "sheets.xlsx": lambda rows: workbook(train=rows[:9], test=rows[9:]),
    "indexed.sqlite": lambda rows: database("create index every on b (id, photo)", a=rows[:9], b=rows[9:]),
    "shard.tar": shard,
    "shard.tgz": lambda rows: shard(rows, "w:gz"),
    "one.csv.zip": lambda rows: archived({"one.csv": delimited(rows)}),
    "several.zip": lambda rows: archived({"a.jsonl": lines(rows[:9]), "in/b.parquet": parquet(rows[9:])}),
}
SAVERS = {
    "plain.csv": lambda rows: delimited(rows, lineterminator="\n").encode(),
    "excel.csv": lambda rows: delimited(rows).encode("utf-8-sig"),
    "quoted.csv": lambda rows: delimited(rows, quoting=csv.QUOTE_ALL).encode(),
    "semicolons.csv": lambda rows: delimited(rows, delimiter=";").encode(),
    "stated.csv": lambda rows: ("sep=;\r\n" + delimited(rows, delimiter=";")).encode(),
    "tabs.csv": lambda rows: delimited(rows, delimiter="\t").encode(),
    "pipes.csv": lambda rows: delimited(rows, delimiter="|").encode(),
    "titled.csv": lambda rows: ("Pebbles, by beach\r\n\r\n" + delimited(rows)).encode(),
    "padded-title.csv": lambda rows: ("Pebbles" + "," * (len(rows[0]) - 1) + "\r\n" + delimited(rows)).encode(),
    "comments.csv": lambda rows: ("# seed: 1, folds: 5\r\n# invented\r\n" + delimited(rows)).encode(),
    "old-mac.csv": lambda rows: delimited(rows, quoting=csv.QUOTE_ALL, lineterminator="\r").encode(),
    "doubled-cr.csv": lambda rows: delimited(rows, lineterminator="\r\r\n").encode(),
    "utf-16.tsv": lambda rows: ("\ufeff" + delimited(rows, delimiter="\t")).encode("utf-16-le"),
    "utf-16-be.csv": lambda rows: ("\ufeff" + delimited(rows)).encode("utf-16-be"),
    "plain.TSV": lambda rows: delimited(rows, delimiter="\t").encode(),
    "plain.csv.gz": lambda rows: zipped(delimited(rows)),
    "zipped.csv": lambda rows: zipped(delimited(rows)),
    "plain.jsonl": lambda rows: lines(rows).encode(),
    "raw.ndjson": lambda rows: lines(rows, ensure_ascii=False, separators=(",", ":")).encode(),
    "windows.jsonl": lambda rows: lines(rows).replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell.jsonl": lambda rows: lines(rows).encode("utf-16"),
    "plain.jsonl.gz": lambda rows: zipped(lines(rows)),
    "lines.json": lambda rows: lines(rows).encode(),
    "array.json": lambda rows: json.dumps(rows, ensure_ascii=False).encode(),
    "indented.json": lambda rows: (json.dumps(rows, indent=2) + "\n").encode(),
    "array.json.gz": lambda rows: zipped(json.dumps(rows)),
    "array.jsonl": lambda rows: json.dumps(rows).encode(),
    "plain.parquet": lambda rows: parquet(rows, row_group_size=7),
    "plain.csv.bz2": lambda rows: bz2.compress(delimited(rows).encode()),
    "plain.jsonl.xz": lambda rows: lzma.compress(lines(rows).encode(), preset=0),
    "frames.jsonl.zst": lambda rows: b"".join(zstandard.compress(lines([row]).encode()) for row in rows),
    "stream.arrow": arrow,
    "categories.feather": lambda rows: arrow(categorical(rows), pa.ipc.new_file, compression="lz4"),
}
AWKWARD = [
    "plain",
    "a, b; c",
    'say "hi"',
    "two\nlines",
    "cr\r\nlf",
    "café\u2028日本\x85",
    " 007 ",
    "{[\\",
    "tab\there",
    "😀",
]


def pebbles(count, rng=None):
    """Every third row is from the survey, or a random third."""
    return [
        {
            "id": f"p{number:04d}",
            "origin": "survey" if (rng.randrange(3) if rng else number % 3) == 0 else "open",
            "note": rng.choice(AWKWARD) if rng else AWKWARD[number % len(AWKWARD)],
            "photo": f"photos/{number}.png",
        }
        for number in range(count)
    ]
