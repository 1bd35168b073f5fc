"""Copying, accounts, faults of the source, and the gate's second look."""

import errno
import hashlib
import os
import pickle
import stat
from pathlib import Path

import pytest

from packager.findings import Severity
from packager.runtime.workers import Workers
from packager.stage import (
    AssetShare,
    TableStats,
    count_rows,
    stage_payload,
)
from packager.stage.row_filter import removing_assets
from tests.stage.staging import SURVEY, stage
from tests.support import asset, digests
from tests.tables.saving import SAVERS, lines, pebbles

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX file modes")


class Meddling(Workers):
    """Runs `meddle` before the step with this label."""

    def __init__(self, label, meddle):
        super().__init__(1)
        self.label, self.meddle = label, meddle

    def map(self, task, items, *, label, **options):
        if label == self.label:
            self.meddle()
            self.meddle = lambda: None
        return map(task, items)


@pytest.fixture
def two_assets(workspace):
    workspace.write(
        "data/t/t.csv",
        "id,origin,site,photo\n1,survey,bay,a\n2,survey,cove,b\n3,open,bay,c\n4,,cove,d\n5,,bay,e\n6,open,cove,f\n",
    )
    files = {"files": ["t.csv"]}
    assets = [
        asset(rows=[{**files, "where": SURVEY}]),
        asset(
            id="bay",
            rows=[{**files, "where": {"column": "site", "in": ["bay"]}}],
            columns=[{**files, "names": ["photo"]}],
        ),
    ]
    workspace.edit("restricted_assets", assets=assets)
    return workspace


def test_a_row_of_two_assets_counts_once(two_assets):
    accounts = stage(two_assets, {}).staged.table_stats
    shares = (
        AssetShare(0, withheld=4, missing=2, columns=()),
        AssetShare(1, withheld=3, missing=0, columns=("photo",)),
    )
    assert accounts == (
        TableStats("data/t/t.csv", 6, kept=1, withheld=5, missing=1, columns=("photo",), shares=shares),
    )
    assert pickle.loads(pickle.dumps(accounts)) == accounts


def test_counting_alone_agrees_and_writes_nothing(two_assets):
    before = digests(two_assets.root)
    counted = count_rows(two_assets.load(), two_assets.plan(), Workers())
    assert digests(two_assets.root) == before
    staged = stage(two_assets, {}).staged
    assert (counted.table_stats, counted.findings) == (staged.table_stats, staged.findings)


def test_the_assets_that_remove_a_column(two_assets):
    project, (entry,) = two_assets.load(), [entry for entry in two_assets.plan().files if entry.row_rules]
    assert (removing_assets(project, entry, "Photo.path"), removing_assets(project, entry, "id")) == ((1,), ())


def test_copies_and_source_digests(workspace):
    for number in range(600):
        workspace.write(f"docs/{number % 3}/deep/{number}.txt", str(number))
    workspace.write("docs/empty.txt", "")
    workspace.write("docs/large.bin", bytes(range(256)) * 9000)
    result = stage(workspace, {"t.jsonl": lines(pebbles(3))}, SURVEY)
    source = {entry.path: hashlib.sha256(entry.source.read_bytes()).hexdigest() for entry in workspace.plan().shipped}
    assert result.staged.source_digests == source
    assert {path for path, digest in digests(result.folder).items() if source[path] != digest} == {"data/t/t.jsonl"}
    assert sorted(child.name for child in result.folder.iterdir()) == ["data", "docs"]


def test_pictures_are_repaired(workspace):
    from PIL import Image, PngImagePlugin

    notes = PngImagePlugin.PngInfo()
    notes.add_text("Author", "Somebody")
    Image.new("L", (4, 4)).save(workspace.root / "docs/figure.png", pnginfo=notes)
    result = stage(workspace, {})
    assert {repair.path for repair in result.staged.repairs} == {"docs/figure.png"}
    assert b"Somebody" not in (result.folder / "docs/figure.png").read_bytes()


