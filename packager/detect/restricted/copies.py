"""Finds withheld files again: by their bytes, and by what they show."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from packager.core.wording import counted
from packager.detect.restricted.store import Store
from packager.findings import Finding, finding
from packager.formats.pieces import Picture

if TYPE_CHECKING:
    from PIL.Image import Image

    from packager.detect.pictures import PictureIndex

_ILLUSTRATED = 50
_MANY_PICTURES = 1000


@dataclass(frozen=True)
class PictureSearch:
    originals: Callable[[str, bytes], "Image | None"] | None = None
    """Gives the withheld picture that has this path, and a print that starts with these bytes."""
    deep: bool = False

    def notes(self, store: Store) -> Iterator[str]:
        known = counted(number := len(store["print_sources"]), "withheld picture")
        if self.deep and number:
            yield f"Pictures were sought among {known} by the deep search."
        elif number >= _MANY_PICTURES:
            yield (
                f"Pictures were sought among {known} by the standard search, which among so many can miss a crop to "
                "under half of each side. `picture_search: deep` in policy.yaml finds more, and takes longer."
            )


def copy_key(sha256: str) -> int:
    return int(sha256[:16], 16)


class Copies:
    def __init__(self, store: Store, search: PictureSearch | None = None) -> None:
        self.store, self._search, self._illustrated = store, search or PictureSearch(), 0

    def of_file(self, path: str, sha256: str, location: str = "") -> Iterator[Finding]:
        keys = self.store["copy_keys"]
        if not sha256 or not len(keys):
            return
        key = np.uint64(copy_key(sha256))
        index = int(keys.searchsorted(key))
        while index < len(keys) and keys[index] == key:
            entry = self.store["copies"][index]
            if entry["sha256"].tobytes().hex() == sha256:
                origin = self.store.origin(entry["source"])
                message = f"This is a copy of a file that the asset `{origin.asset}` withholds."
                yield finding("restricted.copy", path, message, location=location, origin=origin.place)
                return
            index += 1

    def of_picture(self, picture: Picture) -> Iterator[Finding]:
        sources = self.store["print_sources"]
        if len(sources) and (match := self._pictures.match(picture.load())):
            origin = self.store.origin(sources[match.row])
            message = f"This picture shows an image that the asset `{origin.asset}` withholds."
            found = finding("restricted.picture", picture.path, message, location=picture.location, origin=origin.place)
            self._illustrated += 1
            if self._search.originals and self._illustrated <= _ILLUSTRATED:
                from packager.detect.pictures import marked

                record = self._pictures.files.records[match.row].tobytes()
                if original := self._search.originals(origin.place, record):
                    found = replace(found, pictures=marked(match, picture.load(), original))
            yield found

    @cached_property
    def _pictures(self) -> "PictureIndex":
        from packager.detect.pictures import PictureIndex

        return PictureIndex(self.store.folder, deep=self._search.deep)
