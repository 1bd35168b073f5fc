"""`upload` against each host's stand-in, with the host's own client where we use one."""

import json
import os
import random
import shutil
import subprocess
import sys
import time

import pytest

from packager.render.json import as_json
from packager.render.text import as_text
from packager.report import Report
from tests.export.exporting import built, export, read_json
from tests.support import AUTHOR, USERNAME, rules
from tests.upload.dataverse import PREVIEW, Dataverse
from tests.upload.uploading import HOSTS, SECRET_ID, STAND_INS, audit, local_payload, on, payload, upload, uploaded

WRITES = ("/commit", "/add", "/content", "/CreateDataset")


def is_write(call):
    return call.method != "GET" and call.path.removesuffix("/main").endswith(WRITES)


@on(*HOSTS)
def test_upload_drop_a_file_upload_again_then_plant_a_name_and_a_file(workspace, host):
    assert uploaded(workspace, host, dry_run=True).details["send"] and not host.held()
    first = uploaded(workspace, host)
    assert payload(host.held()) == local_payload(workspace)
    assert rules(first.warnings) == ["host.address"]
    assert first.gated and list(as_text(first))[-1].startswith("Next: ")
    assert bool(first.details["link"]) == (host.id in ("zenodo", "dataverse")), "the others stay private"
    assert uploaded(workspace, host).details["send"] == []

    (workspace.root / "docs/old notes.md").unlink()
    built(workspace)
    shutil.rmtree(workspace.root / ".packager/uploads")
    asked = []
    assert upload(workspace, host, asked.append).exit_code == 2 and "docs/old notes.md" in host.held()
    assert "docs/old notes.md" in asked[0]
    second = uploaded(workspace, host)
    assert (second.details["record"], payload(host.held())) == (first.details["record"], local_payload(workspace))
    assert second.details["address"] == first.details["address"]
    private = [file.read_bytes() for file in (workspace.root / ".packager").rglob("*") if file.is_file()]
    assert not any(host.tokens["neutral"].encode() in data for data in (*private, as_json(second).encode()))

    host.open()
    address = second.details["address"]
    report = audit(workspace, host, address, named=False)
    assert (report.errors, report.gated, report.details["open"]) == ((), True, True)
    host.plant_file(second, "stale.txt", f"Left over: {SECRET_ID}\n".encode())
    host.plant_name(second, AUTHOR)
    errors = {(item.rule, item.path) for item in audit(workspace, host, address).errors}
    assert {("manifest.unlisted", "stale.txt"), ("restricted.identifier", "stale.txt")} <= errors
    assert errors & {("identity.name", "(record)"), ("identity.name", "(history)")}


@on(*HOSTS)
def test_an_authors_account_and_a_wrong_token_are_refused(workspace, host, monkeypatch):
    for role in ("author",) if host.id == "kaggle" else ("author", "profile"):
        monkeypatch.setenv(host.variable, host.tokens[role])
        assert "(account)" in {item.path for item in upload(workspace, host).errors}
    monkeypatch.setenv(host.variable, "not-a-token-9f8e7d")
    monkeypatch.setenv("KAGGLE_USERNAME", "saved")
    monkeypatch.setenv("KAGGLE_KEY", "long-ago")
    assert rules(upload(workspace, host).errors) == ["host.login"]
    assert not host.held()


@on("huggingface")
def test_nothing_is_asked_of_the_host_before_the_gate_has_passed(workspace, host, monkeypatch):
    assert "--account" in {item.path for item in upload(workspace, host, account=USERNAME).errors}
    assert not host.held()
    monkeypatch.delenv("HF_TOKEN")
    assert rules(upload(workspace, host).errors) == ["host.login"]
    host.calls.clear()
    workspace.write(workspace.bundle / "docs/method.md", "Changed by hand.")
    assert "manifest.changed" in rules(upload(workspace, host).errors) and not host.calls


