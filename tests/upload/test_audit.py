"""`audit` on copies that were put there by other means."""

import pytest

from packager.hosted.connection import Site
from tests.export.exporting import built
from tests.support import AUTHOR, USERNAME, rules
from tests.upload.uploading import SECRET_ID, SURVEY_ROWS, audit, files_of, on

pytestmark = on("huggingface")
READINGS = [
    "depth,width,mass,tilt\n",
    *(f"{n * 7.31:.3f},{n * 91.7:.2f},{n * n * 1.37:.3f},{n * 13}\n" for n in range(11, 41)),
]


@pytest.fixture
def address(workspace, host):
    host.name = "pebbles/pebble-count"
    host.commit(files_of(workspace))
    return f"{host.address}/datasets/{host.name}"


def found(report):
    return {(item.rule, item.path) for item in report.errors}


def test_missing_and_changed_files_and_a_croissant_file_that_then_fails(workspace, host, address):
    files = host.held() | {"docs/method.md": b"Edited on the page."}
    del files["data/counts.csv"]
    host.commit(files)
    report = audit(workspace, host, address)
    assert {("manifest.missing", "data/counts.csv"), ("manifest.changed", "docs/method.md")} <= found(report)
    assert any(rule.startswith("croissant.") for rule in rules(report.errors))


def test_what_earlier_commits_hold_and_who_made_them(workspace, host, address):
    clean = host.held()
    leaked = {"data/rows.csv": f"id,origin\n{SECRET_ID},survey\n".encode(), "run.log": f"by {AUTHOR}".encode()}
    host.commit(clean | leaked, author=USERNAME)
    host.commit(clean, author="shore")
    report = audit(workspace, host, address)
    assert found(report) >= {
        ("policy.restricted_row", "data/rows.csv"),
        ("restricted.identifier", "data/rows.csv"),
        ("identity.name", "run.log"),
        ("identity.username", "(owner)"),
        ("identity.name", "(owner)"),
    }
    assert all("in the earlier commit" in item.location for item in report.errors if item.path != "(owner)")


def test_earlier_commits_are_searched_for_rows_under_another_name_and_for_excluded_files(workspace, host, address):
    workspace.write("data/readings.csv", readings := "".join(READINGS))
    workspace.restrict(paths=["data/readings.csv"], rows=[SURVEY_ROWS], identifiers=["id"])
    host.commits.clear()
    clean = files_of(built(workspace))
    host.commit(clean | {"data/some.csv": readings[: readings.rindex("\n", 0, -1) + 1].encode(), "plans.txt": b"Soon."})
    host.commit(clean)
    report = audit(workspace, host, address)
    assert ("restricted.row", "data/some.csv") in found(report)
    assert [item.path for item in report.warnings if item.rule == "policy.not_included"] == ["plans.txt"]


def test_who_began_a_discussion_and_the_installations_own_name(workspace, host, address, monkeypatch):
    host.talks = [(USERNAME, f"Ask {AUTHOR}")]
    monkeypatch.setattr(Site, "hostname", f"{USERNAME}.example.org")
    expected = {("identity.username", "(owner)"), ("identity.name", "(record)"), ("identity.username", "(link)")}
    report = audit(workspace, host, address)
    assert found(report) >= expected
    assert ("host.unread_owner", "(history)") in {(item.rule, item.path) for item in report.warnings}


def test_a_private_or_gated_copy_fails_and_only_a_named_host_gets_the_token(workspace, host, address, tmp_path):
    (tmp_path / ".netrc").write_text("machine 127.0.0.1 login pebbles password saved\n")
    host.private = True
    (error,) = audit(workspace, host, address, named=False).errors
    assert "Nothing was audited" in error.message and not any("Authorization" in call.headers for call in host.calls)
    report = audit(workspace, host, address)
    assert (rules(report.errors), report.gated) == (["host.private"], True)
    host.private, host.gated = False, "manual"
    assert "host.gated" in rules(audit(workspace, host, address).errors)


def test_an_older_upload_warns(workspace, host, address):
    workspace.write("docs/method.md", "# Method\n\nPebbles were counted thrice.\n")
    report = audit(built(workspace), host, address)
    assert report.ok and "host.stale_bundle" in rules(report.warnings)


@pytest.mark.parametrize("path", ["../../outside.txt", "/outside.txt"])
def test_a_name_that_leads_out_of_the_folder_is_not_written(workspace, host, address, path):
    host.commit(host.held() | {path: b"Text."})
    assert ("policy.file_name", path) in found(audit(workspace, host, address))
    assert not any(call.path.endswith("outside.txt") for call in host.calls)
