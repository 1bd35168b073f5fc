"""Runs the real mlcroissant, silent, offline and confined to files that were vetted.

Its parsing, reading, joining and casting are untouched. The three steps by which it finds files (download, extract,
walk) are answered from a `VettedFiles`, so it opens no socket, has no cache, and hashes nothing a second time.
"""

import copy
import logging
import re
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from hashlib import blake2b
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

import jsonpath_rw
import mlcroissant
from mlcroissant._src.core.path import Path as Located
from mlcroissant._src.core.path import epath
from mlcroissant._src.datasets import nx
from mlcroissant._src.operation_graph import operations
from mlcroissant._src.structure_graph.base_node import Node

from packager.validation.files import is_lfs_pointer
from packager.validation.folders import LocalFile
from packager.validation.mlcroissant.messages import Verdict

_ONE_AT_A_TIME = threading.RLock()
# mlcroissant builds a new parser for each path that it meets, at 15 ms each.
_parse_json_path = cache(jsonpath_rw.parse)
_all_simple_paths = nx.all_simple_paths


@dataclass(frozen=True)
class VettedFiles:
    """The files that mlcroissant may read, by the position of their entry in `distribution`."""

    ids: Sequence[str]
    files: Mapping[int, Sequence[LocalFile]]
    unpacked: Mapping[int, Path] = field(default_factory=dict)
    samples: Mapping[tuple[int, Path], Path] = field(default_factory=dict)
    """What to read in place of a large table."""


@dataclass(frozen=True)
class Load:
    name: str
    position: int
    supply: VettedFiles
    key: tuple[str, ...] = ()
    """The ids of the key's fields, where our own reader cannot check it."""
    cells: int = 0
    most: int | None = None
    """How many records to take; all by default."""


@dataclass(frozen=True)
class Outcome:
    rows: int = 0
    failure: str = ""
    lacks_library: bool = False
    repeated_key: int = 0
    """The first record whose key an earlier one has."""


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)


@contextmanager
def _silenced() -> Iterator[None]:
    with _ONE_AT_A_TIME, warnings.catch_warnings(), _replaced(jsonpath_rw, "parse", _parse_json_path):
        warnings.simplefilter("ignore")
        disabled, handlers = logging.root.manager.disable, list(logging.root.handlers)
        logging.disable()
        try:
            yield
        finally:
            logging.disable(disabled)
            # Logging to a root that has no handler installs one.
            logging.root.handlers[:] = handlers


def _scrubbed(text: str) -> str:
    """mlcroissant's words on one line, with each absolute path cut to its last part."""
    text = re.sub(r"file://[^\"'\n]*?cr_base_iri/", "", text)
    text = re.sub(r"(?:file://|(?<![\w:/.*\]$-]))(?:[A-Za-z]:)?(?:[/\\]+[^/\\\s'\"]+)+[/\\]+(?=[^/\\\s])", "", text)
    text = " ".join(text.split()).encode(errors="backslashreplace").decode()
    return text if len(text) <= 400 else text[:397] + "..."


def _unwrapped(error: BaseException) -> BaseException:
    while isinstance(error, mlcroissant.GenerationError) and error.__cause__:
        error = error.__cause__
    return error


def _reason(error: BaseException) -> str:
    error = _unwrapped(error)
    said = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return f"{type(error).__name__}: {_scrubbed(said)}".removesuffix(": ")


def _paths_to(graph: Any, source: Any, target: Any) -> Any:
    """The same paths, without trying those to every other record set."""
    leading = nx.DiGraph()
    leading.add_nodes_from((source, target))
    for node in (target, *nx.ancestors(graph, target)):
        leading.add_edges_from((before, node) for before in graph.predecessors(node))
    return _all_simple_paths(leading, source, target)


class _Fields(list[Any]):
    """For each cell, mlcroissant asks whether its field is among these, and would compare it with each in turn."""

    @cached_property
    def _known(self) -> tuple[set[int], set[str]]:
        return set(map(id, self)), {node.uuid for node in self}

    def __contains__(self, node: object) -> bool:
        objects, uuids = self._known
        return id(node) in objects or (isinstance(node, Node) and node.uuid in uuids)


