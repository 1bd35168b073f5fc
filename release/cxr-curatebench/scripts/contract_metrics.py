"""The metrics that a contract can name. contract.json gives each one's definition in words.

A row metric gives each row a numerator and a denominator, and its value is the ratio of their sums.
A class metric is computed for each class from weighted rows, so that a resample is only a new list of weights.
A pair metric is computed from weighted rows too, each a predicted number and a true one.
"""

from __future__ import annotations

import json
import math
import re
import string
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, compress, groupby
from operator import mul
from typing import Any, Callable, Optional

Parameters = Mapping[str, Any]
Box = Optional[Sequence[float]]
Ratio = tuple[float, int]

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_DIGITS = r"[0-9]{1,3}(?:,[0-9]{3})+(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]+)?|\.[0-9]+"
_FIGURES = re.compile(r"((?<![\w)-])[-\u2212\u2013][$€£]?)?((?:(?<![\w.])\.)?[0-9]+(?:(?:[.,/:^-]|e-)[0-9]+)*)")
# Look-alikes of the marks inside a number, which outlast the removal of punctuation.
_KEPT = str.maketrans(".,/:^-", "\u00b7\u201a\u2215\u2236\u02c6\u2212")
_NUMBER = re.compile(
    rf"[\s*$€£(]*(?P<sign>[-+]?)[$€£]?(?P<digits>{_DIGITS})(?:e(?P<power>[-+]?[0-9]{{1,3}})| ?/ ?(?P<under>[0-9]+))?"
    r"(?P<unit>(?: ?[%°]\w?)?(?: [^\W\d_]+)*)[\s*$€£).]*"
)
_SCALES = re.compile(r"\b(?:hundred|thousand|lakh|crore|dozen|half|halves|third|quarter|pi|π|squared|\w+illion)s?\b")


def _whole_figure(found: re.Match[str]) -> str:
    figure = found[2]
    if re.fullmatch(_DIGITS, figure):
        whole, _, fraction = figure.replace(",", "").partition(".")
        figure = f"{whole or 0}.{fraction}".rstrip("0").rstrip(".")
    return ("-" * bool(found[1]) + figure).translate(_KEPT)


def numeric_value(text: str) -> Fraction | None:
    """The number that a text is, with or without a currency, separators of thousands and a unit. Exact."""
    text = re.sub(r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}", r"\1/\2", text.lower().replace("\u2212", "-"))
    text = re.sub(r"\\(?=[$%])", "", re.sub(r"\{,\}|,?\\[,!]", ",", text))
    found = _NUMBER.fullmatch(text.strip()) if len(text) <= 500 else None
    if not found or _SCALES.search(found["unit"]) or not int(found["under"] or 1):
        return None
    digits = Fraction(found["sign"] + found["digits"].replace(",", ""))
    return digits * Fraction(10) ** int(found["power"] or 0) / int(found["under"] or 1)


def extracted(text: str, pattern: str, occurrence: str) -> str | None:
    """The first group that took part in the match, or all of it. None without a match."""
    matches = list(re.finditer(pattern, text))
    if not matches:
        return None
    found = matches[0 if occurrence == "first" else -1]
    return next((group for group in found.groups() if group is not None), found[0])


def chosen(parameters: Parameters, answer: str | Sequence[float]) -> int | None:
    """The place among the choices of `B`, `(b)` or `B. Paris`, or of the highest score; of a tie, the first."""
    if not isinstance(answer, str):
        return answer.index(max(answer))
    labels, text = [label.casefold() for label in parameters["choices"]], answer.strip().casefold()
    bare, led = text.strip("()[]*$\"'`.: "), re.match(r"[(\[*]*([^\s()\[\]*.:]+)\**[)\].:]\**\s+(?=\S)", text)
    # `(A) or (B)` is no choice.
    others = re.findall(r"(?:\(|\bor |\band )([^\s().,]+)(?:[).,]|$)", text[led.end() :]) if led else []
    for label in (text, bare, led[1] if led and {*others}.isdisjoint(labels) else ""):
        if label in labels:
            return labels.index(label)
    if parameters.get("first_index") is not None and re.fullmatch(r"[0-9]{1,4}(?:\.0)?", bare):
        place: int = int(float(bare)) - parameters["first_index"]
        return place if 0 <= place < len(labels) else None
    return None


