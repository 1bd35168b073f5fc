"""The Croissant file for the submission form."""

import io
import json
import os
import random
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from packager.export.addresses import downloads
from packager.findings import UsageError
from tests.export.exporting import built, export, exported, offline, read_json, small
from tests.support import rules

HUB = "https://huggingface.co/datasets/anonymous/pebble-count"

# mlcroissant alone, as the venue's checker calls it.
CHECKER = """
import json, sys
import mlcroissant
rows = []
for file, mapping in json.loads(sys.argv[1]):
    def dataset():
        return mlcroissant.Dataset(json.load(open(file, encoding="utf-8")), mapping=mapping)
    rows.append({part.uuid: len(list(dataset().records(part.uuid))) for part in dataset().metadata.record_sets})
print(json.dumps(rows))
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    tables = [
        {"name": "beaches", "files": ["data/beaches/*.csv"], "key": ["beach"]},
        {"name": "counts", "files": ["data/counts.csv"], "references": {"beach": "beaches/beach"}},
        {"name": "odd", "files": ["data/100% é*.csv"]},
    ]
    workspace = small(tmp_path_factory.mktemp("submission"), tables=tables)
    workspace.write("data/beaches/a.csv", "beach,metres\nnorth,5\n")
    workspace.write("data/beaches/b.csv", "beach,metres\nsouth,7\nwest,9\n")
    workspace.write("data/100% é#1.csv", "a,b\n1,2\n")
    for number in range(3):
        picture = io.BytesIO()
        Image.frombytes("L", (8, 8), random.Random(number).randbytes(64)).save(picture, "PNG")
        workspace.write(f"docs/pictures/{number}.png", picture.getvalue())
    return built(workspace)


@pytest.mark.skipif(os.name == "nt", reason="mlcroissant finds no file of a FileSet in a subfolder on Windows")
def test_mlcroissant_alone_loads_each_form_from_a_parsed_dict(project, tmp_path):
    exported(project, "zip", tmp_path / "pebbles.zip")
    on_hub = exported(project, "openreview", tmp_path / "hub.json")
    plain = exported(project, "openreview", tmp_path / "plain.json", base_url="https://example.org/my data/")
    record = "https://zenodo.org/records/7"
    zipped = export(tmp_path / "pebbles.zip", project.root, "openreview", tmp_path / "zip.json", base_url=record)
    assert on_hub.findings == ()
    assert rules(plain.findings) == rules(zipped.findings) == ["host.file_set_dropped"]
    assert any("record set `beaches`" in item.message for item in plain.warnings)

    addresses = {node["name"]: node["contentUrl"] for node in read_json(tmp_path / "plain.json")["distribution"]}
    assert addresses["data/100% é#1.csv"] == "https://example.org/my%20data/data/100%25%20%C3%A9%231.csv"
    assert read_json(tmp_path / "zip.json")["distribution"][0]["contentUrl"] == f"{record}/files/pebbles.zip"

    def case(name, container):
        nodes = [node for node in read_json(tmp_path / name)["distribution"] if "://" in node.get("contentUrl", "")]
        local = {n["@id"]: container if n["name"] == "upload" else project.bundle / n["name"] for n in nodes}
        return str(tmp_path / name), {key: str(path) for key, path in local.items()}

    cases = [case("hub.json", project.bundle), case("plain.json", None), case("zip.json", tmp_path / "pebbles.zip")]
    assert offline(CHECKER, tmp_path / "home", json.dumps(cases)) == [
        {"beaches": 3, "counts": 2, "odd": 1, "docs_pictures": 3},
        {"counts": 2, "odd": 1},
        {"counts": 2, "odd": 1, "docs_pictures": 3},
    ]


def test_a_zip_with_a_top_folder_is_addressed_through_it(project, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for file in (path for path in project.bundle.rglob("*") if path.is_file()):
            archive.write(file, f"top/{file.relative_to(project.bundle).as_posix()}")
    report = export(tmp_path / "a.zip", project.root, "openreview", tmp_path / "a.json", base_url="https://a.org/a.zip")
    assert report.errors == ()
    assert [item["status"] for item in report.details["record_sets"]] == ["loaded"] * 3


@pytest.mark.parametrize(
    ("url", "base", "repository"),
    [
        (HUB, f"{HUB}/resolve/main", HUB),
        (f"{HUB}/viewer/default?row=1", f"{HUB}/resolve/main", HUB),
        ("https://hf.co/datasets/anonymous/pebble-count/tree/main/", f"{HUB}/resolve/main", HUB),
        (f"{HUB}/tree/v1/sample", f"{HUB}/resolve/v1/sample", ""),
        ("https://raw.githubusercontent.com/a/b/main/", "https://raw.githubusercontent.com/a/b/main", ""),
        ("https://github.com/a/b/raw/main", "https://github.com/a/b/raw/main", ""),
    ],
)
def test_download_addresses(url, base, repository):
    found = downloads(url, stated=True, archive=None)
    assert (found.base, found.repository, found.assumed) == (base, repository, False)


@pytest.mark.parametrize(
    ("url", "rule"),
    [
        ("https://www.kaggle.com/datasets/a/pebbles", "host.no_direct_download"),
        ("https://dataverse.harvard.edu/dataset.xhtml?persistentId=doi:10.5072/A", "host.no_direct_download"),
        ("https://doi.org/10.5072/zenodo.7", "host.no_direct_download"),
        ("https://zenodo.org/records/7", "host.no_direct_download"),
        ("https://github.com/a/b", "host.no_direct_download"),
        ("https://example.org/get?id=1", "host.no_direct_download"),
        ("example.org/data", "usage.option"),
        ("https://[", "usage.option"),
        ("https://me@example.org/data", "usage.option"),
    ],
)
def test_a_page_without_direct_downloads_is_refused(url, rule):
    with pytest.raises(UsageError) as refused:
        downloads(url, stated=False, archive=None)
    assert rules(refused.value.findings) == [rule]


def test_an_unknown_hosts_page_is_only_assumed_to_serve_files():
    assert downloads("https://example.org/pebbles", stated=False, archive=Path("a.zip")).assumed


def test_an_address_that_changed_since_the_build_is_a_warning(tmp_path):
    workspace = built(small(tmp_path / "project"))
    workspace.edit("release", url="https://huggingface.co/datasets/anonymous/moved")
    assert rules(exported(workspace, "openreview", tmp_path / "out.json").warnings) == ["host.stale_bundle"]
