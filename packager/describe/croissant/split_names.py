"""The split that a file's path names, since a test set must not be offered for training."""

import re
from collections.abc import Collection

_SPLITS = {
    "train": "train", "training": "train",
    "val": "validation", "valid": "validation", "validation": "validation", "dev": "validation",
    "test": "test", "testing": "test", "heldout": "test",
}  # fmt: skip
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ENDING = re.compile(r"(?:sets?|data|split)\Z")
_STATISTICS = {("p", "val"), ("std", "dev"), ("t", "test"), ("cross", "val"), ("cross", "validation")}


def splits_named_by(paths: Collection[str]) -> dict[str, str]:
    """For the files of one table; empty for a path that names none. `dev` beside `val` stays a split of its own."""
    words = {path: _split_word(path) for path in paths}
    has_both = "dev" in words.values() and not {"val", "valid", "validation"}.isdisjoint(words.values())
    return {path: word if word == "dev" and has_both else _SPLITS.get(word, "") for path, word in words.items()}


def _split_word(path: str) -> str:
    """The file's name decides, and then the nearest folder. One that names two splits decides nothing."""
    for name in reversed(path.split("/")):
        words = [_ENDING.sub("", word.lower()) for word in _WORD.findall(name)]
        pairs = zip(["", *words], words, strict=False)
        named = [word for before, word in pairs if word in _SPLITS and (before, word) not in _STATISTICS]
        if len({_SPLITS[word] for word in named}) == 1:
            return named[0]
    return ""
