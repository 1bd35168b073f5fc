import bz2
import gzip
import hashlib
import io
import lzma
import random
import tarfile
import zipfile

import numpy as np
import pytest
import zstandard

from packager.core.limits import Limits
from packager.sanitize import zip_writer
from tests.sanitize.support import NAME, USER, names_nobody, photo, unzipped, written, zipped

FILLER = random.Random(0).randbytes(3000).hex().encode()
CODECS = {
    "gz": (gzip.compress, gzip.decompress),
    "bz2": (bz2.compress, bz2.decompress),
    "xz": (lzma.compress, lzma.decompress),
    "zst": (zstandard.compress, lambda data: zstandard.ZstdDecompressor().decompressobj().decompress(data)),
}


def tarred(members, owner=USER):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", pax_headers={"comment": owner}) as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.uname, info.uid, info.mtime, info.mode, info.size = owner, 4711, 1774000000.5, 0o755, len(data)
            archive.addfile(info, io.BytesIO(data))
        link = tarfile.TarInfo("latest")
        link.type, link.linkname = tarfile.SYMTYPE, "run.sh"
        archive.addfile(link)
    return buffer.getvalue()


def named_gzip(data):
    buffer = io.BytesIO()
    with gzip.GzipFile(f"{USER}.txt", "wb", fileobj=buffer, mtime=1774000000) as out:
        out.write(data)
    return buffer.getvalue()


@pytest.mark.parametrize("codec", CODECS)
def test_a_tar_loses_owners_and_times_and_its_members_are_repaired(bench, codec):
    pack, unpack = CODECS[codec]
    long_name = "é" * 120 + ".jpg"
    members = {"run.sh": FILLER, long_name: photo(), "._run.sh": b"\0\5\x16\7" + USER.encode()}
    repaired = unpack(bench.repaired(f"code.tar.{codec}", pack(tarred(members))))
    assert names_nobody(repaired)
    with tarfile.open(fileobj=io.BytesIO(repaired)) as archive:
        assert archive.getnames() == ["run.sh", long_name, "latest"]
        assert archive.extractfile("latest").read() == FILLER
        assert {(info.uid, info.mtime, info.mode) for info in archive if info.isreg()} == {(0, 315532800, 0o755)}
    digests = {entry.path: entry.original for entry in bench.repairs}
    assert digests[f"code.tar.{codec}!/{long_name}"] == hashlib.sha256(photo()).hexdigest()


@pytest.mark.parametrize("codec", CODECS)
def test_a_damaged_stream_is_left(bench, codec):
    packed = CODECS[codec][0](tarred({"a": FILLER}))
    assert bench.untouched("a", packed[:-9])
    assert bench.untouched("a", packed + b"more")


def test_each_gzip_member_loses_its_name_and_keeps_its_compressed_bytes(bench):
    repaired = bench.repaired("rows.gz", named_gzip(FILLER) + named_gzip(b"second"))
    assert names_nobody(repaired)
    assert gzip.decompress(repaired) == FILLER + b"second"
    assert named_gzip(FILLER)[40:] in repaired


def test_a_tar_with_a_damaged_header_is_left(bench):
    data = tarred({"a": FILLER, "second": FILLER})
    assert bench.untouched("a.tar", data.replace(b"second", b"sec0nd"))
    assert bench.untouched("a.tar", data[: data.index(b"second")])


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_loses_times_owners_and_comments(bench, method):
    buffer = io.BytesIO(zipped({"données/": b"", "données/a.txt": FILLER, "b.jpg": photo()}, method=method))
    with zipfile.ZipFile(buffer, "a") as archive:
        info = zipfile.ZipInfo("run.sh")
        info.comment, info.extra, info.external_attr = NAME.encode(), b"ux\x09\0" + USER.encode(), 0o100755 << 16
        archive.writestr(info, b"true\n")
        archive.comment = NAME.encode()
    repaired = bench.repaired("code.zip", buffer.getvalue())
    assert names_nobody(repaired + b"".join(unzipped(repaired).values()))
    with zipfile.ZipFile(io.BytesIO(repaired)) as archive:
        assert archive.namelist() == ["données/", "données/a.txt", "b.jpg", "run.sh"]
        assert archive.read("données/a.txt") == FILLER
        assert archive.getinfo("run.sh").external_attr >> 16 == 0o100755
        assert {info.date_time for info in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}


def test_a_name_in_an_undeclared_code_page_keeps_its_bytes(bench):
    name = "結果".encode("shift_jis")
    assert bench.repaired("a.zip", zipped({"NAME": b"x"}).replace(b"NAME", name)).count(name) == 2


def test_a_zip_of_more_than_65535_members_can_be_read():
    buffer, info = io.BytesIO(), zipfile.ZipFile(io.BytesIO(zipped({"a": b""}, method=0))).infolist()[0]
    writer = zip_writer.ZipWriter(buffer)
    for _ in range(65540):
        writer.copy(info, [])
    writer.finish()
    assert len(zipfile.ZipFile(buffer).infolist()) == 65540


def test_the_same_members_give_the_same_bytes_whenever_they_were_packed(bench):
    early, late = (zipped({"a.tar": tarred({"a": FILLER}, str(y))}, (y, 1, 2, 3, 4, 6)) for y in (2025, 2026))
    assert bench.repaired("a.zip", early) == bench.repaired("a.zip", late)


def test_a_zip_whose_rewrite_would_lose_something_is_left(bench):
    plain = zipped({"a.txt": FILLER}, method=zipfile.ZIP_STORED)
    encrypted = bytearray(plain)
    encrypted[plain.index(b"PK\1\2") + 8] |= 1
    for data in (plain[:-30], plain + plain, plain + b"more", plain.replace(FILLER[:9], b"x" * 9), bytes(encrypted)):
        assert bench.untouched("a.zip", data)


@pytest.mark.parametrize(
    "names",
    [("model/data.pkl", "model/version"), ("a-1.dist-info/RECORD",), ("META-INF/A.SF",), ("bag/bagit.txt",)],
)
def test_checkpoints_and_checksummed_archives_are_left(bench, names):
    assert bench.untouched("a", zipped({"a.jpg": photo(), **dict.fromkeys(names, USER)}), [(USER, "user")])


def test_numpy_arrays_still_load(bench):
    data = written(lambda out: np.savez_compressed(out, readers=np.array([USER.encode()])))
    assert np.load(io.BytesIO(bench.once("a.npz", data, [(USER, "user")])))["readers"][0] == USER.encode()


def test_a_damaged_member_stays_damaged_in_a_repaired_archive(bench):
    assert unzipped(bench.repaired("a.zip", zipped({"a.jpg": photo()[:-50]})))["a.jpg"] == photo()[:-50]


@pytest.mark.parametrize("limits", [Limits(archive_depth=2), Limits(members=2), Limits(expanded_bytes=2000)])
def test_a_file_past_a_limit_is_left_whole(bench, limits):
    nested = zipped({"a.zip": zipped({"b.zip": zipped({"c.jpg": photo()})})})
    assert bench.untouched("a.zip", nested, limits=limits)
    assert "a.zip!/a.zip!/b.zip!/c.jpg" in (bench.repaired("a.zip", nested) and [r.path for r in bench.repairs])
