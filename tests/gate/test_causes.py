"""One cause is one thing to read, at the place that the user can edit."""

import json

import pytest
import yaml
from click import unstyle

import packager
from packager.findings import finding
from packager.render.causes import causes_of
from packager.render.common import cause_waiver
from packager.render.json import as_json
from packager.render.text import as_text
from packager.report import Report
from tests.support import AUTHOR, ORGANIZATION, USERNAME


def build(workspace):
    return packager.build(workspace.root, jobs=1)


def scan(workspace):
    return packager.scan(workspace.root / "docs", identity=workspace.root / "registries/identity.yaml", jobs=1)


def text(report):
    return unstyle("\n".join(as_text(report)))


def waive(workspace, *entries):
    waivers = [waiver | {"reason": "A third party."} for entry in entries for waiver in yaml.safe_load(entry)]
    workspace.edit("identity", waivers=waivers)


def test_one_home_path_in_many_logs_is_one_error_with_one_fix_and_one_waiver_to_paste(workspace):
    for number in range(150):
        workspace.write(
            f"docs/logs/{number}.log", f"start\nloading /home/{USERNAME}/data\nsaving /home/{USERNAME}/out\n"
        )
    report = scan(workspace)
    assert {"identity.username", "identity.home_path"} <= {item.rule for item in report.errors}
    assert len({item["path"] for item in json.loads(as_json(report))["findings"]}) == 150
    shown = text(report)
    assert shown.count("error identity.") == shown.count("Fix:") == 1
    assert "line 2 (2 times)" in shown and "and 290 more times, in 145 files" in shown
    assert "Failed: 1 error in 150 files." in shown
    (cause,) = causes_of(report.findings)
    waive(workspace, cause_waiver(cause))
    assert scan(workspace).ok


def test_a_waiver_over_all_folders_still_covers_only_its_text(workspace):
    for path in ("a.md", "b/c.md"):
        workspace.write(f"docs/{path}", f"At {ORGANIZATION}.\n")
    workspace.write("docs/d.md", f"By {AUTHOR}.\n")
    waive(workspace, cause_waiver(causes_of(scan(workspace).findings)[1]))
    assert [item.path for item in scan(workspace).errors] == ["d.md"]


def test_a_username_that_also_stands_outside_the_path_stays_a_cause_of_its_own(workspace):
    workspace.write("docs/run.log", f"/home/{USERNAME}/data\nrun by {USERNAME}\n")
    assert {cause.first.rule for cause in causes_of(scan(workspace).findings)} == {
        "identity.username",
        "identity.home_path",
    }


def test_restricted_content_comes_first_and_the_next_step_names_it():
    rules = ["coverage.damaged", "identity.link", "identity.name", "secret.credential", "restricted.copy"]
    report = Report(tuple(finding(rule, "a", rule, remedy=rule) for rule in rules))
    assert [cause.first.rule for cause in causes_of(report.findings)] == [*rules[:1:-1], *rules[:2]]
    assert "explain restricted.copy" in text(report)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", f"<html><p>By {AUTHOR}.</p></html>"),
        ("a.svg", f'<svg xmlns="http://www.w3.org/2000/svg"><text>By {AUTHOR}.</text></svg>'),
        ("a.md", f"Caf\u00e9 &amp; 5\\% by {AUTHOR}."),
        ("a.rtf", "{\\rtf1\\ansi By Maren Oskvard.}"),
        (
            "a.ipynb",
            json.dumps({"nbformat": 4, "cells": [{"outputs": [{"data": {"text/html": f"<b>By {AUTHOR}</b>"}}]}]}),
        ),
    ],
)
def test_what_is_read_twice_counts_once(workspace, name, content):
    workspace.write(f"docs/{name}", content)
    assert [item.count for item in scan(workspace).findings if item.rule == "identity.name"] == [1]


