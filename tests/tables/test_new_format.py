"""A format that the product does not have needs one class and one entry, and every step then serves it."""

import json

import pyarrow as pa
import pyarrow.feather as feather
import pytest

from packager import api
from packager.runtime.options import Options
from packager.runtime.workers import Workers
from packager.tables import TableFormat, registry
from packager.tables.arrow import ArrowTable
from tests.support import rules
from tests.tables.saving import pebbles


class FeatherTable(ArrowTable):
    def open(self, stream):
        self._file = pa.ipc.open_file(stream)
        return self._file.schema

    def batches(self, names, span):
        for batch in map(self._file.get_batch, range(self._file.num_record_batches)):
            yield batch if names is None else batch.select(names)

    def batch_writer(self, stream, schema):
        return pa.ipc.new_file(stream, schema)


@pytest.fixture
def build(workspace, monkeypatch):
    def build(*, filterable=True):
        media_type = "application/vnd.apache.arrow.file"
        entry = TableFormat("feather", (".plume",), f"{__name__}:FeatherTable", media_type, filterable, None)
        monkeypatch.setattr(registry, "FORMATS", [*registry.FORMATS, entry])
        return api.build(workspace.root, cache=False)

    monkeypatch.setattr(Options, "workers", lambda options, limits: Workers(1))
    feather.write_feather(pa.Table.from_pylist(pebbles(12)), workspace.root / "data/rows.plume", chunksize=5)
    workspace.restrict(
        rows=[{"files": ["rows.plume"], "where": {"column": "origin", "in": ["survey"]}}],
        columns=[{"files": ["rows.plume"], "names": ["photo"]}],
        identifiers=["id"],
    )
    return build


def test_it_is_filtered_described_and_checked(workspace, build):
    report = build()
    assert not report.errors
    kept = [{key: row[key] for key in ("id", "origin", "note")} for row in pebbles(12) if row["origin"] == "open"]
    assert feather.read_table(workspace.bundle / "data/rows.plume").to_pylist() == kept
    assert "croissant.no_record_set" not in rules(report.warnings)
    listed = json.loads((workspace.bundle / "croissant.json").read_bytes())["distribution"]
    assert ("data/rows.plume", "application/vnd.apache.arrow.file") in {
        (n["name"], n["encodingFormat"]) for n in listed
    }

    feather.write_feather(pa.Table.from_pylist(pebbles(4)), workspace.bundle / "data/rows.plume")
    found = rules(api.check(workspace.bundle, project=workspace.root).errors)
    assert {"policy.restricted_row", "policy.restricted_column", "restricted.identifier"} <= set(found)


def test_its_withheld_rows_are_traced(workspace, build):
    workspace.write("docs/hard.md", "The hardest was p0003.\n")
    [found] = build().errors
    assert (found.rule, found.origin) == ("restricted.identifier", "data/rows.plume, row 4, column id")


def test_one_that_cannot_be_filtered_is_refused(build):
    assert rules(build(filterable=False).errors) == ["policy.unfilterable_format"]
