"""Faults of files that were written by hand, and what `validate` promises of `--fix`."""

import json
import os

import pytest

from packager.runtime.workers import Workers
from packager.validation import document as view
from packager.validation import fix_file, validate_file
from tests.validation.datasets import alone, jsonl, make_field, only, parquet
from tests.validation.test_document import FILE, GONE, HEIGHT, TAG, edit

OWN = "https://example.org/orchard"
TABLE = ("recordSet", 0)
ROWS = [{"tag": "ash", "height": 3}, {"tag": "oak", "height": 5}]
LOADED = [[b"ash", 3], [b"oak", 5]]
UNFED = [((*TAG, "source"), GONE), ((*HEIGHT, "source"), GONE)]


class Renamed(str):
    pass


def spoil(document, edits):
    for way, value in edits:
        if isinstance(value, Renamed):
            holder = document
            for step in way[:-1]:
                holder = holder[step]
            holder[str(value)] = holder.pop(way[-1])
        else:
            edit(document, way, value)


def loaded(dataset, name="trees"):
    return [list(record.values()) for record in alone(dataset.folder / "fixed.json").records[name]]


def promised(report):
    return [item.location for item in report.findings if "--fix" in item.remedy]


FAULTS = {
    "one field has no source": UNFED[1:],
    "no field has a source": UNFED,
    "no source, id or type": [*UNFED, ((*FILE, "@id"), GONE), ((*TAG, "@id"), GONE), ((*HEIGHT, "dataType"), GONE)],
    "no source, and capitals": [*UNFED, ((*TAG, "name"), "Tag")],
    "source without its file": [((*TAG, "source", "fileObject"), GONE)],
    "source under references": [((*TAG, "source"), Renamed("references"))],
    "source spilt into its field": [UNFED[0], ((*TAG, "fileObject"), {"@id": "trees.csv"}), ((*TAG, "column"), "tag")],
    "source as text": [((*TAG, "source"), "trees.csv#tag")],
    "source of a draft": [((*TAG, "source"), {"distribution": "trees.csv", "extract": {"column": "tag"}})],
    "file named by its name": [((*FILE, "@id"), "file-1")],
    "column in capitals": [((*TAG, "source", "extract", "column"), "TAG")],
    "recordSets": [(("recordSet",), Renamed("recordSets"))],
    "type for a key": [((*TABLE, "field"), Renamed("fields")), (("recordSet",), Renamed("cr:RecordSet"))],
    "snake case": [((*FILE, "contentUrl"), Renamed("content_url")), ((*TAG, "dataType"), Renamed("data_type"))],
    "hash under cr": [((*FILE, "sha256"), Renamed("cr:sha256"))],
    "hash defined under cr": [(("@context", "sha256"), "cr:sha256")],
    "prefixed dataType": [((*TAG, "dataType"), Renamed("cr:dataType"))],
    "dataType as plain term": [(("@context", "dataType"), "cr:dataType")],
    "versioned cr": [(("@context", "cr"), "https://mlcommons.org/croissant/1.0/")],
    "versioned rai": [(("@context", "rai"), "http://mlcommons.org/croissant/RAI/1.0/")],
    "rai without its slash": [(("@context", "rai"), "http://mlcommons.org/croissant/RAI/1.0")],
    "answer without prefix": [(("rai:dataBiases",), Renamed("dataBias")), (("rai:hasSyntheticData",), "false")],
    "cr:Dataset": [(("@type",), "cr:Dataset")],
    "DataDownload": [((*FILE, "@type"), "sc:DataDownload")],
    "types of a language": [((*TAG, "dataType"), "string"), ((*HEIGHT, "dataType"), "xsd:int")],
    "type under cr": [((*TAG, "dataType"), "cr:Text")],
    "hash to come": [((*FILE, "sha256"), "PLACEHOLDER_FOR_CAMERA_READY")],
    "key by name": [((*TABLE, "key"), ["tag"])],
    "creator as text": [(("creator",), ["Anonymous Authors", {"name": "Ada Quill"}])],
    "dates": [(("datePublished",), "May 6, 2026"), (("dateModified",), ""), (("dateCreated",), "2026/05/04")],
    "path from the author's machine": [((*FILE, "contentUrl"), "C:\\work\\orchard\\Trees.csv")],
    "path from the folder above": [((*FILE, "contentUrl"), "orchard/trees.csv"), ((*FILE, "sha256"), GONE)],
    "derived from itself": [(("@id",), OWN), (("prov:wasDerivedFrom",), {"@id": OWN, "prov:label": "Last year's"})],
    "link by the context": [(("@id",), OWN), (("@context", "sameAs"), {"@type": "@id"}), (("sameAs",), OWN)],
    "loop in a source": [(("prov:wasDerivedFrom", 0, "prov:wasAttributedTo"), {"@id": "urn:example:census"})],
}


