"""Reads every row of each table, to learn its columns' types and what mlcroissant would make of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from packager.cache import Cache, memoize
from packager.describe.profile import spans
from packager.describe.profile.keys import key_digests
from packager.describe.profile.reading import profile_table
from packager.describe.profile.spans import Observed
from packager.describe.profile.types import ColumnProfile, TableProfile
from packager.patterns import matches
from packager.registry.limits import Limits
from packager.registry.project import Project
from packager.tables import TableError, open_table, source_of, table_format
from packager.tables.registry import JSON, JSONL
from packager.workers import Workers

__all__ = ["ColumnProfile", "TableProfile", "known_profiles", "profile_table", "profile_tables"]


@dataclass(frozen=True, slots=True)
class _Job:
    file: Path
    path: str
    encoding: str | None
    limits: Limits
    keys: tuple[tuple[str, ...], ...]
    observed: Observed | None = None


def profile_tables(
    project: Project,
    root: Path,
    paths: Sequence[str],
    workers: Workers,
    cache: Cache | None = None,
) -> list[TableProfile]:
    """The profile of each table among `paths`, in their order. A JSON file that holds no rows is no table."""
    keys = _declared_keys(project)
    jobs = [
        _Job(
            root / path,
            path,
            project.encoding_of(path),
            project.policy.limits,
            tuple(dict.fromkeys(key for pattern, key in keys if matches(pattern, path))),
        )
        for path in paths
        if table_format(path)
    ]
    profile = memoize(_profiles, cache or Cache(), _is_sound, within_run=cache is not None)
    return [found for found in profile(jobs, workers) if found]


def known_profiles(
    cache: Cache, files: Sequence[tuple[Path, str]], keys: tuple[tuple[str, ...], ...]
) -> list[TableProfile]:
    """Those that `profile_tables` has made already of these files, each given with its path in the bundle."""
    jobs = [_Job(file, path, None, Limits(), keys) for file, path in files]
    known = memoize(_profiles, cache, _is_sound, within_run=True).known(jobs, Workers())
    return [found for found in known.values() if found]


def _profiles(jobs: Sequence[_Job], workers: Workers) -> list[TableProfile | None]:
    waiting = [_with_observed(job, workers) for job in sorted(jobs, key=_size, reverse=True)]
    made = workers.map(_profile, waiting, label="Profiling tables", size=_size)
    by_path = {job.path: profile for job, profile in zip(waiting, made, strict=True)}
    return [by_path[job.path] for job in jobs]


def _is_sound(profile: TableProfile | None) -> bool:
    return not (profile and profile.unreadable)


def _with_observed(job: _Job, workers: Workers) -> _Job:
    if table_format(job.path) not in (JSONL, JSON) or _size(job) < 2 * spans.SPAN_BYTES:
        return job
    opened = partial(open_table, job.file, job.path, encoding=job.encoding, limits=job.limits)
    return replace(job, observed=spans.observe_in_spans(opened, workers))


def _size(job: _Job) -> int:
    return job.file.stat().st_size


def _declared_keys(project: Project) -> list[tuple[str, tuple[str, ...]]]:
    """Each file pattern with the columns whose values are compared. Entries with one name share their keys."""
    wanted: list[tuple[str, tuple[str, ...]]] = []
    for table in project.release.tables:
        if table.key:
            wanted.append((table.name, table.key))
        for column, target in table.references.items():
            name, _, other = target.partition("/")
            wanted += [(table.name, (column,)), (name, (other,))]
    return [
        (pattern, key)
        for name, key in wanted
        for table in project.release.tables
        if table.name.casefold() == name.casefold()
        for pattern in table.files
    ]


def _profile(job: _Job) -> TableProfile | None:
    profile = profile_table(job.file, job.path, encoding=job.encoding, limits=job.limits, observed=job.observed)
    if table_format(job.path) == JSON and not profile.rows and not _opens_like_rows(job):
        return None
    if job.keys and not profile.unreadable:
        with open_table(job.file, job.path, encoding=job.encoding, limits=job.limits) as table:
            return replace(profile, keys=key_digests(table, job.keys))
    return profile


def _opens_like_rows(job: _Job) -> bool:
    try:
        return re.match(rb"\s*\[\s*\{", source_of(job.file, job.path, encoding=job.encoding).head(4096)) is not None
    except TableError:
        return False
