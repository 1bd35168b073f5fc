"""Installed outside the checkout, the command finds its templates and data, and builds a bundle."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import packager
from tests.support import require

ROOT = Path(__file__).parent.parent


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a git repository of its own, with the litter that a checkout gathers."""
    require("git")
    root = tmp_path_factory.mktemp("repository")
    for name in ("packager", "templates", "registries"):
        shutil.copytree(ROOT / name, root / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, root)
    (root / "templates/scripts/__pycache__").mkdir(exist_ok=True)
    (root / "templates/scripts/__pycache__/smoke_test.pyc").touch()
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
        run(*git, *step, cwd=root)
    return root


def wheel(repository, tmp_path):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=repository)
    (file,) = tmp_path.glob("*.whl")
    names = zipfile.ZipFile(file).namelist()
    assert {"packager/py.typed", "packager/catalog/words/NOTICE.txt"} <= set(names)
    assert not [name for name in names if "__pycache__" in name or "registries/" in name]
    return file


def git_url(repository, tmp_path):
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_builds_a_bundle(source, repository, workspace, tmp_path):
    venv.create(tmp_path / "env")
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    python = shutil.which("python", path=scripts)
    site = Path(run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip())
    # The dependencies are borrowed, so no network is needed. The checkout's own editable install is not.
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    flags = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(python, "-m", "pip", "install", *flags, source(repository, tmp_path), cwd=tmp_path)
    assert run(python, "-c", "import packager; print(packager.__file__)", cwd=tmp_path).startswith(str(site))
    run(shutil.which("packager", path=scripts), "build", cwd=workspace.root)
    assert packager.verify(workspace.bundle).ok


def test_every_package_that_we_import_is_declared_with_both_bounds_and_its_pin_lies_between():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    declared = map(Requirement, (*project["dependencies"], *extras["ocr"], *extras["dask"]))
    bounds = {canonicalize_name(entry.name): entry.specifier for entry in declared}
    pins = (line.split("==") for line in (ROOT / "constraints.txt").read_text("utf-8").splitlines())
    pinned = {canonicalize_name(name): version for name, version in pins}
    for name, specifier in bounds.items():
        assert {bound.operator for bound in specifier} == {">=", "<"}, name
        assert pinned[name] in specifier, name
    sources = "\n".join(file.read_text("utf-8") for file in (ROOT / "packager").rglob("*.py"))
    imported = set(re.findall(r"(?m)^\s*(?:from|import) (\w+)", sources)) - {"packager"}
    providers = {module: set(map(canonicalize_name, names)) for module, names in packages_distributions().items()}
    assert [module for module in imported & providers.keys() if not providers[module] & bounds.keys()] == []
