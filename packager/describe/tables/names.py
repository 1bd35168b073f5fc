"""What a table's path says: its split, since a test set must not be offered for training, and what else it is."""

import re
from collections.abc import Collection

_SPLITS = {
    "train": "train", "training": "train",
    "val": "validation", "valid": "validation", "validation": "validation", "dev": "validation",
    "test": "test", "testing": "test", "heldout": "test", "holdout": "test", "testmini": "test",
    "eval": "test", "evaluation": "test",
}  # fmt: skip
_WEAK = ("eval", "evaluation")
"""Scripts and folders of all kinds have these words, so they count last, and in a file's own name only."""
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ENDING = re.compile(r"(?:sets?|data|split)\Z")
_STATISTICS = {("p", "val"), ("std", "dev"), ("t", "test"), ("cross", "val"), ("cross", "validation")}
_FILE_ENDING = re.compile(r"(?i)(\.(csv|tsv|tab|json\w*|ndjson|parquet|tar))?\.[a-z]\w*$")
_SHARD = re.compile(
    r"(?i)\d+[-_]of[-_]\d+(-[0-9a-f]{16})?|(?<![a-z])(part|shard|chunk)[-_.]?\d+[^/]*$|(?<![^/])0\d{3,}$|[-_.]0\d{4,}$"
)
_AFTER_SPLIT = re.compile(r"\0[-_./]?\d{1,3}$")


def words_of(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def splits_named_by(paths: Collection[str]) -> dict[str, str]:
    """For the files of one table; empty for a path that names none. `dev` beside `val` stays apart, as does `eval`."""
    words = {path: split_word(path) for path in paths}
    used = set(words.values())
    apart = {word for word in used & {"dev", *_WEAK} if any(_SPLITS.get(own) == _SPLITS[word] for own in used - {word})}
    return {path: word if word in apart else _SPLITS.get(word, "") for path, word in words.items()}


def split_word(path: str) -> str:
    """The file's name decides, and then the nearest folder. One that names two splits decides nothing."""
    for name in reversed(path.split("/")):
        words = [_ENDING.sub("", word) for word in words_of(name)]
        pairs = zip(["", *words], words, strict=False)
        named = [word for before, word in pairs if word in _SPLITS and (before, word) not in _STATISTICS]
        if len({_SPLITS[word] for word in named if word not in _WEAK}) == 1:
            return next(word for word in named if word not in _WEAK)
    return next((word for word in words_of(path.rpartition("/")[2]) if word in _WEAK), "")


def spelt_split(path: str) -> str:
    """In the path's own letters."""
    word = split_word(path)
    return next((own for own in reversed(_WORD.findall(path)) if word and _ENDING.sub("", own.lower()) == word), "")


def stem_of(path: str) -> str:
    return _FILE_ENDING.sub("", path)


def subset_of(path: str, section: str = "") -> tuple[str, ...]:
    """The words of a path, less its split, its shard and its ending: what tells one topic's files from another's."""
    text = f"{_SHARD.sub('', stem_of(path))}/{section}".rstrip("/")
    split = split_word(f"{path}/{section}")
    text = _WORD.sub(lambda word: "\0" if split and _ENDING.sub("", word[0].lower()) == split else word[0], text)
    return tuple(re.findall(r"[^\W_]+", _AFTER_SPLIT.sub("", text)))
