"""Rows and files that go with withheld rows: `in_withheld` and `file_columns`."""

import json
import shutil
import zipfile

import pytest

import packager
from packager.core import layout
from packager.core.hashing import entry_of
from packager.core.listing import listing
from packager.findings import Severity, UsageError
from packager.gate.policy import path_findings
from packager.gate.tables import table_findings
from packager.gate.withheld_names import typed_path_findings
from packager.manifest.checksums import seal
from packager.plan import make_plan
from packager.runtime.workers import Workers
from packager.stage import stage_payload
from packager.stage.following import followed_plan
from tests.stage.staging import SURVEY, Result
from tests.support import digests, rules

CASES = {"files": ["data/t/cases.csv"], "where": SURVEY}
TABLES = {
    "cases.csv": "id,origin\nS1,open\nS2,survey\n7,\n",
    "boxes.jsonl": '{"id": 1, "case": "s1"}\n{"id": 2, "case": " s2"}\n{"id": 3, "case": 7.0}\n{"id": 4}\n',
    "votes.csv": 'id,boxes\na,[1]\nb,"[1, 2]"\nc,[4]\nd,[9]\n',
}


def following(table, column, source, key="id", **more):
    link = {"files": [f"data/t/{source}"], "column": key, **more}
    return {"files": [f"data/t/{table}"], "where": {"column": column, "in_withheld": link}}


CHAIN = [following("votes.csv", "boxes", "boxes.jsonl"), following("boxes.jsonl", "case", "cases.csv"), CASES]


def planned(workspace, tables, rows, **keys):
    for name, data in tables.items():
        workspace.write(f"data/t/{name}", data)
    workspace.restrict(rows=rows, **keys)
    return followed_plan(workspace.load(), make_plan, Workers())


def staged(workspace, tables, rows, **keys):
    project, plan = planned(workspace, tables, rows, **keys)
    folder = workspace.root / "release/staged"
    return Result(project, folder, stage_payload(project, plan, folder, Workers()))


def test_a_chain_is_followed_in_any_order_and_checked_again(workspace):
    result = staged(workspace, TABLES, CHAIN)
    assert [result.ids(name) for name in TABLES] == ["S1", "1", "a d"]
    assert result.recheck() == []
    result.file("votes.csv").write_text(TABLES["votes.csv"])
    assert [(item.rule, item.count) for item in result.recheck()] == [("policy.restricted_row", 2)]


def test_without_the_source_the_link_is_not_taken_for_checked(workspace):
    result = staged(workspace, TABLES, CHAIN)
    (workspace.root / "data/t/cases.csv").unlink()
    project, _ = followed_plan(workspace.load(), make_plan, Workers())
    for without_data, severity in ((False, Severity.ERROR), (True, Severity.WARNING)):
        found = table_findings(project, result.folder, ["data/t/votes.csv"], Workers(), without_data=without_data)
        assert [(item.rule, item.severity) for item in found] == [("coverage.value_list", severity)]


def test_every_row_of_a_withheld_document_counts(workspace):
    tables = {"private.json": '{"S2": "yes"}', "boxes.jsonl": TABLES["boxes.jsonl"]}
    rule = following("boxes.jsonl", "case", "private.json", "$key", records=["$"])
    assert staged(workspace, tables, [rule], paths=["private.json"]).ids("boxes.jsonl") == "1 3"


def test_rows_inside_a_withheld_row_are_followed(workspace):
    data = [{"origin": origin, "qas": [{"id": f"q-{origin}"}]} for origin in ("open", "survey")]
    tables = {"a.json": json.dumps({"data": data}), "b.json": '{"q-open": "x", "q-survey": "y"}'}
    answers = following("b.json", "$key", "a.json", records=["$.data[*].qas"]) | {"records": ["$"]}
    result = staged(workspace, tables, [{"files": ["a.json"], "records": ["$.data"], "where": SURVEY}, answers])
    assert result.file("b.json").read_text() == '{"q-open": "x"}'


@pytest.mark.parametrize(
    "rows",
    [
        [following("cases.csv", "id", "votes.csv"), *CHAIN],
        [CASES, following("*.csv", "id", "cases.csv")],
    ],
)
def test_a_cycle_is_a_registry_error(workspace, rows):
    with pytest.raises(UsageError) as raised:
        planned(workspace, TABLES, rows)
    assert rules(raised.value.findings) == ["registry.cycle"]


