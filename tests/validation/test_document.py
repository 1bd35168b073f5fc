"""Faults of the Croissant file itself: what mlcroissant alone says, and what we say."""

import copy
import json
import random

import pytest

from packager.findings import UsageError
from packager.runtime.workers import Workers
from packager.validation import fix_file, validate_file
from packager.validation.document import objects
from tests.validation.datasets import VENUE, Dataset, alone, make_field, only, said

FILE, TABLE = ("distribution", 0), ("recordSet", 0)
TAG, HEIGHT = (*TABLE, "field", 0), (*TABLE, "field", 1)
GONE = object()


def edit(document, way, value):
    for step in way[:-1]:
        document = document[step]
    if value is GONE:
        del document[way[-1]]
    else:
        document[way[-1]] = value


@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_a_valid_file_gives_no_finding_and_no_output(tmp_path, version, capfd):
    dataset = Dataset(tmp_path / "dataset", version)
    dataset.trees()
    report = dataset.validate(venue=VENUE)
    assert report.findings == ()
    assert report.details["record_sets"] == [{"id": "trees", "status": "loaded", "rows": 2, "loaded": 2}]
    assert capfd.readouterr() == ("", "")
    assert sorted(path.name for path in dataset.folder.iterdir()) == ["croissant.json", "trees.csv"]


# The edit, mlcroissant's reaction, the place that we name, and words of the true cause.
REJECTED = {
    "no conformsTo": (("conformsTo",), GONE, "rejects", "$.conformsTo", "0.8"),
    "near conformsTo": (
        ("conformsTo",),
        "https://mlcommons.org/croissant/1.1",
        "rejects",
        "$.conformsTo",
        "not exactly",
    ),
    "http vocabulary": (("@context", "sc"), "http://schema.org/", "rejects", "$['@context'].sc", "https://schema.org/"),
    "wrong namespace": (("@context", "cr"), "http://mlcommons.org/schema/", "rejects", "$['@context'].cr", "exactly"),
    "context as text": (("@context",), "context.json", "crashes", "$['@context']", "one object"),
    "context as list": (("@context",), [{"@language": "en"}], "crashes", "$['@context']", "one object"),
    "no language": (("@context", "@language"), GONE, "crashes", "$['@context']", "@language"),
    "no contentUrl": ((*FILE, "contentUrl"), GONE, "rejects", "$.distribution[0].contentUrl", "contentUrl"),
    "no format": ((*FILE, "encodingFormat"), GONE, "rejects", "$.distribution[0].encodingFormat", "encodingFormat"),
    "no hash": ((*FILE, "sha256"), GONE, "rejects", "$.distribution[0].sha256", "no checksum"),
    "old file type": ((*FILE, "@type"), "sc:FileObject", "rejects", "$.distribution[0]['@type']", "cr:FileObject"),
    "size as number": ((*FILE, "contentSize"), 23, "rejects", "$.distribution[0].contentSize", "must be text"),
    "dangling source": (
        (*TAG, "source", "fileObject", "@id"),
        "tree.csv",
        "rejects",
        "$.recordSet[0].field[0].source",
        "Did you mean `trees.csv`",
    ),
    "bare source": ((*TAG, "source"), {"@id": "trees.csv"}, "crashes", "$.recordSet[0].field[0].source", "fileObject"),
    "bare reference": (
        (*TAG, "references"),
        {"@id": "trees/height"},
        "crashes",
        "$.recordSet[0].field[0].references",
        "field",
    ),
    "unloadable type": ((*HEIGHT, "dataType"), "sc:Number", "rejects", "$.recordSet[0].field[1].dataType", "sc:Number"),
    "space in id": ((*TAG, "@id"), "trees/a tag", "rejects", "$.recordSet[0].field[0]['@id']", "white space"),
    "field with a file's id": (
        (*TAG, "@id"),
        "trees.csv",
        "crashes",
        "$.recordSet[0].field[0]['@id']",
        "$.distribution[0]",
    ),
    "field with a table's id": ((*TAG, "@id"), "trees", "crashes", "$.recordSet[0].field[0]['@id']", "$.recordSet[0]"),
    "loose date": (("datePublished",), "1 April 2026", "rejects", "$.datePublished", "ISO 8601"),
    "creator as text": (("creator",), "Anonymous", "rejects", "$.creator", "object"),
    "untyped creator": (("creator", "@type"), GONE, "rejects", "$.creator", "type"),
    "term as keyword": (("keywords",), [{"@type": "DefinedTerm", "name": "trees"}], "rejects", "$.keywords[0]", "text"),
    "number as answer": (("rai:dataCollection",), 3, "rejects", "$['rai:dataCollection']", "Text"),
}


