"""The command as scripts and people see it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from packager.catalog.rules import rule_table
from tests.cli.running import packager
from tests.support import AUTHOR, USERNAME, Workspace


@pytest.mark.parametrize(
    "call",
    [
        ["bild"],
        ["scan"],
        ["scan", "absent", "--generic-only"],
        ["scan", "."],
        ["scan", ".", "--generic-only", "--term", "x"],
        ["scan", ".", "--from-git"],
        ["build", "--jobs", "0"],
        ["build", "absent"],
        ["plan"],
        ["verify", "absent"],
        ["validate", "absent.json"],
        ["validate", "x.json", "--fix"],
        ["explain", "identity.nmae"],
    ],
    ids=" ".join,
)
def test_a_wrong_call_exits_2_with_one_json_object(tmp_path, call):
    done = packager(*call, "--format", "json", cwd=tmp_path)
    report = json.loads(done.stdout)
    assert (done.returncode, report["format"], report["ok"], done.stderr) == (2, 1, False, "")
    assert report["findings"][0]["remedy"] in report["next"]


def test_help_loads_none_of_the_work():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "packager", "--help"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "build" in done.stdout
    assert not loaded & {"mlcroissant", "numpy", "yaml", "jsonschema", "rich", "msgspec", "jinja2"}


def test_version_and_completion():
    assert packager("--version").stdout.startswith("packager 0.")
    asking = {"_PACKAGER_COMPLETE": "complete_bash", "COMP_WORDS": "packager v", "COMP_CWORD": "1"}
    assert packager(env=asking).stdout.split() == ["validate", "verify"]


def test_explain_gives_cause_example_and_fix():
    rule = rule_table()["policy.link"]
    text = packager("explain", "policy.link").stdout
    assert all(part in text for part in (rule.cause, rule.example, rule.fix, "cannot be waived"))


def test_sources_lists_the_catalogue(tmp_path):
    listed = json.loads(packager("sources", "--format", "json", cwd=tmp_path).stdout)["sources"]
    assert "mimic-cxr" in {source["id"] for source in listed}


def test_plan_shows_a_tree_and_the_deciding_line_and_writes_nothing(workspace):
    workspace.restrict(rows=[{"files": ["counts.csv"], "where": {"column": "beach", "in": ["north"]}}])
    before = sorted(workspace.root.rglob("*"))
    assert "2 rows = 1 kept + 1 withheld" in packager("plan", workspace.root).stdout
    why = packager("plan", "..", "--why", "method.md", cwd=workspace.root / "docs").stdout
    assert "docs/method.md: ship, by include: docs/ (registries/policy.yaml, line 3)." in why
    assert sorted(workspace.root.rglob("*")) == before


def test_croissant_emits_the_document_alone_and_only_if_it_is_clean(workspace):
    done = packager("croissant", workspace.root)
    assert json.loads(done.stdout)["distribution"][0]["contentUrl"] == "data/counts.csv"
    assert not workspace.bundle.exists()
    workspace.edit("release", description=f"Counted by {AUTHOR}.")
    done = packager("croissant", workspace.root)
    assert (done.returncode, done.stdout) == (1, "")
    assert "identity.name" in done.stderr


@pytest.fixture(scope="module")
def leaky(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("leaky"))
    for number in range(30):
        workspace.write(f"docs/{number}.md", f"Title\nBy {AUTHOR}.\n" * 400)
    colour = "!" if os.name == "nt" else "\x1b[31m"  # Windows allows no control character in a name.
    workspace.write(f"docs/{colour}\u202e.md", f"\x1b]0;title\x07 {AUTHOR}\n")
    workspace.write(f"docs/{USERNAME}_run/a.txt", "/home/kvendel/data\n")
    return workspace.root


def test_repeats_print_as_one_group_and_names_stay_text(leaky):
    done = packager("scan", "docs", cwd=leaky)
    assert done.returncode == 1
    assert done.stdout.count("error identity.name") == 1
    assert "and 10,400 more times, in 26 files" in done.stdout
    assert ("!" if os.name == "nt" else "\\x1b[31m") + "\\u202e.md" in done.stdout
    assert all(line.isprintable() for line in done.stdout.splitlines())
    assert f"Searched for: {AUTHOR}" in done.stdout
    assert "No scanner sees" in done.stdout
    assert done.stdout.splitlines()[-1].startswith("Next: ")


def test_redact_keeps_rules_and_places_and_shows_no_name(leaky):
    done = packager("scan", "docs", "--redact", "--format", "json", cwd=leaky)
    findings = json.loads(done.stdout)["findings"]
    assert ("identity.name", "7.md", "line 2") in {(item["rule"], item["path"], item["location"]) for item in findings}
    assert not [word for word in ("Maren", "Oskv", USERNAME, "kvendel") if word in done.stdout]


def test_a_term_needs_no_project_and_sarif_says_the_same(leaky):
    done = packager("scan", "7.md", "--term", "Oskvard, Maren", "--format", "sarif", cwd=leaky / "docs")
    (result,) = json.loads(done.stdout)["runs"][0]["results"]
    assert (done.returncode, result["ruleId"], result["level"]) == (1, "identity.name", "error")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "7.md"},
        "region": {"startLine": 2},
    }


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal_unless_no_color(no_color, coloured):
    import pty

    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "packager", "explain", "policy.link"]
    subprocess.run(command, stdout=terminal, env=os.environ | {"NO_COLOR": no_color}, check=True)
    assert (b"\x1b[" in os.read(screen, 4096)) is coloured


def test_the_pre_commit_hook_scans_the_files_that_it_is_given(leaky):
    hooks = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    call = next(hook["entry"] for hook in hooks if hook["id"] == "packager-scan").split()[1:]
    done = packager(*call, "docs/1.md", "docs/method.md", "data", "--format", "json", cwd=leaky)
    report = json.loads(done.stdout)
    assert [item["path"] for item in report["findings"]] == ["docs/1.md"]
    assert [entry["path"] for entry in report["coverage"]["files"]] == [
        "data/counts.csv",
        "docs/1.md",
        "docs/method.md",
    ]


def test_redact_masks_a_given_name_in_a_path(tmp_path):
    (tmp_path / "maria_notes.md").write_text("By Maria Quellvist.")
    done = packager("scan", ".", "--term", "Maria Quellvist", "--redact", cwd=tmp_path)
    assert "[redacted]_notes.md" in done.stdout and "maria" not in done.stdout.lower()
