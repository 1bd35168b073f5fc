"""Finds withheld files again: by their bytes, and by what they show."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np

from packager.detect.restricted.store import Store
from packager.findings import Finding, finding
from packager.formats.pieces import Picture

if TYPE_CHECKING:
    from PIL.Image import Image

    from packager.detect.pictures import PictureIndex

Originals = Callable[[str, bytes], "Image | None"]
"""Gives the withheld picture that has this path and this print."""

_ILLUSTRATED = 50
_THUMBNAIL = (512, 512)


def copy_key(sha256: str) -> int:
    return int(sha256[:16], 16)


class Copies:
    def __init__(self, store: Store, originals: Originals | None = None) -> None:
        self.store, self._originals, self._illustrated = store, originals, 0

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
        if len(sources) and (index := self._pictures.match(picture.load())) is not None:
            origin = self.store.origin(sources[index])
            message = f"This picture shows an image that the asset `{origin.asset}` withholds."
            found = finding("restricted.picture", picture.path, message, location=picture.location, origin=origin.place)
            self._illustrated += 1
            if self._originals and self._illustrated <= _ILLUSTRATED:
                thumbprint = self.store["prints"].reshape(len(sources), -1)[index].tobytes()
                if original := self._originals(origin.place, thumbprint):
                    found = replace(found, pictures=(_thumbnail(picture.load()), _thumbnail(original)))
            yield found

    @cached_property
    def _pictures(self) -> "PictureIndex":
        from packager.detect.pictures import PRINT_BYTES, PictureIndex

        shape = (len(self.store["print_sources"]), PRINT_BYTES)
        return PictureIndex(np.memmap(self.store.folder / "prints", np.uint8, "r", shape=shape))


def _thumbnail(image: "Image") -> bytes:
    from PIL import Image

    if image.mode.startswith(("I", "F")):
        small = image.convert("F")
        small.thumbnail(_THUMBNAIL)
        values = np.nan_to_num(np.asarray(small), posinf=0, neginf=0)
        image = Image.fromarray(((values - values.min()) * (255 / (np.ptp(values) or 1))).astype(np.uint8))
    small = image.convert("RGB")
    small.thumbnail(_THUMBNAIL)
    small.save(encoded := BytesIO(), "JPEG", quality=80)
    return encoded.getvalue()
