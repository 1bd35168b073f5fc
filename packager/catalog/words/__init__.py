"""Word lists that tell an ordinary word from a name that points at somebody. Each is loaded on first use."""

import re
from functools import cache
from pathlib import Path

from packager.catalog.data import load

SYLLABLE = (
    rb"(?:[jqx](?:i(?:ang|ong|ao|an|ng|[aenu])?|u(?:an|[en])?)|[bpmdtnl]i(?:ang|ao|an|ng|[enu])?|y(?:ing|in|ue|i)"
    rb"|(?:[zcs]h?|r)i|(?:[zcs]h?|[bpmfdtnlgkhryw])(?:uang|ang|eng|ong|uai|uan|a[ino]?|e[in]?|ou?|u[aino]?))"
)
"""Of Chinese, in pinyin."""


@cache
def _lists() -> dict[str, str | tuple[str, ...]]:
    return load("words/lists.yaml", dict[str, str | tuple[str, ...]])


@cache
def entries(name: str) -> tuple[bytes, ...]:
    """A list of `lists.yaml`, in its order."""
    value = _lists()[name]
    return tuple(entry.encode() for entry in (value.split() if isinstance(value, str) else value))


@cache
def listed(name: str) -> frozenset[bytes]:
    return frozenset(entries(name))


@cache
def _file(name: str) -> frozenset[bytes]:
    lines = (Path(__file__).parent / f"{name}.txt").read_bytes().splitlines()
    return frozenset(b" ".join(line for line in lines if not line.startswith(b"#")).split())


def is_everyday(word: bytes) -> bool:
    """Words are asked for in lower-case ASCII, here and below."""
    return word in _file("english") or word in listed("technical")


def is_in_dictionary(word: bytes) -> bool:
    return is_everyday(word) or word in _file("rare") or word.removesuffix(b"s") in _file("rare")


def is_common_surname(word: bytes) -> bool:
    return word in _file("surnames") or word in listed("surnames")


def is_common_given_name(word: bytes) -> bool:
    return word in _file("given_names")


def is_pinyin_name(word: bytes) -> bool:
    """A common Chinese surname joined to a given name or its initials, in either order."""
    given = rb"(?:%s){1,2}|[b-df-hj-np-tw-z]{1,2}" % SYLLABLE
    halves = ((word[:at], word[at:]) for at in range(1, len(word)))
    return any(
        family in listed("chinese") and re.fullmatch(given, rest)
        for pair in halves
        for family, rest in (pair, pair[::-1])
    )


def is_well_known(word: bytes) -> bool:
    return word in _file("proper")
