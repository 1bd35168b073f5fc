"""Finds withheld identifiers: as tokens anywhere, in their other forms, and the plain ones in columns."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from packager.detect.base import Batch
from packager.detect.decodings import View
from packager.detect.restricted.columns import Columns
from packager.detect.restricted.hashed import derived_words
from packager.detect.restricted.numbers import written_numbers
from packager.detect.restricted.quota import Quota, excerpt
from packager.detect.restricted.readings import SHORTEST_IN_BINARY
from packager.detect.restricted.spelling import numbered, prefixes_agree, words_in
from packager.detect.restricted.store import Directory, Store, sifted
from packager.detect.restricted.words import Array, Words, weights
from packager.findings import Finding, finding
from packager.formats.pieces import Cells, Kind, Text

_FRACTION = re.compile(rb"(?<![\w.])\d{1,6}\.\Z")
_BEFORE_FRACTION = re.compile(rb"\.\d*[1-9]\d*(?![\w.]*[A-Za-z]{2})")
_SURE_DIGITS = 16
_LIST_GAP = re.compile(rb"[\s,;|]")


class _Sighting(NamedTuple):
    entry: int
    start: int
    end: int
    how: str = ""
    """Completes "It stands here …", unless it is written as it is withheld."""
    is_sure: bool = True


class Identifiers:
    def __init__(self, store: Store, public: Collection[int] = ()) -> None:
        """`public` are the entries that are no secret after all."""
        self.store, self._public = store, frozenset(public)
        self.entries, self.hashes = store["identifiers"], store["identifier_hashes"]
        self.forms: list[list[int]] = store.about["forms"]
        self._columns, self._directory = Columns(store), Directory(self.hashes)

    def __bool__(self) -> bool:
        return bool(self.forms) or bool(len(self.store["digests"]))

    def _candidates(self, words: Words) -> list[tuple[int, int]]:
        """The first word and the first entry of each run of words that hashes like an identifier."""
        anchors = sifted(self.store["anchor_sieve"], words.hashes)
        found: list[tuple[int, int]] = []
        for count, anchor_at in self.forms if len(anchors) else ():
            firsts = anchors[(anchors >= anchor_at) & (anchors - anchor_at + count <= len(words))] - anchor_at
            hashes = np.zeros(len(firsts), np.uint64)
            for place in range(count):
                hashes += words.hashes[firsts + place] * self._weights[place]
            at, hit = self._look_up(hashes)
            found += zip(firsts[hit].tolist(), at[hit].tolist(), strict=True)
        return sorted(set(found), key=lambda pair: (pair[0], -int(self.entries[pair[1]]["words"])))

    @cached_property
    def _weights(self) -> Array:
        return weights(np.arange(256))

    def _look_up(self, hashes: Array) -> tuple[Array, Array]:
        at = self._directory.first_places(hashes)
        return at, self.hashes.take(at, mode="clip") == hashes

    def _alike(self, first: int) -> range:
        """One value may be withheld under several columns, and each needs its own waiver."""
        return range(first, int(self.hashes.searchsorted(self.hashes[first], "right")))

    def _as_withheld(self, words: Words) -> Iterator[_Sighting]:
        for first, index in self._candidates(words):
            for entry in self._alike(index):
                if first < (stop := first + int(self.entries[entry]["words"])) <= len(words):
                    start, end = words.span(first, stop)
                    if _is_written(self.store.identifier(entry), words.spelt(first, stop), words.data, start, end):
                        yield _Sighting(entry, start, end)

    @cached_property
    def _searched_numbers(self) -> tuple[Array, Array, Array, bytes]:
        """The sorted numbers, where the run of each ends, their records, and the first signs of their ids."""
        searched = self.store["numbers"][self.store["numbers"]["is_searched"]]
        values = searched["value"].copy()
        return values, values.searchsorted(values, "right"), searched, searched["initial"].tobytes().lower()

    def _by_number(self, data: bytes, kind: Kind) -> Iterator[_Sighting]:
        values, stops, searched, initials = self._searched_numbers
        for found in written_numbers(data, values, in_rows=kind is Kind.ROWS) if len(values) else ():
            for at in range(found.at, stops[found.at]):
                # Two sources often count alike, under prefixes of their own.
                if found.before and (initial := chr(initials[at])).isalpha() and initial not in found.before:
                    continue
                entry = int(searched["entry"][at])
                prefix, _ = numbered(self.store.identifier(entry).decode()) or ("", 0)
                if searched["is_short"][at] and data[found.start] in b"123456789" and not found.after:
                    yield _Sighting(entry, found.start, found.end, "as a short number, maybe by chance", is_sure=False)
                elif prefixes_agree(prefix, found.before) and not found.after:
                    yield _Sighting(entry, found.start, found.end, "in another form")
                elif kind is not Kind.BYTES and (found.before.endswith(prefix) or prefixes_agree(prefix, found.before)):
                    yield _Sighting(entry, found.start, found.end, "inside a longer token", is_sure=False)

    def _derived(self, words: Words) -> Iterator[_Sighting]:
        for index, entry, hashed in derived_words(self.store, words, self.store.identifier):
            start, end = words.span(index, index + 1)
            if hashed:
                yield _Sighting(entry, start, end, f"as its {hashed.upper()} hash, which any list of the ids undoes")
            else:
                yield _Sighting(entry, start, end, "in a shorter form", is_sure=end - start >= _SURE_DIGITS)

    def search(self, batch: Batch, view: View, words: Words, quota: Quota) -> None:
        covered = bytearray(len(view.data) + 1)
        for seen in chain(self._as_withheld(words), self._by_number(view.data, batch.kind), self._derived(words)):
            if view.is_context(seen.start) or (batch.kind is Kind.BYTES and seen.end - seen.start < SHORTEST_IN_BINARY):
                continue
            if seen.entry in self._public or (batch.kind is Kind.NAME and self._is_removed_path(seen.entry)):
                continue
            if not seen.how:
                covered[seen.start : seen.end] = b"\1" * (seen.end - seen.start)
            elif covered[seen.start]:
                continue
            offset, column = view.origin(seen.start), int(self.entries[seen.entry]["column"])
            if (spot := batch.spot(offset)) and quota.is_new(offset, ("identifier", column)):
                make = partial(self._in_text, seen, *spot, view.data)
                quota.add(spot[0].path, (column, seen.is_sure), self._value(seen.entry), make, self._more(column))

    def _is_removed_path(self, entry: int) -> bool:
        """A member of a shipped archive may have it."""
        return self.entries[entry]["column"] not in self.store.about["declared"] and is_path(
            self.store.identifier(entry)
        )

    def cells(self, cells: Cells) -> Iterator[Finding]:
        quota = Quota()
        for at, entry, is_sure in self._columns.hits(cells):
            column = int(self.entries[entry]["column"])
            how = "" if is_sure else "among numbers that may match them by chance"
            make = partial(self._in_cell, _Sighting(entry, at, at, how, is_sure), cells)
            quota.add(
                cells.path, (column, is_sure), self._value(entry) if is_sure else None, make, self._more(column, how)
            )
        return quota.findings()

    def _value(self, entry: int) -> str:
        return self.store.identifier(entry).decode(errors="replace")

    def _in_text(self, seen: _Sighting, text: Text, within: int, data: bytes) -> Finding:
        return self._finding(seen, text.path, text.place(within), excerpt(data, seen.start, seen.end))

    def _in_cell(self, seen: _Sighting, cells: Cells) -> Finding:
        return self._finding(seen, cells.path, cells.locate(seen.start), cells.values[seen.start])

    def _more(self, column: int, how: str = "") -> str:
        asset = self.store.about["assets"][self.store.columns[column].asset]
        if how:
            return f"Identifiers that the asset `{asset}` withholds stand {how}."
        return f"More identifiers that the asset `{asset}` withholds occur here."

    def _finding(self, seen: _Sighting, path: str, location: str, around: str) -> Finding:
        entry, value = self.entries[seen.entry], self._value(seen.entry)
        column = self.store.columns[entry["column"]].name
        origin = self.store.origin(entry["source"], int(entry["row"]), column)
        what = "an identifier" if entry["column"] in self.store.about["declared"] else "a value"
        message = f"`{value}` is {what} that the asset `{origin.asset}` withholds."
        return finding(
            "restricted.identifier" if seen.is_sure else "restricted.possible_identifier",
            path, f"{message} It stands here {seen.how}." if seen.how else message,
            location=location, match=value, excerpt=around, origin=origin.place, column=column,
        )  # fmt: skip


def is_path(value: bytes) -> bool:
    return b"/" in value or b"\\" in value


def _is_written(value: bytes, spelt: list[bytes], data: bytes, start: int, end: int) -> bool:
    """Whether words that hash like an identifier are that identifier, and not a list or the digits of a decimal."""
    own = words_in(value)
    if own != spelt:
        return False
    is_number = b"".join(own).isdigit()
    if len(own) > 1:
        # `sample 1` is not `sample_1`, but `CL 204811` is `CL-204811`.
        needs_its_joints = (is_number or not re.search(rb"\d{4}", value)) and not _LIST_GAP.search(value)
        return not (needs_its_joints and _LIST_GAP.search(re.sub(rb"[-./]\r?\n *", b"", data[start:end])))
    if not is_number:
        return True
    in_a_name = re.match(rb"\.[A-Za-z]", data[end : end + 2])
    return bool(in_a_name) or not (
        _FRACTION.search(data, max(0, start - 8), start) or _BEFORE_FRACTION.match(data, end)
    )
