"""Copies and pictures of withheld files, and files that cannot be traced."""

import base64
import gzip
import hashlib
import io
import os
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageOps

from packager.runtime.workers.pool import ProcessWorkers
from packager.sanitize import repair
from tests.formats import carriers
from tests.withheld.clinic import (
    ROW_RULE,
    assert_told_apart,
    encoded,
    found_in,
    jsonl,
    row,
    scan,
    traced,
    withhold_rows,
    words,
)

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12345\n"


def withhold(workspace, files, **keys):
    for name, data in files.items():
        workspace.write(f"data/private/{name}", data)
    workspace.restrict(paths=["data/private/"], **keys)


def test_copies_under_any_name_at_any_depth(workspace):
    blob, member = bytes(range(256)), bytes(range(255, 0, -1))
    withhold(workspace, {"a.bin": blob, "empty": b"", "b.zip": carriers.zip_of({"inner": member, "version": "3\n"})})
    leaks = {
        "renamed.dat": blob,
        "deep.tar.gz": gzip.compress(carriers.tar_of({"x.zip": carriers.zip_of({"y": blob})})),
        "packed.gz": gzip.compress(blob),
        "unpacked.dat": member,
    }
    assert_told_apart(
        workspace, leaks, {"empty.txt": b"", "version": "3\n", "near.dat": blob + b"1"}, "restricted.copy"
    )


def test_a_copy_that_staging_changed_is_known_by_its_first_digest(workspace):
    withhold(workspace, {"a.txt": "secret"})
    digests = {"docs/a.txt": hashlib.sha256(b"secret").hexdigest(), "docs/b.txt": hashlib.sha256(b"open").hexdigest()}
    [found] = traced(workspace).copy_findings(digests)
    assert (found.rule, found.path, found.origin) == ("restricted.copy", "docs/a.txt", "data/private/a.txt")


def test_a_finished_bundle_is_searched_for_the_repaired_form(workspace):
    blank = encoded(Image.new("L", (40, 40)), "JPEG", exif=carriers.exif("A. Reader"))
    withhold(workspace, {"a.jpg": blank})
    staged = workspace.write("notes/a.jpg", blank)
    assert repair(staged, "a.jpg", blank[:4096], workspace.load().identity)
    assert_told_apart(workspace, {"b.jpg": staged.read_bytes()}, {}, "restricted.copy")


def test_a_field_of_a_withheld_file_can_be_an_identifier(workspace):
    withhold(workspace, {"a.dcm": carriers.dicom(PatientID="MR4471902")}, identifiers=["PatientID"])
    assert_told_apart(workspace, {"a.md": "mr4471902"}, {})


# These three carriers hold their text among undecoded bytes, which count as the format's own.
@pytest.mark.parametrize("reader", sorted(carriers.CARRIERS.keys() - {"bmp", "mpeg", "pnm"}))
def test_a_format_gives_its_text_and_not_its_boilerplate(workspace, reader):
    name, carry = carriers.CARRIERS[reader]
    short = " ".join(f"q{letter}" for letter in "abcdefghijklm")
    other = " ".join(f"z{letter}" for letter in "abcdefghijklm")
    withhold(workspace, {name: carry(short)})
    found = found_in(workspace, {"quote.md": short, f"other/{name}": carry(other)})
    assert "quote.md" in {item.path for item in found}
    # Two carriers of one format share their filler, in text and in pixels.
    shared = [item for item in found if item.path != "quote.md" and item.rule == "restricted.passage"]
    assert not [item.match for item in shared if "Every branch" not in item.match]


def test_two_office_documents_share_nothing(workspace):
    withhold(workspace, {"a.docx": carriers.docx(words(1, 30)), "a.pdf": carriers.pdf(words(3, 13))})
    assert_told_apart(workspace, {}, {"b.docx": carriers.docx(words(2, 30)), "b.pdf": carriers.pdf(words(4, 13))})