@posix
def test_modes_do_not_depend_on_the_source_or_the_umask(workspace):
    workspace.write("docs/tools/run.sh", "true\n").chmod(0o700)
    umask = os.umask(0o077)
    try:
        folder = stage(workspace, {"t.jsonl": lines(pebbles(3))}, SURVEY).folder
    finally:
        os.umask(umask)
    assert {(file.is_dir(), stat.S_IMODE(file.stat().st_mode)) for file in folder.rglob("*")} == {
        (True, 0o755),
        (False, 0o644),
    }


def grow(file):
    file.write_bytes(file.read_bytes() + b"\n")


def swap(file):
    twin = file.with_name("twin")
    twin.write_bytes(file.read_bytes().replace(b"open", b"OPEN"))
    twin.replace(file)


@pytest.mark.parametrize(
    ("path", "step", "change"),
    [
        ("docs/method.md", "Staging", grow),
        ("docs/method.md", "Staging", Path.unlink),
        *(
            (f"data/t/{name}", step, change)
            for name in ("plain.jsonl", "plain.parquet")
            for step in ("Filtering rows", "Staging")
            for change in (grow, swap, Path.unlink)
        ),
    ],
)
def test_a_source_that_changes(workspace, path, step, change):
    tables = {name: SAVERS[name](pebbles(3)) for name in ("plain.jsonl", "plain.parquet")}
    result = stage(workspace, tables, SURVEY, workers=Meddling(step, lambda: change(workspace.root / path)))
    assert (result.errors, result.only("policy.source_changed").path) == (["policy.source_changed"], path)
    assert not (result.folder / path).exists()


def test_a_source_that_changes_while_it_is_read(workspace):
    from packager.stage.sources import SourceChanged, read_still, stamp

    entry = workspace.plan().shipped[0]
    with pytest.raises(SourceChanged):
        read_still(entry, stamp(entry), lambda chunk: os.utime(entry.file, (1, 1)))


@posix
@pytest.mark.skipif(os.name == "posix" and os.geteuid() == 0, reason="root reads any file")
@pytest.mark.parametrize("path", ["docs/method.md", "data/t/t.jsonl"])
def test_an_unreadable_source(workspace, path):
    workspace.write("data/t/t.jsonl", lines(pebbles(3)))
    (workspace.root / path).chmod(0)
    (fault,) = stage(workspace, {}, SURVEY).staged.findings
    assert (fault.rule, fault.path) == ("policy.unreadable_source", path)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_not_blamed_on_the_source(workspace, tmp_path_factory):
    target = tmp_path_factory.mktemp("staged")
    (target / "docs").mkdir()
    (target / "docs/method.md").symlink_to("/dev/full")
    with pytest.raises(OSError) as caught:
        stage_payload(workspace.load(), workspace.plan(), target, Workers())
    assert caught.value.errno == errno.ENOSPC


@pytest.mark.parametrize("name", ["excel.csv", "plain.jsonl.gz", "indented.json", "plain.parquet"])
def test_the_gate_finds_a_source_put_back(workspace, name):
    source = SAVERS[name](pebbles(8)[1:])
    result = stage(workspace, {name: source}, SURVEY, ["photo"])
    result.file(name).write_bytes(source)
    assert [(item.rule, item.location, item.count) for item in result.recheck()] == [
        ("policy.restricted_row", "row 3", 2),
        ("policy.restricted_column", "column photo", 1),
    ]


def test_the_gate_does_not_pass_a_table_that_lost_the_tested_column(workspace):
    result = stage(workspace, {"t.jsonl": lines(pebbles(3))}, SURVEY)
    result.file("t.jsonl").write_text('{"id": "p0000"}\n')
    assert [item.rule for item in result.recheck()] == ["policy.restricted_row"]


def test_the_gate_says_when_a_list_is_absent(workspace):
    listed = workspace.write("ids.txt", "p0000\n")
    result = stage(workspace, {"t.jsonl": lines(pebbles(3))}, {"column": "id", "in_file": "ids.txt"})
    listed.unlink()
    for without_data, severity in ((False, Severity.ERROR), (True, Severity.WARNING)):
        found = result.recheck(without_data=without_data)
        assert [(item.rule, item.severity) for item in found] == [("coverage.value_list", severity)]
