"""Applies each row rule to the tables that it does not name, and tells rows of cases from figures for each source."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from packager.detect.restricted.words import Array
from packager.formats.cells import holds_name, named_as, suggests_ids, words_of
from packager.gate.unruled.reading import Shipped
from packager.plan.types import RuleRef
from packager.stage.conditions import KEEP, MATCH, Notes, Test, evaluate
from packager.stage.row_filter import CompiledRules
from packager.tables import Block, Row
from packager.tables.columns import shown

_EVERYDAY_VALUE = re.compile(
    r"-?[0-9.]{1,5}|true|false|yes|no|[a-z]|train(?:ing)?|val(?:id(?:ate|ation)?)?|dev|eval|test"
)
_EVERYDAY_COLUMNS = frozenset({
    "split", "set", "subset", "fold", "partition", "phase", "mode", "stage", "label", "class", "target", "type",
    "group", "category", "id", "idx", "index", "key", "value", "year", "age", "sex", "gender", "score", "level",
    "status", "version",
})  # fmt: skip
_SETTINGS = frozenset(
    {"model", "seed", "run", "fold", "epoch", "step", "k", "shots", "year", "threshold", "class", "label"}
)
_FIGURES = frozenset({
    "mean", "avg", "average", "median", "std", "sd", "stderr", "ci", "count", "total", "sum", "percent", "share",
    "rate", "accuracy", "acc", "auc", "auroc", "auprc", "f1", "precision", "recall", "sensitivity", "specificity",
    "metric",
})  # fmt: skip
_FIGURE = re.compile(r"[-+<(\[]?[0-9.][-0-9.,eE%±+/ ()\[\]]*|nan|")
MOST_SUMMARY_ROWS = 5000


@dataclass
class Ruled:
    """The rows of a table that a rule would withhold."""

    ref: RuleRef
    rows: Array
    column: str
    value: str
    unlisted: Array | None
    """For `not_in`: the column's keys, if it has none of the listed values and so may mean something else."""

    @property
    def is_everyday(self) -> bool:
        """Such as `split` with `train`, which any dataset and any log has."""
        words = words_of(self.column)
        is_common = len(words) == 1 and words[0] in _EVERYDAY_COLUMNS
        return is_common and _EVERYDAY_VALUE.fullmatch(self.value.lower()) is not None


class _Rows(Block):
    def __init__(self, shipped: Shipped, wanted: frozenset[str]) -> None:
        self.shipped, self.wanted, self.count = shipped, wanted, len(shipped.rows)

    def values(self, column: str) -> list[Any]:
        texts = self.shipped.texts.get(named_as(column, self.wanted) or "")
        return [None] * self.count if texts is None else [list(t) if type(t) is tuple else t for t in texts]

    def has(self, column: str) -> bool:
        return named_as(column, self.wanted) in self.shipped.texts

    def rows(self) -> list[Row]:
        raise NotImplementedError

    def stored_text(self, marks: bytes) -> bytes:
        raise NotImplementedError


def ruled_rows(rules: CompiledRules, ref: RuleRef, shipped: Shipped, wanted: frozenset[str]) -> Iterator[Ruled]:
    """A missing value proves nothing here, since the column may be another."""
    block, tested = _Rows(shipped, wanted), list[tuple[Test, bytes]]()

    def verdicts(test: Test, block: Block) -> bytes:
        tested.append((test, test.verdicts(block.values(test.where.column), ",", Notes())))
        return tested[-1][1]

    rows = np.flatnonzero(np.frombuffer(evaluate(rules.condition(ref), block, verdicts), np.uint8) == MATCH)
    if len(rows):
        test, own = min(
            ((test, own) for test, own in tested if own[rows[0]] == MATCH), key=lambda pair: pair[0].negated
        )
        column = named_as(test.where.column, wanted) or ""
        unlisted = np.unique(shipped.keys[column]) if test.negated and KEEP not in own else None
        yield Ruled(ref, rows, column, shown(str(shipped.texts[column][rows[0]]).strip()), unlisted)


def is_summary(whole: Shipped, ruled: Ruled, wanted: frozenset[str], of_cases: frozenset[str]) -> bool:
    """Whether a table, with all its columns, has one row for each source, or for each source and model or the like."""
    tested = [name for name in whole.texts if named_as(name, wanted) == ruled.column]
    tested = tested or [name for name in whole.texts if holds_name(name, frozenset({ruled.column}))]
    if not tested or any(named_as(name, of_cases) for name in whole.texts):
        return False
    if not whole.rows.any():
        return True  # a file of settings
    others = {name: words_of(name.rpartition(".")[2]) for name in whole.texts if name not in tested}
    worded = [name for name in others if not all(_FIGURE.fullmatch(str(text)) for text in whole.texts[name])]
    settings = [name for name, words in others.items() if not _SETTINGS.isdisjoint(words)]
    if any(suggests_ids(n) and n not in settings and (n in worded or others[n][-1] == "id") for n in others):
        return False
    figures = [name for name, words in others.items() if not _FIGURES.isdisjoint(words)]
    repeating = [n for n in others if n not in figures and 2 * len(np.unique(whole.keys[n])) <= len(whole.rows)]
    sources = whole.keys[tested[0]].tolist()
    for labels in (worded, worded + settings, worded + settings + repeating * bool(figures)):
        points = list(zip(*(whole.keys[name].tolist() for name in labels), strict=True)) or [()] * len(sources)
        if len(set(zip(sources, points, strict=True))) < len(sources):
            continue
        # Cases have one source each, and the points of a grid have several.
        if len(set(sources)) == len(sources) or len(set(points)) <= 0.8 * len(points):
            return True
        if figures and len(set(sources)) == 1 and all(str(t).count(" ") < 4 for n in worded for t in whole.texts[n]):
            return True
    return False
