"""Repairs a file as staging does, and checks what every repair promises. All names are invented."""

import io
import zipfile

import numpy as np
from PIL import Image

from packager.core.limits import Limits
from packager.registry.identity import Identity, Replacement
from packager.sanitize import repair

NAME = "Odalys Verhoek"
USER = "overhoek3"


class Bench:
    def __init__(self, folder):
        self.file = folder / "staged"
        self.repairs = []

    def once(self, name, data, replacements=(), limits=None):
        self.file.write_bytes(data)
        identity = Identity(replacements=tuple(Replacement(*entry) for entry in replacements))
        self.repairs = repair(self.file, name, data[:4096], identity, limits or Limits())
        assert list(self.file.parent.iterdir()) == [self.file]
        return self.file.read_bytes()

    def repaired(self, name, data, replacements=()):
        """The repaired bytes, which are new, the same each time, and in need of no further repair."""
        result = self.once(name, data, replacements)
        assert self.repairs
        assert result != data
        assert self.untouched(name, result, replacements), self.repairs
        assert self.once(name, data, replacements) == result
        return result

    def untouched(self, name, data, replacements=(), limits=None):
        return self.once(name, data, replacements, limits) == data and not self.repairs


def names_nobody(data):
    return not any(word.encode(charset) in data for word in ("Verhoek", USER) for charset in ("utf-8", "utf-16-le"))


def noise(seed=0, mode="RGB"):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (24, 40, 4), np.uint8)).convert(mode)


def exif(orientation=1):
    tags = Image.Exif()
    tags.update({0x013B: NAME, 0x0112: orientation, 0x8769: {0xA430: NAME}, 0x8825: {1: "N"}})
    return tags


def saved(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def photo():
    return saved(noise(), "JPEG", exif=exif())


def written(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def zipped(members, when=(2026, 3, 4, 5, 6, 8), method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name, when), data, zipfile.ZIP_STORED if name == "mimetype" else method)
    return buffer.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
