"""The examples build cleanly, their scripts pass, and a leak planted in each is caught."""

import csv
import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from PIL import Image

import packager
from examples.generators.__main__ import GENERATORS
from examples.generators.curatebench_analysis import FROZEN, TABLES
from examples.generators.invented import EXAMPLES, Folder
from packager.core import layout
from packager.core.hashing import entry_of
from packager.manifest.checksums import read_manifest, seal
from tests.benchmark.bench import replace_in, run_script
from tests.support import digests, rules

OURS = ("registries", "release", ".packager")


class Built:
    """A copy of an example, and its bundle."""

    def __init__(self, name, folder):
        self.root, self.bundle = folder / "project", folder / "bundle"
        self.source = self.root / "examples" / name if name == "curatebench" else self.root
        shutil.copytree(EXAMPLES / name, self.source, ignore=shutil.ignore_patterns("release", ".packager"))
        if name == "curatebench":
            shutil.copytree(EXAMPLES.parent / "registries", self.root / "registries")
        self.report = packager.build(self.root, out=self.bundle, jobs=1)
        self.card = (self.bundle / "README.md").read_text("utf-8") if self.report.ok else ""

    def check_resealed(self, copy):
        """The gate's errors on a changed copy whose manifest was made to agree."""
        paths = sorted(digests(copy).keys() - {layout.MANIFEST, layout.CHECKSUMS})
        manifest = read_manifest(copy)
        seal(copy, manifest.name, manifest.version, [entry_of(path, (copy / path).read_bytes()) for path in paths])
        return packager.check(copy, project=self.root, jobs=1).errors


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    examples = {}

    def get(name):
        if name not in examples:
            examples[name] = Built(name, tmp_path_factory.mktemp(name))
        return examples[name]

    return get


def first_row(file):
    with file.open(encoding="utf-8") as stream:
        return next(csv.DictReader(stream)) if file.suffix == ".csv" else json.loads(stream.readline())


def other_pythons():
    """Each other Python from 3.9 on that pyenv holds."""
    versions = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")) / "versions"
    minors = {int(re.findall(r"\d+", file.parts[-3])[1]): file for file in versions.glob("3.*/bin/python")}
    return [file for minor, file in sorted(minors.items()) if minor >= 9 and minor != sys.version_info.minor]


@pytest.mark.parametrize("name", GENERATORS)
def test_the_committed_files_are_what_the_generator_makes(name, tmp_path):
    GENERATORS[name].generate(Folder(tmp_path))
    made = digests(tmp_path)
    committed = {path: digest for path, digest in digests(EXAMPLES / name).items() if path.split("/")[0] not in OURS}
    assert made.keys() == committed.keys()
    # A picture's bytes depend on the version of the library that drew it.
    assert [
        path for path in made if made[path] != committed[path] and not path.endswith((".png", ".jpg", ".pdf"))
    ] == []


@pytest.mark.parametrize("name", GENERATORS)
def test_it_builds_without_a_warning_and_says_that_it_is_invented(built, name):
    example = built(name)
    assert example.report.findings == ()
    assert "invented by a seeded generator" in example.card
    assert re.search(r"is not [\w-]+'s own release", example.card)


@pytest.mark.parametrize("name", GENERATORS)
def test_the_cards_commands_pass_and_change_nothing(built, name):
    example = built(name)
    before = digests(example.bundle)
    commands = [shlex.split(line) for line in re.findall(r"(?m)^python3 scripts/(.*)$", example.card)]
    assert len(commands) == (2 if name == "r2gen" else 5)
    for command in commands:
        code, output = run_script(example.bundle, *command)
        assert code == 0, output
    assert digests(example.bundle) == before


@pytest.mark.skipif(os.name == "nt", reason="under Wine, pyenv's interpreters are Linux programs")
def test_other_pythons_give_the_same_digits(built):
    if not other_pythons():
        pytest.skip("pyenv holds no other Python from 3.9 on.")
    for name, command in (
        ("curatebench", ["recompute_bootstrap.py"]),
        ("lunguage", ["check_claims.py"]),
        ("cxr-lt", ["score_contract.py", "toy/submission.csv", "toy/labels.csv", "--json"]),
    ):
        _, expected = run_script(built(name).bundle, *command)
        for python in other_pythons():
            assert run_script(built(name).bundle, *command, python=python) == (0, expected)


def test_a_reviewer_with_the_rows_gets_the_shipped_result(built):
    example = built("rexrank")
    files = [
        example.source / f"private/iu-xray/full_{part}" for part in ("generated.csv", "references.jsonl", "scores.csv")
    ]
    options = "--evaluation", "iu-xray-full", "--system", "dunlin", "--json"
    _, output = run_script(example.bundle, "score_contract.py", *files[:2], "--scores", files[2], *options)
    shipped = (example.bundle / "evaluation/results/results.csv").read_text("utf-8")
    metrics = json.loads(output)["metrics"]
    assert len(metrics) == 8
    for metric, entry in metrics.items():
        assert f"iu-xray-full,{metric},dunlin,{entry['value']:.6f}," in shipped