@pytest.mark.parametrize("case", REJECTED)
def test_a_rejection_is_given_its_place_and_true_cause(dataset, case):
    way, value, reaction, location, words = REJECTED[case]
    edit(dataset.trees(), way, value)
    assert dataset.alone(load=False).said == reaction
    found = only(dataset.validate())
    assert (found.rule, found.severity, found.location) == ("croissant.invalid", "error", location)
    assert words in found.message


def test_mlcroissant_blames_a_type_for_an_absent_version(dataset):
    del dataset.trees()["conformsTo"]
    assert '"@type"' in dataset.alone().error
    assert "@type" not in only(dataset.validate()).message


def test_a_node_that_points_back_at_the_dataset(dataset):
    dataset.trees()["@id"] = "urn:example:orchard"
    dataset.document["prov:wasGeneratedBy"][0]["prov:generated"] = {"@id": "urn:example:orchard"}
    assert dataset.alone().said == "crashes"
    assert said(dataset.validate()) == [("croissant.invalid", "error", "$['prov:wasGeneratedBy'][0]['prov:generated']")]


def test_a_filter_in_a_path(dataset):
    dataset.table("trees.json", '[{"tag": "ash"}]', {"$[?(@.tag)].tag": "sc:Text"})
    assert dataset.alone().said == "rejects"
    assert "filters" in only(dataset.validate()).message


SILENT = {
    "no name": (("name",), GONE, "croissant.missing_key", "error"),
    "no description": (("description",), GONE, "croissant.missing_key", "error"),
    "empty description": (("description",), " ", "croissant.missing_key", "error"),
    "no url": (("url",), GONE, "croissant.missing_key", "error"),
    "no creator": (("creator",), GONE, "croissant.missing_key", "error"),
    "no record set": (("recordSet",), GONE, "croissant.missing_key", "warning"),
    "draft url": (("url",), "TODO", "croissant.placeholder", "error"),
    "template url": (("url",), "https://example.org/datasets/<owner>/orchard", "croissant.placeholder", "error"),
    "draft licence": (("license",), "tbd", "croissant.placeholder", "error"),
    "draft description": (("description",), "TODO say what it is", "croissant.placeholder", "error"),
    "any licence": (("license",), "ask us", "croissant.license", "warning"),
    "no answer": (("rai:dataBiases",), GONE, "rai.missing", "error"),
    "empty answer": (("rai:dataBiases",), "", "rai.weak_answer", "error"),
    "draft answer": (("rai:dataBiases",), ["TODO"], "rai.weak_answer", "error"),
    "pointer": (("rai:dataBiases",), "See the paper.", "rai.weak_answer", "error"),
    "terse answer": (("rai:personalSensitiveInformation",), "None.", "rai.weak_answer", "warning"),
    "misspelt key": (("rai:dataCollecton",), "Trees were counted.", "rai.unknown_key", "warning"),
    "bare key": (("dataCollection",), "Trees were counted.", "rai.unknown_key", "warning"),
    "maybe": (("rai:hasSyntheticData",), "maybe", "rai.value", "error"),
    "empty step": (("prov:wasGeneratedBy",), [{"@type": "prov:Activity"}], "rai.provenance", "error"),
    "number as source": (("prov:wasDerivedFrom",), 7, "rai.provenance", "error"),
    "draft source": (("prov:wasDerivedFrom", 0, "prov:label"), "TODO", "rai.weak_answer", "error"),
    "wrong hash": ((*FILE, "sha256"), "0" * 64, "croissant.hash", "error"),
    "junk hash": ((*FILE, "sha256"), "main", "croissant.hash", "error"),
    "missing file": ((*FILE, "contentUrl"), "tree.csv", "croissant.file_missing", "error"),
    "wrong size": ((*FILE, "contentSize"), "24 B", "croissant.size", "error"),
    "unknown column": ((*TAG, "source", "extract", "column"), "Tag", "croissant.unknown_column", "error"),
    "wrong type": ((*TAG, "dataType"), "sc:Integer", "croissant.type", "error"),
    "unsupported format": ((*FILE, "encodingFormat"), "text/x-trees", "croissant.format", "error"),
    "no source": ((*HEIGHT, "source"), GONE, "croissant.no_source", "error"),
    "unknown key": ((*TABLE, "key"), {"@id": "tag"}, "croissant.value", "warning"),
    "no extract": ((*HEIGHT, "source", "extract"), GONE, "croissant.extract", "error"),
    "rewritten id": ((*HEIGHT, "@id"), "trees/../height", "croissant.rewritten_id", "warning"),
}