def tokens(text: str, normalize: str) -> list[str]:
    if normalize == "alphanumeric":
        return re.findall("[a-z0-9]+", text.lower())
    if normalize == "answer":
        return tokens(_FIGURES.sub(_whole_figure, text.lower()), "squad")
    if normalize == "squad":
        return re.sub(r"\b(?:a|an|the)\b", " ", text.lower().translate(_PUNCTUATION)).split()
    return re.findall(r"\w+|[^\w\s]", text.lower()) if normalize == "words" else text.split()


def exact_match(parameters: Parameters, answer: str, accepted: Sequence[str]) -> Ratio:
    given = tokens(answer, parameters["normalize"])
    return any(given == tokens(text, parameters["normalize"]) for text in accepted), 1


def token_f1(parameters: Parameters, answer: str, accepted: Sequence[str]) -> Ratio:
    given = Counter(tokens(answer, parameters["normalize"]))
    scores = []
    for text in accepted:
        wanted = Counter(tokens(text, parameters["normalize"]))
        size = sum(given.values()) + sum(wanted.values())
        scores.append(2 * sum((given & wanted).values()) / size if size else 1.0)
    return max(scores), 1


def numeric_match(parameters: Parameters, answer: Fraction, accepted: Sequence[Fraction]) -> Ratio:
    absolute, relative = (Fraction(str(parameters[name])) for name in ("tolerance", "relative_tolerance"))
    return any(abs(answer - wanted) <= max(absolute, relative * abs(wanted)) for wanted in accepted), 1


def multiple_choice(parameters: Parameters, choice: int, accepted: Sequence[int]) -> Ratio:
    return choice in accepted, 1


def pass_at_k(parameters: Parameters, outcomes: Sequence[bool]) -> Ratio:
    if len(outcomes) < parameters["k"]:
        raise ValueError(f"it has {len(outcomes)} outcomes, fewer than k")
    draws = math.comb(len(outcomes), parameters["k"])
    return (draws - math.comb(len(outcomes) - sum(outcomes), parameters["k"])) / draws, 1


def _common_length(first: Sequence[str], second: Sequence[str]) -> int:
    """Of the longest common subsequence. A row of the usual table is one integer, with a 0 bit wherever it rises."""
    places: dict[str, int] = {}
    for place, word in enumerate(first):
        places[word] = places.get(word, 0) | 1 << place
    row = full = (1 << len(first)) - 1
    for word in second:
        hits = row & places.get(word, 0)
        row = ((row + hits) | (row - hits)) & full
    return len(first) - bin(row).count("1")


def rouge_l(parameters: Parameters, text: str, accepted: Sequence[str]) -> Ratio:
    words = tokens(text, parameters["normalize"])
    references = (tokens(reference, parameters["normalize"]) for reference in accepted)
    return max(2 * _common_length(words, other) / (len(words) + len(other) or 1) for other in references), 1


def _iou(first: Box, second: Box) -> float:
    if first is None or second is None:
        return 0.0
    width = min(first[2], second[2]) - max(first[0], second[0])
    height = min(first[3], second[3]) - max(first[1], second[1])
    if width <= 0 or height <= 0:
        return 0.0
    areas = [(box[2] - box[0]) * (box[3] - box[1]) for box in (first, second)]
    return width * height / (areas[0] + areas[1] - width * height)


def box_iou(parameters: Parameters, box: Box, wanted: Box) -> Ratio:
    return _iou(box, wanted), int(wanted is not None)


def grounded_accuracy(parameters: Parameters, answer: str, box: Box, accepted: Sequence[str], wanted: Box) -> Ratio:
    # Rounding keeps an overlap that is exactly the threshold from falling short by a floating-point error.
    grounded = wanted is None or round(_iou(box, wanted), 12) >= parameters["threshold"]
    return grounded and exact_match(parameters, answer, accepted)[0], 1


def _grams(words: Sequence[str], size: int) -> Counter[tuple[str, ...]]:
    return Counter(tuple(words[start : start + size]) for start in range(len(words) - size + 1))


def bleu2(parameters: Parameters, report: str, accepted: Sequence[str]) -> Ratio:
    words = tokens(report, parameters["normalize"])
    references = [tokens(text, parameters["normalize"]) for text in accepted]
    if len(words) < 2:
        return 0.0, 1
    product = 1.0
    for size in (1, 2):
        allowed: Counter[tuple[str, ...]] = Counter()
        for reference in references:
            allowed |= _grams(reference, size)
        product *= sum((_grams(words, size) & allowed).values()) / (len(words) - size + 1)
    nearest = min(map(len, references), key=lambda length: (abs(length - len(words)), length))
    return math.sqrt(product) * math.exp(min(0.0, 1 - nearest / len(words))), 1