@pytest.mark.parametrize("kind", ["pdf", "svg", "png"])
def test_two_figures_from_one_program_share_nothing(workspace, kind):
    def figure(seed):
        axes = Figure(figsize=(3, 3)).subplots()
        axes.imshow(scan(seed))
        return carriers.written(lambda out: axes.figure.savefig(out, format=kind))

    withhold(workspace, {f"a.{kind}": figure(1)})
    assert_told_apart(workspace, {}, {f"b.{kind}": figure(2)})


def test_pictures_after_editing_and_inside_other_files(workspace):
    deep = np.asarray(scan(2), np.uint16) * 16
    archive = carriers.zip_of({"x.tif": encoded(scan(3), "TIFF")})
    withhold(workspace, {"1.png": encoded(scan(1)), "2.dcm": carriers.dicom(deep), "3.zip": archive})
    boxed = scan(3).convert("RGB")
    ImageDraw.Draw(boxed).rectangle((60, 60, 150, 170), outline="red", width=2)
    output = {
        "output_type": "display_data",
        "metadata": {},
        "data": {"image/png": base64.b64encode(encoded(boxed)).decode()},
    }
    leaks = {
        "small.jpg": encoded(scan(1).resize((128, 128)), "JPEG", quality=70),
        "flipped.pdf": encoded(ImageOps.flip(scan(2)), "PDF"),
        "figure.ipynb": carriers.notebook(outputs=[output]),
        "cell.parquet": carriers.parquet({"image": [{"bytes": encoded(scan(2))}]}),
    }
    assert_told_apart(workspace, leaks, {"other.png": encoded(scan(4))}, "restricted.picture")


def test_a_picture_finding_shows_both_pictures(workspace):
    withhold(workspace, {"1.png": encoded(scan(1, 400))})
    [found] = found_in(workspace, {"a.jpg": encoded(scan(1, 200), "JPEG")})
    assert found.origin == "data/private/1.png"
    assert [Image.open(io.BytesIO(data)).size for data in found.pictures] == [(200, 200), (400, 400)]


def test_the_shared_region_is_outlined_on_both_pictures(workspace):
    withhold(workspace, {"1.png": encoded(scan(1, 400))})
    [found] = found_in(workspace, {"a.png": encoded(scan(1, 400).crop((40, 100, 300, 380)))})
    for data, box in zip(found.pictures, [(0, 0, 260, 280), (40, 100, 300, 380)], strict=True):
        red, _, blue = np.asarray(Image.open(io.BytesIO(data)), int).transpose(2, 0, 1)
        assert Image.fromarray(red - blue > 128).getbbox() == pytest.approx(box, abs=3)


def test_the_report_says_which_search_for_pictures_ran(workspace, monkeypatch):
    withhold(workspace, {"1.png": encoded(scan(1))})
    assert traced(workspace).notes == ()
    monkeypatch.setattr("packager.detect.restricted.copies._MANY_PICTURES", 1)
    assert "`picture_search: deep`" in traced(workspace).notes[0]
    policy = workspace.root / "registries/policy.yaml"
    policy.write_text(policy.read_text("utf-8") + "\npicture_search: deep\n", "utf-8")
    assert traced(workspace).notes == ("Pictures were sought among 1 withheld picture by the deep search.",)


def test_an_opencv_that_does_not_load_is_an_error_with_its_remedy(workspace, monkeypatch):
    withhold(workspace, {"1.png": encoded(scan(1))})
    monkeypatch.setitem(sys.modules, "cv2", None)
    [found] = traced(workspace).findings
    assert (found.rule, found.severity) == ("coverage.withheld_unread", "error")
    assert "opencv-python-headless" in found.remedy


def test_pictures_in_the_cells_of_withheld_rows(workspace):
    images = [{"bytes": encoded(scan(seed))} for seed in (1, 2)]
    workspace.write("data/rows.parquet", carriers.parquet({"site": ["clinic", "open"], "image": images}))
    workspace.restrict(rows=[ROW_RULE | {"files": ["rows.parquet"]}])
    assert_told_apart(workspace, {"1.jpg": encoded(scan(1), "JPEG")}, {"2.jpg": encoded(scan(2), "JPEG")})