@pytest.mark.parametrize("case", SILENT)
def test_what_mlcroissant_passes_in_silence(dataset, case):
    way, value, rule, severity = SILENT[case]
    edit(dataset.trees(), way, value)
    assert dataset.alone(load=False).said == "passes"
    found = only(dataset.validate(venue=VENUE))
    assert (found.rule, found.severity) == (rule, severity)
    assert found.location.startswith("$") and found.remedy


@pytest.mark.parametrize(
    ("way", "value", "expected"),
    [
        (("license",), GONE, ("croissant.missing_key", "warning", "$.license")),
        (("citeAs",), GONE, ("croissant.recommended_key", "warning", "$")),
        (("version",), "first", ("croissant.value", "warning", "$.version")),
        (("citeAs",), ["One.", "Two."], ("croissant.value", "warning", "$.citeAs")),
        ((*HEIGHT, "@id"), "trees/tag", ("croissant.repeated_id", "error", "$.recordSet[0].field[1]['@id']")),
    ],
)
def test_what_mlcroissant_only_warns_of(dataset, way, value, expected):
    edit(dataset.trees(), way, value)
    assert dataset.alone(load=False).said == "warns"
    assert said(dataset.validate()) == [expected]


def test_without_a_venue_answers_are_warnings(dataset):
    dataset.trees()["rai:dataLimitations"] = "TODO"
    del dataset.document["rai:dataBiases"], dataset.document["rai:dataUseCases"]
    assert [(rule, severity) for rule, severity, _ in said(dataset.validate())] == [
        ("rai.missing", "warning"),
        ("rai.weak_answer", "warning"),
    ]


def test_the_venue_wants_its_own_spelling_of_a_key(dataset):
    dataset.trees()["http://mlcommons.org/croissant/RAI/dataBiases"] = dataset.document.pop("rai:dataBiases")
    assert dataset.validate().findings == ()
    assert "exactly this spelling" in only(dataset.validate(venue=VENUE)).message


@pytest.mark.parametrize("description", ["Todo lists from an invented orchard.", "Placeholder names stand for trees."])
def test_a_real_description_is_no_draft(dataset, description):
    dataset.trees()["description"] = description
    assert dataset.validate().findings == ()


def test_a_document_that_describes_nothing(dataset):
    dataset.document = {key: dataset.document[key] for key in ("@context", "@type", "conformsTo")}
    assert dataset.alone().said == "warns"
    assert [item.location for item in dataset.validate().errors] == ["$.name", "$.distribution"]


def test_a_term_that_the_context_lacks(dataset):
    dataset.table("trees.jsonl", '{"tags": ["ash"]}\n', {"tags": "sc:Text"})["field"][0]["isArray"] = True
    del dataset.document["@context"]["isArray"]
    assert dataset.alone().said == "passes"
    assert said(dataset.validate()) == [("croissant.context", "warning", "$.recordSet[0].field[0].isArray")]


def test_the_wrong_root(dataset):
    """Which dataset mlcroissant takes depends on the hashes of their ids, so several ids show both outcomes."""
    source = dataset.trees()["prov:wasDerivedFrom"][0] | {"@type": "sc:Dataset", "name": "census"}
    seen = set()
    for number in range(60):
        dataset.document["prov:wasDerivedFrom"] = [source | {"@id": f"urn:example:{number}"}]
        if len(seen := seen | {len(dataset.alone().records)}) == 2:
            break
    assert seen == {0, 1}
    report = dataset.validate()
    assert said(report) == [("croissant.wrong_root", "error", "$['prov:wasDerivedFrom'][0]['@type']")]
    assert report.details["record_sets"][0]["loaded"] == 2


