"""A table that is profiled or traced in spans gives what it gives in one piece."""

import random
from dataclasses import replace

import pytest

from packager.describe.profile import profile_tables
from packager.describe.profile.profiler import Observed
from packager.tables import scan
from packager.withheld import ruled_rows
from packager.workers import Workers
from tests.withheld.clinic import found_in, jsonl, part, row, traced, withhold_rows

ODD_VALUES = [None, 2**70, -5, 10**6, 0.3, 2.0, float("nan"), True, [], [None], {"a": 1}, {"b": [2]}, "é x"]


def profile(workspace):
    [found] = profile_tables(workspace.load(), workspace.root, ["rows.jsonl"], Workers())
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
