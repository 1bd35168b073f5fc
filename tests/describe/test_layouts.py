"""Data as people keep it, with nothing declared, loaded by the real `datasets` and mlcroissant."""

import io
import json
import sqlite3
import tarfile
import zipfile

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
import zstandard
from PIL import Image

from tests.describe.describing import Described, lines, parquet, zipped


def rows(start, count, **more):
    return [{"q": f"Pebble {n}?", "n": n, **more} for n in range(start, start + count)]


def sizes(splits):
    return {split: len(loaded) for split, loaded in splits.items()}


def record_counts(described):
    return {name: len(described.load(name)) for name in described.record_sets if name != "splits"}


SQUAD = {"data": [{"title": "T", "paragraphs": [{"context": "C", "qas": rows(0, 2)}]}]}


@pytest.mark.parametrize(
    "document, expected",
    [
        ({f"k{r['n']}": r for r in rows(0, 3)}, [{"id": f"k{r['n']}", **r} for r in rows(0, 3)]),
        ({"canary": "Keep out.", "examples": rows(0, 3)}, rows(0, 3, canary="Keep out.")),
        ({"version": 1, "body": {"items": rows(0, 3)}}, rows(0, 3)),
        ({f"{n}": "yes" for n in range(50)}, [{"id": f"{n}", "value": "yes"} for n in range(50)]),
        ({f"v{r['n']}": [r] for r in rows(0, 12)}, [{"group": f"v{r['n']}", **r} for r in rows(0, 12)]),
        (json.loads(pd.DataFrame(rows(0, 3)).to_json()), rows(0, 3)),
        (json.loads(pd.DataFrame(rows(0, 3)).to_json(orient="split")), rows(0, 3)),
        (["Why?"] * 10, [{"value": "Why?"}] * 10),
        (pd.DataFrame(rows(0, 10)).to_dict("list"), rows(0, 10)),
    ],
    ids=["by-id", "canary", "wrapped", "answers", "lists-by-id", "pandas", "pandas-split", "strings", "by-column"],
)
def test_rows_inside_a_json_document_load(workspace, document, expected):
    described = Described(workspace, {"t.json": json.dumps(document, indent=1)})
    (name,) = described.record_sets
    assert described.config() == {"train": expected}
    assert described.load(name) == expected
    assert not described.findings


@pytest.mark.parametrize(
    "path, document",
    [
        ("t.json", {"name": "x", "lr": 0.1, "steps": 3, "seed": 1, "tags": ["a"], "authors": [{"n": "A"}, {"n": "B"}]}),
        ("t.json", {"model": {"depth": 3}, "optimizer": {"lr": 0.1}, "data": {"path": "x"}}),
        ("t.json", {"@context": {}, "recordSet": rows(0, 20)}),
        ("t.json", {"precision": 0.5, "recall": 0.25}),
        ("package-lock.json", {"packages": {f"p{n}": {"version": "1"} for n in range(20)}}),
    ],
)
def test_settings_are_no_table(workspace, path, document):
    described = Described(workspace, {path: json.dumps(document)})
    assert (described.record_sets, described.views, described.findings) == ({}, [], [])


@pytest.mark.parametrize("by_id", [False, True])
def test_a_document_keyed_by_split_has_those_splits(workspace, by_id):
    parts = {"train": rows(0, 12), "val": rows(12, 11), "test": rows(23, 10)}
    document = {split: {f"k{r['n']}": r for r in own} if by_id else own for split, own in parts.items()}
    described = Described(workspace, {"t.json": json.dumps(document)})
    assert sizes(described.config()) == {"train": 12, "validation": 11, "test": 10}
    assert {row["split"] for row in described.load("t") if row["n"] > 22} == {"test"}


def test_unlike_arrays_of_one_document_are_tables_of_their_own(workspace):
    coco = {"info": {"year": 2026}, "images": [{"id": 1}, {"id": 2}], "annotations": rows(0, 9)}
    described = Described(workspace, {"coco.json": json.dumps(coco)})
    assert record_counts(described) == {"coco_annotations": 9, "coco_images": 2}


