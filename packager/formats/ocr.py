"""Text in pixels, through the optional `ocr` extra."""

from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from packager.findings import usage_error
from packager.formats.pieces import Kind, Text

if TYPE_CHECKING:
    from PIL.Image import Image

_SMALLEST_SIDE = 8
_TILE = 2000
"""The engine shrinks a larger picture to this size, which would lose small labels."""
_OVERLAP = 300


def require_ocr() -> None:
    if not (find_spec("rapidocr") and find_spec("onnxruntime")):
        raise usage_error(
            "usage.option",
            "",
            "Reading text in pixels needs the `ocr` extra, which is not installed.",
            remedy="Run `pip install 'croissant-packager[ocr]'`, or go without `--ocr` and the policy's `ocr` key.",
        )


@cache
def _engine() -> Any:
    require_ocr()
    import onnxruntime  # type: ignore[import-untyped, unused-ignore]
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()
    return RapidOCR(params={"Global.log_level": "critical"})


def _eight_bit(image: "Image") -> "Image":
    import numpy as np
    from PIL import Image

    if image.mode[0] in "IF":
        pixels = np.nan_to_num(np.asarray(image, np.float32))
        low, high = pixels.min(), pixels.max()
        image = Image.fromarray(((pixels - low) * (255 / (high - low or 1))).astype(np.uint8))
    if image.has_transparency_data:
        # Mid grey shows both black and white lettering.
        image = Image.alpha_composite(Image.new("RGBA", image.size, (160, 160, 160)), image.convert("RGBA"))
    return image.convert("RGB")


def _views(image: "Image") -> Iterator["Image"]:
    yield image
    if max(image.size) > _TILE * 1.25:
        for top in range(0, max(1, image.height - _OVERLAP), _TILE - _OVERLAP):
            for left in range(0, max(1, image.width - _OVERLAP), _TILE - _OVERLAP):
                yield image.crop((left, top, min(left + _TILE, image.width), min(top + _TILE, image.height)))


def text_in(image: "Image", location: str) -> Iterator[Text]:
    if min(image.size) >= _SMALLEST_SIDE:
        lines = [line for view in _views(_eight_bit(image)) for line in _engine()(view).txts or ()]
        if lines:
            place = f"{location}, text in pixels" if location else "text in pixels"
            yield Text("\n".join(dict.fromkeys(lines)).encode(), Kind.PROSE, place)
