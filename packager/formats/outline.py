"""The sections and links of a document in Markdown, reStructuredText, HTML or LaTeX."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

FENCE = re.compile(rb"(?ms)^[ \t>]*(`{3,}|~{3,})[^\n`]*\n(?P<code>.*?)^[ \t>]*\1[ \t\r]*$")
_TARGET = rb"<?(?P<url>(?:[^\s()<>]|\([^\s()]*\))+)>?(?:\s+\"[^\"\n]*\")?"
_LINKS = (
    re.compile(rb"\[(?P<text>(?:[^\[\]]|\[[^\[\]]{0,200}\]){0,600})\]\(\s*%s\s*\)" % _TARGET),
    re.compile(rb"(?is)<a\s[^<>]*?href\s*=\s*[\"']?(?P<url>[^\s\"'<>]+)[^<>]*>(?P<text>.{0,600}?)</a\s*>"),
    re.compile(rb"`(?P<text>[^`<>]{1,300})<(?P<url>[^\s<>]+)>`_"),
    re.compile(rb"\\href\{(?P<url>[^\s{}]+)\}\{(?P<text>[^{}]{0,300})\}"),
)
_DEFINITION = re.compile(rb"(?m)^(?: {0,3}\[|\.\. _)(?P<text>[^\]\n:]{1,200})\]?:[ \t]*<?(?P<url>https?://[^\s>]+)")
_LEVEL_OF_LABEL = 7
_HEADINGS = (
    rb"^ {0,3}(?P<mark>#{1,6})[ \t]*(?P<title>[^\s#!][^\n]*)",
    rb"^(?P<title>[^\s][^\n]{0,100})\n(?P<mark>[=~^-])(?P=mark){2,}[ \t\r]*$",
    rb"(?i:<h(?P<mark>[1-6])\b[^<>]*>(?P<title>[^\x00]{0,400}?)</h[1-6]>)",
    rb"\\(?P<mark>(?:sub)*)section\*?\{(?P<title>[^{}\n]*)\}",
    rb"^(?P<mark>\*\*|__)(?P<title>[^\n*_]{1,40})(?P=mark)[:.]?[ \t\r]*$",
)
# What closes the element or environment that holds a section.
_OUTER_END = re.compile(
    rb"(?i)</(?:section|div|details|body|footer)>|\\(?:end\{document\}|bibliography|appendix|begin\{thebib)"
)


@dataclass(frozen=True)
class Section:
    title: bytes
    start: int
    body: int
    end: int
    """Subsections lie inside."""


@dataclass(frozen=True)
class Link:
    start: int
    end: int
    text: bytes
    url: bytes
    url_start: int


def sections(data: bytes) -> list[Section]:
    # A comment in a block of code is no heading.
    prose = FENCE.sub(lambda block: b"\0" * len(block[0]), data)
    found = sorted(
        (heading for pattern in _HEADINGS for heading in re.finditer(pattern, prose, re.MULTILINE)),
        key=lambda heading: heading.start(),
    )
    levels = [_level(heading["mark"]) for heading in found]
    result = []
    for index, heading in enumerate(found):
        following = (found[later].start() for later in range(index + 1, len(found)) if levels[later] <= levels[index])
        end = next(following, len(data))
        result.append(
            Section(heading["title"].strip(), heading.start(), heading.end(), _end(prose, heading.end(), end))
        )
    return result


def _level(mark: bytes) -> int:
    if mark.isdigit():
        return int(mark)
    return {b"=": 1, b"-": 2, b"~": 3, b"^": 3, b"**": _LEVEL_OF_LABEL, b"__": _LEVEL_OF_LABEL}.get(
        mark, mark.count(b"#") or mark.count(b"sub") + 1
    )


def _end(prose: bytes, body: int, end: int) -> int:
    for closing in _OUTER_END.finditer(prose, body, end):
        opening = closing[0].lower().replace(b"/", b"").rstrip(b">")
        inside = prose[body : closing.start()].lower()
        if not closing[0].startswith(b"<") or inside.count(opening) <= inside.count(closing[0].lower()):
            return closing.start()
    return end


def links(data: bytes) -> Iterator[Link]:
    for pattern in (*_LINKS, _DEFINITION):
        for link in pattern.finditer(data):
            yield Link(link.start(), link.end(), link["text"], link["url"], link.start("url"))
