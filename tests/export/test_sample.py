"""The seeded sample."""

import csv
import gzip
import io
import json
import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

import packager
from packager.export.sample import files
from packager.export.sample.draw import draw, shares
from tests.export.exporting import assert_sealed, built, export, exported, read_json, small
from tests.support import digests, rules


def kind_of(number):
    return "rare" if number == 77 else "flat" if number % 4 == 0 else "round"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    pebbles = {"name": "pebbles", "references": {"beach": "beaches/beach"}}
    tables = [
        pebbles | {"files": ["data/train.csv"], "split": "train"},
        pebbles | {"files": ["data/test.csv"], "split": "test"},
        {"name": "beaches", "files": ["data/beaches.jsonl.gz"], "key": ["beach"]},
    ]
    workspace = small(tmp_path_factory.mktemp("sample"), tables=tables)
    for split, numbers in (("train", range(400)), ("test", range(400, 460))):
        rows = (f"p{n},{kind_of(n)},b{n * 7 % 200},{f'shot{n}.png' if n < 100 else ''}\n" for n in numbers)
        workspace.write(f"data/{split}.csv", "id,kind,beach,photo\n" + "".join(rows))
    beaches = "".join(json.dumps({"beach": f"b{n}", "metres": n}) + "\n" for n in range(200))
    workspace.write("data/beaches.jsonl.gz", gzip.compress(beaches.encode(), mtime=0))
    pq.write_table(pa.table({"n": list(range(300))}), workspace.root / "data/weights.parquet")
    saved = "".join(f"{n};{kind_of(n).upper() if n % 3 else kind_of(n)} \r\n" for n in range(400))
    workspace.write("data/saved.csv", "\ufeffPebbles by kind\r\n\r\nId; Kind\r\n" + saved)
    workspace.write("data/no_rows.csv", "id,kind\n")
    workspace.write("data/settings.json", '{"unit": "mm"}')
    for number in range(100):
        picture = io.BytesIO()
        Image.frombytes("L", (4, 4), random.Random(number).randbytes(16)).save(picture, "PNG")
        workspace.write(f"docs/photos/shot{number}.png", picture.getvalue())
    return built(workspace)


@pytest.fixture(scope="module")
def sample(project, tmp_path_factory):
    out = tmp_path_factory.mktemp("drawn") / "sample"
    exported(project, "sample", out, rows=21, files=12, seed=3, stratify="kind")
    return out


def rows_of(file):
    return list(csv.DictReader(file.read_text().splitlines()))


def test_it_is_a_bundle_in_its_own_right(project, sample):
    assert_sealed(sample)
    assert packager.check(sample, project=project.root, jobs=1).errors == ()
    assert read_json(sample / "croissant.json")["name"] == "pebble-count-sample"
    assert pq.read_table(sample / "data/weights.parquet").num_rows == 21
    for whole in ("data/counts.csv", "data/no_rows.csv", "data/settings.json", "docs/method.md", "LICENSE"):
        assert (sample / whole).read_bytes() == (project.bundle / whole).read_bytes()


def test_each_split_is_stratified_and_keeps_its_order(project, sample):
    train, everything = rows_of(sample / "data/train.csv"), rows_of(project.bundle / "data/train.csv")
    assert Counter(row["kind"] for row in train) == {"round": 15, "flat": 5, "rare": 1}
    assert train == [row for row in everything if row in train]
    assert len(rows_of(sample / "data/test.csv")) == 21


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_rows(sample):
    lines = (sample / "data/saved.csv").read_text(encoding="utf-8-sig").splitlines()
    numbers = [line.partition(";")[0] for line in lines if line[:1].isdigit()]
    assert [f"p{number}" for number in numbers] == [row["id"] for row in rows_of(sample / "data/train.csv")]


def test_references_to_rows_and_files_survive(sample):
    pebbles = rows_of(sample / "data/train.csv") + rows_of(sample / "data/test.csv")
    beaches = [
        json.loads(line) for line in gzip.decompress((sample / "data/beaches.jsonl.gz").read_bytes()).splitlines()
    ]
    assert {row["beach"] for row in pebbles} <= {row["beach"] for row in beaches}
    assert 21 < len(beaches) <= 21 + len(pebbles)
    photos = {file.name for file in (sample / "docs/photos").iterdir()}
    assert set() < {row["photo"] for row in pebbles if row["photo"]} <= photos
    assert len(photos) == 12


