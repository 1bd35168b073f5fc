"""Finds withheld identifiers: as whole tokens anywhere, and the plain ones in like-named columns."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property, partial

import numpy as np

from packager.detect.base import SEPARATOR, Batch
from packager.detect.decodings import View
from packager.detect.restricted.quota import Quota, excerpt
from packager.detect.restricted.readings import SHORTEST_IN_BINARY
from packager.detect.restricted.store import Store, key_of, sifted
from packager.detect.restricted.words import BREAK, Array, Words, as_bytes, mix, weights
from packager.findings import Finding, finding
from packager.formats.pieces import Cells, Kind, Text

_WHOLE_FLOAT = re.compile(r"(?<=\d)\.0+$")
_SCIENTIFIC = re.compile(r"[1-9][.,][0-9]{1,18}[eE]\+[01][0-9]")
_FRACTION = re.compile(rb"(?<![\w.])\d{1,6}\.\Z")
_BEFORE_FRACTION = re.compile(rb"\.\d*[1-9]\d*(?![\w.]*[A-Za-z]{2})")
_LIST_GAP = re.compile(rb"[\s,;|]")
_PLAIN_WORD = re.compile(rb"[a-z0-9]+")


def name_key(column: str) -> str:
    """`study_id`, `Study ID` and `meta.studyId` are like-named."""
    return re.sub(r"[\W_]+", "", column.rpartition(".")[2].casefold())


def spellings(column: str) -> set[str]:
    """The like-named columns to ask a reader for."""
    leaf = column.rpartition(".")[2].strip()
    parts = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", leaf).casefold())
    return {column.strip().casefold(), leaf.casefold(), *(joint.join(parts) for joint in ("", "_", " ", "-"))} - {""}


def cleaned(value: str) -> str:
    """Without outer spaces, and with whole numbers as digits, though a spreadsheet made them `17.0` or `4.82E+07`."""
    value = value.strip()
    if "+" in value and _SCIENTIFIC.fullmatch(value):
        value = f"{Decimal(value.replace(',', '.')):f}"
    return _WHOLE_FLOAT.sub("", value) if value.endswith("0") and value.replace(".", "", 1).isdigit() else value


def split(values: Sequence[str]) -> Words:
    joined = "\0".join(values)
    if joined.count("\0") >= len(values):
        joined = "\0".join(value.replace("\0", " ") for value in values)
    return Words(as_bytes(joined).replace(BREAK, b" ").replace(b"\0", SEPARATOR) + SEPARATOR)


def in_column(hashes: Array, column: str) -> Array:
    """The hashes under which values count only in columns like this one."""
    return mix(hashes + np.uint64(key_of(name_key(column))))


class Identifiers:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.entries, self.hashes = store["identifiers"], store["identifier_hashes"]
        self.forms: list[list[int]] = store.about["forms"]

    def __bool__(self) -> bool:
        return bool(self.forms)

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
        return sorted(set(found))

    @cached_property
    def _weights(self) -> Array:
        return weights(np.arange(256))

    def _look_up(self, hashes: Array) -> tuple[Array, Array]:
        at = np.searchsorted(self.hashes, hashes)
        return at, self.hashes.take(at, mode="clip") == hashes

    def _alike(self, first: int) -> Iterator[np.void]:
        """One value may be withheld under several columns, and each needs its own waiver."""
        for index in range(first, len(self.hashes)):
            if self.hashes[index] != self.hashes[first]:
                return
            yield self.entries[index]

    def _value(self, entry: np.void) -> bytes:
        start = int(entry["start"])
        return self.store["identifier_texts"][start : start + int(entry["size"])].tobytes()

    def search(self, batch: Batch, view: View, words: Words, quota: Quota) -> None:
        for first, index in self._candidates(words):
            for entry in self._alike(index):
                stop, column = first + int(entry["words"]), int(entry["column"])
                if not first < stop <= len(words):
                    continue
                start, end = words.span(first, stop)
                if view.is_context(start) or (batch.kind is Kind.BYTES and end - start < SHORTEST_IN_BINARY):
                    continue
                offset = view.origin(start)
                spot = batch.spot(offset)
                value = self._value(entry)
                if not spot or not _is_written(value, words.spelt(first, stop), view.data, start, end):
                    continue
                if not quota.is_new(offset, (index, column)):
                    continue
                make = partial(self._in_text, entry, *spot, view.data, start, end)
                quota.add(spot[0].path, column, value.decode(errors="replace"), make, self._more(column))

    def _in_text(self, entry: np.void, text: Text, within: int, data: bytes, start: int, end: int) -> Finding:
        return self._finding(entry, text.path, text.place(within), excerpt(data, start, end))

    def _in_cell(self, entry: np.void, cells: Cells, index: int) -> Finding:
        return self._finding(entry, cells.path, cells.locate(index), cells.values[index])

    def cells(self, cells: Cells) -> Iterator[Finding]:
        quota = Quota()
        if len(self.hashes) and cells.values:
            words = split([cleaned(value) for value in cells.values])
            firsts, counts, hashes = words.totals()
            at, hit = self._look_up(in_column(hashes, cells.column))
            for index in np.flatnonzero(hit & (counts > 0)).tolist():
                for entry in self._alike(at[index]):
                    value, column = self._value(entry), int(entry["column"])
                    if _words_in(value) == words.spelt(firsts[index], firsts[index] + counts[index]):
                        make = partial(self._in_cell, entry, cells, index)
                        quota.add(cells.path, column, value.decode(errors="replace"), make, self._more(column))
        return quota.findings()

    def _more(self, column: int) -> str:
        asset = self.store.about["assets"][self.store.columns[column].asset]
        return f"More identifiers that the asset `{asset}` withholds occur here."

    def _finding(self, entry: np.void, path: str, location: str, around: str) -> Finding:
        column = self.store.columns[entry["column"]].name
        origin = self.store.origin(entry["source"], int(entry["row"]), column)
        value = self._value(entry).decode(errors="replace")
        return finding(
            "restricted.identifier", path, f"`{value}` is an identifier that the asset `{origin.asset}` withholds.",
            location=location, match=value, excerpt=around, origin=origin.place, column=column,
        )  # fmt: skip


def _words_in(value: bytes) -> list[bytes]:
    return _PLAIN_WORD.findall(value.lower()) if value.isascii() else Words(value).letters.split()


def _is_written(value: bytes, spelt: list[bytes], data: bytes, start: int, end: int) -> bool:
    """Whether words that hash like an identifier are that identifier, and not a list or the digits of a decimal."""
    own = _words_in(value)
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
