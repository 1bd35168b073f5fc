"""Each host's limits, names and metadata."""

import shlex
import zipfile
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest
import yaml

import packager
from packager.catalog.licenses import licenses
from packager.catalog.venues import venues
from packager.core.hashing import FileEntry
from packager.core.markdown import line
from packager.core.templating import render
from packager.export.for_host import upload_of
from packager.hosts import dataverse, huggingface, kaggle, zenodo
from packager.hosts.base import Host, Limit
from packager.hosts.limits import host_findings
from packager.hosts.loaded import HOSTS
from packager.hosts.upload import Form
from tests.export import clients
from tests.export.exporting import assert_sealed, built, export, exported, offline, read_json, small
from tests.support import digests, rules

GB = 10**9


def upload(workspace, host, **keys):
    release = msgspec.structs.replace(workspace.load().release, **keys)
    return upload_of(HOSTS[host], release, [], Path("out"), [Path("out-upload/a.zip")])


@pytest.mark.parametrize(
    ("host", "sizes", "expected"),
    [
        ("huggingface", {f"a/{n}.png": 1 for n in range(10_000)}, []),
        ("huggingface", {f"a/{n}/x.png": 1 for n in range(10_001)}, [("host.file_count", "a", "error")]),
        ("huggingface", {"a": 201 * GB}, [("host.size", "a", "warning")]),
        ("huggingface", {"a": 501 * GB}, [("host.size", ".", "warning"), ("host.size", "a", "error")]),
        ("huggingface", {"a/.cache/b": 1}, [("host.file_name", "a/.cache/b", "error")]),
        ("kaggle", {f"{n}.csv": 1 for n in range(51)}, [("host.file_count", ".", "warning")]),
        ("kaggle", {f"a/{n}.csv": 1 for n in range(51)} | {"a/datapackage.json": 1}, []),
        ("kaggle", {"datapackage.json": 1}, [("host.file_name", "datapackage.json", "error")]),
        ("kaggle", {"a/b.ZIP": 1, "a/c.csv.gz": 1}, [("host.file_name", "a/b.ZIP", "warning")]),
        ("dataverse", {"a": 3 * GB}, [("host.size", "a", "warning")]),
        ("dataverse", {"a/b#1.csv": 1}, [("host.file_name", "a/b#1.csv", "error")]),
        ("dataverse", {"split=a/b.csv": 1, "a b/é.csv": 1}, [("host.file_name", "split=a/b.csv", "error")]),
        (
            "zenodo",
            {f"{n}": GB for n in range(101)},
            [("host.size", ".", "warning"), ("host.file_count", ".", "warning")],
        ),
    ],
)
def test_limits(host, sizes, expected):
    found = host_findings(HOSTS[host], [FileEntry(path, size, "") for path, size in sizes.items()])
    assert [(item.rule, item.path, item.severity.value) for item in found] == expected


@pytest.mark.parametrize("name", ["a", "a.b_c-d", "a--b", "a..b", "a.git", "-a", "a.", "é", "a b", "x" * 96, "x" * 97])
def test_hugging_face_names_are_judged_as_its_library_judges_them(workspace, name):
    from huggingface_hub.errors import HFValidationError
    from huggingface_hub.utils import validate_repo_id

    try:
        validate_repo_id(f"anon/{name}")
        expected = []
    except HFValidationError:
        expected = ["host.name"]
    ours = upload(workspace, "huggingface", name=name, account="anon", url="https://example.org")
    huggingface.form(ours)
    assert rules(ours.findings) == expected


@pytest.mark.parametrize(("name", "title"), [("a", "Q"), ("a.b_c" * 19, "word " * 30), ("abcdef", "A " + "x" * 70)])
def test_kaggle_names_are_fitted_with_a_warning(workspace, name, title):
    ours = upload(workspace, "kaggle", name=name, title=title, account="anon")
    metadata = kaggle.form(ours).metadata
    assert 6 <= len(metadata["title"]) <= 50
    assert 6 <= len(metadata["id"].removeprefix("anon/")) <= 50
    assert {(item.rule, item.severity.value) for item in ours.findings} == {("host.name", "warning")}


@pytest.mark.parametrize("module", [huggingface, kaggle, dataverse, zenodo])
def test_own_terms_never_become_a_hosts_default_licence(workspace, module):
    ours = upload(workspace, module.__name__.rpartition(".")[2], license="Pebble <b>terms</b>")
    said = str(module.form(ours).metadata)
    assert "host.license" in rules(ours.findings)
    assert "cc" not in said.lower().replace("access", "").replace("account", "")
    assert module is huggingface or "Pebble" in said
    assert "<b>" not in said.replace("\\<b>", "")


def test_the_catalogue_is_dated_and_linked():
    for name, entry in (HOSTS | venues()).items():
        assert entry.checked
        assert entry.links or name == "other"
    assert all(host.licenses.keys() <= licenses().keys() for host in HOSTS.values())


def test_a_new_host_is_one_entry(tmp_path, monkeypatch):
    def form(upload):
        return Form([f"pebbles send {upload.folder.name}"], {"title": upload.title}, before="Log in")

    host = Host("Pebbles", "2026-12", files=(Limit(3),), form=form, metadata_file="pebbles.json")
    monkeypatch.setitem(HOSTS, "pebbles", host)
    workspace = built(small(tmp_path, title="Stones"))
    report = exported(workspace, "pebbles", tmp_path / "out")
    assert report.details["commands"] == ["pebbles send out"]
    assert "host.file_count" in rules(report.warnings)
    assert read_json(tmp_path / "out/pebbles.json") == {"title": "Stones"}
    assert "the steps for Pebbles" in (tmp_path / "out/UPLOAD_CHECKLIST.md").read_text()
    assert_sealed(tmp_path / "out")


