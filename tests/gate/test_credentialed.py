"""The second bundle: one asset's rows return, and nothing else does."""

import json
import shutil
import zipfile

import pytest

import packager
from examples.generators.invented import EXAMPLES
from packager.export.request import Request
from packager.export.run import export_bundle
from packager.hosts.physionet import NAME
from packager.runtime.failures import reported
from packager.runtime.options import Options
from tests.export.conftest import _in_this_process  # noqa: F401
from tests.export.exporting import assert_sealed, offline
from tests.support import AUTHOR, Workspace, asset, digests, rules

NOTE = "Tide was low and the surveyor logged nine grey stones by the old pier before the fog came in from the west."
ROWS = [
    {"id": "SV7340021", "origin": "survey", "note": NOTE, "scan": "scans/one.txt", "grade": 3},
    {"id": "HB5512907", "origin": "harbour", "note": "Quiet.", "scan": "scans/two.txt", "grade": 1},
    {"id": "OP5120931", "origin": "open", "note": "Calm.", "scan": "scans/three.txt", "grade": 2},
]


def rule(origin, **keys):
    return {"files": ["data/rows.jsonl"], "where": {"column": "origin", "in": [origin]}, **keys}


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("both"))
    workspace.write("data/rows.jsonl", "".join(json.dumps(row) + "\n" for row in ROWS))
    for row in ROWS:
        workspace.write(f"data/{row['scan']}", f"Sheet of the {row['origin']} team.")
    workspace.write("data/fieldbook/day-one.txt", NOTE)
    workspace.write("data/labels/own boxes.csv", "id,x\nSV7340021,4\n")
    survey = asset(
        paths=["data/fieldbook/"],
        credentialed_paths=["data/labels/"],
        rows=[rule("survey", file_columns=["scan"])],
        columns=[{"files": ["data/rows.jsonl"], "names": ["grade"]}],
        identifiers=["id"],
        texts=["note"],
    )
    workspace.edit(
        "restricted_assets", assets=[survey, asset(id="harbour", rows=[rule("harbour")], identifiers=["id"])]
    )
    assert packager.build(workspace.root).errors == ()
    assert packager.build(workspace.root, credentialed="survey").errors == ()
    return workspace


@pytest.fixture
def workspace(both, tmp_path):
    workspace = Workspace(tmp_path / "project")
    shutil.copytree(both.root, workspace.root, dirs_exist_ok=True)
    return workspace


def second(workspace):
    return workspace.bundle.with_name("pebble-count-credentialed-survey")


def export(workspace, target, out, credentialed="survey", **keys):
    request, options = Request(target, out, **keys), Options(jobs=1, credentialed=credentialed)
    return reported(lambda: export_bundle(second(workspace), workspace.root, request, options))


def test_rows_columns_and_labels_return_and_upstream_files_do_not(both, tmp_path):
    rows = [json.loads(line) for line in (second(both) / "data/rows.jsonl").read_text().splitlines()]
    assert rows == [ROWS[0], ROWS[2]]
    public, private = digests(both.bundle), digests(second(both))
    assert {path for path in private.keys() - public.keys() if path.startswith("data/")} == {
        "data/labels/own boxes.csv"
    }
    assert not {"data/scans/one.txt", "data/fieldbook/day-one.txt"} & private.keys()
    assert (second(both) / "README.md").read_text("utf-8").startswith("**Credentialed bundle")
    program = "import datasets, sys; print(datasets.load_dataset(sys.argv[1], 'data_rows', split='train').num_rows)"
    assert offline(program, tmp_path / "home", second(both)) == 2


def test_it_is_refused_without_its_own_option_even_packed_or_with_the_notice_gone(workspace, tmp_path):
    bundle = second(workspace)
    assert packager.check(bundle, project=workspace.root, credentialed="survey").ok
    assert not packager.check(workspace.bundle, project=workspace.root, credentialed="survey").ok
    workspace.edit("policy", waivers=[{"rule": "restricted.credentialed", "path": "README.md", "reason": "Fine."}])
    for credentialed in ("", "harbour"):
        errors = packager.check(bundle, project=workspace.root, credentialed=credentialed).errors
        assert ("restricted.credentialed", "README.md") in {(item.rule, item.path) for item in errors}
    (bundle / "README.md").write_text("# Pebbles\n")
    packed = shutil.make_archive(tmp_path / "packed", "zip", bundle)
    assert rules(packager.scan(packed, generic_only=True).errors) == ["restricted.credentialed"]


