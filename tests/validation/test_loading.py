"""Files that validate and cannot load, and values that change on loading."""

import bz2
import gzip
import json

import pytest

from packager.runtime.workers.pool import ProcessWorkers
from tests.validation.datasets import CSV, JSON, JSONL, jsonl, make_field, only, parquet, png, said, zipped

TAG = {"tag": "sc:Text"}
ROWS = [{"tag": "ash"}, {"tag": "oak"}]
LINES = "tag\nash\noak\n"

# The file, its content, its columns, its media type; our rule, and words of our cause or fix.
UNLOADABLE = {
    "charset": ("t.csv", LINES, TAG, "text/csv; charset=utf-8", "format", "`text/csv`"),
    "semicolons": ("t.csv", "tag;n\nash;1\n", TAG, None, "format", "separated by `;`"),
    "tabs": ("t.csv", "tag\tn\nash\t1\n", TAG, None, "format", "text/tab-separated-values"),
    "title": ("t.csv", "Trees of 2026\n\ntag,n,m\nash,1,2\noak,2,3\n", TAG, None, "format", "first line"),
    "latin-1": ("t.csv", b"tag\n\xe9rable\n", TAG, None, "format", "UTF-8"),
    "zero bytes": ("t.csv", b"", TAG, None, "format", "no rows"),
    "text/tsv": ("t.tsv", LINES, TAG, "text/tsv", "format", "text/tab-separated-values"),
    "jsonl": ("t.jsonl", jsonl(ROWS), TAG, "application/jsonl", "format", JSONL),
    "ndjson": ("t.jsonl", jsonl(ROWS), TAG, "application/x-ndjson", "format", JSONL),
    "x-jsonlines": ("t.jsonl", jsonl(ROWS), TAG, "application/x-jsonlines", "format", JSONL),
    "lines as json": ("t.json", jsonl(ROWS), {"$.tag": "sc:Text"}, None, "format", JSONL),
    "path into lines": ("t.jsonl", jsonl(ROWS), {"$.tag": "sc:Text"}, None, "extract", "only by `column`"),
    "lines with a mark": ("t.jsonl", "\ufeff" + jsonl(ROWS), TAG, None, "format", "byte order mark"),
    "column of json": ("t.json", json.dumps(ROWS), TAG, None, "extract", "only by `jsonPath`"),
    "object as text": ("t.json", '[{"tag": {"a": 1}}]', {"$[*].tag": "sc:Text"}, None, "type", "objects"),
    "parquet": ("t.parquet", parquet(ROWS), TAG, "application/vnd.apache.parquet", "format", "application/x-parquet"),
    "damaged parquet": ("t.parquet", parquet(ROWS)[:-9], TAG, None, "format", "cannot be read"),
    "gzip alone": ("t.csv.gz", gzip.compress(LINES.encode()), TAG, "application/gzip", "format", "`text/csv`"),
    "cut gzip": ("t.csv.gz", gzip.compress(LINES.encode())[:-9], TAG, None, "format", "cannot be read"),
    "bz2": ("t.csv.bz2", bz2.compress(LINES.encode()), TAG, CSV, "format", "bz2"),
    "excel": ("t.xlsx", zipped({"xl/workbook.xml": "<a/>"}), TAG, "application/vnd.ms-excel", "format", "Convert"),
    "stata": ("t.dta", b"<stata_dta>", TAG, "application/x-stata", "format", "Convert"),
    "date as text": (
        "t.jsonl",
        jsonl([{"tag": "ash", "date": "2026-04-01"}]),
        {"date": "sc:Text"},
        None,
        "type",
        "sc:Date",
    ),
    "epoch": (
        "t.jsonl",
        jsonl([{"tag": "ash", "seen_at": 1775000000}]),
        {"seen_at": "sc:Integer"},
        None,
        "type",
        "sc:Date",
    ),
    "objects in lines": ("t.jsonl", jsonl([{"tag": [{"a": 1}]}]), TAG, None, "type", "subfields"),
    "dotted column": ("t.jsonl", jsonl([{"a": {"x": 1}}]), {"a.x": "sc:Integer"}, None, "unknown_column", "transform"),
    "24 digits": ("t.jsonl", jsonl([{"tag": 10**23}]), {"tag": "sc:Integer"}, None, "format", "64 bits"),
    "ragged json": (
        "t.json",
        '[{"a": 1, "b": 2}, {"a": 3}]',
        {"$[*].a": "sc:Integer", "$[*].b": "sc:Integer"},
        None,
        "extract",
        "Row 2",
    ),
    "late bad value": ("t.csv", "n\n" + "1\n" * 150 + "tall\n", {"n": "sc:Integer"}, None, "type", "row 151"),
    "small type": ("t.csv", "n\n1\n300\n", {"n": "cr:Int8"}, None, "type", "range"),
    "space in header": ("t.csv", "n, tag\n1, ash\n", TAG, None, "unknown_column", "spaces"),
}


