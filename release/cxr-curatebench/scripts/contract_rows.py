"""Joins predictions to targets, holds both against the contract's schemas, and scores each row."""

from __future__ import annotations

import copy
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from contract_files import Json, Located, Problem, Row, cell, fold, key_text, number, some
from contract_metrics import (
    CLASS_METRICS,
    PAIR_METRICS,
    ROW_METRICS,
    ClassScores,
    Pairs,
    chosen,
    extracted,
    macro,
    numeric_value,
    tokens,
)

Rows = dict[str, Row]
"""By id."""

_ABSENT = object()
_YES, _NO = {"1", "1.0", "true", "yes"}, {"0", "0.0", "false", "no"}


def by_key(rows: Iterable[Located], key: str) -> Rows:
    found: Rows = {}
    places: dict[str, str] = {}
    for place, row in rows:
        name = key_text(cell(row, key))
        if not name:
            raise Problem(f"{place} has no `{key}`, the contract's join key.")
        if name in found:
            raise Problem(f"Repeated id: `{name}` is in {places[name]} and again in {place}.")
        found[name], places[name] = row, place
    return found


def predictions_by_key(rows: Iterable[Located], contract: Json) -> Rows:
    """Where predictions are nothing but outcomes, each sample may have a row of its own."""
    key, schema = contract["key"], contract["prediction"]
    if any(entry["type"] != "outcomes" for entry in schema.values()):
        return by_key(rows, key)
    whole: list[Located] = []
    samples: dict[str, Json] = {}
    for place, row in rows:
        given = {name: cell(row, name) for name in schema if cell(row, name, _ABSENT) is not _ABSENT}
        task = key_text(cell(row, key))
        if any(map(_is_many, given.values())):
            whole.append((place, row))
            continue
        if task not in samples:
            samples[task] = {key: task}
            whole.append((place, samples[task]))
        for name, outcome in given.items():
            samples[task].setdefault(name, []).append(outcome)
    return by_key(whole, key)


def _is_many(value: Any) -> bool:
    return isinstance(value, (list, dict)) or (isinstance(value, str) and value.lstrip()[:1] == "[")


def joined(tables: Sequence[Rows], targets: Rows, contract: Json) -> Rows:
    """One system's tables as one row for each id. Where two hold the same column, the later table counts."""
    merged: Rows = {}
    for table in tables:
        for name, row in table.items():
            merged[name] = {**merged[name], **row} if name in merged else row
    if not targets or not merged:
        raise Problem(f"There are no {'predictions' if targets else 'targets'}.")
    if unknown := [name for name in merged if name not in targets]:
        raise Problem(f"Unknown ids: {len(unknown)} of the predictions have no target: {some(unknown)}.")
    missing = [name for name in targets if name not in merged]
    if missing and contract["missing"] == "error":
        raise Problem(f"Missing ids: {len(missing)} of the targets have no prediction: {some(missing)}.")
    return merged