@pytest.mark.parametrize(
    ("rule", "expected", "words"),
    [
        (following("boxes.jsonl", "case", "case.csv") | {"may_be_empty": True}, "policy.linked_rows", "cases.csv`?"),
        (following("boxes.jsonl", "case", "cases.csv", "idd"), "policy.linked_rows", "Did you mean `id`"),
        (following("boxes.jsonl", "case", "votes.csv"), "policy.linked_rows", "No rule withholds"),
        (following("boxes.jsonl", "id", "cases.csv"), "policy.unmatched_value", "Those have `7`, `s2`"),
    ],
)
def test_a_link_that_leads_nowhere_is_a_mistake(workspace, rule, expected, words):
    result = staged(workspace, TABLES, [CASES, rule])
    assert result.errors == [expected]
    assert words in result.only(expected).message


def test_a_table_that_spells_the_ids_otherwise_is_named(workspace):
    tables = TABLES | {"other.jsonl": '{"case": "case-S2"}\n'}
    result = staged(workspace, tables, [CASES, following("*.jsonl", "case", "cases.csv")])
    assert result.only("policy.unlinked_table").path == "data/t/other.jsonl"


def naming(workspace, withheld, kept, files):
    for path in files:
        workspace.write(path, path)
    rows = [{"origin": "survey", "file": name} for name in withheld] + [{"origin": "open", "file": n} for n in kept]
    rule = {"files": ["data/t/a.json"], "where": SURVEY, "file_columns": ["file"]}
    return planned(workspace, {"a.json": json.dumps(rows)}, [rule])


@pytest.mark.parametrize(
    ("cell", "gone", "staying"),
    [
        ("1.png", ["data/t/1.png"], ["data/t/other/1.png"]),
        (["s1/0.png", "s1/1.png"], ["data/t/images/s1/0.png", "data/t/images/s1/1.png"], ["data/t/images/s2/0.png"]),
        ("['a.png', 'b.png']", ["data/t/a.png", "data/t/b.png"], []),
        ("x/a.png;x/b.png", ["data/t/x/a.png", "data/t/x/b.png"], []),
        ("a, b.png", ["data/t/a, b.png"], ["data/t/b.png"]),
        ("1.jpg", ["data/train2017/1.jpg"], ["data/t/1.png"]),
        ("docs/1.png", ["docs/1.png"], []),
        ("../1.png", ["data/1.png"], []),
        (".\\Images\\É 1.PNG", ["data/t/images/é 1.png"], []),
        ("https://example.org/set/a%20b.png?size=2", ["data/t/a b.png"], []),
        ("/mnt/disk/images/s1/0.png", ["data/t/images/s1/0.png"], ["data/t/images/s2/0.png"]),
        ("s1/0.dcm", ["data/t/png/s1/0.png"], ["data/t/png/s2/0.png"]),
        ("00017", ["data/t/00017.png", "data/t/00017.txt"], ["data/t/000170.png"]),
        ("series/4", ["data/t/series/4/a.dcm", "data/t/series/4/b/c.dcm"], ["data/t/series/40/a.dcm"]),
    ],
)
def test_the_files_that_a_withheld_row_names_are_withheld(workspace, cell, gone, staying):
    _, plan = naming(workspace, [cell], ["s2/0.png"], [*gone, *staying])
    assert [entry.path for entry in plan.withheld] == sorted(gone)
    assert plan.findings == ()


@pytest.mark.parametrize(
    ("withheld", "kept", "gone", "rule", "severity"),
    [
        (["a/1.png"], ["a/1.png"], ["a/1.png"], "policy.named_file", Severity.WARNING),
        (["1.png"], [], ["a/1.png", "b/1.png"], "policy.named_file", Severity.WARNING),
        (["a/1.png", "c/1.png"], ["b/1.png"], ["a/1.png"], "policy.unmatched_files", Severity.WARNING),
        (["c/1.png"], ["b/1.png"], [], "policy.unmatched_files", Severity.ERROR),
        ([None, "."], [], [], "policy.unmatched_files", Severity.ERROR),
    ],
)
def test_a_name_that_does_not_fit_one_file_is_told(workspace, withheld, kept, gone, rule, severity):
    _, plan = naming(workspace, withheld, kept, ["data/t/a/1.png", "data/t/b/1.png"])
    assert [entry.path.removeprefix("data/t/") for entry in plan.withheld] == gone
    assert [(item.rule, item.severity) for item in plan.findings] == [(rule, severity)]


