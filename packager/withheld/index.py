"""Joins the workers' fingerprints into one store, and keeps that under the project's private folder."""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from filelock import FileLock
from xxhash import xxh3_128

from packager.detect.restricted.identifiers import in_column
from packager.detect.restricted.store import TYPES, Column, Store, add_to_sieve, empty_sieve
from packager.detect.restricted.words import Array, mix
from packager.findings import Finding, finding
from packager.registry.project import Project
from packager.tables.base import KEY
from packager.version import __version__
from packager.withheld.fingerprints import FILE_NAMES, columns_of, move_onto
from packager.withheld.passage_index import index_passages, records_of

_IDLE_SECONDS = 6 * 3600
"""Another run may still be using an older store, so only one that has lain idle this long is removed."""


def build_store(project: Project, shards: Sequence[Path], folder: Path) -> list[Finding]:
    """Fills `folder`. The findings are the identifiers that kept rows share."""
    folder.mkdir()
    for name in TYPES:
        move_onto(folder / name, [file for shard in shards if (file := shard / name).exists()])
    store, columns = Store(folder), columns_of(project.assets)
    about: dict[str, object] = {"version": __version__, "assets": [a.id for a in project.assets], "columns": columns}
    (folder / "about.json").write_text(json.dumps(about), "utf-8")
    copies = np.array(store.mapped("copies"))
    copies = copies[np.argsort(copies["key"], kind="stable")]
    copies.tofile(folder / "copies")
    copies["key"].tofile(folder / "copy_keys")
    identifiers = np.array(store.mapped("identifiers"))
    identifiers["start"] = np.cumsum(identifiers["size"], dtype=np.uint64) - identifiers["size"]
    about["position_mask"] = index_passages(store, _links(store, identifiers))
    shared, findings = _shared(project, store, identifiers)
    about["forms"], about["plain"] = _index_identifiers(project, store, identifiers[~shared])
    del store
    for name in ("kept", "name_links"):
        (folder / name).unlink()
    (folder / "about.json").write_text(json.dumps(about), "utf-8")
    return findings


def _links(store: Store, identifiers: Array) -> tuple[Array, Array]:
    """Each row or file that has a text, with each identifier that it has."""
    hashes = identifiers["hash"].copy()
    for number, column in enumerate(store.columns):
        plain = (identifiers["column"] == number) & (identifiers["words"] == 0)
        hashes[plain] = in_column(hashes[plain], column.name)
    records, texts = records_of(identifiers), store.mapped("texts")
    has_text = np.isin(identifiers["source"], texts["source"]) if len(texts) else np.zeros(len(records), bool)
    names = np.array(store.mapped("name_links"))
    names = names[_among(names["hash"], np.sort(hashes))] if len(names) else names
    return np.concatenate([records[has_text], names["source"]]), np.concatenate([hashes[has_text], names["hash"]])


def _among(values: Array, ordered: Array) -> Array:
    found = np.zeros(len(values), bool)
    if len(ordered):
        order = np.argsort(values)
        found[order] = ordered.take(np.searchsorted(ordered, values[order]), mode="clip") == values[order]
    return found


def _named_like(project: Project, column: Column) -> tuple[str, ...]:
    """The columns in which a value is looked for: its own, or for a file's name or a row's key its asset's."""
    return project.assets[column.asset].identifiers if column.name in (FILE_NAMES, KEY) else (column.name,)


def _shared(project: Project, store: Store, identifiers: Array) -> tuple[Array, list[Finding]]:
    kept = np.sort(store.mapped("kept"))
    found: dict[Column, list[Array]] = {}
    for number, column in enumerate(store.columns):
        own = np.flatnonzero(identifiers["column"] == number)
        for name in _named_like(project, column):
            if len(hits := own[_among(in_column(identifiers["hash"][own], name), kept)]):
                found.setdefault(Column(column.asset, name), []).append(hits)
    shared = np.zeros(len(identifiers), bool)
    findings = []
    for column, parts in found.items():
        shared[hits := np.concatenate(parts)] = True
        findings.append(_shared_finding(project, store, column, identifiers[hits]))
    return shared, findings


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


def _index_identifiers(project: Project, store: Store, entries: Array) -> tuple[list[list[int]], list[str]]:
    """Returns the forms of those that are searched for everywhere, and the columns in which the plain ones are."""
    is_plain = entries["words"] == 0
    searched, plain = entries[~is_plain], entries[is_plain]
    parts, columns = [searched], set()
    for number in np.unique(plain["column"]).tolist():
        for name in _named_like(project, store.columns[number]):
            parts.append(plain[plain["column"] == number])
            parts[-1]["hash"] = in_column(parts[-1]["hash"], name)
            columns.add(name)
    entries = np.concatenate(parts)
    entries = entries[np.unique(entries["hash"] + mix(entries["column"].astype(np.uint64)), return_index=True)[1]]
    entries = entries[np.argsort(entries["hash"], kind="stable")]
    entries.tofile(store.folder / "identifiers")
    entries["hash"].tofile(store.folder / "identifier_hashes")
    sieve = empty_sieve(2 * len(entries))
    add_to_sieve(sieve, searched["anchor"])
    sieve.tofile(store.folder / "anchor_sieve")
    forms = np.flatnonzero(np.bincount(searched["words"].astype(np.int64) << 8 | searched["anchor_at"]))
    return [list(divmod(form, 256)) for form in forms.tolist()], sorted(columns)


def settled(built: Path, home: Path) -> Path:
    """Moves a store to where its digest names it. One that is there already is kept only if it is undamaged."""
    target = home / _digest(built)
    with FileLock(home / "lock"):
        if target.exists() and _digest(target) != target.name:
            shutil.rmtree(target)
        if not target.exists():
            built.rename(target)
        os.utime(target)
        for idle in _idle(home):
            shutil.rmtree(idle, ignore_errors=True)
    return target


def is_sound(folder: Path) -> bool:
    """Whether a store is still there, and still what its name says. That counts as using it."""
    try:
        os.utime(folder)
        return _digest(folder) == folder.name
    except OSError:
        return False


def _idle(home: Path) -> Iterator[Path]:
    for entry in os.scandir(home):
        try:
            if entry.is_dir() and entry.stat().st_mtime < time.time() - _IDLE_SECONDS:
                yield Path(entry.path)
        except FileNotFoundError:
            continue  # another run has just finished with its working folder


def _digest(folder: Path) -> str:
    """A store can be larger than its bundle, and the digest guards against damage, so a quick one serves."""
    digest = hashlib.sha256()
    for file in sorted(folder.iterdir()):
        with file.open("rb") as stream:
            digest.update(file.name.encode() + hashlib.file_digest(stream, xxh3_128).digest())
    return digest.hexdigest()