@pytest.mark.parametrize("by_rule", [True, False])
def test_records_name_nested_rows_which_keep_their_context(workspace, by_rule):
    records = ["$.data[*].paragraphs[*].qas"]
    if by_rule:
        workspace.restrict(rows=[{"files": ["t.json"], "records": records, "where": {"column": "n", "in": [7]}}])
    tables = [] if by_rule else [{"name": "qa", "files": "t.json", "records": records}]
    described = Described(workspace, {"t.json": json.dumps(SQUAD)}, tables=tables)
    assert described.config() == {"train": rows(0, 2, context="C", title="T")}


def test_ragged_rows_by_id_load_and_maps_of_values_are_neither_joined_nor_the_default(workspace):
    files = {f"data/{name}.json": {f"{n}": name * 50 for n in range(50)} for name in ("captions", "queries")}
    files["data/notes.json"] = {f"{n}": {f"k{n % 5}": n} if n else None for n in range(50)}
    files["scores.json"] = {"all": 0.5, "by_topic": {topic: {"right": 1, "of": 2} for topic in "abcdefghijk"}}
    described = Described(workspace, {path: json.dumps(document) for path, document in files.items()})
    assert list(record_counts(described).items()) == [("data_notes", 50), ("data_captions", 50), ("data_queries", 50)]


def test_a_document_too_large_to_hold_is_streamed(workspace, monkeypatch):
    monkeypatch.setattr("packager.profile.sections._LARGEST_DOCUMENT", 10)
    described = Described(workspace, {"t.json": json.dumps({"examples": rows(0, 3, tags=[{"a": 1}, {"a": 2}])})})
    assert record_counts(described) == {"t": 3}


def test_splits_and_shards_in_any_format_are_one_table(workspace):
    files = {f"data/train-0000{n}-of-00002.parquet": parquet(rows(2 * n, 2)) for n in range(2)}
    files |= {"data/dev.csv": "q,n\nA?,8\n", "data/test.jsonl": '{"q": "B?"}\n'}
    described = Described(workspace, files)
    assert (list(described.configs), sizes(described.config())) == (["data"], {"train": 4, "validation": 1, "test": 1})
    assert [(row["n"], row["split"]) for row in described.load("data") if row["q"] == "A?"] == [(8, "validation")]


def test_topics_are_one_record_set_and_each_a_config_too(workspace):
    files = {
        f"data/{topic}/{split}.jsonl": lines(rows(10 * n + m, 1))
        for n, topic in enumerate(("art", "law"))
        for m, split in enumerate(("dev", "test"))
    }
    described = Described(workspace, files)
    assert list(described.configs) == ["data", "data_art", "data_law"]
    assert described.config("data_law") == {"validation": rows(10, 1), "test": rows(11, 1)}
    records = described.dataset().records("data")
    assert list(records) == list(records)
    assert described.load("data")[0] == rows(0, 1, file="data/art/dev.jsonl", split="dev")[0]


@pytest.mark.parametrize(
    "files, counts",
    [
        ({"train.jsonl": rows(0, 6), "test.jsonl": rows(6, 3), "all.jsonl": rows(0, 9)}, {"data": 9, "all": 9}),
        ({"train.jsonl": rows(0, 9), "train_small.jsonl": rows(0, 2)}, {"train": 9, "train_small": 2}),
        ({"art.jsonl": rows(0, 5), "law.jsonl": rows(5, 4), "both.jsonl": rows(0, 9)}, {"data": 9, "both": 9}),
        ({"train.jsonl": rows(0, 4), "test.jsonl": rows(3, 2)}, {"data": 6}),
        ({f"logs/{n}.jsonl": rows(0, 2) for n in range(6)}, {"logs": 12}),
    ],
    ids=["all", "subset", "union", "shared-by-splits", "equal-runs"],
)
def test_no_row_is_counted_twice(workspace, files, counts):
    assert record_counts(Described(workspace, {path: lines(own) for path, own in files.items()})) == counts


def asked(start, count, answer):
    return lines({"q": f"How heavy is pebble {n}?", "a": answer} for n in range(start, start + count))


