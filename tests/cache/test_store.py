import os

import pytest

from packager.runtime.cache import Cache, open_cache
from packager.runtime.cache.version import version_of

DAMAGE = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[:-1],
    "one bit": lambda data: data[:-1] + bytes([data[-1] ^ 1]),
    "appended": lambda data: data + b"\0",
}


@pytest.fixture
def cache(tmp_path):
    (tmp_path / "cache").mkdir()
    return Cache(tmp_path / "cache", "1")


def test_a_value_comes_back_in_a_later_run_of_the_same_version_only(cache):
    cache.put(cache.key("a"), [1, 2], list[int])
    same, other = Cache(cache.folder, "1"), Cache(cache.folder, "2")
    assert same.get(same.key("a"), list[int]) == [1, 2]
    assert other.get(other.key("a"), list[int]) is None


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_a_miss(cache, damage):
    cache.put(key := cache.key("a"), "kept")
    (cache.folder / key).write_bytes(DAMAGE[damage]((cache.folder / key).read_bytes()))
    assert cache.get(key, str) is None


def test_an_entry_under_another_name_or_of_another_shape_is_a_miss(cache):
    cache.put(key := cache.key("a"), "kept")
    assert cache.get(key, int) is None
    (cache.folder / key).rename(cache.folder / cache.key("b"))
    assert cache.get(cache.key("b"), str) is None


@pytest.mark.parametrize(("value", "shape"), [(2**70, int), ("\udcff", str), (2**60 + 1, float)])
def test_what_would_not_come_back_the_same_is_not_kept(cache, value, shape):
    cache.put("key", value, shape)
    assert not list(cache.folder.iterdir())


def test_pruning_keeps_what_the_run_used_and_the_newest_of_the_rest(cache):
    for age, name in enumerate(["new", "old", "used"]):
        cache.put(name, "x")
        os.utime(cache.folder / name, (10**9 - age, 10**9 - age))
    later = Cache(cache.folder, "1")
    later.get("used", str)
    later.prune(spare=5000)
    assert sorted(file.name for file in cache.folder.iterdir()) == ["new", "used"]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_link_in_place_of_the_folder_is_not_followed(workspace, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    project = workspace.load()
    (project.private_folder() / "cache").symlink_to(elsewhere)
    with open_cache(project.private_folder) as cache:
        cache.put("key", "value")
    assert not list(elsewhere.iterdir())


def test_the_version_follows_our_files_and_the_installed_libraries(tmp_path):
    (own := tmp_path / "own").mkdir()
    (own / "rule.py").write_text("a = 1")
    versions = [version_of([own], [str(tmp_path)])]
    (own / "rule.py").write_text("a = 2")
    versions.append(version_of([own], [str(tmp_path)]))
    (tmp_path / "reader-2.0.dist-info").mkdir()
    versions.append(version_of([own], [str(tmp_path)]))
    assert len(set(versions)) == 3
    (own / "__pycache__").mkdir()
    (own / "__pycache__/rule.pyc").write_text("compiled")
    assert version_of([own], [str(tmp_path)]) == versions[-1]
