import random
import shutil
import subprocess
import sys
import unicodedata

import pytest

import packager
from packager.core.generated import json_bytes
from packager.core.hashing import entry_of
from packager.core.templating import reviewer_script
from packager.manifest.checksums import seal
from tests.support import rules

FILES = {
    ".gitattributes": b"* -text\n",
    "croissant.json": json_bytes({"distribution": []}),
    "data/résumé 1.csv": b"a,b\n1,2\n",
    "data/large.bin": random.Random(1).randbytes(1_200_000),
    "scripts/smoke_test.py": reviewer_script("smoke_test.py"),
}


@pytest.fixture
def bundle(tmp_path):
    root = tmp_path / "bundle"
    for path, data in FILES.items():
        put(root, path, data)
    seal(root, "name", "1.0.0", [entry_of(path, data) for path, data in FILES.items()])
    return root


def put(root, path, data=b"new"):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_bytes(data)


def smoke_test(root):
    command = [sys.executable, "-I", "-S", root / "scripts/smoke_test.py"]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.skipif(not shutil.which("sha256sum"), reason="sha256sum is not installed")
def test_sha256sum_accepts_the_list(bundle):
    assert subprocess.run(["sha256sum", "--strict", "-c", "SHA256SUMS.txt"], cwd=bundle).returncode == 0


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        (lambda root: put(root, "data/résumé 1.csv"), "manifest.changed"),
        (lambda root: put(root, "data/extra.csv"), "manifest.unlisted"),
        (lambda root: put(root, "data/.cache/extra.csv"), "manifest.unlisted"),
        (lambda root: (root / "data/link").symlink_to(root), "manifest.unlisted"),
        (lambda root: (root / "data/large.bin").unlink(), "manifest.missing"),
        (lambda root: (root / ".gitattributes").unlink(), "manifest.missing"),
        (lambda root: (root / "SHA256SUMS.txt").unlink(), "manifest.invalid"),
        (lambda root: put(root, "MANIFEST.json", b"[]"), "manifest.invalid"),
    ],
)
def test_verify_and_the_smoke_test_both_see_each_change(bundle, change, rule):
    change(bundle)
    assert rules(packager.verify(bundle).errors) == [rule]
    result = smoke_test(bundle)
    assert (result.returncode, result.stdout[:4], result.stderr) == (1, "FAIL", "")


def test_what_hosts_and_downloads_add_is_overlooked(bundle):
    for path in (".git/HEAD", ".cache/huggingface/x", "scripts/__pycache__/a.pyc", "data/.DS_Store", ".gitattributes"):
        put(bundle, path)
    (bundle / "data/résumé 1.csv").rename(bundle / unicodedata.normalize("NFD", "data/résumé 1.csv"))
    assert packager.verify(bundle).ok
    assert smoke_test(bundle).returncode == 0


def test_a_download_cache_of_links_verifies(bundle, tmp_path):
    snapshot = shutil.copytree(bundle, tmp_path / "snapshot", copy_function=lambda a, b: type(bundle)(b).symlink_to(a))
    assert packager.verify(snapshot).ok
    assert smoke_test(snapshot).returncode == 0


@pytest.mark.parametrize("path", ["data/résumé 1.csv", "MANIFEST.json", "SHA256SUMS.txt"])
def test_converted_line_endings_are_named(bundle, path):
    put(bundle, path, (bundle / path).read_bytes().replace(b"\n", b"\r\n"))
    (error,) = packager.verify(bundle).errors
    assert error.path == path
    assert "line endings" in error.message


def test_any_changed_byte_fails(bundle):
    rng = random.Random(3)
    for path in [*FILES.keys() - {".gitattributes"}, "MANIFEST.json", "SHA256SUMS.txt"]:
        original = (bundle / path).read_bytes()
        offsets = range(len(original)) if path == "SHA256SUMS.txt" else rng.choices(range(len(original)), k=12)
        for offset in offsets:
            put(
                bundle,
                path,
                original[:offset] + bytes([original[offset] ^ rng.randrange(1, 256)]) + original[offset + 1 :],
            )
            assert packager.verify(bundle).exit_code == 1, (path, offset)
        put(bundle, path, original)
    assert packager.verify(bundle).ok


def test_a_newer_manifest_is_refused_by_name(bundle):
    put(bundle, "MANIFEST.json", b'{"format": 2}')
    (error,) = packager.verify(bundle).errors
    assert "format 2" in error.message


@pytest.mark.parametrize("top", [".", "bundle"])
def test_a_zip_verifies_with_or_without_a_top_folder(bundle, tmp_path, top):
    archive = shutil.make_archive(tmp_path / "upload", "zip", bundle if top == "." else tmp_path, top)
    assert packager.verify(archive).ok
    put(bundle, "extra.txt")
    archive = shutil.make_archive(tmp_path / "upload", "zip", bundle if top == "." else tmp_path, top)
    assert [error.path for error in packager.verify(archive).errors] == ["extra.txt"]
