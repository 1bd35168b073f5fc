"""Views in a whole build: made after filtering, gated like any file, and never a finding of their own."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

import packager
from packager.core.hashing import hashed_file
from packager.export.request import Request
from packager.export.run import export_bundle
from packager.manifest.checksums import seal
from packager.runtime.options import Options
from packager.waivers import waiver_for
from tests.describe.describing import parquet
from tests.describe.test_layouts import picture_folder
from tests.support import AUTHOR, digests

VIEW = "views/data/cases.json/rows.view.parquet"
CASES = {f"k{n}": {"site": "clinic" if n == 1 else "open", "note": f"Pebble {n}."} for n in range(4)}


@pytest.fixture
def project(workspace):
    (workspace.root / "data/counts.csv").unlink()
    workspace.write("data/cases.json", json.dumps(CASES))
    workspace.restrict(rows=[{"files": ["*.json"], "records": ["$"], "where": {"column": "site", "in": ["clinic"]}}])
    return workspace


def errors(report):
    return [(item.rule, item.path) for item in report.findings if item.severity == "error"]


def resealed(bundle):
    paths = [path for path in digests(bundle) if path not in ("MANIFEST.json", "SHA256SUMS.txt")]
    seal(bundle, "pebble-count", "1.0.0", [hashed_file(path, bundle / path) for path in paths])


def test_a_view_has_the_kept_rows_and_the_gate_refuses_any_other(project):
    assert not packager.build(project.root, jobs=1).findings
    built, table = digests(project.bundle), pq.read_table(project.bundle / VIEW)
    assert table["id"].to_pylist() == ["k0", "k2", "k3"]

    project.write("docs/method.md", "Counted once.\n")
    assert packager.build(project.root, jobs=1).ok
    assert digests(project.bundle)[VIEW] == built[VIEW]

    withheld = pa.Table.from_pylist([{"id": "k1", **CASES["k1"]}], table.schema)
    for changed in (
        pa.concat_tables([table, withheld]),
        pa.concat_tables([withheld, table.slice(1)]),
        table.append_column("removed", [["a", "b", "c"]]),
    ):
        pq.write_table(changed, project.bundle / VIEW)
        resealed(project.bundle)
        assert ("manifest.stale_view", VIEW) in errors(packager.check(project.bundle, project=project.root, jobs=1))

    pq.write_table(table, project.bundle / VIEW)
    (project.bundle / "data/cases.json").unlink()
    resealed(project.bundle)
    assert ("manifest.stale_view", VIEW) in errors(packager.check(project.bundle, project=project.root, jobs=1))


def test_a_leak_is_said_once_of_the_users_file_and_its_waiver_covers_the_view(project):
    project.write("data/cases.json", json.dumps(CASES | {"k9": {"site": "open", "note": f"Ask {AUTHOR}."}}))
    assert errors(packager.build(project.root, jobs=1)) == [("identity.name", "data/cases.json")]
    project.edit("identity", waivers=[{"rule": "identity.name", "path": "data/cases.json", "reason": "A namesake."}])
    assert [item.severity for item in packager.build(project.root, jobs=1).findings] == ["waived"]


def test_a_payload_file_cannot_pass_for_a_view(project):
    project.edit("policy", include=["data/", "views/"])
    project.write("views/data/other.csv/rows.view.parquet", parquet([{"a": 1}]))
    found = errors(packager.build(project.root, jobs=1))
    assert ("policy.collision", "views/data/other.csv/rows.view.parquet") in found


def test_a_sample_has_views_of_its_own_rows(project, tmp_path):
    project.write("data/more.csv", "n;m\n" + "".join(f"{n};1\n" for n in range(30)))
    assert packager.build(project.root, jobs=1).ok
    out = tmp_path / "sample"
    assert export_bundle(project.bundle, project.root, Request("sample", out, rows=5), Options(jobs=1)).ok
    assert len(pq.read_table(out / "views/data/more.csv/rows.view.parquet")) == 5
    assert packager.check(out, project=project.root, jobs=1).ok


def test_a_large_picture_folder_passes_and_is_exported_for_a_host_that_lists_no_files(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr("packager.validation.scan.MOST_FILES", 2)
    monkeypatch.setattr("packager.validation.scan._SPREAD_FILES", 2)
    (workspace.root / "data/counts.csv").unlink()
    for path, content in picture_folder("data", range(3, 12)).items():
        workspace.write(path, content)
    assert not packager.build(workspace.root, jobs=1).findings
    request = Request("openreview", tmp_path / "form.json", base_url="https://example.org/files")
    assert export_bundle(workspace.bundle, workspace.root, request, Options(jobs=1)).ok
    assert [node["@id"] for node in json.loads(request.out.read_bytes())["recordSet"]] == ["data_metadata"]


@pytest.mark.parametrize("column", ["case", "note"])
def test_withheld_content_in_a_table_with_a_view_is_one_cause_that_its_waivers_lift(workspace, column):
    note = "The grey pebble lay\nbeneath a rusted anchor chain near the northern jetty, cracked along two quartz veins."
    withheld = {"case": "PB-7741-QX", "note": note}
    workspace.write("private/cases.jsonl", json.dumps(withheld) + "\n")
    workspace.restrict(paths=["private/"], identifiers=["case"], texts=["note"])
    rows = {f"k{n}": {"case": f"open-{n}", "note": "Round."} for n in range(3)}
    rows["k1"][column] = withheld[column]
    workspace.write("data/cases.json", json.dumps(rows, indent=1))
    found = [item for item in packager.build(workspace.root, jobs=1).findings if item.severity == "error"]
    assert [item.path for item in found] == ["data/cases.json"]
    waivers = [waiver | {"reason": "Published by its owner."} for waiver in yaml.safe_load(waiver_for(found[0]))]
    workspace.edit("policy", waivers=waivers)
    assert packager.build(workspace.root, jobs=1).ok
