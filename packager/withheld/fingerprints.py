"""Turns withheld values into fingerprints, a block at a time, and appends them to one worker's own files."""

import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import IntEnum
from itertools import compress
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from packager.detect.base import SEPARATOR
from packager.detect.escapes import unescape
from packager.detect.restricted.copies import copy_key
from packager.detect.restricted.evidence import PHRASE, checks, phrases
from packager.detect.restricted.spelling import IN_THOUSANDS, NUMBERED, cleaned, in_column, name_key, split
from packager.detect.restricted.store import KEPT_NUMBER, STRUCTURE, TEXT, TYPES, Column, key_of
from packager.detect.restricted.words import BREAK, RUN, Array, Words, as_bytes
from packager.formats.pieces import BLOCK_BYTES
from packager.registry.assets import Asset, CredentialedAsset
from packager.tables.base import KEY
from packager.tables.values import list_items, texts_of
from packager.withheld.identifier_index import FILE_NAMES, KEYS, entries_for
from packager.withheld.parts import lifted, untagged
from packager.withheld.plainness import PLACEHOLDERS
from packager.withheld.structure import structural
from packager.withheld.undeclared import are_telling

_VALUES_AT_ONCE = 50_000
_LONGEST_IDENTIFIER = 400
_EACH_NUMBERED = re.compile(rf"^{NUMBERED.pattern}$", re.M)
_PATH_SIGNS, _LEADING_DIGIT = re.compile(r"[a-z0-9_./\\\0-]*"), re.compile(r"\0[0-9]")
_JOINT = re.compile(rb"(?<=\w)(?:[-'./:,]|\xe2\x80\x99)(?=\w)")
_JOINT_BYTES = b"-'./:,\xe2"


class TextKind(IntEnum):
    DECLARED = 0
    """A value of a `texts` column."""
    CELL = 1
    """Any other long value in a withheld table."""
    DOCUMENT = 2
    ROWS = 3
    """Rows as they are stored, with their keys and separators."""
    PART = 4
    """One of many long strings or lines in a file that is no table."""


def columns_of(assets: Sequence[Asset]) -> list[Column]:
    named = (
        Column(index, name)
        for index, asset in enumerate(assets)
        for name in (
            "",
            FILE_NAMES,
            KEY,
            KEYS,
            *asset.identifiers,
            *asset.texts,
            *(n for r in asset.columns for n in r.names),
        )
    )
    return list(dict.fromkeys(named))


def move_onto(target: Path, files: list[Path]) -> None:
    """Appends them, and removes each at once, since a store may be too large for the disk to hold twice."""
    if files and not target.exists():
        files.pop(0).replace(target)
    with target.open("ab") as joined:
        for file in files:
            with file.open("rb") as stream:
                shutil.copyfileobj(stream, joined, 1 << 20)
            file.unlink()