def test_prefixed_keys_single_objects_and_a_graph(dataset):
    dataset.file("trees.csv", "tag\nash\n")
    source = {"cr:fileObject": {"@id": "trees.csv"}, "cr:extract": {"cr:column": "tags"}}
    field = {"@type": "cr:Field", "@id": "trees/tag", "dataType": "sc:Text", "cr:source": source}
    body = dataset.document
    del body["recordSet"]
    body["cr:recordSet"] = {"@type": "cr:RecordSet", "@id": "trees", "cr:field": field}
    file, body["sc:distribution"] = body.pop("distribution")[0], {"@id": "trees.csv"}
    body["name"] = {"@value": "Orchard", "@language": "en"}
    dataset.document = {"@context": body.pop("@context"), "@graph": [body, file]}
    assert only(dataset.validate()).location == "$['@graph'][0]['cr:recordSet']['cr:field']['cr:source']['cr:extract']"
    source["cr:extract"]["cr:column"] = "tag"
    assert dataset.alone().values("trees/tag") == [b"ash"]
    assert dataset.validate().findings == ()


def test_a_lone_field_without_a_source(dataset):
    field = make_field("trees/tag", "sc:Text", "")
    del field["source"]
    dataset.record_set("trees", field)
    assert dataset.alone().said == "rejects"
    assert said(dataset.validate()) == [("croissant.invalid", "error", "$.recordSet[0].field[0].source")]


@pytest.mark.parametrize(
    ("data", "location"),
    [(b'{"a": 1,}', "line 1, column 9"), (b"[]", "$"), (b"", "line 1, column 1"), (b'{\n"a": "\xe9"}', "line 2")],
)
def test_a_file_that_is_no_json_object(tmp_path, data, location):
    (file := tmp_path / "croissant.json").write_bytes(data)
    assert alone(file).said == "crashes"
    assert said(validate_file(file, workers=Workers())) == [("croissant.invalid", "error", location)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_windows(dataset, encoding):
    (file := dataset.save()).write_text(json.dumps(dataset.trees()), encoding=encoding)
    assert alone(file).said == "crashes"
    assert "byte order mark" in only(validate_file(file, workers=Workers())).message
    assert fix_file(file, dataset.folder / "fixed.json", workers=Workers()).findings == ()


def test_a_key_given_twice(dataset):
    (file := dataset.save()).write_text(json.dumps(dataset.trees())[:-1] + ', "name": "Grove"}')
    assert said(validate_file(file, workers=Workers())) == [("croissant.repeated_key", "warning", "$.name")]


@pytest.mark.parametrize("depth", [300, 100_000])
def test_deep_nesting_is_refused(tmp_path, depth):
    (file := tmp_path / "croissant.json").write_text('{"a":' * depth + "1" + "}" * depth)
    assert only(validate_file(file, workers=Workers())).rule == "croissant.limit"


def test_wrong_calls(dataset):
    with pytest.raises(UsageError, match="Did you mean `neurips-2026`"):
        dataset.validate(venue="NeurIPS26")
    with pytest.raises(UsageError, match="no folder"):
        dataset.validate(data=dataset.folder / "absent")
    with pytest.raises(UsageError, match="is a folder"):
        validate_file(dataset.folder, workers=Workers())


def damaged(document, dice):
    """A copy with one value, anywhere, removed or replaced by something of another kind."""
    document = copy.deepcopy(document)
    holder = dice.choice([value for value, way in objects(document) if value and way[:1] != ("@context",)])
    key = dice.choice(list(holder))
    odd = [
        GONE,
        None,
        0,
        True,
        "",
        "a b",
        "\ud800",
        "\0",
        [],
        {},
        [[1]],
        {"@id": "trees"},
        {"@id": 1},
        [holder[key]] * 2,
    ]
    edit(holder, (key,), dice.choice(odd))
    return document


def test_any_damage_gives_findings_and_agrees_with_mlcroissant(dataset):
    dataset.trees()["recordSet"][0]["key"] = {"@id": "trees/tag"}
    dataset.table("plots.json", '[{"plot": 1}]', {"$[*].plot": "sc:Integer"}, name="plots")
    intact, dice = dataset.document, random.Random(5)
    for _ in range(60):
        dataset.document = damaged(intact, dice)
        report, theirs = dataset.validate(), dataset.alone()
        invalid = any(item.rule == "croissant.invalid" for item in report.findings)
        assert invalid == (theirs.said in ("rejects", "crashes")), dataset.document
        assert not (theirs.failed and report.ok), dataset.document
        assert str(dataset.folder) not in repr(report.findings)
        dataset.fix()
