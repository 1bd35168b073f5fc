"""What we tell the card of each table, checked with the real `datasets` library."""

import datasets
import pytest
import yaml

from packager.describe.croissant.split_names import splits_named_by
from tests.describe.describing import Described, lines, parquet, zipped
from tests.support import rules


def load(described, name, cache):
    configs = [
        {
            "config_name": table.name,
            "data_files": [{"split": split, "path": list(paths)} for split, paths in table.patterns.items()],
            **table.options,
        }
        for table in described.tables.values()
        if table.config
    ]
    (described.root / "README.md").write_text(f"---\n{yaml.safe_dump({'configs': configs})}---\n")
    return datasets.load_dataset(str(described.root), name, cache_dir=str(cache))


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)


def test_tables_that_mlcroissant_cannot_load_are_configs_with_options(workspace, tmp_path):
    workspace.edit("policy", encodings={"legacy.csv": "cp1252"})
    files = {
        "a.tsv": "w\tn\né\t1\n",
        "comma [1].csv": "w,n\né,1\n",
        "packed.csv.gz": zipped("w,n\né,1\n"),
        "legacy.csv": "w;n\né;1\n".encode("cp1252"),
        "titled.csv": "Table 1\n\nw,n\né,1\n",
        "trailing.csv": "w,n\né,1,\n",
        "wide.csv": "w\tn\r\né\t1\r\n".encode("utf-16"),
    }
    described = Described(workspace, files)
    assert len(described.tables) == len(files)
    for name in described.tables:
        assert load(described, name, tmp_path / "cache")["train"].to_list() == [{"w": "é", "n": 1}], name


@pytest.mark.parametrize(
    "files, rows",
    [
        ({"t.csv": "a,b\n" + "1,2\n" * 10_500 + "late,2\n"}, 10_501),
        ({"t.jsonl": lines([{"a": "x" * 100_000}] * 110 + [{"a": "x", "late": 1}])}, 111),
        ({"t.jsonl": '\ufeff{"a": 1}\n'}, 1),
        ({"t.jsonl": lines([{"a": 1}, {"a": "x"}, {"b": [1]}])}, 3),
        ({"t.json": '[{"a": 1}, {"b": 2}]'}, 2),
        ({"t.parquet": parquet([{"a": [1]}])}, 1),
    ],
)
def test_awkward_tables_load_as_configs(workspace, tmp_path, files, rows):
    assert len(load(Described(workspace, files), "t", tmp_path / "cache")["train"]) == rows


def test_only_tables_of_one_format_are_configs_and_declared_ones_win(workspace):
    files = {"a.csv": "x\n1\n", "b.csv": "x\n1\n", "c.jsonl": '{"x": 1}\n'}
    described = Described(workspace, files, tables=[{"name": "c", "files": "c.jsonl"}])
    assert [(name, table.config) for name, table in described.tables.items()] == [
        ("c", True),
        ("a", False),
        ("b", False),
    ]
    assert not described.findings


def test_splits_with_other_columns_are_no_config(workspace):
    tables = [{"name": "t", "files": f"{split}.csv", "split": split} for split in ("train", "test")]
    described = Described(workspace, {"train.csv": "x,y\n1,2\n", "test.csv": "x,z\n1,2\n"}, tables=tables)
    assert (described.tables["t"].config, described.tables["t"].record_set) == (False, True)
    assert rules(described.findings) == ["host.no_config"]


def test_json_lines_with_a_bare_nan_are_no_config(workspace):
    described = Described(
        workspace, {"t.jsonl": '{"a": 1.5}\n{"a": NaN}\n'}, tables=[{"name": "t", "files": "t.jsonl"}]
    )
    assert (described.tables["t"].config, described.tables["t"].record_set) == (False, True)
    assert "host.no_config" in rules(described.findings)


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
        ("train/x_test.csv", "test"),
        ("test/train_test_overlap.csv", "test"),
        *((name, "") for name in ("latest.csv", "contest.csv", "train_test.csv", "p_val.csv", "tests/devices.csv")),
    ],
)
def test_a_path_names_its_split_where_it_leaves_no_doubt(path, split):
    assert splits_named_by([path]) == {path: split}


def splits_of(described, name, cache):
    return {split: sorted(rows["n"]) for split, rows in load(described, name, cache).items()}


@pytest.mark.parametrize(
    "tables",
    [
        [{"name": "t", "files": "*.jsonl"}],
        [{"name": "t", "files": "train*", "split": "train"}, {"name": "t", "files": ["x_test.jsonl", "dev*", "val*"]}],
    ],
)
def test_each_file_of_a_table_is_the_split_that_it_is_named(workspace, tmp_path, tables):
    names = ["train-00000-of-00002", "train-00001-of-00002", "x_test", "dev", "val"]
    described = Described(
        workspace, {f"{name}.jsonl": lines([{"n": n}]) for n, name in enumerate(names)}, tables=tables
    )
    assert splits_of(described, "t", tmp_path / "cache") == {
        "train": [0, 1],
        "test": [2],
        "dev": [3],
        "validation": [4],
    }


def test_undeclared_files_and_shards_are_the_splits_that_they_are_named(workspace, tmp_path):
    files = {f"shards/{'test' if n < 2 else 'train'}/{n}.parquet": parquet([{"n": n}]) for n in range(52)}
    described = Described(workspace, files | {"dev.parquet": parquet([{"n": 1}])})
    assert splits_of(described, "shards", tmp_path / "cache") == {"test": [0, 1], "train": list(range(2, 52))}
    assert splits_of(described, "dev", tmp_path / "cache") == {"validation": [1]}
