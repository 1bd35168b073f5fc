"""Observes the rows of a JSON table, those of a large JSON Lines file on all workers."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from packager.describe.profile.observer import MOST_COLUMNS, Observer
from packager.describe.profile.shapes import Shape, is_date_name
from packager.describe.profile.types import ColumnProfile
from packager.tables import WHOLE, Span, Table, TableError
from packager.tables.registry import JSONL
from packager.workers import Workers

SPAN_BYTES = 16 << 20
_WIDEST_ROUND = 256

Opener = Callable[[], AbstractContextManager[Table]]


@dataclass
class Observed:
    """What the rows so far have shown."""

    root: ColumnProfile = field(default_factory=lambda: ColumnProfile("", {Shape.OBJECT: 1}))
    rows: int = 0
    read_bytes: int = 0
    settled_bytes: int = 0
    ascii: bool = True

    @property
    def shapes(self) -> int:
        return sum(len(inner.shapes) for inner in self.root.walk())

    @property
    def outline(self) -> list[tuple[object, ...]]:
        return [(*inner.members, bool(inner.items), bool(inner.others)) for inner in self.root.walk()]

    def observe(self, table: Any, span: Span = WHOLE) -> "Observed":
        observer, lines, shapes = (
            Observer(table.format.loaded_by),
            table.format == JSONL,
            self.shapes if self.rows else 0,
        )
        for block in table.blocks(span=span):
            if block.count:
                observer.members(
                    self.root,
                    block.rows(),
                    (self.rows + 1).__add__,
                    MOST_COLUMNS,
                    lambda key: lines and is_date_name(key),
                )
                self.rows += block.count
                self.read_bytes += sum(map(len, block.texts)) + sum(map(len, block.gaps.values()))
                if shapes < (shapes := self.shapes):
                    self.settled_bytes = self.read_bytes
        self.ascii &= observer.ascii
        return self

    def add(self, later: "Observed", start: "Observed") -> None:
        """`later` went on from `start` as if no rows lay between. All three have the same outline."""
        shapes, between = self.shapes, self.rows - start.rows
        for own, other in zip(self.root.walk(), later.root.walk(), strict=True):
            own.not_finite |= other.not_finite
            own.shapes |= {shape: row + between for shape, row in other.shapes.items() if shape not in own.shapes}
            if other.low and (not own.low or other.low[0] < own.low[0]):
                own.low = other.low[0], other.low[1] + between
            if other.high and (not own.high or other.high[0] > own.high[0]):
                own.high = other.high[0], other.high[1] + between
        if self.shapes > shapes:
            self.settled_bytes = self.read_bytes + later.settled_bytes - start.read_bytes
        self.rows += later.rows - start.rows
        self.read_bytes += later.read_bytes - start.read_bytes
        self.ascii &= later.ascii


def observe_in_spans(opened: Opener, workers: Workers) -> Observed | None:
    """None for a table that must be read in one piece, if only to give its fault the right line.

    Each span of a round goes on from what was known before the round. A new key says something of the rows that
    lack it, so it ends the round. The rounds are the same for any number of workers.
    """
    try:
        with opened() as table:
            spans = table.spans(SPAN_BYTES) if table.format == JSONL else []
        known, width = Observed(), 1
        if len(spans) < 2:
            return None
        while spans:
            start, task = known, partial(_continued, opened, known)
            known, *others = workers.map(task, spans[:width], label="Profiling tables", size=lambda _: SPAN_BYTES)
            taken = 1
            for later in others:
                if not start.outline == known.outline == later.outline:
                    break
                known.add(later, start)
                taken += 1
            is_steady = taken == width and (not start.rows or start.outline == known.outline)
            spans, width = spans[taken:], min(4 * width, _WIDEST_ROUND) if is_steady else 1
    except TableError:
        return None
    return known


def _continued(opened: Opener, start: Observed, span: Span) -> Observed:
    with opened() as table:
        return deepcopy(start).observe(table, span)
