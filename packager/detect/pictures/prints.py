"""What is kept of a withheld picture: hashes and features by which to find it, and a small copy to confirm it."""

from io import BytesIO

import numpy as np
from PIL import Image

from packager.detect.pictures import features, grid
from packager.detect.pictures.files import RECORD
from packager.detect.pictures.grid import Array
from packager.detect.pictures.perceptual_hash import hashes, is_plain

COPY_SIDE = 128
WORK_SIDE = 256

_LEAST_RANGE = 0.1


def thumbprint(image: Image.Image) -> bytes | None:
    """None for a picture too small or too plain to be told from others."""
    if min(image.size) < grid.SMALLEST_SIDE:
        return None
    picture = grid.tones_of(grid.shrunk(grid.opaque(image), WORK_SIDE))
    cells = grid.sample(picture, grid.WHOLE)
    if np.ptp(cells) < _LEAST_RANGE or is_plain(grid.levelled(cells)):
        return None
    small, kept, content = small_copy(picture), features.to_keep(picture), grid.content_box(picture)
    Image.fromarray(np.rint(small * 255).astype(np.uint8)).save(copy := BytesIO(), "JPEG", quality=95, optimize=True)
    record = np.zeros((), RECORD)
    record["hash"], record["content"] = hashes(cells)[0], np.rint(np.multiply(content, 255))
    if grid.has_margins(content):
        record["content_hash"] = hashes(grid.sample(picture, content))[0]
    record["aspect"], record["drawing"] = picture.shape[1] / picture.shape[0], grid.is_drawing(small)
    record["features"], record["copy_bytes"] = len(kept), copy.tell()
    return record.tobytes() + kept.tobytes() + copy.getvalue()


def small_copy(picture: Array) -> Array:
    return features.resized(picture, grid.size_for(picture.shape[1], picture.shape[0], COPY_SIDE)).clip(0, 1)


def decoded(copy: bytes) -> Array:
    return np.asarray(Image.open(BytesIO(copy), formats=["JPEG"]), np.float32) / 255
