"""HEIF, as phones write it."""

from packager.formats.binary import trailing
from packager.formats.images import check_pixels
from packager.formats.media import boxes
from packager.formats.pieces import Picture
from packager.formats.source import Nested, Output, Source, not_read
from packager.formats.tags import read_exif, read_xmp


def read_heif(source: Source) -> Output:
    import pi_heif

    top = list(boxes(source, 0, source.size))
    if not any(kind == b"meta" for kind, _, _ in top):
        raise not_read("A HEIF file with no still picture", "Save it as MP4, or its frames as PNG.")
    file = pi_heif.open_heif(source.exactly(0, source.size))
    source.budget.foresee(members=len(file) - 1)
    for number, image in enumerate(file, 1):
        yield from read_exif(source, image.info["exif"]) if image.info.get("exif") else ()
        yield from read_xmp(source, image.info.get("xmp") or b"")
        check_pixels(source, *image.size)
        yield Picture(image.to_pillow, f"picture {number}" if len(file) > 1 else "")
    for kind, start, end in top:
        if kind == b"mpvd":
            yield Nested(source.window(start, end), location="motion photo")
    yield from trailing(source, top[-1][2])
