"""Files in the forms that hosts generate, whose data is remote, and the load that the NeurIPS checker does."""

import base64
import copy
import hashlib
import os
import shutil

import mlcroissant
import pytest

from packager.validation import load_as_checker
from tests.validation.datasets import CSV, PARQUET, TSV, Dataset, make_field, only, parquet, said, zipped

LINES = "tag\nash\noak\n"


def hugging_face(dataset, url, data):
    """A repository, a file set in it, and splits taken from the files' paths."""
    for split in ("train", "test"):
        data.write(f"default/{split}/0000.parquet", parquet([{"tag": "ash"}]))
    dataset.entry(
        "FileObject", "repo", contentUrl=f"{url}/datasets/o/orchard", encodingFormat="git+https", sha256="main"
    )
    dataset.entry(
        "FileSet", "files", containedIn={"@id": "repo"}, encodingFormat=PARQUET, includes="default/*/*.parquet"
    )
    name = {"@type": "cr:Field", "@id": "splits/name", "dataType": "sc:Text"}
    rows = [{"splits/name": "train"}, {"splits/name": "test"}]
    dataset.record_set("splits", name, dataType="cr:Split", key={"@id": "splits/name"}, data=rows)
    regex = {"regex": "default/(?:partial-)?(train|test)/.+parquet$"}
    split = make_field("trees/split", "sc:Text", "files", "fileSet", regex, fileProperty="fullpath")
    split["references"] = {"field": {"@id": "splits/name"}}
    dataset.record_set("trees", split, make_field("trees/tag", "sc:Text", "files", "fileSet", column="tag"))


def kaggle(dataset, url, data, unpacked=False):
    """One archive, with its MD5 in base64, and files inside it."""
    archive = zipped({"trees.csv": LINES})
    data.write(*(("trees.csv", LINES) if unpacked else ("archive.zip", archive)))
    digest = base64.b64encode(hashlib.md5(archive).digest()).decode()
    address = f"{url}/api/v1/datasets/download/o/orchard?version=1"
    dataset.entry("FileObject", "archive.zip", contentUrl=address, encodingFormat="application/zip", md5=digest)
    dataset.entry("FileObject", "inner", contentUrl="trees.csv", containedIn={"@id": "archive.zip"}, encodingFormat=CSV)
    dataset.record_set("trees", make_field("trees/tag", "sc:Text", "inner", column="tag"))
    dataset.document["license"] = {"@type": "sc:CreativeWork", "name": "CC0: Public Domain", "url": f"{url}/cc0"}


def openml(dataset, url, data):
    digest = hashlib.md5(data.write("orchard trees.pq", parquet([{"tag": "ash"}] * 2))).hexdigest()
    dataset.entry(
        "FileObject", "data-file", contentUrl=f"{url}/0001/orchard%20trees.pq", encodingFormat=PARQUET, md5=digest
    )
    dataset.record_set("trees", make_field("features/0-tag", "sc:Text", "data-file", column="tag"))
    dataset.document["version"] = 1


def dataverse(dataset, url, data):
    """The address names no file, and the record set and its fields have no ids."""
    digest = hashlib.md5(data.write("trees.tab", LINES)).hexdigest()
    address = f"{url}/api/access/datafile/7?format=original"
    dataset.entry("FileObject", "trees.tab", contentUrl=address, encodingFormat=TSV, md5=digest, contentSize="12")
    table = dataset.record_set("trees", make_field("trees/tag", "sc:Text", "trees.tab", column="tag"))
    del table["@id"], table["name"], table["field"][0]["@id"]


@pytest.fixture
def data(tmp_path):
    return Dataset(tmp_path / "download")


