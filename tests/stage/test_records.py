"""Rows anywhere in a JSON document, through `records`."""

import gzip
import json
import random
from functools import partial

import pytest

from packager.core.selectors import steps_of, written
from packager.findings import Severity, UsageError
from packager.gate.tables import table_findings
from packager.preview import preview
from packager.runtime.options import Options
from packager.runtime.workers import Workers
from packager.stage import row_filter
from packager.tables import open_table, outline_json
from tests.stage.staging import SURVEY, stage
from tests.support import rules

OPEN, SECRET = {"id": "a", "origin": "open"}, {"id": "b", "origin": "survey"}
COCO = {
    "info": {"year": 2026, "url": "a", "id": 1},
    "license": {"url": "b"},
    "images": [{"id": 1, "origin": "open", "width": 4}, {"id": 2, "origin": "survey", "width": 4}],
    "annotations": [{"id": 1, "image_id": 2, "area": 3}, {"id": 2, "image_id": 1, "area": 5}],
    "categories": [{"id": 1, "name": "round", "parent": "stone"}, {"id": 2, "name": "flat", "parent": "stone"}],
}


def staged(workspace, document, rows=(), columns=(), name="a.json"):
    files = {"files": [f"data/t/{name}"]}
    workspace.restrict(rows=[files | rule for rule in rows], columns=[files | rule for rule in columns])
    return stage(workspace, {name: document if isinstance(document, str | bytes) else json.dumps(document)})


def at(*records, where=SURVEY):
    return {"records": list(records), "where": where}


@pytest.mark.parametrize(
    ("path", "wrap"),
    [
        ("$.*", lambda rows: {"info": {"year": 1}, "n": 2, "classes": ["x"], "train": rows, "val": [], "test": rows}),
        ("$.Images[*]", lambda rows: {"images": rows, "version": 1.5}),
        ("$", lambda rows: {row["id"]: row for row in rows}),
        ("$.*", lambda rows: {"train": {row["id"]: row for row in rows}}),
        ("$.data[*].qas", lambda rows: {"data": [{"title": "t", "qas": rows}, {"qas": []}, {"title": "u"}]}),
        ("$[*]['the rows']", lambda rows: [{"the rows": rows}, {"the rows": rows[::-1]}]),
        ("$.runs[0]", lambda rows: {"runs": [rows, 7]}),
    ],
)
def test_the_rows_go_and_the_rest_stays(workspace, path, wrap):
    result = staged(workspace, json.dumps(wrap([SECRET, OPEN]), indent=2), [at(path)])
    assert result.file("a.json").read_text() == json.dumps(wrap([OPEN]), indent=2)
    assert result.recheck() == []
    result.file("a.json").write_text(json.dumps(wrap([OPEN, SECRET])))
    assert rules(result.recheck()) == ["policy.restricted_row"]


def test_json_lines_are_an_array_of_their_lines(workspace):
    def lines(rows):
        return (json.dumps({"context": "c", "qas": rows}) + "\r\n") * 2

    result = staged(workspace, gzip.compress(lines([OPEN, SECRET]).encode()), [at("$[*].qas")], name="a.jsonl.gz")
    assert gzip.decompress(result.file("a.jsonl.gz").read_bytes()).decode() == lines([OPEN])


def test_keys_and_bare_values_are_columns(workspace):
    where = {"any": [{"column": "$key", "in": ["q2"]}, {"column": "$value", "matches": "survey"}]}
    result = staged(workspace, '{"q1": 1.10, "q2": "no", "q3": ["survey"], "q2": 0, "q4": "é"}', [at("$", where=where)])
    assert result.file("a.json").read_text("utf-8") == '{"q1": 1.10, "q4": "é"}'


def test_a_column_goes_only_at_its_own_records(workspace):
    result = staged(workspace, COCO, columns=[{"records": ["$.annotations"], "names": ["id"]}])
    boxes = [{"image_id": 2, "area": 3}, {"image_id": 1, "area": 5}]
    assert json.loads(result.file("a.json").read_bytes()) == COCO | {"annotations": boxes}
    assert [item for item in result.recheck() if item.severity is Severity.ERROR] == []


