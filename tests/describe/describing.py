"""Describes a workspace's files, and loads the result with the real mlcroissant."""

import functools
import gzip
import hashlib
import io
import json
import os

import jsonpath_rw
import mlcroissant
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from packager.core.hashing import FileEntry
from packager.describe.croissant import describe_dataset
from packager.profile import profile_tables
from packager.runtime.workers import Workers

# mlcroissant builds a parser for each path that it meets, which would be most of these tests' time.
jsonpath_rw.parse = functools.cache(jsonpath_rw.parse)


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def parquet(table):
    buffer = io.BytesIO()
    pq.write_table(table if isinstance(table, pa.Table) else pa.Table.from_pylist(table), buffer)
    return buffer.getvalue()


def zipped(text):
    return gzip.compress(text.encode() if isinstance(text, str) else text)


class Described:
    def __init__(self, workspace, files, *, signed=False, **release):
        if release:
            workspace.edit("release", **release)
        self.root = workspace.root / "upload"
        entries = []
        for path, content in files.items():
            data = workspace.write(f"upload/{path}", content).read_bytes()
            entries.append(FileEntry(path, len(data), hashlib.sha256(data).hexdigest()))
        project = workspace.load()
        self.profiles = profile_tables(project, self.root, list(files), Workers(1))
        description = describe_dataset(project, self.profiles, entries, signed=signed)
        self.document, self.findings = description.document, description.findings
        self.tables = {table.name: table for table in description.tables}
        self.file = workspace.write("upload/croissant.json", json.dumps(self.document))
        self.record_sets = {node["@id"]: node for node in self.document["recordSet"]}

    def dataset(self):
        if os.name == "nt" and any(node["@type"] == "cr:FileSet" for node in self.document["distribution"]):
            pytest.skip("mlcroissant finds no file of a FileSet in a subfolder on Windows")
        dataset = mlcroissant.Dataset(self.file)
        assert not dataset.metadata.issues.warnings
        assert dataset.metadata.name == self.document["name"]
        return dataset

    def load(self, name):
        """The records, keyed by the fields' names, with bytes as text."""
        names = {field["@id"]: field["name"] for field in self.fields(name).values()}

        def plain(value):
            if isinstance(value, dict):
                return {names[key]: plain(item) for key, item in value.items()}
            if isinstance(value, list):
                return [plain(item) for item in value]
            return value.decode() if isinstance(value, bytes) else value

        return [plain(record) for record in self.dataset().records(name)]

    def fields(self, name):
        found = {}
        for field in self.record_sets[name]["field"]:
            found[field["name"]] = field
            found |= {f"{field['name']}.{inner['name']}": inner for inner in field.get("subField", ())}
        return found

    def types(self, name):
        return {key: field["dataType"] for key, field in self.fields(name).items() if "dataType" in field}

    def said(self, rule):
        return [item for item in self.findings if item.rule == rule]