def test_a_waiver_takes_the_spelling_that_is_shown_and_covers_no_other(workspace):
    workspace.write("docs/a.md", f"As M. Oskvärd showed.\nWritten up with {AUTHOR}.\n")
    assert [(item.match, item.found, item.location) for item in scan(workspace).errors] == [
        (AUTHOR, "Oskvärd", "line 1"),
        (AUTHOR, AUTHOR, "line 2"),
    ]
    for shown in ("Oskvärd", "M. Oskvärd showed"):
        waive(workspace, f"- {{rule: identity.name, path: a.md, match: {shown}}}")
        outcomes = [(item.severity, item.reason) for item in scan(workspace).findings]
        assert outcomes == [("waived", "A third party."), ("error", "")]
    waive(workspace, "- {rule: identity.name, path: a.md, match: K. Oskvärd}")
    report = scan(workspace)
    assert len(report.errors) == 2 and "has `Oskvärd` as its `match`" in report.warnings[0].message
    waive(workspace, f"- {{rule: identity.name, path: a.md, match: {AUTHOR}}}")
    assert scan(workspace).ok


@pytest.mark.parametrize("front", ["", "---\ntask_categories:\n- other\nsize_categories: [n<1K]\n---\n\n\n"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_line_in_the_card_is_that_of_the_users_readme(workspace, front, ending):
    readme = f"{front}# Pebbles\n\nSee https://tarn.example.edu.\nAt {ORGANIZATION}.\n"
    workspace.write("README.md", readme.replace("\n", ending))
    workspace.edit("policy", include=["data/", "README.md"])
    report, last = build(workspace), readme.count("\n")
    assert [(item.path, item.location) for item in report.errors] == [("README.md", f"line {last}")]
    (host,) = (entry for entry in report.details["links"] if entry["host"] == "tarn.example.edu")
    assert host["files"][0]["location"] == f"line {last - 1}"


def test_a_replaced_first_line_of_the_readme_is_still_its_first(workspace):
    workspace.write("README.md", "https://tarn.example.edu/pebbles\n\nCounted.\n")
    workspace.edit("policy", include=["data/", "README.md"])
    workspace.edit("identity", replacements=[{"find": "tarn.example.edu", "replace": "other.example.edu"}])
    (host,) = (entry for entry in build(workspace).details["links"] if entry["host"] == "other.example.edu")
    assert host["files"][0]["location"] == "line 1"


def test_a_line_after_a_repair_that_shortened_the_file_is_that_of_the_source(workspace):
    workspace.write("docs/a.md", f"one\ntwo\nthree\nfour\nAt {ORGANIZATION}.\n")
    workspace.edit("identity", replacements=[{"find": "two\nthree\n", "replace": ""}])
    assert [item.location for item in build(workspace).errors] == ["line 5"]


def test_a_term_from_a_registry_points_there_once_and_is_waived_there(workspace):
    workspace.edit("release", title=f"Pebbles of {ORGANIZATION}")
    report = build(workspace)
    assert {"README.md", "croissant.json"} <= {item.path for item in report.errors}
    assert {item.sources for item in report.errors} == {(("registries/release.yaml", "line 3, title"),)}
    shown = text(report)
    assert shown.count("error identity.") == 1 and "\n  registries/release.yaml: line 3, title\n" in shown
    assert "croissant.json" not in shown and "Failed: 1 error" in shown
    waive(workspace, cause_waiver(causes_of(report.errors)[0]))
    assert build(workspace).ok

    workspace.edit("policy", include=["data/", "README.md"])
    workspace.write("README.md", "# Pebbles\n")
    assert build(workspace).ok
    workspace.write("README.md", f"# Pebbles\n\nMade at {ORGANIZATION}.\n")
    assert [(item.path, item.location, item.count) for item in build(workspace).errors] == [("README.md", "line 3", 1)]


def test_a_files_name_is_not_told_again_for_each_list_of_files(workspace):
    workspace.write(f"docs/{USERNAME}.txt", "clean")
    report = build(workspace)
    assert "MANIFEST.json" in {item.path for item in report.errors}
    ((spot,),) = (cause.spots for cause in causes_of(report.errors))
    assert (spot.path, spot.count) == (f"docs/{USERNAME}.txt", 1) and "MANIFEST.json" in spot.repeated_in
