"""What we tell the card of each table, checked with the real `datasets` library."""

from uuid import UUID

import numpy as np
import pyarrow as pa
import pytest

from packager.describe.tables.names import splits_named_by
from tests.describe.describing import Described, lines, parquet, zipped


def test_delimited_tables_load_however_they_were_saved(workspace):
    workspace.edit("policy", encodings={"legacy.csv": "cp1252"})
    files = {
        "a.tsv": "w\tn\né\t1\n",
        "comma [1].csv": "w,n\né,2\n",
        "packed.csv.gz": zipped("w,n\né,3\n"),
        "legacy.csv": "w;n\né;4\n".encode("cp1252"),
        "titled.csv": "Table 1\n\nw,n\né,5\n",
        "trailing.csv": "w,n\né,6,\n",
        "wide.csv": "w\tn\r\né\t7\r\n".encode("utf-16"),
    }
    described = Described(workspace, files, tables=[{"name": "t", "files": "*"}])
    assert sorted(described.config()["train"], key=str) == [{"w": "é", "n": n} for n in range(1, 8)]
    assert not described.findings


@pytest.mark.parametrize(
    "files, rows",
    [
        ({"t.csv": "a,b\n" + "1,2\n" * 10_500 + "1.5,2\n"}, 10_501),
        ({"t.jsonl": lines([{"a": "x" * 100_000}] * 110 + [{"a": "x", "late": 1}])}, 111),
        ({"t.jsonl": lines([{"type": "a", "message": {"x": 1}}, {"type": "b", "message": {"y": 1}}])}, 2),
        ({"t.json": '[{"a": 1}, {"b": 2}]'}, 2),
        ({"t.parquet": parquet([{"a": [1]}])}, 1),
        ({"a.tsv": "a\tb\n1\t2\n", "t.csv": "c,d\n1,2\n" * 2}, 3),
    ],
)
def test_what_datasets_reads_as_it_is_gets_no_view(workspace, files, rows):
    described = Described(workspace, files)
    assert (len(described.config("t")["train"]), described.views) == (rows, [])


TENSORS = pa.FixedShapeTensorArray.from_numpy_ndarray(np.arange(4.0).reshape(1, 2, 2))


@pytest.mark.parametrize(
    "path, content, values, warned",
    [
        ("t.jsonl", '{"a": 3}\n\n{"a": "three"}\n{"a": [true]}\n', ["3", "three", "[true]"], "row 2"),
        ("t.jsonl", '{"a": "x"}\n{"a": NaN}\n', ["x", None], None),
        ("t.jsonl", '{"a": 1.5}\n{"a": -Infinity}\n', [1.5, float("-inf")], None),
        ("t.jsonl", '{"a": 1}\n{"a": 2, "a": 3}\n', [1, 3], "row 2"),
        ("t.jsonl", '{"a": {"b": "\\u0022"}}\n{"a": {"b": "x", "b": "y"}}\n', [{"b": '"'}, {"b": "y"}], "row 2"),
        ("t.jsonl", '{"a": [null, 1]}\n', [[None, 1]], None),
        ("t.json", '\ufeff{"a": 1}\n{"a": 2}\n', [1, 2], None),
        ("t.parquet", parquet(pa.table({"a": pa.array([UUID(int=1).bytes], pa.uuid())})), [str(UUID(int=1))], None),
        ("t.parquet", parquet(pa.table({"a": TENSORS})), [[0, 1, 2, 3]], None),
        (
            "t.parquet",
            parquet(pa.table({"a": pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8()))})),
            [[{"key": "k", "value": 1}]],
            None,
        ),
    ],
    ids=["types", "nan", "infinity", "twice", "twice-inside", "gap", "mark", "uuid", "tensor", "map"],
)
def test_what_datasets_refuses_loads_from_a_view(workspace, path, content, values, warned):
    described = Described(workspace, {path: content})
    assert [row["a"] for row in described.config()["train"]] == values
    assert len(described.load("t")) == len(values)
    assert [(item.path, item.location) for item in described.findings] == [(path, warned)] * bool(warned)


@pytest.mark.parametrize(
    "content, rule, cause",
    [
        ('{"a": 1}\n{"a": "x"}\n', "host.no_config", "`a` changes its type"),
        ('\ufeff{"a": 1}\n', "croissant.no_record_set", "byte order mark"),
    ],
)
def test_a_table_past_the_limit_for_views_is_named_with_the_cause(workspace, content, rule, cause):
    workspace.edit("policy", limits={"view_bytes": 0})
    described = Described(workspace, {"data/odd.jsonl": content, "data/plain.jsonl": '{"b": 1}\n'})
    (warning,) = described.said(rule)
    assert (warning.path, described.views, list(described.configs)) == ("data/odd.jsonl", [], ["data_plain"])
    assert cause in warning.message and "`datasets`" in warning.message and "view_bytes" in warning.message


