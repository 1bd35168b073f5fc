"""A place where a pattern matched, and the questions that rules ask about its surroundings."""

import re
import string
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from packager.catalog import words
from packager.detect.decodings import decoded
from packager.formats.pieces import Kind, Text

LETTERS = string.ascii_letters.encode()
_BLOB = LETTERS + b"0123456789+/-_"
_PRINTABLE = bytes([9, 10, 13, *range(0x20, 0x7F)])
_CASE_CHANGES = re.compile(rb"[a-z][A-Z]|[A-Za-z][0-9]|[0-9][A-Za-z]")
_DELIMITERS = b" \t\r\n\"'/,.:=_-"
_UNLIKE_TEXT = re.compile(rb"[a-z][A-Z]|[`^|~]")
_ESCAPE_BEFORE = re.compile(rb"(?:\\[nrt]|%[0-9A-F]{2}|\\u[0-9a-f]{4}|\\x[0-9a-f]{2}|\x1b\[[0-9;]*m)\Z")
_ESCAPE_OPENERS = (b"\\", b"%", b"&", b"{")
_VOCABULARY = re.compile(r"(?i)(?:vocab|tokenizer|merges|spiece|sentencepiece|\.tiktoken|\.bpe)[^/]*\Z")
_FIRST_UNSPACED = "\u0e00"
"""From Thai on, most scripts put no space between words."""


@dataclass(slots=True)
class Sighting:
    data: bytes
    start: int
    end: int
    text: Text

    @property
    def found(self) -> bytes:
        return self.data[self.start : self.end]

    def before(self, size: int) -> bytes:
        return self.data[max(0, self.start - size) : self.start].rpartition(b"\x1e")[2]

    def after(self, size: int) -> bytes:
        return self.data[self.end : self.end + size].partition(b"\x1e")[0]

    def opens_word(self) -> bool:
        """Digits, underscores and a change of case all set words apart."""
        before, found = self.before(24), self.found
        if not before[-1:].isalpha() or _ESCAPE_BEFORE.search(before):
            return not _is_joined(found[:4], decoded(before), backwards=True, digits=found[:1].isdigit())
        return not found[:1].isalpha() or (found[:1].isupper() and (before[-1:].islower() or found[1:2].islower()))

    def closes_word(self) -> bool:
        after, found = self.after(24), self.found
        if not after[:1].isalpha():
            if after[:1] in _ESCAPE_OPENERS or not after[:1].isascii():
                after = decoded(after)
            return not _is_joined(found[-4:], after, backwards=False, digits=found[-1:].isdigit())
        return not found[-1:].isalpha() or (found[-1:].islower() and after[:1].isupper())

    def is_word(self) -> bool:
        return self.opens_word() and self.closes_word()

    def letters_around(self) -> tuple[bytes, bytes]:
        before, after = self.before(32), self.after(32)
        head = b"" if self.opens_word() else before[len(before.rstrip(LETTERS)) :]
        tail = b"" if self.closes_word() else after[: len(after) - len(after.lstrip(LETTERS))]
        return head.lower(), tail.lower()

    def is_inside_other_word(self) -> bool:
        """As `castella` is in `castellan`, or `anders` in `Sanderson`."""
        head, tail = self.letters_around()
        word = head + self.found.lower() + tail
        return bool(head or tail) and (
            words.is_everyday(word) or words.is_common_surname(word) or words.is_common_given_name(word)
        )

    def is_glued_to_words(self) -> bool:
        """As in `okondata` or `runbyokon`, where the letters beside it are words of their own."""
        head, tail = self.letters_around()
        whole = head + self.found.lower() + tail
        if words.is_in_dictionary(whole) or words.is_well_known(whole) or self.is_inside_other_word():
            return False
        is_bounded = (head or self.opens_word()) and (tail or self.closes_word())
        return bool(is_bounded) and _splits_into_words(head) and _splits_into_words(tail)

    def is_in_vocabulary(self) -> bool:
        return self.text.kind is not Kind.NAME and bool(_VOCABULARY.search(self.text.path))

    def is_token(self) -> bool:
        """A word piece in a vocabulary. `Ġ`, which marks a space there, folds to `G`."""
        return (len(self.found) <= 5 or self.found[:1] == b"G") and self.is_in_vocabulary()

    def may_be_chance(self) -> bool:
        """Whether so short a match is to be expected in the undecoded bytes or the base64 around it."""
        found = self.found
        size = len(found)
        if size >= 9 or not found.isascii():
            return False
        before, after = self.before(40), self.after(40)
        blob = before[len(before.rstrip(_BLOB)) :] + b" " + after[: len(after) - len(after.lstrip(_BLOB))]
        usual_case = found.islower() or found.isupper() or found.istitle() or found.isdigit()
        if _is_scrambled(blob):
            set_apart = not before[-1:].isalnum() and not after[:1].isalnum()
            return not (usual_case and (size >= 8 or (set_apart and size >= 5)))
        if size >= 7:
            return False
        if _is_grey_levels(before + after):
            return True
        if self.text.kind is not Kind.BYTES or (usual_case and size >= 5):
            return False
        if size == 4 and found.islower() and _is_framed(before, size, after):
            return False
        readable = before[len(before.rstrip(_PRINTABLE)) :] + after[: len(after) - len(after.lstrip(_PRINTABLE))]
        is_delimited = before[-1:] in _DELIMITERS and after[:1] in _DELIMITERS
        is_garbled = not usual_case or len(_UNLIKE_TEXT.findall(readable)) > len(readable) / 12
        if size <= 4 and is_garbled and not is_delimited:
            return True
        return len(readable) < (10 if size >= 4 else 16)


