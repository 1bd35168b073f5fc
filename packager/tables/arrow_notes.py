"""The notes in an Arrow schema. Only what pandas and `datasets` need to restore types is written again."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from packager.tables.columns import name_key

Footer = Mapping[bytes, bytes]
_SEQUENCES = ("Sequence", "List", "LargeList")


def _note(footer: Footer, key: bytes, *path: str) -> dict[str, Any]:
    try:
        note = json.loads(footer[key])
        for step in path:
            note = note[step]
    except (KeyError, TypeError, ValueError, RecursionError):
        return {}
    return note if isinstance(note, dict) else {}


def _features(feature: Any, path: str = "") -> Iterator[tuple[str, dict[str, Any], bool]]:
    """Each node of a `datasets` feature tree: its name key, itself, and whether it is a group of named features."""
    if isinstance(feature, list):
        for item in feature:
            yield from _features(item, path)
    elif isinstance(feature, dict):
        group = not isinstance(feature.get("_type"), str)
        yield path, feature, group
        if group:
            for name, inner in feature.items():
                yield from _features(inner, _joined(path, name))
        elif feature["_type"] in _SEQUENCES:
            yield from _features(feature.get("feature"), path)


def _joined(path: str, name: str) -> str:
    return f"{path}.{name_key(name)}" if path else name_key(name)


def _label_names(feature: dict[str, Any]) -> list[str]:
    names = feature.get("names")
    return list(map(str, names)) if feature.get("_type") == "ClassLabel" and isinstance(names, list) else []


def class_labels(footer: Footer) -> dict[str, list[str]]:
    """The names of the numbers in each column of class labels, by name key."""
    return labels_in(_note(footer, b"huggingface", "info", "features"))


def labels_in(features: Any) -> dict[str, list[str]]:
    return {path: names for path, feature, _ in _features(features) if (names := _label_names(feature))}


def withheld_label(number: int) -> str:
    return f"withheld_{number}"


def clean_features(features: Any, removed: Sequence[str], lost_labels: Mapping[str, set[int]]) -> None:
    for path, feature, group in _features(features):
        for name in [name for name in feature if group and _joined(path, name) in removed]:
            del feature[name]
        if names := _label_names(feature):
            lost = lost_labels.get(path, ())
            feature["names"] = [withheld_label(i) if i in lost else name for i, name in enumerate(names)]


def noted_columns(footer: Footer) -> set[str]:
    """The name keys of the columns that the notes describe."""
    described = _note(footer, b"pandas").get("columns")
    columns = [column for column in described if isinstance(column, dict)] if isinstance(described, list) else []
    features = _features(_note(footer, b"huggingface", "info", "features"))
    return {name_key(str(column.get("name"))) for column in columns} | {path for path, _, _ in features}


def cleaned_footer(
    footer: Footer, columns: Sequence[str], removed: Sequence[str], lost_labels: Mapping[str, set[int]]
) -> dict[str, str]:
    notes: dict[str, Any] = {}
    if features := _note(footer, b"huggingface", "info", "features"):
        clean_features(features, removed, lost_labels)
        notes["huggingface"] = {"info": {"features": features}}
    if pandas := _cleaned_pandas(_note(footer, b"pandas"), columns):
        notes["pandas"] = pandas
    return {key: json.dumps(note) for key, note in notes.items()}


def _cleaned_pandas(note: dict[str, Any], columns: Sequence[str]) -> dict[str, Any]:
    """Without removed columns, the length of the index, the number of categories and the frame's attributes."""
    try:
        kept = [column for column in note["columns"] if column["field_name"] in columns]
        for column in kept:
            if column["pandas_type"] == "categorical":
                column["metadata"] = {"ordered": column["metadata"]["ordered"]}
        return {
            "index_columns": [name for name in note["index_columns"] if name in columns],
            "column_indexes": note.get("column_indexes", []),
            "columns": kept,
            "pandas_version": note.get("pandas_version"),
        }
    except (KeyError, TypeError):
        return {}
