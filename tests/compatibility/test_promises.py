"""What a release wrote still opens, and what programs rely on is still there."""

import json
import shutil

import pytest

import packager
from tests.compatibility.interface import BUNDLE, HERE, SNAPSHOT, declared, printed
from tests.support import digests


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    """The facts of today's interface, and the folder in which it built and checked the format-1 project."""
    scratch = tmp_path_factory.mktemp("compatibility")
    project = shutil.copytree(HERE / "format-1/project", scratch / "project")
    return {*declared(), *printed(project, scratch)}, scratch


def test_the_format_1_project_builds_to_the_same_payload_and_its_bundle_passes(today):
    facts, scratch = today
    assert {"exit build 0", "exit check 0", "exit verify 0", "exit validate 0"} <= facts
    old, new = digests(BUNDLE), digests(scratch / "built")
    assert old.keys() <= new.keys()
    for path in (path for path in old if path.startswith(("data/", "docs/", "eval/")) and old[path] != new[path]):
        assert without_script_hashes(BUNDLE / path) == without_script_hashes(scratch / "built" / path), path


def without_script_hashes(file):
    """A contract names today's scripts by their hashes, and its results name the contract by its digest."""
    document = json.loads(file.read_bytes())
    return {key: value for key, value in document.items() if key not in ("evaluator", "contract", "digest")}


def test_a_format_1_bundle_can_be_replaced_by_a_build(today, tmp_path):
    assert packager.build(today[1] / "project", out=shutil.copytree(BUNDLE, tmp_path / "out")).ok


def test_nothing_that_was_released_is_gone(today):
    assert set(SNAPSHOT.read_text("utf-8").splitlines()) - today[0] == set()


def test_everything_new_is_in_the_snapshot(today):
    assert today[0] - set(SNAPSHOT.read_text("utf-8").splitlines()) == set(), "python -m tests.compatibility.interface"
