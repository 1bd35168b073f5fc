"""Every export of the worked example."""

import io
import json
import shlex
import shutil
import zipfile
from pathlib import Path

import pytest

import packager
from tests.export import clients
from tests.export.exporting import assert_sealed, export, offline, read_json
from tests.support import digests, rules

CHECKOUT = Path(__file__).parents[2]
needs_curl = pytest.mark.skipif(not (shutil.which("curl") and shutil.which("sh")), reason="needs curl and sh")


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    project = tmp_path_factory.mktemp("example")
    for folder in ("registries", "examples/curatebench"):
        shutil.copytree(CHECKOUT / folder, project / folder)
    report = packager.build(project, jobs=1)
    assert report.ok, report.errors
    return project


def exported(project, target, out, **keys):
    report = export(project / "release/cxr-curatebench", project, target, out, **keys)
    assert report.ok, report.errors
    return report


def test_check_passes_the_zip(example, tmp_path):
    assert exported(example, "zip", tmp_path / "upload.zip").warnings == ()
    assert packager.check(tmp_path / "upload.zip", project=example, jobs=1).errors == ()


def test_the_submission_has_absolute_addresses_and_every_record_set_loads(example, tmp_path):
    report = exported(example, "openreview", tmp_path / "submit.json")
    document, original = (
        read_json(tmp_path / "submit.json"),
        read_json(example / "release/cxr-curatebench/croissant.json"),
    )
    base = "https://huggingface.co/datasets/anonymous/cxr-curatebench/resolve/main/"
    addresses = {node["@id"]: node.get("contentUrl") for node in document["distribution"]}
    files = {node["@id"]: base + node["contentUrl"] for node in original["distribution"] if "contentUrl" in node}
    assert files and files.items() <= addresses.items()
    for node in document["distribution"]:
        assert addresses[node.get("containedIn", node)["@id"]].startswith("https://huggingface.co/")
    assert document | {"distribution": original["distribution"]} == original
    assert [item["status"] for item in report.details["record_sets"]] == ["loaded"] * len(original["recordSet"])


def test_hugging_face_reads_the_card_and_loads_its_configs(example, tmp_path):
    report = exported(example, "huggingface", tmp_path / "hub")
    program, verb, repository, folder, *rest = shlex.split(report.details["commands"][0])
    assert (program, verb, repository) == ("hf", "upload", "anonymous/cxr-curatebench")
    assert rest == [".", "--repo-type", "dataset", "--private", "--delete", "*"]
    assert report.warnings == ()
    assert_sealed(tmp_path / "hub")
    assert offline(clients.HUGGING_FACE, tmp_path / "home", folder, repository) == {
        "license": "cc-by-4.0",
        "rows": {"toy_targets": {"test": 5}, "toy_predictions": {"test": 5}},
    }


def test_kaggles_client_takes_the_folder_and_the_download_verifies(example, tmp_path):
    report = exported(example, "kaggle", tmp_path / "kaggle")
    assert rules(report.warnings) == ["host.address"]
    assert_sealed(tmp_path / "kaggle")
    assert packager.check(tmp_path / "kaggle", project=example, jobs=1).errors == ()
    command = shlex.split(report.details["commands"][0])
    assert offline(clients.KAGGLE, tmp_path / "home", tmp_path / "download", *command) == {
        "title": "CXR-CurateBench (an invented example)",
        "slug": "cxr-curatebench",
        "owner_slug": "anonymous",
        "license_name": "CC-BY-4.0",
    }
    assert digests(tmp_path / "kaggle").keys() - digests(tmp_path / "download").keys() == {"dataset-metadata.json"}
    assert_sealed(tmp_path / "download", sha256sum=False)


@needs_curl
def test_the_dataverse_commands_send_the_metadata_and_a_bundle_that_verifies(example, tmp_path):
    out = tmp_path / 'it\'s; a "$(touch ran)" [1],2'
    report = exported(example, "dataverse", out)
    assert "host.placeholder" in rules(report.warnings)
    assert_sealed(out)
    (first, _, metadata), (second, headers, body) = clients.run_commands(report.details["commands"], tmp_path)
    assert (first, second) == ("/api/dataverses/harvard/datasets", "/api/datasets/7/add")
    version = json.loads(metadata)["datasetVersion"]
    fields = {field["typeName"]: field["value"] for field in version["metadataBlocks"]["citation"]["fields"]}
    assert {"title", "author", "datasetContact", "dsDescription", "subject"} <= fields.keys()
    assert fields["author"][0]["authorName"]["value"] == "Anonymous"
    assert fields["datasetContact"][0]["datasetContactEmail"]["value"].startswith("REPLACE-WITH")
    assert version["license"] == {"name": "CC BY 4.0", "uri": "http://creativecommons.org/licenses/by/4.0"}
    parts = clients.form_parts(headers, body)
    assert json.loads(parts["jsonData"]) == {"tabIngest": "false"}
    zipfile.ZipFile(io.BytesIO(parts["file"])).extractall(tmp_path / "download")
    assert digests(tmp_path / "download") == digests(out)
    assert not (tmp_path / "ran").exists()


@needs_curl
def test_the_zenodo_commands_send_the_metadata_and_a_zip_that_verifies(example, tmp_path):
    out = tmp_path / "it's {a,b} $HOME"
    report = exported(example, "zenodo", out)
    assert_sealed(out)
    (first, _, metadata), (second, _, body) = clients.run_commands(report.details["commands"], tmp_path)
    assert (first, second) == ("/api/deposit/depositions", "/api/files/7/cxr-curatebench.zip")
    record = json.loads(metadata)["metadata"]
    assert (record["license"], record["creators"]) == ("cc-by-4.0", [{"name": "Anonymous"}])
    (tmp_path / "download.zip").write_bytes(body)
    assert packager.verify(tmp_path / "download.zip", jobs=1).ok


def test_the_sample_passes_the_gate_and_promises_no_benchmark(example, tmp_path):
    out = tmp_path / "sample"
    exported(example, "sample", out, rows=3)
    assert_sealed(out)
    assert packager.check(out, project=example, jobs=1).errors == ()
    assert len((out / "examples/toy_predictions.jsonl").read_bytes().splitlines()) == 3
    assert {file.name for file in (out / "scripts").iterdir()} == {"smoke_test.py", "scan_identity.py"}
    for name in ("README.md", "README_REVIEW.md"):
        assert "recompute_bootstrap.py" not in (out / name).read_text(encoding="utf-8")
