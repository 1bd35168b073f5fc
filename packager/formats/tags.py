"""Metadata that several formats share: EXIF, XMP and IPTC, and what a field's name says of its value."""

import re
import struct
from collections.abc import Iterator, Mapping
from typing import Any

from packager.core.marks import UTF16_MARKS
from packager.formats.binary import is_file
from packager.formats.pieces import Kind, Role, Text
from packager.formats.source import Nested, Output, Source
from packager.formats.text import as_boilerplate, decoded, field, printable_runs, shown, utf8

_ROLE_NAMES = {
    Role.AUTHOR: """author authors artist xpauthor cameraownername ownername owner byline writereditor captionwriter
        lastmodifiedby lastsavedby lastauthor initialcreator printedby manager operator photographer albumartist
        composer engineer technician username createdby creatorname""",
    Role.ORGANIZATION: "company institution institutionname organization organisation affiliation hostcomputer",
    Role.POSITION: "gpslatitude gpslongitude gpscoordinates",
}
_ROLES = {name: role for role, names in _ROLE_NAMES.items() for name in names.split()}
_COLAB_ACCOUNT = ("user.displayName", "user.userId", "colab.authorship_tag", "colab.provenance.file_id")

_XML_ELEMENT = re.compile(
    rb"<((?:dc|pdf|xmp|xap|tiff|exif|exifEX|aux|photoshop|xmpRights|xmpDM|pdfx|meta|cp):[\w-]+)(?:\s[^<>]*)?(?<!/)>"
    rb"(.{0,4000}?)</\1>",
    re.S,
)
_XML_ATTRIBUTE = re.compile(rb"""\s(\w+:[\w-]+)\s*=\s*(["'])([^<]{1,1000}?)\2""")
_TAG = re.compile(rb"<[^<>]*>")

_EXIF_FOLDERS = {0x8769, 0x8825, 0xA005}
_GPS_FOLDER, _XMP, _IPTC, _PHOTOSHOP, _ICC, _USER_COMMENT = 0x8825, 700, 33723, 34377, 34675, 0x9286
_WINDOWS_TAGS = range(0x9C9B, 0x9CA0)
_IPTC_NAMES = {80: "By-line", 110: "Credit", 115: "Source", 116: "Copyright", 120: "Caption", 122: "Writer-Editor"}


def role_of(key: str) -> Role:
    """`creator` is a person in Dublin Core, and a program everywhere else."""
    if key.lower() == "dc:creator":
        return Role.AUTHOR
    return _ROLES.get(re.sub(r"[^a-z]", "", key.rpartition(":")[2].lower()), Role.NONE)


def named_field(source: Source, key: str, value: str | bytes, prefix: str) -> Output:
    return field(source, key, value, f"{prefix} {key}", role_of(key))


def json_fields(source: Source, value: object, location: str, key: str = "") -> Output:
    """Every key and value of parsed settings, each as a field under its dotted key."""
    if isinstance(value, dict):
        yield from as_boilerplate(decoded(source, "\n".join(map(str, value)), Kind.FIELD, f"{location} {key}".strip()))
        for name, item in value.items():
            yield from json_fields(source, item, location, f"{key}.{shown(str(name))}" if key else shown(str(name)))
    elif isinstance(value, list):
        for item in value:
            yield from json_fields(source, item, location, key)
    elif value is not None and not isinstance(value, bool):
        owner = re.sub(r"\.(?:name|displayName)$", "", key).rpartition(".")[2]
        is_account = key.endswith(_COLAB_ACCOUNT)
        yield from field(source, key, str(value), f"{location} {key}", Role.AUTHOR if is_account else role_of(owner))


def xml_roles(source: Source, data: bytes, prefix: str) -> Output:
    """The Dublin Core and XMP properties that name someone. Found by pattern, so that broken XML gives them too."""
    found = [(match[1], _TAG.sub(b"\n", match[2])) for match in _XML_ELEMENT.finditer(data)]
    found += [(match[1], match[3]) for match in _XML_ATTRIBUTE.finditer(data)]
    for key, values in found:
        if role_of(key.decode()) is not Role.NONE:
            for value in values.splitlines():
                yield from named_field(source, key.decode(), value, prefix)