@on("huggingface")
def test_a_camera_ready_release_may_go_to_the_authors_account(workspace, host, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", host.tokens["author"])
    uploaded(workspace, host, camera_ready=True)
    assert (host.name, host.private) == (f"{USERNAME}/pebble-count", True)


@on("huggingface")
def test_an_empty_repository_takes_a_first_upload_only_while_it_is_private(workspace, host):
    uploaded(workspace, host)
    del host.commits[1:]
    host.open()
    assert rules(upload(workspace, host).errors) == ["host.occupied"] and list(host.held()) == [".gitattributes"]
    host.private = True
    uploaded(workspace, host)


@on("zenodo")
def test_a_camera_ready_bundle_takes_the_anonymous_ones_place_only_when_confirmed(workspace, host):
    uploaded(workspace, host)
    anonymous, asked = host.held(), []
    assert upload(workspace, host, asked.append, camera_ready=True).exit_code == 2 and host.held() == anonymous
    assert "the anonymous bundle" in asked[0][0]
    uploaded(workspace, host, camera_ready=True)
    workspace.write("docs/method.md", "# Method\n\nPebbles were counted thrice.\n")
    uploaded(built(workspace), host, lambda paths: False, camera_ready=True)


@on("huggingface")
def test_a_repository_with_other_content_is_left_alone(workspace, host):
    host.name = "pebbles/pebble-count"
    host.commit({"thesis.tex": b"Three years of work."})
    report = upload(workspace, host)
    assert (report.exit_code, rules(report.errors), len(host.commits)) == (2, ["host.occupied"], 1)


@on("huggingface")
def test_a_file_that_arrives_while_the_user_is_asked_is_not_deleted(workspace, host):
    first = uploaded(workspace, host)
    host.plant_file(first, "stale.txt", b"Old.")
    report = upload(workspace, host, lambda paths: not host.plant_file(first, "new.txt", b"A co-author's."))
    assert rules(report.errors) == ["host.occupied"] and {"stale.txt", "new.txt"} <= host.held().keys()


@on("zenodo")
def test_a_broken_token_is_not_quoted_and_another_installations_address_is_refused(workspace, host, monkeypatch):
    assert audit(workspace, host, "http://127.0.0.1:1/records/a1").exit_code == 2
    monkeypatch.setenv(host.variable, "first-half\nsecond-half")
    report = upload(workspace, host)
    assert rules(report.errors) == ["host.login"] and "-half" not in as_json(report) and not host.calls


@on("dataverse")
def test_a_general_preview_link_shows_the_contributors_and_a_collection_may_name_an_author(
    workspace, host, monkeypatch
):
    monkeypatch.setenv("DATAVERSE_COLLECTION", "shore")
    assert {item.path for item in upload(workspace, host).errors} == {"(account)"} and not host.created
    monkeypatch.delenv("DATAVERSE_COLLECTION")
    host.contributors = AUTHOR
    link = uploaded(workspace, host).details["link"]
    host.link = {"anonymizedAccess": "false"}
    assert [(item.rule, item.path) for item in audit(workspace, host, link).errors] == [("identity.name", "(owner)")]


@on("zenodo", "real-zenodo")
def test_a_half_sent_file_and_an_expired_token_are_named_as_such(workspace, host, monkeypatch):
    first = uploaded(workspace, host)
    host.call("POST", f"/records/{first.details['record']}/draft/files", json=[{"key": "half.zip"}])
    monkeypatch.setenv(host.variable, "expired-9f8e7d")
    report = audit(workspace, host, first.details["link"])
    assert [(item.rule, item.path) for item in report.errors] == [("manifest.changed", "half.zip")]
    assert "host.unread_owner" in rules(report.warnings)


@on(*STAND_INS)
def test_rate_limits_and_dropped_connections_are_outlasted(workspace, host, waits):
    limit = {"RateLimit": '"api";r=0;t=41'} if host.id == "huggingface" else {"Retry-After": "41"}
    troubles = [(503, {}), "drop after"] if host.id == "kaggle" else [(429, limit), "drop after", "drop"]
    host.trouble = lambda call: troubles.pop(0) if troubles and is_write(call) else None
    uploaded(workspace, host)
    assert payload(host.held()) == local_payload(workspace)
    assert host.id == "kaggle" or 41 in waits


@on(*STAND_INS)
def test_an_upload_that_broke_off_goes_on(workspace, host):
    uploaded(workspace, host)
    workspace.write("docs/method.md", "# Method\n\nPebbles were counted thrice.\n")
    built(workspace)
    host.trouble = lambda call: (503, {}) if is_write(call) or call.path.endswith("Version") else None
    assert rules(upload(workspace, host).errors) == ["host.unreachable"]
    host.trouble = lambda call: None
    resumed = uploaded(workspace, host)
    assert host.id == "kaggle" or "data/weights.bin" not in resumed.details["send"]
    assert payload(host.held()) == local_payload(workspace)


@on("zenodo", "real-zenodo")
def test_an_owners_profile_is_read_as_a_reviewer_with_an_account_would(workspace, host, monkeypatch):
    monkeypatch.setenv(host.variable, host.tokens["profile"])
    link = uploaded(workspace, host, camera_ready=True).details["link"]
    monkeypatch.setenv(host.variable, host.tokens["neutral"])
    assert ("identity.name", "(owner)") in {(item.rule, item.path) for item in audit(workspace, host, link).errors}
    monkeypatch.delenv(host.variable)
    assert "host.unread_owner" in rules(audit(workspace, host, link).warnings)


@on("kaggle")
def test_kaggles_refusal_is_an_error(workspace, host):
    host.refusal = "The title is in use."
    (error,) = upload(workspace, host).errors
    assert (error.rule, error.message) == ("host.refused", "The host refused: The title is in use.")


@on("dataverse")
def test_dataverse_limits_paging_and_an_installation_without_anonymous_links(workspace, host, monkeypatch):
    monkeypatch.setattr("packager.hosts.clients.dataverse._PAGE", 4)
    host.limits = {"numberOfFilesRemaining": 3}
    assert "room for 3 more files" in upload(workspace, host).errors[0].message and not host.held()
    host.limits, host.anonymizes, host.storage = {}, False, (storage := Dataverse())
    report = uploaded(workspace, host)
    storage.close()
    assert (host.created, host.link, report.details["link"]) == (1, None, "")
    assert "no anonymous preview link" in report.details["next"]
    assert storage.calls and not any(host.token_header in call.headers for call in storage.calls)


@on("dataverse")
def test_the_submitted_croissant_file_gets_the_addresses_of_a_dataverse_draft(workspace, host, tmp_path):
    out, page = tmp_path / "submit.json", f"{host.address}/previewurl.xhtml?token={PREVIEW}"
    assert rules(export(workspace.bundle, workspace.root, "openreview", out, base_url=page).errors) == [
        "host.no_direct_download"
    ]
    assert uploaded(workspace, host).details["link"] == page and host.link == {"anonymizedAccess": "true"}
    assert export(workspace.bundle, workspace.root, "openreview", out, base_url=page).errors == ()
    numbers = {path: number for number, (path, _) in host.files.items()}
    wanted = f"{host.address}/api/access/datafile/{numbers['data/counts.csv']}?key={PREVIEW}"
    assert wanted in [node["contentUrl"] for node in read_json(out)["distribution"]]


@on("real-zenodo")
def test_a_killed_upload_resumes(workspace, host):
    workspace.write("data/noise.bin", random.Random(3).randbytes(30_000_000))
    built(workspace)
    command = [sys.executable, "-m", "packager", "upload", workspace.bundle, "--project", workspace.root]
    command += ["--to", "zenodo", "--endpoint", host.address, "--format", "json"]
    with subprocess.Popen(command, env=os.environ) as running:
        while True:
            assert running.poll() is None, "it ended before it could be killed"
            receipts = list((workspace.root / ".packager/uploads").glob("*.json"))
            record = receipts and read_json(receipts[0])["record"]
            if record and (entries := host.call("GET", f"/records/{record}/draft/files").json()["entries"]):
                break
            time.sleep(0.05)
        running.kill()
    assert [entry["status"] for entry in entries] == ["pending"]
    resumed = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    assert (resumed["ok"], resumed["record"], resumed["open"]) == (True, record, True), resumed["findings"]
    assert payload(host.held(record)) == local_payload(workspace)


@on("real-zenodo")
def test_a_published_record_gets_a_new_draft_and_its_history_is_read(workspace, host):
    workspace.edit("release", title=f"Pebble count {time.time_ns()}")
    built(workspace)
    first = uploaded(workspace, host)
    host.plant_file(first, "ids.txt", SECRET_ID.encode())
    host.call("POST", f"/records/{first.details['record']}/draft/actions/publish")
    host.records()
    second = upload(workspace, host)
    assert second.details["record"] != first.details["record"]
    assert payload(host.held(second.details["record"])) == local_payload(workspace)
    (error,) = second.errors
    assert (error.rule, error.path) == ("restricted.identifier", "ids.txt")
    assert f"earlier version {first.details['record']}" in error.location


@on("real-zenodo")
def test_a_published_record_is_read_behind_its_draft_and_a_begun_version_keeps_its_files(workspace, host):
    workspace.edit("release", title=f"Pebble count {time.time_ns()}")
    first = uploaded(built(workspace), host)
    record = first.details["record"]
    host.plant_name(first, AUTHOR)
    host.call("POST", f"/records/{record}/draft/actions/publish")
    host.call("POST", f"/records/{record}/draft")
    host.plant_name(first, "Anonymous Author")
    host.records()
    errors = audit(workspace, host, first.details["link"]).errors
    assert ("identity.name", "(history)") in {(item.rule, item.path) for item in errors}

    host.call("DELETE", f"/records/{record}/draft")
    begun = host.call("POST", f"/records/{record}/versions").json()["id"]
    host.plant_file(Report(details={"record": begun}), "thesis.tex", b"Three years of work.")
    host.records()
    assert rules(upload(workspace, host).errors) == ["host.occupied"] and "thesis.tex" in host.held(begun)


@pytest.mark.parametrize("endpoint", ["http://example.org", "example.org", "https://me:pw@example.org"])
@on("zenodo")
def test_a_token_is_not_sent_in_the_clear(workspace, host, endpoint):
    host.address = endpoint
    assert rules(upload(workspace, host).errors) == ["usage.option"]