@pytest.mark.parametrize("venue", ["", *venues()])
@pytest.mark.parametrize("host", HOSTS)
def test_the_checklist_names_the_unseen_traps_and_ends_with_verify(workspace, host, venue):
    values = {"release": workspace.load().release, "host": HOSTS[host], "venue": venues().get(venue), "signed": False}
    text = render("documents/UPLOAD_CHECKLIST.md.j2", {"line": line}, values)
    assert all(trap in text.lower() for trap in ("account", "history", "deleted files", "gating"))
    assert HOSTS[host].name in text
    assert not venue or all(step in text for step in venues()[venue].steps)
    *_, download, last = text.splitlines()
    assert "Download" in download
    assert "`packager verify`" in last


def test_kaggles_client_takes_fitted_names_and_a_marked_placeholder(tmp_path):
    title = "Ærø pebbles: a title that is longer than Kaggle takes"
    workspace = built(small(tmp_path, title=title, name="pc", license="MIT"))
    report = exported(workspace, "kaggle", tmp_path / "out")
    assert rules(report.warnings) == ["host.address", "host.license", "host.name", "host.placeholder"]
    sent = offline(clients.KAGGLE, tmp_path / "home", tmp_path / "down", *shlex.split(report.details["commands"][0]))
    assert sent == {
        "title": "Ærø pebbles: a title that is longer than Kaggle",
        "slug": "pc-dataset",
        "owner_slug": "REPLACE-WITH-ACCOUNT",
        "license_name": "other",
    }
    assert "steps for Kaggle" in (tmp_path / "out/UPLOAD_CHECKLIST.md").read_text(encoding="utf-8")
    again = export(tmp_path / "out", workspace.root, "kaggle", tmp_path / "again")
    assert rules(again.errors) == ["host.file_name"]


@pytest.fixture(scope="module")
def elsewhere(tmp_path_factory):
    return built(small(tmp_path_factory.mktemp("elsewhere"), host="other", url="https://example.org/pebbles"))


def test_large_file_rules_are_added_and_sealed(elsewhere, tmp_path, monkeypatch):
    monkeypatch.setitem(HOSTS, "huggingface", replace(HOSTS["huggingface"], large_file_bytes=30))
    report = exported(elsewhere, "huggingface", tmp_path / "out")
    assert "filter=lfs" not in (elsewhere.bundle / ".gitattributes").read_text()
    assert "/docs/method.md filter=lfs" in (tmp_path / "out/.gitattributes").read_text()
    assert_sealed(tmp_path / "out")
    assert "host.placeholder" in rules(report.warnings)
    assert " REPLACE-WITH-ACCOUNT/pebble-count " in report.details["commands"][0]


def test_dataverse_gets_as_many_zips_as_its_limit_asks(elsewhere, tmp_path, monkeypatch):
    monkeypatch.setitem(HOSTS, "dataverse", replace(HOSTS["dataverse"], zip_files=8))
    report = exported(elsewhere, "dataverse", tmp_path / "out", contact="pebbles2026@proton.me")
    assert "pebbles2026@proton.me" in str(read_json(tmp_path / "out/dataverse.json"))
    assert "host.placeholder" not in rules(report.findings)
    zips = sorted((tmp_path / "out-upload").glob("*.zip"))
    assert len(report.details["commands"]) - 1 == len(zips) > 1
    for file in zips:
        with zipfile.ZipFile(file) as archive:
            assert len(archive.namelist()) <= 8
            archive.extractall(tmp_path / "download")
    assert digests(tmp_path / "download") == digests(tmp_path / "out")


@pytest.mark.parametrize(
    ("host", "path", "refused"),
    [
        ("dataverse", "a-/b.csv", True),
        ("dataverse", "x..y/b.csv", True),
        ("dataverse", "a-/b/c..d.csv", False),
        ("kaggle", "data/q&a.csv", True),
        ("kaggle", "pass@1.json", True),
        ("huggingface", ".gitignore", True),
        ("huggingface", "code/.gitignore", False),
    ],
)
def test_names_that_a_host_would_change_skip_or_refuse(host, path, refused):
    found = host_findings(HOSTS[host], [FileEntry(path, 1, "")])
    assert [item.severity.value for item in found] == ["error"] * refused


def test_the_card_has_bare_language_codes_and_a_drafts_link_is_no_secret(tmp_path):
    token = "eyJhbGciOiJIUzUxMiJ9.eyJpZCI6IjRhN2UxYzMwLTkyZDUiLCJkYXRhIjp7fX0.Qm7xT2pLk9vB4nZr8sWc1yHd6fJg3aUe5oXi0tNq"
    link = f"https://zenodo.org/records/1234?preview=1&token={token}"
    workspace = built(small(tmp_path, language=["en-US", "English", "de"], url=link))
    keys = yaml.safe_load((workspace.bundle / "README.md").read_text("utf-8").split("---")[1])
    assert (keys["language"], keys["language_details"]) == (["en", "de"], "en-US, English, de")
    commands = exported(workspace, "zenodo", tmp_path / "out").details["commands"]
    assert "-X PUT" in commands[0] and "/depositions/1234" in commands[0]
    assert export(tmp_path / "out-upload/pebble-count.zip", workspace.root, "openreview", tmp_path / "c.json").ok
    assert read_json(tmp_path / "c.json")["distribution"][0]["contentUrl"].endswith(f".zip?preview=1&token={token}")
    workspace.write("docs/other.md", link.replace("Qm7x", "Rn8y"))
    assert "secret.credential" in rules(packager.build(workspace.root, jobs=1).errors)