@pytest.mark.parametrize("case", UNLOADABLE)
def test_what_validates_and_cannot_load(dataset, case):
    file, content, columns, media_type, rule, words = UNLOADABLE[case]
    dataset.table(file, content, columns, media_type)
    theirs = dataset.alone()
    assert (theirs.said, theirs.failed) == ("passes", ["trees"])
    found = only(dataset.validate())
    assert (found.rule, found.severity) == (f"croissant.{rule}", "error")
    assert words in f"{found.message} {found.remedy}"


@pytest.mark.parametrize("case", ["charset", "semicolons", "excel", "bz2", "damaged parquet"])
def test_a_file_that_no_record_set_reads_need_not_load(dataset, case):
    file, content, _, media_type, *_ = UNLOADABLE[case]
    dataset.trees()
    dataset.file(file, content, media_type)
    assert dataset.validate().findings == ()


def whole_file(dataset, name, content, media_type, data_type, part="content"):
    dataset.file(name, content, media_type)
    dataset.record_set("trees", make_field("trees/it", data_type, name, fileProperty=part))


@pytest.mark.parametrize(
    ("name", "content", "media_type", "data_type", "words"),
    [
        ("a.md", "# Trees", "text/markdown", "sc:Text", "text/plain"),
        ("a.dcm", b"\0" * 128 + b"DICM", "application/dicom", "sc:Integer", "image/dicom"),
        ("a.dcm", b"\0" * 128 + b"DICM", "image/dicom", "sc:ImageObject", "pixels"),
        ("a.png", png()[:40], "image/png", "sc:ImageObject", "damaged"),
    ],
    ids=["markdown", "dicom", "dicom as picture", "cut picture"],
)
def test_whole_files_that_cannot_load(dataset, name, content, media_type, data_type, words):
    whole_file(dataset, name, content, media_type, data_type)
    assert dataset.alone().failed == ["trees"]
    found = only(dataset.validate())
    assert found.rule == "croissant.format" and words in found.message + found.remedy


def test_lines_are_read_as_csv(dataset):
    whole_file(dataset, "a.txt", "tall, old\nshort, young\n", "text/plain", "sc:Text", "lines")
    assert dataset.alone().values("trees/it") == [b" old", b" young"]
    assert only(dataset.validate()).rule == "croissant.value_changed"


