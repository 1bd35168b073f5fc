"""From a file's bytes to a document, or to the reason that there is none."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from packager.core.limits import Limits
from packager.core.marks import marked_encoding
from packager.findings import Finding, finding, usage_error
from packager.validation.document import Document, objects, quoted

_LARGEST_FILE = 100 * 10**6
_TEXT = rb'("(?:[^"\\]|\\.)*+"?)'
_COMMENT = re.compile(_TEXT + rb"|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
# No text in JSON runs over a line's end.
_MISSING_COMMA = re.compile(rb'(["\]}\d]|true|false|null)(?=[ \t\r]*+\n\s*+["{])')
_TRAILING_COMMA = re.compile(_TEXT + rb"|,(?=\s*+[\]}])", re.DOTALL)


class Parsed(NamedTuple):
    document: Document | None
    findings: list[Finding]


def parse(file: Path, *, lenient: bool = False) -> Parsed:
    """`lenient` also reads past comments and misplaced commas, which are then among the findings."""
    if not file.is_file():
        what = "is a folder" if file.is_dir() else "does not exist"
        remedy = "Name the Croissant file itself, such as `croissant.json`. An address is not fetched: download it."
        raise usage_error("usage.path", file.name, f"{quoted(file.name)} {what}.", remedy=remedy)
    if file.stat().st_size > _LARGEST_FILE:
        message = f"The file is larger than {_LARGEST_FILE // 10**6} MB, so it was not read."
        return Parsed(None, [finding("croissant.limit", file.name, message, location="$")])
    data = file.read_bytes()
    parsed = _decode(data, file.name)
    if lenient and parsed.document is None:
        for pattern in (_COMMENT, _TRAILING_COMMA):
            data = pattern.sub(lambda found: found[1] or b"", data)
        data = _MISSING_COMMA.sub(rb"\1,", data)
        if (tidied := _decode(data, file.name)).document:
            return Parsed(tidied.document, [*parsed.findings, *tidied.findings])
    return parsed


def _decode(data: bytes, name: str) -> Parsed:
    def invalid(message: str, remedy: str, location: str = "$") -> list[Finding]:
        return [finding("croissant.invalid", name, message, location=location, remedy=remedy)]

    repeats: list[tuple[dict[str, Any], str]] = []

    def build(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        built = dict(pairs)
        if len(built) < len(pairs):
            repeats.extend((built, key) for key, times in Counter(key for key, _ in pairs).items() if times > 1)
        return built

    as_utf8 = "Save the file as UTF-8 without a byte order mark."
    too_deep = finding(
        "croissant.limit", name, f"The JSON is nested more than {Limits().json_depth} deep.", location="$"
    )
    try:
        raw = json.loads(data, object_pairs_hook=build)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        return Parsed(None, invalid("The file is not UTF-8.", as_utf8, f"line {line}"))
    except json.JSONDecodeError as error:
        remedy = "Correct the JSON there. Comments, single quotes and a comma before `}` or `]` are not allowed."
        place = f"line {error.lineno}, column {error.colno}"
        return Parsed(None, invalid(f"The file is not JSON: {error.msg.removesuffix(' at')}.", remedy, place))
    except ValueError:
        return Parsed(None, invalid("The file holds a number too long to read.", "Put the number in quotes."))
    except RecursionError:
        return Parsed(None, [too_deep])
    if not isinstance(raw, dict):
        return Parsed(None, invalid("The file is not one JSON object.", "Make the dataset's object the whole file."))
    if _depth(raw) > Limits().json_depth:
        return Parsed(None, [too_deep])

    document = Document(raw, name)
    findings = []
    # Python reads these encodings from bytes, but mlcroissant opens the file as text.
    if marked_encoding(data) or b"\0" in data[:4]:
        findings += invalid("The file is UTF-16 or starts with a byte order mark, which mlcroissant rejects.", as_utf8)
    return Parsed(document, [*findings, *_repeated_keys(document, repeats)])


def _repeated_keys(document: Document, repeats: list[tuple[dict[str, Any], str]]) -> Iterator[Finding]:
    ways = {id(value): way for value, way in objects(document.raw)} if repeats else {}
    for holder, key in repeats:
        if id(holder) in ways:
            message = f"{quoted(key)} stands twice in one object, and only the last counts."
            yield document.fault("croissant.repeated_key", (*ways[id(holder)], key), message)


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level:
        depth += 1
        children = (child for parent in level for child in (parent.values() if isinstance(parent, dict) else parent))
        level = [child for child in children if isinstance(child, dict | list)]
    return depth
