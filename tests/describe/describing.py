"""Describes a workspace's files, and loads the result with the real mlcroissant."""

import functools
import gzip
import hashlib
import io
import json
import os

import datasets
import jsonpath_rw
import mlcroissant
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from packager.core.hashing import FileEntry
from packager.describe.bundle import describe_files
from packager.describe.documents.card import card
from packager.gate.views import at_sources, view_findings
from packager.profile import profile_tables
from packager.runtime.cache import Cache
from packager.runtime.workers import Workers

# mlcroissant builds a parser for each path that it meets, which would be most of these tests' time.
jsonpath_rw.parse = functools.cache(jsonpath_rw.parse)
datasets.config.HF_HUB_OFFLINE = True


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
        description, _, views = describe_files(project, self.root, entries, {}, signed, Workers(1), Cache())
        self.document, self.findings = description.document, at_sources(description.findings)
        self.views = [entry.path for entry in views]
        self.card = card(project.release, description.tables, "")
        assert not list(view_findings(project, self.root, [*files, *self.views], Workers(1), Cache()))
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

    @property
    def configs(self):
        return {
            config["config_name"]: config for config in yaml.safe_load(self.card.split("---")[1]).get("configs", ())
        }

    def config(self, name=None):
        """What the real `datasets` makes of the card: the rows of each split."""
        (self.root / "README.md").write_text(self.card, encoding="utf-8")
        splits = datasets.load_dataset(str(self.root), name, cache_dir=str(self.root.with_name("cache")))
        return {split: list(rows) for split, rows in splits.items()}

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