# The file, its content, its columns; what mlcroissant gives for the last column, and words of our warning.
TRAPS = {
    "zeros": ("t.csv", "v\n007\n", {"v": "sc:Text"}, [b"7"], "leading zeros"),
    "zeros in lines": ("t.jsonl", jsonl([{"v": "007"}]), {"v": "sc:Text"}, [b"7"], "leading zeros"),
    "gap": ("t.csv", "k,v\na,7\nb,\n", {"v": "sc:Text"}, [b"7.0", None], "respelt"),
    "decimal": ("t.csv", "v\n1.10\n", {"v": "sc:Text"}, [b"1.1"], "respelt"),
    "truth": ("t.csv", "v\ntrue\n", {"v": "sc:Text"}, [b"True"], "respelt"),
    "NA": ("t.csv", "v\nNA\nEU\n", {"v": "sc:Text"}, [None, b"EU"], "missing"),
    "long": ("t.csv", f"k,v\na,{2**53 + 1}\nb,\n", {"v": "sc:Integer"}, [2**53, None], "rounded"),
    "fraction": ("t.csv", "v\n1.9\n", {"v": "sc:Integer"}, [1], "cut off"),
    "no": ("t.csv", "v\nyes\nno\n", {"v": "sc:Boolean"}, [True, True], "true"),
    "compact date": ("t.csv", "v\n20260322\n", {"v": "sc:Date"}, ["1970-01-01"], "1970"),
    "day first": ("t.csv", "v\n03/04/2026\n", {"v": "sc:Date"}, ["2026-03-04"], "month first"),
    "last digit": ("t.jsonl", jsonl([{"v": 0.3}]), {"v": "sc:Float"}, [0.30000000000000004], "last digit"),
    "merged rows": ("t.json", '[{"a": 1}, {"v": 2}]', {"$[*].a": "sc:Integer", "$[*].v": "sc:Integer"}, [2], "paired"),
    "long rows": ("t.csv", "v,k\na,b,c\nd,e,f\n", {"v": "sc:Text"}, [b"b", b"e"], "cells"),
    "trailing comma": ("t.csv", "v,k\na,b,\nd,e,\n", {"v": "sc:Text"}, [b"b", b"e"], "shift"),
    "repeated header": ("t.csv", "v,v\na,b\n", {"v": "sc:Text"}, [b"a"], "twice"),
    "blank header": ("t.csv", ",v\n0,a\n", {"Unnamed: 0": "sc:Integer", "v": "sc:Text"}, [b"a"], "no name"),
    "space": ("t.csv", "k, v\na, b\n", {" v": "sc:Text"}, [b" b"], "space"),
    "empty rows": ("t.csv", "k,v\na,b\n,\n", {"v": "sc:Text"}, [b"b", None], "delimiters"),
}


@pytest.mark.parametrize("case", TRAPS)
def test_value_traps_are_warnings(dataset, case):
    file, content, columns, loaded, words = TRAPS[case]
    last = dataset.table(file, content, columns)["field"][-1]["@id"]
    assert [str(v.date()) if hasattr(v, "date") else v for v in dataset.alone().values(last)] == loaded
    found = only(dataset.validate())
    assert (found.rule, found.severity, found.path) == ("croissant.value_changed", "warning", file)
    assert words in found.message


@pytest.mark.parametrize(
    ("file", "content", "columns"),
    [
        ("t.csv", "\ufefftag,é b.c\r\nash,1\r\n\r\noak,\r\n", {"tag": "sc:Text", "é b.c": "sc:Integer"}),
        ("t.csv", 'tag,n\n"tall,\nold",NA\noak,2\n', {"tag": "sc:Text", "n": "sc:Integer"}),
        ("t.tsv.gz", gzip.compress(b"tag\tn\nash\t1\noak\t2\n"), TAG),
        ("t.jsonl", jsonl([{"tag": "NA"}, {"n": [1.5]}]), {"tag": "sc:Text", "n": "sc:Float"}),
        ("t.json", '[{"tag": "007"}, {"tag": null}]', {"$[*].tag": "sc:Text"}),
        ("t.json", '{"about": 1, "trees": [{"tag": "a"}, {"tag": "b"}]}', {"$.trees[*].tag": "sc:Text"}),
        ("t.parquet", parquet([{"tag": "007"}, {"tag": None}]), TAG),
    ],
    ids=["excel", "quotes", "gzip", "ragged lines", "json", "wrapped json", "parquet"],
)
def test_sound_tables_give_no_finding(dataset, file, content, columns):
    dataset.table(file, content, columns)
    report = dataset.validate()
    assert report.findings == ()
    assert report.details["record_sets"] == [{"id": "trees", "status": "loaded", "rows": 2, "loaded": 2}]