def _structure(value: Any) -> Any:
    """A CSV cell holds a list or an object as JSON."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value) if value.strip() else None
    except (ValueError, RecursionError):
        raise ValueError("no JSON list or object") from None


def _text(value: Any) -> str:
    if value is None or isinstance(value, (list, dict)):
        raise ValueError("no text")
    return str(value)


def _box(value: Any, schema: Json) -> list[float] | None:
    value = _structure(value)
    if value in (None, []) and schema["optional"]:
        return None
    if not isinstance(value, list) or len(value) != 4:
        raise ValueError("no list of four numbers")
    left, top, right, bottom = map(number, value)
    if schema["type"] == "box_xywh":
        right, bottom = left + right, top + bottom
    if right < left or bottom < top:
        raise ValueError("a box that ends before it starts")
    return [left, top, right, bottom]


def is_positive(value: Any) -> bool:
    if fold(value) not in _YES | _NO:
        raise ValueError("neither 0 nor 1")
    return fold(value) in _YES


def label_set(value: Any) -> set[str]:
    """The classes of a list, of an object of 0 and 1, or of a cell that separates them with `|` or `;`."""
    if isinstance(value, str):
        value = _structure(value) if value.lstrip()[:1] in ("[", "{") else re.split(r"[|;]", value)
    if isinstance(value, dict):
        value = [name for name, flag in value.items() if is_positive(flag)]
    if not isinstance(value, list):
        raise ValueError("no list of classes")
    return {fold(name) for name in value} - {""}


def _listed(value: Any, classes: Sequence[str]) -> set[str]:
    """Commas part labels too, unless a class has one in its name."""
    present = label_set(value)
    if any("," in label for label in classes):
        return present
    return {part.strip() for label in present for part in label.split(",")} - {""}


def _require_known_labels(present: set[str], classes: Sequence[str], name: str) -> None:
    """Targets may carry more labels than an evaluation scores, but a misspelt class must not read as an empty one."""
    others = sorted(present - {fold(label) for label in classes})
    if others and len(others) == len(present):
        raise Problem(f"No target's `{name}` names one of the classes. They hold {some(others)}.")
    for label in classes:
        if fold(label) not in present and (near := get_close_matches(_bare(label), map(_bare, others), 1, 0.9)):
            spelt = next(other for other in others if _bare(other) == near[0])
            raise Problem(f"No target's `{name}` has the class `{label}`, and some have `{spelt}`. Spell them alike.")


def _bare(label: str) -> str:
    return re.sub(r"[\W_]+", "", fold(label))


def _by_class(row: Row, name: str, schema: Json, classes: Sequence[str]) -> tuple[Any, ...]:
    if schema["type"] == "labels" and not schema["wide"]:
        present = _listed(cell(row, name), classes)
        return tuple(fold(label) in present for label in classes)
    holder = row if schema["wide"] else _structure(cell(row, name))
    if not isinstance(holder, Mapping):
        raise ValueError("no object with a score for each class")
    values = []
    for label in classes:
        try:
            values.append((is_positive if schema["type"] == "labels" else number)(cell(holder, label)))
        except ValueError as error:
            raise ValueError(f"{error} for the class `{label}`") from None
        if not 0 <= values[-1] <= 1:
            raise ValueError(f"no probability for the class `{label}`")
    return tuple(values)


def _items(value: Any, attributes: Sequence[str]) -> list[Any]:
    value = _structure(value)
    if not isinstance(value, list):
        raise ValueError("no list")
    if attributes and not all(isinstance(item, dict) for item in value):
        raise ValueError("no list of objects")
    return value


def _grouping(value: Any) -> dict[str, str]:
    value = _structure(value)
    if isinstance(value, dict) and all(key_text(group) for group in value.values()):
        members = [(key_text(item), key_text(group)) for item, group in value.items()]
    elif isinstance(value, list) and all(isinstance(group, list) for group in value):
        members = [(key_text(item), str(index)) for index, group in enumerate(value) for item in group]
    else:
        raise ValueError("neither a list of groups nor an object that gives each item its group")
    if len(dict(members)) != len(members):
        raise ValueError("a grouping that holds an item twice")
    return dict(members)


@dataclass
class Scored:
    """One system under one metric."""

    outcomes: list[tuple[Any, ...]] = field(default_factory=list)
    """For each target: numerator and denominator, or labels and scores by class. Empty for a row left out."""
    missing: list[str] = field(default_factory=list)
    malformed: list[str] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)
    """Predictions in whose text no answer was found. They are wrong, and neither missing nor malformed."""


class Scorer:
    """One metric of the contract, on one table of targets."""

    def __init__(self, contract: Json, metric: Json, classes: Sequence[str], targets: Rows) -> None:
        self.contract, self.metric, self.classes = contract, metric, classes
        self.kind, self.parameters = metric["kind"], metric["parameters"]
        self.targets: dict[str, list[Any]] = {}
        for name, row in targets.items():
            try:
                self.targets[name] = self._fields(row, "target")
            except ValueError as error:
                raise Problem(f"The target `{name}` does not fit the contract: {error}.") from None
        # A misspelt name must not read as "every target is empty".
        for index, name in enumerate(metric["target"]):
            if all(values[index] is None for values in self.targets.values()):
                raise Problem(f"No target has a `{name}`, which `{metric['id']}` reads.")
            if contract["target"][name]["type"] == "labels" and not contract["target"][name]["wide"]:
                present = {label for row in targets.values() for label in _listed(cell(row, name), classes)}
                _require_known_labels(present, classes, name)
        if self.parameters.get("normalize") == "alphanumeric" and not any(
            tokens(text, "alphanumeric") for values in self.targets.values() for text in values[0]
        ):
            raise Problem(
                f"`{metric['id']}` reads only a to z and digits, and no target has any. Use `normalize: words`."
            )
        for name in self.parameters.get("attributes", ()):
            if not any(name in item for values in self.targets.values() for item in values[0]):
                raise Problem(f"No item of the targets has the attribute `{name}`, which `{metric['id']}` reads.")

    def _fields(self, row: Row, side: str) -> list[Any]:
        values = []
        for name in self.metric[side]:
            try:
                values.append(self._field(row, name, side))
            except ValueError as error:
                raise ValueError(f"`{name}` holds {error}") from None
        return values

    def _field(self, row: Row, name: str, side: str) -> Any:
        schema = self.contract[side][name]
        if schema["type"] in ("labels", "scores"):
            return _by_class(row, name, schema, self.classes)
        value = cell(row, name)
        is_text = schema["type"] == "text" or self.kind in ("numeric_match", "multiple_choice")
        if is_text and side == "target":
            texts = value if isinstance(value, list) and value else [value]
            accepted = [self._answer(_text(text), "extract_target") for text in texts]
            if None in accepted:
                raise ValueError(f"no answer that `{self.metric['id']}` can read")
            return accepted
        if schema["type"] == "outcomes":
            return [is_positive(outcome) for outcome in _items(value, ())]
        if schema["type"] == "numbers":
            if not 1 < len(scores := [number(score) for score in _items(value, ())]) <= len(self.parameters["choices"]):
                raise ValueError("no score for each choice")
            return chosen(self.parameters, scores)
        if is_text:
            return self._answer(_text(value), "extract")
        if schema["type"] == "items":
            return _items(value, self.parameters["attributes"])
        if schema["type"] in ("box", "box_xywh"):
            return _box(value, schema)
        if schema["type"] == "grouping":
            return _grouping(value)
        return number(value)

    def _answer(self, text: str, extract: str) -> Any:
        """What the metric compares: a text, a number or a choice. None if the text holds none."""
        pattern = self.parameters.get(extract)
        found = extracted(text, pattern, self.parameters.get("occurrence", "last")) if pattern else text
        if found is not None and self.kind == "numeric_match":
            return numeric_value(found)
        return chosen(self.parameters, found) if found is not None and self.kind == "multiple_choice" else found

    def _outcome(self, given: list[Any], wanted: list[Any]) -> tuple[Any, ...]:
        if self.kind in CLASS_METRICS or self.kind in PAIR_METRICS:
            return wanted[0], given[0]
        if self._is_unanswered(given):
            return 0, 1
        if self.kind == "pairwise_agreement" and (strange := sorted(given[0].keys() - wanted[0].keys())):
            raise ValueError(f"its grouping holds items that the target lacks: {some(strange)}")
        return ROW_METRICS[self.kind](self.parameters, *given, *wanted)

    def _is_unanswered(self, given: list[Any]) -> bool:
        return given[0] is None and self.kind != "box_iou"

    def _wrong(self, wanted: list[Any]) -> tuple[Any, ...]:
        """The worst that a prediction for this target could do without adding false items."""
        if self.kind in CLASS_METRICS:
            return wanted[0], tuple(float(not positive) for positive in wanted[0])
        if self.kind == "external":
            return self.parameters["worst"], 1
        if self.kind in PAIR_METRICS:
            return wanted[0], self.parameters["worst"]
        if self.kind in ("numeric_match", "multiple_choice", "pass_at_k"):
            return 0, 1
        empty: Mapping[str, Any] = {"text": "", "items": [], "grouping": {}}
        nothing = [empty.get(self.contract["prediction"][name]["type"]) for name in self.metric["prediction"]]
        return 0, self._outcome(nothing, wanted)[1]

    def score(self, predictions: Rows) -> Scored:
        for name in self.metric["prediction"]:
            wide = self.contract["prediction"][name]["wide"]
            if not wide and all(cell(row, name, _ABSENT) is _ABSENT for row in predictions.values()):
                raise Problem(f"No prediction has a `{name}`, which `{self.metric['id']}` reads.")
        scored, first = Scored(), ""
        for name, wanted in self.targets.items():
            if name in predictions:
                try:
                    given = self._fields(predictions[name], "prediction")
                    scored.outcomes.append(self._outcome(given, wanted))
                    scored.unanswered += [name] * self._is_unanswered(given)
                    continue
                except ValueError as error:
                    first = first or f"in the prediction `{name}`, {error}"
            fault = "malformed" if name in predictions else "missing"
            getattr(scored, fault).append(name)
            scored.outcomes.append(self._wrong(wanted) if self.contract[fault] == "wrong" else ())
        if scored.malformed and (self.contract["malformed"] == "error" or len(scored.malformed) == len(predictions)):
            count = f"{len(scored.malformed)} of {len(predictions)}"
            raise Problem(f"Malformed predictions: {count} do not fit `{self.metric['id']}`; {first}.")
        if scored.unanswered and len(scored.unanswered) + len(scored.malformed) == len(predictions):
            raise Problem(f"`{self.metric['id']}` finds an answer in no prediction. Check its `extract` pattern.")
        return scored

    def merged_numbers(self, predictions: Rows) -> list[str]:
        """The predictions that earn more because `squad` drops a number's sign or point: `36` for `3.6`."""
        found, careful = [], copy.copy(self)
        careful.parameters = {**self.parameters, "normalize": "answer"}
        for name, wanted in self.targets.items() if self.parameters.get("normalize") == "squad" else ():
            with suppress(ValueError, KeyError):
                given = self._fields(predictions[name], "prediction")
                has_digits = any(map(str.isdigit, given[0] or ""))
                found += [name] * (has_digits and self._outcome(given, wanted) > careful._outcome(given, wanted))
        return found

    def merged_targets(self) -> list[str]:
        """The first two targets whose different numbers `squad` makes one answer."""
        first: dict[tuple[str, ...], tuple[str, list[str]]] = {}
        for name, wanted in self.targets.items() if self.parameters.get("normalize") == "squad" else ():
            for text in wanted[0]:
                other, words = first.setdefault(tuple(tokens(text, "squad")), (name, own := tokens(text, "answer")))
                if other != name and words != own:
                    return [other, name]
        return []

    def class_scores(
        self, outcomes: Sequence[tuple[Any, ...]], kind: type[ClassScores] = ClassScores
    ) -> list[ClassScores]:
        kept = [(index, outcome) for index, outcome in enumerate(outcomes) if outcome]
        return [
            kind(((index, labels[column], scores[column]) for index, (labels, scores) in kept), self.parameters)
            for column in range(len(self.classes))
        ]

    def by_class(self, columns: Sequence[ClassScores], weights: Sequence[int]) -> list[float | None]:
        return [CLASS_METRICS[self.kind](column, weights) for column in columns]

    def value(self, scored: Scored) -> tuple[float | None, dict[str, float | None]]:
        """The metric's value, and each class's if it has classes."""
        if self.kind in CLASS_METRICS:
            values = self.by_class(self.class_scores(scored.outcomes), [1] * len(scored.outcomes))
            return macro(values, self.parameters), dict(zip(self.classes, values))
        if self.kind in PAIR_METRICS:
            return PAIR_METRICS[self.kind](Pairs(scored.outcomes), [1] * len(scored.outcomes)), {}
        kept = [outcome for outcome in scored.outcomes if outcome]
        return ratio(math.fsum(top for top, _ in kept), sum(bottom for _, bottom in kept), self.metric), {}


def ratio(numerator: float, denominator: float, metric: Json) -> float | None:
    if metric["reciprocal"]:
        # One over a mean that is not positive would turn the order of systems upside down.
        return denominator / numerator if numerator > 0 and denominator else None
    return numerator / denominator if denominator else None
