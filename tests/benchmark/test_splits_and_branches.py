import json

import pytest

from packager.findings import Severity
from tests.benchmark.bench import TARGETS, TRAINING, jsonl, split
from tests.support import rules

SHARED = {"recipe": {"rate": 0.0001, "rank": 8}, "prompt": "short"}


@pytest.fixture
def bench(bench):
    (bench.root / "registries/contract.yaml").unlink()
    return bench


def with_test_split(bench, **keys):
    bench.edit("splits", splits=[split("train", "train"), split("test", "held-out", **keys)])


def test_rows_are_counted_before_filtering_and_withheld_files_go_by_their_asset(bench):
    sources = ["Survey", "survey ", "open", "survey"]
    bench.write("data/mixed.csv", "ID;Beach;Source\n" + "".join(f"m{n};bay;{s}\n" for n, s in enumerate(sources)))
    with_test_split(
        bench, files=["data/mixed.*", "private/test.jsonl"], sources=["survey", "open"], source_column="source"
    )
    bench.describe()
    assert bench.shipped("suite_summary.json")["splits"][1] == {
        "id": "test",
        "role": "held-out",
        "rows": 16,
        "groups": 7,
        "sources": [{"id": "survey", "rows": 15}, {"id": "open", "rows": 1}],
    }
    registry = bench.shipped("metadata/eval_split_registry.json")
    public = registry["splits"][1]
    assert (public["files"], public["rows_not_shipped"]) == ([{"path": "data/mixed.csv", "rows": 4}], 12)
    assert (public["withheld_under"], public["access"]) == (["survey"], bench.load().assets[0].access)
    assert "private" not in json.dumps(registry)


@pytest.mark.parametrize(
    ("row", "rule"),
    [
        ({"id": " Q-03", "beach": "cove-9"}, "split.shared_id"),
        ({"id": "t-9", "beach": "SHORE-2"}, "split.shared_group"),
        ({"id": 7.0, "beach": "cove-9"}, "split.shared_id"),
        ({"id": "7.00", "beach": "cove-9"}, "split.shared_id"),
        ({"id": "\ufeffq-03", "beach": "cove-9"}, "split.shared_id"),
        ({"id": "t-9", "beach": ""}, "split.missing_value"),
        ({"id": "t-9", "beach": "NaN"}, "split.missing_value"),
        ({"id": ["q-03"], "beach": "cove-9"}, "split.missing_value"),
    ],
)
def test_training_and_held_out_rows_must_be_seen_to_be_apart(bench, row, rule):
    bench.write("private/test.jsonl", jsonl([*TARGETS, {"id": "007", "beach": "shore-0"}]))
    assert bench.faults() == []
    bench.write("private/train.jsonl", jsonl([*TRAINING, row]))
    (fault,) = bench.faults()
    assert (fault.rule, fault.severity) == (rule, Severity.ERROR)
    assert (fault.path, fault.location) == ("private/train.jsonl", "row 5")


@pytest.mark.parametrize(
    ("trained", "tested", "severities"),
    [
        ("p10000032", 10000032, [Severity.ERROR]),
        ("10000032", "Patient_010000032", [Severity.ERROR]),
        ("p32", "32", [Severity.WARNING]),
        ("p10000032", "s10000032", []),
    ],
)
def test_a_prefix_does_not_hide_an_overlap(bench, trained, tested, severities):
    bench.write("private/train.jsonl", jsonl([*TRAINING, {"id": "t-9", "beach": trained}]))
    bench.write("private/test.jsonl", jsonl([*TARGETS, {"id": "q-99", "beach": tested}]))
    assert [item.severity for item in bench.faults() if item.rule == "split.shared_group"] == severities


def test_splits_may_lie_in_one_document(bench):
    bench.write("private/all.json", json.dumps({"train": [*TRAINING, TARGETS[0]], "test": TARGETS}))
    splits = [split(name, role, files="private/all.json") for name, role in (("train", "train"), ("test", "held-out"))]
    bench.edit("splits", splits=splits)
    assert {item.remedy for item in bench.faults()} == {"A split can say under `records` where its rows lie."}
    bench.edit("splits", splits=[entry | {"records": [f"$.{entry['id']}"]} for entry in splits])
    assert rules(bench.faults()) == ["split.shared_group", "split.shared_id"]


@pytest.mark.parametrize(("role", "severities"), [("held-out", set()), ("validation", {Severity.WARNING})])
def test_other_overlaps_are_no_errors(bench, role, severities):
    bench.edit("splits", splits=[split("test", "held-out"), split("again", role, files="private/test.jsonl")])
    assert {item.severity for item in bench.faults()} == severities


