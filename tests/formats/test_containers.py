"""Archives, and the limits on what they hold."""

import bz2
import gzip
import io
import json
import lzma
import struct
import subprocess
import sys
import tarfile
import tempfile
import zipfile
import zlib

import pytest
from PIL import Image

from packager.formats.pieces import File, Kind, Role, Unread
from tests.formats import carriers
from tests.formats.carriers import note, tar_of, zip_of
from tests.formats.reading import NAME, hits, of_type, pieces, places, roles, rules


def test_paths_enter_each_named_container():
    data = zip_of({"b.tar.gz": gzip.compress(tar_of({"./c.zip": zip_of({"n.txt": note(NAME)}, zipfile.ZIP_STORED)}))})
    found = pieces("a.zip", data)
    assert places(found) == [("a.zip!/b.tar.gz!/c.zip!/n.txt", "line 31")]
    assert [(file.reader, file.inner) for file in of_type(found, File)] == [
        ("text", False), ("zip", False), ("tar", True), ("gzip", False), ("zip", False),
    ]  # fmt: skip


@pytest.mark.parametrize("pack", [zip_of, tar_of])
def test_a_name_is_searched_once(pack):
    name = f"{'long/' * 30}{NAME}.txt"
    found = pieces("a", pack({name: b"text"}))
    assert [(piece.path, piece.kind) for piece, _ in hits(found)] == [(f"a!/{name}", Kind.NAME)]


def test_tar_owners_links_and_pax_headers():
    def write(out):
        with tarfile.open(fileobj=out, mode="w", pax_headers={"comment": "4f2a9c"}) as archive:
            link = tarfile.TarInfo("data")
            link.type, link.linkname, link.uname = tarfile.SYMTYPE, "/home/tharrowgate", NAME
            archive.addfile(link)

    found = pieces("a.tar", carriers.written(write))
    assert roles(found) == {Role.AUTHOR}
    assert places(found, "tharrowgate") == [("a.tar!/data", "link target")]
    assert hits(found, "4f2a9c")


@pytest.mark.parametrize(
    "compress", [gzip.compress, bz2.compress, lzma.compress, lambda data: carriers.zstd("") + zstd(data)]
)
def test_later_streams_and_appended_archives_are_read(compress):
    found = pieces("a", compress(b"first\n") + compress(note(NAME)) + zip_of({"z.txt": note("tharrowgate")}))
    assert hits(found)
    assert [path for path, _ in places(found, "tharrowgate")] == ["a!/z.txt"]
    assert not rules(found)


def zstd(data):
    import zstandard

    return zstandard.compress(data)


def test_gzip_original_name():
    def write(out):
        with gzip.GzipFile("tharrowgate.txt", "wb", fileobj=out) as stream:
            stream.write(b"text")

    assert places(pieces("a.gz", carriers.written(write)), "tharrowgate") == [("a.gz", "gzip original name")]


def test_zip_members_that_the_directory_does_not_list():
    def write(out):
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("kept.txt", "text")
            archive.writestr("dropped.txt", note(NAME))
            archive.filelist.pop()

    data = carriers.written(write)
    assert places(pieces("a.zip", data)) == [("a.zip!/dropped.txt", "line 31")]
    assert hits(pieces("a.zip", data[:-30]))
    assert hits(pieces("installer", bytes(range(32)) * 9 + zip_of({"a.txt": note(NAME)})))


def test_one_bad_member_does_not_hide_the_next():
    data = bytearray(zip_of({"bad.txt": note(""), "locked.txt": "x", "good.txt": note(NAME)}))
    data[45] ^= 0xFF
    data[data.rindex(b"locked.txt") - 38] |= 1
    found = pieces("a.zip", bytes(data))
    assert {(piece.path, piece.rule) for piece in of_type(found, Unread)} == {
        ("a.zip!/bad.txt", "coverage.damaged"),
        ("a.zip!/locked.txt", "coverage.encrypted"),
    }
    assert hits(found)


@pytest.mark.parametrize("hide_names", [False, True])
def test_7z_with_a_password(hide_names):
    data = carriers.seven_zip(NAME, password="sesame", header_encryption=hide_names)
    assert rules(pieces("a.7z", data)) == {"coverage.encrypted"}


def test_large_members_leave_no_temporary_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert hits(pieces("a.gz", gzip.compress(b". " * 17_000_000 + NAME.encode(), 1)))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "data", "key", "enough"),
    [
        ("a.zip", zip_of({"b.zip": zip_of({"c.zip": zip_of({"d": "x"})})}), "archive_depth", 3),
        ("a.tar", tar_of({str(number): b"" for number in range(5)}), "members", 5),
        ("a.gz", gzip.compress(bytes(5000)), "expanded_bytes", 5000),
        ("a.png", carriers.png(""), "pixels", 40 * 56),
        ("a.tif", carriers.image_file("TIFF"), "pixels", 40 * 56),
        ("a.json", b"[" * 9 + b'"[[["' + b"]" * 9, "json_depth", 9),
        ("a.csv", b"id\n" + b"7" * 99 + b"\n", "line_bytes", 100),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_limit_holds_exactly(name, data, key, enough):
    assert not rules(pieces(name, data, columns=["id"], **{key: enough}))
    (past,) = of_type(pieces(name, data, columns=["id"], **{key: enough - 1}), Unread)
    assert past.rule == "coverage.limit"
    assert f"limits.{key}" in past.message


def test_a_low_pixel_limit_does_not_outlast_its_reading():
    assert rules(pieces("a.tif", carriers.image_file("TIFF"), pixels=1))
    assert Image.open(io.BytesIO(carriers.png(""))).size


def deflated_zeros(megabytes):
    """A zlib stream, cut before its end. After a full flush the same block can be repeated."""
    deflater = zlib.compressobj(9)
    first, again = (deflater.compress(bytes(10**6)) + deflater.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + again * (megabytes - 1)


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
def test_bombs_are_refused_under_a_cap_on_memory(tmp_path):
    import pikepdf

    zeros, png = deflated_zeros(2000), carriers.png("")
    with pikepdf.open(io.BytesIO(carriers.pdf("a"))) as pdf:
        pdf.pages[0].Contents = pikepdf.Stream(pdf, zeros, Filter=pikepdf.Name.FlateDecode)
        pdf.save(tmp_path / "page.pdf", compress_streams=False, stream_decode_level=pikepdf.StreamDecodeLevel.none)
    huge = png_chunk(b"IHDR", struct.pack(">II", 10**5, 10**5) + png[24:29])
    bombs = {
        "zeros.gz": gzip.compress(b"")[:10] + zeros[2:],
        "zeros.bz2": bz2.compress(bytes(10**7)) * 30,
        "zeros.zst": zstd(bytes(10**7)) * 30,
        "text.png": png[:33] + png_chunk(b"zTXt", b"Comment\0\0" + zeros) + png[33:],
        "wide.png": png[:8] + huge + png[33:],
        "deep.ipynb": b'{"cells": ' + b"[" * 10**6,
    }
    for name, data in bombs.items():
        (tmp_path / name).write_bytes(data)
    script = """
import json, pathlib, resource, sys
from packager.formats import ReadOptions, read
resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
files = pathlib.Path(sys.argv[1]).iterdir()
found = {f.name: [p.message for p in read(f.open("rb"), f.name, ReadOptions()) if hasattr(p, "rule")] for f in files}
print(json.dumps(found))
"""
    run = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, check=True)
    found = json.loads(run.stdout)
    assert len(found) == len(bombs) + 1
    assert {name: messages for name, messages in found.items() if "`limits." not in "".join(messages)} == {}
