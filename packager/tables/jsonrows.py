"""JSON Lines and JSON arrays of objects. Each row keeps the text that it was read from."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, compress, islice
from pathlib import Path
from typing import cast

import msgspec

from packager.tables.base import WHOLE, Block, Row, Span, Write
from packager.tables.columns import DECODER, dotted_names, name_key
from packager.tables.jsonblocks import Objects, Skim, Skimmed
from packager.tables.jsontext import is_deeper, not_an_object, not_json, too_deep, without
from packager.tables.jsonwindow import Window
from packager.tables.registry import JSON, JSONL
from packager.tables.streams import Lines, Read, Source, TextTable, decoded, encoded, with_gaps

_decode = msgspec.json.Decoder(dict).decode
_NOT_OPENING = bytes(set(range(256)) - set(b"[{\n"))
_MOST_COLUMNS = 10_000
_MOST_SKIMMED_KEYS = 200
_PLAIN_KEY = re.compile(r'[^"\\\x00-\x1f\ud800-\udfff]+')


class JsonTable(TextTable):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._seen: dict[str, None] = {}

    def _read(self, read: Read, columns: Sequence[str] | None) -> Iterator[Objects]:
        raise NotImplementedError

    def blocks(self, columns: Sequence[str] | None = None, span: Span = WHOLE) -> Iterator[Block]:
        with self.source.reading(span) as read:
            for block in self._read(read, columns):
                if columns is None and len(self._seen) < _MOST_COLUMNS and not self._seen.keys() >= set(block.keys):
                    self._seen |= dict.fromkeys(chain.from_iterable(block.objects))
                yield block

    @property
    def columns(self) -> tuple[str, ...]:  # type: ignore[override]
        if not self._seen:
            next(self.rows(), None)
        return tuple(self._seen)

    def has(self, column: str) -> bool | None:
        return None

    def column_paths(self) -> list[str]:
        return list(dict.fromkeys(dotted_names([row for _, row in islice(self.rows(), 1000)])))

    def _kept(self, block: Objects, keep: bytes, removed: Sequence[str]) -> Iterator[bytes]:
        kept = compress(block.texts, keep)
        if wanted := [name_key(column) for column in removed if block.has(column)]:
            return (encoded(without(decoded(text), wanted)) for text in kept)
        return kept


class JsonLines(JsonTable):
    format = JSONL
    ends_with_any_row = True

    def row_start(self, window: bytes) -> int | None:
        """JSON has no raw line break inside a string, so any line end will do."""
        return window.find(b"\n") + 1 or None

    def _read(self, read: Read, columns: Sequence[str] | None) -> Iterator[Objects]:
        stream, limits = Lines(read, self.source), self.source.limits
        keys: set[str] = set()
        skim = None
        # A nested column needs the full reading in any case.
        skimming = columns is not None and not any("." in column for column in columns)
        while not stream.ended:
            data = stream.take()
            # `readlines` is three times as fast, and knows no lone CR.
            lines = data.splitlines(keepends=True) if b"\r" in data else io.BytesIO(data).readlines()
            # No line is deeper than it has opening brackets.
            openings = max(map(len, data.translate(None, _NOT_OPENING).split(b"\n")))
            is_modest = len(data) <= limits.line_bytes and openings <= limits.json_depth
            in_full = partial(self._in_full, lines, data, stream, stream.line, is_modest)
            block: Objects | None = None
            if skim and is_modest:
                with suppress(ValueError, RecursionError):
                    block = Skimmed(skim, lines, data, in_full)
            if block is None:
                block = in_full()
                if skimming and not stream.ended and not keys.issuperset(block.keys):
                    keys.update(block.keys)
                    skimming = len(keys) <= _MOST_SKIMMED_KEYS and all(map(_PLAIN_KEY.fullmatch, keys))
                    skim = Skim(sorted(keys), columns or ()) if skimming else None
            yield block
            stream.line += len(lines)

    def _in_full(self, lines: list[bytes], data: bytes, stream: Lines, first: int, is_modest: bool) -> Objects:
        if is_modest:
            with suppress(ValueError, RecursionError):
                return Objects(list(map(_decode, lines)), lines, {}, data)
        objects, texts, gaps = [], list[bytes](), dict[int, list[bytes]]()
        for number, line in enumerate(lines, first):
            stream.require_short(len(line), number)
            if line.isspace():
                gaps.setdefault(len(texts), []).append(line)
            else:
                objects.append(self._object(line, number))
                texts.append(line)
        return Objects(objects, texts, gaps, data)

    def _object(self, line: bytes, number: int) -> Row:
        most = self.source.limits.json_depth
        try:
            try:
                value = _decode(line)
            except ValueError:
                value = DECODER.decode(decoded(line))
        except RecursionError:
            raise too_deep(most, number) from None
        except ValueError as fault:
            raise not_json(fault, number) from None
        if not isinstance(value, dict):
            raise not_an_object(number)
        if is_deeper(line, most):
            raise too_deep(most, number)
        return value

    @contextmanager
    def piece_writer(self, piece: Path, removed: Sequence[str], span: Span = WHOLE) -> Iterator[Write]:
        def write_block(block: Block, keep: bytes) -> None:
            rows = cast(Objects, block)
            write(b"".join(with_gaps(self._kept(rows, keep, removed), keep, rows.gaps)))

        with self.source.writing(piece, span) as write:
            yield write_block


class JsonArray(JsonTable):
    """In a block, `gaps` holds what stands before each row: a comma and white space."""

    format = JSON
    _opening = _closing = ""

    def _read(self, read: Read, columns: Sequence[str] | None) -> Iterator[Objects]:
        window = Window(read, self.source)
        lead, members = window.mark()[0], window.members()
        self._opening = lead + str(next(members))
        objects, texts, gaps, refills = [], list[bytes](), dict[int, list[bytes]](), window.refills
        for entry in members:
            if isinstance(entry, str):
                self._closing = entry + window.require_end("array")
                break
            if window.text[window.position] != "{":
                raise not_an_object(window.line())
            value, text = window.take()
            gaps[len(texts)] = [entry[0].encode()]
            objects.append(value)
            texts.append(encoded(text))
            if window.refills > refills:
                yield Objects(objects, texts, gaps)
                objects, texts, gaps, refills = [], [], {}, window.refills
        yield Objects(objects, texts, gaps)

    @contextmanager
    def piece_writer(self, piece: Path, removed: Sequence[str], span: Span = WHOLE) -> Iterator[Write]:
        started = False

        def write_block(block: Block, keep: bytes) -> None:
            nonlocal started
            rows = cast(Objects, block)
            gaps = [gap for (gap,) in compress(rows.gaps.values(), keep)]
            if gaps and not started:
                gaps[0], started = self._opening.encode(), True
            write(b"".join(chain.from_iterable(zip(gaps, self._kept(rows, keep, removed), strict=True))))

        with self.source.writing(piece, span) as write:
            yield write_block
            write((("" if started else self._opening.rstrip()) + self._closing).encode())
