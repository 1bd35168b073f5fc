"""`init` proposes rules that fit a JSON document."""

import json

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
    assert report.findings == ()
    files = {entry["path"].removeprefix("data/"): entry for entry in report.details["files"]}
    assert [files[name]["rows_kept"] for name in ("coco.json", "splits.json")] == [1 + 2, 1]
    assert [files[f"pictures/{n}.png"]["action"] for n in range(3)] == ["ship", "withhold", "withhold"]
