"""Checksums, paths, archives and file sets, and the promise to stay in the folder and off the network."""

import base64
import hashlib
import io
import os
import tarfile

import pytest

from tests.validation.datasets import CSV, make_field, only, png, said, zipped

LINES = "tag\nash\noak\n"
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:" + "0" * 64 + "\nsize 12\n"
needs_links = pytest.mark.skipif(os.name == "nt", reason="Links need a privilege on Windows.")


def the_file(dataset):
    return dataset.trees()["distribution"][0]


def in_archive(dataset, content, name="trees.zip", media_type=None):
    dataset.file(name, content, media_type)
    inner = dataset.entry("FileObject", "inner", contentUrl="t.csv", encodingFormat=CSV, containedIn={"@id": name})
    dataset.record_set("trees", make_field("trees/tag", "sc:Text", "inner", column="tag"))
    return inner


def file_set(dataset, includes, media_type, data_type, extract, **keys):
    dataset.entry("FileSet", "set", includes=includes, encodingFormat=media_type, **keys)
    dataset.record_set("trees", make_field("trees/it", data_type, "set", "fileSet", **extract))


def pictures(dataset, includes, **keys):
    file_set(dataset, includes, "image/png", "sc:ImageObject", {"fileProperty": "content"}, **keys)


def test_a_hash_in_capitals(dataset):
    file = the_file(dataset)
    file["sha256"] = file["sha256"].upper()
    assert dataset.alone().failed == ["trees"]
    assert "lower-case" in only(dataset.validate()).message


def test_a_wrong_sha256_behind_a_right_md5(dataset):
    file = the_file(dataset)
    file["md5"] = base64.b64encode(hashlib.md5((dataset.folder / "trees.csv").read_bytes()).digest()).decode()
    assert dataset.validate().findings == ()
    file["sha256"] = "0" * 64
    assert dataset.alone().failed == []
    assert said(dataset.validate()) == [("croissant.hash", "error", "$.distribution[0].sha256")]


def test_a_changed_file_that_no_record_set_reads(dataset):
    dataset.trees()
    dataset.file("notes.txt", "one", "text/plain")
    dataset.write("notes.txt", "two")
    assert dataset.alone().failed == []
    assert only(dataset.validate()).rule == "croissant.hash"


def test_digests_that_the_caller_took_are_used(dataset):
    dataset.trees()
    assert "1" * 64 in only(dataset.validate(digests={"trees.csv": "1" * 64})).message


@pytest.mark.parametrize(
    ("size", "findings"),
    [("2500", 0), ("2,500 bytes", 0), ("2.5 KB", 0), ("2.44 KiB", 0), ("2.441 KB", 0), ("2.7 KB", 1), ("2501 B", 1)],
)
def test_sizes_as_people_write_them(dataset, size, findings):
    dataset.trees()
    dataset.file("notes.txt", "a" * 2500, "text/plain")["contentSize"] = size
    assert len(dataset.validate().findings) == findings


def test_a_percent_encoded_path(dataset):
    the_file(dataset)["contentUrl"] = "old%20trees.csv"
    (dataset.folder / "trees.csv").rename(dataset.folder / "old trees.csv")
    assert dataset.alone().failed == ["trees"]
    assert "`old trees.csv`" in only(dataset.validate()).message


@pytest.mark.parametrize("how", ["up", "absolute", "file", pytest.param("link", marks=needs_links)])
def test_no_path_is_followed_out_of_the_folder(dataset, tmp_path, how):
    file = the_file(dataset)
    outside = (dataset.folder / "trees.csv").rename(tmp_path / "trees.csv")
    if how == "link":
        (dataset.folder / "trees.csv").symlink_to(outside)
    file["contentUrl"] = {"up": "../trees.csv", "absolute": str(outside), "file": outside.as_uri()}.get(
        how, "trees.csv"
    )
    assert dataset.alone().failed == (["trees"] if how == "file" else [])
    report = dataset.validate()
    assert only(report).rule == "croissant.outside_folder"
    assert report.details["record_sets"][0]["status"] == "not_checked"
    assert str(tmp_path) not in repr(report)


@needs_links
def test_links_in_a_file_set(dataset, tmp_path):
    dataset.write("photos/a.png", png())
    pictures(dataset, "photos/*.png")
    (dataset.folder / "photos/b.png").symlink_to("a.png")
    assert dataset.validate().details["record_sets"][0]["loaded"] == 2
    (tmp_path / "c.png").write_bytes(png())
    (dataset.folder / "photos/c.png").symlink_to(tmp_path / "c.png")
    assert only(dataset.validate()).rule == "croissant.outside_folder"


def tarred(*entries):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for name, link in entries:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname, entry.size = (tarfile.SYMTYPE, link, 0) if link else (tarfile.REGTYPE, "", 12)
            archive.addfile(entry, io.BytesIO(LINES.encode()))
    return stream.getvalue()


@pytest.mark.parametrize("entry", [("../up.csv", ""), ("t2.csv", "../../trees.csv")])
def test_an_archive_member_that_leads_out(dataset, entry):
    in_archive(dataset, tarred(("t.csv", ""), entry), "trees.tar.gz", "application/x-tar")
    assert only(dataset.validate()).rule == "croissant.outside_folder"


def test_a_contained_file_that_leads_out(dataset):
    in_archive(dataset, zipped({"t.csv": LINES}))["contentUrl"] = "../t.csv"
    assert only(dataset.validate()).rule == "croissant.outside_folder"


def test_archives_load_and_leave_no_cache(dataset, users_cache):
    inner = in_archive(dataset, tarred(("./t.csv", "")), "trees.tar.gz", "application/x-tar")
    report = dataset.validate()
    assert report.findings == () and report.details["record_sets"][0]["loaded"] == 2
    assert not users_cache.exists()
    inner["sha256"] = "0" * 64
    assert "trees.tar.gz!/t.csv" in only(dataset.validate()).message


