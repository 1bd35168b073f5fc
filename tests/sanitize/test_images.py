import hashlib
import io
import random

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps, ImageSequence, PngImagePlugin

from tests.sanitize.support import NAME, USER, exif, names_nobody, noise, photo, saved

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
XMP = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><dc:creator>{NAME}</dc:creator></x:xmpmeta>'.encode()
TIMING = {"duration": [40, 80, 120], "loop": 3}


def frames():
    return {"save_all": True, "append_images": [noise(1), noise(2)]}


def png_text(**texts):
    info = PngImagePlugin.PngInfo()
    for key, value in {"Author": NAME, **texts}.items():
        info.add_text(key, value)
    info.add_itxt("Comment", NAME, zip=True)
    info.add(b"prVt", USER.encode())
    return info


def raw_profile(block):
    return f"\nexif\n{len(block):8}\n{block.hex()}\n"


PICTURES = {
    "png": lambda: saved(
        noise(mode="RGBA"), "PNG", pnginfo=png_text(), exif=exif(6), icc_profile=PROFILE, dpi=(300, 300)
    ),
    "png palette": lambda: saved(noise(mode="P"), "PNG", pnginfo=png_text(), transparency=3),
    "png raw profile": lambda: saved(
        noise(), "PNG", pnginfo=png_text(**{"Raw profile type exif": raw_profile(exif(8).tobytes())})
    ),
    "apng": lambda: saved(noise(), "PNG", pnginfo=png_text(), **frames(), **TIMING),
    "jpeg": lambda: saved(noise(), "JPEG", exif=exif(6), comment=NAME, xmp=XMP, icc_profile=PROFILE, dpi=(300, 300)),
    "jpeg progressive": lambda: saved(
        noise(), "JPEG", exif=exif(), dpi=(96, 96), progressive=True, restart_marker_blocks=1
    ),
    "jpeg cmyk": lambda: saved(noise(mode="CMYK"), "JPEG", comment=NAME),
    "jpeg turned by xmp": lambda: saved(noise(), "JPEG", xmp=XMP + b'<r tiff:Orientation="6"/>'),
    "mpo": lambda: saved(noise(), "MPO", exif=exif(3), comment=NAME, **frames()),
    "tiff": lambda: saved(noise(), "TIFF", tiffinfo={315: NAME, 274: 3, 700: XMP}, icc_profile=PROFILE, dpi=(300, 300)),
    "tiff exif": lambda: saved(noise(), "TIFF", exif=exif().tobytes()),
    "tiff pages": lambda: saved(noise(), "TIFF", description=NAME, compression="tiff_lzw", **frames()),
    "tiff jpeg": lambda: saved(noise(), "TIFF", artist=NAME, compression="jpeg"),
    "bigtiff": lambda: saved(noise(mode="I;16"), "TIFF", artist=NAME, big_tiff=True),
    "webp": lambda: saved(noise(mode="RGBA"), "WEBP", exif=exif(6), xmp=XMP, icc_profile=PROFILE),
    "webp animated": lambda: saved(noise(), "WEBP", exif=exif(), lossless=True, **frames(), **TIMING),
    "gif": lambda: saved(noise(), "GIF", comment=NAME, transparency=2, **frames(), **TIMING),
}


def as_shown(data):
    shown = []
    for frame in ImageSequence.Iterator(Image.open(io.BytesIO(data))):
        upright = ImageOps.exif_transpose(frame)
        settings = [frame.info.get(key) for key in ("icc_profile", "dpi", "duration", "loop", "transparency")]
        shown.append((upright.mode, upright.size, upright.tobytes(), upright.getpalette(), settings))
    return shown


@pytest.mark.parametrize("kind", PICTURES)
def test_a_picture_loses_its_metadata_and_looks_the_same(bench, kind):
    original = PICTURES[kind]()
    repaired = bench.repaired("any.name", original + USER.encode())
    assert names_nobody(repaired)
    assert NAME.encode().hex().encode() not in repaired
    assert as_shown(repaired) == as_shown(original)


@pytest.mark.parametrize("kind", PICTURES)
def test_a_picture_that_was_cut_off_is_left_for_the_gate(bench, kind):
    original = PICTURES[kind]()
    assert bench.untouched("a", original[: len(original) * 3 // 5])


@pytest.mark.parametrize("kind", PICTURES)
def test_changed_bytes_never_raise(bench, kind):
    rng, original = random.Random(kind), PICTURES[kind]()
    for _ in range(15):
        data = bytearray(original)
        data[rng.randrange(400)] = rng.randrange(256)
        assert (bench.once("a", bytes(data)) != data) == bool(bench.repairs)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "WEBP", "GIF"])
def test_a_bare_picture_keeps_its_bytes(bench, kind):
    assert bench.untouched("a", saved(noise(), kind))


def test_a_png_whose_text_fails_its_checksum_is_left(bench):
    assert bench.untouched("a.png", PICTURES["png"]().replace(b"Author", b"Authos"))


def test_a_jpeg_loses_its_thumbnail(bench):
    thumbnail, plain = saved(noise(5), "JPEG"), saved(noise(), "JPEG")
    segment = b"\xff\xe0" + (len(thumbnail) + 8).to_bytes(2) + b"JFXX\0\x10" + thumbnail
    assert bench.repaired("a.jpg", plain[:20] + segment + plain[20:]) == plain


def test_adobe_rgb_is_still_marked(bench):
    tags = exif()
    tags[0x8769] = {0xA001: 0xFFFF, 0xA005: {1: "R03"}}
    repaired = Image.open(io.BytesIO(bench.repaired("a.jpg", saved(noise(), "JPEG", exif=tags))))
    assert repaired.getexif().get_ifd(0xA005) == {1: "R03"}


@pytest.mark.parametrize("options", [{"imagej": True}, {"ome": True}, {"tile": (16, 16), "byteorder": ">"}])
def test_a_stack_keeps_its_shape(bench, options):
    import tifffile

    stack, buffer = np.arange(2 * 5 * 32 * 32, dtype=np.uint16).reshape(2, 5, 32, 32), io.BytesIO()
    owner = {} if "ome" in options else {"owner": USER}
    tifffile.imwrite(buffer, stack, metadata={"axes": "ZCYX", **owner}, software=NAME, **options)
    repaired = bench.repaired("a.tif", buffer.getvalue())
    assert names_nobody(repaired)
    assert np.array_equal(tifffile.imread(io.BytesIO(repaired)), stack)


def test_a_stack_with_unlisted_pictures_is_left(bench):
    import tifffile

    buffer = io.BytesIO()
    tifffile.imwrite(buffer, np.ones((6, 8, 8), np.uint8), imagej=True, truncate=True, software=NAME)
    assert bench.untouched("a.tif", buffer.getvalue())


def test_a_dicom_file_with_a_tiff_preamble_is_left(bench):
    data = bytearray(PICTURES["tiff pages"]())
    data[128:132] = b"DICM"
    assert bench.untouched("a", bytes(data))


def test_a_repair_carries_the_digest_of_the_original(bench):
    bench.repaired("figures/a.jpg", photo())
    assert [(r.path, r.original) for r in bench.repairs] == [("figures/a.jpg", hashlib.sha256(photo()).hexdigest())]
