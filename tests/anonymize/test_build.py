import gzip
import json
import subprocess
import sys
import zipfile

import nbformat
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

import packager
from packager.fix import fix_registries
from packager.fix.yaml_edits import with_value
from tests.cli.running import packager as command
from tests.support import AUTHOR, USERNAME, digests, rules

ROW = json.dumps({"question": f"Who is {AUTHOR}?", "answer": 1}) + "\n"


@pytest.fixture
def project(workspace):
    workspace.edit("identity", anonymize=True, terms=["rocklab"])
    workspace.edit("policy", include=["**"])
    return workspace


def build(project, **options):
    return packager.build(project.root, jobs=1, **options)


def test_a_lab_module_is_renamed_with_its_imports_and_rules_and_still_runs(project):
    project.write("rocklab/__init__.py", "")
    project.write("rocklab/score.py", f"# Author: {AUTHOR}\nclass RocklabScore:\n    value = 42\n")
    project.write("rocklab/rows.csv", "id,source\nq1,open\nq2,clinic\n")
    project.write("run.py", "import rocklab.score\nprint(rocklab.score.RocklabScore.value)\n")
    project.edit("policy", include=["rock*/", "run.py", "data/"])
    project.edit("release", tables=[{"name": "rows", "files": ["rocklab/rows.csv"]}])
    project.restrict(rows=[{"files": ["rocklab/*.csv"], "where": {"column": "source", "in": ["clinic"]}}])
    source = digests(project.root / "rocklab")
    report = build(project)
    assert report.ok, report.errors
    ran = subprocess.run([sys.executable, "-B", "run.py"], cwd=project.bundle, capture_output=True, text=True)
    assert ran.stdout.strip() == "42"
    assert (project.bundle / "anonymous_term1/rows.csv").read_text() == "id,source\nq1,open\n"
    assert digests(project.root / "rocklab") == source
    changes = {(item["path"], item["what"]): item["diff"] for item in report.details["repairs"]}
    assert ("anonymous_term1/score.py", "renamed from rocklab/score.py") in changes
    assert "-import rocklab.score\n+import anonymous_term1.score" in "".join(changes.values())
    assert packager.check(project.bundle, project=project.root, jobs=1).ok

    # The row rule still guards the table under its new name.
    (project.bundle / "anonymous_term1/rows.csv").write_text("id,source\nq1,open\nq2,clinic\n")
    failed = rules(packager.check(project.bundle, project=project.root, jobs=1).errors)
    assert [rule for rule in failed if not rule.startswith(("manifest.", "croissant."))]

    signed = build(project, camera_ready=True)
    assert signed.ok
    assert digests(project.root / "release/pebble-count-camera-ready/rocklab")["score.py"] == source["score.py"]


def test_notebooks_archives_and_wide_text_are_anonymized(project):
    output = nbformat.v4.new_output("stream", text=f"saved to /home/{USERNAME}/out\nby Maren\nOskvärd\n")
    cells = [nbformat.v4.new_markdown_cell("## Acknowledgements\n\nGrant 77-12345.")]
    cells += [nbformat.v4.new_code_cell(f"who = '{AUTHOR}'", outputs=[output])]
    project.write("docs/look.ipynb", nbformat.writes(nbformat.v4.new_notebook(cells=cells)))
    project.write("docs/run.log.gz", gzip.compress(f"user {USERNAME}\n".encode()))
    project.write("docs/wide.log", f"user {AUTHOR}\r\n".encode("utf-16"))
    with zipfile.ZipFile(project.root / "docs/code.zip", "w") as archive:
        archive.writestr("a.py", f"__author__ = '{AUTHOR}'\n")
    report = build(project)
    assert report.ok, report.errors
    notebook = nbformat.read(project.bundle / "docs/look.ipynb", 4)
    nbformat.validate(notebook)
    assert "77-12345" not in notebook.cells[0].source
    assert notebook.cells[1].outputs[0].text.startswith("saved to /home/anonymous1/out\n")
    assert (project.bundle / "docs/wide.log").read_bytes().decode("utf-16") == "user Anonymous Author 1\r\n"