def test_a_nested_key_that_no_row_has(dataset):
    dataset.file("t.jsonl", jsonl([{"site": {"plot": 1}}, {"site": None}]))
    field = make_field("trees/plot", "sc:Integer", "t.jsonl", transform={"jsonPath": "plots"}, column="site")
    dataset.record_set("trees", field)
    assert dataset.alone().values("trees/plot") == [None, None]
    assert "Did you mean `plot`" in only(dataset.validate()).message


@pytest.mark.parametrize(
    ("file", "content", "column", "rule"),
    [
        ("t.csv", "tag\n", "tags", "croissant.unknown_column"),
        ("t.json", json.dumps(ROWS), "$[*].tags", "croissant.unknown_column"),
        ("t.json", json.dumps({"trees": ROWS}), "$.tree[*].tag", "croissant.row_count"),
    ],
)
def test_a_wrong_name_that_yields_nothing(dataset, file, content, column, rule):
    dataset.table(file, content, {column: "sc:Text"})
    assert dataset.alone().records == {"trees": []}
    assert only(dataset.validate()).rule == rule


def test_two_record_sets_of_unequal_length_in_one_json_file(dataset):
    dataset.table("t.json", json.dumps({"trees": ROWS, "plots": [{"n": 1}]}), {"$.trees[*].tag": "sc:Text"})
    dataset.record_set("plots", make_field("plots/n", "sc:Integer", "t.json", jsonPath="$.plots[*].n"))
    assert dataset.alone().failed == ["trees", "plots"]
    assert all("across record sets" in item.message for item in dataset.validate().errors)


def test_a_repeated_key(dataset):
    table = dataset.table("t.csv", "tag,n\nash,1\noak,1\nash,2\n", {"tag": "sc:Text", "n": "sc:Integer"})
    table["key"] = {"@id": "trees/tag"}
    assert len(dataset.alone().records["trees"]) == 3
    found = only(dataset.validate())
    assert found.rule == "croissant.duplicate_key" and "row 3" in found.message
    table["key"] = [{"@id": "trees/tag"}, {"@id": "trees/n"}]
    assert dataset.validate().findings == ()


def test_a_repeated_key_in_inline_rows(dataset):
    field = {"@type": "cr:Field", "@id": "kinds/name", "dataType": "sc:Text"}
    dataset.record_set("kinds", field, key={"@id": "kinds/name"}, data=[{"kinds/name": "ash"}] * 2)
    assert said(dataset.validate()) == [("croissant.duplicate_key", "error", "$.recordSet[0].key")]


def test_a_join_that_multiplies_rows(dataset):
    dataset.table("kinds.csv", "tag\nash\nash\noak\n", TAG, name="kinds")
    dataset.table("t.csv", LINES, TAG)["field"][0]["references"] = {"field": {"@id": "kinds/tag"}}
    assert len(dataset.alone().records["trees"]) == 3
    found = only(dataset.validate())
    assert found.rule == "croissant.row_count" and "unique" in found.remedy


def test_a_chain_of_references_breaks_when_loaded_in_turn(dataset):
    for name, target in (("kinds", None), ("trees", "kinds"), ("fruit", "trees")):
        table = dataset.table(f"{name}.csv", LINES, TAG, name=name)
        if target:
            table["field"][0]["references"] = {"field": {"@id": f"{target}/tag"}}
    assert dataset.alone().failed == ["fruit"]
    assert said(dataset.validate()) == [("croissant.load", "warning", "$.recordSet[2]")]


def test_a_failure_that_we_cannot_explain_is_quoted(dataset):
    dataset.trees()["recordSet"][0]["field"][1]["source"]["transform"] = {"regex": "(.*)"}
    found = only(dataset.validate())
    assert found.rule == "croissant.load" and "TypeError" in found.message