def test_variants_and_unions_stand_apart_and_are_not_the_default(workspace):
    files = {"train.jsonl": asked(0, 5, "4"), "test.jsonl": asked(5, 3, "4"), "all.jsonl": asked(0, 8, "Four grams")}
    files |= {"train_long.jsonl": asked(0, 5, "Four grams"), "test_long.jsonl": asked(5, 3, "Four grams")}
    described = Described(workspace, files)
    assert (list(described.configs), sizes(described.config())) == (["data", "all", "long"], {"train": 5, "test": 3})


def test_each_fold_is_a_table_with_both_its_splits(workspace):
    files = {f"data/fold{n}/dev.jsonl": lines(rows(2 * n, 2)) for n in range(4)}
    files |= {f"data/fold{n}/train.jsonl": lines(r for r in rows(0, 8) if r["n"] // 2 != n) for n in range(4)}
    described = Described(workspace, files | {"PebbleCount.jsonl": '{"a": 1}\n'})
    assert list(described.configs) == ["PebbleCount", *(f"data_fold{n}" for n in range(4))]
    assert sizes(described.config("data_fold2")) == {"train": 6, "validation": 2}


def test_many_conditions_of_the_same_questions_are_one_table(workspace):
    files = {f"data/{language}.jsonl": asked(0, 3, language) for language in ("de", "fr", "it", "nl", "sv")}
    assert record_counts(Described(workspace, files)) == {"data": 15}


def test_the_default_config_is_the_dataset_and_not_its_results_or_examples(workspace):
    files = {
        "data/Pebbles.jsonl.gz": zipped(lines(rows(0, 3))),
        "data/example_problem.jsonl": lines(rows(3, 1)),
        "gpt.jsonl": lines(rows(0, 30, prediction="4")),
        "outputs/a.jsonl": lines(rows(10, 50)),
    }
    described = Described(workspace, files)
    assert (described.config(), len(described.configs), described.views) == ({"train": rows(0, 3)}, 4, [])


@pytest.mark.parametrize("declared", [False, True])
def test_a_first_line_that_is_a_row_is_loaded(workspace, declared):
    topics = ["art"] if declared else ["art", "law", "sea"]
    files = {f"test/{topic}.csv": f"Why {topic}?,A\nHow {topic}?,A\n" for topic in topics}
    tables = [{"name": "t", "files": "test/*", "header": False}] * declared
    loaded = Described(workspace, files, tables=tables).config()["test"]
    assert (len(loaded), loaded[0]) == (2 * len(topics), {"column_1": "Why art?", "column_2": "A"})


def picture(width):
    Image.new("L", (width, 2)).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def picture_folder(folder, widths):
    table = "file_name,width\n" + "".join(f"{n}.png,{width}\n" for n, width in enumerate(widths))
    return {f"{folder}/{n}.png": picture(width) for n, width in enumerate(widths)} | {f"{folder}/metadata.csv": table}


def test_a_picture_folder_loads_with_its_table(workspace):
    files = picture_folder("scans/train", [3, 4, 5]) | picture_folder("scans/test", [6, 7])
    described = Described(workspace, files)
    assert {
        split: [(row["width"], row["image"].width) for row in own] for split, own in described.config().items()
    } == {
        "train": [(3, 3), (4, 4), (5, 5)],
        "test": [(6, 6), (7, 7)],
    }
    assert sorted(record_counts(described).values()) == [5, 5]
    assert not described.findings


def test_in_croissant_each_row_has_its_picture(workspace):
    loaded = Described(workspace, picture_folder("scans", [3, 4]) | {"scans/spare.png": picture(9)}).load(
        "scans_metadata"
    )
    assert [(row["file_name"], row["width"], row["image"].width) for row in loaded] == [
        ("0.png", 3, 3),
        ("1.png", 4, 4),
    ]


@pytest.mark.parametrize(
    "change", [{"scans/metadata.csv": "file_name\n0.png\nlost.png\n"}, {"data/t.jsonl": '{"a": 1}\n'}]
)
def test_pictures_that_datasets_will_not_show_are_warned_of(workspace, change):
    described = Described(workspace, picture_folder("scans", [3, 4]) | change)
    assert described.config("scans_metadata")["train"][0]["file_name"] == "0.png"
    assert [(item.rule, item.path) for item in described.findings] == [("host.no_config", "scans/metadata.csv")]


def saved(save, *args, **arrays):
    save(buffer := io.BytesIO(), *args, **arrays)
    return buffer.getvalue()


def hdf5(buffer):
    with h5py.File(buffer, "w") as file:
        file["train/x"], file["names"] = np.zeros((4, 3), "float32"), ["a", "b"]
        file["elsewhere"] = h5py.ExternalLink("other.h5", "/")


def test_arrays_are_described_by_name_shape_and_type(workspace):
    files = {
        "a.npz": saved(np.savez_compressed, images=np.zeros((5, 28, 28), "uint8"), seed=np.int64(1)),
        "b.h5": saved(hdf5),
        "c.npy": saved(np.save, np.array([{}, {}])),
        "damaged.npz": b"PK",
    }
    described = Described(workspace, files, host="other")
    assert [tuple(row.values()) for row in described.load("arrays")] == [
        ("a.npz", "images", "5 x 28 x 28", "uint8"),
        ("a.npz", "seed", "scalar", "int64"),
        ("b.h5", "names", "2", "string"),
        ("b.h5", "train/x", "4 x 3", "float32"),
        ("c.npy", "", "2", "object"),
    ]
    assert "images (uint8, 5 x 28 x 28)" in described.document["distribution"][0]["description"]


def test_many_like_arrays_are_described_once(workspace):
    described = Described(workspace, {f"clips/{n}.npy": saved(np.save, np.zeros((n, 2), "int8")) for n in range(60)})
    assert described.load("arrays") == [{"file": "clips/*.npy", "name": "", "shape": "-1 x 2", "type": "int8"}]
    assert [item.rule for item in described.findings] == ["host.no_config"]


def workbook(buffer, parts):
    book = openpyxl.Workbook()
    for name, own in parts.items():
        sheet = book.create_sheet(name)
        for line in (["q", "n"], *(list(row.values()) for row in own)):
            sheet.append(line)
    book.save(buffer)


def database(buffer, parts):
    db = sqlite3.connect(":memory:")
    for name, own in parts.items():
        db.execute(f"create table {name} (q text, n integer)")
        db.executemany(f"insert into {name} values (:q, :n)", own)
    db.commit()
    buffer.write(db.serialize())
    db.close()


def zip_of(buffer, members):
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)


def tar_of(buffer, members):
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, text in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(text)
            archive.addfile(info, io.BytesIO(text.encode()))


SPLITS = {"train": rows(0, 3), "test": rows(3, 2)}
FRAMES = {name: pd.DataFrame(own) for name, own in SPLITS.items()}


@pytest.mark.parametrize(
    "files",
    [
        {"t.xlsx": saved(workbook, SPLITS)},
        {"t.sqlite": saved(database, SPLITS)},
        {"t.zip": saved(zip_of, {f"{name}.csv": frame.to_csv(index=False) for name, frame in FRAMES.items()})},
        {f"t/{name}/data-00000-of-00001.arrow": saved(frame.to_feather) for name, frame in FRAMES.items()},
        {f"t/{name}.jsonl.zst": zstandard.compress(lines(own).encode()) for name, own in SPLITS.items()},
    ],
    ids=["xlsx", "sqlite", "zip", "arrow", "zstd"],
)
def test_tables_in_containers_load_with_their_splits(workspace, files):
    described = Described(workspace, files)
    assert described.config() == SPLITS
    assert (list(record_counts(described).values()), described.findings) == ([5], [])


@pytest.mark.parametrize("most", [10**6, 0])
def test_shards_load_from_views_or_else_as_they_are(workspace, most):
    workspace.edit("policy", limits={"view_bytes": most})
    samples = {f"{r['n']}.{end}": text for r in rows(0, 3) for end, text in (("json", json.dumps(r)), ("txt", "A"))}
    code = saved(tar_of, {"setup.py": "", "README.md": ""})
    described = Described(workspace, {"test-000.tar": saved(tar_of, samples), "code.tar": code})
    assert [row["json"] for row in described.config()["test"]] == rows(0, 3)
    assert [item.rule for item in described.findings] == ["croissant.no_record_set"] * (not most)
    assert len(described.configs) == 1
