"""PDF. pdfium gives the text of pages, and pikepdf every object of every revision."""

import hashlib
import logging
import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import IO, TYPE_CHECKING, Any

import pikepdf
import pypdfium2

from packager.core.expansion import Exhausted
from packager.core.marks import UTF16_MARKS
from packager.formats.archives import member_name
from packager.formats.binary import read_stored, trailing
from packager.formats.blocks import blocks
from packager.formats.compressed import Expansion, inflate
from packager.formats.images import check_pixels
from packager.formats.pieces import Kind, Picture, Role, Unread
from packager.formats.signatures import inflates
from packager.formats.source import HEAD_BYTES, Nested, Output, Source, Unreadable, unread
from packager.formats.tags import read_xmp, role_of
from packager.formats.text import as_boilerplate, decoded, field, joined, shown, utf8

if TYPE_CHECKING:
    from PIL.Image import Image

warnings.filterwarnings("ignore", module="pikepdf")
logging.getLogger("pikepdf").addHandler(logging.NullHandler())

_LOOSE_STRING = re.compile(rb"/([A-Za-z][\w.]*)\s*(\((?:[^()\\]|\\.|\([^()]*\))*+\)|<[0-9A-Fa-f\s]{8,}>)", re.S)
_INLINE_IMAGE = re.compile(rb"(?<![\w/])BI\s*/")
_BINARY_KEYS = {"ID", "O", "U", "OE", "UE", "Perms", "CheckSum", "ColorSpace", "CharSet"}
_PICTURE_FILES = {"/DCTDecode", "/JPXDecode"}
_CONTENT_KEYS = {"/Length", "/Filter", "/DecodeParms"}
_THUMBNAIL_KEYS = {"/Width", "/Height", "/BitsPerComponent"}
"""The thumbnail of a page need not say that it is a picture."""
_MOST_REVISIONS = 1000
_OCR_PIXELS = 2000


def read_pdf(source: Source) -> Output:
    reading = _Reading(source)
    ends = [offset + 5 for offset in source.find_all(b"%%EOF")]
    try:
        yield from reading.revision(source.size, "")
    except pikepdf.PasswordError:
        raise Unreadable("coverage.encrypted", "The PDF needs a password.") from None
    except Exception as error:
        yield unread(error, "This PDF")
    else:
        if not ends:
            yield Unread("coverage.damaged", "This PDF is damaged: it is cut short.")
    # The marks of attached PDFs lie inside streams, and end no revision of this one.
    reading.find_streams()
    gaps = source.gaps()
    earlier = [end for end in ends[:-1] if any(start < end <= stop for start, stop in gaps)]
    if len(earlier) > _MOST_REVISIONS:
        raise Unreadable("coverage.limit", f"The PDF has more than {_MOST_REVISIONS:,} revisions.")
    for number, end in enumerate(earlier, 1):
        try:
            yield from reading.revision(end, f"revision {number}, ")
        except Exhausted:
            raise
        except Exception:
            continue  # a file laid out for the web has such a mark after its first page
    yield from reading.unlisted()
    if ends and source.at(ends[-1], HEAD_BYTES).strip():
        yield from trailing(source, ends[-1] + len(re.match(rb"\s*", source.at(ends[-1], 8))[0]))  # type: ignore[index]


def _string(value: Any) -> bytes:
    stored = bytes(value)
    if stored.startswith(UTF16_MARKS):
        return stored.decode("utf-16", "replace").encode()
    if stored.isascii():
        return stored
    # PDFDocEncoding is prescribed, but pdfTeX writes whatever bytes it was given.
    return stored + b"\n" + utf8(stored.decode("pdfdoc_pikepdf", "replace"))


def _filters(stream: Any) -> list[str]:
    value = stream.get("/Filter")
    return [] if value is None else [str(name) for name in (value if isinstance(value, pikepdf.Array) else [value])]