class FingerprintWriter:
    def __init__(self, folder: Path, assets: Sequence[Asset]) -> None:
        folder.mkdir()
        self.folder, self._assets = folder, assets
        self._numbers = {column: number for number, column in enumerate(columns_of(assets))}
        self._sources: dict[tuple[int, str], int] = {}
        self._rows: defaultdict[str, list[Any]] = defaultdict(list)
        self._identifiers: defaultdict[Column, tuple[list[str], list[int], list[int]]] = defaultdict(
            lambda: ([], [], [])
        )
        self._kept: defaultdict[str, list[str]] = defaultdict(list)
        self._texts: list[tuple[bytes, int, int, int, int]] = []
        self._text_bytes = 0
        self._parts: Counter[int] = Counter()

    def source(self, asset: int, path: str) -> int:
        """The key of a withheld file or member."""
        if (asset, path) not in self._sources:
            self._sources[asset, path] = key_of(asset, path)
        return self._sources[asset, path]

    def copy(self, source: int, sha256: str) -> None:
        self._rows["copies"].append((copy_key(sha256), bytes.fromhex(sha256), source))

    def picture(self, source: int, thumbprint: bytes) -> None:
        self._rows["print_sources"].append(source)
        self._append("prints", thumbprint)

    @property
    def pictures(self) -> int:
        return len(self._rows["print_sources"])

    def identifiers(self, column: Column, source: int, rows: Sequence[int], values: Sequence[Any]) -> None:
        """`values` are the cells of these rows."""
        waiting = self._identifiers[column]
        rows, items = _identifiers_in(rows, values)
        waiting[0].extend(items)
        waiting[1].extend([source] * len(items))
        waiting[2].extend(rows)
        if len(waiting[0]) >= _VALUES_AT_ONCE:
            self._write_identifiers(column)

    def kept(self, column: str, values: Sequence[Any]) -> None:
        self._kept[column] += _identifiers_in(range(len(values)), values)[1]
        if len(self._kept[column]) >= _VALUES_AT_ONCE:
            self._write_kept(column)

    def name_tokens(self, source: int, tokens: Sequence[str]) -> None:
        """If one of them is an identifier, the file is one case with that identifier's rows."""
        self._rows["names"] += [(token, source) for token in tokens]

    def stored_text(self, data: bytes, kind: TextKind, column: Column, source: int) -> None:
        """A block of a file, with its escapes."""
        rest, parts = lifted(data, are_rows=kind is TextKind.ROWS)
        self.text(unescape(rest), kind, column, source)
        self.text(untagged(rest), kind, column, source)
        for part in parts:
            self._parts[source] += 1
            self.text(unescape(part), TextKind.PART, column, source, -self._parts[source])

    def text(self, data: bytes, kind: TextKind, column: Column, source: int, row: int = 0) -> None:
        if len(data) < 2 * RUN - 1 or isinstance(self._assets[column.asset], CredentialedAsset):
            return
        self._texts.append((data.replace(BREAK, b" "), source, row, self._numbers[column], kind))
        self._text_bytes += len(data)
        if self._text_bytes >= BLOCK_BYTES:
            self._write_texts()

    def close(self) -> None:
        self._write_texts()
        for column in list(self._identifiers):
            self._write_identifiers(column)
        for name in list(self._kept):
            self._write_kept(name)
        paths = [as_bytes(path) for _, path in self._sources]
        self._append("source_paths", b"".join(paths))
        keys = self._sources.items()
        self._rows["sources"] += [(key, asset, len(path)) for ((asset, _), key), path in zip(keys, paths, strict=True)]
        if names := self._rows.pop("names", None):
            tokens, sources = zip(*names, strict=True)
            self._rows["name_links"] += zip(split(tokens).totals()[2].tolist(), sources, strict=True)
        for name, rows in self._rows.items():
            self._append(name, np.array(rows, TYPES[name]))

    def _append(self, name: str, data: bytes | Array) -> None:
        with (self.folder / name).open("ab") as stream:
            stream.write(data if isinstance(data, bytes) else data.tobytes())

    def _write_kept(self, column: str) -> None:
        if values := self._kept.pop(column):
            self._append("kept", in_column(split(values).totals()[2], column))
            forms = _EACH_NUMBERED.findall("\n".join(values))
            numbers = np.zeros(len(forms), KEPT_NUMBER)
            numbers["column"] = key_of(name_key(column))
            numbers["is_prefixed"] = np.fromiter(map(bool, map(itemgetter(0), forms)), bool)
            numbers["value"] = np.fromiter(map(int, map(itemgetter(1), forms)), np.uint64)
            self._append("kept_numbers", numbers)

    def _write_identifiers(self, column: Column) -> None:
        values, sources, rows = self._identifiers.pop(column)
        if not values:
            return
        entries, has_words = entries_for(values)
        if column.name not in (FILE_NAMES, KEY, *self._assets[column.asset].identifiers):
            entries["words"] *= np.array(are_telling(values, column.name), bool)
        entries["source"], entries["row"] = np.array(sources, np.uint64), rows
        stored = list(map(str.encode if "".join(values).isascii() else as_bytes, values))
        entries["column"], entries["size"] = self._numbers[column], list(map(len, stored))
        # A value of nothing but punctuation identifies nobody.
        self._append("identifiers", entries[has_words])
        self._append("identifier_texts", b"".join(compress(stored, has_words)))

    def _write_texts(self) -> None:
        texts, self._texts, self._text_bytes = self._texts, [], 0
        if texts:
            self._write_words(texts)
        # Who strips the punctuation from `x-ray` or `3.5` leaves one word where there were two.
        if joined := [(_JOINT.sub(b"", data), *rest) for data, *rest in _with_joints(texts)]:
            self._write_words(joined)  # type: ignore[arg-type]

    def _write_words(self, texts: Sequence[tuple[bytes, int, int, int, int]]) -> None:
        parts, sources, rows, columns, kinds = zip(*texts, strict=True)
        words = Words(SEPARATOR.join((*parts, b"")))
        entries = np.zeros(len(parts), TEXT)
        firsts, counts, entries["hash"] = words.totals()
        entries["source"], entries["row"] = np.array(sources, np.uint64), rows
        entries["column"], entries["kind"] = columns, kinds
        entries["words"] = counts + 1
        entries["size"] = np.diff(words.starts[firsts], append=len(words.letters))
        entries["original_size"] = list(map(len, parts))
        of_phrases = np.zeros(len(words), np.uint64)
        of_phrases[: 1 - PHRASE] = phrases(words.hashes)
        marks = np.zeros(len(words), np.uint8)
        if any(kinds):
            kind = np.repeat(entries["kind"], counts + 1)
            marks[structural(words, kind == TextKind.ROWS) & (kind != TextKind.DECLARED)] = STRUCTURE
        self._append("texts", entries)
        self._append("letters", words.letters[words.starts[0] :])
        self._append("originals", b"".join(parts))
        self._append("phrases", of_phrases)
        self._append("word_checks", checks(words.hashes))
        self._append("marks", marks)


