"""The ways in which one word or term can be written, as patterns."""

import re
import unicodedata
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from anyascii import anyascii

from packager.catalog.words import entries
from packager.detect.decodings import plain
from packager.detect.identity.sighting import Sighting
from packager.formats.pieces import Kind
from packager.runtime.matcher import literal

GAP = rb"""(?:[ \t\r\n\x00_.,+=~^/#*%!>"'`;|:{}()-]|<[/a-zA-Z][^<>\x1e]*>|\\(?:text[a-z]{2}|emph)\{)"""
"""One piece of what may stand between the words of a name: space, punctuation, a comment marker, or a tag."""

_CUT = rb"(?:\r?\n|[{}*]|<[/!a-z][^<>\x1e]*>)+"
_TRANSLITERATIONS = (
    str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "đ": "dj"}),
    str.maketrans({"æ": "a", "œ": "o", "ß": "s"}),
)
_CODE_PAGES = (
    "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "cp850", "cp852", "cp866",
    "iso8859_2", "iso8859_5", "iso8859_7", "koi8_r", "mac_roman", "gbk", "big5", "cp932", "euc_jp", "cp949",
)  # fmt: skip
_MISREADINGS = (("cp1252", "ignore"), ("cp1252", "replace"), ("latin-1", "strict"), ("mac_roman", "strict"))
_SPACING_ACCENTS = str.maketrans("\u0301\u0300", "'`")
"""As the text of a PDF from TeX has them. Folding drops the other accents, which are no punctuation."""
_SHIFTED_IN = re.compile(rb"(?:\x1b\$\(?[@AB]|\x0e|~\{)(?:[!-~]{2})*\Z")
_WIDE = ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
_ALWAYS_UNPACKED = 15
"""From this many ASCII bytes on, the views decode base64 and hex by themselves."""


@dataclass(frozen=True, slots=True)
class Spelling:
    rule: str
    term: str
    """As it was typed."""
    pattern: bytes
    """A group in it marks the part that is the leak."""
    accept: Callable[[Sighting], bool]
    how: str = ""
    """The encoding in which the term is spelt, if it is not plain text."""


def either(patterns: Iterable[bytes]) -> bytes:
    unique = sorted(set(patterns), key=lambda pattern: (-len(pattern), pattern))
    return unique[0] if len(unique) == 1 else b"(?:%s)" % b"|".join(unique)


def key(word: str) -> bytes:
    """The form in which the word lists are asked."""
    return plain(word).lower()


def words_of(text: str, joiners: str = "") -> list[str]:
    """The runs of letters, marks and digits, and of `joiners` between them."""
    composed = unicodedata.normalize("NFC", text)
    spaced = "".join(c if unicodedata.category(c)[0] in "LMN" or c in joiners else " " for c in composed)
    return [word for part in spaced.split() if plain(word := part.strip(joiners))]


def is_unspaced(word: str) -> bool:
    """Whether it is in a script that has no breaks between words."""
    return any(unicodedata.east_asian_width(c) == "W" or "\u0e00" <= c < "\u1100" for c in word)


def forms(word: str) -> set[bytes]:
    """Folded, transliterated, decomposed and garbled, in lower case."""
    lower = word.lower()
    found = {key(word), key(unicodedata.normalize("NFD", word))}
    if word.isascii():
        if len(word) >= 8:
            found.add(re.sub("(?<=[aou])(?<!qu)e(?=[^aeiou].)", "", lower).encode())
        return found
    found |= {key(lower.translate(table)) for table in _TRANSLITERATIONS}
    found |= {key(cased.encode().decode(*misread)) for cased in (word, lower) for misread in _MISREADINGS}
    if len(word) >= 4:
        apart = unicodedata.normalize("NFD", lower).translate(_SPACING_ACCENTS)
        found |= {key(apart), key(re.sub(r"(\w)(['`])", r"\2\1", apart))}
    if len(word) >= 6 and not is_unspaced(word):
        found.add(re.sub(r"\W", "", anyascii(lower)).lower().encode())
    if len(word.encode("ascii", "ignore")) >= 6:
        lossy = lower.encode("ascii", "replace")
        found |= {lossy, lossy.replace(b"?", b"??"), lossy.replace(b"?", "\ufffd".encode()), lossy.replace(b"?", b"_")}
        found |= {lossy.replace(b"?", b"")} if len(word) >= 8 else set()
    # The stored bytes are searched too, where nothing is folded.
    return {form for form in found if form} | {word.encode(), lower.encode()}


def word_pattern(word: str) -> bytes:
    if is_unspaced(word):
        spread = rb"[ \r\n^]*".join(literal(plain(character)) for character in word if plain(character))
        return either([spread, *map(literal, forms(word))])
    return either(literal(form.lower()) for form in forms(word))


