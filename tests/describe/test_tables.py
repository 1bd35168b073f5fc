"""How single tables are described, checked by loading them with mlcroissant."""

import datetime
import io
import json
import subprocess
import sys

import pandas as pd
import pytest

from packager.profile import profile_table
from packager.profile.traps import trap
from packager.tables.registry import CSV
from tests.describe.describing import Described, lines, parquet, zipped


def test_types_come_from_every_row(workspace):
    text = "n,x,word,flag,day,gap\n" + "1,1,1,true,2026-01-02,1\n" * 30_000 + "2,1.5,late,FALSE,2026-01-03,\n"
    described = Described(workspace, {"t.csv": text})
    assert list(described.types("t").values()) == [
        f"sc:{name}" for name in ("Integer", "Float", "Text", "Boolean", "Date", "Integer")
    ]
    assert 30_001 in described.profiles[0].witnesses
    assert len(described.profiles[0].witnesses) == 2


@pytest.mark.parametrize("ending, encode", [("jsonl", lines), ("json", json.dumps), ("parquet", parquet)])
def test_nested_and_list_values_load(workspace, ending, encode):
    rows = [
        {"box": [[1, 2], []], "meta": {"turn id": 1, "in": {"tags": [{"k": "a"}]}}, "turns": [{"who": "u", "n": [1]}]},
        {"box": [], "meta": {"turn id": None, "in": {"tags": []}}, "turns": []},
    ]
    described = Described(workspace, {f"t.{ending}": encode(rows)})
    assert described.load("t") == [
        {"box": [[1, 2], []], "meta": {"turn id": 1, "in.tags.k": ["a"]}, "turns": [{"who": "u", "n": [1]}]},
        {"box": [], "meta": {"turn id": None, "in.tags.k": []}, "turns": []},
    ]
    assert described.fields("t")["box"]["arrayShape"] == "-1,-1"
    assert not described.findings


def test_a_ragged_json_array_keeps_its_rows_apart(workspace):
    described = Described(workspace, {"t.json": json.dumps([{"a": 2**60 + 1}, {"b": "007"}])})
    assert described.load("t") == [{"a": 2**60 + 1, "b": None}, {"a": None, "b": "007"}]
    assert not described.findings


@pytest.mark.parametrize(
    "path, content, cause",
    [
        ("t.csv", "a;b\n1;2\n", "separated by `;`"),
        ("t.csv", "a,b\ncafé,2\n".encode("cp1252"), "Row 1 holds text that is not UTF-8"),
        ("t.csv", "né,b\n1,2\n".encode("cp1252"), "A column name"),
        ("t.csv", "a,b\n1,2\n".encode("utf-16"), "utf-16"),
        ("t.csv", "Table 1\na,b\nx,2\ny,3\n", "first line"),
        ("t.csv", "a,b\n1,2,\n3,4,\n", "shift"),
        ("t.csv", "a,b\n1,2\n3,4,5\n6,7\n", "line 3"),
        ("t.csv", "a,b\n", "no rows"),
        ("t.csv", "", "no rows"),
        ("t.jsonl", '\ufeff{"a": 1}\n', "byte order mark"),
        ("t.jsonl", '{"a": 1}\r{"a": 2}\r', "carriage return"),
        ("t.jsonl", '{"a": 1}\n{"a": {"b": [%s]}}\n' % ("9" * 24), "row 2"),
        ("t.jsonl", '{"0": 1, "1": 2}\n', "keys are numbers"),
        ("t.jsonl", '{"a": 1}\n{"a"', "line 2"),
        ("t.json", '[{"a": 1}, {"a"', "not valid JSON"),
        ("t.parquet", "PAR1 no more", "cannot be read"),
    ],
)
def test_a_table_that_cannot_load_and_has_no_view_is_listed_with_the_cause(workspace, path, content, cause):
    workspace.edit("policy", limits={"view_bytes": 0})
    described = Described(workspace, {path: content})
    (warning,) = described.findings
    assert (warning.rule, warning.path, warning.severity) == ("croissant.no_record_set", path, "warning")
    assert cause in warning.message
    assert [node["contentUrl"] for node in described.document["distribution"]] == [path]
    assert not described.dataset().metadata.record_sets


@pytest.mark.parametrize(
    "path, content",
    [
        ("t.csv", "\ufeffa,b\r\n\r\nx,2\r\n"),
        ("t.csv", "a\tb\nx\t2\n"),
        ("t.csv", "Table 1\n\na;b\nx;2\n;\n"),
        ("t.jsonl", '\ufeff{"a": "x", "b": 2}\r'),
        ("t.csv", "\n\na,b\nx,2"),
        ("t.TSV.gz", zipped("a\tb\nx\t2\n")),
        ("t.ndjson", '\n{"a": "x", "b": 2}\r\n\r\n'),
        ("t.jsonl", '[{"a": "x", "b": 2}]'),
        ("t.json", '[{"a": "x", "b": 2}]'.encode("utf-16")),
    ],
)
def test_other_ways_of_saving_give_the_same_records(workspace, path, content):
    described = Described(workspace, {path: content})
    assert described.load("t") == [{"a": "x", "b": 2}]
    assert not described.findings


@pytest.mark.parametrize("content", ['{"metric": "f1"}', "[1, 2]", "[]", "", "not JSON"])
def test_json_that_is_no_table_is_only_listed(workspace, content):
    described = Described(workspace, {"t.json": content})
    assert (described.record_sets, described.findings, len(described.document["distribution"])) == ({}, [], 1)


