"""The build as a whole: what it writes, what it refuses, and what it leaves alone."""

import json
import os
import shutil
import subprocess
import sys

import pytest
import yaml

import packager
from packager.core import layout
from tests.support import AUTHOR, EMAIL, ORGANIZATION, USERNAME, Workspace, digests, rules

ROWS = [
    {"id": f"{'SV' if n % 3 == 0 else 'OP'}{7340021 + 977 * n}", "origin": "survey" if n % 3 == 0 else "open", "n": n}
    for n in range(30)
]


def restricted_workspace(root):
    workspace = Workspace(root)
    workspace.write("data/rows.jsonl", "".join(json.dumps(row) + "\n" for row in ROWS))
    workspace.write("data/fieldbook/day-one.txt", "Tide was low and the surveyor logged nine grey stones by the pier.")
    workspace.write("docs/scratch-run.log", f"run by {USERNAME}\n")
    workspace.write("docs/cited.md", f"As {AUTHOR} showed, pebbles roll.\n")
    workspace.edit("policy", exclude=["*.log"])
    workspace.edit("identity", waivers=[{"rule": "identity.name", "path": "docs/cited.md", "reason": "Third-person."}])
    workspace.edit(
        "release",
        title="Pebbles <b>&amp;</b> [stones](https://example.org) *",
        tables=[{"name": "rows", "files": ["data/rows.jsonl"], "split": "test", "description": "One | count."}],
    )
    workspace.restrict(
        paths=["data/fieldbook/"],
        rows=[{"files": ["rows.jsonl"], "where": {"column": "origin", "in": ["survey"]}}],
        identifiers=["id"],
    )
    return workspace


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    workspace = restricted_workspace(tmp_path_factory.mktemp("built") / "project")
    workspace.source_before = digests(workspace.root)
    workspace.report = packager.build(workspace.root)
    assert workspace.report.ok, workspace.report.errors
    return workspace


@pytest.fixture
def copy(built, tmp_path):
    """The built project, to change."""
    workspace = Workspace(tmp_path / "copy")
    shutil.copytree(built.root, workspace.root, dirs_exist_ok=True)
    return workspace


def test_the_bundle_holds_the_payload_and_the_generated_files(built):
    payload = {"data/counts.csv", "data/rows.jsonl", "docs/cited.md", "docs/method.md"}
    views = {"views/data/counts.csv/rows.view.parquet", "views/data/rows.jsonl/test.view.parquet"}
    assert digests(built.bundle).keys() == payload | views | set(layout.GENERATED)
    assert [(item.rule, item.severity) for item in built.report.findings] == [("identity.name", "waived")]


def test_the_source_is_only_read(built):
    after = {
        path: digest for path, digest in digests(built.root).items() if not path.startswith(("release/", ".packager/"))
    }
    assert after == built.source_before
    assert (built.root / ".packager/.gitignore").read_text() == "*\n"


def test_generated_files_leak_nothing(built):
    text = "".join((built.bundle / path).read_text("utf-8") for path in layout.GENERATED).lower()
    private = [AUTHOR, EMAIL, USERNAME, ORGANIZATION, "fieldbook", "day-one", "scratch-run", "*.log", "Third-person."]
    assert [word for word in (*private, str(built.root), ROWS[0]["id"]) if word.lower() in text] == []


def test_the_documents_tell_what_is_withheld_and_keep_text_as_text(built):
    from markdown_it import MarkdownIt

    review = MarkdownIt("commonmark").enable("table").render((built.bundle / "README_REVIEW.md").read_text("utf-8"))
    assert "Pebbles &lt;b&gt;&amp;amp;&lt;/b&gt; [stones](https://example.org) *</h1>" in review
    assert "<td>One | count.</td>" in review
    assert "Sign the agreement at https://example.org/survey/access." in review
    assert "| `data/rows.jsonl` | 30 | 20 | 10 | 0 | 0 |" in (built.bundle / "README_REVIEW.md").read_text("utf-8")


