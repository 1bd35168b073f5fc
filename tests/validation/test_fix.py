import copy
import gzip
import json
import os

import pytest
from croissant_baker.metadata_generator import MetadataGenerator

from packager.findings import UsageError
from packager.runtime.workers import Workers
from packager.validation import fix_file
from tests.validation.datasets import VENUE, Dataset, alone, jsonl, make_field, only, parquet, png, zipped
from tests.validation.test_document import FILE, GONE, HEIGHT, REJECTED, TAG, edit
from tests.validation.test_files import in_archive

TREES = [
    {
        "tag": f"t{number}",
        "plot no": number,
        "a/b": "slash",
        "heights": [1.5, 2.5],
        "site": {"where": "north", "soil": {"ph": 6.5}},
        "fruit": [{"grams": 90}, {"grams": 110}],
        "seen_at": 1775000000 + number,
    }
    for number in range(3)
]


@pytest.mark.skipif(os.name == "nt", reason="mlcroissant finds no file of a FileSet in a subfolder on Windows")
def test_croissant_bakers_output_loads_once_fixed(dataset):
    files = {
        "plain.csv": "tag,plot no\nash,1\noak,2\n",
        "indexed.csv": ",tag\n0,ash\n",
        "lines.jsonl": jsonl(TREES),
        "packed.jsonl.gz": gzip.compress(jsonl(TREES).encode()),
        "array.json": json.dumps(TREES),
        "ragged.json": json.dumps([{"a": 1}, {"b": 2}, {"a": 3, "b": 4}]),
        "summary.json": json.dumps({"count": 3, "by": {"ash": 1}}),
        "columns.parquet": parquet(TREES),
        "parts/part-00000.parquet": parquet(TREES[:1]),
        "parts/part-00001.parquet": parquet(TREES[1:]),
    }
    for name, content in files.items():
        dataset.write(name, content)
    generator = MetadataGenerator(str(dataset.folder), creators=[{"name": "Anonymous"}])
    dataset.document = json.loads(json.dumps(generator.generate_metadata(), default=str))
    before = dataset.alone()
    assert len(before.failed) == len(before.records) - 1 == 8

    report, _ = dataset.fix()
    after = alone(dataset.folder / "fixed.json")
    assert report.ok and after.failed == []
    assert sorted(map(len, after.records.values())) == [1, 1, 2, 3, 3, 3, 3, 3, 3]
    assert after.values("ragged/b") == [None, 2, 4]
    for name in ("lines.jsonl", "array", "columns"):
        record = after.records[name][2]
        assert record[f"{name}/plot_no"] == 2
        assert record[f"{name}/site"][f"{name}/site/where"] == b"north"
        assert record[f"{name}/site/soil"] == {f"{name}/site/soil/ph": 6.5}
        assert record[f"{name}/fruit"] == [{f"{name}/fruit/grams": 90}, {f"{name}/fruit/grams": 110}]
    again = fix_file(dataset.folder / "fixed.json", dataset.folder / "again.json", workers=Workers())
    assert again.details["changes"] == []


FIXABLE = {
    case: REJECTED[case][:2]
    for case in (
        "no conformsTo", "near conformsTo", "http vocabulary", "wrong namespace", "context as text", "context as list",
        "no language", "no format", "no hash", "old file type", "size as number", "unloadable type", "space in id",
        "field with a file's id", "field with a table's id",
    )
} | {
    "no context": (("@context",), GONE),
    "charset": ((*FILE, "encodingFormat"), "text/csv; charset=utf-8"),
    "plain text": ((*FILE, "encodingFormat"), "text/plain"),
    "empty hash": ((*FILE, "sha256"), ""),
    "unfit type": ((*TAG, "dataType"), "sc:Integer"),
    "repeated id": ((*HEIGHT, "@id"), "trees/tag"),
    "rewritten id": ((*HEIGHT, "@id"), "trees//height"),
    "bare source": ((*TAG, "source"), {"@id": "trees.csv"}),
    "path into a table": ((*TAG, "source", "extract"), {"jsonPath": "$.tag"}),
    "wrong root": (("prov:wasDerivedFrom", 0, "@type"), "sc:Dataset"),
}  # fmt: skip


@pytest.mark.parametrize("case", FIXABLE)
def test_a_mechanical_fault_is_fixed(dataset, case):
    edit(dataset.trees(), *FIXABLE[case])
    report, _ = dataset.fix(venue=VENUE)
    assert report.findings == ()
    assert len(report.details["changes"]) > 1 or case == "size as number"
    records = alone(dataset.folder / "fixed.json").records["trees"]
    assert [list(record.values()) for record in records] == [[b"ash", 3], [b"oak", 5]]


