"""Sorts the withheld identifiers for searching, in each form that is searched for."""

import re
from collections.abc import Sequence

import numpy as np

from packager.detect.restricted.hashed import digests_of
from packager.detect.restricted.spelling import among, in_column, name_key, numbered, split
from packager.detect.restricted.store import IDENTIFIER, NUMBER, Column, Store, add_to_sieve, empty_sieve, key_of
from packager.detect.restricted.words import Array, mix
from packager.findings import Finding, finding
from packager.registry.project import Project
from packager.tables.base import KEY
from packager.withheld.plainness import are_searchable, too_plain

FILE_NAMES = "file names"
"""The column of the identifiers that come from names."""
KEYS = "keys and lists"
"""The column of those that withheld files hold under no name."""

_STEMS = (
    re.compile(rb"((?=(?:\D*+\d){5}).+?)(?:\.[A-Za-z][A-Za-z0-9]{0,4}){1,2}"),
    re.compile(rb".*[/\\]((?=(?:[^\d.]*+\d){8})[^/\\]+?)(?:\.[A-Za-z][A-Za-z0-9]{0,4}){0,2}"),
)
"""A file's name without its suffix, and without its folders."""
_SHORTEST_HASHED = 4
_SHORT_SHARE = 0.02
"""Where so few of a column's numbers are as short, one without its prefix and its zeros is as likely a count."""


def entries_for(values: Sequence[str]) -> tuple[Array, Array]:
    """An entry for each value, with what the value alone decides, and whether it has a word at all."""
    words, entries = split(values), np.zeros(len(values), IDENTIFIER)
    firsts, counts, entries["hash"] = words.totals()
    places = np.arange(len(words)) - np.repeat(firsts, counts + 1)
    sizes = words.sizes.copy()
    sizes[words.breaks] = 0
    entries["anchor_at"] = np.maximum.reduceat(sizes << 16 | places, firsts) & 0xFF
    entries["anchor"] = words.hashes[firsts + entries["anchor_at"]]
    entries["words"] = np.where(too_plain(values, words, firsts) | (counts > 255), 0, counts)
    return entries, counts > 0


def is_declared(project: Project, column: Column) -> bool:
    return column.name in (FILE_NAMES, KEY) or column.name in project.assets[column.asset].identifiers


def index_identifiers(project: Project, store: Store, entries: Array) -> tuple[dict[str, object], list[Finding]]:
    """Returns what the search must know of the index, and the identifiers that kept rows share."""
    kept, texts = np.sort(store.mapped("kept")), store.mapped("identifier_texts").tobytes()
    names = [_named_like(project, column) for column in store.columns]
    declared = [number for number, column in enumerate(store.columns) if is_declared(project, column)]
    shared, findings = _shared(project, store, entries, kept)
    entries = _distinct(entries[~shared])
    stems = _stems(entries[np.isin(entries["column"], declared)], texts)
    for name in {name for own in names for name in own}:
        stems = stems[~among(in_column(stems["hash"], name), kept)]
    searched = np.concatenate([entries[entries["words"] > 0], stems])
    plain, parts = entries[entries["words"] == 0], [searched]
    for number in np.unique(plain["column"]).tolist():
        for name in names[number]:
            parts.append(plain[plain["column"] == number])
            parts[-1]["hash"] = in_column(parts[-1]["hash"], name)
    entries = _distinct(np.concatenate(parts))
    entries = entries.take(np.argsort(entries["hash"], kind="stable"))
    values = _values(entries, texts)
    numbers = _numbers(entries, values, names, store.mapped("kept_numbers"))
    hashed = np.flatnonzero(np.isin(entries["column"], declared) & (entries["size"] >= _SHORTEST_HASHED))
    digests = digests_of([values[index] for index in hashed.tolist()], hashed)
    in_cells = np.union1d(plain["column"], _with_short_numbers(entries, numbers)).tolist()
    arrays = {
        "sorted_identifiers": entries, "identifier_hashes": entries["hash"], "anchor_sieve": _sieve(searched["anchor"]),
        "numbers": numbers, "number_values": numbers["value"], "kept": kept if in_cells else kept[:0],
        "digests": digests, "digest_keys": digests["key"], "digest_sieve": _sieve(digests["key"]),
    }  # fmt: skip
    for name, array in arrays.items():
        array.tofile(store.folder / name)
    forms = np.flatnonzero(np.bincount(searched["words"].astype(np.int64) << 8 | searched["anchor_at"]))
    about: dict[str, object] = {
        "forms": [list(divmod(form, 256)) for form in forms.tolist()],
        "plain": sorted({name for number in in_cells for name in names[number]}),
        "named_like": names,
        "declared": declared,
    }
    return about, findings


def _named_like(project: Project, column: Column) -> tuple[str, ...]:
    """The columns in which a value is looked for: its own, or for one that has none all those of its asset."""
    declared = project.assets[column.asset].identifiers
    return (declared or (KEY,)) if column.name in (FILE_NAMES, KEY, KEYS) else (column.name,)


def _with_short_numbers(entries: Array, numbers: Array) -> Array:
    """Columns such as `CL0017`, whose numbers are plain. A stray short one among long ones is not worth parsing for."""
    columns = entries["column"][numbers["entry"]]
    return np.flatnonzero(np.bincount(columns, ~numbers["is_searched"]) * 50 > np.bincount(columns))