def test_other_assets_upstream_copies_and_names_are_still_found(workspace):
    workspace.write("docs/note.md", f"Case HB5512907 and SV7340021, read by {AUTHOR}.\n")
    workspace.write("docs/copy.txt", NOTE)
    found = {(item.rule, item.match) for item in packager.build(workspace.root, credentialed="survey").errors}
    assert {rule for rule, _ in found} == {"restricted.identifier", "restricted.copy", "identity.name"}
    assert {match for rule, match in found if rule == "restricted.identifier"} == {"HB5512907"}


def test_wrong_calls_leave_the_public_bundle_alone(workspace, tmp_path):
    moved = shutil.copytree(workspace.bundle, tmp_path / "moved")
    before = digests(moved)
    for out in (workspace.bundle, moved, moved / "inside"):
        assert packager.build(workspace.root, out=out, credentialed="survey").exit_code == 2
    assert "Did you mean `survey`" in packager.build(workspace.root, credentialed="survy").errors[0].message
    for target in ("huggingface", "openreview", "sample", "zip"):
        assert export(workspace, target, tmp_path / "out").exit_code == 2
    assert "restricted.credentialed" in rules(export(workspace, "zenodo", tmp_path / "out", "").errors)
    assert digests(moved) == digests(workspace.bundle) == before and not (tmp_path / "out").exists()


def test_labels_that_include_does_not_name_are_an_error(workspace):
    workspace.edit("policy", include=["docs/", "data/rows.jsonl"])
    (error,) = packager.build(workspace.root, credentialed="survey").errors
    assert "credentialed_paths" in error.location


def test_upstream_files_among_the_labels_stay_out(workspace):
    for path in ("data/labels/upstream/sheet.txt", "data/labels/one.raw", "data/fieldbook/ours.csv"):
        workspace.write(path, f"The content of {path[::-1]}.")
    paths = ["data/fieldbook/", "data/labels/upstream/", "*.raw"]
    survey = asset(paths=paths, credentialed_paths=["data/labels/", "/data/fieldbook/*.csv"])
    workspace.edit("restricted_assets", assets=[survey])
    shutil.rmtree(workspace.root / "release")
    assert packager.build(workspace.root, credentialed="survey").errors == ()
    shipped = {path for path in digests(second(workspace)) if path.startswith(("data/labels/", "data/fieldbook/"))}
    assert shipped == {"data/labels/own boxes.csv", "data/fieldbook/ours.csv"}


def test_the_export_for_physionet_has_only_names_that_it_takes_and_unpacks_whole(workspace, tmp_path):
    out = tmp_path / "physionet"
    assert export(workspace, "physionet", out).errors == ()
    assert export(workspace, "physionet", out).errors == (), "an unchanged export is replaced"
    assert all(NAME.fullmatch(path.name) for path in out.rglob("*"))
    assert sorted(path.name for path in out.iterdir()) == ["PROJECT_TEXT.md", "README.md", "bundle", "unpack-here.zip"]
    text = (out / "PROJECT_TEXT.md").read_text("utf-8")
    assert "- TODO: describe data/labels/, which only this bundle holds.\n\n## Usage notes\n\nTesting the tools" in text
    assert "forbids passing this bundle on" in (out / "bundle/README.md").read_text("utf-8")
    with zipfile.ZipFile(out / "unpack-here.zip") as archive:
        archive.extractall(out)
    assert_sealed(out / "bundle")
    assert export(workspace, "physionet", out).exit_code == 2, "a changed one is not"


@pytest.mark.parametrize(("name", "label"), [("cxr-lt", "labels/gold.csv"), ("lunguage", "private/reports.jsonl")])
def test_the_examples_have_a_credentialed_bundle(tmp_path, name, label):
    root = shutil.copytree(EXAMPLES / name, tmp_path / name, ignore=shutil.ignore_patterns("release", ".packager"))
    assert packager.build(root, out=tmp_path / "out", credentialed=name).errors == ()
    assert (tmp_path / "out" / label).read_bytes() == (root / label).read_bytes()


def test_the_root_example_gives_one_assets_rows_back_and_no_withheld_file(tmp_path):
    for folder in ("registries", "examples/curatebench"):
        shutil.copytree(EXAMPLES.parent / folder, tmp_path / folder)
    assert packager.build(tmp_path, out=tmp_path / "out", credentialed="mimic-cxr").errors == ()
    (table,) = (tmp_path / "out").glob("eval/*/spot_check_rows.csv")
    assert table.read_text("utf-8").count(",mimic-cxr,") == 18
    assert not [path for path in digests(tmp_path / "out") if "/rows/" in path or "overlays/" in path]
