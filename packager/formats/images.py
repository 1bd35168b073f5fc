"""Raster pictures: their metadata, their pixels, and whatever follows their end."""

import io
import logging
import re
import struct
import warnings
import zlib
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

from packager.formats.binary import trailing
from packager.formats.compressed import inflate
from packager.formats.pieces import Kind, Picture, Text
from packager.formats.source import Output, Source, not_read, past_limit
from packager.formats.tags import exif_fields, named_field, read_exif, read_iptc, read_xmp
from packager.formats.text import field, shown, utf8

if TYPE_CHECKING:
    from PIL.Image import Image

warnings.filterwarnings("ignore", module=r"PIL\.")

_PILLOW_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP", "AVIF", "JPEG2000", "PPM")
_JPEG_MARKER = re.compile(rb"\xff[^\0\xd0-\xd7\xff]")
_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_JPEG_END, _JPEG_COMMENT = 0xD9, 0xFE
_SCAN_BYTES = 1 << 16


def check_pixels(source: Source, width: int, height: int) -> None:
    most = source.options.limits.pixels
    if width * height > most:
        raise past_limit("pixels", f"A picture of {width:,} by {height:,} has more than {most:,} pixels")


def _open(source: Source) -> "Image":
    from PIL import Image

    most = source.options.limits.pixels
    # Pillow's limit holds for the whole process, so it is never lowered: `check_pixels` enforces ours.
    Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, most)
    try:
        stream = _with_one_property_table(source) if source.reader == "avif" else source.window()
        return Image.open(stream, formats=_PILLOW_FORMATS)
    except Image.DecompressionBombError:
        raise past_limit("pixels", f"A picture has more than {most:,} pixels") from None
    except OSError as error:
        if str(error).startswith("Unsupported"):
            raise not_read(f"A picture of this kind ({error})", "Save it as PNG.") from None
        raise


def _with_one_property_table(source: Source) -> BinaryIO:
    """Some AVIF encoders give the transparency an `ipma` box of its own, which libavif refuses. They are joined."""
    head = source.head
    first = head.find(b"ipma") - 4
    second = first + int.from_bytes(head[first : first + 4])
    end = second + int.from_bytes(head[second : second + 4])
    if first < 0 or end > len(head) or head[first + 4 : first + 12] != head[second + 4 : second + 12]:
        return source.window()
    count = sum(int.from_bytes(head[at + 12 : at + 16]) for at in (first, second))
    entries = head[first + 16 : second] + head[second + 16 : end]
    joined = struct.pack(">I8sI", end - first, head[first + 4 : first + 12], count) + entries + bytes(16)
    return io.BytesIO(head[:first] + joined + source.exactly(end, source.size - end))


def _load(source: Source) -> "Image":
    image = _open(source)
    check_pixels(source, *image.size)
    image.load()
    return image


def picture_end(source: Source, start: int, reader: str) -> int:
    """Where the PNG or JPEG that starts at this offset ends."""
    if reader == "png":
        return max(end for _, _, end in png_chunks(source, start)) + 4
    return max(end for _, _, end in _jpeg_segments(source, start))


def png_chunks(source: Source, start: int = 0) -> Iterator[tuple[bytes, int, int]]:
    """Each chunk's type, and where its data starts and ends."""
    position, kind = start + 8, b""
    while kind != b"IEND":
        length, kind = struct.unpack(">I4s", source.exactly(position, 8))
        end = position + 8 + length
        stated = source.exactly(end, 4)
        checksum = 0
        for chunk in source.chunks(position + 4, end):
            checksum = zlib.crc32(chunk, checksum)
        if checksum.to_bytes(4, "big") != stated:
            raise ValueError(f"the chunk at byte {position} fails its checksum")
        yield kind, position + 8, end
        position = end + 4


