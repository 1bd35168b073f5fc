"""The script that ships to reviewers."""

import ast
import gzip
import io
import json
import random
import runpy
import subprocess
import sys
import tarfile
import zipfile

import pytest

from packager.catalog import words
from packager.core.templating import reviewer_script
from packager.registry.identity import Identity
from tests.detect.identity_support import errors, scan
from tests.detect.test_generic import HARMLESS

SOURCE = reviewer_script("scan_identity.py")


@pytest.fixture
def bundle(tmp_path):
    (tmp_path / "bundle/scripts").mkdir(parents=True)
    (tmp_path / "bundle/scripts/scan_identity.py").write_bytes(SOURCE)
    return tmp_path / "bundle"


def run(bundle, *arguments):
    command = [sys.executable, "-I", "-S", bundle / "scripts/scan_identity.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, cwd=bundle.parent)


def test_a_clean_download_passes_and_so_does_the_script_itself(bundle):
    (bundle / ".git").mkdir()
    (bundle / ".git/config").write_text("worktree = /home/pvarn/x")
    (bundle / "rows.jsonl").write_text('{"mail": "pvarn@tarnvik.edu"}\n')
    assert run(bundle).returncode == 0
    assert scan(SOURCE, path="scripts/scan_identity.py") == []
    ast.parse(SOURCE, feature_version=(3, 9))


def test_traces_are_found_inside_archives(bundle):
    inner = io.BytesIO()
    with zipfile.ZipFile(inner, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("run.json", json.dumps({"out": "C:\\Users\\pvarn\\x"}))
        archive.writestr(".git/HEAD", "")
    with tarfile.open(bundle / "code.tar.xz", "w:xz") as tar:
        info = tarfile.TarInfo("a.zip")
        info.size = len(inner.getvalue())
        tar.addfile(info, io.BytesIO(inner.getvalue()))
    (bundle / "README.md").write_text("Write to pvarn@tarnvik.edu\n")
    result = run(bundle)
    assert result.returncode == 1
    places = [line.partition(": ")[0] for line in result.stdout.splitlines()[:-1]]
    assert places == ["README.md", "code.tar.xz!/a.zip!/.git", "code.tar.xz!/a.zip!/run.json"]


def test_terms_are_found_in_names_escapes_and_other_encodings(bundle):
    files = {
        "a.json": json.dumps("by Okönwald").encode(),
        "b.txt": "OKÖNWALD".encode("utf-16"),
        "c.gz": gzip.compress("Okönwald".encode("cp1252")),
        "okonwald_runs.txt": b"",
        "quiet.txt": b"a linear list",
    }
    for name, data in files.items():
        (bundle / name).write_bytes(data)
    (bundle.parent / "terms.txt").write_text("# ours\r\nOkönwald\r\n\r\nLin\r\n", "utf-8-sig")
    result = run(bundle, "--terms", "terms.txt")
    assert result.returncode == 1
    assert [line.partition(": ")[0] for line in result.stdout.splitlines()[:-1]] == list(files)[:-1]


@pytest.mark.parametrize("content", [None, b"\n", "Okonwald".encode("utf-16")])
def test_a_terms_file_that_gives_no_terms_is_a_wrong_call(bundle, content):
    if content:
        (bundle.parent / "terms.txt").write_bytes(content)
    result = run(bundle, "--terms", "terms.txt")
    assert result.returncode == 2
    assert "Traceback" not in result.stderr


def test_whatever_fails_the_script_fails_the_gate(bundle):
    generic_traces = runpy.run_path(str(bundle / "scripts/scan_identity.py"))["generic_traces"]
    lists = ("accounts", "routes", "sample_mail", "offices")
    names = [word.decode() for name in lists for word in words.entries(name)] + ["pvarn", "user_2", "your-id", "p.varn"]
    cases = [case if isinstance(case, tuple) else ("a.md", case) for case in HARMLESS]
    cases += [("a.md", f" /home/{name}/x\n") for name in names]
    cases += [("a.md", f" {name}@tarnvik.edu pvarn@{name}.org\n") for name in names]
    rng = random.Random(1)
    parts = [
        *" \"'=<>,\n$}",
        "/home/",
        "/Users/",
        "C:\\Users\\",
        "pvarn",
        "pvarn/",
        "user/",
        "@tarnvik.edu",
        "(c)",
        "http://",
    ]
    cases += [("a.md", "".join(rng.choices(parts, k=12))) for _ in range(3000)]
    failing = [(path, text) for path, text in cases if any(generic_traces(text, path))]
    assert len(failing) > 10
    assert [text for path, text in failing if not errors(text, Identity(), path=path)] == []