class _Reading:
    """Remembers what earlier revisions gave, so that only what differs is given again."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.seen: set[object] = set()
        self.lengths: dict[bytes, set[int]] = {}
        """For the first bytes of each stream that was read, its stored lengths."""
        self.unclaimed: list[int] = []
        self.encrypted = False

    def is_new(self, *key: object) -> bool:
        new = key not in self.seen
        self.seen.add(key)
        return new

    def revision(self, end: int, prefix: str) -> Output:
        with pikepdf.open(
            self.source.window(0, end), attempt_recovery=not prefix, inherit_page_attributes=False
        ) as pdf:
            self.encrypted |= pdf.is_encrypted
            was_rebuilt = any("file is damaged" in str(warning) for warning in pdf.get_warnings())
            objects = [item for item in pdf.objects if isinstance(item, pikepdf.Object)]
            streams = [item for item in objects if isinstance(item, pikepdf.Stream) and self._measure(item)]
            places = _places(pdf)
            if streams or not prefix:
                yield from self._pages(self.source.window(0, end), prefix)
            for item in (*objects, pdf.trailer):
                place = places.get(item.objgen, f"object {item.objgen[0]}")
                yield from self._fields(item, prefix + place)
            names = _attachment_names(objects)
            for stream in streams:
                place = prefix + places.get(stream.objgen, f"object {stream.objgen[0]}")
                try:
                    yield from self._stream(stream, place, names.get(stream.objgen, ""))
                except Exception as error:
                    yield unread(error, "A stream of this PDF", place)
        if was_rebuilt:
            raise ValueError("its table of objects is missing or wrong")

    def _measure(self, stream: Any) -> bool:
        """Whether a stream is new. Its expanded size is counted before a library expands it without a bound."""
        data = stream.read_raw_bytes()
        if not self.is_new(hashlib.sha256(data).digest()):
            return False
        self.lengths.setdefault(data[:16], set()).add(len(data))
        for name in _filters(stream):
            if name not in ("/FlateDecode", "/Fl"):
                break
            try:
                data = inflate(self.source, data)
            except (zlib.error, EOFError):
                break  # reported when the stream is read
        return True

    def _pages(self, stream: IO[bytes], prefix: str) -> Output:
        with closing(pypdfium2.PdfDocument(stream)) as document:

            def texts() -> Iterator[tuple[int, str]]:
                for index in range(len(document)):
                    with closing(document[index]) as page, closing(page.get_textpage()) as layer:
                        # pdfium puts a mark in place of a hyphen at the end of a line.
                        text = re.sub("[\x02\ufffe]", "-\n", layer.get_text_range())
                    if self.is_new(hashlib.sha256(utf8(text)).digest(), "page"):
                        yield index + 1, text

            yield from joined(self.source, texts(), Kind.PROSE, lambda number: f"{prefix}page {number}")
            if self.source.options.ocr and not prefix:
                from packager.formats.ocr import text_in

                for index in range(len(document)):
                    with closing(document[index]) as page:
                        image = page.render(scale=_OCR_PIXELS / max(1, *page.get_size())).to_pil()
                        yield from text_in(image, f"page {index + 1}")

    def _fields(self, item: Any, place: str) -> Output:
        """Every string and every unusual name in an object."""
        names: set[str] = set()
        pending: list[tuple[str, Any, bool]] = [("", item, False)]
        while pending:
            key, value, is_comment = pending.pop()
            if isinstance(value, pikepdf.String):
                if key not in _BINARY_KEYS and self.is_new(key, bytes(value)):
                    role = Role.AUTHOR if key == "T" and is_comment else role_of(key)
                    lines = _string(value)
                    yield from field(self.source, key, lines, f"{place} /{key}" if key else place, role)
            elif isinstance(value, pikepdf.Name):
                names.add(shown(value.unparse()).replace("#", "%"))
            elif isinstance(value, pikepdf.Array):
                pending += [(key, part, False) for part in value if _is_direct(part)]
            elif isinstance(value, pikepdf.Dictionary | pikepdf.Stream):
                is_comment = "/Rect" in value and value.get("/Subtype") != "/Widget"
                for name, part in value.items():
                    names.add(name)
                    if _is_direct(part):
                        pending.append((shown(name[1:]), part, is_comment))
        fresh = sorted(name[1:] for name in names if self.is_new(name))
        yield from as_boilerplate(decoded(self.source, "\n".join(fresh), Kind.FIELD, place))

    def _stream(self, stream: Any, place: str, attachment: str) -> Output:
        kind, subtype = stream.get("/Type"), stream.get("/Subtype")
        if subtype == "/Image" or (subtype is None and set(stream.keys()) >= _THUMBNAIL_KEYS):
            yield from self._image(stream, place)
            return
        if kind in ("/ObjStm", "/XRef"):
            yield Nested(stream.read_bytes(), location=place, read=read_stored, boilerplate=True)
            return
        data = stream.read_bytes(pikepdf.StreamDecodeLevel.specialized) if stream.read_raw_bytes() else b""
        if attachment:
            yield Nested(data, member_name(attachment))  # the name was searched as a string
        elif kind == "/EmbeddedFile" or (data.lstrip().startswith((b"<?xml", b"<xdp", b"<body")) and subtype != "/XML"):
            yield Nested(data, location=place)
        elif subtype == "/XML":
            yield from read_xmp(self.source, data, f"{place} XMP")
        else:
            # Drawing commands, fonts and colour profiles. Short ones recur in unrelated files.
            yield Nested(data, location=place, read=read_stored, boilerplate=True)
            if (subtype == "/Form" or set(stream.keys()) <= _CONTENT_KEYS) and _INLINE_IMAGE.search(data):
                yield from self._inline_images(stream, place)

    def _image(self, stream: Any, place: str) -> Output:
        check_pixels(self.source, int(stream.get("/Width", 0)), int(stream.get("/Height", 0)))
        filters = _filters(stream)
        if filters and filters[-1] in _PICTURE_FILES:
            # The last filter's input is a whole file, with its own metadata.
            with pikepdf.new() as scratch:
                outer = pikepdf.Array([pikepdf.Name(name) for name in filters[:-1]])
                data = pikepdf.Stream(scratch, stream.read_raw_bytes(), Filter=outer).read_bytes(
                    pikepdf.StreamDecodeLevel.specialized
                )
            yield Nested(data, location=f"{place}, picture")
        else:
            yield Picture(partial(_pixels, stream), f"{place}, picture")

    def _inline_images(self, stream: Any, place: str) -> Output:
        for instruction in pikepdf.parse_content_stream(stream, "BI ID EI"):
            if isinstance(instruction, pikepdf.ContentStreamInlineImage):
                image = instruction.iimage
                check_pixels(self.source, image.width, image.height)
                yield Picture(image.as_pil_image, f"{place}, picture")

    def find_streams(self) -> None:
        """Covers the streams that were read, and notes where the others start."""
        self.unclaimed, reached = [], 0
        for offset in self.source.find_all(b"stream"):
            data = self.source.at(max(0, offset - 1), 32)
            if offset < reached or not (match := re.match(rb"[^d]stream(?:\r\n|\n|\r)", data)):
                continue
            start, first = offset - 1 + match.end(), data[match.end() :][:16]
            lengths = (length for size in range(17) for length in self.lengths.get(first[:size], ()))
            fits = [length for length in lengths if b"endstream" in self.source.at(start + length, 12)]
            if fits:
                self.source.cover(start, reached := start + min(fits))
            else:
                self.unclaimed.append(start)

    def unlisted(self) -> Output:
        """Streams and strings that no revision lists."""
        self.find_streams()
        for start in self.unclaimed:
            if inflates(self.source.at(start, HEAD_BYTES)):
                yield Nested(Expansion(self.source, start, zlib.decompressobj()), location=f"unused stream at {start}")
        for start, end in self.source.gaps():
            for block in blocks(self.source, start, end):
                for match in _LOOSE_STRING.finditer(block.data):
                    key = match[1].decode()
                    try:
                        value = pikepdf.Object.parse(match[2])
                    except (pikepdf.PdfError, RuntimeError, ValueError):
                        continue
                    if key not in _BINARY_KEYS and not self.encrypted and self.is_new(key, bytes(value)):
                        place = f"unused /{key} at byte {block.offset + match.start()}"
                        yield from field(self.source, key, _string(value), place, role_of(key))


def _is_direct(value: object) -> bool:
    """Other objects are met in their own turn. A string is taken where it is used, since that gives its key."""
    return isinstance(value, pikepdf.Object) and (not value.is_indirect or isinstance(value, pikepdf.String))


def _pixels(stream: Any) -> "Image":
    return pikepdf.PdfImage(stream).as_pil_image()


def _places(pdf: pikepdf.Pdf) -> dict[tuple[int, int], str]:
    """The page that each object is first used on."""
    places: dict[tuple[int, int], str] = {}
    for number, page in enumerate(pdf.pages, 1):
        pending: list[Any] = [page.obj]
        while pending:
            item = pending.pop()
            if not isinstance(item, pikepdf.Dictionary | pikepdf.Stream | pikepdf.Array) or item.objgen in places:
                continue
            if item.is_indirect:
                places[item.objgen] = f"page {number}"
            if isinstance(item, pikepdf.Array):
                pending.extend(item)
            else:
                pending.extend(
                    value for key, value in item.items() if key not in ("/Parent", "/P", "/Dest", "/D", "/B")
                )
    places[0, 0] = "trailer"
    for key, place in (("/Info", "Info"), ("/Root", "catalogue")):
        if isinstance(item := pdf.trailer.get(key), pikepdf.Dictionary):
            places[item.objgen] = place
    return places


def _attachment_names(objects: list[Any]) -> dict[tuple[int, int], str]:
    names = {}
    for item in objects:
        if isinstance(item, pikepdf.Dictionary) and isinstance(files := item.get("/EF"), pikepdf.Dictionary):
            for _, stream in files.items():
                if isinstance(stream, pikepdf.Stream):
                    names[stream.objgen] = str(item.get("/UF") or item.get("/F") or "")
    return names