def test_the_gate_refuses_a_named_file_even_if_the_source_lacks_it(workspace, tmp_path):
    project, _ = naming(workspace, ["1.png", "2.png"], [], ["data/t/1.png"])
    for name in ("1.png", "2.png", "3.png"):
        workspace.write(tmp_path / "bundle/data/t" / name, "other bytes")
    found = path_findings(project, listing(tmp_path / "bundle"), ())
    assert [(item.rule, item.path[-5:]) for item in found] == [("policy.restricted_path", f"{n}.png") for n in "12"]


def test_the_rows_of_a_named_table_are_followed_too(workspace):
    tables = {"a.csv": "origin,file\nsurvey,cases.csv\nopen,none\n", **TABLES}
    first = {"files": ["a.csv"], "where": SURVEY, "file_columns": ["file"]}
    result = staged(workspace, tables, [first, following("boxes.jsonl", "case", "cases.csv")])
    assert result.rows("boxes.jsonl") == []


def resealed(bundle):
    paths = sorted(digests(bundle).keys() - {layout.MANIFEST, layout.CHECKSUMS})
    seal(bundle, "pebble-count", "1.0.0", [entry_of(path, (bundle / path).read_bytes()) for path in paths])
    return bundle


def test_a_build_follows_each_change_and_the_gate_knows_what_was_followed(workspace, tmp_path):
    def build(restricted):
        origins = {f"case-{n}x7041": "survey" if n in restricted else "open" for n in range(3)}
        cases = {key: {"origin": origin, "scan": f"{key[5]}.txt"} for key, origin in origins.items()}
        workspace.write("data/t/cases.json", json.dumps(cases))
        return packager.build(workspace.root, jobs=1)

    scores = "case,score\n" + "".join(f"case-{n}x7041,{n}\n" for n in range(3))
    first = {"files": ["cases.json"], "records": ["$"], "where": SURVEY, "file_columns": ["scan"]}
    workspace.write("data/t/scores.csv", scores)
    workspace.restrict(rows=[first, following("scores.csv", "case", "cases.json", "$key")])
    for n in range(2):
        workspace.write(f"data/t/scans/{n}.txt", f"Scan number {n}, as invented.")
    for restricted, kept in (({0, 2}, 1), ({1, 2}, 0)):
        assert rules(build(restricted).findings) == ["policy.unmatched_files"]
        assert (workspace.bundle / "data/t/scores.csv").read_text() == f"case,score\ncase-{kept}x7041,{kept}\n"
        assert [file.name for file in (workspace.bundle / "data/t/scans").iterdir()] == [f"{kept}.txt"]

    copy = shutil.copytree(workspace.bundle, tmp_path / "copy")
    (copy / "data/t/scores.csv").write_text(scores)
    (copy / "docs/hard.md").write_text("See case-1x7041.")
    shutil.copy(workspace.root / "data/t/scans/1.txt", copy / "docs/example.txt")
    with zipfile.ZipFile(copy / "docs/more.zip", "w") as archive:
        archive.writestr("scans/2.txt", "The source has this scan nowhere.")
    errors = packager.check(resealed(copy), project=workspace.root, jobs=1).errors
    assert {(item.rule, item.path) for item in errors} >= {
        ("policy.restricted_row", "data/t/scores.csv"),
        ("restricted.identifier", "docs/hard.md"),
        ("restricted.copy", "docs/example.txt"),
        ("policy.restricted_path", "docs/more.zip!/scans/2.txt"),
    }


@pytest.mark.parametrize(
    ("purpose", "errors"),
    [
        ("Training on vault/train.csv.", 1),
        ("The rows of `train.csv`", 1),
        ("All of ./vault/", 1),
        ("From ../outside/notes", 1),
        ("Checks vault/shore pairs of data/counts.csv, as https://example.org/vault/a.csv says.", 0),
    ],
)
def test_a_withheld_path_in_a_sentence_that_ships_is_an_error(workspace, purpose, errors):
    workspace.write("vault/train.csv", "id\n1\n")
    workspace.write("../outside/notes/a.txt", "a")
    workspace.restrict(paths=["vault/"], reference=["../outside"])
    split = {"id": "a", "role": "train", "purpose": purpose, "files": ["vault/train.csv"], "sources": ["survey"]}
    workspace.edit("splits", splits=[split])
    found = list(typed_path_findings(workspace.load()))
    assert [(item.path, item.severity) for item in found] == [("registries/splits.yaml", Severity.ERROR)] * errors
