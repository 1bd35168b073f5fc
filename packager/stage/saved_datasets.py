"""Makes the notes of a `save_to_disk` folder true again, once it has lost rows, columns, shards or splits."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from packager.core.hashing import digest, file_digest
from packager.plan.types import Action, Plan
from packager.stage.filter_stats import TableStats
from packager.tables import TableError, open_table
from packager.tables.arrow_notes import clean_features, labels_in, withheld_label
from packager.tables.columns import Labelled, leaves, name_key
from packager.tables.side_files import INFO, SPLITS, STATE, datasets_note

# They describe the files that the whole dataset was made from.
_OF_THE_DOWNLOAD = ("download_checksums", "download_size", "post_processing_size", "size_in_bytes")


@dataclass
class _Split:
    folder: PurePosixPath
    info: dict[str, Any]
    state: dict[str, Any]
    rows: dict[str, int] = field(default_factory=dict)
    """Of each shard that ships, by path."""
    size: int = 0


def mend_saved_datasets(plan: Plan, target: Path, staged: Collection[str], stats: Sequence[TableStats]) -> list[str]:
    """The paths that were written again."""
    cut = (entry.path for entry in plan.files if entry.action in (Action.FILTER, Action.WITHHOLD))
    roots = set()
    for folder in {PurePosixPath(path).parent for path in cut if path.endswith(".arrow")}:
        roots.add(folder.parent if str(folder.parent / SPLITS) in staged else folder)
    removed = defaultdict(list, {table.path: list(map(name_key, table.columns)) for table in stats})
    written: list[str] = []
    for root in sorted(roots):
        # A shard that cannot be read is the gate's to report, and notes of another shape are not ours to change.
        with suppress(TableError, LookupError, TypeError, AttributeError):
            written += _Dataset(root, target, staged).mend(removed)
    return written


class _Dataset:
    def __init__(self, root: PurePosixPath, target: Path, staged: Collection[str]) -> None:
        self._root, self._target, self._staged = root, target, staged
        self._listing = self._note(root / SPLITS)
        self._splits: dict[str, _Split] = {}
        for folder in [root / name for name in self._listing["splits"]] if self._listing else [root]:
            if (info := self._note(folder / INFO)) and (state := self._note(folder / STATE)):
                name = folder.name if self._listing else state.get("_split") or next(iter(info.get("splits") or [""]))
                self._splits[name] = _Split(folder, info, state)
        self._used, self._lost = set[tuple[str, str]](), set[tuple[str, str]]()
        """Class labels, each with its column: those of kept rows, and those that some shard lost."""
        for split in self._splits.values():
            for shard in split.state["_data_files"]:
                if (path := str(split.folder / shard["filename"])) in staged:
                    self._measure(split, path)

    def _note(self, path: PurePosixPath) -> dict[str, Any] | None:
        return datasets_note(self._target / path, path.name) if str(path) in self._staged else None

    def _measure(self, split: _Split, path: str) -> None:
        from packager.tables.arrow import ArrowBlock, ArrowTable

        named, split.rows[path] = labels_in(split.info.get("features")), 0
        with open_table(self._target / path, path) as table:
            assert isinstance(table, ArrowTable)
            for column, names in table.labels.items():
                pairs = enumerate(zip(named.get(column, ()), names, strict=False))
                self._lost.update((column, name) for number, (name, own) in pairs if own == withheld_label(number))
            for block in table.blocks():
                assert isinstance(block, ArrowBlock)
                split.rows[path] += block.count
                split.size += block.batch.nbytes
                for column in table.labels:
                    labels = (leaf for leaf in leaves(block.values(column)) if isinstance(leaf, Labelled))
                    self._used.update((column, label.name) for label in labels)

    def mend(self, removed: dict[str, list[str]]) -> Iterator[str]:
        present = {name: split for name, split in self._splits.items() if split.rows}
        counts = {name: _counts(name, split) for name, split in present.items()}
        if self._listing:
            yield from self._write(self._root / SPLITS, {"splits": list(present)})
        for split in self._splits.values():
            info, state = split.info, split.state
            gone = [column for path in split.rows for column in removed[path]]
            yield from self._relabel(split, gone)
            for key in _OF_THE_DOWNLOAD:
                info.pop(key, None)
            true = {"splits": counts, "dataset_size": sum(own.size for own in present.values())}
            yield from self._write(split.folder / INFO, info | {key: true[key] for key in true if info.get(key)})
            state["_data_files"] = [s for s in state["_data_files"] if str(split.folder / s["filename"]) in split.rows]
            if state.get("_format_columns"):
                state["_format_columns"] = [name for name in state["_format_columns"] if name_key(name) not in gone]
            # `datasets` names what it computes and caches after the fingerprint.
            state["_fingerprint"] = digest(file_digest(self._target / path).encode() for path in split.rows)[:16]
            yield from self._write(split.folder / STATE, state)

    def _relabel(self, split: _Split, gone: Sequence[str]) -> Iterator[str]:
        """Each shard was filtered alone. A label keeps its name if any kept row has it, and else loses it in all."""
        features, lost = split.info.get("features"), self._lost - self._used
        numbers = {
            column: {number for number, name in enumerate(names) if (column, name) in lost}
            for column, names in labels_in(features).items()
        }
        clean_features(features, gone, numbers)
        if self._lost:
            from packager.tables.ipc import set_features

            for path in split.rows:
                set_features(self._target / path, features)
                yield path

    def _write(self, path: PurePosixPath, note: dict[str, Any]) -> Iterator[str]:
        if note != self._note(path):
            (self._target / path).write_bytes(json.dumps(note, indent=2).encode())
            yield str(path)


def _counts(name: str, split: _Split) -> dict[str, Any]:
    lengths = list(split.rows.values())
    counts = {"name": name, "num_bytes": split.size, "num_examples": sum(lengths)}
    return counts | ({"shard_lengths": lengths} if len(lengths) > 1 else {})