@pytest.mark.parametrize("seed", range(6))
def test_rules_at_several_depths_agree_with_plain_python(workspace, monkeypatch, seed):
    rng = random.Random(seed)

    def row(**more):
        origin = rng.choice(["open", "open", "survey"])
        return {"n": rng.random() * 1e9, "origin": origin, "note": rng.choice(['}],"', "é\\", ""]), **more}

    data = [row(qas=[row() for _ in range(rng.randrange(4))]) for _ in range(12)]
    data += [row(qas=[row(origin="survey")], origin="survey")]
    keyed = {f'k"{number}': row() for number in range(9)}
    layout = rng.choice([{}, {"indent": 1}, {"separators": (",", ":"), "ensure_ascii": False}])
    monkeypatch.setattr(row_filter, "open_table", partial(open_table, block_bytes=rng.choice([1, 7, 300, 9000])))
    text = json.dumps({"version": 12345.678, "data": data, "keyed": keyed}, **layout)
    removing = [{"records": ["$.data"], "names": ["note"]}, {"records": ["$.data[*].qas"], "names": ["n"]}]
    result = staged(workspace, text, [at("$.data", "$.keyed"), at("$.data[*].qas")], removing)

    def kept(rows, gone):
        return [{key: value for key, value in own.items() if key != gone} for own in rows if own["origin"] == "open"]

    left = [own | {"qas": kept(own["qas"], "n")} for own in kept(data, "note")]
    keys = {key: own for key, own in keyed.items() if own["origin"] == "open"}
    assert json.loads(result.file("a.json").read_bytes()) == {"version": 12345.678, "data": left, "keyed": keys}
    (stats,) = result.staged.table_stats
    assert stats.rows_in == len(keyed) + sum(1 + len(own["qas"]) for own in data)
    assert stats.kept == len(keys) + sum(1 + len(own["qas"]) for own in left)
    assert result.recheck() == []


@pytest.mark.parametrize(
    ("document", "records", "rule", "advice"),
    [
        ({"train": [OPEN], "test": [SECRET]}, [], "policy.unmatched_records", '["$.*"]'),
        ({"train": [OPEN], "test": [SECRET]}, ["$.trian"], "policy.unmatched_records", '["$.*"]'),
        ({"train": [OPEN], "test": [SECRET]}, ["$.*", "$.val"], "policy.unmatched_records", '["$.*"]'),
        ({"train": [OPEN], "test": [SECRET]}, ["$"], "policy.unmatched_column", '["$.*"]'),
        ({"a": OPEN, "b": SECRET}, [], "policy.unmatched_records", '["$"]'),
        ({"a": OPEN, "b": SECRET}, ["$.*"], "policy.unmatched_records", '["$"]'),
        (COCO, [], "policy.unmatched_records", '["$.images"]'),
        ({"data": [{"qas": [OPEN, SECRET]}]}, [], "policy.unmatched_records", '["$.data[*].qas"]'),
        ({"id": ["a", "b"], "origin": ["open", "survey"]}, [], "policy.unmatched_records", 'orient="records"'),
        ({"train": [SECRET], "test": json.dumps([SECRET])}, ["$.*"], "policy.unfilterable_format", "as an array"),
        ('{"train": [{"origin": "survey"}], "test": [', ["$.*"], "policy.unparsable_row", "cut off"),
        ('{"train": [{"origin": "survey"}] "test": []}', ["$.*"], "policy.unparsable_row", "comma"),
        ('{"train": [{"origin": "survey"}]} {}', ["$.*"], "policy.unparsable_row", "follows the end"),
    ],
)
def test_a_rule_that_misses_the_rows_says_what_to_do(workspace, document, records, rule, advice):
    result = staged(workspace, document, [at(*records)])
    assert result.errors == [rule]
    assert advice in result.only(rule).message + result.only(rule).remedy


@pytest.mark.parametrize(
    ("rest", "place"),
    [
        ({"test": [SECRET]}, "$.test"),
        ({"more": {"x": SECRET}}, "$.more"),
        ({"a b": [{"c": [SECRET]}]}, "$['a b'][*].c"),
    ],
)
def test_rows_like_the_rules_own_that_no_path_reaches_are_an_error(workspace, rest, place):
    (found,) = staged(workspace, {"train": [OPEN, SECRET], **rest}, [at("$.train")]).recheck()
    assert (found.rule, found.severity, found.match) == ("coverage.unreached_rows", Severity.ERROR, place)
    assert rules(preview(workspace.root, None, Options(jobs=1)).errors) == [found.rule]
    workspace.edit("policy", waivers=[{"rule": found.rule, "path": found.path, "reason": "They are public."}])
    assert preview(workspace.root, None, Options(jobs=1)).ok


@pytest.mark.parametrize("document", [[OPEN, SECRET], {"a": OPEN, "b": SECRET}, {"train": [OPEN], "b": SECRET}])
def test_may_be_empty_does_not_let_rows_past_a_wrong_path(workspace, document):
    result = staged(workspace, document, [at("$.*") | {"may_be_empty": True}])
    assert [(item.rule, item.severity) for item in result.recheck()] == [("coverage.unreached_rows", Severity.ERROR)]


def test_a_key_that_loses_all_its_rows_is_told(workspace):
    result = staged(workspace, {"s1": [SECRET, OPEN], "s2": [SECRET] * 2, "s3": [OPEN], "s4": [SECRET]}, [at("$.*")])
    assert (result.only("policy.emptied_records").location, result.only("policy.emptied_records").count) == ("$.s2", 2)
    result = stage(workspace, {}, {"column": "$value.origin", "in": ["survey"]}, records=["$"])
    assert json.loads(result.file("a.json").read_bytes()) == {"s3": [OPEN]}


def test_a_column_rule_does_not_reach_rows_for_a_row_rule(workspace):
    document = {"train": [OPEN, SECRET], "test": [SECRET]}
    (found,) = staged(workspace, document, [at("$.train")], [{"records": ["$.*"], "names": ["id"]}]).recheck()
    assert (found.severity, found.match) == (Severity.ERROR, "$.test")


