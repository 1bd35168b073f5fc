"""Content that a checkout only points to is named, by `plan` and by `scan`."""

import shutil

import pytest

import packager

KEY = f"MD5E-s4096--{'5e' * 16}.bin"
OBJECT = f".git/annex/objects/Kp/79/{KEY}/{KEY}"
MODULES = "".join(
    f'[submodule "{name}"]\r\n\tpath = {path}\r\n\turl = ../{name}.git\r\n'
    for name, path in (("a", "engine"), ("b", '"data/fen tools"'), ("c", "data/full"))
)


@pytest.fixture
def checkout(workspace):
    workspace.write(".gitmodules", MODULES)
    workspace.write("data/full/a.txt", "x")
    workspace.write("data/unlocked.bin", f"/annex/objects/{KEY}\n")
    workspace.write("data/on_windows.bin", f"../{OBJECT}")
    workspace.write("data/notes.txt", f"It lies in {OBJECT}\nand is large.\n")
    (workspace.root / "engine").mkdir()
    return workspace


def link(checkout):
    try:
        (checkout.root / "data/locked.bin").symlink_to(f"../{OBJECT}")
    except OSError:
        pytest.skip("this account may not make links")


def test_plan_names_empty_submodules_and_annexed_files(checkout):
    assert {(item.rule, item.path) for item in checkout.plan().findings} == {
        ("policy.empty_submodule", "engine"),
        ("policy.empty_submodule", "data/fen tools"),
        ("policy.annexed", "data/unlocked.bin"),
        ("policy.annexed", "data/on_windows.bin"),
    }
    checkout.edit("policy", exclude=["engine/", "fen tools/", "*.bin"])
    assert not checkout.plan().findings


def test_plan_says_whether_a_link_has_its_content(checkout):
    def message():
        return next(item.message for item in checkout.plan().findings if item.path == "data/locked.bin")

    link(checkout)
    assert "git-annex link, and its content is missing" in message()
    checkout.write(OBJECT, "x")
    assert "lies under `.git`" in message()


@pytest.mark.parametrize("packed", [False, True])
def test_scan_names_them_in_a_folder_and_in_an_archive(checkout, tmp_path_factory, packed):
    link(checkout)
    path = checkout.root
    if packed:
        path = shutil.make_archive(str(tmp_path_factory.mktemp("packed") / "code"), "tar", path.parent, path.name)
    report = packager.scan(path, generic_only=True)
    named = {item.path.rpartition("/")[2] for item in report.findings if item.rule == "coverage.missing_content"}
    assert named == {"engine", "fen tools", "unlocked.bin", "on_windows.bin", "locked.bin"}