class Loader:
    """One document as mlcroissant parsed it. `verdict` says whether it did."""

    def __init__(self, raw: dict[str, Any]) -> None:
        self._raw = raw
        self._dataset: Any = None
        with _silenced():
            try:
                self._dataset = mlcroissant.Dataset(copy.deepcopy(raw))
                for record_set in self._dataset.metadata.record_sets:
                    record_set.fields = _Fields(record_set.fields)
                self.verdict = Verdict(warnings=tuple(map(_scrubbed, sorted(self._dataset.metadata.issues.warnings))))
            except mlcroissant.ValidationError as error:
                errors = str(error).partition("warning(s) during the validation")[0].split("\n  -  ")[1:]
                said = [_scrubbed(text.partition("\nFound the following")[0]) for text in errors]
                self.verdict = Verdict(errors=tuple(said) or (_reason(error),))
            except Exception as error:  # Bad input raises nearly anything.
                self.verdict = Verdict(crash=_reason(error))

    def __reduce__(self) -> tuple[type["Loader"], tuple[dict[str, Any]]]:
        return Loader, (self._raw,)

    def record_set_ids(self) -> list[str]:
        return [record_set.uuid for record_set in self._dataset.metadata.record_sets]

    @cached_property
    def _ids(self) -> tuple[list[str], list[tuple[Any, str]]]:
        """Of the record sets, and of each entry of `distribution`. An id is slow to work out."""
        return self.record_set_ids(), [(node, node.uuid) for node in self._dataset.metadata.distribution]

    def forget(self) -> None:
        """Drops the tables that mlcroissant keeps from one record set to the next."""
        for operation in self._dataset.operations.operations.nodes:
            vars(operation).pop("_output", None)

    def run_alone(self, load: Load) -> Outcome:
        try:
            return self.run(load)
        finally:
            self.forget()

    def run(self, load: Load) -> Outcome:
        rows = repeated = 0
        keys: set[bytes] = set()
        try:
            with self._records(load) as records:
                for rows, record in enumerate(islice(records, load.most), 1):
                    if load.key and not repeated and all(name in record for name in load.key):
                        values = repr([record[name] for name in load.key])
                        keys.add(blake2b(values.encode(errors="replace"), digest_size=8).digest())
                        repeated = rows if len(keys) < rows else 0
        except Exception as error:  # Bad input raises nearly anything.
            cause = _unwrapped(error)
            return Outcome(rows, _reason(error), isinstance(cause, ImportError) or "Missing dependency" in str(cause))
        return Outcome(rows, repeated_key=repeated)

    @contextmanager
    def _records(self, load: Load) -> Iterator[Iterator[dict[str, Any]]]:
        (names, parsed), supply = self._ids, load.supply
        known = {uuid: index for index, uuid in enumerate(supply.ids)}
        # mlcroissant makes up an id where there is none, and rewrites some. It keeps the order.
        places = {id(node): known.get(uuid, index) for index, (node, uuid) in enumerate(parsed)}
        vetted: set[Path] = set()
        read = operations.Read._read_file_content

        def supplied(operation: Any) -> Sequence[LocalFile]:
            if places[id(operation.node)] not in supply.files:
                raise LookupError(f"`{operation.node.uuid}` is not at hand.")
            return supply.files[places[id(operation.node)]]

        def download(operation: Any, *_: object) -> Any:
            file = supplied(operation)[0]
            return _located(file.path, file.name)

        def extract(operation: Any, _: object) -> Any:
            return _located(supply.unpacked[places[id(operation.node)]], ".")

        def filter_files(operation: Any, *_: object) -> list[Any]:
            return [_located(file.path, file.name) for file in supplied(operation)]

        def read_vetted(operation: Any, formats: list[str], file: Any) -> Any:
            path = Path(file.filepath)
            if path not in vetted:
                vetted.update(member.path for member in supplied(operation))
            if path not in vetted or is_lfs_pointer(path):
                raise LookupError(f"`{file.filename}` is not at hand.")
            sample = supply.samples.get((places[id(operation.node)], path), path)
            return read(operation, formats, _located(sample, file.fullpath))

        with _silenced(), ExitStack() as stack:
            stack.enter_context(_replaced(nx, "all_simple_paths", _paths_to))
            stack.enter_context(_replaced(operations.Download, "call", download))
            stack.enter_context(_replaced(operations.Extract, "call", extract))
            stack.enter_context(_replaced(operations.FilterFiles, "call", filter_files))
            stack.enter_context(_replaced(operations.Read, "_read_file_content", read_vetted))
            yield iter(self._dataset.records(load.name if load.name in names else names[load.position]))


def _located(path: Path, name: str) -> Any:
    return Located(filepath=epath.Path(path), fullpath=PurePosixPath(name))
