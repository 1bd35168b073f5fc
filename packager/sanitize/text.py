"""The replacements of identity.yaml, made in a text file so that it stays valid in its own syntax."""

import codecs
import html
import json
import re
from collections.abc import Callable, Iterator
from functools import cache, partial

from packager.core.marks import marked_encoding
from packager.core.patterns import suffix_of
from packager.sanitize.job import BLOCK_BYTES, WHOLE_BYTES, Job, Stream, Unrepairable
from packager.sanitize.registry import HEAD_BYTES
from packager.sanitize.spellings import Escapes, Finder, Hit, json_escapes, markup_escapes, no_escapes
from packager.tables.dialect import find_layout

Blocks = Iterator[str]
Rewriter = Callable[[Blocks, Finder], Blocks]

_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_JSON_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|.)", re.DOTALL)
_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_LAYOUT_CHARACTERS = 1 << 16


def replace_text(source: Stream, target: Stream, job: Job) -> None:
    head = source.read(HEAD_BYTES)
    encoding = marked_encoding(head) or "utf-8"
    rewrite, escapes = _syntax(job.name, head)
    finder = Finder(job.own_replacements(), escapes)
    # Most files hold nothing to replace, and are read once and not written.
    if rewrite is not _yaml and not any(map(finder.finds, _blocks(source, encoding, finder))):
        return
    legacy = False
    for block in rewrite(_blocks(source, encoding, finder), finder):
        legacy = legacy or (not block.isascii() and _STRAY_BYTE.search(block) is not None)
        target.write(block.encode(encoding, "surrogateescape"))
    if legacy and not all(entry.replace.isascii() for entry in finder.used):
        raise Unrepairable  # we do not know the file's charset, so we cannot spell the new text in it
    for entry in finder.used:
        job.note(f"replaced {entry.find!r} with {entry.replace!r}")


def _blocks(source: Stream, encoding: str, finder: Finder) -> Blocks:
    """The text in blocks that cut no hit in two. Bytes that are not UTF-8 pass through unchanged."""
    source.seek(0)
    decoder, held = codecs.getincrementaldecoder(encoding)("surrogateescape"), ""
    while data := source.read(BLOCK_BYTES):
        held += decoder.decode(data)
        if "\0" in held:
            raise Unrepairable
        if len(data) == BLOCK_BYTES and (cut := _safe_cut(held, finder)):
            yield held[:cut]
            held = held[cut:]
    yield held + decoder.decode(b"", final=True)


def _safe_cut(text: str, finder: Finder) -> int:
    """After a line if there is one, or else after a space or comma; zero to read on."""
    end = len(text) - finder.reach
    for mark in "\n ,":
        cut = text.rfind(mark, 0, max(0, end)) + 1
        if cut:
            start = max(0, cut - finder.reach)
            spanning = (
                start + hit.end for hit in finder.hits(text[start : cut + finder.reach]) if start + hit.start < cut
            )
            return max(cut, *spanning, 0)
    if len(text) > WHOLE_BYTES:
        raise Unrepairable
    return 0


def _plain(blocks: Blocks, finder: Finder) -> Blocks:
    return map(finder.replace, blocks)


def _markup(blocks: Blocks, finder: Finder) -> Blocks:
    def spell(hit: Hit) -> str:
        new = hit.replacement.replace
        # Who finds a tag or a quote means to write markup.
        return new if re.search('[<>"]', hit.replacement.find) and hit.literal else html.escape(new)

    return (finder.replace(block, spell) for block in blocks)


def _json(blocks: Blocks, finder: Finder) -> Blocks:
    """Only inside strings: anywhere else the new text would be no JSON."""
    inside = False
    for block in blocks:
        # The same length, with each escape as a backslash followed by NULs, so that every quote left is a real one.
        masked = _JSON_ESCAPE.sub(lambda escape: "\\".ljust(len(escape[0]), "\0"), block)
        at = 0

        def spell(hit: Hit, masked: str = masked) -> str | None:
            nonlocal at, inside
            inside, at = _in_string(masked, at, hit.start, inside), hit.start
            if not inside or masked[hit.start] == "\0":
                return None
            return json.dumps(hit.replacement.replace)[1:-1]

        yield finder.replace(block, spell)
        inside = _in_string(masked, at, len(masked), inside)


def _in_string(masked: str, start: int, end: int, inside: bool) -> bool:
    if (line := masked.rfind("\n", start, end)) >= 0:
        start, inside = line, False
    return inside ^ (masked.count('"', start, end) % 2 == 1)


def _delimited(usual: str, blocks: Blocks, finder: Finder) -> Blocks:
    """Cell by cell, with quotes where a cell comes to need them."""
    held, delimiter = "", ""
    for block in blocks:
        held += block
        delimiter = (
            delimiter or find_layout(held[:_LAYOUT_CHARACTERS], len(held) < _LAYOUT_CHARACTERS, usual, ()).delimiter
        )
        quoted = list(_quoted_cell(delimiter).finditer(held))
        cut = held.rfind("\n") + 1
        cut = next((cell.start() for cell in reversed(quoted) if cell.start() < cut <= cell.end()), cut)
        yield _replace_cells(held[:cut], delimiter, finder)
        held = held[cut:]
        if len(held) > WHOLE_BYTES:
            raise Unrepairable
    yield _replace_cells(held, delimiter, finder)


@cache
def _quoted_cell(delimiter: str) -> re.Pattern[str]:
    return re.compile(rf'"(?<![^{re.escape(delimiter)}\r\n\ufeff]")((?:[^"]++|"")*+)("|\Z)')


def _replace_cells(text: str, delimiter: str, finder: Finder) -> str:
    def rewrite(cell: re.Match[str]) -> str:
        quoted = cell[1] is not None
        old = cell[1].replace('""', '"') if quoted else cell[0]
        if (new := finder.replace(old) if finder.finds(old) else old) == old:
            return cell[0]
        if quoted or re.search(rf'[{re.escape(delimiter)}"\r\n]', new) or not new:
            return '"' + new.replace('"', '""') + (cell[2] if quoted else '"')
        return new

    if not finder.finds(text):
        return text
    return re.sub(rf"{_quoted_cell(delimiter).pattern}|[^{re.escape(delimiter)}\r\n\ufeff]+", rewrite, text)


def _doubled_quote(character: str) -> list[str]:
    return ['""'] if character == '"' else []


def _yaml(blocks: Blocks, finder: Finder) -> Blocks:
    from packager.sanitize.yaml_text import replace_in_yaml

    return replace_in_yaml(blocks, finder)


_SYNTAXES: tuple[tuple[str, Rewriter, Escapes], ...] = (
    (".json .jsonl .ndjson .jsonld .geojson .ipynb", _json, json_escapes),
    (".csv", partial(_delimited, ","), _doubled_quote),
    (".tsv .tab", partial(_delimited, "\t"), _doubled_quote),
    (".yaml .yml .cff", _yaml, no_escapes),
    (".xml .svg .html .htm .xhtml .fodt .fods .fodp", _markup, markup_escapes),
    (".txt .md .log .out .err", _plain, no_escapes),
)


def _syntax(name: str, head: bytes) -> tuple[Rewriter, Escapes]:
    suffix = suffix_of(name)
    for suffixes, rewrite, escapes in _SYNTAXES:
        if suffix in suffixes.split():
            return rewrite, escapes
    return (_json, json_escapes) if _JSON_START.match(head) else (_plain, no_escapes)