def test_rows_stay_until_fix_asks_for_them_and_a_document_is_left_out(project):
    project.write("data/test.jsonl", ROW)
    project.write("data/people.csv", f'id,who,link\n1,"Oskvärd, Maren",https://github.com/{USERNAME}/a\n')
    pq.write_table(pa.table({"who": [[AUTHOR], ["Nobody"]], "n": [1, 2]}), project.root / "data/who.parquet")
    project.write("docs/talk.rtf", "{\\rtf1{\\info{\\author Ilse Wendrow}}Stones}")
    project.write("docs/key.txt", "hf_" + "QmZkTrWvXyLpNsGhJdCbAeFuIoKwRtYxVz" + "\n")
    identity = project.root / "registries/identity.yaml"
    identity.write_text("# Mine.\n" + identity.read_text("utf-8"), "utf-8")
    report = json.loads(command("build", project.root, "--jobs", "1", "--format", "json", cwd=project.root).stdout)
    in_rows = [item for item in report["findings"] if item["path"] == "data/test.jsonl"]
    assert "anonymize_rows: [data/people.csv, data/test.jsonl, data/who.parquet]" in in_rows[0]["remedy"]

    before = digests(project.root)
    shown = []
    assert fix_registries(project.root, lambda diff: shown.extend(diff)).details["written"] == []
    assert digests(project.root) == before
    assert "+  - data/test.jsonl  # the gate found identity in its rows" in shown

    done = command("fix", project.root, "--yes", cwd=project.root)
    assert done.returncode == 0
    assert "secret.credential in docs/key.txt" in done.stdout
    changed = {path for path, digest in digests(project.root).items() if before[path] != digest}
    assert changed == {"registries/identity.yaml", "registries/policy.yaml"}
    assert identity.read_text("utf-8").startswith("# Mine.\n")
    assert not project.load().identity.waivers + project.load().policy.waivers
    assert fix_registries(project.root, lambda _: True).details["written"] == []

    (project.root / "docs/key.txt").unlink()
    report = build(project)
    assert report.ok, report.errors
    assert json.loads((project.bundle / "data/test.jsonl").read_text())["question"] == "Who is Anonymous Author 1?"
    assert (project.bundle / "data/people.csv").read_text().count(",") == 5
    assert pq.read_table(project.bundle / "data/who.parquet")["who"].to_pylist() == [["Anonymous Author 1"], ["Nobody"]]
    assert not (project.bundle / "docs/talk.rtf").exists()


def test_it_is_off_without_the_key_and_fix_turns_it_on(workspace):
    workspace.write("docs/notes.md", f"By {AUTHOR}.\n")
    assert command("fix", workspace.root, "--yes", cwd=workspace.root).returncode == 2
    assert command("build", workspace.root, "--jobs", "1", cwd=workspace.root).returncode == 1
    assert fix_registries(workspace.root, lambda _: True).details["written"] == ["registries/identity.yaml"]
    assert build(workspace).ok


@pytest.mark.parametrize(
    ("path", "text", "replace", "said"),
    [
        ("docs/a.py", "class FjordLoader: ...\n", "anon-x", "parsed as Python"),
        ("docs/a.py", "Fjord = 1\nx = 2\n", "x", "two of its names one"),
        ("docs/a.py", "import Fjord\n", "anon", "no module of that name ships"),
        ("docs/a.toml", 'name = "Fjord"\n', 'a"b', "parsed as TOML"),
        ("docs/a.json", '{"Fjord": 1, "x": 2}', "x", "two of its names one"),
        (
            "docs/a.ipynb",
            nbformat.writes(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("Fjord = 1")])),
            "a b",
            "code cell",
        ),
    ],
)
def test_a_file_that_a_replacement_breaks_is_an_error(workspace, path, text, replace, said):
    workspace.write(path, text)
    workspace.edit("identity", replacements=[{"find": "Fjord", "replace": replace}])
    broken = [item for item in build(workspace).errors if item.rule == "identity.broken_by_replacement"]
    assert [(item.path, said in item.message) for item in broken] == [(path, True)]


def test_two_files_never_get_one_name(project):
    project.write("docs/oskvard.md", "a\n")
    project.write(f"docs/{USERNAME}.md", "b\n")
    assert [item.path for item in build(project).errors if item.path.startswith("docs/")] == ["docs/oskvard.md"]


def test_creators_are_searched_for_and_a_team_named_after_the_dataset_is_not(workspace):
    workspace.edit("release", creators=[{"name": "Torvald Quenneby"}])
    workspace.write("docs/setup.py", 'setup(author="The Pebble Count Team")\n')
    workspace.write("docs/notes.md", "Checked by T. Quenneby.\n")
    assert [(item.rule, item.path) for item in build(workspace).errors] == [("identity.name", "docs/notes.md")]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "include: [a]  # mine\n",
        "include: [a]  # mine",
        "exclude:  # mine\n\n# next\ninclude: [a]\n",
        "exclude: []  # mine\ninclude: [a]\n",
        "exclude: [b, c]  # mine\ninclude: [a]\n",
        "\ufeffexclude:\n- b  # mine\n# last\ninclude: [a]\n",
        "exclude:\n    - b  # mine\n",
    ],
)
def test_a_list_is_extended_however_it_is_laid_out(text, newline):
    text, added = text.replace("\n", newline), ["no", "a: [b]#"]
    edited = with_value(text, "exclude", added, "why")
    before = yaml.safe_load(text)
    assert yaml.safe_load(edited) == before | {"exclude": [*(before.get("exclude") or []), *added]}
    assert "# mine" in edited
    assert edited.count("\n") == edited.count(newline) or "\n" not in text


def test_a_layout_that_cannot_be_extended_is_left_alone():
    assert with_value("{include: [a]}\n", "exclude", ["b"]) is None
