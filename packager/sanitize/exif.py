"""What is kept of EXIF and XMP: only what changes how the pixels are shown."""

import re
import struct
import warnings

from PIL import ExifTags, Image

EXIF_PREFIX = b"Exif\0\0"

_TAG, _IFD = ExifTags.Base, ExifTags.IFD
_RESOLUTION = (_TAG.XResolution, _TAG.YResolution, _TAG.ResolutionUnit)
_XMP_ORIENTATION = re.compile(rb"""tiff:Orientation(?:=["']|>)([2-8])""")
_XMP = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b'<rdf:Description xmlns:tiff="http://ns.adobe.com/tiff/1.0/" tiff:Orientation="%s"/></rdf:RDF></x:xmpmeta>'
)


def bare_exif(block: bytes) -> bytes:
    """An EXIF block, without its prefix, of orientation, resolution and colour space. Empty if they are the usual."""
    old, new = Image.Exif(), Image.Exif()
    with warnings.catch_warnings(action="ignore"):
        try:
            old.load(block)
        except (SyntaxError, struct.error):  # no viewer gets an orientation out of it either
            return b""
        if old.get(_TAG.Orientation) in range(2, 9):
            new[_TAG.Orientation] = int(old[_TAG.Orientation])
        if all(tag in old for tag in _RESOLUTION) and old[_TAG.XResolution] != 72:
            new.update({tag: old[tag] for tag in _RESOLUTION})
        # Cameras mark Adobe RGB in this way, with no profile.
        if _IFD.Interop in old.get_ifd(_IFD.Exif) and old.get_ifd(_IFD.Interop).get(1) == "R03":
            new[_IFD.Exif] = {_TAG.ColorSpace: 0xFFFF, _IFD.Interop: {1: "R03"}}
        return new.tobytes().removeprefix(EXIF_PREFIX) if len(new) else b""


def bare_xmp(packet: bytes) -> bytes:
    """An XMP packet of the orientation alone. Empty if the picture is upright."""
    match = _XMP_ORIENTATION.search(packet)
    return _XMP % match[1] if match else b""