def _item_set(items: Iterable[Any], attributes: Sequence[str]) -> set[str]:
    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: plain(inner) for key, inner in value.items() if inner is not None}
        if isinstance(value, list):
            return [plain(inner) for inner in value]
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return None if value is None else " ".join(str(value).split()).casefold()

    picked = ([item.get(name) for name in attributes] if attributes else item for item in items)
    return {json.dumps(plain(item), sort_keys=True) for item in picked}


def set_f1(parameters: Parameters, items: Sequence[Any], wanted: Sequence[Any]) -> Ratio:
    given, true = (_item_set(side, parameters["attributes"]) for side in (items, wanted))
    hits, size = 2 * len(given & true), len(given) + len(true)
    if parameters["average"] == "micro":
        return hits, size
    return hits / size if size else 1.0, 1


def _pairs(groups: Iterable[object]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(groups).values())


def pairwise_agreement(parameters: Parameters, groups: Mapping[str, str], wanted: Mapping[str, str]) -> Ratio:
    given, true = _pairs(groups.values()), _pairs(wanted.values())
    both = _pairs((group, wanted[item]) for item, group in groups.items())
    if parameters["statistic"] == "f1":
        return 2 * both, given + true
    every = len(wanted) * (len(wanted) - 1) // 2
    return every - given - true + 2 * both, every


def external(parameters: Parameters, score: float) -> Ratio:
    return score, 1


ROW_METRICS: Mapping[str, Callable[..., Ratio]] = {
    "exact_match": exact_match,
    "token_f1": token_f1,
    "box_iou": box_iou,
    "grounded_accuracy": grounded_accuracy,
    "bleu2": bleu2,
    "entity_f1": set_f1,
    "relation_f1": set_f1,
    "pairwise_agreement": pairwise_agreement,
    "external": external,
    "numeric_match": numeric_match,
    "multiple_choice": multiple_choice,
    "pass_at_k": pass_at_k,
    "rouge_l": rouge_l,
}


class Pairs:
    """Predicted and true numbers. Each metric gives None where it is undefined."""

    def __init__(self, rows: Sequence[Sequence[float]]) -> None:
        """A row is its true number and its predicted one, or is empty if it is left out."""
        self.kept = [index for index, row in enumerate(rows) if row]
        self.sides = [[rows[index][side] for index in self.kept] for side in (0, 1)]

    def _own(self, weights: Sequence[int]) -> list[int]:
        return list(map(weights.__getitem__, self.kept))

    @cached_property
    def _errors(self) -> list[float]:
        return [abs(given - true) for true, given in zip(*self.sides)]

    def mae(self, weights: Sequence[int]) -> float | None:
        own = self._own(weights)
        return _dot(own, self._errors) / sum(own) if any(own) else None

    def rmse(self, weights: Sequence[int]) -> float | None:
        own = self._own(weights)
        return math.sqrt(_dot(map(mul, own, self._errors), self._errors) / sum(own)) if any(own) else None

    def pearson(self, weights: Sequence[int]) -> float | None:
        return _correlation(self.sides, self._own(weights))

    def spearman(self, weights: Sequence[int]) -> float | None:
        own = self._own(weights)
        return _correlation([_ranks(side, own) for side in self.sides], own)


def _dot(first: Iterable[float], second: Iterable[float]) -> float:
    return math.fsum(map(mul, first, second))


def _ranks(values: Sequence[float], weights: Sequence[int]) -> list[float]:
    """Ties share the mean of their places, and a row of weight 2 ties with itself."""
    counts = dict.fromkeys(sorted(values), 0)
    for value, weight in zip(values, weights):
        counts[value] += weight
    ranks = {value: end - count / 2 for (value, count), end in zip(counts.items(), accumulate(counts.values()))}
    return list(map(ranks.__getitem__, values))


def _correlation(sides: Sequence[Sequence[float]], weights: Sequence[int]) -> float | None:
    if any(len(set(compress(side, weights))) < 2 for side in sides):
        return None
    means = [_dot(weights, side) / sum(weights) for side in sides]
    first, second = ([value - mean for value in side] for side, mean in zip(sides, means))
    spread = math.prod(math.sqrt(_dot(map(mul, weights, side), side)) for side in (first, second))
    return max(-1.0, min(1.0, _dot(map(mul, weights, first), second) / spread)) if spread else None