def test_all_else_is_kept_and_nothing_is_invented(dataset):
    document = dataset.trees()
    del document["license"], document["rai:dataBiases"]
    document["@context"]["own"] = "urn:example:terms:"
    document["own:notes"] = {"own:é": ["kept", 1.5, None]}
    expected = copy.deepcopy(document)
    expected["distribution"][0]["contentSize"] = "23 B"
    report, fixed = dataset.fix(venue=VENUE)
    assert json.dumps(fixed) == json.dumps(expected)
    assert report.details["changes"] == [{"location": "$.distribution[0].contentSize", "change": 'added "23 B"'}]
    assert [(item.path, item.location) for item in report.errors] == [
        ("fixed.json", "$.license"),
        ("fixed.json", "$['rai:dataBiases']"),
    ]
    assert json.loads((dataset.folder / "croissant.json").read_text()) == document


@pytest.mark.parametrize("hashes", [{"sha256": "0" * 64}, {"md5": "0" * 32}, {"sha256": "0123456789abcdef"}])
def test_a_hash_that_disagrees_is_never_replaced(dataset, hashes):
    file = dataset.trees()["distribution"][0]
    del file["sha256"]
    file.update(hashes)
    report, fixed = dataset.fix()
    assert fixed["distribution"] == [file]
    assert only(report).rule == "croissant.hash"


def test_a_hash_in_capitals_is_lowered(dataset):
    file = dataset.trees()["distribution"][0]
    file["sha256"] = file["sha256"].upper()
    assert dataset.fix()[0].findings == ()


def test_renamed_ids_are_followed(dataset):
    field = {"@type": "cr:Field", "@id": "tree kinds/name", "dataType": "sc:Text"}
    dataset.record_set("tree kinds", field, key={"@id": "tree kinds/name"}, data=[{"tree kinds/name": "ash"}])
    table = dataset.table("old trees.csv", "tag\nash\n", {"tag": "sc:Text"})
    table["field"][0]["references"] = {"@id": "tree kinds/name"}
    report, fixed = dataset.fix()
    assert report.findings == ()
    assert fixed["recordSet"][1]["field"][0]["references"] == {"field": {"@id": "tree_kinds/name"}}
    assert fixed["distribution"][0]["contentUrl"] == "old trees.csv"


@pytest.mark.parametrize(
    ("file", "content", "columns", "values"),
    [
        ("t.jsonl", jsonl([{"a": {"v": 1}}]), {"$.a.v": "sc:Integer"}, [1]),
        ("t.jsonl", jsonl([{"a": {"v": 1}}]), {"a.v": "sc:Integer"}, [1]),
        ("t.json", jsonl([{"v": 1}, {"v": 2}]), {"v": "sc:Integer"}, [1, 2]),
        ("t.json", '[{"a": 1}, {"v": 2}]', {"$[*].a": "sc:Integer", "$[*].v": "sc:Integer"}, [None, 2]),
        ("t.json", '{"rows": [{"v": 1}, {}]}', {"$.rows[*].v": "sc:Integer"}, [1, None]),
        ("t.csv", "k\tv\na\t1\n", {"v": "sc:Integer"}, [1]),
    ],
)
def test_extraction_follows_the_content(dataset, file, content, columns, values):
    dataset.table(file, content, columns)
    assert dataset.fix()[0].findings == ()
    assert alone(dataset.folder / "fixed.json").values("trees/v") == values


def test_a_pattern_gains_the_top_folder(dataset):
    dataset.write("a.png", png())
    dataset.entry("FileSet", "set", includes="**/*.png", encodingFormat="image/png")
    dataset.record_set("trees", make_field("trees/it", "sc:ImageObject", "set", "fileSet", fileProperty="content"))
    report, fixed = dataset.fix()
    assert report.findings == () and fixed["distribution"][0]["includes"] == ["**/*.png", "*.png"]


@pytest.mark.parametrize(("version", "definition"), [("1.1", "sc:containedIn"), ("1.0", "cr:containedIn")])
def test_contained_in_is_declared_as_its_version_wants(tmp_path, version, definition):
    dataset = Dataset(tmp_path / "dataset", version)
    in_archive(dataset, zipped({"t.csv": "tag\nash\n"}))
    dataset.document["@context"]["containedIn"] = definition
    assert dataset.alone().said == "rejects"
    assert only(dataset.validate()).location == "$.distribution[1].containedIn"
    assert dataset.fix()[0].findings == ()


@pytest.mark.parametrize("name", ["croissant.json", "trees.csv", "."])
def test_no_input_is_overwritten(dataset, name):
    dataset.trees()
    with pytest.raises(UsageError):
        fix_file(dataset.save(), dataset.folder / name, workers=Workers())
    assert dataset.validate().findings == ()


def test_a_copy_in_another_folder_is_checked_against_the_originals_files(dataset, tmp_path):
    dataset.trees()
    report = fix_file(dataset.save(), tmp_path / "new/fixed.json", workers=Workers())
    assert report.ok and any("Move it there" in note for note in report.notes)


def test_an_unrelated_file_is_not_overwritten(dataset, tmp_path):
    dataset.trees()
    (notes := tmp_path / "notes.md").write_text("Mine.")
    with pytest.raises(UsageError):
        fix_file(dataset.save(), notes, workers=Workers())
    assert notes.read_text() == "Mine."
