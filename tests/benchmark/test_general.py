"""The metrics of general benchmarks against their references, and numbers that a normalisation merges."""

import json
import math
import random
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer
from scipy import stats
from sklearn import metrics as reference

from packager.benchmark.scripts import contract_bootstrap
from packager.benchmark.scripts import contract_metrics as ours
from packager.findings import UsageError
from tests.benchmark.bench import jsonl, replace_in, run_script
from tests.support import rules

REFERENCES = {
    "mae": reference.mean_absolute_error,
    "rmse": reference.root_mean_squared_error,
    "pearson": lambda true, given: stats.pearsonr(true, given).statistic,
    "spearman": lambda true, given: stats.spearmanr(true, given).statistic,
}


@pytest.mark.parametrize("kind", REFERENCES)
def test_pair_metrics_are_those_of_scipy_and_scikit_learn(kind):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        scale, shift = 10.0 ** rng.integers(-9, 9), rng.choice([0, 1e5])
        true = rng.normal(size=30).round(1)
        true, given = (true + shift) * scale, ((true + rng.normal(size=30)).round(1) + shift) * scale
        weights = rng.integers(0, 4, 30)
        value = ours.PAIR_METRICS[kind](ours.Pairs(np.stack([true, given], 1).tolist()), weights.tolist())
        assert value == pytest.approx(REFERENCES[kind](true.repeat(weights), given.repeat(weights)), rel=1e-8, abs=0)


def test_a_correlation_with_a_constant_is_undefined():
    pairs = ours.Pairs([(1, 0.1), (2, 0.1), (), (3, 0.1), (4, 5)])
    assert pairs.pearson([1, 1, 1, 1, 0]) is pairs.spearman([1, 1, 1, 1, 0]) is None


def test_rouge_l_is_that_of_rouge_score():
    rng, scorer = random.Random(1), RougeScorer(["rougeL"])
    words = ["The", "the", "grey", "flint,", "3.6", "-10", "café", "it's", "...", "\n", "wet_sand"]
    for _ in range(300):
        text, *accepted = (" ".join(rng.choices(words, k=rng.choice([0, 1, 5, 70]))) for _ in range(3))
        wanted = scorer.score_multi(accepted, text)["rougeL"].fmeasure
        assert ours.rouge_l({"normalize": "alphanumeric"}, text, accepted) == (pytest.approx(wanted), 1)


def test_pass_at_k_is_the_share_of_all_draws_that_hold_a_pass():
    for samples in range(1, 9):
        for passed in range(samples + 1):
            outcomes = [True] * passed + [False] * (samples - passed)
            for k in range(1, samples + 1):
                hits = [any(drawn) for drawn in combinations(outcomes, k)]
                assert ours.pass_at_k({"k": k}, outcomes) == (sum(hits) / len(hits), 1)


def test_the_tolerance_is_that_of_numpy_and_holds_at_its_edge():
    rng = random.Random(2)
    for name, keyword in (("tolerance", "atol"), ("relative_tolerance", "rtol")):
        parameters = {"tolerance": 0, "relative_tolerance": 0, name: 0.1}
        for _ in range(200):
            true = rng.uniform(-3, 3)
            given = true + rng.uniform(-0.3, 0.3)
            wanted = np.isclose(given, true, **{"atol": 0, "rtol": 0, keyword: 0.1})
            assert ours.numeric_match(parameters, Fraction(given), [Fraction(true)])[0] == wanted
        assert ours.numeric_match(parameters, ours.numeric_value("1.1"), [Fraction(1)])[0]


def test_a_text_is_one_number_or_none():
    numbers = {
        "65,960": 65960, " $65,960.00. ": 65960, "-$5": -5, "$-5": -5, "\u221210": -10, "**18**": 18, ".5": "1/2",
        "3/4": "3/4", r"$\frac{3}{4}$": "3/4", "1{,}000": 1000, "1E-07": "1/10000000", "12%": 12, "18 hen eggs": 18,
        "9007199254740993": 2**53 + 1,
    }  # fmt: skip
    assert {text: ours.numeric_value(text) for text in numbers} == {t: Fraction(n) for t, n in numbers.items()}
    others = [
        "",
        "3,6",
        "1,23,456",
        "7 or 8",
        "2 million",
        "2x",
        "1/0",
        "1 1/2",
        "1.2.3",
        "1e999999",
        "9" * 5000,
        "nan",
    ]
    assert [text for text in others if ours.numeric_value(text) is not None] == []


def test_a_choice_is_named_by_its_label_alone():
    named = {
        "B": 1,
        "(b)": 1,
        "**B**": 1,
        "B. Jet": 1,
        "b) jet": 1,
        "A pebble": None,
        "(A) or (B).": None,
        "A. and B": None,
        "Basalt": None,
        "1": None,
        "E": None,
    }
    assert {text: ours.chosen({"choices": "ABCD"}, text) for text in named} == named
    assert ours.chosen({"choices": "ABCD", "first_index": 1}, "1") == 0


def test_the_answer_normalisation_keeps_numbers_apart_and_is_otherwise_squads():
    def same(first, second):
        return ours.tokens(first, "answer") == ours.tokens(second, "answer")

    apart = ["10", "-10", "1.0", "100", "0.10", "1/0", "1-0", "1:0", "1,0", "-1.0", "1e-5", "1e5", "0", "1,000.5"]
    assert [pair for pair in combinations(apart, 2) if same(*pair)] == []
    assert same("65,960", "$65960.") and same("3.60 cm", "3.6 CM") and same(".5", "0.5") and same("-$5", "\u22125")
    for text in ("The COVID-19 ward, bed 7.", "it's a T2-weighted scan", "No.5 (left)", "100"):
        assert ours.tokens(text, "answer") == ours.tokens(text, "squad")


