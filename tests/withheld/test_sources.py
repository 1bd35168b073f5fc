"""The catalogue, the shapes of its ids, and patient details."""

import json
from functools import partial

import pytest

import packager
from packager.catalog.sources import shapes_of, sources
from packager.core.listing import listing
from packager.detect import anchors
from packager.detect.base import Batch
from packager.detect.patients import PatientDetector
from packager.detect.shapes import ShapeDetector
from packager.findings import UsageError
from packager.formats.pieces import Kind, ReadOptions, Text
from packager.gate.scanner import scan_entries
from packager.runtime import matcher
from packager.runtime.workers import Workers
from tests.formats import carriers
from tests.support import asset

SHAPES = [(source, shape) for source in sources().values() for shape in source.shapes]
OWN = {
    "id": "biobank",
    "name": "Harbour Biobank",
    "license": {"text": "Biobank agreement"},
    "access": {"text": "Write to the biobank."},
    "shapes": [{"name": "sample id", "pattern": "HB-[0-9]{4,8}", "example": "HB-0001"}],
}


@pytest.fixture(scope="module", params=sorted(matcher.ENGINES))
def detector(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matcher, "default_engine", partial(str, request.param))
        anchors._together.cache_clear()
        anchors._together(False)
    yield ShapeDetector()
    anchors._together.cache_clear()


def shapes_in(detector, text):
    return list(detector.text(Batch([Text(text.encode(), Kind.PROSE, path="a.txt")])))


def test_every_fact_is_dated_and_linked():
    assert len(sources()) == 14
    for source in sources().values():
        facts = [source.license, source.access, source.provenance, *source.notes, *shapes_of(source)]
        assert source.checked
        assert all(fact.link.startswith("https://") for fact in facts)
        assert set(source.ids_of) <= set(sources())


@pytest.mark.parametrize(("source", "shape"), SHAPES, ids=[f"{source.id} {shape.name}" for source, shape in SHAPES])
def test_only_a_verified_strong_shape_of_a_restricted_source_is_an_error(detector, source, shape):
    [found] = shapes_in(detector, f"see {shape.example} here")
    fails = source.restricted and shape.strength == "strong" and shape.evidence != "unverified"
    assert found.severity == ("error" if fails else "warning")
    assert (found.rule == "restricted.open_source") == (not source.restricted)
    assert source.name in found.message


def test_shapes_through_escapes_and_beside_underscores(detector):
    text = json.dumps({"a": "files\\p10000001\\s50000001\\x.jpg", "b": "cam_patient00007%2Fstudy12_view1"})
    errors = [item for item in shapes_in(detector, text) if item.severity == "error"]
    assert sorted(item.origin for item in errors) == ["CheXpert", "MIMIC-CXR"]


def test_look_alikes(detector):
    text = (
        "51234567 s512345678 xs51234567 0b1c2d3e-4f50-4a61-8b72-93a4b5c6d7e8\n___\nGRDNabcdefghijkl IM-0001-0001 ____F"
    )
    assert not shapes_in(detector, text)


def test_a_source_fills_in_the_blanks(workspace):
    workspace.edit(
        "restricted_assets", assets=[{"id": "m", "source": "MIMIC-CXR-JPG", "paths": ["x"], "access": "Ask."}]
    )
    project = workspace.load()
    [filled] = project.assets
    assert (filled.license, filled.access) == (sources()["mimic-cxr-jpg"].license.text, "Ask.")
    assert filled.description and filled.provenance and filled.url
    [found] = shapes_in(ShapeDetector((), project.assets), "p10000001/s50000001")
    assert "`m`" in found.message


@pytest.mark.parametrize(("evidence", "severity"), [("primary", "error"), ("unverified", "warning")])
def test_a_project_adds_its_own(workspace, evidence, severity):
    own = OWN | {"shapes": [OWN["shapes"][0] | {"evidence": evidence}]}
    workspace.edit("restricted_assets", sources=[own], assets=[{"id": "b", "source": "biobank", "paths": ["x"]}])
    project = workspace.load()
    assert project.assets[0].access == "Write to the biobank."
    [found] = shapes_in(ShapeDetector(project.restricted_assets.sources), "hb-204811, HB-123456789, XHB-1234")
    assert (found.match, found.severity) == ("hb-204811", severity)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"assets": [asset(paths=["a"]), asset(paths=["b"])]}, "Two assets"),
        ({"assets": [asset(paths=["a"], source="mimic_cxr")]}, "Did you mean `mimic-cxr`?"),
        ({"assets": [asset(paths=["a"], access=" ")]}, "has no `access`"),
        ({"assets": [asset()]}, "withholds nothing"),
        ({"assets": [asset(columns=[{"files": ["../a.csv"], "names": ["b"]}])]}, "out of the source"),
        ({"assets": [asset(paths=["a"], name_pattern="(")]}, "no regular expression"),
        ({"sources": [OWN | {"id": "chexpert"}]}, "already has"),
        ({"sources": [OWN | {"shapes": [{"name": "id", "pattern": "(?<!a)b"}]}]}, "Look-around"),
        ({"sources": [OWN | {"shapes": [{"name": "id", "pattern": "ab", "example": "cd"}]}]}, "its example"),
    ],
)
def test_faults_of_the_registry(workspace, keys, said):
    workspace.edit("restricted_assets", **keys)
    with pytest.raises(UsageError) as refused:
        workspace.load()
    [fault] = refused.value.findings
    assert said in fault.message


@pytest.mark.parametrize(
    ("tags", "filled"),
    [
        ({"PatientName": "Vantreight^Zoe"}, True),
        ({"PatientName": "Na^Li"}, True),
        ({"PatientBirthDate": "19570412"}, True),
        ({"AccessionNumber": "A0041"}, True),
        ({"PatientName": "ANONYMOUS^", "PatientBirthDate": "19000101", "AccessionNumber": "0"}, False),
        ({"PatientName": "^^^^", "PatientBirthDate": "", "PatientID": "12"}, False),
    ],
)
def test_patient_details(tmp_path, tags, filled):
    (tmp_path / "a.zip").write_bytes(carriers.zip_of({"scan": carriers.dicom(**tags)}))
    found = scan_entries(listing(tmp_path), [PatientDetector], ReadOptions(), Workers()).findings
    assert [item.rule for item in found] == ["restricted.patient"] * filled


def test_an_open_source_warns_until_it_is_credited_and_is_then_one_note(workspace):
    source = sources()["nih-chestxray14"]
    for name in "ab":
        workspace.write(f"docs/{name}.md", f"See {source.shapes[0].example}.\n")
    assert [item.rule for item in packager.build(workspace.root).warnings].count("restricted.open_source") == 2
    workspace.edit("rai", derived_from=[{"name": source.name, "url": source.url}])
    report = packager.build(workspace.root)
    assert "restricted.open_source" not in {item.rule for item in report.findings}
    assert sum(source.license.text in note for note in report.notes) == 1