@pytest.mark.parametrize("case", FAULTS)
def test_a_fault_with_one_right_answer_is_found_promised_and_mended(dataset, case):
    spoil(dataset.trees(), FAULTS[case])
    before = dataset.validate(try_fix=True)
    assert before.findings and not any("KeyError" in item.message for item in before.findings)
    mendable = [item.location for item in before.findings if item.rule not in ("croissant.missing_key", "rai.missing")]
    assert promised(before) == mendable
    assert dataset.fix()[0].findings == ()
    assert loaded(dataset) == LOADED
    again = fix_file(dataset.folder / "fixed.json", dataset.folder / "again.json", workers=Workers())
    assert again.details["changes"] == []


@pytest.mark.parametrize(
    "edits",
    [
        [(("datePublished",), "03/04/2026")],
        [((*FILE, "sha256"), "0" * 64)],
        [((*FILE, "contentUrl"), "other/trees.csv"), ((*FILE, "sha256"), "0" * 64)],
        [UNFED[0], ((*TAG, "name"), "colour"), ((*TAG, "@id"), "trees/colour")],
        [((*FILE, "contentUrl"), f"{OWN}/trees.csv"), ((*FILE, "sha256"), GONE)],
    ],
)
def test_what_only_the_authors_know_is_neither_promised_nor_changed(dataset, edits):
    spoil(dataset.trees(), edits)
    before = dataset.validate(try_fix=True)
    assert before.errors and not promised(before)
    assert [item.location for item in dataset.fix()[0].errors] == [item.location for item in before.errors]


def test_no_remedy_asks_for_a_flag_that_was_given(dataset, tmp_path):
    dataset.trees()["distribution"][0].update(contentUrl="gone.csv", sha256="0" * 64)
    dataset.entry("FileObject", "far", contentUrl=f"{OWN}/far.csv", encodingFormat="text/csv")
    remedies = " ".join(item.remedy for item in dataset.fix(data=tmp_path)[0].findings)
    assert "--fix" not in remedies and "with `--data`" not in remedies and "--data FOLDER" not in remedies


def unfed(dataset, name="trees"):
    fields = [
        {"@type": "cr:Field", "name": column, "dataType": data_type}
        for column, data_type in (("tag", "sc:Text"), ("height", "sc:Integer"))
    ]
    return dataset.record_set(name, *fields)


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("t.jsonl", jsonl(ROWS)),
        ("t.parquet", parquet(ROWS)),
        ("t.json", json.dumps(ROWS)),
        ("t.json", jsonl(ROWS)),
        ("t.json", json.dumps({"version": 1, "notes": [{"text": "x"}], "rows": ROWS})),
        ("t.json", json.dumps({"plots": [{"rows": ROWS[:1]}, {"rows": ROWS[1:]}]})),
        ("t.json", json.dumps({"t1": ROWS[0], "t2": ROWS[1]})),
    ],
    ids=range(7),
)
def test_the_file_that_has_the_columns_is_the_source(dataset, file, content):
    dataset.file("soil.csv", "plot,tag\n1,x\n")
    dataset.file(file, content)
    unfed(dataset)
    assert dataset.fix()[0].findings == ()
    assert loaded(dataset) == LOADED


def test_files_with_the_same_columns_go_to_the_record_sets_of_their_names(dataset):
    for name, rows in (("young", ROWS[:1]), ("old", ROWS[1:])):
        dataset.file(f"data/{name}.jsonl", jsonl(rows))
        unfed(dataset, f"{name}-records")
    assert dataset.fix()[0].findings == ()
    assert loaded(dataset, "young-records") + loaded(dataset, "old-records") == LOADED


@pytest.mark.skipif(os.name == "nt", reason="mlcroissant finds no file of a FileSet in a subfolder on Windows")
def test_splits_of_one_table_are_gathered(dataset):
    dataset.file("data/test.jsonl", jsonl(ROWS[:1]))
    dataset.file("data/train.jsonl", jsonl(ROWS[1:]))
    unfed(dataset)
    assert dataset.fix()[0].findings == ()
    assert sorted(loaded(dataset)) == LOADED


@pytest.mark.parametrize("rival", ["count_v2.jsonl", "guesses.jsonl", f"{OWN}/gold.jsonl"])
def test_no_source_is_guessed_between_rivals(dataset, rival):
    dataset.file("count_v1.jsonl", jsonl(ROWS))
    dataset.file(rival.rpartition("/")[2], jsonl(ROWS))["contentUrl"] = rival
    unfed(dataset)
    report, fixed = dataset.fix()
    assert not any("source" in field for field in fixed["recordSet"][0]["field"])
    assert any("left as it is" in note and "count_v1.jsonl" in note for note in report.notes)
    assert not report.ok


