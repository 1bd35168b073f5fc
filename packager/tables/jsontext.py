"""The text of one JSON row: reading it with nothing lost, and cutting members out of it."""

import json
import re
from collections.abc import Sequence
from itertools import accumulate

from packager.tables.base import TableError, past_limit
from packager.tables.columns import below, held_json, is_undecoded

_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
SPACE = re.compile(r"[ \t\r\n]*")
_KEY = re.compile(r'[ \t\r\n]*("[^"\\]*+(?:\\.[^"\\]*+)*+")[ \t\r\n]*:[ \t\r\n]*')
_skip = json.JSONDecoder().raw_decode
_NOT_JSON = {
    r",?(?://|/\*|#)": "it holds a comment",
    r"```": "it is the fence of a Markdown code block",
    r",\s*(?:[\]}]|$)": "a comma has nothing after it",
    r",?(?:'|True|False|None)": "it is written as Python prints it",
    r",?[“”]": "its quotes are typographic",
}


def skip_space(text: str, start: int) -> int:
    found = SPACE.match(text, start)
    return found.end() if found else start


def not_json(fault: ValueError, line: int) -> TableError:
    cause = fault.msg.removesuffix(" at").removesuffix(" starting") if isinstance(fault, json.JSONDecodeError) else ""
    if isinstance(fault, json.JSONDecodeError):
        before, rest = fault.doc[: fault.pos].rstrip(), fault.doc[fault.pos :].lstrip()
        here = "," * before.endswith(",") + rest[:80]
        cause = next((what for pattern, what in _NOT_JSON.items() if re.match(pattern, here)), cause)
    return TableError(f"The row is not valid JSON: {cause or 'a number is too long'}.", f"line {line}")


def not_an_object(line: int) -> TableError:
    return TableError(
        "The row is not a JSON object, so it has no columns.",
        f"line {line}",
        remedy='Write each row as an object, such as `{"id": 1}`.',
    )


def too_deep(most: int, line: int) -> TableError:
    return past_limit(f"The row is nested more than {most} levels deep.", "json_depth", line)


def brackets(data: bytes, quoted: bool = False) -> tuple[bytes, bool, bool]:
    """The brackets outside strings, whether a string is still open, and whether an escape is."""
    data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    parts = data.split(b'"')
    found = b"".join(parts[quoted::2]).translate(None, _NOT_BRACKETS)
    return found, quoted ^ (len(parts) % 2 == 0), data.endswith(b"\\")


def is_deeper(data: bytes, most: int) -> bool:
    if data.count(b"[") + data.count(b"{") <= most:
        return False
    return max(accumulate(1 if bracket in b"[{" else -1 for bracket in brackets(data)[0]), default=0) > most


def without(text: str, wanted: Sequence[str]) -> str:
    """Valid JSON less the members with these name keys. All else stays as it is written: `1.10`, escapes, indents."""
    start = skip_space(text, 0)
    left, end = _cut(text, start, wanted)
    return text[:start] + left + text[end:]


def _cut(text: str, start: int, wanted: Sequence[str]) -> tuple[str, int]:
    """What is left of the value at `start`, and where that value ends."""
    opening = text[start]
    if opening not in "[{" or text[skip_space(text, start + 1)] in "]}":
        scalar, end = _skip(text, start)
        if opening == '"' and held_json(scalar) and (left := without(scalar, wanted)) != scalar:
            return json.dumps(left, ensure_ascii=not is_undecoded(left)), end
        return text[start:end], end
    kept: list[str] = []
    position = start + 1
    indent = text[position : skip_space(text, position)]
    while True:
        rests = wanted
        if opening == "{" and (member := _KEY.match(text, position)):
            key, value = json.loads(member[1]) if "\\" in member[1] else member[1][1:-1], member.end()
            rests = [rest for name in wanted if (rest := below(key, name)) is not None]
        else:
            value = skip_space(text, position)
        if rests and "" not in rests:
            left, end = _cut(text, value, rests)
        else:
            end = _skip(text, value)[1]
            left = text[value:end]
        mark = skip_space(text, end)
        if "" not in rests:
            kept.append(text[position:value] + left + text[end:mark])
        position = mark + 1
        if text[mark] != ",":
            inside = indent + ",".join(kept).strip(" \t\r\n") + text[end:mark] if kept else ""
            return opening + inside + text[mark], position
