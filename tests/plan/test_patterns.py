import random
import subprocess

import pytest

from packager.core.patterns import excluding, including, literal, matches, matches_anchored, pattern_problem
from tests.support import require


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("data/", "data/a.csv", True),
        ("data/", "notes/data/a.csv", False),
        ("./data", "data/a.csv", True),
        ("*.md", "a.md", True),
        ("*.md", "notes/a.md", False),
        ("**/*.md", "notes/deep/a.md", True),
        (".", "notes/a.md", True),
        ("data/", "Data/a.csv", False),
    ],
)
def test_include_is_anchored(pattern, path, expected):
    assert (including([pattern], path) == 0) is expected


@pytest.mark.parametrize(
    ("pattern", "path"),
    [("*.dcm", "x/IMG.DCM"), ("cafe\u0301/", "a/CAFÉ/b"), ("images/", "a\nb/images/c"), ("Straße/", "STRASSE/a")],
)
def test_denial_ignores_case_and_normal_form(pattern, path):
    assert matches(pattern, path)


@pytest.mark.parametrize("path", ["a[1].csv", "#notes", "!x", "a*b/c?"])
def test_a_literal_names_its_own_path(path):
    assert not pattern_problem(literal(path))
    assert matches_anchored(literal(path), path)


@pytest.mark.parametrize("pattern", ["!a", "../a", "data\\images", "C:/data", "~/data", "# note"])
def test_patterns_that_would_silently_miss_are_named(pattern):
    assert pattern_problem(pattern)


def test_exclude_agrees_with_git(tmp_path):
    require("git")
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    paths = [f"{folder}{name}" for folder in ("", "a/", "a/b/", "b/", "b/a/") for name in ("x.md", "y.log")]
    for path in paths:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).touch()
    forms = ["a", "a/", "/a", "b/", "a/b", "a/*", "a/**", "**/b", "*.md", "*.log", "x.md", "/x.md", "a/x.md", "*", "*/"]
    rng = random.Random(1)
    for _ in range(150):
        patterns = [rng.choice(["", "", "!"]) + rng.choice(forms) for _ in range(rng.randint(1, 4))]
        (tmp_path / ".gitignore").write_text("\n".join(patterns))
        git = subprocess.run(["git", "check-ignore", *paths], cwd=tmp_path, capture_output=True, text=True)
        assert [path for path in paths if excluding(patterns, path) is not None] == git.stdout.split(), patterns