def read_png(source: Source) -> Output:
    end, frames, size = 0, 1, (0, 0)
    for kind, start, end in png_chunks(source):
        if kind == b"IHDR":
            size = struct.unpack(">II", source.exactly(start, 8))
        elif kind == b"fcTL":
            frames += 1
        elif kind in (b"tEXt", b"zTXt", b"iTXt"):
            yield from _png_text(source, kind, source.exactly(start, end - start))
            source.cover(start, end)
        elif kind in (b"eXIf", b"exIf"):
            yield from read_exif(source, source.exactly(start, end - start))
        elif kind == b"iCCP":
            profile = inflate(source, source.exactly(start, end - start).partition(b"\0")[2][1:])
            yield Text(profile, Kind.BYTES, "colour profile", boilerplate=True)
    yield from trailing(source, end + 4)
    check_pixels(source, *size)
    if frames > 1:
        yield from _frames(source, _open(source))
    else:
        yield Picture(partial(_load, source))


def _png_text(source: Source, kind: bytes, data: bytes) -> Output:
    name, _, value = data.partition(b"\0")
    if kind == b"zTXt":
        value = inflate(source, value[1:])
    elif kind == b"iTXt":
        language, translated, text = value[2:].split(b"\0", 2)
        yield from field(source, "PNG text keyword", language + b" " + translated)
        value = inflate(source, text) if value[0] else text
    key = shown(name)
    yield from field(source, "PNG text keyword", name)
    if key == "XML:com.adobe.xmp":
        yield from read_xmp(source, value)
    elif key.startswith("Raw profile type") and (raw := re.fullmatch(rb"\s*\w*\s+\d+\s([\s0-9a-fA-F]*)", value)):
        yield from _profile(source, key.split()[-1].lower(), bytes.fromhex(b"".join(raw[1].split()).decode()))
    else:
        yield from named_field(source, key, value, "PNG text")
        if key in ("mxfile", "mxGraphModel"):
            from packager.formats.markup import diagrams

            yield from diagrams(source, value)


def _profile(source: Source, kind: str, data: bytes) -> Output:
    if kind == "xmp" or data.startswith(b"http://ns.adobe.com/"):
        yield from read_xmp(source, data)
    elif kind == "exif" or data.startswith(b"Exif\0"):
        yield from read_exif(source, data)
    elif kind in ("iptc", "8bim"):
        yield from read_iptc(source, data)
    yield Text(data, Kind.BYTES, f"{kind} profile", boilerplate=kind in ("icc", "icm"))


def _jpeg_segments(source: Source, start: int = 0) -> Iterator[tuple[int, int, int]]:
    """Each segment's marker, and where its data starts and ends."""
    position = start + 2
    while True:
        match = _JPEG_MARKER.match(source.at(position, 2)) or _JPEG_MARKER.search(source.at(position, _SCAN_BYTES + 1))
        if not match:
            position += _SCAN_BYTES
            source.require(position)
            continue
        marker, position = match[0][1], position + match.end()
        if marker == _JPEG_END:
            yield marker, position, position
            return
        end = position + max(2, int.from_bytes(source.exactly(position, 2), "big"))
        source.require(end)
        yield marker, position + 2, end
        position = end


def read_jpeg(source: Source) -> Output:
    end, size = 0, None
    for marker, start, end in _jpeg_segments(source):
        if marker in _JPEG_FRAMES:
            size = struct.unpack(">xHH", source.exactly(start, 5))[::-1]
        elif marker == _JPEG_COMMENT or 0xE1 <= marker <= 0xEF:
            data = source.exactly(start, end - start)
            if marker == _JPEG_COMMENT:
                yield from field(source, "JPEG comment", data)
            elif data.startswith(b"Exif\0"):
                yield from read_exif(source, data[6:])
            elif data.startswith(b"http://ns.adobe.com/"):
                yield from read_xmp(source, data)
                source.cover(start, end)
            elif data.startswith(b"Photoshop"):
                yield from read_iptc(source, data)
            elif data.startswith(b"ICC_PROFILE"):
                yield Text(data, Kind.BYTES, "colour profile", boilerplate=True)
                source.cover(start, end)
    yield from trailing(source, end)
    if not size:
        raise ValueError("it holds no picture")
    check_pixels(source, *size)
    yield Picture(partial(_load, source))


