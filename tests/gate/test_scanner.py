import faulthandler
import os
import random
from functools import partial

import pytest

from packager.core.listing import listing
from packager.detect.base import Detector
from packager.detect.identity import IdentityDetector
from packager.formats.pieces import ReadOptions
from packager.gate import scanner as module
from packager.gate.scanner import scan_entries
from packager.registry.identity import Identity
from packager.runtime.workers import Workers
from packager.runtime.workers.pool import ProcessWorkers
from tests.support import rules

FINDS_TERM = partial(IdentityDetector, Identity(terms=("quernstone",)))


class Crashing(Detector):
    def file(self, file):
        if file.path == "5.txt":
            faulthandler._sigsegv()
        return ()


def run(root, detectors=(FINDS_TERM,), workers=None):
    return scan_entries(listing(root), detectors, ReadOptions(), workers or Workers())


def test_names_of_empty_folders_and_link_targets_are_searched_and_links_are_not_followed(tmp_path):
    (tmp_path / "outside.txt").write_text("quernstone")
    (tmp_path / "root/quernstone").mkdir(parents=True)
    (tmp_path / "root/file.txt").write_text("clean")
    (tmp_path / "root/innocent").symlink_to("../outside.txt")
    (tmp_path / "root/telling").symlink_to("../quernstone/data")
    assert [(item.path, item.location) for item in run(tmp_path / "root").findings] == [
        ("quernstone", "name"),
        ("telling", "link target"),
    ]


def test_nothing_to_read_is_not_clean(tmp_path):
    assert rules(run(tmp_path).errors) == ["coverage.empty"]
    os.mkfifo(tmp_path / "pipe")
    assert rules(run(tmp_path).errors) == ["coverage.empty", "coverage.unreadable"]


@pytest.mark.parametrize("jobs", [2, 3])
def test_sharing_one_large_file_changes_no_finding(tmp_path, monkeypatch, jobs):
    rng = random.Random(4)
    lines = ["quernstone\n" if rng.random() < 0.0005 else "the tide came in and went out\n" for _ in range(200_000)]
    (tmp_path / "large.txt").write_text("".join(lines))
    monkeypatch.setattr(module, "_SHARED_FILE_BYTES", 10**6)
    alone = run(tmp_path)
    (found,) = alone.findings
    assert (found.location, found.count) == (
        f"line {lines.index('quernstone' + chr(10)) + 1}",
        lines.count("quernstone\n"),
    )
    assert run(tmp_path, workers=Workers(jobs)) == alone


def test_a_crash_in_native_code_blames_one_file_and_the_rest_are_read(tmp_path):
    for number in range(8):
        (tmp_path / f"{number}.txt").write_text("plain")
    with ProcessWorkers(2, 60) as workers:
        report = run(tmp_path, [Crashing], workers)
    assert [(item.rule, item.path) for item in report.errors] == [("coverage.crashed", "5.txt")]
    assert len(report.coverage) == 7