def _identifiers_in(rows: Sequence[int], cells: Sequence[Any]) -> tuple[Sequence[int], Sequence[str]]:
    """Each identifier in these cells, and its row. Most columns hold one in each cell, which is checked in bulk."""
    if set(map(type, cells)) == {str} and all(cells) and max(map(len, cells)) <= _LONGEST_IDENTIFIER:
        joined = "\0".join(cells).lower()
        is_bare = joined.isascii() and (not any(mark in joined for mark in " [.,'") or _are_paths(joined))
        if is_bare and PLACEHOLDERS.isdisjoint(joined.split("\0")):
            return rows, cells
    found = [
        (row, item) for row, cell in zip(rows, cells, strict=True) for text in texts_of(cell) for item in _items(text)
    ]
    return [row for row, _ in found], [item for _, item in found]


def _are_paths(joined: str) -> bool:
    """Whether each cell is like `images/a1.png`, which is no list and no number in another dress."""
    return bool(_PATH_SIGNS.fullmatch(joined)) and not _LEADING_DIGIT.search("\0" + joined)


def _items(value: str) -> Sequence[str]:
    """pandas saves a list in a CSV file as one text."""
    items = [cleaned(item) for item in list_items(value) or (value,)]
    items += [re.sub(r"\D", "", item) for item in items if IN_THOUSANDS.fullmatch(item)]
    return [_shortened(item) for item in items if item and item.lower() not in PLACEHOLDERS]


def _shortened(value: str) -> str:
    """Cut after a whole word, or left whole if it is one word that an entry can hold."""
    if len(value) <= _LONGEST_IDENTIFIER:
        return value
    return re.sub(r"[^\W_]+$", "", value[:_LONGEST_IDENTIFIER]) or value[:16_000]


def _with_joints(texts: Sequence[tuple[bytes, int, int, int, int]]) -> list[tuple[bytes, int, int, int, int]]:
    prose = [text for text in texts if text[4] in (TextKind.DECLARED, TextKind.DOCUMENT, TextKind.PART)]
    data = b"\n".join(text[0] for text in prose)
    classes = bytes(1 if code in _JOINT_BYTES else 2 * (code > 127 or chr(code).isalnum()) for code in range(256))
    marked = np.frombuffer(data.translate(classes), np.uint8)
    joints = np.flatnonzero(marked[1:-1] == 1) + 1
    joints = joints[(marked[joints - 1] == 2) & (marked[joints + 1] == 2)]
    ends = np.cumsum([len(text[0]) + 1 for text in prose])
    return [prose[index] for index in np.unique(np.searchsorted(ends, joints, "right")).tolist()]
