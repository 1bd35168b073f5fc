"""The paths in removed columns that are those of shipped files, and so are no secret."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np

from packager.detect.restricted.identifiers import is_path
from packager.detect.restricted.store import Store
from packager.plan.types import Plan
from packager.runtime.cache import Cache, memoize
from packager.withheld.identifier_index import entries_for


def entries_that_ship(folder: Path, plan: Plan, cache: Cache) -> tuple[int, ...]:
    """Their indexes among the identifiers of the store in `folder`, whose name is its digest."""
    paths = "\0".join(entry.path for entry in plan.shipped)
    return memoize(_shipping, cache, lambda _: True)([paths], folder)[0]


def _shipping(listings: Sequence[str], folder: Path) -> list[tuple[int, ...]]:
    (paths,), store = listings, Store(folder)
    entries = store["identifiers"]
    suspects = np.flatnonzero((entries["words"] > 1) & ~np.isin(entries["column"], store.about["declared"]))
    if not len(suspects) or not (stretches := {own for path in paths.split("\0") for own in _stretches(path)}):
        return [()]
    hashes = entries_for(list(stretches))[0]["hash"]
    shipped = suspects[np.isin(entries["hash"][suspects], hashes)].tolist()
    return [tuple(index for index in shipped if is_path(store.identifier(index)))]


def _stretches(path: str) -> Iterator[str]:
    parts = path.split("/")
    for first, last in combinations(range(len(parts)), 2):
        stretch = "/".join(parts[first : last + 1])
        yield from (stretch, stretch.rpartition(".")[0] or stretch)
