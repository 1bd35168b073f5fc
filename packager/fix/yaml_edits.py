"""Adds to a YAML file as a person would: every other byte, and so every comment, stays."""

import json
import re
from collections.abc import Sequence

import yaml


def as_yaml(value: object) -> str:
    """On one line, and quoted wherever YAML would read it as anything else."""
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_yaml, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_yaml(key)}: {as_yaml(item)}" for key, item in value.items()) + "}"
    text = str(value)
    if re.fullmatch(r"[\w/][\w /.@+-]*(?<! )", text) and _resolves_to_text(text):
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _resolves_to_text(scalar: str) -> bool:
    node = yaml.compose(scalar)
    return node is not None and node.tag.endswith(":str")


def with_value(text: str, key: str, value: bool | Sequence[str], comment: str = "") -> str | None:
    """Sets a top-level flag, or extends a top-level list. None if the file is laid out so that we cannot."""
    before = yaml.safe_load(text) or {}
    present = before.get(key) or []
    if isinstance(value, bool):
        wanted: object = value
    else:
        value = [item for item in value if item not in present]
        wanted = [*present, *value] if isinstance(present, list) else None
    if before.get(key) == wanted:
        return text
    try:
        edited = _edited(text, key, value, comment, "\r\n" if "\r\n" in text else "\n")
        return edited if yaml.safe_load(edited) == {**before, key: wanted} else None
    except yaml.YAMLError:
        return None


def _edited(text: str, key: str, value: bool | Sequence[str], comment: str, newline: str) -> str:
    root = yaml.compose(text)
    entry = next((pair for pair in (root.value if root else ()) if pair[0].value == key), None)
    if entry is None:
        return _edited(text + newline * (not text.endswith("\n")) + f"{key}:{newline}", key, value, comment, newline)
    name, node = entry
    start, end = int(node.start_mark.index), int(node.end_mark.index)
    if isinstance(value, bool):
        return text[:start] + " " * (start == end) + as_yaml(value) + text[end:]
    items = node.value if isinstance(node, yaml.SequenceNode) else []
    if items and node.flow_style:
        at = items[-1].end_mark.index
        return text[:at] + "".join(f", {as_yaml(item)}" for item in value) + text[at:]
    if not items:
        text = text[:start].rstrip(" ") + text[end:]
    line_end = re.compile(r"\r?\n|\Z").search(text, (items[-1] if items else name).end_mark.index)
    at, indent = line_end.start() if line_end else len(text), " " * (node.start_mark.column if items else 2)
    lines = (f"{newline}{indent}- {as_yaml(item)}" + f"  # {comment}" * bool(comment) for item in value)
    return text[:at] + "".join(lines) + text[at:]