def scored(bench, targets, predictions, fields, *metrics, **keys):
    """One system on rows of one field each."""
    bench.write("private/gold.jsonl", jsonl({"id": n, "x": value} for n, value in enumerate(targets)))
    rows = [row if isinstance(row, dict) else {"id": n, "x": row} for n, row in enumerate(predictions)]
    bench.write("private/mine.jsonl", jsonl(rows))
    bench.edit(
        "contract",
        prediction={"x": {"type": fields}},
        target=None if fields == "outcomes" else {"x": {"type": fields}},
        metrics=[{"id": f"m{n}", **metric} for n, metric in enumerate(metrics)],
        primary="m0",
        systems=["mine"],
        evaluations=[{"id": "main", "targets": "private/gold.jsonl", "predictions": "private/mine.jsonl"}],
        **keys,
    )


def reviewers_result(bench, *flags):
    files = [bench.root / f"private/{name}.jsonl" for name in ("mine", "gold")]
    return run_script(bench.bundle, "score_contract.py", *files, *flags)[1]


def test_replicates_are_the_references_values_on_the_drawn_rows(bench):
    rows = np.array(sorted(np.random.default_rng(3).normal(size=(25, 2)).round(1).tolist()))
    metrics = [{"kind": kind} for kind in REFERENCES]
    scored(bench, rows[:, 0].tolist(), rows[:, 1].tolist(), "number", *metrics, missing="error", malformed="error")
    assert bench.faults() == []
    contract = bench.shipped("eval/contract.json")
    assert [metric["higher_is_better"] for metric in contract["metrics"]] == [False, False, True, True]
    draws = list(contract_bootstrap.picks(len(rows), contract["bootstrap"]))[:20]
    results = bench.shipped(contract["files"]["bootstrap_inputs"])["results"]
    for result, function in zip(results, REFERENCES.values(), strict=True):
        assert result["replicates"][0][:20] == pytest.approx([function(*rows[picked].T) for picked in draws])
    assert run_script(bench.bundle, "recompute_bootstrap.py")[0] == 0


def test_outcomes_may_have_a_row_for_each_sample(bench):
    samples = [{"id": task, "x": passed} for passed in (True, False, False) for task in (0, 1)]
    scored(
        bench, [0, 0, 0], [*samples, {"id": 2, "x": [0, 0]}], "outcomes", {"kind": "pass_at_k", "parameters": {"k": 2}}
    )
    assert bench.faults() == []
    assert math.isclose(json.loads(reviewers_result(bench, "--json"))["metrics"]["m0"]["value"], 4 / 9)


def test_an_answer_that_is_not_found_is_wrong_even_where_malformed_ones_are_left_out(bench):
    metric = {"kind": "numeric_match", "parameters": {"extract": "A: (.*)"}}
    scored(bench, ["1", "2"], ["A: 1", "I cannot say."], "text", metric, malformed="skip")
    assert bench.faults() == []
    assert "0.500000  (primary; 1 without an answer" in reviewers_result(bench)


@pytest.mark.parametrize(
    ("targets", "predictions", "metric"),
    [
        (["1", "2"], ["1", "2"], {"kind": "numeric_match", "parameters": {"extract": "#### (.*)"}}),
        (["1", "two"], ["1", "2"], {"kind": "numeric_match"}),
        ([1, 2], ["A", "B"], {"kind": "multiple_choice"}),
        (["石", "砂"], ["石", "砂"], {"kind": "rouge_l"}),
    ],
    ids=range(4),
)
def test_a_metric_that_cannot_read_the_rows_gives_no_score(bench, targets, predictions, metric):
    scored(bench, targets, predictions, "text", metric)
    assert rules(bench.describe().findings) == ["contract.unscorable"]


@pytest.mark.parametrize(
    ("fields", "metric"),
    [
        ("text", {"kind": "exact_match", "parameters": {"extract": "(a"}}),
        ("text", {"kind": "exact_match", "parameters": {"extract": r"\d++"}}),
        ("number", {"kind": "mae"}),
    ],
)
def test_a_metric_that_a_reviewer_could_not_score_is_refused(bench, fields, metric):
    scored(bench, [1, 2], [1, 2], fields, metric)
    with pytest.raises(UsageError):
        bench.load()


@pytest.mark.parametrize("kind", ["exact_match", "token_f1"])
def test_an_old_lock_scores_as_it_did_and_is_warned_of(bench, kind):
    rows = ["-10", "3.6", "65,960", "7"], ["10", "36", "65960", "8"]
    scored(bench, *rows, "text", {"kind": kind})
    assert bench.freeze().findings == () and bench.faults() == []
    assert "m0  0.250000" in reviewers_result(bench)
    replace_in(bench.root / "registries/contract.lock", '"evaluator": 2', '"evaluator": 1')
    assert rules(bench.freeze().findings) == ["contract.merged_numbers"]
    (warning,) = bench.faults()
    assert warning.severity == "warning" and "2 predictions" in warning.message
    said = reviewers_result(bench)
    assert "m0  0.750000" in said and "WARNING" in said


@pytest.mark.parametrize(("targets", "warned"), [(["-10", "10"], True), (["1,000", "1000"], False)])
def test_targets_that_cannot_be_told_apart_are_warned_of(bench, targets, warned):
    scored(bench, targets, ["1", "1"], "text", {"kind": "exact_match", "parameters": {"normalize": "squad"}})
    assert rules(bench.faults()) == ["contract.merged_numbers"] * warned
