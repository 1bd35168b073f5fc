"""Reads every row of each table, to learn its columns' types and what mlcroissant would make of them."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

from packager.core.layout import source_of_view
from packager.core.patterns import matches
from packager.profile.keys import KeyDigests
from packager.profile.obstacles import with_obstacle
from packager.profile.profiler import DelimitedProfiler, Observed, Profiler
from packager.profile.sections import Listed, TableFile, open_rows
from packager.profile.types import ColumnProfile, Section, TableProfile
from packager.registry.project import Project
from packager.runtime.cache import Cache, memoize
from packager.runtime.workers import Workers
from packager.tables import WHOLE, Span, Table, TableError, TableFormat, source_of, table_format
from packager.tables.scan import Fault, TableScan, scan_table

__all__ = [
    "ColumnProfile",
    "TableProfile",
    "known_profiles",
    "profile_files",
    "profile_table",
    "profile_tables",
    "table_file",
]


def profile_tables(
    project: Project,
    root: Path,
    paths: Sequence[str],
    workers: Workers,
    cache: Cache | None = None,
) -> list[TableProfile]:
    """The profile of each table among `paths`, in their order. A JSON file that holds no rows is no table."""
    jobs = [table_file(project, root, path, named) for path in paths if (named := table_format(path))]
    return profile_files(jobs, workers, cache)


def profile_files(items: Sequence[TableFile], workers: Workers, cache: Cache | None = None) -> list[TableProfile]:
    profile = memoize(_profiles, cache or Cache(), _is_sound, within_run=cache is not None)
    return [found for found in profile(items, workers) if found]


def table_file(
    project: Project, root: Path, path: str, format: TableFormat, section: Section | None = None
) -> TableFile:
    """A view has the keys that were declared for its source."""
    source = source_of_view(path)
    keys = tuple(dict.fromkeys(key for pattern, key in _declared_keys(project) if matches(pattern, source or path)))
    encoding = None if source else project.encoding_of(path)
    return TableFile(root / path, path, format, encoding, project.policy.limits, keys, section)


def known_profiles(
    cache: Cache, files: Sequence[tuple[Path, str]], keys: tuple[tuple[str, ...], ...]
) -> list[TableProfile]:
    """Those that `profile_tables` has made already of these files, each given with its path in the bundle."""
    jobs = [TableFile(file, path, named, keys=keys) for file, path in files if (named := table_format(path))]
    known = memoize(_profiles, cache, _is_sound, within_run=True).known(jobs, Workers())
    return [found for found in known.values() if found]


def profile_table(
    file: Path, path: str, *, format: TableFormat | None = None, keys: tuple[tuple[str, ...], ...] = (), **options: Any
) -> TableProfile:
    """In this process. Bad content gives a reason, never an exception. `format` stands in for the name's ending."""
    named = format or table_format(path)
    assert named
    return _Profiling().profiles([TableFile(file, path, named, keys=keys, **options)], Workers())[0]


class _Profiling(TableScan[TableFile, Observed | TableProfile]):
    def open(self, item: TableFile) -> AbstractContextManager[Table]:
        return open_rows(item)

    def is_divisible(self, table: Table) -> bool:
        return not table.format.delimiter

    def read(self, item: TableFile, table: Table, span: Span) -> Observed | TableProfile:
        profiler, keys = _profiler(table), KeyDigests(item.keys)
        observed = profiler.finish(scan_table(table, [keys, profiler], span))
        observed.keys = keys.finish()
        return with_obstacle(table, observed, _blank(item)) if span == WHOLE else observed

    def profiles(self, jobs: Sequence[TableFile], workers: Workers) -> list[TableProfile]:
        return list(map(self._joined, jobs, self.run(jobs, workers, "Profiling tables")))

    def _joined(self, job: TableFile, parts: list[Observed | TableProfile] | Fault) -> TableProfile:
        if isinstance(parts, OSError):
            raise parts
        if isinstance(parts, TableError):
            place = f" ({parts.location})" if parts.location else ""
            reason = f"{parts.message.removesuffix('.')}{place}."
            return replace(_blank(job), unloadable=reason, remedy=parts.remedy, unreadable=True)
        whole = Observed()
        for part in parts:
            if isinstance(part, TableProfile):
                return part
            whole.add(part)
        with self.open(job) as table:
            return with_obstacle(table, whole, _blank(job))


def _blank(item: TableFile) -> TableProfile:
    return TableProfile(item.path, item.format, size=item.size, section=item.section)


def _profiler(table: Table) -> Profiler:
    if isinstance(table, Listed):
        return Profiler(table)
    if not table.format.is_text:
        from packager.profile.arrow import ArrowProfiler
        from packager.tables.arrow import ArrowTable

        if isinstance(table, ArrowTable):
            return ArrowProfiler(table)
    return DelimitedProfiler(table) if table.format.delimiter else Profiler(table)


def _profiles(jobs: Sequence[TableFile], workers: Workers) -> list[TableProfile | None]:
    made = zip(jobs, _Profiling().profiles(jobs, workers), strict=True)
    return [found if job.format.always_table or found.rows or _opens_like_rows(job) else None for job, found in made]


def _is_sound(profile: TableProfile | None) -> bool:
    return not (profile and profile.unreadable)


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


def _opens_like_rows(job: TableFile) -> bool:
    try:
        head = source_of(job.file, job.path, encoding=job.encoding).head(1 << 16)
        return re.match(rb"\s*(\[\s*\{|\{.*\}\s*\n\s*\{)", head) is not None
    except TableError:
        return False