@pytest.mark.parametrize("version", ["1.0", "1.1"])
@pytest.mark.parametrize("generate", [hugging_face, kaggle, openml, dataverse])
def test_remote_files_are_not_checked_until_a_copy_is_given(tmp_path, host, data, generate, version):
    dataset = Dataset(tmp_path / "dataset", version)
    generate(dataset, host.url, data)
    assert said(dataset.validate()) == [("croissant.not_checked", "warning", "$.distribution[0]")]
    report = dataset.validate(data=data.folder)
    assert report.findings == ()
    assert report.details["record_sets"][-1]["loaded"] == 2
    assert host.asked == []


def test_an_unpacked_download_leaves_only_the_archive_unchecked(dataset, host, data):
    kaggle(dataset, host.url, data, unpacked=True)
    report = dataset.validate(data=data.folder)
    assert report.details["files_not_checked"] == ["archive.zip"]
    assert report.ok and report.details["record_sets"][0]["loaded"] == 2


def test_a_local_copy_is_held_against_its_checksum(dataset, host, data):
    dataverse(dataset, host.url, data)
    data.write("trees.tab", "tag\nelm\nfir\n")
    assert only(dataset.validate(data=data.folder)).rule == "croissant.hash"


def test_a_remote_file_that_can_never_load(dataset, host, data):
    openml(dataset, host.url, data)
    dataset.document["distribution"][0]["encodingFormat"] = "application/vnd.apache.parquet"
    assert ("croissant.format", "warning", "$.distribution[0].encodingFormat") in said(dataset.validate())
    assert said(dataset.validate(data=data.folder)) == [
        ("croissant.format", "error", "$.distribution[0].encodingFormat")
    ]


def test_fields_that_name_no_column_are_fixed_without_the_data(dataset, host, data):
    dataverse(dataset, host.url, data)
    source = dataset.document["recordSet"][0]["field"][0]["source"]
    source["@id"] = "11"
    del source["extract"]
    assert [item.rule for item in dataset.validate().warnings] == ["croissant.extract", "croissant.not_checked"]
    _, dataset.document = dataset.fix()
    assert dataset.validate(data=data.folder).findings == ()


def test_relative_paths_may_stand_in_the_data_folder(dataset, data):
    dataset.trees()
    shutil.move(dataset.folder / "trees.csv", data.folder)
    assert only(dataset.validate()).rule == "croissant.file_missing"
    assert dataset.validate(data=data.folder).findings == ()


def test_the_checker_cannot_load_a_relative_path(dataset):
    document, mapping = dataset.trees(), {"trees.csv": dataset.folder / "trees.csv"}
    with pytest.raises(mlcroissant.GenerationError):
        next(iter(mlcroissant.Dataset(copy.deepcopy(document)).records("trees")))
    assert only(load_as_checker(document, mapping)).rule == "croissant.relative_url"
    assert "relative paths" in dataset.validate(venue="neurips-2026").notes[-1]


def test_the_checker_loads_mapped_addresses_offline(dataset, host):
    document, mapping = dataset.trees(), {"trees.csv": dataset.folder / "trees.csv"}
    document["distribution"][0]["contentUrl"] = f"{host.url}/resolve/main/trees.csv"
    before = copy.deepcopy(document)
    report = load_as_checker(document, mapping)
    assert report.findings == () and report.details["record_sets"][0]["loaded"] == 2
    assert document == before
    assert said(load_as_checker(document, {})) == [("croissant.not_checked", "error", "$.distribution[0]")]
    dataset.write("trees.csv", "tag,height\nelm,1\n")
    assert only(load_as_checker(document, mapping)).rule == "croissant.hash"
    assert host.asked == []


@pytest.mark.skipif(os.name == "nt", reason="mlcroissant finds no file of a FileSet in a subfolder on Windows")
def test_the_checker_loads_a_file_set_from_a_mapped_repository(dataset, host, data):
    hugging_face(dataset, host.url, data)
    theirs = mlcroissant.Dataset(copy.deepcopy(dataset.document), mapping={"repo": data.folder})
    report = load_as_checker(dataset.document, {"repo": data.folder})
    assert report.findings == ()
    assert report.details["record_sets"][1]["loaded"] == len(list(theirs.records("trees")))
