"""The evaluator's scripts can be edited, what they compute cannot, and a bundle's copy cannot be tampered with."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from packager.benchmark import check_benchmark, freeze, versions
from packager.benchmark.scripts import SCRIPTS
from packager.registry.load import load_project
from packager.registry.metrics import KINDS
from tests.benchmark.bench import replace_in, run_script
from tests.benchmark.golden.answers import QUESTIONS, VECTORS, VERSIONS, answers_of, questions
from tests.compatibility.interface import BUNDLE, HERE
from tests.support import digests, rules

ROOT = Path(__file__).parents[2]
ADVICE = "If the change is meant, raise VERSION. Then, or for a new vector: python -m tests.benchmark.golden.answers"


@pytest.mark.parametrize(("version", "name"), [(version, name) for version in VERSIONS for name in questions(version)])
def test_the_evaluator_gives_the_answers_of_each_version(version, name, tmp_path):
    assert QUESTIONS[name](tmp_path, version) == answers_of(version).get(name), ADVICE


def test_every_kind_and_parameter_has_a_vector_and_no_vector_is_gone():
    metrics = [metric for case in VECTORS["scoring"].values() for metric in case["metrics"]]
    assert {metric["kind"] for metric in metrics} == KINDS.keys()
    parameters = {name for metric in metrics for name in metric.get("parameters", ())}
    assert parameters == {name for kind in KINDS.values() for name in (*kind.defaults, *kind.options)}
    assert all(answers_of(version).keys() == set(questions(version)) for version in VERSIONS)


def test_the_first_scripts_and_todays_are_among_the_released():
    first = {path: digest for path, digest in digests(BUNDLE).items() if path in versions.own_hashes()}
    assert versions.releases()[0] == versions.Release(1, first)
    assert versions.Release(versions.VERSION, versions.own_hashes()) in versions.releases(), "run `make bundle`"


@pytest.fixture
def released(tmp_path):
    """Copies of the first release's project, with its lock, and of its bundle."""
    return shutil.copytree(HERE / "format-1/project", tmp_path / "first"), shutil.copytree(BUNDLE, tmp_path / "old")


def append_comment(script):
    script.write_bytes(script.read_bytes() + b"# An afterthought.\n")


def test_an_edited_comment_fails_no_lock_and_no_bundle(released, bench, tmp_path):
    project, old = released
    assert bench.freeze().ok
    for folder in ("packager", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / "edited" / folder)
    for name in SCRIPTS:
        append_comment(tmp_path / "edited/templates/scripts" / name)

    def findings(*arguments):
        command = [sys.executable, "-m", "packager", *arguments, "--format", "json"]
        done = subprocess.run(command, cwd=tmp_path / "edited", capture_output=True)
        found = json.loads(done.stdout)["findings"]
        return done.returncode, [item["rule"] for item in found if item["severity"] != "waived"]

    assert findings("check", old, "--project", project) == (0, [])
    for root, out in ((project, tmp_path / "new"), (bench.root, tmp_path / "other")):
        assert findings("build", root, "--out", out) == (0, [])
        assert (out / "scripts/contract_rows.py").read_bytes().endswith(b"# An afterthought.\n")
        assert run_script(out, "recompute_bootstrap.py")[0] == 0


@pytest.fixture(params=["as released", "edited since"])
def own_scripts(request, monkeypatch):
    if request.param == "edited since":
        read = versions.reviewer_script
        for module in ("versions", "suite"):
            monkeypatch.setattr(f"packager.benchmark.{module}.reviewer_script", lambda name: read(name) + b"# New.\n")


def test_a_released_bundle_passes_without_the_data_too(released, own_scripts):
    project, bundle = released
    shutil.rmtree(project / "private")
    assert rules(check_benchmark(load_project(project), bundle, without_data=True)) == ["contract.without_data"]


@pytest.mark.parametrize("name", SCRIPTS)
@pytest.mark.parametrize("tamper", [append_comment, Path.unlink])
def test_a_tampered_script_fails_and_is_the_only_one_blamed(released, own_scripts, name, tamper):
    project, bundle = released
    tamper(bundle / "scripts" / name)
    found = [(item.rule, item.path) for item in check_benchmark(load_project(project), bundle)]
    assert found == [("contract.mismatch", f"scripts/{name}")]


def test_scripts_of_two_releases_do_not_pass_together(released, monkeypatch):
    project, bundle = released
    later = {path: digest[::-1] for path, digest in versions.own_hashes().items()}
    append_comment(bundle / "scripts/check_claims.py")
    later["scripts/check_claims.py"] = digests(bundle)["scripts/check_claims.py"]
    known = [*versions.releases(), versions.Release(versions.VERSION, later)]
    monkeypatch.setattr(versions, "releases", lambda: known)
    assert [item.path for item in check_benchmark(load_project(project), bundle)] == ["scripts/check_claims.py"]


def test_a_lock_of_a_later_version_needs_a_new_freeze(bench):
    bench.freeze()
    replace_in(bench.root / "registries/contract.lock", f'"evaluator": {versions.VERSION}', '"evaluator": 99')
    (fault,) = bench.faults()
    assert (fault.rule, "frozen with version 99 " in fault.message) == ("contract.changed", True)


def test_a_project_keeps_its_version_when_it_is_frozen_again(released):
    project, bundle = released
    assert "The results are as they were." in freeze(load_project(project)).notes
    assert json.loads((project / "registries/contract.lock").read_bytes())["evaluator"] == 1
    assert check_benchmark(load_project(project), bundle) == []


def test_an_old_bundle_of_a_contract_that_was_never_frozen_passes(released):
    project, bundle = released
    (project / "registries/contract.lock").unlink()
    assert rules(check_benchmark(load_project(project), bundle)) == ["contract.not_frozen"]


def test_scripts_that_lack_a_metric_of_the_contract_do_not_pass(bench):
    bench.edit("contract", metrics=[{"id": "accuracy", "kind": "rouge_l"}])
    bench.describe()
    shutil.copytree(BUNDLE / "scripts", bench.bundle / "scripts", dirs_exist_ok=True)
    assert "scripts/contract_metrics.py" in [item.path for item in bench.check() if item.rule == "contract.mismatch"]


def test_a_lock_of_scripts_that_were_never_released_needs_a_new_freeze(released):
    project, bundle = released
    file = project / "registries/contract.lock"
    file.write_bytes(file.read_bytes().replace(b'rows.py": "', b'rows.py": "0'))
    (fault,) = check_benchmark(load_project(project), bundle)
    assert (fault.rule, "an unknown evaluator" in fault.message) == ("contract.changed", True)


def test_a_new_lock_holds_the_version_and_no_script(bench):
    bench.freeze()
    written = (bench.root / "registries/contract.lock").read_text("utf-8")
    assert json.loads(written)["evaluator"] == versions.VERSION
    assert "scripts/" not in written