def test_a_reference_folder_counts_for_every_detector(workspace, tmp_path_factory):
    folder, entry = tmp_path_factory.mktemp("reference"), row(1)
    (folder / "scans").mkdir()
    (folder / "scans/a.png").write_bytes(encoded(scan(1)))
    (folder / "rows.jsonl").write_text(jsonl([entry]))
    workspace.restrict(reference=[os.path.relpath(folder, workspace.root)], identifiers=["case_id"], texts=["report"])
    found = found_in(workspace, {"a.png": encoded(scan(1)), "a.md": f"{entry['case_id']}: {entry['report']}"})
    kinds = ("copy", "identifier", "passage", "picture")
    assert sorted(item.rule for item in found) == [f"restricted.{kind}" for kind in kinds]


def test_a_withheld_file_that_cannot_be_read_is_an_error(workspace):
    withhold(workspace, {"cut.txt.gz": gzip.compress(words(1, 3000).encode())[:900]})
    [found] = traced(workspace).findings
    assert (found.rule, found.severity, found.path) == ("coverage.withheld_unread", "error", "data/private/cut.txt.gz")


ABSENCES = {
    "no file": lambda workspace: workspace.restrict(paths=["data/private/"]),
    "no reference folder": lambda workspace: workspace.restrict(reference=["../nowhere"]),
    "no table": lambda workspace: workspace.restrict(rows=[ROW_RULE], identifiers=["case_id"]),
    "no restricted row": lambda workspace: withhold_rows(workspace, [row(1, "open")]),
    "no column": lambda workspace: workspace.restrict(columns=[{"files": ["counts.csv"], "names": ["mrn"]}]),
    "pointer": lambda workspace: withhold(workspace, {"a.png": POINTER, "b.png": POINTER}),
}


@pytest.mark.parametrize("absence", ABSENCES)
@pytest.mark.parametrize(("without_data", "severity"), [(False, "error"), (True, "warning")])
def test_absent_data(workspace, absence, without_data, severity):
    ABSENCES[absence](workspace)
    [found] = traced(workspace, without_data=without_data).findings
    assert (found.rule, found.severity) == ("coverage.withheld_absent", severity)
    assert "detectors could not run" in found.message


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_a_link_to_nothing_is_absent_data_in_a_build_too(workspace):
    withhold(workspace, {"a.txt": "here"})
    (workspace.root / "data/private/b.png").symlink_to("gone.png")
    assert [item.rule for item in traced(workspace, building=True).findings] == ["coverage.withheld_absent"]


def test_a_build_leaves_unmatched_patterns_to_the_plan(workspace):
    workspace.restrict(paths=["data/private/"])
    assert not traced(workspace, building=True).findings


def test_the_digest_follows_the_content_and_not_the_workers(workspace):
    withhold(workspace, {f"{number}.txt": words(number, 14) for number in range(600)})
    first = traced(workspace)
    assert first.folder.is_relative_to(workspace.root / ".packager")
    with ProcessWorkers(2, 60) as workers:
        assert traced(workspace, workers).digest == first.digest
    workspace.write("data/private/0.txt", words("other", 14))
    assert traced(workspace).digest != first.digest


def test_a_damaged_store_is_replaced_and_an_idle_one_removed(workspace):
    withhold(workspace, {"a.txt": words(1, 20)})
    folder = traced(workspace).folder
    (folder / "windows").write_bytes(b"")
    assert found_in(workspace, {"a.md": words(1, 13)})
    if os.name == "nt":
        pytest.skip("Windows removes no file that this process still has mapped")
    os.utime(folder, (0, 0))
    workspace.write("data/private/a.txt", "changed")
    traced(workspace)
    assert not folder.exists()