def test_blank_repeated_and_like_headers_each_get_a_field(workspace):
    described = Described(workspace, {"my table.csv": ",a,a,a b,a_b\n0,1,2,3,4\n"})
    assert described.load("my_table") == [{"Unnamed: 0": 0, "a": 1, "a.1": 2, "a b": 3, "a_b": 4}]


def test_a_pandas_index_loads_under_the_name_that_pandas_gives_it(workspace):
    buffer = io.BytesIO()
    pd.DataFrame({"a": [1, 2]}, index=["x", "y"]).to_parquet(buffer)
    described = Described(workspace, {"t.parquet": buffer.getvalue()})
    assert described.load("t")[1] == {"a": 2, "__index_level_0__": "y"}


def test_a_column_that_cannot_load_does_not_cost_the_table(workspace):
    rows = [{"id": n, "deep": [[{"a": 1}]], "by_case": {f"case{n}": 1}} for n in range(150)]
    workspace.edit("policy", limits={"view_bytes": 0})
    described = Described(workspace, {"t.jsonl": lines(rows)})
    assert described.load("t") == [{"id": n} for n in range(150)]
    assert [item.message.split()[0] for item in described.said("croissant.no_field")] == ["`deep`", "`by_case`"]
    assert "case7" not in json.dumps(described.document)


@pytest.mark.parametrize(
    "path, content, loaded, words",
    [
        ("t.csv", "v,k\n1,a\n007,a\n", "7", "leading zeros"),
        ("t.csv", "v,k\nmild,a\nNone,a\n", None, "missing"),
        ("t.csv", "v,k\n,a\n9007199254740993,a\n", 9007199254740992, "rounded"),
        ("t.jsonl", '{"v": "1.5"}\n{"v": "1.10"}\n', "1.1", "respelt"),
        ("t.jsonl", '{"v": 0.5}\n{"v": 0.3}\n', 0.30000000000000004, "last digit"),
        ("t.jsonl", '{"v": "a"}\n{"v": 7}\n', "7", "as text"),
    ],
)
def test_a_value_that_loading_changes_is_warned_of_at_its_row(workspace, path, content, loaded, words):
    described = Described(workspace, {path: content})
    (warning,) = described.findings
    assert described.load("t")[1]["v"] == loaded
    assert (warning.rule, warning.location) == ("croissant.value_changed", "row 2")
    assert words in warning.message


def test_keys_that_pandas_takes_for_dates_are_declared_as_dates(workspace):
    row = {"made_at": "2026-03-22", "timestamp": 1700000000, "run_time": 12.5, "date": "unknown"}
    described = Described(workspace, {"t.jsonl": lines([row])})
    assert described.load("t") == [
        row | {"made_at": datetime.datetime(2026, 3, 22), "timestamp": datetime.datetime(2023, 11, 14, 22, 13, 20)}
    ]
    assert ["`timestamp`" in item.message for item in described.findings] == [True]


def test_empty_rows_are_not_loaded(workspace):
    described = Described(workspace, {"t.csv": "a,b\nx,1\n,\n"})
    assert (described.load("t"), described.findings) == ([{"a": "x", "b": 1}], [])


def test_pandas_guesses_anew_in_each_stretch_of_a_long_file(tmp_path):
    file = tmp_path / "t.csv"
    file.write_text("code" + ",c" * 255 + "\n" + "".join(code + "," * 255 + "\n" for code in ["x"] * 2048 + ["007"]))
    with pytest.warns(pd.errors.DtypeWarning):
        assert pd.read_csv(file)["code"].iloc[-1] == 7
    assert trap(profile_table(file, "t.csv").column("code"), CSV, "sc:Text").row == 2049


@pytest.mark.parametrize(
    "values, declared, outcome",
    [
        ("1 1.9", "sc:Integer", (False, 2)),
        ("1 x", "sc:Integer", (True, 2)),
        ("1 300", "cr:Int8", (True, 2)),
        ("yes no", "sc:Boolean", (False, 1)),
        ("20260322", "sc:Date", (False, 1)),
        ("2026-01-01 03/04/2026", "sc:Date", (False, 2)),
        ("2026-01-01 2026-02-31", "sc:Date", (True, 2)),
        ("true false", "sc:Text", (False, 1)),
        ("0 1", "sc:Boolean", None),
        ("1 2.5 NA", "https://schema.org/Float", None),
    ],
)
def test_traps_under_other_peoples_types(tmp_path, values, declared, outcome):
    file = tmp_path / "download"
    file.write_text("\n".join(["v", *values.split()]))
    found = trap(profile_table(file, "download", format=CSV).column("v"), CSV, declared)
    assert (found and (found.fails, found.row)) == outcome


def test_a_column_of_periods_does_not_stop_a_build(workspace):
    months = pd.DataFrame({"month": pd.period_range("2026-01", periods=2, freq="M"), "n": [1, 2]})
    workspace.write("data/months.parquet", months.to_parquet())
    # In a new process, where pandas has not yet told pyarrow of its types.
    done = subprocess.run([sys.executable, "-m", "packager", "build", workspace.root], capture_output=True, text=True)
    assert done.returncode == 0 and (workspace.bundle / "views/data/months.parquet").is_dir()


def test_a_repeated_header_is_named_as_pandas_names_it(workspace):
    assert Described(workspace, {"t.csv": "a,a,a.1\n1,2,3\n"}).load("t") == [{"a": 1, "a.2": 2, "a.1": 3}]
