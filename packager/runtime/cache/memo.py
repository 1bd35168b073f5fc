"""The one way to keep a step's results: under the step itself and every argument that it was given."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, get_args, get_origin, get_type_hints

import msgspec

from packager.core.hashing import digest
from packager.core.listing import Listed
from packager.findings import Finding
from packager.runtime.cache.keys import Description, Output, describe
from packager.runtime.cache.store import ENCODING_FAULTS, Cache

Item = TypeVar("Item")
Result = TypeVar("Result")
Shared = ParamSpec("Shared")

_PASSING = ("policy.source_changed", "policy.unreadable_source", "policy.value_list")


def is_settled(findings: Iterable[Finding]) -> bool:
    """A failure to read may be the machine's, such as a crash or a full disk, and the next run must try again."""
    return not any(item.rule.startswith(("coverage.", "run.")) or item.rule in _PASSING for item in findings)


def memoize(
    step: Callable[Concatenate[Sequence[Item], Shared], list[Result]],
    cache: Cache,
    is_sound: Callable[[Result], bool],
    *,
    within_run: bool = False,
) -> "Memoized[Item, Shared, Result]":
    """`step(items, ...)` gives one result for each item, and is then called only for those that the cache lacks.

    Only a result that `is_sound`, and whose files held still, is kept. A `Path` in it names a file or a flat folder
    under the `Output` argument, whose content is kept with it. `within_run` serves a cache that has no folder too.
    """
    return Memoized(step, cache, is_sound, within_run or cache.folder is not None)


@dataclass
class Memoized(Generic[Item, Shared, Result]):
    step: Callable[Concatenate[Sequence[Item], Shared], list[Result]]
    cache: Cache
    is_sound: Callable[[Result], bool]
    is_on: bool
    keys: list[str] = field(default_factory=list)
    """Of the last call's results that the cache now holds."""

    def __call__(self, items: Sequence[Item], /, *args: Shared.args, **kwargs: Shared.kwargs) -> list[Result]:
        if not (self.is_on and items):
            return self.step(items, *args, **kwargs)
        call = _Call(self.step, self.cache, items, args, kwargs)
        results = call.recall(self.is_sound)
        missing = [index for index in range(len(items)) if index not in results]
        if missing:
            fresh = dict(zip(missing, self.step([items[index] for index in missing], *args, **kwargs), strict=True))
            call.keep({index: result for index, result in fresh.items() if self.is_sound(result)})
            results |= fresh
        call.store()
        self.keys = list(call.held)
        return [results[index] for index in range(len(items))]

    def known(self, items: Sequence[Item], /, *args: Shared.args, **kwargs: Shared.kwargs) -> dict[int, Result]:
        """By the item's index, with no work done for the others."""
        return _Call(self.step, self.cache, items, args, kwargs).recall(self.is_sound) if self.is_on else {}


class _Call:
    """All its results are one entry, since a bundle may have a hundred thousand files."""

    def __init__(
        self, step: Callable[..., Any], cache: Cache, items: Sequence[Any], args: Any, kwargs: dict[str, Any]
    ) -> None:
        self.cache = cache
        self.shared, self.items = describe((step, args, sorted(kwargs.items()))), [describe(item) for item in items]
        (self.key, self.stamps), *self.states = self._states([self.shared, *self.items])
        self.shape = get_args(get_type_hints(step)["return"])[0]
        self.folder = next((a.folder for a in (*args, *kwargs.values()) if isinstance(a, Output)), None)
        self.held: dict[str, bytes] = {}
        self.stored = (cache.get(self.key, dict[str, bytes]) if self.key else None) or {}
        self.has_new = False

    def _states(self, described: Sequence[Description], *, afresh: bool = False) -> list[tuple[str, int]]:
        """Each key, empty where a file cannot be read, with a number that changes when a file is written to."""
        files = [Listed(*file[:-1]) if afresh else file for each in described for file in each.files]
        contents = iter(self.cache.sha256s(files))
        states = []
        for each in described:
            own = [next(contents) for _ in each.files]
            key = digest([" ".join((self.cache.version, each.digest, *own)).encode()]) if all(own) else ""
            states.append((key, hash(tuple(self.cache.recent.stamp(entry.file) for entry in each.files))))
        return states

    def recall(self, is_sound: Callable[[Any], bool]) -> dict[int, Any]:
        earlier = self.cache.shared_entries[self.key].displaced | self.stored
        decoder = msgspec.msgpack.Decoder(self.shape, dec_hook=partial(self._decoded, restoring=True))
        results = {}
        for index, (key, _) in enumerate(self.states):
            try:
                if is_sound(result := decoder.decode(earlier[key])):
                    results[index], self.held[key] = result, earlier[key]
            except (KeyError, *ENCODING_FAULTS):
                continue
        return results

    def keep(self, results: dict[int, Any]) -> None:
        """A result that would not come back the same, such as one with a number past 64 bits, is left out."""
        shared, *states = self._states([self.shared, *(self.items[index] for index in results)], afresh=True)
        if not (self.key and results) or shared != (self.key, self.stamps):
            return
        decoder = msgspec.msgpack.Decoder(self.shape, dec_hook=partial(self._decoded, restoring=False))
        for (index, result), (key, stamps) in zip(results.items(), states, strict=True):
            try:
                if key and (key, stamps) == self.states[index]:
                    data = msgspec.msgpack.encode(result, enc_hook=self._encoded)
                    self.held |= {key: data} if decoder.decode(data) == result else {}
            except ENCODING_FAULTS:
                continue
        self.has_new = True

    def store(self) -> None:
        """The entry keeps what this run's calls have used, and nothing older."""
        entry = self.cache.shared_entries[self.key]
        entry.used.update(self.held)
        if self.has_new or not self.held.keys() <= self.stored.keys():
            entry.displaced |= {key: data for key, data in self.stored.items() if key not in entry.used}
            others = {key: data for key, data in self.stored.items() if key in entry.used}
            self.cache.put(self.key, others | self.held, dict[str, bytes])

    def _encoded(self, written: object) -> object:
        if not (isinstance(written, Path) and self.folder):
            raise NotImplementedError
        files = sorted(written.iterdir()) if written.is_dir() else [written]
        kept = {file.relative_to(self.folder).as_posix(): self.cache.put_file(file) for file in files}
        return written.relative_to(self.folder).as_posix(), kept

    def _decoded(self, shape: Any, value: Any, *, restoring: bool) -> object:
        if shape is object:
            return value
        if get_origin(shape) is Counter:
            return Counter(msgspec.convert(value, dict[*get_args(shape), int]))  # type: ignore[misc]
        if get_origin(shape) is defaultdict:
            return defaultdict(get_args(shape)[1], msgspec.convert(value, dict[*get_args(shape)]))  # type: ignore[misc]
        if shape is not Path or not self.folder:
            raise NotImplementedError
        written, files = value
        for name, sha256 in files.items() if restoring else ():
            target = (self.folder / name).resolve()
            if not (target.is_relative_to(self.folder.resolve()) and self.cache.get_file(sha256, target)):
                raise ValueError(name)
        return self.folder / written
