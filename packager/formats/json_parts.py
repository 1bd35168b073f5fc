"""A JSON document of any size as small ones, in which each value lies under the keys that it has in the whole."""

from collections.abc import Iterator

from packager.formats.source import Source, past_limit
from packager.formats.text import shown
from packager.tables import streams
from packager.tables.base import TableError
from packager.tables.jsonwindow import Window
from packager.tables.registry import JSON

_PART_BYTES = 4 * 10**6
_CLOSING = {"[": "]", "{": "}"}


class _TooLong(Exception):
    pass


class _Window(Window):
    def require_short(self, size: int) -> None:
        if size > _PART_BYTES and self.text[self.position : self.position + 1] in _CLOSING:
            raise _TooLong
        super().require_short(size)


def json_parts(source: Source) -> Iterator[str]:
    """Raises `ValueError` where it is no JSON."""
    stream = source.window()
    stream.seek(3 if source.head.startswith(b"\xef\xbb\xbf") else 0)
    window = _Window(stream.read, streams.Source(source.window, JSON, limits=source.options.limits))
    try:
        while mark := window.mark()[1]:
            yield from _parts(window, "", "") if mark in _CLOSING else [window.take()[1]]
    except TableError as error:
        if error.rule == "coverage.table_limit":
            raise past_limit("line_bytes", "A value is too long or too deeply nested") from None
        raise ValueError(error.message) from None


def _parts(window: Window, before: str, after: str) -> Iterator[str]:
    opening = window.mark()[1]
    before, after = before + opening, _CLOSING[opening] + after
    held, size = list[str](), 0
    for label in (entry[1] for entry in window.members() if not isinstance(entry, str)):
        try:
            held.append(label + window.take()[1])
        except _TooLong:
            yield from _parts(window, before + label, after)
            continue
        if (size := size + len(held[-1])) >= _PART_BYTES:
            yield shown(before + ",".join(held) + after)
            held, size = [], 0
    yield shown(before + ",".join(held) + after)
