"""Each metric against scikit-learn or nltk, on seeded inputs with ties and empty classes."""

import random
import warnings
from collections import Counter
from itertools import product

import numpy as np
import pytest
from nltk.translate.bleu_score import sentence_bleu
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve
from sklearn.preprocessing import MultiLabelBinarizer

from packager.benchmark.arrays import ArrayScores
from packager.benchmark.scripts import contract_metrics as ours
from packager.registry.metrics import KINDS, Metric

SEEDS = range(25)
WORDS = ["left", "right", "small", "effusion", "clear", "lung", "no"]


def words(rng, least=0):
    return rng.choices(WORDS, k=rng.randint(least, 8))


def one_class(seed):
    """Labels, scores in tenths so that many tie, and the weights of a resample."""
    rng = np.random.default_rng(seed)
    labels = rng.random(40) < 0.3
    labels[:2] = True, False
    weights = rng.integers(0, 4, 40)
    weights[:2] = 1
    return labels, np.clip(rng.normal(0.4 + 0.2 * labels, 0.3), 0, 1).round(1), weights


def class_scores(labels, scores, **parameters):
    return ours.ClassScores(zip(range(len(labels)), map(bool, labels), map(float, scores), strict=True), parameters)


def test_every_kind_that_a_contract_can_name_is_implemented():
    named = set(Metric.__annotations__["kind"].__origin__.__args__)
    assert named == set(KINDS) == {*ours.ROW_METRICS, *ours.CLASS_METRICS, *ours.PAIR_METRICS}


@pytest.mark.parametrize("seed", SEEDS)
def test_class_metrics_are_those_of_scikit_learn(seed):
    labels, scores, weights = one_class(seed)
    column, times = class_scores(labels, scores, threshold=0.5, bins=5), weights.tolist()
    labels, scores = labels.repeat(weights), scores.repeat(weights)
    assert column.average_precision(times) == pytest.approx(reference.average_precision_score(labels, scores))
    assert column.auroc(times) == pytest.approx(reference.roc_auc_score(labels, scores))
    assert column.f1(times) == pytest.approx(reference.f1_score(labels, scores >= 0.5))
    shares, means = calibration_curve(labels, scores, n_bins=5)
    sizes = np.bincount(np.searchsorted([0.2, 0.4, 0.6, 0.8], scores))
    assert column.calibration_error(times) == pytest.approx(np.average(abs(shares - means), weights=sizes[sizes > 0]))


@pytest.mark.parametrize(
    ("empty_class", "zero_division"), [("skip", np.nan), ("zero", 0)], ids=["left out", "counted as 0"]
)
def test_an_empty_class_counts_in_the_macro_average_as_the_contract_says(empty_class, zero_division):
    labels = np.array([[1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 0]])
    scores = np.array([[0.9, 0.6, 0.1], [0.6, 0.6, 0.2], [0.6, 0.3, 0.2], [0.1, 0.3, 0.4]])
    columns = [class_scores(labels[:, n], scores[:, n], threshold=0.5) for n in range(3)]

    def macro(kind):
        return ours.macro([ours.CLASS_METRICS[kind](c, [1] * 4) for c in columns], {"empty_class": empty_class})

    kept = slice(2 if empty_class == "skip" else 3)
    with warnings.catch_warnings(action="ignore"):
        assert macro("average_precision") == pytest.approx(
            reference.average_precision_score(labels[:, kept], scores[:, kept])
        )
        areas = np.nan_to_num(reference.roc_auc_score(labels, scores, average=None))
    assert macro("auroc") == pytest.approx(areas[kept].mean())
    wanted = reference.f1_score(labels, scores >= 0.5, average="macro", zero_division=zero_division)
    assert macro("f1") == pytest.approx(wanted)


def test_a_class_without_negatives_has_a_precision_and_no_auroc():
    column = class_scores([1, 1], [0.2, 0.7])
    assert (column.average_precision([1, 1]), column.auroc([1, 1])) == (1.0, None)


@pytest.mark.parametrize("seed", SEEDS)
def test_bleu2_is_that_of_nltk(seed):
    rng = random.Random(seed)
    for _ in range(20):
        report, references = words(rng), [words(rng, 1) for _ in range(rng.randint(1, 3))]
        with warnings.catch_warnings(action="ignore"):
            wanted = sentence_bleu(references, report, weights=(0.5, 0.5))
        score, _ = ours.bleu2({"normalize": "words"}, " ".join(report), [" ".join(text) for text in references])
        assert score == pytest.approx(wanted, abs=1e-12)


def set_f1_of_scikit_learn(wanted, given, average):
    binary = MultiLabelBinarizer().fit([*wanted, *given, ["two", "spare"]])
    return reference.f1_score(binary.transform(wanted), binary.transform(given), average=average, zero_division=1)


