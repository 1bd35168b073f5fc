"""What a text file is to its authors: a document, a program or setting, or the data itself."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

from packager import formats
from packager.core.patterns import matches, suffix_of
from packager.formats.pieces import Kind, ReadOptions, Text

_DOCUMENT = re.compile(
    r"(?i)(?:\.(?:md|mdx|markdown|rst|rmd|qmd|tex|html?)|(?:^|/)(?:readme|citation)[^/.]*(?:\.txt)?)\Z"
)
_ABOUT_THE_DATA = re.compile(r"(?i)(?:^|/)(?:readme|licen[cs]e|notice|copying|citation|requirements|changelog)[^/]*\Z")
_MAY_HOLD_ROWS = re.compile(
    r"(?i)\.(?:txt|json|xml|ya?ml|dat|data|lst|list|conll\w*|bio|iob|src|tgt|source|target|[a-z]{2})\Z"
)
_PROGRAM = re.compile(r"(?i)\.(?:py|sh|js|ts|rs|go|jl|rb|pl|cc|cu|md|in)\Z")
_DATA_PLACE = re.compile(
    r"(?i)(?:^|/)(?:\w+[_-])?(?:data|datasets?|corpus|corpora|annotations?|labels|splits)(?:[_-]\w+)?[/.]"
    r"|(?:^|[/_.-])(?:train|dev|val|valid|validation|test)(?:[_.-]?(?:set|\d+))?\.(?!ya?ml)\w+\Z"
)
_SETTINGS_PLACE = re.compile(r"(?i)(?:^|[/_.-])(?:conf|configs?|cfg|settings|logs?|info)[/_.]")
_KEYED_RECORDS = re.compile(rb'(?s)\s*\{\s*"[^"]+"\s*:\s*\{\s*("[^"]+")\s*:(?:.*?\}\s*,\s*"[^"]+"\s*:\s*\{\s*\1\s*:)')
_LIST = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[")
_LARGEST_SETTINGS = 1 << 18


@dataclass(frozen=True)
class Content:
    kind: Kind
    """As the gate reads it."""
    is_data: bool
    is_document: bool = False
    is_delimited: bool = False


def content_of(name: str, head: bytes, size: int, declared: Sequence[str] = ()) -> Content:
    """`declared` are the patterns of the project's tables. In doubt a file is data, and so stays."""
    pieces = formats.read(io.BytesIO(head), name, ReadOptions(digests=False))
    kind = next((piece.kind for piece in pieces if isinstance(piece, Text)), Kind.PROSE)
    suffix = suffix_of(name)
    if kind is Kind.ROWS:
        return Content(kind, True, is_delimited=head.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] not in (b"{", b"["))
    if _ABOUT_THE_DATA.search(name):
        is_data = False
    elif any(matches(pattern, name) for pattern in declared):
        is_data = True
    elif suffix == ".json" and (size > _LARGEST_SETTINGS or _KEYED_RECORDS.match(head) or _LIST.match(head)):
        is_data = b'"@context"' not in head
    else:
        may_hold_rows = _MAY_HOLD_ROWS.search(name) and not _PROGRAM.search(name) and not _SETTINGS_PLACE.search(name)
        is_data = bool(may_hold_rows and _DATA_PLACE.search(name))
    return Content(Kind.PROSE, is_data, is_document=not is_data and is_document(name))


def is_document(name: str) -> bool:
    return bool(_DOCUMENT.search(name))
