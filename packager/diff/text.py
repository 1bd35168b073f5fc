"""A comparison of two bundles, as lines of text."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from packager.core.wording import counted, sized
from packager.describe.globs import common_start

_MOST_LINES = 50
_WIDTH = 60


def as_lines(details: Mapping[str, Any]) -> Iterator[str]:
    old, new = details["versions"]["old"], details["versions"]["new"]
    yield f"Version {old} in both." if old == new else f"Version {old} -> {new}."
    if not details["files"]:
        yield "No file differs."
    for key, line in (("files", _file), ("tables", _table), ("metadata", _value)):
        if changes := details[key]:
            yield from ("", f"{key.capitalize()}:")
            yield from (f"  {line(change)}" for change in changes[:_MOST_LINES])
            if rest := len(changes[_MOST_LINES:]):
                yield f"  ... and {rest:,} more. `--format json` lists them all."
    yield ""


def _file(change: Mapping[str, Any]) -> str:
    sizes = dict.fromkeys(sized(size) for size in (change["old_size"], change["new_size"]) if size is not None)
    origin = f"{change['old_path']} -> " if "old_path" in change else ""
    return f"{change['change']:<8}{origin}{change['path']} ({' -> '.join(sizes)})"


def _table(change: Mapping[str, Any]) -> str:
    old, new = change["old_rows"], change["new_rows"]
    if old == new:
        parts = ["rows cannot be read" if new is None else f"{counted(new, 'row')} in both"]
    else:
        parts = [" -> ".join("none" if rows is None else counted(rows, "row") for rows in (old, new))]
    for how in ("added", "removed"):
        if names := change[f"columns_{how}"]:
            parts.append(f"columns {how}: {', '.join(names)}")
    return f"{change['path']}: {'; '.join(parts)}"


def _value(change: Mapping[str, Any]) -> str:
    if change["old"] is None or change["new"] is None:
        return f"{change['key']}: {'added' if change['old'] is None else 'removed'}"
    texts = [json.dumps(change[side], ensure_ascii=False) for side in ("old", "new")]
    # Long answers often differ late, so each is shown from just before the first difference.
    start = max(len(common_start(texts)) - _WIDTH // 3, 0) if max(map(len, texts)) > _WIDTH else 0
    cut = (
        f"{'...' * bool(start)}{text[start : start + _WIDTH]}{'...' * bool(text[start + _WIDTH :])}" for text in texts
    )
    return f"{change['key']}: {' -> '.join(cut)}"
