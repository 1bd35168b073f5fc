"""After `packager freeze`, any difference in the registries, the inputs or the bundle is named."""

import json
import shutil

import pytest

from packager.benchmark.contract import sealed
from packager.findings import Severity, UsageError
from tests.benchmark.bench import CONTRACT, TARGETS, TRAINING, jsonl, predictions, replace_in, run_script
from tests.support import rules

# The file, its change, and the words by which the gate names it.
TAMPERINGS = [
    ("eval/results/results.csv", "0.833333", "0.933333", "line 3, column estimate"),
    ("eval/results/paired_differences.csv", "0.416667", "0.516667", "line 2, column estimate"),
    ("eval/results/bootstrap_inputs.json", '"count": 2', '"count": 1', "results[0].outcomes[0].count"),
    ("eval/contract.json", '"seed": 5', '"seed": 6', "bootstrap.seed"),
    ("scripts/contract_metrics.py", "return 2 * both", "return 3 * both", "line "),
    ("eval/suite_summary.json", '"groups": 6', '"groups": 7', "splits[1].groups"),
    ("metadata/eval_split_registry.json", '"rows": 12', '"rows": 13', "splits[1].rows"),
    ("data/counts.csv", "30", "31", "line 3, column pebbles"),
    ("README.md", "0.833", "0.933", ""),
    ("README_REVIEW.md", "200 draws", "2,000 draws", ""),
]


@pytest.fixture
def frozen(bench):
    bench.edit("contract", inputs=["data/"])
    assert bench.freeze().ok
    bench.describe()
    return bench


def errors(findings):
    return [item for item in findings if item.severity is Severity.ERROR]


def test_a_contract_that_was_never_frozen_is_a_warning_and_is_still_checked(bench):
    bench.describe()
    assert [(item.rule, item.severity) for item in bench.check()] == [("contract.not_frozen", Severity.WARNING)]
    replace_in(bench.bundle / "eval/results/results.csv", "0.833333", "0.9")
    assert rules(errors(bench.check())) == ["contract.mismatch"]


def test_freezing_changes_no_shipped_byte_and_nothing_names_a_private_file(bench):
    before = bench.describe()
    bench.freeze()
    assert bench.describe() == before
    assert bench.check() == []
    shipped = "".join([before.card, before.review, *(file.data.decode() for file in before.files)])
    lock = json.loads((bench.root / "registries/contract.lock").read_bytes())
    assert len(lock["inputs"]) == 4
    assert not [word for word in (*lock["inputs"], *lock["inputs"].values(), "q-0", "shore-") if word in shipped]


@pytest.mark.parametrize(("path", "old", "new", "location"), TAMPERINGS, ids=[entry[0] for entry in TAMPERINGS])
def test_one_changed_number_fails_the_gate_with_the_data_and_without(frozen, path, old, new, location):
    replace_in(frozen.bundle / path, old, new)
    (fault,) = frozen.check()
    assert (fault.rule, fault.path, fault.location.startswith(location)) == ("contract.mismatch", path, True)
    shutil.rmtree(frozen.root / "private")
    assert [item.path for item in errors(frozen.check(without_data=True))] == [path]


@pytest.mark.parametrize(("path", "old", "new"), [entry[:3] for entry in TAMPERINGS[:5]])
def test_the_reviewers_script_names_it_too(frozen, path, old, new):
    replace_in(frozen.bundle / path, old, new)
    code, output = run_script(frozen.bundle, "recompute_bootstrap.py")
    assert (code, path in output) == (1, True)
    assert not path.endswith(".csv") or f"`estimate` is {new}, but recomputes as {old}" in output


@pytest.mark.parametrize("change", [lambda rows: rows[:-1], lambda rows: [*rows, rows[-1]]], ids=["fewer", "more"])
def test_the_script_notices_a_row_too_few_or_too_many(frozen, change):
    file = frozen.bundle / "eval/results/results.csv"
    file.write_bytes(b"".join(change(file.read_bytes().splitlines(keepends=True))))
    assert run_script(frozen.bundle, "recompute_bootstrap.py")[0] == 1


def test_a_changed_contract_with_a_fresh_digest_is_still_noticed(frozen):
    frozen.write(
        frozen.bundle / "eval/contract.json",
        json.dumps(sealed(frozen.shipped("eval/contract.json") | {"missing": "skip"})),
    )
    assert "is not the contract under which" in run_script(frozen.bundle, "recompute_bootstrap.py")[1]
    assert [item.location for item in frozen.check()] == ["missing"]


