"""Values that a label names inside any text: JSON in a string, a printed dict, `study_id=17` in a log."""

import re
from collections.abc import Iterator
from functools import lru_cache

from packager.formats.cells import GUESSES, ID_LIKE, UNNAMED, words_of
from packager.formats.pieces import Cells, Kind, Text
from packager.formats.source import Source

_QUOTE = rb"""(?:\\{0,7}+["']{1,4}+|&quot;|&\#34;)"""
_OPENING = re.compile(rb"(?:np\.\w{1,12}\(|tensor\(|array\()?(?P<list>\[)?")
_ITEM = re.compile(
    rb"""\s{0,80}+(?:\\+n\s*)?(?:np\.\w{1,12}\()?(?:b?%b(?P<text>[^"'\\&\n]{1,200}+)%b|(?P<bare>\w[\w./+-]{0,200}+))\)?"""
    rb"(?P<more>,|(?=\s))?" % (_QUOTE, _QUOTE)
)
_LIST = re.compile(
    rb"""(?<![\w.])(?:[A-Za-z]{0,8}+\d{2,12}+["'`]?(?:, ?|,\n *|\n *[-*] )["'`]?){2,}+[A-Za-z]{0,8}+\d{2,12}+"""
)
_PADDED = re.compile(rb"0(?<![0-9.,:]0)(?<![0-9][a-f]0)[0-9]{4,17}(?![0-9A-Za-z])")
_LISTED = re.compile(rb"\w+")
_WITH_KEYS = (".yaml", ".yml", ".xml")
_MOST_LISTS = 200
_SHORTEST = 3
"""Of a label without quotes, and of a value outside rows. Code is full of `id=1`."""


@lru_cache(maxsize=16)
def _labels(wanted: frozenset[str]) -> list[tuple[str, re.Pattern[bytes]]]:
    """Each pattern starts with a literal word, which is quick to find."""
    by_key = {"".join(words_of(name)): name for name in sorted(wanted - GUESSES, key=lambda n: (len(words_of(n)), n))}
    spelt = ((name, [re.escape(word.encode()) for word in words_of(name)]) for key, name in by_key.items() if key)
    return [
        (name, re.compile(rb"(%b)(?:s|_[xy])?(%b)? ?[:=](?!=) {0,8}" % (rb"[ _.-]?".join(words), _QUOTE)))
        for name, words in spelt
    ]


def parsed_as(source: Source) -> str:
    if source.reader in ("json", "jsonl"):
        return "json"
    return "bare" if source.reader == "text" and source.name.lower().endswith(_WITH_KEYS) else ""


def labelled_cells(text: Text, wanted: frozenset[str], parsed: str = "") -> Iterator[Cells]:
    """`parsed` is the format whose own keys a reader has given already: `json`, or one with `bare` keys."""
    if UNNAMED not in wanted or text.kind is Kind.NAME or text.markup or (text.boilerplate and text.kind is Kind.PROSE):
        return
    data, end = text.data.lower(), len(text.data) - text.trail
    for column, pattern in _labels(wanted):
        found: list[tuple[int, bytes]] = []
        for label in pattern.finditer(data):
            before, quote = data[max(0, label.start() - 2) : label.start()], label[2]
            if (quote == b'"' and parsed == "json") or not text.lead <= label.start() < end:
                continue
            if re.search(rb"\w\Z", before) and before not in (b"\\n", b"\\t"):
                continue
            if quote or (len(label[1]) >= _SHORTEST and parsed in ("", "json") and text.kind is not Kind.BYTES):
                shortest = 1 if quote and (text.kind is Kind.ROWS or parsed) else _SHORTEST
                found += [item for item in _values(text.data, label.end()) if len(item[1]) >= shortest]
        if found:
            yield _cells(column, text, found)
    if ID_LIKE not in wanted or text.kind is not Kind.PROSE:
        return
    # Few numbers but ids are padded with zeros, so together they are a list.
    numbers = (n for n in _PADDED.finditer(text.data) if not parsed or text.data[n.end() : n.end() + 1] in b"/_")
    if padded := [(number.start(), number[0]) for number in numbers if text.lead <= number.start() < end]:
        yield _cells(ID_LIKE, text, padded)
    if not parsed:
        spans = [match.span() for match in _LIST.finditer(text.data) if text.lead <= match.start() < end]
        lists = [[(item.start(), item[0]) for item in _LISTED.finditer(text.data, *span)] for span in spans]
        lists[_MOST_LISTS:] = [[item for items in lists[_MOST_LISTS:] for item in items]]
        yield from (_cells(ID_LIKE, text, items) for items in lists if items)


def _values(data: bytes, start: int) -> Iterator[tuple[int, bytes]]:
    """A scalar, or the items of a list. Only one with a digit can be told from a word of code or prose."""
    opening = _OPENING.match(data, start)
    assert opening
    position = opening.end()
    while item := _ITEM.match(data, position):
        value = item["text"] or item["bare"].rstrip(b".-/")
        is_code = item["bare"] and data[item.end("bare") : item.end("bare") + 1] in (b"(", b"[")
        if re.search(rb"\d", value) and not is_code and (opening["list"] or b"\n" not in item[0]):
            yield item.start(), value
        if not opening["list"] or item["more"] is None:
            return
        position = item.end()


def _cells(column: str, text: Text, found: list[tuple[int, bytes]]) -> Cells:
    values = [value.decode("utf-8", "replace") for _, value in found]
    return Cells(column, values, lambda index: text.place(found[index][0]), path=text.path)
