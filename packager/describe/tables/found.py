"""Every table of a bundle: whole files, and the rows inside JSON documents, workbooks, databases and archives."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from packager.core.patterns import matches
from packager.core.selectors import steps_of, written
from packager.describe.tables.names import split_word
from packager.profile import TableProfile, profile_files, profile_tables, table_file
from packager.profile.json_layouts import may_hold_rows, outermost, sections_at, sections_in
from packager.profile.sections import TableFile, read_document
from packager.profile.shapes import Shape
from packager.profile.types import Layout, Section
from packager.registry.project import Project
from packager.runtime.cache import Cache, memoize
from packager.runtime.workers import Workers
from packager.tables import TableError, open_source, outline_json
from packager.tables.registry import CONTAINERS, JSON, JSONL, WEBDATASET, ZIP, ruled_format

_FEWEST_WITHOUT_HEADER = 3
_FILES_A_JOB = 200


@dataclass(frozen=True)
class _Search:
    item: TableFile
    records: tuple[str, ...]
    declared: bool
    has_rows: bool
    """It is a table as it stands, and `records` name rows inside its rows."""


def find_tables(
    project: Project, root: Path, paths: Sequence[str], ours: set[str], workers: Workers, cache: Cache
) -> list[TableProfile]:
    """`ours` are generated, and their JSON is no table."""
    whole = profile_tables(project, root, paths, workers, cache)
    plain = {table.path for table in whole if not table.unreadable}
    wanted = (_search(project, root, path, has_rows=path in plain) for path in paths if path not in ours)
    searches = list(filter(None, wanted))
    found = memoize(_all_sections, cache, lambda _: True)(searches, workers)
    items = [search.item.at(section) for search, sections in zip(searches, found, strict=True) for section in sections]
    items += [
        table_file(project, root, table.path, table.format, Section(Layout.NO_HEADER))
        for table in _without_header(project, whole)
    ]
    inner = list(filter(_is_table, profile_files(items, workers, cache)))
    opened = {table.path for table in inner}
    return sorted([*(table for table in whole if table.path not in opened), *inner], key=lambda table: table.label)


def _is_table(table: TableProfile) -> bool:
    """Any archive opens as a shard. One is a table where its files come in like sets, such as a picture and a label."""
    if table.format == WEBDATASET:
        return table.rows > 1 and sum(Shape.ABSENT not in column.shapes for column in table.columns) > 2
    return bool(table.rows) or (table.unreadable and table.format != ZIP)


def _search(project: Project, root: Path, path: str, *, has_rows: bool) -> _Search | None:
    if (named := ruled_format(path)) not in (JSON, JSONL, *CONTAINERS) or named is None:
        return None
    declared = [table for table in project.release.tables if any(matches(pattern, path) for pattern in table.files)]
    records = [at for table in declared for at in table.records]
    if named in CONTAINERS:
        is_wanted = True
    elif has_rows or named == JSONL:
        has_rows, is_wanted = True, any(map(steps_of, records))
    else:
        rules = (rule for asset in project.assets for rule in asset.rows)
        records += [at for rule in rules if any(matches(name, path) for name in rule.files) for at in rule.records]
        is_wanted = bool(declared or records) or may_hold_rows(path)
    return (
        _Search(table_file(project, root, path, named), tuple(records), bool(declared), has_rows) if is_wanted else None
    )


def _all_sections(searches: Sequence[_Search], workers: Workers) -> list[list[Section]]:
    jobs = [searches[start : start + _FILES_A_JOB] for start in range(0, len(searches), _FILES_A_JOB)]
    done = workers.map(_sections, jobs, label="Finding tables", size=lambda job: sum(one.item.size for one in job))
    return [sections for job in done for sections in job]


def _sections(searches: Sequence[_Search]) -> list[list[Section]]:
    """A file's only section needs no name, unless that is a split's."""
    found = map(_sections_of, searches)
    return [[replace(own[0], name="")] if len(own) == 1 and not split_word(own[0].name) else own for own in found]


def _sections_of(search: _Search) -> list[Section]:
    item = search.item
    try:
        if item.format in CONTAINERS:
            with open_source(item.source()) as table:
                names = table.names
            return [Section(Layout.PART, written([name]), name) for name in names] or [Section(Layout.PART)]
        if search.has_rows:
            return sections_at(map(steps_of, search.records))
        if (document := read_document(item)) is not None:
            return sections_in(document, search.records, declared=search.declared)
        return outermost([*search.records, *outline_json(item.file, JSON, encoding=item.encoding, limits=item.limits)])
    except TableError:
        return []


def _without_header(project: Project, tables: Sequence[TableProfile]) -> list[TableProfile]:
    """Those declared so, and files of one width in one folder whose first lines all differ and look like rows."""
    patterns = [pattern for table in project.release.tables if not table.header for pattern in table.files]
    delimited = [table for table in tables if table.is_spelt and table.columns]
    found = {table.path for table in delimited if any(matches(pattern, table.path) for pattern in patterns)}
    alike = defaultdict(list)
    for table in delimited:
        alike[table.path.rpartition("/")[0], len(table.columns)].append(table)
    for own in alike.values():
        differ = 2 * len({tuple(column.name for column in table.columns) for table in own}) > len(own) + 2
        if len(own) >= _FEWEST_WITHOUT_HEADER and differ and 2 * sum(table.header_recurs for table in own) > len(own):
            found.update(table.path for table in own)
    return [table for table in delimited if table.path in found]
