"""The lists of values that `in_file` names."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from packager.core.hashing import file_digest
from packager.core.limits import Limits
from packager.findings import did_you_mean
from packager.registry.project import Project
from packager.tables import TableError, open_source, source_of, table_format
from packager.tables.columns import is_undecoded, shown
from packager.tables.dialect import split_lines
from packager.tables.registry import CSV, JSON
from packager.tables.streams import Lines, Source, decoded
from packager.tables.values import other_spellings, texts_of, value_key

_SEVERAL = re.compile(r"[,;|\s]")
_DIGIT = re.compile(r"[0-9]")
# Quoted as a whole, or a number whose groups could not stand alone, or a date with its time.
_ONE_VALUE = re.compile(r'"[^"]*"|[1-9][0-9]{0,2}(?:[, ][0-9]{3})*[, ]0[0-9]{2}(?:[, ][0-9]{3})*|[0-9-]{10} [0-9:.+]+')


def locate(project: Project, name: str) -> Path | None:
    """Relative to the source, or else to the project."""
    candidates = (folder / Path(name).expanduser() for folder in (project.source, project.root))
    return next((file for file in candidates if file.is_file()), None)


def listed_keys(project: Project, name: str, column: str) -> frozenset[str]:
    """Raises `TableError` or `OSError`."""
    if (file := locate(project, name)) is None:
        raise TableError("There is no such file in the source or in the project.")
    return _keys(file, file_digest(file), column, project.encoding_of(name), project.policy.limits)


@lru_cache(maxsize=4)
def _keys(file: Path, digest: str, column: str, encoding: str | None, limits: Limits) -> frozenset[str]:
    """`digest` is there for the cache: a million values are read once for all tables, and again if they change."""
    texts = _values(file, column, encoding, limits)
    keys = set(map(value_key, texts))
    if any(map(is_undecoded, keys)):
        raise TableError("It is not UTF-8, and `encodings` in policy.yaml does not say what it is.")
    # Quotes are taken off a listed value as they are off a cell.
    for key in [key for key in keys if key.startswith(("'", '"', '="'))]:
        keys.update(map(value_key, other_spellings(key, "")))
    return frozenset(keys - {""})


def _values(file: Path, column: str, encoding: str | None, limits: Limits) -> Iterator[str]:
    named = table_format(file.name)
    source = source_of(file, named or CSV, encoding=encoding, limits=limits, expected=[column])
    if source.format.is_text:
        head = source.head(4096)
        if b"\0" in head:
            raise TableError("It is not text, or it is UTF-16 that `encodings` in policy.yaml does not declare.")
        if named == JSON and head.lstrip().startswith(b"[") and not head.lstrip(b"[ \t\r\n").startswith(b"{"):
            return _json_list(source)
    if named or _has_header(source, column):
        return _column(source, column)
    return (text for line in _lines(source) for text in _values_in(line))


def _values_in(line: str) -> set[str]:
    """A `#` may open a comment and a comma may part values, or either may be part of the value. All readings count."""
    bare = re.split(r"\s#", line)[0].strip()
    if bare.startswith("#") or not _SEVERAL.search(bare) or _ONE_VALUE.fullmatch(bare):
        return {line, bare}
    parts = [part.strip() for part in re.split(r"[,;|\t]", bare.strip("[](){}"))]
    words = (word for part in parts if all(map(_DIGIT.search, part.split())) for word in part.split())
    return {line, bare, *parts, *words}


def _has_header(source: Source, column: str) -> bool:
    """Whether a file that is not named as a table is one all the same."""
    try:
        with open_source(source) as table:
            return len(table.columns) > 1 and bool(table.has(column))
    except TableError:
        return False


def _lines(source: Source) -> Iterator[str]:
    with source.reading() as read:
        stream = Lines(read, source)
        while not stream.ended:
            yield from split_lines(decoded(stream.take()))


def _json_list(source: Source) -> Iterator[str]:
    try:
        return iter(texts_of(json.loads("".join(_lines(source)))))
    except (ValueError, RecursionError):
        raise TableError("It is not valid JSON.") from None


def _column(source: Source, column: str) -> Iterator[str]:
    with open_source(source) as table:
        names = [name for name in table.column_paths() if not name.startswith(("Unnamed: ", "__index_level_"))]
        if len(table.columns) == 1 and table.dialect.delimiter:
            # The first line may be a header or a value. A header that is taken for a value does no harm.
            yield from (text for line in _lines(source) for text in _values_in(line))
            return
        headed = not table.dialect.delimiter or table.columns[:1] == ("Unnamed: 0",)
        wanted = names[0] if len(names) == 1 and headed else column
        found = False
        for block in table.blocks([wanted]):
            found = found or block.has(wanted)
            for value in block.values(wanted):
                yield from texts_of(value)
        if names and not found:
            raise TableError(f"It has no column `{column}`.{did_you_mean(column, map(shown, names))}")
