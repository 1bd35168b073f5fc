"""Ids of known sources, recognised by their shape alone, whether or not a project declares them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import regex

from packager.catalog.sources import Shape, Source, sources_with
from packager.detect.anchors import Group
from packager.detect.base import Batch, Detector
from packager.detect.restricted.quota import Quota, excerpt
from packager.findings import Finding, finding
from packager.formats.pieces import Kind, Text
from packager.registry.shapes import compiled, expression
from packager.runtime.matcher import Matcher

if TYPE_CHECKING:
    from packager.registry.assets import Asset

LONGEST_ID = 256
_SECONDS = 1.0


@dataclass(frozen=True)
class _Known:
    source: Source
    shape: Shape
    backwards: "regex.Pattern[bytes]"
    beside: re.Pattern[bytes]
    asset: str

    @property
    def rule(self) -> str:
        if not self.source.restricted:
            return "restricted.open_source"
        certain = "unverified" not in (self.shape.evidence, self.source.license.evidence)
        return "restricted.id_shape" if certain and self.shape.strength == "strong" else "restricted.possible_id"

    def start(self, data: bytes, end: int) -> int | None:
        """Where the id that ends here begins; None if it is part of something longer."""
        if self.beside.match(data, end):
            return None
        try:
            found = self.backwards.match(data, max(0, end - LONGEST_ID), end, timeout=_SECONDS)
        except TimeoutError:
            found = None
        # The matcher has already seen the shape, so an id too long to delimit is still reported.
        start = found.start() if found else max(0, end - LONGEST_ID)
        return None if found and start and self.beside.match(data, start - 1) else start

    @property
    def more(self) -> str:
        return f"More ids have the shape of the {self.shape.name} of {self.source.name}."

    def finding(self, text: Text, within: int, match: str, data: bytes, start: int, end: int) -> Finding:
        return finding(
            self.rule, text.path, self.message(), location=text.place(within), match=match,
            excerpt=excerpt(data, start, end), origin=self.source.name,
        )  # fmt: skip

    def message(self) -> str:
        what = f"This has the shape of the {self.shape.name} of {self.source.name}"
        if not self.source.restricted:
            return f"{what}, an open source whose terms still apply: {self.source.license.text}."
        return f"{what}, which the asset `{self.asset}` withholds." if self.asset else f"{what}, a restricted source."


class ShapeDetector(Detector):
    def __init__(self, extra_sources: Sequence[Source] = (), assets: Sequence["Asset"] = ()) -> None:
        known = sources_with(extra_sources)
        declared = {
            name: asset.id
            for asset in reversed(assets)
            if asset.source in known
            for name in (asset.source, *known[asset.source].ids_of)
        }
        self._known = [
            _known(source, shape, declared.get(source.id, "")) for source in known.values() for shape in source.shapes
        ]
        # A project's own sources come after the catalogue's, whose shapes are among every view's anchors.
        self._first_own = len(anchors())
        self._own = Matcher([expression(known.shape) for known in self._known[self._first_own :]])

    def text(self, batch: Batch) -> Iterator[Finding]:
        quota = Quota()
        for view in batch.views:
            # The last end of a run comes first, so that its shorter forms fall inside what was taken.
            taken: dict[int, int] = {}
            spans = []
            own = ((self._first_own + index, end) for index, end in self._own.hits(view.data))
            for index, end in sorted((*view.anchors[Group.SHAPES], *own), key=lambda hit: -hit[1]):
                start = self._known[index].start(view.data, end) if end <= taken.get(index, end) else None
                if start is not None and not view.is_context(start):
                    taken[index] = start
                    spans.append((start, -end, index))
            covered = 0
            for start, back, index in sorted(spans):
                known, end = self._known[index], -back
                strong = known.rule == "restricted.id_shape"
                # Random bytes hold the short shapes by chance.
                if not strong and (end <= covered or (batch.kind is Kind.BYTES and end - start < 7)):
                    continue
                covered = max(covered, end)
                offset = view.origin(start)
                if (spot := batch.spot(offset)) and quota.is_new(offset, index):
                    match = view.data[start:end].decode(errors="replace") if known.source.restricted else ""
                    make = partial(known.finding, *spot, match, view.data, start, end)
                    quota.add(spot[0].path, index, match, make, known.more)
        return quota.findings()


def anchors() -> list[bytes]:
    return [_opening(shape) for source in sources_with(()).values() for shape in source.shapes]


def _opening(shape: Shape) -> bytes:
    """A column of other ids may hold a short shape in every ninth row. The matcher refuses those far more cheaply."""
    edge = f"(?:^|[^{shape.not_beside}])" if shape.not_beside else ""
    return f"{'' if shape.ignore_case else '(?-i)'}{edge}(?:{shape.pattern})".encode()


def _known(source: Source, shape: Shape, asset: str) -> _Known:
    beside = f"[{shape.not_beside}]" if shape.not_beside else "(?!)"
    edge = re.compile(beside.encode(), re.IGNORECASE if shape.ignore_case else 0)
    return _Known(source, shape, compiled(shape, regex.REVERSE | regex.POSIX), edge, asset)
