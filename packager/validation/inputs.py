"""Tells whose bytes bear on a document's validation, without mlcroissant. Of all other files only the names do."""

from collections.abc import Collection
from pathlib import Path

from packager.validation.folders import matched
from packager.validation.outline import Outline
from packager.validation.parsing import parse


def paths_read(croissant: Path, paths: Collection[str]) -> Collection[str]:
    """Of the `paths` beside it. All of them, unless it names each file plainly."""
    if (document := parse(croissant).document) is None:
        return paths
    outline = Outline(document)
    single = {item.url for item in outline.resources if not item.is_set}
    if any(item.container_ids for item in outline.resources) or not all(url in paths for url in single):
        return paths
    needed = (item for record_set in outline.record_sets for item in outline.needs(record_set) if item.is_set)
    patterns = {pattern for item in needed for pattern in item.node.texts("includes")}
    return {croissant.name, *single, *matched(list(paths), sorted(patterns))}