@pytest.mark.parametrize(
    ("keys", "rule", "words"),
    [
        ({"sources": ["surveys"], "source_column": "source"}, "split.source", "Did you mean `surveys`?"),
        ({"sources": ["survey", "open"], "source_column": "source"}, "split.unmatched", "`open`"),
        ({"group_column": "beaches"}, "split.missing_value", "Did you mean `beach`?"),
        ({"unseen_labels": ["Flint"]}, "split.unmatched", "`Flint`"),
        ({"files": "private/tset*.jsonl"}, "contract.input_absent", "names no file"),
        ({"files": "docs/method.md"}, "contract.unscorable", "no table"),
    ],
)
def test_a_name_that_matches_nothing_is_an_error(bench, keys, rule, words):
    with_test_split(bench, **keys)
    (fault,) = bench.faults()
    assert (fault.rule, words in fault.message) == (rule, True)


@pytest.mark.parametrize(
    ("column", "absent", "present"),
    [
        ("", {"flint": 0}, {"flint": 1}),
        ("", {}, {"FLINT": -1.0}),
        ("tags", {"tags": ["flintstone"]}, {"tags": ["chalk", "flint"]}),
        ("tags", {"tags": ""}, {"tags": "chalk|Flint"}),
        ("tags", {"tags": "chalk"}, {"tags": "chalk, flint"}),
    ],
)
def test_a_zero_shot_class_must_not_occur_in_training(bench, column, absent, present):
    bench.edit("splits", label_column=column or None)
    with_test_split(bench, unseen_labels=["Flint"])
    bench.write("private/test.jsonl", jsonl(row | present for row in TARGETS))
    bench.write("private/train.jsonl", jsonl(row | absent for row in TRAINING))
    assert bench.faults() == []
    bench.write("private/train.jsonl", jsonl([TRAINING[0] | absent, TRAINING[1] | present]))
    assert [(item.rule, item.location) for item in bench.faults()] == [("split.seen_label", "row 2")]


def with_branches(bench, settings=None, runs=(), **keys):
    branches = [{"id": name, "settings": {"policy": name}, "split": "train"} for name in ("plain", "tuned")]
    branches[1]["settings"] |= settings or {}
    for branch, (ending, text) in zip(branches, runs, strict=False):
        branch["config"] = f"runs/{branch['id']}.{ending}"
        bench.write(branch["config"], text)
    bench.edit("branches", variable="policy", shared=SHARED, branches=branches, **keys)
    return bench.faults()


@pytest.mark.parametrize("settings", [{}, {"rows": 40}, {"recipe": {"rank": 8.0}}, {"recipe.rate": "1e-4"}])
def test_a_branch_may_have_settings_of_its_own_and_repeat_shared_ones(bench, settings):
    assert with_branches(bench, settings) == []
    assert bench.shipped("metadata/branch_registry.json")["shared"] == SHARED


@pytest.mark.parametrize(
    "settings", [{"prompt": "long"}, {"recipe": {"rank": 16}}, {"recipe.warmup": 5}, {"recipe": "other"}]
)
def test_a_branch_that_differs_in_a_shared_setting_is_an_error(bench, settings):
    (fault,) = with_branches(bench, settings)
    assert (fault.rule, "`tuned`" in fault.message) == ("branch.shared_setting", True)


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        (("yaml", "optim: {rate: 1e-4, rank: 8, warmup: 5}\nprompt: short\nout: b"), []),
        (("toml", 'prompt = "short"\n[optim]\nrate = 1e-4\nrank = 8\nwarmup = 5'), []),
        (("yaml", "optim: {rate: 2e-4, rank: 8, warmup: 5}\nprompt: short"), ["branch.shared_setting"]),
        (("yaml", "optim: {rate: 1e-4, rank: 8, warmup: 9}\nprompt: short"), ["branch.shared_setting"]),
        (("yaml", "optim: {rate: 1e-4, rank: 8, warmup: 5}"), ["branch.config"]),
        (("yaml", "optim: {rate: 1e-4, rank: 8, warmup: 5}\nprompt: short\npolicy: plain"), ["branch.config"]),
        (("yaml", "x: !!python/object:argparse.Namespace {}"), ["branch.config"]),
        (("json", "[1"), ["branch.config"]),
    ],
)
def test_each_runs_own_configuration_is_held_against_the_registry(bench, run, expected):
    first = "json", json.dumps({"optim": SHARED["recipe"] | {"warmup": 5}, "prompt": "short", "out": "a"})
    assert rules(with_branches(bench, runs=[first, run], config_keys={"recipe": "optim"})) == expected
    assert "runs/" not in (bench.bundle / "metadata/branch_registry.json").read_text()


def test_an_earlier_bundle_is_no_input(bench):
    bench.write("data/open.jsonl", jsonl(TARGETS))
    with_test_split(bench, files="**/open.jsonl")
    assert bench.faults() == []
    assert bench.shipped("suite_summary.json")["splits"][1]["rows"] == 12


def test_a_setting_that_is_a_withheld_path_ships_as_its_asset(bench):
    assert with_branches(bench, {"pool": ["./private/pool-7.jsonl", "docs/method.md"]}) == []
    settings = bench.shipped("metadata/branch_registry.json")["branches"][1]["settings"]
    assert settings["pool"] == ["withheld with the asset survey", "docs/method.md"]