def large_table(dataset, ending, late):
    rows = [{"tag": f"t{number}", "n": str(number)} for number in range(20_001)]
    rows[19_000] |= late
    writers = {
        "csv": lambda: "tag,n\n" + "".join(f"{row['tag']},{row['n']}\n" for row in rows),
        "jsonl": lambda: jsonl(rows),
        "json": lambda: json.dumps({"trees": rows}),
        "parquet": lambda: parquet(rows),
    }
    prefix = "$.trees[*]." if ending == "json" else ""
    return dataset.table(f"t.{ending}", writers[ending](), {f"{prefix}tag": "sc:Text", f"{prefix}n": "sc:Integer"})


@pytest.mark.parametrize("ending", ["csv", "jsonl", "json", "parquet"])
def test_a_large_table_is_sampled(dataset, ending):
    large_table(dataset, ending, {})
    report = dataset.validate()
    (summary,) = report.details["record_sets"]
    assert report.findings == ()
    assert (summary["status"], summary["rows"]) == ("sampled", 20_001) and summary["loaded"] < 100
    assert any("all 20,001 rows" in note and "--full-load" in note for note in report.notes)


@pytest.mark.parametrize("ending", ["csv", "jsonl", "json", "parquet"])
def test_one_bad_value_deep_in_a_large_table(dataset, ending):
    large_table(dataset, ending, {"n": "tall"})
    found = only(dataset.validate())
    assert found.rule == "croissant.type" and "row 19,001" in found.message


def test_a_repeated_key_outside_the_sample(dataset):
    large_table(dataset, "csv", {"tag": "t9000"})["key"] = {"@id": "trees/tag"}
    assert "row 19,001" in only(dataset.validate()).message


def test_a_full_load_loads_every_row(dataset):
    large_table(dataset, "csv", {})
    report = dataset.validate(full_load=True)
    assert report.details["record_sets"] == [{"id": "trees", "status": "loaded", "rows": 20_001, "loaded": 20_001}]


def test_size_counts_uncompressed(dataset):
    dataset.table("t.jsonl.gz", gzip.compress(jsonl([{"tag": "a" * 200_000}] * 90).encode(), 1), TAG)
    assert dataset.validate().details["record_sets"][0]["status"] == "sampled"


def test_a_large_table_that_our_reader_cannot_read_is_no_pass(dataset):
    dataset.table("t.jsonl", jsonl([{"tag": "a" * 200_000}] * 90) + '{"tag": \n', TAG)
    assert "line 91" in only(dataset.validate()).message


def test_workers_give_the_same_report(dataset, monkeypatch):
    monkeypatch.setattr("packager.validation.records._CELLS_FOR_WORKERS", 0)
    monkeypatch.setattr("packager.runtime.workers.pool._BYTES_FOR_A_PROCESS", 1)
    dataset.table("a.csv", "v\n007\n", {"v": "sc:Text"}, name="a")
    dataset.table("b.json", json.dumps(ROWS), {"$[*].tag": "sc:Integer"}, JSON, name="b")
    with ProcessWorkers(2, 300) as workers:
        report = dataset.validate(workers=workers)
    assert report == dataset.validate()
    assert [item.rule for item in report.findings] == ["croissant.value_changed", "croissant.type"]


@pytest.mark.parametrize(("odd", "ok"), [("1 2 3 5", True), ("1 2 3", False), ("1 2 3 x", False)])
def test_one_bad_box_deep_in_a_large_table(dataset, odd, ok):
    rows = (f"{number},{odd if number == 15_000 else '1 2 3 4'}\n" for number in range(20_001))
    dataset.table("boxes.csv", "n,box\n" + "".join(rows), {"n": "sc:Integer", "box": "cr:BoundingBox"})
    assert dataset.validate().ok == ok
