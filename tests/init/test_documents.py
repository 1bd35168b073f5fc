"""`init` proposes rules that fit a JSON document."""

import json
import sqlite3
from contextlib import closing

import pandas as pd

from packager.init.registries import draft_registries
from packager.preview import preview
from packager.runtime.options import Options


def test_a_coco_file_gets_records_a_link_and_its_pictures(tmp_path):
    images = [{"id": n, "source": "mimic" if n else "phantom", "file_name": f"{n}.png"} for n in range(3)]
    boxes = [{"id": n, "image_id": n % 3, "bbox": [0, 0, 1, 1]} for n in range(6)]
    (tmp_path / "data/pictures").mkdir(parents=True)
    (tmp_path / "data/coco.json").write_text(json.dumps({"info": {}, "images": images, "annotations": boxes}))
    (tmp_path / "data/splits.json").write_text(json.dumps({"train": images[:2], "test": images[2:]}))
    for image in images:
        (tmp_path / "data/pictures" / image["file_name"]).write_text("a stand-in")
    draft_registries(tmp_path, None, Options(jobs=1))
    (tmp_path / "registries/identity.yaml").write_text("people: [{name: Maren Oskvard}]")
    report = preview(tmp_path, None, Options(jobs=1))
    assert [item.rule for item in report.findings] == ["policy.emptied_records"]
    files = {entry["path"].removeprefix("data/"): entry for entry in report.details["files"]}
    assert [files[name]["rows_kept"] for name in ("coco.json", "splits.json")] == [1 + 2, 1]
    assert [files[f"pictures/{n}.png"]["action"] for n in range(3)] == ["ship", "withhold", "withhold"]


def test_sheets_and_databases_get_rules_and_spellings_count_as_one(tmp_path):
    rows = pd.DataFrame({"n": range(4), "source": ["mimic", "phantom", "MIMIC", "mimic"]})
    (tmp_path / "data").mkdir()
    rows.to_excel(tmp_path / "data/grades.xlsx", sheet_name="Test set", index=False)
    with closing(sqlite3.connect(tmp_path / "data/runs.sqlite")) as database:
        rows.to_sql("runs", database, index=False)
    folds = {f"fold{n}": {"train": rows[:2].to_dict("records"), "test": rows[2:].to_dict("records")} for n in (0, 1)}
    (tmp_path / "data/folds.json").write_text(json.dumps(folds))
    draft_registries(tmp_path, None, Options(jobs=1))
    assert "MIMIC]" not in (tmp_path / "registries/restricted_assets.yaml").read_text("utf-8")
    (tmp_path / "registries/identity.yaml").write_text("people: [{name: Maren Oskvard}]")
    report = preview(tmp_path, None, Options(jobs=1))
    assert [item.rule for item in report.findings] == ["policy.emptied_records"]
    kept = {entry["path"]: entry["rows_kept"] for entry in report.details["files"] if entry["path"].startswith("data/")}
    assert kept == {"data/grades.xlsx": 1, "data/runs.sqlite": 1, "data/folds.json": 2}
