"""Finds identifiers that were hashed without a salt, and long hexadecimal ones that were cut short."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from packager.detect.restricted.spelling import HASHES
from packager.detect.restricted.store import DIGEST, Store, sifted
from packager.detect.restricted.words import Array, Words, mix

_OPENING = 8
_LONG_HEXADECIMAL = re.compile(rb"[0-9a-fA-F-]{24,80}")
_UUID_GOES_ON = re.compile(rb"-[0-9a-fA-F]{4}")
_ODDS = 10**7
"""A word is long enough if at most one such word in this many matches by chance."""


def _keys(digits: bytes) -> Array:
    return mix(np.frombuffer(digits, "<u8").copy())


def digests_of(values: Sequence[bytes], entries: Array) -> Array:
    """The index for these identifiers, which have these entries."""
    long = [index for index, value in enumerate(values) if len(value) >= 24 and _LONG_HEXADECIMAL.fullmatch(value)]
    hashed = (b"".join([make(value, usedforsecurity=False).digest()[:4] for value in values]) for make in HASHES)
    own = b"".join(_unhashed(values[index])[:_OPENING].ljust(_OPENING) for index in long)
    table = np.zeros(len(HASHES) * len(values) + len(long), DIGEST)
    table["key"] = _keys(b"".join(hashed).hex().encode() + own)
    table["entry"] = np.concatenate([*[entries] * len(HASHES), entries[long]])
    return table[np.argsort(table["key"], kind="stable")]


def _unhashed(value: bytes) -> bytes:
    return value.lower().replace(b"-", b"")


def derived_words(store: Store, words: Words, value_of: Callable[[int], bytes]) -> Iterator[tuple[int, int, str]]:
    """Each word that comes from an identifier, that identifier's entry, and the hash's name if it is one."""
    keys, table = store["digest_keys"], store["digests"]
    if not len(keys):
        return
    shortest = max(_OPENING, -(-(len(keys) * _ODDS).bit_length() // 4))
    long = np.flatnonzero((words.sizes >= shortest) & (words.sizes <= 64))
    eights = np.ndarray((len(words.letters) - 7,), "<u8", words.letters, strides=(1,))
    openings = mix(eights[words.starts[long]])
    for at in sifted(store["digest_sieve"], openings).tolist():
        first, stop = keys.searchsorted(openings[at]), keys.searchsorted(openings[at], "right")
        for entry in table["entry"][first:stop][:20].tolist():
            index, value = int(long[at]), value_of(entry)
            (word,) = words.spelt(index, index + 1)
            hashes = (make(value, usedforsecurity=False) for make in HASHES)
            if name := next((made.name for made in hashes if made.hexdigest().encode().startswith(word)), ""):
                yield index, entry, name
            elif _unhashed(value).startswith(word) and not _UUID_GOES_ON.match(
                words.data, words.span(index, index + 1)[1]
            ):
                yield index, entry, ""