def test_rows_that_refer_to_filtered_ones_are_an_error_and_other_rows_a_warning(workspace):
    error, warning = staged(workspace, COCO, [at("$.images", where={"column": "id", "in": [2]})]).recheck()
    assert (error.severity, error.match) == (Severity.ERROR, "$.annotations")
    assert "{column: image_id, in_withheld: " in error.remedy
    assert warning.severity is Severity.WARNING and "`$.categories`" in warning.message


def test_a_bundle_whose_document_has_another_layout_does_not_pass(workspace):
    result = staged(
        workspace, {"test": {"q1": "yes", "q2": "no"}}, [at("$.test", where={"column": "$key", "in": ["q2"]})]
    )
    result.file("a.json").write_text('{"q1": "yes", "q2": "no"}')
    found = table_findings(result.project, result.folder, ["data/t/a.json"], Workers())
    assert [(item.rule, item.severity) for item in found] == [("coverage.unreached_rows", Severity.ERROR)]


def test_a_document_may_be_longer_than_a_row_may_be(workspace, monkeypatch):
    workspace.edit("policy", limits={"line_bytes": 400})
    monkeypatch.setattr(row_filter, "open_table", partial(open_table, block_bytes=64))
    rest = {"meta": {"sizes": list(range(500))}}
    assert staged(workspace, {"rows": [OPEN, SECRET] * 99, **rest}, [at("$.rows")]).errors == []
    assert staged(workspace, {"rows": [SECRET | rest]}, [at("$.rows")]).errors == ["coverage.table_limit"]


def test_an_outline_takes_one_id_for_all(tmp_path):
    keyed = {f"id{number}": {"text": "t", "qas": [{"q": 1}, {"q": 2}]} for number in range(70)}
    (tmp_path / "a.json").write_text(json.dumps({"info": {"year": 1}, "splits": {"dev": keyed}}))
    outlines = outline_json(tmp_path / "a.json", "a.json")
    assert outlines == {"$.splits.dev": (70, ("text", "qas")), "$.splits.dev[*].qas": (140, ("q",))}


def test_a_path_is_written_as_it_is_read(workspace):
    for steps in [(), (None,), ("a.b", None, "it's", 3), ("  ", None)]:
        assert steps_of(written(steps)) == steps
    for path in ("images", "$..qas", "$.data[?(@.a)]", "$.data[", "$.a[1:2]"):
        workspace.restrict(rows=[{"files": ["data/"], **at(path)}])
        with pytest.raises(UsageError, match="no path to rows"):
            workspace.load()


def test_a_nested_key_is_tested_and_removed_inside_a_string_of_json(workspace):
    metas = [{"site": "open", "mrn": 1}, json.dumps({"site": "open", "mrn": 2}), json.dumps({"site": "survey"})]
    table = "".join(json.dumps({"meta": meta}) + "\n" for meta in metas)
    result = stage(workspace, {"a.jsonl": table}, {"column": "meta.site", "in": ["survey"]}, ["meta.mrn"])
    assert result.rows("a.jsonl") == [{"meta": {"site": "open"}}, {"meta": '{"site": "open"}'}]
    assert result.recheck() == []


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("a.jsonl", """{"meta": {"mrn": 1}}\n{"meta": "{'mrn': 2}"}\n"""),
        ("a.csv", 'id,meta,meta.mrn\n1,"{""a"": 0, ""MRN"": 2}",2\n'),
    ],
)
def test_a_removed_key_that_is_left_in_a_text_fails_the_gate(workspace, name, table):
    (found,) = stage(workspace, {name: table}, remove=["meta.mrn"]).recheck()
    assert found.rule == "policy.restricted_column" and "inside the text of `meta`" in found.message


@pytest.mark.parametrize(
    ("listed", "cell"),
    [(1001, "1,001"), (1001, "1\u202f001"), (1001, "1.001"), ("1,001", "1001"), (1234567, "1.234.567")],
)
def test_a_number_matches_with_its_thousands_set_off(workspace, listed, cell):
    assert stage(workspace, {"a.csv": f"id;n\na;{cell}\nb;1\n"}, {"column": "n", "in": [listed]}).ids("a.csv") == "b"


@pytest.mark.parametrize(
    ("line", "kept"),
    [("s1, s2", "c d e"), ("s1;s2  # two", "c d e"), ("['s1', 's2']", "c d e"), ("s1 s2", "c d e"),
     ('"s1, s2"', "a b c d e"), ("1,001", "a b c e"), ("Doe, Jane", "a b c d")],
)  # fmt: skip
def test_a_line_of_a_list_may_hold_several_values(workspace, line, kept):
    workspace.write("ids.txt", f"s0\n{line}\n")
    table = 'id,n\nz,s0\na,s1\nb,s2\nc,1\nd,1001\ne,"Doe, Jane"\n'
    assert stage(workspace, {"a.csv": table}, {"column": "n", "in_file": "ids.txt"}).ids("a.csv") == kept