def test_a_file_taken_out_of_the_bundle_is_named(frozen):
    for path in ("eval/results/results.csv", "data/counts.csv"):
        (frozen.bundle / path).unlink()
    assert {item.path for item in frozen.check()} == {"eval/results/results.csv", "data/counts.csv"}


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda b: b.edit("contract", bootstrap=CONTRACT["bootstrap"] | {"seed": 6}), "`bootstrap.seed`"),
        (lambda b: b.edit("contract", primary="overlap"), "`primary`"),
        (lambda b: replace_in(b.root / "registries/contract.yaml", "token_f1", "bleu2"), "`metrics.overlap`"),
        (lambda b: b.write("private/plain.jsonl", jsonl(predictions("tuned"))), "private/plain.jsonl"),
        (lambda b: b.write("private/train.jsonl", jsonl(TRAINING[1:])), "private/train.jsonl"),
        (lambda b: b.write("data/more.csv", "a\n1\n"), "data/more.csv"),
        (lambda b: b.edit("contract", inputs=None), "data/counts.csv"),
        (lambda b: b.edit("splits", group_column="answer"), "eval/suite_summary.json"),
        (lambda b: replace_in(b.root / "registries/contract.lock", '"evaluator": ', '"evaluator": 9'), "version 9"),
    ],
)
def test_a_change_after_freezing_fails_until_it_is_frozen_again(frozen, change, named):
    change(frozen)
    faults = frozen.faults()
    assert rules(faults) == ["contract.changed"]
    assert any(named in item.path + item.message for item in faults)
    assert frozen.freeze().ok
    assert frozen.faults() == []


def test_freezing_again_says_whether_the_results_changed(frozen):
    frozen.edit("contract", description="Name the stone.")
    assert frozen.freeze().notes[-1] == "The results are as they were."
    frozen.write("private/plain.jsonl", jsonl(predictions("tuned")))
    assert frozen.freeze().notes[-1] == "The results changed."


def test_absent_data_is_an_error_unless_the_call_allows_it(frozen):
    shutil.rmtree(frozen.root / "private")
    assert rules(errors(frozen.check())) == ["contract.input_absent"]
    assert [(f.rule, f.severity) for f in frozen.check(without_data=True)] == [
        ("contract.without_data", Severity.WARNING)
    ]
    assert not frozen.freeze().ok


def test_one_file_gone_from_a_frozen_folder_is_noticed(frozen):
    extra = frozen.write("data/more.csv", "a\n1\n")
    frozen.freeze()
    frozen.describe()
    extra.unlink()
    assert [(item.rule, item.path) for item in frozen.check()] == [("contract.input_absent", "data/more.csv")]


def test_an_input_that_staging_repairs_is_frozen_in_the_source_only(frozen):
    frozen.edit("identity", replacements=[{"find": "north", "replace": "a beach"}])
    frozen.freeze()
    replace_in(frozen.bundle / "data/counts.csv", "north", "a beach")
    assert frozen.check() == []


def test_a_benchmark_with_an_error_is_frozen_only_under_a_waiver(bench):
    bench.write("private/train.jsonl", jsonl([TARGETS[0] | {"beach": "cove"}]))
    assert rules(bench.freeze().errors) == ["split.shared_id"]
    assert not (bench.root / "registries/contract.lock").exists()
    bench.edit("policy", waivers=[{"rule": "split.shared_id", "path": "private/train.jsonl", "reason": "Two sources."}])
    assert bench.freeze().ok


def test_a_damaged_lock_is_refused(frozen):
    frozen.write("registries/contract.lock", "<<<<<<< ours\n")
    with pytest.raises(UsageError, match="lock is damaged"):
        frozen.check()


def test_results_kept_from_the_freeze_are_used_only_if_they_are_the_frozen_ones(frozen):
    replace_in(frozen.root / ".packager/frozen_results.json", '"count": 2', '"count": 1')
    assert frozen.faults() == []


def test_the_authors_own_card_need_not_hold_our_figures(frozen):
    frozen.write(frozen.bundle / "README.md", "# Pebbles\n")
    assert rules(frozen.check()) == ["contract.mismatch"]
    frozen.write("README.md", "# Pebbles\n")
    frozen.edit("policy", include=["data/", "docs/", "README.md"])
    assert frozen.check() == []


def test_giving_a_frozen_file_another_part_is_a_change(frozen):
    def evaluations(*files):
        main = CONTRACT["evaluations"][0] | {"systems": ["ours"]}
        return [main | {"id": f"e{n}", "predictions": f"private/{file}.jsonl"} for n, file in enumerate(files)]

    frozen.edit("contract", evaluations=evaluations("plain", "tuned"))
    frozen.freeze()
    frozen.edit("contract", evaluations=evaluations("tuned", "plain"))
    assert rules(frozen.faults()) == ["contract.changed"]


def test_targets_without_a_split_go_by_their_asset(bench):
    bench.edit("contract", evaluations=[CONTRACT["evaluations"][0] | {"split": "", "targets": "private/test.jsonl"}])
    assert bench.faults() == []
    assert bench.shipped("eval/contract.json")["evaluations"][0]["assets"] == ["survey"]
