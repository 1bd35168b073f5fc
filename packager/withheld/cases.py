"""Which withheld texts belong to one case, and which are only a table's template."""

import numpy as np

from packager.detect.restricted.evidence import STOCK_CASES
from packager.detect.restricted.words import Array, mix
from packager.withheld.fingerprints import TextKind

TEMPLATE_ROWS = 20
"""Outside the declared columns, what this many rows of one table repeat is its template, such as a prompt."""


def records_of(entries: Array) -> Array:
    """A key for the row or file that each entry came from."""
    keys: Array = entries["source"] + mix(entries["row"].astype(np.int64).view(np.uint64))
    return keys


def _has_declared_text(texts: Array) -> Array:
    return np.isin(texts["source"], texts["source"][texts["kind"] == TextKind.DECLARED])


def templates(texts: Array, links: tuple[Array, Array]) -> Array:
    """Cells that recur down an undeclared column. Where the table's texts are declared, fewer rows are proof.

    Rows that share an identifier count once, since one study's report recurs in every question about it.
    """
    cells = np.flatnonzero(texts["kind"] == TextKind.CELL)
    found = np.zeros(len(texts), bool)
    if len(cells):
        rows = _cases_with((texts["hash"] + texts["source"])[cells], _by_identifiers(texts, links)[cells])
        found[cells] = rows >= np.where(_has_declared_text(texts)[cells], STOCK_CASES, TEMPLATE_ROWS)
    parts = np.flatnonzero(texts["kind"] == TextKind.PART)
    _, which, times = np.unique((texts["hash"] + texts["source"])[parts], return_inverse=True, return_counts=True)
    found[parts] = times[which] >= template_repeats(links)
    return found


def unrepeated(texts: Array, links: tuple[Array, Array]) -> Array:
    """The texts that no other case has in the same table, or among the documents. Two tables may hold one case."""
    places = texts["source"] * (texts["kind"] != TextKind.DOCUMENT)
    found: Array = _cases_with(texts["hash"] + places, _by_identifiers(texts, links)) == 1
    return found


def _by_identifiers(texts: Array, links: tuple[Array, Array]) -> Array:
    """Each text's case, where an equal text joins none."""
    return cases_of(texts, np.zeros(len(texts), bool), links)


def _cases_with(keys: Array, cases: Array) -> Array:
    """For each key, how many cases have it."""
    which = np.unique(keys, return_inverse=True)[1]
    counts: Array = np.bincount(np.unique(which << 32 | cases) >> 32)[which]
    return counts


def families_of(texts: Array) -> Array:
    """A number for the texts of one column, or for an asset's other texts of one kind."""
    return np.unique(texts["column"].astype(np.int64) << 8 | texts["kind"], return_inverse=True)[1]


def template_repeats(links: tuple[Array, Array]) -> int:
    """Stored rows come without their cases, so a template must recur more often than any one case could."""
    return max(TEMPLATE_ROWS, int(np.unique(links[1], return_counts=True)[1].max(initial=0)) + 1)


def cases_of(texts: Array, is_long: Array, links: tuple[Array, Array]) -> Array:
    """A number for each text's case. Rows and files that share an identifier or a whole text are one case."""
    # The parts of a file are numbered apart from its values.
    own = records_of(texts) + (texts["kind"] == TextKind.PART)
    records, members = np.unique(np.concatenate([own, own[is_long], links[0]]), return_inverse=True)
    ties = np.unique(np.concatenate([texts["hash"][is_long], links[1]]), return_inverse=True)[1]
    of_text, members = members[: len(texts)], members[len(texts) :]
    labels = np.arange(len(records))
    while True:
        lowest = np.full(len(ties), len(records))
        np.minimum.at(lowest, ties, labels[members])
        if (lowest[ties] == labels[members]).all():
            cases: Array = labels[of_text]
            return cases
        np.minimum.at(labels, labels[members], lowest[ties])
        while not ((jumped := labels[labels]) == labels).all():
            labels = jumped