@dataclass(frozen=True, slots=True)
class Pattern:
    """A generic rule."""

    anchor: bytes
    """For the matcher: a cheap part of every match."""
    whole: bytes
    """For `re`, which is run around each anchor."""
    judge: Callable[[re.Match[bytes], Sighting], str]
    """Gives the rule that a match breaks, or nothing. It may narrow the sighting to the part that matters."""
    kinds: frozenset[Kind] = frozenset({Kind.NAME, Kind.PROSE, Kind.FIELD})
    reach: int = 48
    """How far before the anchor's end a match may start."""
    also_in: re.Pattern[str] | None = None
    """The paths of settings files, in which it applies even though they were read as rows."""

    def applies_to(self, text: Text) -> bool:
        return text.kind in self.kinds or bool(
            text.kind is Kind.ROWS and self.also_in and self.also_in.search(text.path)
        )


@lru_cache(maxsize=4096)
def _splits_into_words(letters: bytes) -> bool:
    return not letters or any(
        _is_own_word(letters[:at]) and _splits_into_words(letters[at:]) for at in range(2, len(letters) + 1)
    )


def _is_own_word(letters: bytes) -> bool:
    """Not a syllable or an ending that would make another name of it."""
    if letters in words.listed("glue"):
        return True
    return len(letters) >= 4 and words.is_everyday(letters) and letters not in words.listed("name_endings")


def is_base64(window: bytes) -> bool:
    return window.translate(None, b"+/=").isalnum() and _is_scrambled(window)


def _is_scrambled(blob: bytes) -> bool:
    return len(blob) > 32 and len(_CASE_CHANGES.findall(blob)) > len(blob) / 6


def _is_grey_levels(window: bytes) -> bool:
    """Mid-grey pixels read as letters, mixed with the signs that lie between the two cases and with no space."""
    return len(window) >= 64 and min(window) >= ord("0") and sum(map(window.count, b"^`[]")) >= 4


def _is_framed(before: bytes, size: int, after: bytes) -> bool:
    """Whether it stands as binary formats store a string: after its length, or alone in a field."""
    is_whole_view = not (before + after).strip(b"\n")
    return is_whole_view or before.endswith((bytes([size]), b"\0\0")) or after.startswith(b"\0\0")


def _is_joined(edge: bytes, neighbour: bytes, *, backwards: bool, digits: bool) -> bool:
    """Whether the decoded neighbour goes on with the word or the number that `edge` begins or ends."""
    beside = neighbour.decode("utf-8", "replace")[-1:] if backwards else neighbour.decode("utf-8", "replace")[:1]
    if digits:
        return beside.isdecimal()
    inside = edge.decode("utf-8", "ignore")[:1] if backwards else edge.decode("utf-8", "ignore")[-1:]
    if not inside.isalpha() or max(inside, beside) >= _FIRST_UNSPACED:
        return False
    return beside.isalpha() and not "\u02b0" <= beside <= "\u02ff" and beside not in "ªº"