@pytest.mark.parametrize("columns", [("tag", "height"), ("$[*].tag", "$[*].height"), ("$.tag", "$.height")])
def test_rows_are_found_inside_a_wrapper(dataset, columns):
    content = json.dumps({"canary": "x", "rows": ROWS})
    dataset.table("t.json", content, dict(zip(columns, ("sc:Text", "sc:Integer"), strict=True)))
    assert dataset.fix()[0].findings == ()
    assert loaded(dataset) == LOADED


def test_rows_of_nested_arrays_keep_their_gaps(dataset):
    content = json.dumps({plot: {"rows": [ROWS[0], {"tag": "elm"}]} for plot in "ab"})
    dataset.table("t.json", content, {"$.*.rows[*].tag": "sc:Text", "$.*.rows[*].height": "sc:Integer"})
    assert dataset.fix()[0].findings == ()
    assert loaded(dataset) == [[b"ash", 3], [b"elm", None]] * 2


def test_two_arrays_of_one_file_both_load(dataset):
    content = json.dumps({"rows": ROWS, "plots": {name: {"soil": "clay"} for name in "abc"}})
    dataset.table("t.json", content, {"$.rows[*].tag": "sc:Text", "$.rows[*].height": "sc:Integer"})
    dataset.record_set("plots", make_field("plots/soil", "sc:Text", "t.json", jsonPath="$.plots.*.soil"))
    assert dataset.fix()[0].findings == ()
    assert (loaded(dataset), loaded(dataset, "plots")) == (LOADED, [[b"clay"]] * 3)


def test_objects_declared_as_text_become_sub_fields(dataset):
    rows = [{"site": {"plot": 4, "wet": True}, "fruit": [{"grams": 90.5}, {"grams": 110.5}]}]
    dataset.table("t.jsonl", jsonl(rows), {"site": "sc:Text", "fruit": "sc:Text"})
    assert dataset.fix()[0].findings == ()
    site, fruit = loaded(dataset)[0]
    assert site == {"trees/site/plot": 4, "trees/site/wet": True}
    assert fruit == [{"trees/fruit/grams": 90.5}, {"trees/fruit/grams": 110.5}]


@pytest.mark.skipif(os.name == "nt", reason="mlcroissant finds no file of a FileSet in a subfolder on Windows")
@pytest.mark.parametrize(
    "keys",
    [
        {"includes": "./data/*.jsonl"},
        {"includes": "*.jsonl", "containedIn": {"@id": "data/"}},
        {"contentUrl": "data/*.jsonl"},
        {"includes": "data/{a, b}.jsonl"},
        {"@type": "cr:FileObject", "contentUrl": "./data/"},
    ],
)
def test_a_folder_becomes_a_pattern(dataset, keys):
    dataset.write("data/a.jsonl", jsonl(ROWS))
    dataset.write("beside.jsonl", jsonl(ROWS))
    dataset.entry("FileSet", "set", encodingFormat="application/jsonlines").update(keys)
    unfed(dataset)
    assert dataset.fix()[0].findings == ()
    assert loaded(dataset) == LOADED


def test_inline_rows_follow_the_ids_that_their_fields_gain(dataset):
    unfed(dataset)["data"] = json.loads(json.dumps(ROWS))
    assert dataset.fix()[0].findings == ()
    assert alone(dataset.folder / "fixed.json").values("trees/height") == [3, 5]


def test_a_page_is_no_download_though_a_copy_is_at_hand(dataset):
    dataset.trees()["distribution"][0]["contentUrl"] = "https://github.com/o/orchard/blob/main/trees.csv"
    assert only(dataset.validate(data=dataset.folder)).rule == "croissant.address"
    report, fixed = dataset.fix(data=dataset.folder)
    assert fixed["distribution"][0]["contentUrl"] == "https://raw.githubusercontent.com/o/orchard/main/trees.csv"
    assert report.findings == ()


def test_comments_and_commas_are_mended_and_text_that_looks_like_them_stays(dataset):
    dataset.trees()["description"] = 'Trees, ] and "//" /* too */'
    file = dataset.save()
    file.write_text(file.read_text()[:-1].replace(', "name":', '\n"name":') + ", // the end\n /* really */ }")
    assert "--fix" in only(validate_file(file, workers=Workers(), try_fix=True)).remedy
    assert fix_file(file, dataset.folder / "fixed.json", workers=Workers()).findings == ()
    assert json.loads((dataset.folder / "fixed.json").read_bytes())["description"] == dataset.document["description"]


def test_like_names_are_searched_for_a_few_missing_files_only(dataset, monkeypatch):
    searched = []
    monkeypatch.setattr(view, "did_you_mean", lambda word, _: searched.append(word) or "")
    for number in range(30):
        dataset.write(f"pages/leaf-{number}.text", "x")
        dataset.entry("FileObject", f"f{number}", contentUrl=f"leaf_{number}.txt", encodingFormat="text/plain")
    dataset.document["isLiveDataset"] = True
    assert len(dataset.validate().errors) == 30
    assert len(searched) == 5