def read_xmp(source: Source, data: bytes, location: str = "XMP") -> Output:
    if data.startswith(UTF16_MARKS):
        data = data.decode("utf-16", "replace").encode()
    yield from xml_roles(source, data, location)
    yield from as_boilerplate(decoded(source, data, Kind.PROSE, location))


def read_iptc(source: Source, data: bytes) -> Output:
    for match in re.finditer(rb"\x1c\x02(?=(.)([\0-\x07].))", data, re.S):
        number, start = match[1][0], match.end() + 3
        if number:
            value = data[start : start + int.from_bytes(match[2], "big")]
            yield from named_field(source, _IPTC_NAMES.get(number, f"2:{number}"), value, "IPTC")


def read_exif(source: Source, data: bytes) -> Output:
    from PIL import ExifTags, Image

    data = data.removeprefix(b"Exif\0\0")
    exif = Image.Exif()
    try:
        exif.load(data)
        yield from exif_fields(source, exif)
        thumbnail = exif.get_ifd(ExifTags.IFD.IFD1)
    except (SyntaxError, ValueError, OSError, KeyError, TypeError, struct.error):
        # Cameras and editors often leave bad offsets. Nothing in EXIF is compressed, so its text is still there.
        yield from decoded(source, printable_runs(data), Kind.FIELD, "EXIF")
        return
    yield from _tags(source, thumbnail, "EXIF thumbnail", ExifTags.TAGS)
    start, length = thumbnail.get(0x201), thumbnail.get(0x202)
    picture = data[start : start + length] if isinstance(start, int) and isinstance(length, int) else b""
    if is_file(picture) and picture.rstrip(b"\0\xff").endswith(b"\xff\xd9"):
        yield Nested(picture, location="EXIF thumbnail")


def exif_fields(source: Source, exif: Any, prefix: str = "EXIF") -> Output:
    from PIL import ExifTags

    yield from _tags(source, exif, prefix, ExifTags.TAGS)
    yield from _tags(source, exif.get_ifd(ExifTags.IFD.Exif), prefix, ExifTags.TAGS)
    gps = exif.get_ifd(_GPS_FOLDER)
    yield from _tags(source, gps, prefix, ExifTags.GPSTAGS)
    parts = [part for tag in (2, 4) if isinstance(gps.get(tag), tuple) for part in gps[tag]]
    if any(float(part) > 0 for part in parts):
        position = " ".join(f"{float(part):g}" for part in parts)
        yield from field(source, "GPSInfo", position, f"{prefix} GPSInfo", Role.POSITION)


def _tags(source: Source, tags: Mapping[int, Any], prefix: str, names: Mapping[int, str]) -> Output:
    for tag, value in tags.items():
        key = names.get(tag, f"tag {tag}")
        for data in () if tag in _EXIF_FOLDERS or tag == _ICC else _stored(tag, value):
            if tag == _XMP:
                yield from read_xmp(source, data)
            elif tag in (_IPTC, _PHOTOSHOP):
                yield from read_iptc(source, data)
            elif tag in _WINDOWS_TAGS:
                yield from named_field(source, key, data.decode("utf-16-le", "replace"), prefix)
            elif tag == _USER_COMMENT:
                yield from named_field(source, key, data[8:] if data[:8].count(0) else data, prefix)
            elif isinstance(value, str):
                yield from named_field(source, key, data, prefix)
            elif len(data) > 4:
                yield Text(data, Kind.BYTES, f"{prefix} {key}", field=key)


def _stored(tag: int, value: object) -> Iterator[bytes]:
    """A tag's bytes. Pillow reads text as Latin-1, whatever it is."""
    if isinstance(value, str):
        yield value.encode("latin-1") if max(value, default="") <= "\xff" else utf8(value)
    elif isinstance(value, bytes):
        yield value
    elif isinstance(value, tuple) and value:
        if isinstance(value[0], str | bytes):
            for item in value:
                yield from _stored(tag, item)
        elif (tag == _XMP or tag in _WINDOWS_TAGS) and all(isinstance(item, int) and 0 <= item < 256 for item in value):
            yield bytes(value)