def _distinct(entries: Array) -> Array:
    keys = entries["hash"] + mix(entries["column"].astype(np.uint64))
    # As `np.unique` would give the first of each, without its slow stable sort.
    order = np.argsort(keys)
    firsts = np.flatnonzero(np.diff(keys[order], prepend=~keys[order[:1]]))
    return entries.take(np.sort(np.minimum.reduceat(order, firsts)))


def _values(entries: Array, texts: bytes) -> list[bytes]:
    spans = zip(entries["start"].tolist(), entries["size"].tolist(), strict=True)
    return [texts[start : start + size] for start, size in spans]


def _sieve(hashes: Array) -> Array:
    add_to_sieve(sieve := empty_sieve(2 * len(hashes)), hashes)
    return sieve


def _stems(entries: Array, texts: bytes) -> Array:
    """Further entries for the ids that are names of files. Each points into the text of its whole id."""
    entries = entries[entries["words"] > 1]
    named = [(at, value) for at, value in enumerate(_values(entries, texts)) if b"." in value[-6:] or b"/" in value]
    found = [(at, stem) for pattern in _STEMS for at, value in named if (stem := pattern.fullmatch(value))]
    if not found:
        return entries[:0]
    stems, _ = entries_for([stem[1].decode(errors="replace") for _, stem in found])
    whole = entries[[at for at, _ in found]]
    for key in ("source", "row", "column"):
        stems[key] = whole[key]
    stems["start"] = whole["start"] + np.array([stem.start(1) for _, stem in found], np.uint64)
    stems["size"] = [len(stem[1]) for _, stem in found]
    searched: Array = stems[stems["words"] > 0]
    return searched


def _numbers(entries: Array, values: Sequence[bytes], names: Sequence[Sequence[str]], kept: Array) -> Array:
    named = ((at, value) for at, value in enumerate(values) if b"/" not in value)  # most of a removed column is paths
    forms = [(at, form) for at, value in named if (form := numbered(value.decode("latin-1")))]
    numbers = np.array([(number, at, False, False, values[at][0]) for at, (_, number) in forms], NUMBER)
    is_prefixed = np.array([bool(prefix) for _, (prefix, _) in forms], bool)
    columns, wanted = entries["column"][numbers["entry"]], np.ones(len(numbers), bool)
    for column in np.unique(columns).tolist():
        own = columns == column
        # A value that is plain for its column's sake stays so.
        numbers["is_searched"][own] = are_searchable(numbers["value"][own]) & (
            entries["words"][numbers["entry"][own]] > 0
        )
        digits = np.log10(numbers["value"][own].clip(1)).astype(int)
        numbers["is_short"][own] = np.bincount(digits).cumsum()[digits] <= _SHORT_SHARE * len(digits)
        # Beside a kept `OP17`, the bare number does not tell of `CL17`.
        keys = np.array([key_of(name_key(name)) for name in names[column]], np.uint64)
        others = np.sort(kept["value"][kept["is_prefixed"] & np.isin(kept["column"], keys)])
        wanted &= ~(own & is_prefixed & among(numbers["value"], others))
    numbers = numbers[wanted]
    ordered: Array = numbers[np.argsort(numbers["value"], kind="stable")]
    return ordered


def _shared(project: Project, store: Store, identifiers: Array, kept: Array) -> tuple[Array, list[Finding]]:
    found: dict[Column, list[Array]] = {}
    shared = np.zeros(len(identifiers), bool)
    for number, column in enumerate(store.columns):
        own = np.flatnonzero(identifiers["column"] == number)
        for name in (name for name in _named_like(project, column) if name in project.assets[column.asset].identifiers):
            hits = own[among(in_column(identifiers["hash"][own], name), kept)]
            shared[hits] = True
            # A short number in some list may be a kept row's id by chance.
            if len(hits := hits[identifiers["words"][hits] > 0] if column.name == KEYS else hits):
                found.setdefault(Column(column.asset, name), []).append(hits)
    parts = ((column, identifiers[np.concatenate(hits)]) for column, hits in found.items())
    return shared, [_shared_finding(project, store, column, entries) for column, entries in parts]


def _shared_finding(project: Project, store: Store, column: Column, entries: Array) -> Finding:
    asset, places = project.assets[column.asset], project.places["restricted_assets"]
    distinct = entries[np.sort(np.unique(entries["hash"], return_index=True)[1])]
    spans = zip(distinct["start"][:3].tolist(), distinct["size"][:3].tolist(), strict=True)
    examples = (store["identifier_texts"][start : start + size].tobytes() for start, size in spans)
    listed = ", ".join(f"`{value.decode(errors='replace')}`" for value in examples) + ", …" * (len(distinct) > 3)
    key = ("assets", column.asset, "identifiers", asset.identifiers.index(column.name))
    return finding(
        "restricted.shared_identifier",
        places.file,
        f"Kept rows share {len(distinct):,} of the values of `{column.name}` "
        f"that the asset `{asset.id}` withholds: {listed}.",
        location=places.fault("restricted.shared_identifier", key, "").location,
        origin=store.origin(entries["source"][0], int(entries["row"][0])).place,
        column=column.name,
    )
