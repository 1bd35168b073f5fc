"""What the bundle says of the withheld data, and small counts."""

import gzip
import hashlib
import json

import pytest

from packager.gate.tables import table_findings
from packager.runtime.workers import Workers
from packager.stage import count_rows
from packager.withheld import public_registry
from tests.support import asset, rules
from tests.withheld.clinic import ROW_RULE, jsonl, row, traced, withhold_rows


def registry_of(workspace):
    project, plan = workspace.load(), workspace.plan()
    return public_registry(project, plan, count_rows(project, plan, Workers()).table_stats)


def test_each_table_adds_up_and_nothing_private_is_named(workspace):
    rows = [row(number, site) for number, site in enumerate(["clinic"] * 3 + ["open"] * 4 + ["ward"] * 2)]
    workspace.write("data/rows.jsonl", jsonl([*rows, row(9) | {"site": ""}]))
    workspace.write("data/private/a.txt", "a")
    first = asset(paths=["data/private/"], rows=[ROW_RULE], columns=[{"files": ["rows.*"], "names": ["prompt"]}])
    second = asset(id="other", rows=[ROW_RULE | {"where": {"column": "site", "in": ["ward"]}}])
    workspace.edit("restricted_assets", assets=[first, second])
    registry = registry_of(workspace)
    assert [entry["files_withheld"] for entry in registry["assets"]] == [1, 0]
    assert registry["assets"][0]["tables"] == [
        {
            "path": "data/rows.jsonl", "rows_in": 10, "rows_kept": 4, "rows_withheld": 6,
            "rows_withheld_by_this_asset": 4, "rows_withheld_for_missing_value": 1, "columns_removed": 1,
        }
    ]  # fmt: skip
    assert not any(word in json.dumps(registry) for word in ("private", "clinic", "ward", "prompt", "rows.*"))


def test_a_file_that_two_assets_withhold_is_said_to_be_counted_twice(workspace):
    for name in ("a.txt", "b.log"):
        workspace.write(f"data/private/{name}", name)
    workspace.edit("restricted_assets", assets=[asset(paths=["data/private/"]), asset(id="other", paths=["*.txt"])])
    counts = [(a["files_withheld"], a["files_withheld_by_other_assets_too"]) for a in registry_of(workspace)["assets"]]
    assert counts == [(2, 1), (1, 1)]


def test_the_digest_of_a_table_ignores_its_compression(workspace):
    table = jsonl(map(row, range(25))).encode()
    workspace.write("data/private/all.jsonl.gz", gzip.compress(table))
    workspace.restrict(paths=["data/private/"], digests=[{"name": "Test rows", "file": "data/private/all.jsonl.gz"}])
    [digest] = registry_of(workspace)["assets"][0]["digests"]
    assert (digest["name"], digest["rows"], digest["sha256"]) == ("Test rows", 25, hashlib.sha256(table).hexdigest())
    assert not traced(workspace).findings


@pytest.mark.parametrize(
    ("file", "rule"), [("data/rows.jsonl", "restricted.small_digest"), ("data/counts.csv", "policy.unmatched_rule")]
)
def test_no_digest_of_a_few_rows_or_of_an_open_table(workspace, file, rule):
    withhold_rows(workspace, [row(0), *(row(n, "open") for n in range(1, 40))], digests=[{"name": "A", "file": file}])
    assert registry_of(workspace)["assets"][0]["digests"] == []
    assert [item.rule for item in traced(workspace).findings] == [rule]


def counted(workspace, table, name="groups.csv", **keys):
    workspace.write(name, table)
    workspace.edit("policy", min_cell_count=[{"files": ["groups.*"], "minimum": 11, **keys}])
    return table_findings(workspace.load(), workspace.root, [name], Workers())


@pytest.mark.parametrize("cell", ["3", "3.0", " 10", "n=3", "3 (1.5%)", "3/200"])
def test_a_small_count_as_people_write_it(workspace, cell):
    [found] = counted(workspace, f"Table 2\n\ngroup;patients;auc\na;0;1\nb;{cell};0,5\nc;11;1\nd;<11;1\ne;1.000;0,7\n")
    assert (found.rule, found.location) == ("restricted.small_count", "row 2, column patients")


def test_a_rule_may_name_a_file_that_a_sample_omits(workspace):
    workspace.edit("policy", min_cell_count=[{"files": ["groups.*"], "minimum": 11}])
    assert not table_findings(workspace.load(), workspace.root, [], Workers(), omitted=["groups.csv"])
    assert rules(table_findings(workspace.load(), workspace.root, [], Workers(), omitted=["a.csv"])) == [
        "policy.unmatched_rule"
    ]


def test_named_columns_and_nested_values(workspace):
    table = jsonl([{"fold": 1, "n": {"women": 4, "men": 40}}])
    assert len(counted(workspace, table, "groups.jsonl")) == 2
    assert [item.match for item in counted(workspace, table, "groups.jsonl", columns=["N"])] == ["4"]


@pytest.mark.parametrize("keys", [{"columns": ["patiens"]}, {"files": ["group.csv"]}])
def test_a_rule_that_matches_nothing_is_an_error(workspace, keys):
    assert [item.rule for item in counted(workspace, "group,patients\na,3\n", **keys)] == ["policy.unmatched_rule"]
