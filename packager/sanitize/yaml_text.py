"""Replacements in YAML, scalar by scalar, so that comments and layout stay."""

import json
import re
from collections.abc import Iterator

import yaml

from packager.sanitize.job import Unrepairable
from packager.sanitize.spellings import Finder

_SEGMENT_CHARACTERS = 1 << 20
_COMMENT = re.compile(r"#.*")
# A line that opens a top-level key or item. No scalar that a YAML writer makes runs across one.
_TOP_LEVEL = re.compile(r"(?s).*\n(?=- |---|\w[^\n:]*:\s)")


def replace_in_yaml(blocks: Iterator[str], finder: Finder) -> Iterator[str]:
    held = ""
    for block in blocks:
        if len(held) >= _SEGMENT_CHARACTERS and (cut := _TOP_LEVEL.match(held)):
            yield _replace_in_segment(cut[0], finder, whole=False)
            held = held[cut.end() :]
        held += block
        if len(held) > 32 * _SEGMENT_CHARACTERS:
            raise Unrepairable
    yield _replace_in_segment(held, finder, whole=True)


def _replace_in_segment(text: str, finder: Finder, *, whole: bool) -> str:
    # Escapes, doubled quotes and folded lines hide a text from a search of the source.
    if not (finder.finds(text) or "\\" in text or finder.finds(" ".join(text.replace("''", "'").split()))):
        return text
    try:
        scalars = [token for token in yaml.scan(text, yaml.SafeLoader) if isinstance(token, yaml.ScalarToken)]
    except yaml.YAMLError:
        if not whole:
            raise
        return finder.replace(text)  # a template, which was no YAML to begin with
    parts, end = [], 0
    for token in scalars:
        start = token.start_mark.index
        parts += [_in_comments(text[end:start], finder), _scalar(text[start : token.end_mark.index], token, finder)]
        end = token.end_mark.index
    return "".join([*parts, _in_comments(text[end:], finder)])


def _in_comments(between: str, finder: Finder) -> str:
    return _COMMENT.sub(
        lambda line: finder.replace(line[0], lambda hit: " ".join(hit.replacement.replace.splitlines())), between
    )


def _scalar(written: str, token: yaml.ScalarToken, finder: Finder) -> str:
    if not finder.finds(token.value) or (value := finder.replace(token.value)) == token.value:
        return written
    edited, block = finder.replace(written), token.style in ("|", ">")
    try:
        # The brackets are the strictest place in which a plain scalar can stand.
        if yaml.safe_load(f"-\n {edited}" if block else f"[{edited}]") == [value]:
            return edited
    except (yaml.YAMLError, ValueError):
        pass
    quoted = json.dumps(value, ensure_ascii=not value.isprintable())
    return quoted + written[len(written.rstrip()) :]
