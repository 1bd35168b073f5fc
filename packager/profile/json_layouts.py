"""Where the rows lie in a JSON document that is no plain array of them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from packager.core.selectors import Step, fits, steps_of, written
from packager.profile.types import Layout, Section
from packager.tables.columns import leaves

Way = tuple[Step, ...]

_SETTINGS = re.compile(
    r"(^|/)(\.|node_modules/|(package(-lock)?|composer|state|dataset_(infos?|dict)|croissant|tokenizer\w*"
    r"|special_tokens_map|added_tokens|vocab|[^/]*(config|settings|schema))\.json$)",
    re.IGNORECASE,
)
_NO_DATA = ("@context", "$schema", "nbformat")
_DEEPEST = 3
_FEWEST_KEYED = 3
_FEWEST_VALUES = 50
_MOST_NAMED_LISTS = 200
_SURELY_ROWS = 10
_SAMPLE = 1000


def may_hold_rows(path: str) -> bool:
    return not _SETTINGS.search(path)


def sections_in(document: Any, records: Sequence[str], *, declared: bool) -> list[Section]:
    """`records` are the paths that the registries give. The rest of the document is searched for like objects."""
    given = [way for path in dict.fromkeys(records) for way in _spelt_out(document, steps_of(path))]
    if isinstance(document, list) and len(document) >= (1 if declared else _SURELY_ROWS) and not given:
        return sections_at([()] if {type(item) for item in document} in ({str}, {list}) else [])
    if not isinstance(document, dict) or not (declared or document.keys().isdisjoint(_NO_DATA)):
        return sections_at(given)
    if not given and as_columns(document):
        return [Section(Layout.COLUMNS)]
    found = {way: rows for way, rows in _ways(document, (), declared) if not _overlaps(way, given)}
    count = sum(len(rows) if None not in way else sum(map(len, rows.values())) for way, rows in found.items())
    # Settings have short lists of objects too, which make up little of them.
    is_little = count < _SURELY_ROWS and (count < 2 or 2 * len(leaves(list(found.values()))) < len(leaves(document)))
    return sections_at(given if is_little and not declared else [*given, *found])


def outermost(paths: Iterable[str]) -> list[Section]:
    """Of paths that overlap, the first."""
    ways: list[Way] = []
    for way in map(steps_of, paths):
        ways += [] if _overlaps(way, ways) else [way]
    return sections_at(ways)


def sections_at(ways: Iterable[Way]) -> list[Section]:
    return [
        Section(Layout.JSON, written(way), "/".join(str(step) for step in way if step is not None))
        for way in dict.fromkeys(ways)
    ]


def _overlaps(way: Way, others: Iterable[Way]) -> bool:
    return any(all(map(fits, way, other)) for other in others)


def _has_objects(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(isinstance(item, dict) for item in items)


def _spelt_out(document: Any, way: Way) -> list[Way]:
    """`$.*` over a few names, such as the splits, is one section for each."""
    if way[:1] == (None,) and isinstance(document, dict) and _are_names(document):
        return [(key, *way[1:]) for key, item in document.items() if way[1:] or _has_objects(item)]
    return [way]


def _ways(value: Any, way: Way, declared: bool) -> Iterator[tuple[Way, Any]]:
    """Each with what lies there."""
    if isinstance(value, list):
        if value and all(isinstance(item, dict) for item in value):
            yield way, value
        return
    if not isinstance(value, dict) or not value:
        return
    items = list(value.values())
    is_long = len(items) >= _FEWEST_VALUES
    if is_long and _are_ids(value) and 2 * sum(isinstance(item, dict) for item in items) > len(items):
        yield way, value
        return
    if _are_alike(items) and not (_are_names(value) and all(map(_holds_rows, items))):
        # Further in, a few like objects under names are a breakdown of scores, or settings.
        if declared or (len(items) >= _FEWEST_KEYED and (not way or is_long or _are_ids(value))):
            yield way, value
            return
    elif not _are_names(value) and all(isinstance(item, list) for item in items) and any(map(_has_objects, items)):
        yield (*way, None), value
        return
    if _are_values(value, 1 if declared and not way else _FEWEST_VALUES, by_id=not declared):
        yield way, value
    elif len(way) < _DEEPEST and len(value) <= _MOST_NAMED_LISTS:
        for key, item in value.items():
            yield from _ways(item, (*way, key), False)


def _are_ids(value: dict[str, Any]) -> bool:
    return 10 * sum(re.search(r"\d", key) is not None for key in value) >= 9 * len(value)


def _are_names(value: dict[str, Any]) -> bool:
    return len(value) <= _MOST_NAMED_LISTS and (len(value) < _SURELY_ROWS or not _are_ids(value))


def _are_alike(items: Sequence[Any]) -> bool:
    """Objects, most of whose keys most of them have."""
    if not all(isinstance(item, dict) for item in items):
        return False
    sample = items[:_SAMPLE]
    uses = Counter(key for item in sample for key in item)
    return 2 * sum(count for count in uses.values() if 2 * count > len(sample)) > uses.total()


def _holds_rows(item: dict[str, Any]) -> bool:
    """It is a table or a set of tables itself, and no row: it has nothing but objects, or lists of them."""
    inner = list(item.values())
    if all(isinstance(one, list) and _has_objects(one) for one in inner):
        return not item.keys().isdisjoint(("train", "test", "examples", "data"))
    return _are_ids(item) and _are_alike(inner)


def _are_values(value: dict[str, Any], fewest: int, *, by_id: bool) -> bool:
    """One answer for each id."""
    is_plain = not any(isinstance(item, dict) or _has_objects(item) for item in value.values())
    return len(value) >= fewest and is_plain and (not by_id or _are_ids(value))


def as_columns(document: dict[str, Any]) -> dict[str, list[Any]]:
    """A table that is stored by column, or as a header with lists, as pandas writes it; else nothing."""
    header, data, items = document.get("columns"), document.get("data"), list(document.values())
    is_split = document.keys() <= {"columns", "index", "data"} and isinstance(header, list) and isinstance(data, list)
    if is_split and header and data and all(isinstance(row, list) and len(row) == len(header) for row in data):
        return {str(name): list(cells) for name, cells in zip(header, zip(*data, strict=True), strict=True)}
    if len(items) < 2 or _are_ids(document) or not all(isinstance(item, dict | list) for item in items):
        return {}
    if len({(type(item), len(item)) for item in items}) > 1:
        return {}
    if isinstance(items[0], list):
        is_table = len(items[0]) >= _SURELY_ROWS and not any(map(_has_objects, items))
        return document if is_table else {}
    numbers = list(items[0])
    is_numbered = numbers and all(map(str.isdigit, numbers)) and all(list(item) == numbers for item in items)
    if not is_numbered or all(map(_has_objects, items)):
        return {}
    is_counted = numbers == list(map(str, range(len(numbers))))
    index = {} if is_counted else {"index" if "id" in document else "id": numbers}
    return index | {name: list(item.values()) for name, item in document.items()}