def broken(base: Spelling, word: str) -> Iterator[Spelling]:
    """A long word cut once by a terminal's edge, markup or BibTeX braces, or set in spaced letters."""
    letters = key(word)
    if len(letters) >= 8 and letters.isalnum():
        cuts = (letters[:at] + _CUT + letters[at:] for at in range(1, len(letters)))
        spaced = b" ".join(letters[at : at + 1] for at in range(len(letters)))
        yield replace(base, pattern=either([*cuts, spaced]), accept=Sighting.is_word)


def encoded(base: Spelling, text: str, *, alignments: int = 3) -> Iterator[Spelling]:
    """The text in every encoding that the views cannot undo. No file's charset is ever guessed."""
    text = unicodedata.normalize("NFC", text)
    if not text.isascii():
        charsets: dict[bytes, list[str]] = {}
        for charset in (*_CODE_PAGES, *_WIDE):
            for cased in dict.fromkeys((text, text.lower(), text.upper(), unicodedata.normalize("NFD", text))):
                with suppress(UnicodeEncodeError):
                    charsets.setdefault(cased.encode(charset), []).append(charset)
        for spelt, names in charsets.items():
            if len(spelt) >= 4:
                accept = partial(_is_in_charset, names, base.accept)
                yield replace(base, pattern=literal(spelt), accept=accept, how=names[0])
            if is_unspaced(text) and len(spelt) >= 4 and min(spelt) > 0xA0 and {"euc_jp", "cp949", "gbk"} & {*names}:
                # ISO 2022 and HZ store the same pairs without their high bit, after a shift.
                shifted = b"(?-i)" + literal(bytes(byte & 0x7F for byte in spelt))
                yield replace(base, pattern=shifted, accept=_is_shifted_in, how="ISO 2022")
        if len(text) >= 3:
            yield from _in_base64(base, text.encode("utf-16-le"), alignments)
    raw = text.encode()
    if len(raw) >= 6 and (len(raw) < _ALWAYS_UNPACKED or not raw.isascii()):
        yield from _in_base64(base, raw, alignments)
        if len(raw) < 8 or not raw.isascii():
            yield replace(base, pattern=raw.hex().encode(), accept=lambda _: True, how="hex")


def _in_base64(base: Spelling, raw: bytes, alignments: int) -> Iterator[Spelling]:
    for shift in range(alignments):
        whole = b64encode(bytes(shift) + raw)
        core = whole[(shift * 8 + 5) // 6 : (shift + len(raw)) * 8 // 6]
        pattern = b"(?-i)" + literal(core).replace(rb"\x2b", b"[+-]").replace(rb"\x2f", b"[/_]")
        yield replace(base, pattern=pattern, accept=lambda _: True, how="base64")


def _is_shifted_in(seen: Sighting) -> bool:
    return bool(_SHIFTED_IN.search(seen.before(4096)))


def _is_in_charset(charsets: list[str], accept: Callable[[Sighting], bool], seen: Sighting) -> bool:
    """A few bytes can match by chance, so their surroundings must read as text in the same encoding."""
    if charsets[0] not in _WIDE and len(seen.found.decode("ascii", "ignore")) >= 3:
        return accept(seen)
    if len(seen.found) >= 8:
        return True
    before, after = seen.before(64), seen.after(64)
    if (
        seen.text.kind is not Kind.BYTES
        and b"\0" not in before + after
        and _reads_as("utf-8", before + seen.found + after)
    ):
        return False
    return len(seen.found) >= 6 or any(
        _reads_as(charset, before[len(before) % 4 :] + seen.found + after) for charset in charsets
    )


def _reads_as(charset: str, window: bytes) -> bool:
    text = window.decode(charset, "replace")
    inner = text[3:-3] if len(window) > 64 else text
    return "\ufffd" not in inner and re.sub(r"[\s\0\ufeff]", "", inner).isprintable()


def is_in_phrase(seen: Sighting) -> bool:
    """As `MIT` is in `MIT License`."""
    inside = b" ".join(re.findall(rb"[a-z0-9]+", seen.found.lower()))
    if not inside or not (
        phrases := [phrase for phrase in entries("phrases") if inside in phrase and inside != phrase]
    ):
        return False
    before, after = (re.findall(rb"[a-z0-9]+", side.lower()) for side in (seen.before(48), seen.after(48)))
    for phrase in phrases:
        head, _, tail = (part.split() for part in phrase.partition(inside))
        if before[len(before) - len(head) :] == head and after[: len(tail)] == tail:
            return True
    return False
