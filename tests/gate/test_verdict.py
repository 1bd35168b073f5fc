"""What "Passed" stands for: the whole gate, on a written bundle, with no waiver wider than its words."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import packager
from packager import pipeline
from packager.render.text import as_text
from packager.report import Report
from packager.waivers import waiver_for
from tests.support import Workspace, asset, digests, require, rules

ROWS = [{"id": f"SV{7340021 + 977 * n}", "origin": "survey" if n % 3 == 0 else "open"} for n in range(9)]
RULE = {"files": ["data/rows.jsonl"], "where": {"column": "origin", "in": ["survey"]}}
DEEP = json.dumps({"id": "OP1", "origin": "open", "tree": json.loads("[" * 250 + "]" * 250)}) + "\n"


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("verdict"))
    workspace.write("data/rows.jsonl", lines(ROWS))
    workspace.restrict(rows=[RULE], identifiers=["id"])
    assert packager.build(workspace.root, jobs=1).ok
    return workspace


@pytest.fixture
def workspace(built, tmp_path):
    workspace = Workspace(tmp_path / "project")
    shutil.copytree(built.root, workspace.root, dirs_exist_ok=True)
    return workspace


def last_word(report):
    return next(line for line in reversed(list(as_text(report))) if not line.startswith("Next"))


def test_only_the_gate_says_passed(built):
    assert "Passed" in last_word(packager.build(built.root, jobs=1)), "unchanged, so from the last build"
    assert "Passed" in last_word(packager.check(built.bundle, project=built.root, jobs=1))
    assert "No errors" in last_word(packager.verify(built.bundle))


def test_a_build_that_stops_without_a_reason_fails(workspace, monkeypatch):
    monkeypatch.setattr(pipeline, "assemble", lambda *_: (Report(), None))
    assert rules(packager.build(workspace.root, jobs=1, cache=False).errors) == ["run.unfinished"]


def test_no_waiver_covers_a_table_that_could_not_be_filtered_or_checked(workspace):
    waivers = [
        {"rule": rule, "path": "data/", "reason": "Read."} for rule in ("coverage.table_limit", "coverage.limit")
    ]
    workspace.edit("policy", waivers=waivers)
    workspace.write(workspace.bundle / "data/rows.jsonl", DEEP)
    assert "coverage.table_limit" in rules(packager.check(workspace.bundle, project=workspace.root, jobs=1).errors)
    shutil.rmtree(workspace.bundle)
    workspace.write("data/rows.jsonl", lines(ROWS) + DEEP)
    (error,) = packager.build(workspace.root, jobs=1).errors
    assert (error.rule, waiver_for(error), workspace.bundle.exists()) == ("coverage.table_limit", "", False)


@pytest.mark.parametrize(
    "keys",
    [
        {"rule": "restricted.identifier", "column": " "},
        {"rule": "restricted.identifier", "column": "id", "path": ""},
        {"rule": "identity.name", "path": "docs/", "match": None},
        {"rule": "identity.name", "path": "docs/", "match": "\t"},
        {"rule": "restricted.shared_identifier", "path": "registries/restricted_assets.yaml"},
    ],
)
def test_a_blank_or_wide_waiver_is_refused(workspace, keys):
    workspace.edit("policy", waivers=[keys | {"reason": "Read."}])
    report = packager.build(workspace.root, jobs=1)
    assert (report.exit_code, rules(report.errors)) == (2, ["registry.waiver"])


@pytest.mark.parametrize("text", ["", "assets: []", "assets:\n", json.dumps({"assets": [asset(may_be_empty=True)]})])
def test_an_emptied_registry_is_refused_after_a_bundle_that_withheld(workspace, tmp_path, text):
    before = digests(workspace.bundle)
    workspace.write("registries/restricted_assets.yaml", text)
    for out in (None, tmp_path / "elsewhere"):
        report = packager.build(workspace.root, out=out, jobs=1)
        assert (report.exit_code, rules(report.errors)) == (2, ["registry.emptied"])
    assert digests(workspace.bundle) == before


def test_check_refuses_an_emptied_registry_too(workspace):
    workspace.write("registries/restricted_assets.yaml", "")
    assert rules(packager.check(workspace.bundle, project=workspace.root, jobs=1).errors) == ["registry.emptied"]


def test_a_blank_registry_and_a_lost_asset_warn(workspace):
    workspace.restrict(id="renamed", rows=[RULE], identifiers=["id"])
    report = packager.build(workspace.root, jobs=1)
    assert report.ok and "registry.emptied" in rules(report.warnings)
    for text, expected in (("# nothing\n", ["registry.emptied"]), ("assets: []", [])):
        workspace.write("registries/restricted_assets.yaml", text)
        assert rules(workspace.load().findings) == expected


def test_a_full_disk_under_the_output_is_one_line(workspace, tmp_path, monkeypatch):
    out, rename, copy = tmp_path / "other-disk/bundle", Path.rename, shutil.copyfile

    def failing(real, number):
        def call(source, target):
            if Path(target).is_relative_to(out.parent):
                raise OSError(number, os.strerror(number), str(source))
            return real(source, target)

        return call

    monkeypatch.setattr(Path, "rename", failing(rename, errno.EXDEV))
    monkeypatch.setattr(shutil, "copyfile", failing(copy, errno.ENOSPC))
    (error,) = packager.build(workspace.root, out=out, jobs=1).errors
    assert (error.rule, error.path, error.message) == ("run.io", str(out), "The disk is full.")
    assert list(out.parent.iterdir()) == []


@pytest.mark.skipif(os.name == "nt", reason="A folder's mode does not stop writes on Windows")
def test_check_finds_a_leak_from_a_read_only_project(workspace):
    shutil.rmtree(workspace.root / ".packager")
    workspace.write(workspace.bundle / "docs/method.md", f"See {ROWS[0]['id']}.")
    workspace.root.chmod(0o555)
    command = [sys.executable, "-m", "packager", "check", workspace.bundle, "--project", workspace.root, "--no-cache"]
    if os.geteuid() == 0:
        require("setpriv")
        command = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override", *command]
    result = subprocess.run([*command, "--jobs", "1", "--format", "json"], capture_output=True, check=False)
    workspace.root.chmod(0o755)
    found = {item["rule"] for item in json.loads(result.stdout)["findings"]}
    assert "restricted.identifier" in found and "run.io" not in found
    assert not (workspace.root / ".packager").exists()
