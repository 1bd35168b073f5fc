"""Joins the workers' fingerprints into one store, and keeps that under the project's private folder."""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from filelock import FileLock
from xxhash import xxh3_128

from packager.detect.restricted.spelling import among, in_column
from packager.detect.restricted.store import TYPES, Store
from packager.detect.restricted.words import Array
from packager.findings import Finding
from packager.registry.project import Project
from packager.runtime.workers import Workers
from packager.version import __version__
from packager.withheld.cases import records_of
from packager.withheld.fingerprints import columns_of, move_onto
from packager.withheld.identifier_index import index_identifiers, is_declared
from packager.withheld.passage_index import index_passages

_Indexed = tuple[dict[str, object], list[Finding]]
"""What the search must know of an index, and the findings."""

_IDLE_SECONDS = 6 * 3600
"""Another run may still be using an older store, so only one that has lain idle this long is removed."""


def build_store(project: Project, shards: Sequence[Path], folder: Path, workers: Workers) -> list[Finding]:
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
    # Each writes files of its own, so the two run side by side.
    sizes = {_index_passages: len(store.mapped("letters")), index_identifiers: store.mapped("identifiers").nbytes}
    del store
    parts = list(workers.map(partial(_run, project, folder), list(sizes), label="Indexing", size=sizes.__getitem__))
    (folder / "sorted_identifiers").replace(folder / "identifiers")
    (folder / "name_links").unlink()
    for told, _ in parts:
        about |= told
    (folder / "about.json").write_text(json.dumps(about), "utf-8")
    return [item for _, findings in parts for item in findings]


def _run(project: Project, folder: Path, step: Callable[[Project, Store, Array], _Indexed]) -> _Indexed:
    store = Store(folder)
    identifiers = np.array(store.mapped("identifiers"))
    identifiers["start"] = np.cumsum(identifiers["size"], dtype=np.uint64) - identifiers["size"]
    return step(project, store, identifiers)


def _index_passages(project: Project, store: Store, identifiers: Array) -> _Indexed:
    declared = np.array([is_declared(project, column) for column in store.columns], bool)[identifiers["column"]]
    return {"position_mask": index_passages(store, _links(store, identifiers[declared]))}, []


def _links(store: Store, identifiers: Array) -> tuple[Array, Array]:
    """Each row or file that has a text, with each identifier that it has."""
    hashes = identifiers["hash"].copy()
    for number, column in enumerate(store.columns):
        plain = (identifiers["column"] == number) & (identifiers["words"] == 0)
        hashes[plain] = in_column(hashes[plain], column.name)
    records, texts = records_of(identifiers), store.mapped("texts")
    has_text = np.isin(identifiers["source"], texts["source"]) if len(texts) else np.zeros(len(records), bool)
    names = np.array(store.mapped("name_links"))
    names = names[among(names["hash"], np.sort(hashes))] if len(names) else names
    return np.concatenate([records[has_text], names["source"]]), np.concatenate([hashes[has_text], names["hash"]])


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