def test_datasets_loads_the_cards_config(built, tmp_path):
    code = "import datasets, sys; print(len(datasets.load_dataset(sys.argv[1], 'rows', split='test')))"
    environment = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run([sys.executable, "-c", code, built.bundle], env=environment, capture_output=True, text=True)
    assert done.stdout.strip() == "20", done.stderr


def test_the_same_input_gives_the_same_bytes_anywhere(built, copy, tmp_path):
    shutil.rmtree(copy.root / ".packager")
    environment = os.environ | {"TZ": "Pacific/Auckland", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONHASHSEED": "7"}
    command = [sys.executable, "-m", "packager", "build", copy.root, "--out", tmp_path / "again", "--jobs", "3"]
    assert subprocess.run(command, env=environment, umask=0o077).returncode == 0
    assert digests(tmp_path / "again") == digests(built.bundle)


def test_a_failed_build_reports_all_and_leaves_the_previous_bundle(built, copy):
    copy.write("docs/thanks.md", f"Thanks to {ORGANIZATION} for case {ROWS[3]['id']}.\n")
    copy.write("docs/a:b.md", "")
    copy.edit("rai", biases=f"Only {AUTHOR} counted.", limitations="TODO")
    report = packager.build(copy.root)
    assert report.exit_code == 1
    assert {(item.rule.partition(".")[0], item.path) for item in report.errors} >= {
        ("identity", "docs/thanks.md"),
        ("restricted", "docs/thanks.md"),
        ("policy", "docs/a:b.md"),
        ("identity", "croissant.json"),
        ("identity", "README.md"),
        ("rai", "registries/rai.yaml"),
    }
    assert digests(copy.bundle) == digests(built.bundle)
    assert [path.name for path in copy.bundle.parent.iterdir()] == [copy.bundle.name]


def test_a_rebuild_replaces_the_bundle_whole_and_uses_the_users_own_documents(copy):
    (copy.root / "docs/method.md").unlink()
    copy.write("README.md", "\ufeff---\r\ntask_categories: [other]\r\nconfigs: []\r\n---\r\n# Our own words\r\n")
    copy.write("LICENSE", "Our own terms.\n")
    copy.edit("policy", include=["data/", "docs/", "README.md", "LICENSE"])
    assert packager.build(copy.root).ok
    _, front, body = (copy.bundle / "README.md").read_bytes().decode().split("---\n")
    assert body == "\n# Our own words\r\n"
    assert yaml.safe_load(front)["task_categories"] == ["other"]
    assert yaml.safe_load(front)["configs"][0]["config_name"] == "rows"
    assert (copy.bundle / "LICENSE").read_text() == "Our own terms.\n"
    assert not (copy.bundle / "docs/method.md").exists()


def not_ours(bundle):
    manifest = bundle / "MANIFEST.json"
    manifest.write_text(manifest.read_text().replace("croissant-packager", "another tool"))


@pytest.mark.parametrize(
    "change",
    [
        lambda bundle: (bundle / "rebuttal.md").write_text("By hand."),
        lambda bundle: (bundle / "docs/method.md").write_text("By hand."),
        lambda bundle: (bundle / ".git").mkdir(),
        lambda bundle: (bundle / "MANIFEST.json").unlink(),
        not_ours,
    ],
)
def test_an_output_that_holds_the_users_work_is_refused_untouched(copy, change):
    change(copy.bundle)
    before = digests(copy.bundle)
    report = packager.build(copy.root)
    assert (report.exit_code, rules(report.findings)) == (2, ["usage.out"])
    assert digests(copy.bundle) == before


@pytest.mark.parametrize("out", [".", "..", "docs/method.md", "docs/method.md/inside", "registries/out", "docs"])
def test_an_output_that_is_no_place_for_a_bundle_is_refused(copy, out):
    assert rules(packager.build(copy.root, out=copy.root / out).findings) == ["usage.out"]


def test_check_passes_the_bundle_as_a_zip_and_searches_the_zip_itself(built, tmp_path):
    import zipfile

    archive = shutil.make_archive(tmp_path / "upload", "zip", built.bundle.parent, built.bundle.name)
    with zipfile.ZipFile(archive, "a") as opened:
        opened.comment = USERNAME.encode()
    report = packager.check(archive, project=built.root)
    assert [(item.path, item.severity) for item in report.findings] == [
        ("upload.zip", "error"),
        ("docs/cited.md", "waived"),
    ]


def test_check_overlooks_nothing_and_trusts_no_seal(built, copy):
    from packager.core.hashing import entry_of
    from packager.manifest.checksums import seal

    shutil.copy(copy.root / "data/rows.jsonl", copy.bundle / "data/rows.jsonl")
    shutil.copytree(copy.root / "data/fieldbook", copy.bundle / "data/fieldbook")
    (copy.bundle / "docs/.DS_Store").write_bytes(b"\0")
    paths = digests(copy.bundle).keys() - {layout.MANIFEST, layout.CHECKSUMS}
    seal(copy.bundle, "pebble-count", "1.0.0", [entry_of(path, (copy.bundle / path).read_bytes()) for path in paths])
    assert packager.verify(copy.bundle).ok
    found = {(item.rule, item.path) for item in packager.check(copy.bundle, project=copy.root).errors}
    assert found >= {
        ("policy.restricted_path", "data/fieldbook/day-one.txt"),
        ("restricted.copy", "data/fieldbook/day-one.txt"),
        ("policy.not_included", "docs/.DS_Store"),
    }
    assert {rule.partition(".")[0] for rule, path in found if path == "data/rows.jsonl"} >= {"policy", "restricted"}


def test_check_without_the_data_is_an_error_unless_asked_for(copy):
    shutil.rmtree(copy.root / "data")
    assert {item.rule.partition(".")[0] for item in packager.check(copy.bundle, project=copy.root).errors} == {
        "coverage"
    }
    report = packager.check(copy.bundle, project=copy.root, without_data=True)
    assert report.ok
    assert {item.rule.partition(".")[0] for item in report.warnings} == {"coverage"}


def test_a_name_among_the_words_of_our_own_script_counts_only_once_the_script_is_changed(copy):
    copy.edit("identity", terms=["studiolabuser"])
    assert packager.build(copy.root).errors == ()
    archive = shutil.make_archive(copy.root / "upload", "zip", copy.bundle / "scripts")
    assert packager.scan(archive, terms=["studiolabuser"]).errors == ()
    with (copy.bundle / layout.IDENTITY_SCRIPT).open("a") as script:
        script.write("# Edited.\n")
    assert "identity.term" in rules(packager.check(copy.bundle, project=copy.root).errors)


def test_a_ruled_table_need_not_have_every_identifier_and_text_column(copy):
    copy.write("data/test.csv", "origin,score\nsurvey,1\nopen,0\n")
    copy.write("data/a.csv", "origin,id\nsurvey,SV9900112\nopen,OP9900113\n")
    rule = {"files": ["rows.jsonl", "test.csv", "a.csv"], "where": {"column": "origin", "in": ["survey"]}}
    copy.restrict(paths=["data/fieldbook/"], rows=[rule], identifiers=["id"])
    copy.edit("release", tables=None)
    assert packager.build(copy.root).errors == ()
    configs = yaml.safe_load((copy.bundle / "README.md").read_text("utf-8").split("---\n")[1])["configs"]
    view = {"split": "test", "path": "views/data/test.csv/test.view.parquet"}
    assert [view] in [config["data_files"] for config in configs]


def test_a_camera_ready_bundle_never_takes_the_anonymous_ones_place(copy, tmp_path):
    elsewhere = shutil.move(copy.bundle, tmp_path / "elsewhere")
    for out in (copy.bundle, elsewhere):
        assert rules(packager.build(copy.root, out=out, camera_ready=True).findings) == ["usage.out"]