PAIR_METRICS: Mapping[str, Callable[[Pairs, Sequence[int]], float | None]] = {
    "mae": Pairs.mae,
    "rmse": Pairs.rmse,
    "pearson": Pairs.pearson,
    "spearman": Pairs.spearman,
}


class ClassScores:
    """One class's rows, sorted once by falling score. Each metric gives None where it is undefined."""

    def __init__(self, rows: Iterable[tuple[int, bool, float]], parameters: Parameters) -> None:
        """`rows` holds each row's index among the weights, whether it is a positive, and its score."""
        self.parameters = parameters
        self.rows = sorted(rows, key=lambda row: -row[2])
        self.order = [row[0] for row in self.rows]
        # Tied rows are one step of the curve. Only the steps that hold a positive move it.
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.positives: list[list[int]] = []
        start = 0
        for _, group in groupby(self.rows, key=lambda row: row[2]):
            tied = list(group)
            if positives := [index for index, positive, _ in tied if positive]:
                self.starts.append(start)
                self.ends.append(start + len(tied))
                self.positives.append(positives)
            start += len(tied)

    def weigh(self, weights: Sequence[int], places: Sequence[int]) -> list[int]:
        """The weight of all rows above each of these places in the order."""
        above = list(accumulate(map(weights.__getitem__, self.order), initial=0))
        return [above[place] for place in places]

    def gains(self, weights: Sequence[int]) -> list[int]:
        """The weight of each step's positives."""
        return [sum(map(weights.__getitem__, rows)) for rows in self.positives]

    def gaps(self, weights: Sequence[int]) -> list[float]:
        """How far each row's score lies above its label, times its weight, in order."""
        return [weights[index] * (score - positive) for index, positive, score in self.rows]

    def average_precision(self, weights: Sequence[int]) -> float | None:
        gains = self.gains(weights)
        steps = zip(gains, accumulate(gains), self.weigh(weights, self.ends))
        area = math.fsum(gain * found / called for gain, found, called in steps if gain)
        return area / sum(gains) if any(gains) else None

    def auroc(self, weights: Sequence[int]) -> float | None:
        gains = self.gains(weights)
        total, *edges = self.weigh(weights, [len(self.order), *self.starts, *self.ends])
        positives, negatives, doubled = sum(gains), total - sum(gains), 0
        for gain, found, before, through in zip(gains, accumulate(gains), edges, edges[len(gains) :]):
            below, tied = negatives - (through - found), through - before - gain
            doubled += gain * (2 * below + tied)
        return doubled / (2 * positives * negatives) if positives and negatives else None

    @cached_property
    def _cut(self) -> int:
        return sum(score >= self.parameters["threshold"] for _, _, score in self.rows)

    def f1(self, weights: Sequence[int]) -> float | None:
        gains = self.gains(weights)
        size = self.weigh(weights, [self._cut])[0] + sum(gains)
        return 2 * sum(gains[: bisect_left(self.starts, self._cut)]) / size if size else None

    @cached_property
    def _bin_ends(self) -> list[int]:
        edges = [step / self.parameters["bins"] for step in range(1, self.parameters["bins"])]
        bins = groupby(self.rows, key=lambda row: bisect_left(edges, row[2]))
        return list(accumulate(len(list(rows)) for _, rows in bins))

    def calibration_error(self, weights: Sequence[int]) -> float | None:
        gaps, (total,) = self.gaps(weights), self.weigh(weights, [len(self.order)])
        bins = zip([0, *self._bin_ends], self._bin_ends)
        return math.fsum(abs(math.fsum(gaps[start:end])) for start, end in bins) / total if total else None


CLASS_METRICS: Mapping[str, Callable[[ClassScores, Sequence[int]], float | None]] = {
    "average_precision": ClassScores.average_precision,
    "auroc": ClassScores.auroc,
    "f1": ClassScores.f1,
    "calibration_error": ClassScores.calibration_error,
}


def macro(values: Sequence[float | None], parameters: Parameters) -> float | None:
    defined = [value for value in values if value is not None]
    count = len(values) if parameters.get("empty_class") == "zero" else len(defined)
    return math.fsum(defined) / count if count else None