def test_an_archive_that_mlcroissant_does_not_unpack(dataset):
    in_archive(dataset, tarred(("t.csv", "")), "trees.tar.gz", "application/gzip")
    assert dataset.alone().failed == ["trees"]
    assert "application/x-tar" in only(dataset.validate()).remedy


def test_a_damaged_archive(dataset):
    in_archive(dataset, zipped({"t.csv": LINES})[:30])
    assert "damaged" in only(dataset.validate()).message


def test_an_archive_that_expands_too_far(dataset, monkeypatch):
    monkeypatch.setattr("packager.core.expansion._FREE_BYTES", 1000)
    in_archive(dataset, zipped({"t.csv": "a" * 5_000_000}))
    assert only(dataset.validate()).rule == "croissant.limit"


def test_the_stale_cache(dataset):
    in_archive(dataset, zipped({"t.csv": LINES}))
    assert dataset.alone().values("trees/tag") == [b"ash", b"oak"]
    assert dataset.validate().findings == ()
    rebuilt = dataset.write("trees.zip", zipped({"t.csv": "tag\nelm\n"}))
    dataset.document["distribution"][0]["sha256"] = hashlib.sha256(rebuilt).hexdigest()
    assert dataset.alone().values("trees/tag") == [b"ash", b"oak"]
    report = dataset.validate()
    assert said(report) == [("croissant.stale_cache", "warning", "$.distribution[0].contentUrl")]
    assert report.details["record_sets"][0]["loaded"] == 1


def test_columns_from_a_file_set_in_a_zip(dataset):
    dataset.file("trees.zip", zipped({"t.csv": LINES}))
    file_set(dataset, "*.csv", CSV, "sc:Text", {"column": "tag"}, containedIn={"@id": "trees.zip"})
    assert dataset.alone().failed == ["trees"]
    assert "inside an archive" in only(dataset.validate()).message


def test_pictures_in_a_zip(dataset):
    dataset.file("trees.zip", zipped({"/": "", "a.png": png(), "b/c.png": png(), "d.txt": ""}))
    pictures(dataset, "*.png", containedIn={"@id": "trees.zip"})
    report = dataset.validate()
    assert report.findings == ()
    assert report.details["record_sets"][0]["loaded"] == len(dataset.alone().records["trees"]) == 2


def test_a_file_set_that_matches_nothing(dataset):
    dataset.write("a.png", png())
    pictures(dataset, "*.jpg")
    assert dataset.alone().records == {"trees": []}
    assert said(dataset.validate()) == [("croissant.empty_file_set", "error", "$.distribution[0].includes")]


@pytest.mark.parametrize(
    ("includes", "keys", "loaded", "words"),
    [("**/*.png", {}, 1, "skips `a.png`"), ("*.png", {"excludes": "old/*"}, 2, "loads `old/b.png`")],
)
@pytest.mark.skipif(os.name == "nt", reason="mlcroissant matches paths in subfolders otherwise on Windows")
def test_patterns_that_mlcroissant_reads_its_own_way(dataset, includes, keys, loaded, words):
    dataset.write("a.png", png())
    dataset.write("old/b.png", png())
    pictures(dataset, includes, **keys)
    assert len(dataset.alone().records["trees"]) == loaded
    found = only(dataset.validate())
    assert (found.rule, found.severity) == ("croissant.file_set", "warning") and words in found.message


def test_every_member_of_a_large_file_set_is_read(dataset):
    for number in range(300):
        dataset.write(f"photos/{number:03}.png", png())
    pictures(dataset, "photos/*.png")
    (summary,) = dataset.validate().details["record_sets"]
    assert (summary["status"], summary["rows"]) == ("sampled", 300) and summary["loaded"] < 30
    dataset.write("photos/171.png", png()[:45])
    assert "photos/171.png" in only(dataset.validate()).message


@pytest.mark.parametrize(("odd", "rule"), [("m\n1\n", "unknown_column"), ("n\ntall\n", "type")])
def test_one_odd_shard_among_many(dataset, odd, rule):
    for number in range(210):
        dataset.write(f"parts/{number:03}.csv", odd if number == 131 else "n\n1\n")
    file_set(dataset, "parts/*.csv", CSV, "sc:Integer", {"column": "n"})
    found = only(dataset.validate())
    assert found.rule == f"croissant.{rule}" and "parts/131.csv" in found.message


def test_lfs_pointers_are_not_resolved(dataset):
    dataset.table("t.csv", POINTER, {"tag": "sc:Text"}, name="table")
    dataset.write("a.png", POINTER)
    pictures(dataset, "*.png")
    assert [item.rule for item in dataset.validate().findings] == ["croissant.lfs_pointer"] * 2


@pytest.mark.parametrize("how", ["import", "nested", "listed", "scoped"])
def test_no_context_is_fetched(dataset, host, how):
    document, address = dataset.trees(), f"{host.url}/context"
    if how == "import":
        document["@context"]["@import"] = address
    elif how == "scoped":
        document["@context"]["creator"] = {"@id": "sc:creator", "@context": address}
    else:
        document["creator"]["@context"] = address if how == "nested" else [{}, address]
    assert only(dataset.validate()).rule == "croissant.remote_context"
    dataset.fix()
    assert host.asked == []
    dataset.alone(load=False)
    assert host.asked


def test_inline_rows_may_mention_a_context(dataset, host):
    dataset.trees()["recordSet"][0]["examples"] = [{"trees/tag": {"@context": host.url}}]
    assert dataset.validate().findings == ()
    assert host.asked == []