def test_the_card_states_the_method_and_the_samples_own_counts(sample):
    card = (sample / "README.md").read_text(encoding="utf-8")
    assert all(words in card for words in ("seed 3", 'column "kind"', "Up to 21 rows", "`data/train.csv` (21 rows"))
    assert "| `pebbles` (train) | 400 rows | 21 | 3 | 0 |" in card
    assert "| `pebbles` | 2 files | 42 |" in (sample / "README_REVIEW.md").read_text(encoding="utf-8")


def test_the_seed_alone_decides(project, sample, tmp_path):
    exported(project, "sample", tmp_path / "same", rows=21, files=12, seed=3, stratify="kind")
    assert digests(tmp_path / "same") == digests(sample)
    exported(project, "sample", tmp_path / "other", rows=21, files=12, seed=4, stratify="kind")
    assert rows_of(tmp_path / "other/data/train.csv") != rows_of(sample / "data/train.csv")


def test_a_sample_is_not_uploaded_over_the_full_dataset(project, sample, tmp_path):
    report = export(sample, project.root, "huggingface", tmp_path / "hub")
    assert " anonymous/pebble-count-sample " in report.details["commands"][0]
    # Its hashes are not those of the files at the release's address.
    assert rules(export(sample, project.root, "openreview", tmp_path / "a.json").errors) == ["usage.option"]


@pytest.mark.parametrize(("column", "words"), [("knid", "Did you mean `"), ("id", "has 400 values")])
def test_a_column_that_cannot_stratify_is_refused(project, tmp_path, column, words):
    report = export(project.bundle, project.root, "sample", tmp_path / "out", rows=21, stratify=column)
    assert report.exit_code == 2
    assert words in report.errors[0].message
    assert not (tmp_path / "out").exists()


def test_a_file_too_large_for_a_sample_is_left_out_with_a_warning(tmp_path, monkeypatch):
    workspace = built(small(tmp_path))
    monkeypatch.setattr(files, "LARGEST_FILE", 10)
    report = exported(workspace, "sample", tmp_path / "out")
    assert [(item.rule, item.path) for item in report.warnings] == [("host.sample_size", "docs/method.md")]
    assert not (tmp_path / "out/docs").exists()


def test_shares_add_up_and_fit_their_strata():
    chance = random.Random(0)
    for _ in range(2000):
        counts = [chance.choice((1, 2, chance.randint(1, 500))) for _ in range(chance.randint(1, 12))]
        size = chance.randint(len(counts), sum(counts))
        given = shares(counts, size)
        assert sum(given) == size
        assert all(
            1 <= share <= min(count, count * size / sum(counts) + 1) for share, count in zip(given, counts, strict=True)
        )


def test_every_row_is_equally_likely():
    drawn = sum(draw(np.zeros(20, np.int64), 5, seed).astype(int) for seed in range(2000))
    assert drawn.min() > 420
    assert drawn.max() < 580


def test_a_document_is_drawn_at_its_records_with_the_rows_and_files_that_they_need(tmp_path):
    workspace = small(tmp_path)
    images = [
        {"id": n, "origin": "open" if n % 5 else "survey", "kind": kind_of(n), "file": f"{n}.txt"} for n in range(80)
    ]
    boxes = [{"id": n, "image_id": n * 7 % 80} for n in range(160)]
    workspace.write("data/set.json", json.dumps({"year": 2026, "images": images, "annotations": boxes}))
    for image in images:
        workspace.write(f"data/shots/{image['file']}", f"Shot {image['id']}")
    of_images = {"files": ["data/set.json"], "records": ["$.images"]}
    first = of_images | {"where": {"column": "origin", "in": ["survey"]}, "file_columns": ["file"]}
    link = {"column": "image_id", "in_withheld": of_images | {"column": "id"}}
    workspace.restrict(rows=[first, of_images | {"records": ["$.annotations"], "where": link}])
    report = exported(built(workspace), "sample", tmp_path / "sample", rows=6, files=1, stratify="kind")
    sample = read_json(tmp_path / "sample/data/set.json")
    kept = {image["id"] for image in sample["images"]}
    assert sample["year"] == 2026 and len(sample["annotations"]) == 6 and 6 < len(kept) <= 12
    assert kept >= {77, *(box["image_id"] for box in sample["annotations"])}
    assert {int(file.stem) for file in (tmp_path / "sample/data/shots").iterdir()} == kept
    counts = {item["split"]: (item["rows"], item["rows_kept"]) for item in report.details["sample"]["tables"]}
    assert (counts["images"], counts["annotations"]) == ((64, len(kept)), (128, 6))
    assert packager.check(tmp_path / "sample", project=workspace.root, jobs=1).errors == ()