@pytest.mark.parametrize(
    "files",
    [
        {"train.jsonl": '{"a": "2026-03-22"}\n', "test.jsonl": '{"a": "March 3, 2026"}\n'},
        {"train.jsonl": '{"a": "2026-03-22T10:00:00"}\n', "test.jsonl": '{"a": "2026-03-22T10:00:00.5"}\n'},
        {"train.jsonl": '{"a": "2026-03-22T10:00:00Z"}\n', "test.jsonl": '{"a": "2026-03-22 10:00"}\n'},
        {"train.jsonl": '{"a": 1}\n', "test.jsonl": f'{{"a": {2**63 + 1}}}\n'},
        {"train.jsonl": '{"a": []}\n', "test.jsonl": '{"a": [{"b": 1}]}\n'},
        {"train.jsonl": '{"a": [{"b": 1}, {"c": 1}]}\n', "test.jsonl": '\n{"a": [{"b": 1, "c": 1}]}\n'},
        {"train.json": '\n [{"a": 1}]', "test.json": '[{"a": 2}]'},
        {"train.json.csv": "a,b\n1,2\n", "test.json.csv": "a,b\n2,2\n"},
        {"train.csv": "a\tb\n1\t2\n", "test.tsv": "a\tb\n2\t2\n"},
        {"train.jsonl": zipped('{"a": 1}\n'), "test.jsonl.gz": '{"a": 2}\n'},
        {"train/metadata.csv": "a,b\n1,2\n", "test/metadata.csv": "a,b\n2,2\n", "default.csv": "c,d\n1,2\n"},
    ],
)
def test_splits_that_differ_in_small_ways_load(workspace, files):
    assert {split: len(rows) for split, rows in Described(workspace, files).config().items()} == {"train": 1, "test": 1}


@pytest.mark.parametrize("path", ["pebble-count.py", "state.json", "data/clip.wav"])
def test_what_else_stops_datasets_is_named(workspace, path):
    assert [(item.rule, item.path) for item in Described(workspace, {path: ""}).findings] == [("host.no_config", path)]


MIXED = {"results/a.csv": "x\n1\n", "c.jsonl": '{"y": 1}\n'}


def test_tables_in_several_formats_all_load_and_the_dataset_is_the_default(workspace):
    described = Described(workspace, MIXED)
    assert (described.config(), described.config("results_a")) == ({"train": [{"y": 1}]}, {"train": [{"x": 1}]})
    assert not described.findings


def test_beside_declared_tables_results_need_no_config(workspace):
    described = Described(workspace, MIXED, tables=[{"name": "c", "files": "c.jsonl"}])
    assert (list(described.configs), described.views, described.findings) == (["c"], [], [])


def test_large_results_in_another_format_are_said_to_have_no_config(workspace, monkeypatch):
    monkeypatch.setattr("packager.describe.tables.gather._SMALL_BYTES", 0)
    described = Described(workspace, MIXED)
    assert (list(described.configs), described.views) == (["c"], [])
    assert [(item.rule, item.path) for item in described.findings] == [("host.no_config", "results/a.csv")]


def test_splits_with_other_columns_load_as_one_table(workspace):
    tables = [{"name": "t", "files": f"{split}.csv", "split": split} for split in ("train", "test")]
    described = Described(workspace, {"train.csv": "x,y\n1,2\n", "test.csv": "x,z\n007,2\n"}, tables=tables)
    assert described.config() == {"train": [{"x": "1", "y": 2, "z": None}], "test": [{"x": "007", "y": None, "z": 2}]}
    assert not described.findings


@pytest.mark.parametrize(
    ("path", "split"),
    [
        *(
            (name, "test")
            for name in ("test.csv", "Test_set.csv", "x_test.csv", "testset.csv", "myTest.csv", "test2.csv")
        ),
        *((name, "validation") for name in ("dev.csv", "val.csv", "valid.csv", "validation.csv", "dev-v1.1.csv")),
        ("train-00000-of-00002.csv", "train"),
        ("test/part.csv", "test"),
        ("eval.csv", "test"),
        ("train/eval_prompts.csv", "train"),
        ("eval/cases.csv", ""),
        ("train/x_test.csv", "test"),
        ("test/train_test_overlap.csv", "test"),
        *((name, "") for name in ("latest.csv", "contest.csv", "train_test.csv", "p_val.csv", "tests/devices.csv")),
    ],
)
def test_a_path_names_its_split_where_it_leaves_no_doubt(path, split):
    assert splits_named_by([path]) == {path: split}


def splits_of(described, name):
    return {split: sorted(row["n"] for row in rows) for split, rows in described.config(name).items()}


@pytest.mark.parametrize(
    "tables",
    [
        [{"name": "t", "files": "*.jsonl"}],
        [{"name": "t", "files": "train*", "split": "train"}, {"name": "t", "files": ["x_test.jsonl", "dev*", "val*"]}],
    ],
)
def test_each_file_of_a_table_is_the_split_that_it_is_named(workspace, tables):
    names = ["train-00000-of-00002", "train-00001-of-00002", "x_test", "dev", "val"]
    described = Described(
        workspace, {f"{name}.jsonl": lines([{"n": n}]) for n, name in enumerate(names)}, tables=tables
    )
    assert splits_of(described, "t") == {
        "train": [0, 1],
        "test": [2],
        "dev": [3],
        "validation": [4],
    }


def test_undeclared_files_and_shards_are_the_splits_that_they_are_named(workspace):
    files = {f"shards/{'test' if n < 2 else 'train'}/{n}.parquet": parquet([{"n": n}]) for n in range(52)}
    described = Described(workspace, files | {"dev.parquet": parquet([{"n": 1, "m": 1}])})
    assert splits_of(described, "shards") == {"test": [0, 1], "train": list(range(2, 52))}
    assert splits_of(described, "dev") == {"validation": [1]}
