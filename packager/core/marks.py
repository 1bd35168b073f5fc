"""Byte order marks."""

import codecs

# UTF-32 comes first: its little-endian mark starts with that of UTF-16.
MARKS = {
    "utf-32-le": codecs.BOM_UTF32_LE,
    "utf-32-be": codecs.BOM_UTF32_BE,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
    "utf-8": codecs.BOM_UTF8,
}
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def marked_encoding(head: bytes) -> str:
    """The codec that a mark at the start declares, or nothing. Each keeps the mark, as a character."""
    return next((name for name, mark in MARKS.items() if head.startswith(mark)), "")
