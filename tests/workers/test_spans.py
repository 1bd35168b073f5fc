"""A table that is profiled or traced in spans gives what it gives in one piece."""

import base64
import random
from dataclasses import replace

import pytest

from packager import api
from packager.gate.tables import table_findings
from packager.profile import profile_tables
from packager.profile.profiler import Observed
from packager.runtime.options import Options
from packager.runtime.workers import Workers
from packager.stage import stage_payload
from packager.tables import scan
from packager.tables.jsonrows import JsonLines
from packager.withheld import ruled_rows, shared_scan, trace
from tests.tables.saving import parquet
from tests.withheld import clinic
from tests.withheld.clinic import encoded, found_in, jsonl, part, row, traced, withhold_rows

ODD_VALUES = [None, 2**70, -5, 10**6, 0.3, 2.0, float("nan"), True, [], [None], {"a": 1}, {"b": [2]}, "é x"]


@pytest.fixture(autouse=True)
def small_tables_count_as_large(monkeypatch):
    monkeypatch.setattr(ruled_rows, "OWN_SHARD_BYTES", 0)


def profile(workspace, path="rows.jsonl"):
    [found] = profile_tables(workspace.load(), workspace.root, [path], Workers())
    return found


def count_calls(monkeypatch, module, name):
    calls, original = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: calls.append(given) or original(*given))
    return calls


@pytest.mark.parametrize("seed", range(25))
def test_a_profile(workspace, monkeypatch, seed):
    rng = random.Random(seed)
    rows = [{"n": rng.randrange(1000), "note": "a b", "box": [1, 2], "meta": {"a": 1}} for _ in range(400)]
    for _ in range(rng.randrange(8)):
        rng.choice(rows)[rng.choice(["n", "note", "box", "meta", "late"])] = rng.choice(ODD_VALUES)
    rng.choice(rows).pop("note")
    workspace.write("rows.jsonl", jsonl(rows))
    whole = profile(workspace)
    monkeypatch.setattr(scan, "SPAN_BYTES", 700)
    merges = count_calls(monkeypatch, Observed, "add")
    shared = profile(workspace)
    assert merges
    assert replace(shared, settled_bytes=0) == replace(whole, settled_bytes=0)
    last_news = max(number for column in whole.columns for inner in column.walk() for number in inner.shapes.values())
    assert shared.settled_bytes >= len(jsonl(rows[:last_news]))


def test_a_picture_encoded_in_a_later_span_keeps_its_row(workspace, monkeypatch):
    monkeypatch.setattr(scan, "SPAN_BYTES", 3000)
    picture = encoded(clinic.scan(1, 64))
    withhold_rows(workspace, [*map(row, range(30)), row(30, image=base64.b64encode(picture).decode())])
    origins = {item.origin for item in found_in(workspace, {"figure.png": picture})}
    assert origins and all(origin.startswith("data/rows.jsonl, row 31") for origin in origins)


def test_a_fault_keeps_its_line(workspace, monkeypatch):
    monkeypatch.setattr(scan, "SPAN_BYTES", 3000)
    text = jsonl(map(row, range(40))) + "{broken\n"
    withhold_rows(workspace, [])
    for path in ("rows.jsonl", "data/rows.jsonl"):
        workspace.write(path, text)
    assert "line 41" in profile(workspace).unloadable
    assert "line 41" in [item.location.partition(",")[0] for item in traced(workspace).findings]


def test_a_trace(workspace, monkeypatch):
    rows = [row(number, "open" if number % 3 else "clinic") for number in range(60)]
    withhold_rows(workspace, rows)
    files = {f"{n}.md": f"{entry['case_id']}: {part(entry['report'], 0, 14)}" for n, entry in enumerate(rows)}
    whole = found_in(workspace, files)
    monkeypatch.setattr(scan, "SPAN_BYTES", 3000)
    spans = count_calls(monkeypatch, ruled_rows, "_follower")
    assert found_in(workspace, files) == whole
    assert (len(whole), len(spans) > 5) == (40, True)


