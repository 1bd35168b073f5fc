"""All searches for withheld content, which share one split of each text into words."""

from collections.abc import Iterator
from pathlib import Path

from packager.detect.base import Batch, Detector
from packager.detect.restricted.copies import Copies, PictureSearch
from packager.detect.restricted.identifiers import Identifiers
from packager.detect.restricted.passages import Found, Passages
from packager.detect.restricted.quota import Quota
from packager.detect.restricted.readings import readings
from packager.detect.restricted.store import Store
from packager.detect.restricted.words import Words
from packager.findings import Finding
from packager.formats.pieces import Cells, File, Picture


class RestrictedDetector(Detector):
    def __init__(self, folder: Path, pictures: PictureSearch | None = None, public: tuple[int, ...] = ()) -> None:
        store = Store(folder)
        self._copies = Copies(store, pictures)
        self._identifiers, self._passages = Identifiers(store, public), Passages(store)

    def text(self, batch: Batch) -> Iterator[Finding]:
        if not (self._identifiers or self._passages):
            return
        quota, found = Quota(), Found(batch)
        for view in readings(batch):
            words = Words(view.data)
            if self._identifiers:
                self._identifiers.search(batch, view, words, quota)
            if self._passages:
                self._passages.search(view, words, found)
        yield from quota.findings()
        yield from self._passages.findings(found)

    def cells(self, cells: Cells) -> Iterator[Finding]:
        return self._identifiers.cells(cells)

    def picture(self, picture: Picture) -> Iterator[Finding]:
        return self._copies.of_picture(picture)

    def file(self, file: File) -> Iterator[Finding]:
        return self._copies.of_file(file.path, file.sha256, file.location)
