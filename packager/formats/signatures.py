"""Second looks at leading bytes, for formats whose magic number is short or absent."""

import re
import struct
import zlib

from packager.core.marks import marked_encoding

_PRINTABLE = bytes([*range(7, 14), 26, 27, *range(32, 256)])
_LONG_TYPES = (b"OB", b"OW", b"SQ", b"UN", b"UT")
_JSON_LINES = re.compile(rb"\{[^\n]*\}[ \t\r]*\n\s*\{")
_NOTEBOOK = re.compile(rb'"cell_type"\s*:|"nbformat"\s*:\s*\d|\A\{\s*"cells"\s*:\s*\[\s*\{')
_PROLOGUE = rb"(?:\s|<\?[^>]*>|<!--(?:[^-]|-(?!->))*+-->)*+"
_SVG = re.compile(_PROLOGUE + rb"<(?:!DOCTYPE\s+|svg:)?svg[\s>]")
_HTML = re.compile(_PROLOGUE + rb"<(?:!DOCTYPE\s+html|html|head|body|div|p|table|span)[\s>]", re.I)


def control_bytes(head: bytes) -> int:
    return len(head.translate(None, _PRINTABLE))


def mostly_text(head: bytes) -> bool:
    """Text with a stray control character, or with a zero byte beside each letter. Random bytes have one in ten."""
    if control_bytes(head) <= max(1, len(head) // 50):
        return True
    halves = (head[0::2], head[1::2])
    return any(
        zeros.count(0) > 0.9 * len(zeros) and control_bytes(letters) <= len(letters) // 50 and b" " in letters
        for zeros, letters in (halves, halves[::-1])
    )


def text_format(head: bytes) -> str | None:
    """The kind of text that the content itself shows."""
    head = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    first = head[:1]
    if first == b"{":
        if head.startswith(b"{\\rtf"):
            return "rtf"
        if _JSON_LINES.match(head):
            return "jsonl"
        return "notebook" if _NOTEBOOK.search(head) and (b'"cells"' in head or b'"nbformat"' in head) else None
    if first == b"<":
        return "svg" if _SVG.match(head) else "html" if _HTML.match(head) else None
    if first == b"%":
        return "pdf" if re.match(rb"%PDF-\d\.\d\s*(?:%|\d+\s+\d+\s+obj|\Z)", head) else None
    return None


def inflates(head: bytes) -> bool:
    inflater = zlib.decompressobj()
    try:
        produced = inflater.decompress(head, 1 << 16)
    except zlib.error:
        return False
    # Chance bytes can pass as a stored block or for a few codes; they do not keep it up.
    return inflater.eof or (len(produced) >= 512 and len(head) >= 256)


def tar_header(head: bytes) -> bool:
    """The oldest tar format has no magic number, only a checksum."""
    if head[257:262] == b"ustar" and head[262:263] in b"\0 ":
        return True
    stated = re.fullmatch(rb" *([0-7]{3,7})[ \0]+", head[148:156])
    return stated is not None and int(stated[1], 8) == sum(head[:148]) + 8 * 32 + sum(head[156:512])


def dicom_start(head: bytes) -> bool:
    """Without the preamble there is no mark, and small numbers look like a first tag. More must follow, in order."""
    if head[128:132] == b"DICM":
        return True
    position = 0
    tags: list[tuple[int, ...]] = []
    while len(tags) < 3 and len(element := head[position : position + 12]) == 12:
        tags.append(struct.unpack_from("<HH", element))
        start, width = (8, 4) if element[4:6] in _LONG_TYPES else (6, 2) if element[4:6].isupper() else (4, 4)
        length = int.from_bytes(element[start : start + width], "little")
        position += start + width + length
        if tags[-1][0] not in (2, 8, 0x10) or length > 256:
            break
    return len(tags) == 3 and tags[0] < tags[1] < tags[2] and tags[2][0] in (2, 8, 0x10) and length % 2 == 0


def matlab4(head: bytes) -> bool:
    """Its only mark is that the first name is as long as stated."""
    return head.find(0, 20) - 19 == max(head[16], head[19])


def tfrecord(head: bytes) -> bool:
    """Each record's length is followed by its CRC-32C, turned and shifted."""
    checksum = 0xFFFFFFFF
    for byte in head[:8]:
        checksum ^= byte
        for _ in range(8):
            checksum = checksum >> 1 ^ 0x82F63B78 * (checksum & 1)
    checksum ^= 0xFFFFFFFF
    return ((checksum >> 15 | checksum << 17) + 0xA282EAD8) & 0xFFFFFFFF == int.from_bytes(head[8:12], "little")


def blosc(head: bytes) -> bool:
    """Its three sizes must agree: of the content, of a block, and as stored."""
    size, block, stored = struct.unpack_from("<III", head, 4)
    return 0 < block <= max(size, 1) < 1 << 31 and 16 <= stored <= size + 32 and len(head) == min(stored, 4096)


def pickled(head: bytes) -> bool:
    from packager.formats.pickle import looks_pickled

    return looks_pickled(head)


def mpeg_frames(head: bytes) -> bool:
    """An MP3 file with no leading tag shows an encoder's mark in its first frame."""
    return any(mark in head[:200] for mark in (b"Xing", b"Info", b"LAME", b"VBRI"))


def decodes_as_marked(head: bytes) -> bool:
    """Chance bytes after a mark give one lone surrogate in thirty characters."""
    return head.decode(marked_encoding(head), "replace").count("\ufffd") <= 2 + len(head) // 400


def cut_in_magic(head: bytes) -> bool:
    """Whether a file ends within a magic number that reads as text."""
    marks = (b"%PDF-1.", b"PK", b"BZh91AY&SY", b"7z\xbc\xaf'", b"\x89PNG", b"\xff\xd8", b"RIFF", b"SQLite format 3",
             b"GIF89a", b"PAR1", b"ARROW1", b"\x93NUMPY", b"\x89HDF\r\n", b"(\xb5/", b"\xfd7zXZ", b"Rar!")  # fmt: skip
    return bool(head) and any(mark.startswith(head) for mark in marks)