@pytest.mark.parametrize("seed", SEEDS)
def test_token_f1_and_exact_match_are_those_of_scikit_learn(seed):
    rng = random.Random(seed)
    pairs = [(words(rng)[:3], words(rng)[:3]) for _ in range(30)]
    wanted, given = ([" ".join(pair[side]) for pair in pairs] for side in (0, 1))

    def mean(metric):
        return np.mean([metric({"normalize": "squad"}, g, [w])[0] for g, w in zip(given, wanted, strict=True)])

    def bag(text):
        return [f"{word} {n}" for word, count in Counter(text.split()).items() for n in range(count)]

    assert mean(ours.exact_match) == pytest.approx(reference.accuracy_score(wanted, given))
    bags = [list(map(bag, texts)) for texts in (wanted, given)]
    assert mean(ours.token_f1) == pytest.approx(set_f1_of_scikit_learn(*bags, "samples"))


@pytest.mark.parametrize(
    ("normalize", "expected"),
    [
        ("squad", ["leftsided", "effusion", "theory"]),
        ("words", ["the", "left", "-", "sided", "effusion", ",", "a", "theory", "."]),
        ("none", ["The", "left-sided", "effusion,", "a", "theory."]),
    ],
)
def test_normalisation(normalize, expected):
    assert ours.tokens("The left-sided\n effusion, a theory.", normalize) == expected


def test_the_best_accepted_answer_counts():
    assert ours.exact_match({"normalize": "squad"}, "Flint.", ["chalk", "the flint"]) == (1, 1)
    assert ours.token_f1({"normalize": "squad"}, "grey flint", ["chalk", "flint"]) == (2 / 3, 1)


@pytest.mark.parametrize("seed", SEEDS)
def test_box_iou_is_the_jaccard_score_of_the_pixels(seed):
    rng = np.random.default_rng(seed)
    boxes = [np.sort(rng.integers(0, 8, (2, 2)), axis=0).ravel().tolist() for _ in range(2)]
    masks = [[box[0] <= x < box[2] and box[1] <= y < box[3] for x, y in product(range(8), repeat=2)] for box in boxes]
    assert ours.box_iou({}, *boxes)[0] == pytest.approx(reference.jaccard_score(*masks, zero_division=0))


@pytest.mark.parametrize(
    ("answer", "box", "wanted", "right"),
    [
        ("flint", [0, 0, 0.3, 0.1], [0, 0, 0.6, 0.1], True),
        ("flint", [0, 0, 29, 10], [0, 0, 60, 10], False),
        ("chalk", [0, 0, 60, 10], [0, 0, 60, 10], False),
        ("flint", None, [0, 0, 60, 10], False),
        ("flint", None, None, True),
    ],
)
def test_grounded_accuracy_needs_the_answer_and_the_box(answer, box, wanted, right):
    assert ours.grounded_accuracy({"normalize": "squad", "threshold": 0.5}, answer, box, ["flint"], wanted) == (
        right,
        1,
    )


@pytest.mark.parametrize(("seed", "average"), list(product(range(8), ["micro", "rows"])))
def test_entity_and_relation_f1_are_those_of_scikit_learn(seed, average):
    rng = random.Random(seed)
    wanted, given = ([words(rng)[:3] for _ in range(20)] for _ in range(2))
    outcomes = [
        ours.set_f1(
            {"attributes": ["name"], "average": average},
            [{"name": f" {name.upper()}", "offset": rng.random()} for name in found],
            [{"name": name} for name in true],
        )
        for found, true in zip(given, wanted, strict=True)
    ]
    top, bottom = np.sum(outcomes, axis=0)
    assert top / bottom == pytest.approx(set_f1_of_scikit_learn(wanted, given, average.replace("rows", "samples")))


def test_a_relation_has_a_direction():
    relation, backwards = {"from": "a", "to": "b"}, {"to": "a", "from": "b"}
    assert ours.set_f1({"attributes": [], "average": "micro"}, [relation, backwards], [relation]) == (2, 3)


@pytest.mark.parametrize("seed", SEEDS)
def test_pairwise_agreement_is_that_of_scikit_learn(seed):
    rng = random.Random(seed)
    wanted, given = (rng.choices("abcd", k=12) for _ in range(2))
    # The last two items are left out of the prediction, and so stand alone.
    groupings = dict(enumerate(given[:10])), dict(enumerate(wanted))
    given[10:] = "yz"
    (_, false), (missed, hits) = reference.pair_confusion_matrix(wanted, given)
    top, bottom = ours.pairwise_agreement({"statistic": "f1"}, *groupings)
    assert top / bottom == pytest.approx(2 * hits / (2 * hits + false + missed))
    top, bottom = ours.pairwise_agreement({"statistic": "rand"}, *groupings)
    assert top / bottom == pytest.approx(reference.rand_score(wanted, given))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_the_builds_array_loops_give_the_evaluators_very_bits(seed, share):
    rng = random.Random(seed)
    rows = [(index, rng.random() < share, round(rng.random(), 2)) for index in range(5, 5 + 20 * seed)]
    weights, parameters = [rng.randrange(4) for _ in range(200)], {"threshold": 0.4, "bins": 7}
    for metric in ours.CLASS_METRICS.values():
        assert metric(ArrayScores(rows, parameters), weights) == metric(ours.ClassScores(rows, parameters), weights)
