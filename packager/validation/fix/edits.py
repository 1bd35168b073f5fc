"""The one way in which a fix changes the document, so that no change goes unlisted."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, NamedTuple

from packager.validation.document import Document, Node, Way, json_path
from packager.validation.outline import Outline


class Change(NamedTuple):
    way: Way
    what: str

    def as_json(self) -> dict[str, str]:
        return {"location": json_path(self.way), "change": self.what}


class Remark(NamedTuple):
    """Why something was left as it is."""

    way: Way
    why: str


Fix = Callable[[Outline], Iterator[Change]]
"""Changes the outline's document in place. The outline is stale afterwards."""


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return text if len(text) <= 160 else text[:157] + "..."


def put(holder: dict[str, Any], way: Way, value: Any) -> Change:
    """Sets the key at the end of `way`."""
    key = str(way[-1])
    what = f"changed {_shown(holder[key])} to {_shown(value)}" if key in holder else f"added {_shown(value)}"
    holder[key] = value
    return Change(way, what)


def assign(node: Node, name: str, value: Any) -> Change:
    return put(node.raw, node.at(name), value)


def remove(node: Node, name: str) -> Change:
    return Change(node.at(name), f"removed {_shown(node.raw.pop(node.key(name)))}")


def replace_at(document: Document, way: Way, value: Any) -> Change:
    holder: Any = document.raw
    for step in way[:-1]:
        holder = holder[step]
    what = f"changed {_shown(holder[way[-1]])} to {_shown(value)}"
    holder[way[-1]] = value
    return Change(way, what)


def append(node: Node, name: str, value: Any) -> Change:
    values = [item.value for item in node.items(name)]
    node.raw[node.key(name)] = [*values, value]
    return Change((*node.at(name), len(values)), f"added {_shown(value)}")


def rename(node: Node, old: str, new: str) -> Change:
    node.raw.pop(new, None)
    rename_key(node.raw, old, new)
    return Change((*node.way, old), f"renamed to {new}")


def rename_key(holder: dict[str, Any], old: str, new: str) -> None:
    """Keeps the key's place."""
    pairs = [(new if key == old else key, value) for key, value in holder.items()]
    holder.clear()
    holder.update(pairs)


def free_id(wanted: str, taken: set[str]) -> str:
    parts = [part for part in re.sub(r"\s+", "_", wanted.strip()).split("/") if part not in ("", ".", "..")]
    stem = re.sub(r"\s+", "_", wanted.strip()) if "://" in wanted else "/".join(parts) or "id"
    name = next(name for number in count(1) if (name := stem if number == 1 else f"{stem}_{number}") not in taken)
    taken.add(name)
    return name