def plant_picture(source, target):
    with Image.open(min((source / "data/images").iterdir())) as picture:
        picture.resize((200, 200)).save(target.with_suffix(".jpg"), quality=85)


def plant_view(source, target):
    study = next(
        row for row in json.loads((source / "data/annotation.json").read_bytes())["val"] if row["source"] == "clinic"
    )
    with Image.open(source / "data/images" / study["image_path"][1]) as picture:
        picture.resize((200, 200)).save(target.with_suffix(".jpg"), quality=85)


def plant_cell(path, column):
    return lambda source, target: target.with_suffix(".md").write_text(
        f"A hard case: {first_row(source / path)[column]}\n"
    )


@pytest.mark.parametrize(
    ("name", "folder", "plant"),
    [
        ("curatebench", "analysis", plant_picture),
        ("cxr-lt", "docs", plant_cell("labels/train.csv", "subject_id")),
        ("rexrank", "leaderboard", plant_cell("private/rexgradient/full_references.jsonl", "report")),
        ("lunguage", "docs", plant_cell("private/reports.jsonl", "report")),
        ("r2gen", "results", plant_view),
    ],
    ids=GENERATORS,
)
def test_a_planted_leak_fails_the_gate(built, tmp_path, name, folder, plant):
    example = built(name)
    copy = shutil.copytree(example.bundle, tmp_path / "copy")
    plant(example.source, copy / folder / "planted")
    errors = example.check_resealed(copy)
    assert [item for item in errors if item.rule.startswith("restricted.") and f"{folder}/planted." in item.path], (
        errors
    )


def test_a_changed_number_is_named_even_after_resealing(built, tmp_path):
    example = built("curatebench")
    copy = shutil.copytree(example.bundle, tmp_path / "copy")
    table, taxonomy = f"{TABLES}/table1_main_results.csv", "analysis/failure_taxonomy_primary_residual.csv"
    replace_in(copy / table, first_row(copy / table)["token_f1"], "99.9")
    replace_in(copy / taxonomy, f",{first_row(copy / taxonomy)['rows']}\n", ",999\n")
    errors = example.check_resealed(copy)
    named = {(item.path, item.location) for item in errors if item.rule == "contract.mismatch"}
    assert named == {(table, "line 2, column token_f1"), (taxonomy, "line 2, column rows")}
    assert {item.match for item in errors if item.rule == "claim.mismatch"} == {"table-1", "residual"}
    code, output = run_script(copy, "check_claims.py")
    assert (code, "line 2, column token_f1 says 99.9" in output) == (1, True)


def test_a_zero_shot_class_in_the_training_labels_is_an_error(tmp_path):
    root = shutil.copytree(
        EXAMPLES / "cxr-lt", tmp_path / "copy", ignore=shutil.ignore_patterns("release", ".packager")
    )
    (root / "registries/contract.yaml").unlink()
    replace_in(root / "labels/train.csv", "Kyphosis", "Scoliosis")
    assert rules(packager.build(root, jobs=1).errors) == ["split.seen_label"]


def test_curatebench_ships_and_withholds_what_such_a_release_does(built):
    example = built("curatebench")
    shipped, source = digests(example.bundle), digests(example.source)
    assert {
        f"{FROZEN}/contract.json",
        f"{FROZEN}/suite_summary.json",
        f"{FROZEN}/frozen_5branch_readout_20260323.md",
        f"{TABLES}/table1_main_results.csv",
        f"{TABLES}/paired_differences.csv",
        f"{TABLES}/validation_summary.md",
        "analysis/failure_taxonomy_primary_residual.csv",
        "analysis/figure2_primary_residual_row_mass.csv",
        "analysis/correlations/branch_correlation_heatmap.png",
        "analysis/endpoint_diagnostics/simulated_audit_agreement.csv",
    } <= shipped.keys()
    assert sum(path.startswith("metadata/") for path in shipped) == 4
    for part in ("data/images/", "analysis/overlays/", "/rows/", "data/train/", "_predictions.jsonl", ".log"):
        assert [path for path in source.keys() - shipped.keys() if part in path], part
        assert [path for path in shipped if part in path and not path.startswith("examples/")] == []
    mixed = f"{FROZEN}/spot_check_rows.csv"
    assert first_row(example.source / mixed).keys() - first_row(example.bundle / mixed).keys() == {"image_path"}
    heatmap = "analysis/correlations/branch_correlation_heatmap.png"
    assert [b"Quillmark" in (root / heatmap).read_bytes() for root in (example.source, example.bundle)] == [True, False]
    configs = yaml.safe_load(example.card.split("---\n")[1])["configs"]
    assert [config["config_name"] for config in configs] == ["toy_targets", "toy_predictions"]