def read_picture(source: Source) -> Output:
    """TIFF, WebP, GIF and the others that Pillow takes apart."""
    from PIL import UnidentifiedImageError

    try:
        image = _open(source)
    except UnidentifiedImageError:
        if source.reader != "tiff":
            raise
        yield from _tiff_arrays(source)
        return
    yield from _frames(source, image)
    if source.reader == "webp":
        end = 8 + int.from_bytes(source.head[4:8], "little")
        source.require(end)
        yield from trailing(source, end)
    elif source.reader == "gif":
        yield from trailing(source, max(end for _, end in gif_blocks(source)))
    elif source.reader != "tiff":
        image.load()  # nothing short of decoding shows that these are whole


def _tiff_arrays(source: Source) -> Output:
    """Instruments write kinds of TIFF that Pillow has no mode for: doubles, half floats, many bands."""
    import tifffile

    logging.getLogger("tifffile").disabled = True
    with tifffile.TiffFile(source.window()) as file:
        if not file.pages:
            raise ValueError("it holds no picture")
        source.budget.foresee(members=len(file.pages) - 1)
        for number, stored in enumerate(file.pages, 1):
            page = stored.aspage()
            for tag in page.tags:
                if tag.name == "XMP":
                    yield from read_xmp(source, utf8(tag.value))
                elif isinstance(tag.value, str):
                    yield from named_field(source, tag.name, tag.value, f"page {number}, tag")
            check_pixels(source, page.imagewidth, page.imagelength)
            source.require(max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=False)), default=0))
            yield Picture(partial(_tiff_page, page), f"page {number}")


def _tiff_page(page: Any) -> "Image":
    from packager.formats.pixels import to_image

    try:
        pixels = page.asarray(squeeze=False, maxworkers=1)
    except (KeyError, ValueError, ImportError, NotImplementedError):
        raise not_read("A TIFF picture of this type and compression", "Save it with deflate.") from None
    # Its axes are bands, depth, height, width and bands again.
    return to_image(pixels.mean(axis=(0, 1, 4), dtype="f4"))


def _frames(source: Source, image: "Image") -> Output:
    is_tiff = source.reader == "tiff"
    count = getattr(image, "n_frames", 1)
    source.budget.foresee(members=count - 1)
    for index in range(count):
        check_pixels(source, *image.size)
        image.seek(index)
        location = f"{'page' if is_tiff else 'frame'} {index + 1}" if count > 1 else ""
        if is_tiff:
            yield from exif_fields(source, image.getexif(), f"{location}, tag" if location else "tag")
            _check_strips(source, image)
        elif not index and source.reader != "png":
            yield from read_exif(source, image.info["exif"]) if image.info.get("exif") else ()
            yield from read_xmp(source, image.info.get("xmp") or b"")
        yield from field(source, "comment", image.info.pop("comment", b""), location or "comment")
        check_pixels(source, *image.size)
        yield Picture(image.copy, location)


def _check_strips(source: Source, image: "Image") -> None:
    tags = image.tag_v2  # type: ignore[attr-defined]
    for offsets, lengths in ((273, 279), (324, 325)):
        source.require(max(map(sum, zip(tags.get(offsets, ()), tags.get(lengths, ()), strict=False)), default=0))


def gif_blocks(source: Source) -> Iterator[tuple[int, int]]:
    """Where the header, each frame and extension, and the final mark start and end."""

    def palette(flags: int) -> int:
        return 3 << (flags & 7) + 1 if flags & 0x80 else 0

    stream, position = source.window(), 13 + palette(source.exactly(0, 13)[10])
    yield 0, position
    while (kind := source.exactly(position, 1)) != b";":
        if kind not in (b"!", b","):
            raise ValueError(f"the block at byte {position} is not valid")
        stream.seek(position + (2 if kind == b"!" else 11 + palette(source.exactly(position + 9, 1)[0])))
        while length := int.from_bytes(stream.read(1), "big"):
            stream.seek(length, 1)
        yield position, (position := stream.tell())
    yield position, position + 1
