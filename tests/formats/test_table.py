"""What holds for every entry of the reader table."""

import hashlib
import random
from pathlib import Path

import pytest

from packager.formats import sniff
from packager.formats.pieces import File, Picture
from packager.formats.registry import READERS
from tests.formats.carriers import CARRIERS
from tests.formats.reading import NAME, hits, of_type, pieces, places, rules

# These cannot hold any name in one file that we can write: `test_stores.py` has them. No free library writes SAS's.
WITHOUT_CARRIER = {"zarr", "mat4", "spss-portable", "sas"}
READ = [reader.id for reader in READERS.values() if reader.reads and reader.id not in WITHOUT_CARRIER]
MAY_CRASH = {"hdf5", "mat", "lmdb", "heif", "stata", "spss", "sas-transport"}
# A part of these is as valid as the whole.
HAVE_NO_END = {"text", "bytes", "csv", "json", "jsonl", "html", "svg", "rtf", "unicode", "mpeg", "sas-transport"}
PICTURES = ["png", "jpeg", "tiff", "webp", "gif", "bmp", "avif", "heif", "jpeg2000", "pnm", "dicom", "nifti"]


def carried(reader):
    name, write = CARRIERS[reader]
    return name, write(NAME)


@pytest.mark.parametrize("reader", READ)
def test_a_planted_name_is_found_under_one_path(reader):
    name, data = carried(reader)
    found = pieces(name, data)
    assert not rules(found)
    assert len({path for path, _ in places(found)}) == 1
    assert found[-1] == File(reader, len(data), hashlib.sha256(data).hexdigest(), path=name)


@pytest.mark.parametrize("reader", READ)
def test_a_file_too_large_to_copy_reads_the_same(reader, monkeypatch):
    name, data = carried(reader)
    copied = pieces(name, data)
    monkeypatch.setattr("packager.formats.source._COPIED_BYTES", 0)
    streamed = pieces(name, data)
    assert (places(streamed), rules(streamed)) == (places(copied), rules(copied))


@pytest.mark.parametrize("reader", READ)
def test_content_decides_the_format(reader):
    assert hits(pieces("file.dat", carried(reader)[1]))


@pytest.mark.parametrize("reader", sorted(set(READ) - HAVE_NO_END))
def test_a_file_that_is_cut_short_is_unread(reader):
    name, data = carried(reader)
    assert rules(pieces(name, data[: len(data.rstrip(b"\0")) * 2 // 3])) == {"coverage.damaged"}


@pytest.mark.parametrize("reader", READ)
def test_bytes_after_any_file_are_searched(reader):
    name, data = carried(reader)
    assert hits(pieces(name, data + b" written by tharrowgate "), "tharrowgate")


@pytest.mark.parametrize("reader", sorted(set(READ) - MAY_CRASH))  # their libraries can crash the process
def test_changed_bytes_never_raise(reader):
    name, data = carried(reader)
    chance = random.Random(reader)
    for _ in range(6):
        changed = bytearray(data)
        for _ in range(4):
            changed[chance.randrange(len(data))] = chance.randrange(256)
        assert pieces(name, bytes(changed))[-1].size == len(data)


@pytest.mark.parametrize("reader", PICTURES)
def test_rasters_give_their_pixels(reader):
    assert min(of_type(pieces(*carried(reader)), Picture)[0].load().size) >= 32


@pytest.mark.parametrize(
    ("reader", "path", "place"),
    [
        ("text", "notes.md", "line 31"),
        ("gzip", "log.txt.gz", "line 31"),
        ("7z", "code.7z!/notes/a.txt", "line 31"),
        ("csv", "rows.csv", "row 2, column note (line 4)"),
        ("jsonl", "rows.jsonl", "row 2, column note"),
        ("json", "rows.json", "row 2, column note"),
        ("parquet", "rows.parquet", "row 2, column note"),
        ("sqlite", "runs.sqlite", "table tags, row 2, column value"),
        ("notebook", "analysis.ipynb", "cell 2, output 1"),
        ("pdf", "figure.pdf", "page 2"),
        ("ole", "audit.xls", "sheet audit, cell B3"),
        ("ooxml", "guide.docx!/word/document.xml", "paragraph 1"),
        ("dicom", "scan.dcm", "tag (0020,4000) ImageComments"),
        ("jpeg", "photo.jpg", "EXIF XPComment"),
        ("numpy", "readers.npy", "readers[1]"),
        ("hdf5", "features.h5", "a/b[0]"),
    ],
)
def test_the_first_place_is_exact(reader, path, place):
    assert places(pieces(*carried(reader)))[0] == (path, place)


@pytest.mark.parametrize(
    "start", ["BZh9", "ID3", "PAR1", "BM", "GIF89a", "RIFF", "ORC", "x^", "%PDF-1.4 is old", "FEA1"]
)
def test_text_that_starts_like_a_binary_format_is_text(start):
    assert sniff(f"{start} is how such a file starts.\n".encode(), "notes") == "text"


@pytest.mark.parametrize("start", [b"\x80\x02", b"\x80\x04", b"\x78\x9c", b"\xff\xfe", b"\xff\xfb", b"BM", b""])
def test_weights_that_start_like_a_format_are_bytes(start):
    assert {sniff(start + random.Random(seed).randbytes(4094), "w.bin") for seed in range(200)} == {"bytes"}


@pytest.mark.parametrize(
    ("name", "data", "rule"),
    [
        ("a.pdf", b"%PD", "coverage.damaged"),
        ("a.zip", b"PK", "coverage.damaged"),
        ("a.png", random.Random(0).randbytes(500), "coverage.damaged"),
        ("a.dcm", random.Random(0).randbytes(500), "coverage.damaged"),
        ("a", b"Rar!\x1a\x07\x01\0", "coverage.unsupported"),
        ("a", b"\xff\x06\0\0sNaPpY", "coverage.unsupported"),
        ("a", b"Salted__\0\1\2\3", "coverage.encrypted"),
    ],
)
def test_what_cannot_be_read_is_said_and_still_searched(name, data, rule):
    assert rules(pieces(name, data)) == {rule}
    assert hits(pieces(name, data + bytes(range(32)) + NAME.encode()))


def test_the_docs_list_every_format():
    page = (Path(__file__).parents[2] / "docs/reference/formats.md").read_text(encoding="utf-8")
    assert [reader.id for reader in READERS.values() if reader.title not in page or reader.reads not in page] == []
