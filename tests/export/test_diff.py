"""`packager diff`, and the two commands as a user calls them."""

import json
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from packager.cli import app
from tests.export.exporting import built, small


def call(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def diff(old, new):
    result = call("diff", old, new, "--format", "json")
    return result.exit_code, json.loads(result.stdout)


def rules(answer):
    return [item["rule"] for item in answer["findings"]]


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diff")
    workspace = small(folder)
    workspace.write("data/gone.jsonl", '{"a": 1}\n')
    workspace.write("data/nested.jsonl", '{"size": {"long": 1}, "n": 1}\n')
    built(workspace, folder / "old")
    (workspace.root / "data/gone.jsonl").unlink()
    (workspace.root / "docs/method.md").rename(workspace.root / "docs/how.md")
    workspace.write("data/counts.csv", "beach,stones\nnorth,12\nsouth,30\nwest,4\n")
    workspace.write("data/nested.jsonl", '{"size": {"long": 1, "wide": 2}, "n": "one"}\n')
    workspace.write("docs/new.md", "New.\n")
    workspace.edit("rai", biases="Flat pebbles are over-represented.")
    built(workspace, folder / "new")
    workspace.edit("release", version="1.1.0")
    built(workspace, folder / "raised")
    return folder


def test_files_rows_columns_and_metadata(builds):
    code, answer = diff(builds / "old", builds / "new")
    assert (code, rules(answer)) == (0, ["manifest.version_unchanged"])
    changes = {item["path"]: item["change"] for item in answer["files"] if item["path"].startswith(("data", "docs"))}
    assert changes == {
        "data/counts.csv": "changed",
        "data/gone.jsonl": "removed",
        "data/nested.jsonl": "changed",
        "docs/how.md": "moved",
        "docs/new.md": "added",
    }
    assert [tuple(item.values()) for item in answer["tables"]] == [
        ("data/counts.csv", 2, 3, ["stones"], ["pebbles"]),
        ("data/gone.jsonl", 1, None, [], []),
        ("data/nested.jsonl", 1, 1, ["size.wide"], []),
    ]
    metadata = {item["key"]: (item["old"], item["new"]) for item in answer["metadata"]}
    assert "Flat pebbles" in str(metadata["rai:dataBiases"][1])
    assert metadata["field data_nested/n"] == ("sc:Integer", "sc:Text")
    assert [key for key in metadata if "gone" in key] == ["recordSet data_gone"]


def test_a_raised_version_gives_no_warning_and_the_text_says_it_all(builds):
    result = call("diff", builds / "old", builds / "raised")
    assert (result.exit_code, "warning" in result.stdout) == (0, False)
    assert "Version 1.0.0 -> 1.1.0." in result.stdout
    assert "data/counts.csv: 2 rows -> 3 rows; columns added: stones; columns removed: pebbles" in result.stdout
    assert "moved   docs/method.md -> docs/how.md" in result.stdout


def test_a_bundle_is_the_same_release_as_its_exports(builds, tmp_path):
    for target in ("zip", "kaggle"):
        out = tmp_path / target
        result = call("export", builds / "raised", "--project", builds / "project", "--to", target, "--out", out, "-j1")
        assert result.exit_code == 0, result.stdout
        code, answer = diff(builds / "raised", out)
        assert (code, rules(answer), bool(answer["files"])) == (0, [], target == "kaggle")
    assert "kaggle datasets create --path" in result.stdout


def test_an_edit_that_the_manifest_does_not_know_is_seen(builds, tmp_path):
    copy = shutil.copytree(builds / "old", tmp_path / "copy")
    (copy / "data/counts.csv").write_text('beach,pebbles\n"never closed\n')
    (copy / ".git").mkdir()
    (copy / ".git/HEAD").write_text("ref")
    code, answer = diff(builds / "old", copy)
    assert (code, rules(answer)) == (0, ["manifest.changed", "manifest.version_unchanged"])
    assert [item["path"] for item in answer["files"]] == ["data/counts.csv"]


@pytest.mark.parametrize("name", ["absent", "project", "project/docs/how.md", "cut.zip"])
def test_what_is_no_bundle_is_refused(builds, name):
    (builds / "cut.zip").write_bytes(b"PK\x03\x04")
    assert diff(builds / "old", builds / name)[0] == 2


def test_the_installed_command_exports_with_real_workers(builds, tmp_path):
    arguments = [
        "export",
        builds / "raised",
        "--project",
        builds / "project",
        "--to",
        "sample",
        "--out",
        tmp_path / "s",
    ]
    command = [sys.executable, "-m", "packager", *arguments, "--rows", "2", "--format", "json", "-j1"]
    answer = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (answer["target"], [table["rows_kept"] for table in answer["sample"]["tables"]]) == ("sample", [1, 2])
