"""The metrics of contract.yaml: what each kind reads, its parameters, and the definition that ships with it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta, field
from msgspec.structs import asdict

from packager.core.records import Line, Record, Slug, Url, about
from packager.findings import Finding, did_you_mean
from packager.registry.places import Key, Places

Share = Annotated[float, Meta(ge=0, le=1)]
Tolerance = Annotated[float, Meta(ge=0, le=1e100)]


class Field(Record, frozen=True):
    type: Annotated[
        Literal["text", "number", "box", "box_xywh", "labels", "scores", "items", "grouping", "outcomes", "numbers"],
        about(
            "`box` is [x1, y1, x2, y2]; `labels` lists classes; `scores` gives each class a probability; `items` lists "
            "objects, such as entities; `grouping` lists groups of items, or gives each item its group; `outcomes` "
            "says of each sample whether it passed; `numbers` lists a score for each choice."
        ),
    ]
    description: Annotated[str, about("What the field holds. It ships.")] = ""
    optional: Annotated[bool, about("A box may be null or absent: there is nothing to point at.")] = False
    wide: Annotated[bool, about("`labels` or `scores` stand in one column for each class.")] = False


class Parameters(Record, frozen=True):
    normalize: Annotated[
        Literal["answer", "squad", "words", "alphanumeric", "none"] | None,
        about(
            "`squad` drops case, punctuation and articles; `answer` does too, but keeps each number's value; `words` "
            "drops case and splits punctuation off; `alphanumeric` keeps runs of a to z and digits."
        ),
    ] = None
    threshold: Annotated[Share | None, about("The least IoU of a hit, or the least probability of a positive.")] = None
    bins: Annotated[Annotated[int, Meta(ge=1, le=1000)] | None, about("Bins of equal width, for calibration.")] = None
    empty_class: Annotated[
        Literal["skip", "zero"] | None, about("How a class whose value is undefined counts in the macro average.")
    ] = None
    attributes: Annotated[
        tuple[Line, ...] | None, about("The keys on which two items must agree. Default: all of them.")
    ] = None
    average: Annotated[Literal["micro", "rows"] | None, about("Pool all rows' items, or average rows' scores.")] = None
    statistic: Annotated[Literal["f1", "rand"] | None, about("How agreeing pairs are summed up.")] = None
    worst: Annotated[
        float | None, about("The external score, or the number, that stands in for a wrong prediction.")
    ] = None
    extract: Annotated[
        Line | None,
        about("A Python regular expression that finds the answer in a prediction: its group, or all of it."),
    ] = None
    extract_target: Annotated[Line | None, about("The same for a target.")] = None
    occurrence: Annotated[Literal["first", "last"] | None, about("Which match counts. Default: the last.")] = None
    tolerance: Annotated[Tolerance | None, about("How far a number may lie from the target.")] = None
    relative_tolerance: Annotated[Tolerance | None, about("The same as a share of the target. The wider counts.")] = (
        None
    )
    choices: Annotated[
        Annotated[tuple[Line, ...], Meta(min_length=2)] | None, about("The choices' labels, in order.")
    ] = None
    first_index: Annotated[Literal[0, 1] | None, about("The number of the first choice, where numbers name them.")] = (
        None
    )
    k: Annotated[Annotated[int, Meta(ge=1)] | None, about("The samples of which one must pass.")] = None


class External(Record, frozen=True):
    name: Annotated[Line, about("The program or model that gave the scores.")]
    version: Annotated[Line, about("Its version or checkpoint.")]
    settings: Annotated[dict[str, str], about("Every setting that changes its scores; `{}` if there is none.")]
    url: Annotated[Url, about("Where a reviewer finds it.")] = ""


class Metric(Record, frozen=True):
    id: Annotated[Slug, about("The metric's name in tables and claims.")]
    kind: Annotated[
        Literal[
            "exact_match", "token_f1", "box_iou", "grounded_accuracy", "average_precision", "auroc", "f1",
            "calibration_error", "bleu2", "entity_f1", "relation_f1", "pairwise_agreement", "external",
            "numeric_match", "multiple_choice", "pass_at_k", "mae", "rmse", "pearson", "spearman", "rouge_l",
        ],
        about("What is computed. A model-based metric is `external`: you supply its score for each row."),
    ]  # fmt: skip
    definition: Annotated[str, about("What it measures. It ships beside the definition of its kind.")] = ""
    prediction: Annotated[
        tuple[Line, ...], about("The prediction fields that it reads. Default: the only ones of a fitting type.")
    ] = ()
    target: Annotated[tuple[Line, ...], about("The target fields that it reads, with the same default.")] = ()
    parameters: Annotated[Parameters, about("Changes to its kind's defaults.")] = field(default_factory=Parameters)
    external: Annotated[External | None, about("What gave an external metric's scores.")] = None
    lower_is_better: Annotated[bool, about("A lower external score is the better one.")] = False
    reciprocal: Annotated[bool, about("Show one over the mean of an external score.")] = False


@dataclass(frozen=True)
class Kind:
    prediction: tuple[tuple[str, ...], ...]
    """For each field that it reads, the types that fit."""
    target: tuple[tuple[str, ...], ...]
    defaults: Mapping[str, object]
    definition: str
    options: tuple[str, ...] = ()
    """Parameters without a default. They ship only if given, so that adding one changes no frozen contract."""
    lower_is_better: bool = False
    since: int = 1
    """The first version of the evaluator that has it."""


_TEXT, _BOX, _ITEMS = (("text",),), (("box", "box_xywh"),), (("items",),)
_SCORES, _LABELS, _GROUPING = (("scores",),), (("labels",),), (("grouping",),)
_NUMBER, _TEXT_OR_NUMBER = (("number",),), (("text", "number"),)
_EXTRACTION = ("extract", "extract_target", "occurrence")
_SET_F1 = (
    "2 TP / (2 TP + FP + FN) over each row's set of {}, which match if their attributes are equal but for case and "
    "spacing. `micro` pools the counts; `rows` averages rows, and a row with both sets empty scores 1."
)

KINDS: Mapping[str, Kind] = {
    "exact_match": Kind(
        _TEXT, _TEXT, {"normalize": "answer"}, "The share of rows whose normalised answer equals an accepted one.",
        _EXTRACTION,
    ),
    "token_f1": Kind(
        _TEXT, _TEXT, {"normalize": "answer"},
        "The mean over rows of the F1 between the bags of normalised tokens, against the best accepted answer.",
        _EXTRACTION,
    ),
    "box_iou": Kind(
        _BOX, _BOX, {}, "The mean intersection over union, over the rows whose target has a box. No box scores 0."
    ),
    "grounded_accuracy": Kind(
        _TEXT + _BOX, _TEXT + _BOX, {"normalize": "answer", "threshold": 0.5},
        "The share of rows with an exact answer and, where the target has a box, an IoU of at least the threshold.",
    ),
    "average_precision": Kind(
        _SCORES, _LABELS, {"empty_class": "skip"},
        "For each class, the precision at each distinct score, weighted by the gain in recall, without "
        "interpolation; then the mean over classes. Undefined for a class with no positive.",
    ),
    "auroc": Kind(
        _SCORES, _LABELS, {"empty_class": "skip"},
        "For each class, the chance that a positive scores above a negative, with ties as one half; then the mean "
        "over classes. Undefined for a class with no positive or no negative.",
    ),
    "f1": Kind(
        _SCORES, _LABELS, {"threshold": 0.5, "empty_class": "skip"},
        "For each class, the F1 of calling scores of at least the threshold positive; then the mean over classes. "
        "Undefined for a class with no positive and no positive call.",
    ),
    "calibration_error": Kind(
        _SCORES, _LABELS, {"bins": 10},
        "For each class, the gap between mean score and share of positives in bins of equal width, closed on the "
        "right and weighted by their rows; then the mean over classes.",
        lower_is_better=True,
    ),
    "bleu2": Kind(
        _TEXT, _TEXT, {"normalize": "words"},
        "The mean over rows of sentence BLEU: the geometric mean of clipped 1- and 2-gram precision, times the "
        "brevity penalty, without smoothing.",
    ),
    "entity_f1": Kind(_ITEMS, _ITEMS, {"attributes": (), "average": "micro"}, _SET_F1.format("entities")),
    "relation_f1": Kind(_ITEMS, _ITEMS, {"attributes": (), "average": "micro"}, _SET_F1.format("relations")),
    "pairwise_agreement": Kind(
        _GROUPING, _GROUPING, {"statistic": "f1"},
        "Over the pairs of items within each row, pooled: the F1 of being in one group, or for `rand` the share of "
        "pairs on which both groupings agree. An item that the prediction leaves out stands alone.",
    ),
    "external": Kind(
        _NUMBER, (), {"worst": None},
        "The mean of scores that another program gave each row. They are supplied, never computed here.",
    ),
    "numeric_match": Kind(
        _TEXT_OR_NUMBER, _TEXT_OR_NUMBER, {"tolerance": 0.0, "relative_tolerance": 0.0},
        "The share of rows whose answer is one number, within the wider tolerance of an accepted one. A currency, "
        "separators of thousands and a unit do not count. Any other answer is wrong.",
        _EXTRACTION, since=2,
    ),
    "multiple_choice": Kind(
        (("text", "number", "numbers"),), _TEXT_OR_NUMBER, {"choices": tuple("ABCDEFGHIJ")},
        "The share of rows that name an accepted choice, by its label or by giving it the highest score. Of tied "
        "scores the first counts. An answer that names no choice is wrong.",
        (*_EXTRACTION, "first_index"), since=2,
    ),
    "pass_at_k": Kind(
        (("outcomes",),), (), {"k": 1},
        "The mean over rows of 1 - C(n - c, k) / C(n, k), where c of a row's n recorded samples passed: the chance "
        "that k of them, drawn without replacement, hold one that did.",
        since=2,
    ),
    "mae": Kind(_NUMBER, _NUMBER, {}, "The mean absolute error.", ("worst",), lower_is_better=True, since=2),
    "rmse": Kind(_NUMBER, _NUMBER, {}, "The root mean squared error.", ("worst",), lower_is_better=True, since=2),
    "pearson": Kind(_NUMBER, _NUMBER, {}, "Pearson's r. Undefined if a side is constant.", ("worst",), since=2),
    "spearman": Kind(
        _NUMBER, _NUMBER, {},
        "Pearson's r of the ranks, where ties share their mean rank. Undefined if a side is constant.",
        ("worst",), since=2,
    ),
    "rouge_l": Kind(
        _TEXT, _TEXT, {"normalize": "alphanumeric"},
        "The mean over rows of the F1 of the longest common subsequence of tokens, against the best reference, "
        "without stemming and over the whole text.",
        _EXTRACTION, since=2,
    ),
}  # fmt: skip


def fields_of(metric: Metric, side: Literal["prediction", "target"], schema: Mapping[str, Field]) -> tuple[str, ...]:
    """The fields that the metric reads on one side; fewer than it needs if the choice is not clear."""
    if named := getattr(metric, side):
        return tuple(named)
    chosen = []
    for types in getattr(KINDS[metric.kind], side):
        fitting = [name for name, entry in schema.items() if entry.type in types]
        fitting = [metric.id] if metric.id in fitting else fitting
        chosen += fitting if len(fitting) == 1 else []
    return tuple(chosen)


def _given(metric: Metric) -> dict[str, object]:
    return {name: value for name, value in asdict(metric.parameters).items() if value is not None}


def parameters_of(metric: Metric, version: int) -> dict[str, object]:
    """With the defaults of that version of the evaluator."""
    kind = KINDS[metric.kind]
    earlier = {"normalize": "squad"} if version == 1 and kind.defaults.get("normalize") == "answer" else {}
    return {**kind.defaults, **earlier, **_given(metric)}


def first_version(metric: Metric) -> int:
    """The first version of the evaluator whose scripts can score it as it is written."""
    is_newer = metric.parameters.normalize in ("answer", "alphanumeric") or _given(metric).keys() & set(_EXTRACTION)
    return max(KINDS[metric.kind].since, 2 if is_newer else 1)


def needs_worst(metric: Metric) -> bool:
    """Whether it has no worst score of its own, and is given none."""
    kind = KINDS[metric.kind]
    return "worst" in (*kind.defaults, *kind.options) and metric.parameters.worst is None


def field_faults(
    metric: Metric, side: Literal["prediction", "target"], schema: Mapping[str, Field], places: Places, key: Key
) -> Iterator[Finding]:
    wanted, names = getattr(KINDS[metric.kind], side), fields_of(metric, side, schema)
    needs = " and ".join(f"one `{types[0]}` field" for types in wanted) or "no field"
    if unknown := next((name for name in names if name not in schema), None):
        message = f"The {side} schema has no field `{unknown}`.{did_you_mean(unknown, schema)}"
    elif len(names) != len(wanted) or any(schema[n].type not in types for n, types in zip(names, wanted, strict=True)):
        message = f"`{metric.kind}` reads {needs} of the {side}."
    else:
        return
    remedy = f"Declare the fields under the contract's `{side}`, and name them in the metric's `{side}`."
    yield places.fault("registry.value", (*key, side), message, remedy=remedy)


def _pattern_trouble(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        return f"This is no regular expression: {error}."
    if re.search(r"\(\?>|[*+?}]\+", re.sub(r"\\.|\[\^?\]?(?:\\.|[^]\\])*\]", "x", pattern)):
        return "The pattern has a possessive quantifier or an atomic group, which a reviewer's Python may lack."
    return ""


def metric_faults(metric: Metric, places: Places, key: Key) -> Iterator[Finding]:
    takes = (*KINDS[metric.kind].defaults, *KINDS[metric.kind].options)
    for name in ("extract", "extract_target"):
        if trouble := _pattern_trouble(getattr(metric.parameters, name) or ""):
            remedy = "Write a regular expression that Python 3.9 reads, in single quotes."
            yield places.fault("registry.value", (*key, "parameters", name), trouble, remedy=remedy)
    for name in sorted(_given(metric).keys() - set(takes)):
        remedy = f"Remove it. This kind takes: {', '.join(takes) or 'no parameter'}."
        message = f"`{metric.kind}` has no parameter `{name}`."
        yield places.fault("registry.value", (*key, "parameters", name), message, remedy=remedy)
    if metric.kind == "external" and metric.external is None:
        message = f"The external metric `{metric.id}` does not say what gave its scores."
        remedy = "Add `external`, with the program's `name`, `version` and `settings`."
        yield places.fault("registry.missing_key", (*key, "external"), message, remedy=remedy)
    for name in ("external", "lower_is_better", "reciprocal"):
        if metric.kind != "external" and getattr(metric, name):
            message = f"`{name}` is for external metrics, and `{metric.id}` is computed."
            yield places.fault("registry.value", (*key, name), message, remedy="Remove it, or say `kind: external`.")