def test_an_identifier_that_a_kept_row_of_another_span_shares(workspace, monkeypatch):
    monkeypatch.setattr(scan, "SPAN_BYTES", 3000)
    withhold_rows(workspace, [*map(row, range(40)), row(99, "open", case_id=row(20)["case_id"])])
    [shared] = traced(workspace).findings
    assert (shared.rule, shared.origin) == ("restricted.shared_identifier", "data/rows.jsonl, row 21")


def test_a_build_reads_each_table_once_for_each_pass(workspace, monkeypatch):
    """The source for the filter and the fingerprints; the bundle for the profile, and again for the gate."""
    rows = [row(number, "open" if number % 3 else "clinic", n=20) for number in range(15)]
    withhold_rows(workspace, rows)
    (workspace.root / "data/counts.csv").unlink()  # tables of two formats would get views, which are read too
    workspace.edit("release", tables=[{"name": "rows", "files": ["data/rows.jsonl"], "key": ["case_id"]}])
    workspace.edit("policy", min_cell_count=[{"files": ["rows.jsonl"], "minimum": 11, "columns": ["n"]}])
    monkeypatch.setattr(Options, "workers", lambda options, limits: Workers(1))
    ended, blocks = [], JsonLines.blocks

    def counting(table, *given):
        yield from blocks(table, *given)
        ended.append(table.source.size)

    monkeypatch.setattr(JsonLines, "blocks", counting)
    monkeypatch.setattr(JsonLines, "column_paths", lambda table: [])  # a look at the first rows only
    assert api.build(workspace.root).ok
    source, shipped = ((root / "data/rows.jsonl").stat().st_size for root in (workspace.root, workspace.bundle))
    assert ended == [source, shipped, shipped]


def test_a_table_that_changes_after_staging_is_traced_anew(workspace):
    withhold_rows(workspace, [row(1), row(2, "open")])
    project, plan = workspace.load(), workspace.plan()
    with shared_scan(project) as shared:
        stage_payload(project, plan, workspace.root / "release/staged", Workers(), shared=shared)
        workspace.write("data/rows.jsonl", jsonl([row(1), row(2, "open", case_id=row(1)["case_id"])]))
        [found] = trace(project, plan, Workers(), shared=shared).findings
    assert found.rule == "restricted.shared_identifier"


def test_small_counts_of_all_spans(workspace, monkeypatch):
    workspace.write("groups.csv", "group,n\n" + "".join(f"g{n},{5 if n % 9 == 0 else 50}\n" for n in range(300)))
    workspace.edit("policy", min_cell_count=[{"files": ["groups.csv"], "minimum": 11}])
    whole = table_findings(workspace.load(), workspace.root, ["groups.csv"], Workers())
    monkeypatch.setattr(scan, "SPAN_BYTES", 300)
    assert table_findings(workspace.load(), workspace.root, ["groups.csv"], Workers()) == whole
    assert sum(item.count for item in whole) == 34


def test_a_profile_of_row_groups(workspace, monkeypatch):
    rows = [{"n": n % 50, "box": [n], "meta": {"a": None if n == 90 else "x y"}} for n in range(200)]
    workspace.write("rows.parquet", parquet(rows, row_group_size=20))
    whole = profile(workspace, "rows.parquet")
    monkeypatch.setattr(scan, "SPAN_BYTES", 300)
    merges = count_calls(monkeypatch, Observed, "add")
    assert (profile(workspace, "rows.parquet"), len(merges) > 2) == (whole, True)


def test_keys_that_are_data_count_over_all_spans(workspace, monkeypatch):
    workspace.write("rows.jsonl", jsonl({"scores": {f"model {number}": 1}} for number in range(300)))
    monkeypatch.setattr(scan, "SPAN_BYTES", 700)
    [scores] = profile(workspace).columns
    assert scores.others and len(scores.members) <= 100
