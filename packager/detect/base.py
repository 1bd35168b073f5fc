"""What every detector is given."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate

from packager.detect.decodings import View, views_of
from packager.detect.offsets import SEPARATOR
from packager.findings import Finding
from packager.formats.pieces import Cells, File, Picture, Text

__all__ = ["SEPARATOR", "Batch", "Detector"]


class Batch:
    """Texts of one kind, joined, so that thousands of small files cost one call of each matcher."""

    def __init__(self, texts: Sequence[Text]) -> None:
        self.texts = texts
        self.kind = texts[0].kind
        self.is_raw = texts[0].is_raw
        self.data = SEPARATOR.join(text.data for text in texts)
        self.starts = list(accumulate((len(text.data) + len(SEPARATOR) for text in texts[:-1]), initial=0))

    @cached_property
    def views(self) -> Sequence[View]:
        """The stored bytes, then each decoded reading of them. All detectors share the work."""
        return views_of(self.data, self.kind)

    def text_at(self, offset: int) -> Text:
        """The text at an offset into `data`, whichever block owns the place."""
        return self.texts[bisect_right(self.starts, offset) - 1]

    def spot(self, offset: int) -> tuple[Text, int] | None:
        """The text at an offset into `data`, and the offset within it; None if a neighbouring block owns it."""
        index = bisect_right(self.starts, offset) - 1
        text, within = self.texts[index], offset - self.starts[index]
        return (text, within) if text.lead <= within < len(text.data) - text.trail else None


class Detector:
    """Overrides what it looks at. Each worker process makes its own, from a factory that can be pickled."""

    def text(self, batch: Batch) -> Iterable[Finding]:
        return ()

    def cells(self, cells: Cells) -> Iterable[Finding]:
        return ()

    def picture(self, picture: Picture) -> Iterable[Finding]:
        return ()

    def file(self, file: File) -> Iterable[Finding]:
        return ()
