"""Chooses the card's one reader, and gives views to the tables that a loader cannot read as they are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from packager.core import layout
from packager.core.hashing import FileEntry
from packager.core.wording import counted, listed, sized
from packager.describe.ids import Ids, slug
from packager.describe.tables.found import find_tables
from packager.describe.tables.grouping import Group, by_format, declared_groups, namesake_first, undeclared_groups
from packager.describe.tables.kinds import first_change
from packager.describe.tables.names import stem_of
from packager.describe.tables.pictures import names_each_once, picture_columns, pictures_named
from packager.describe.tables.readers import PARQUET, Reading, is_misnamed, reading_of
from packager.describe.tables.roles import Role
from packager.findings import Finding, finding
from packager.plan.names import name_findings
from packager.profile import TableProfile, profile_tables, table_file
from packager.profile.overlap import Digests, row_digests
from packager.profile.sections import TableFile
from packager.registry.project import Project
from packager.runtime.cache import Cache
from packager.runtime.workers import Workers
from packager.tables.columns import shown
from packager.tables.registry import ruled_format

PICTURES = "imagefolder"
_SMALL_BYTES = 32 * 10**6
"""Where nothing is declared and all tables together are no larger, each is worth a view in order to be a config."""
_MOST_VIEWS = 2000
_MOST_NAMED = 3
_BY_HAND = "Save the table as Parquet, or as JSON Lines with one type in each column."


@dataclass(eq=False)
class Loaded:
    """A table, and the files from which it is loaded."""

    group: Group
    """Its own files, less those without rows that we can read."""
    reading: Reading
    views: dict[str, TableProfile] = field(default_factory=dict)
    """By the label of their sources."""
    pictures: dict[str, list[str]] = field(default_factory=dict)
    """Those that each of its files names."""
    pictures_by_name: bool = False
    """Each value of `file_name` is the path of one picture, from its table's folder, and of no other."""
    is_config: bool = False
    shows_pictures: bool = False
    """Its config is an image folder."""
    no_view: str = ""
    """Why it has none though it needs them, as a clause."""

    def read_from(self, part: TableProfile) -> TableProfile:
        return self.views.get(part.label, part)

    @property
    def fails_in_mlcroissant(self) -> bool:
        parts = self.group.parts
        differ = len({frozenset(column.name for column in part.columns) for part in parts}) > 1
        is_uneven = len({part.format for part in parts}) > 1 or (differ and not self.group.entries)
        return is_uneven or any(part.unloadable or part.empty_rows or is_misnamed(part) for part in parts)


@dataclass(frozen=True)
class Tables:
    profiles: list[TableProfile]
    declared: list[Group]
    loaded: list[Loaded]
    """The dataset comes first."""
    views: list[FileEntry]
    findings: list[Finding]
    ids: Ids
    file_set_ids: list[str]


def gather_tables(
    project: Project, root: Path, paths: Sequence[str], ours: set[str], workers: Workers, cache: Cache
) -> Tables:
    """Writes the views into `root`. `ours` are the generated files among `paths`."""
    return _Gathering(project, root, paths, ours, workers, cache).run()


@dataclass
class _Gathering:
    project: Project
    root: Path
    paths: Sequence[str]
    ours: set[str]
    workers: Workers
    cache: Cache
    findings: list[Finding] = field(default_factory=list)
    written: list[FileEntry] = field(default_factory=list)

    def run(self) -> Tables:
        release, ids, most = self.project.release, Ids(), self.project.policy.limits.view_bytes
        profiles = find_tables(self.project, self.root, self.paths, self.ours, self.workers, self.cache)
        # Declared names take their ids first, so that nothing that we name can displace them.
        declared, self.findings = declared_groups(
            release.tables, profiles, self.paths, self.project.places["release"], ids
        )
        # `datasets` takes a config of this name for the default, whatever the card says.
        declared.sort(key=lambda group: group.name != "default")
        file_set_ids = [ids.new(item.name) for item in release.file_sets]
        ids.new("default")
        taken = {part.label for group in declared for part in group.parts}
        others = undeclared_groups([part for part in profiles if part.label not in taken], ids, self._digests, most)
        others = namesake_first(others, release.name)
        self.findings += _unreadable([part for part in profiles if not _is_readable(part)])
        groups = (
            replace(group, parts=list(filter(_is_readable, group.parts)))
            for group in (*self._without_twins(declared, ids), *others)
        )
        tables = [self._loaded(group) for group in groups if group.parts]

        wanted = self._wanted(tables)
        reader = self._reader(wanted)
        extra = {table for table in wanted if reader == PARQUET and _reader_of(table) != PARQUET}
        self._give_views([table for table in tables if table.fails_in_mlcroissant or table in extra])
        for table in tables:
            table.is_config = bool(reader) and reader in (_reader_of(table), table.reading.reader)
            table.shows_pictures = table.is_config and reader == PICTURES
            if "all" in table.group.splits.values():
                table.is_config, table.reading = False, Reading(obstacle="it keeps the split name `all` for itself")
        self.findings += self._unloaded(tables, set(wanted), reader)
        return Tables(profiles, declared, tables, self.written, self.findings, ids, file_set_ids)

    def _without_twins(self, declared: Sequence[Group], ids: Ids) -> Iterator[Group]:
        """`t.csv` beside `t.parquet` is one table saved twice, and not two parts of one."""
        for group in declared:
            first, *others = by_format(group)
            yield first
            for other in others:
                name = ids.new(f"{group.name}_{other.parts[0].format.name}")
                message = (
                    f"`{other.parts[0].path}` has the name of another file of `{group.name}`, so it forms `{name}`."
                )
                key = ("tables", min(group.entries), "files")
                self.findings.append(self.project.places["release"].fault("croissant.mixed_formats", key, message))
                yield replace(other, name=name)

    def _file(self, part: TableProfile) -> TableFile:
        return table_file(self.project, self.root, part.path, ruled_format(part.path) or part.format, part.section)

    def _digests(self, parts: Sequence[TableProfile]) -> list[Digests]:
        return row_digests(list(map(self._file, parts)), self.workers, self.cache)

    def _loaded(self, group: Group) -> Loaded:
        is_large = group.size > self.project.policy.limits.view_bytes
        table, shipped = Loaded(group, reading_of(group.parts, as_shards=is_large)), None
        for part in group.parts if all(map(picture_columns, group.parts)) else ():
            shipped = shipped or set(self.paths)
            table.pictures[part.label], cause = pictures_named(self._file(part), picture_columns(part), shipped)
            if cause:
                message = f"`datasets` and mlcroissant give this table's file names, and not the pictures: {cause}."
                remedy = "Write each name relative to the table's folder, and include the pictures in policy.yaml."
                self.findings.append(finding("host.no_config", part.path, message, remedy=remedy))
                return replace(table, pictures={})
        if table.pictures:
            table.pictures_by_name = names_each_once(list(map(self._file, group.parts)), table.pictures)
        return table

    def _wanted(self, tables: Sequence[Loaded]) -> list[Loaded]:
        """Those that are to be configs, even if that takes views."""
        own = [table for table in tables if table.group.entries or table.group.parts[0].path not in self.ours]
        if not own:
            return []
        best = own[0].group.role
        is_small = best is not Role.DECLARED and sum(table.group.size for table in own) <= _SMALL_BYTES
        last = Role.DATA if best is Role.DECLARED else max(best, Role.OTHER)
        dataset = [table for table in own if table.group.role <= last]
        return own if is_small and not all(_reader_of(table) == PICTURES for table in dataset) else dataset

    def _reader(self, wanted: Sequence[Loaded]) -> str:
        """`datasets` reads all configs of a card with one reader."""
        if not wanted:
            return ""
        readers = [_reader_of(table) for table in wanted]
        if len(set(readers)) == 1 and readers[0]:
            return readers[0]
        copied = [table for table, reader in zip(wanted, readers, strict=True) if reader != PARQUET]
        affordable = set(self._affordable(copied))
        if len(affordable) == len(copied):
            return PARQUET
        able = (own or PARQUET for table, own in zip(wanted, readers, strict=True) if own or table in affordable)
        return next(able, "")

    def _affordable(self, tables: Sequence[Loaded]) -> Iterator[Loaded]:
        room, files = self.project.policy.limits.view_bytes, _MOST_VIEWS
        for table in tables:
            if table.group.size > room:
                table.no_view = f"its {sized(table.group.size)} would pass `limits.view_bytes` in policy.yaml"
            elif len(table.group.parts) > files:
                table.no_view = f"that would take over {_MOST_VIEWS:,} files"
            else:
                room, files, table.no_view = room - table.group.size, files - len(table.group.parts), ""
                yield table

    def _give_views(self, needy: Sequence[Loaded]) -> None:
        self.findings += (
            finding("policy.collision", path, "A path of this form is kept for the views that the build writes.")
            for path in self.paths
            if layout.source_of_view(path)
        )
        if not (tables := list(self._affordable(needy))):
            return
        from packager.describe.tables.arrow import view_schema
        from packager.describe.tables.views import View, write_views

        names, jobs = Ids(), []
        for table in tables:
            schema, mixed = view_schema(table.group.parts)
            own = [
                View(self._file(part), _view_path(part, table.group, names), schema.serialize().to_pybytes())
                for part in table.group.parts
            ]
            folders = {f"{layout.VIEWS}{part.path}" for part in table.group.parts} | {layout.VIEWS.rstrip("/")}
            if any(name_findings(view.path for view in own)) or any((self.root / f).is_file() for f in folders):
                table.no_view = f"its path under `{layout.VIEWS}` would be too long, or is taken"
            else:
                jobs.append((table, own, mixed))
        results = iter(write_views([view for _, own, _ in jobs for view in own], self.root, self.workers, self.cache))
        for table, own, mixed in jobs:
            written = [next(results) for _ in own]
            if fault := next((item.fault for item in written if item.fault), ""):
                table.no_view = f"its rows do not fit one schema ({fault})"
                for view in own:
                    self._remove(view.path)
            else:
                self.written += (item.entry for item in written if item.entry)
                self.findings += _changes(table.group, mixed)
        made = profile_tables(self.project, self.root, [entry.path for entry in self.written], self.workers, self.cache)
        by_path = {profile.path: profile for profile in made}
        for table, own, _ in (job for job in jobs if not job[0].no_view):
            table.views = {part.label: by_path[view.path] for part, view in zip(table.group.parts, own, strict=True)}
            table.reading = Reading(PARQUET)

    def _remove(self, path: str) -> None:
        (self.root / path).unlink(missing_ok=True)
        for folder in (self.root / above for above in Path(path).parents[:-1]):
            if folder.is_dir() and not any(folder.iterdir()):
                folder.rmdir()

    def _unloaded(self, tables: Sequence[Loaded], wanted: set[Loaded], reader: str) -> Iterator[Finding]:
        """Where tables are declared, the others need not be configs."""
        others = []
        one_reader = f"it reads all configs of a card with one reader, and here that is the one for {reader}"
        for table in tables:
            path, cause = table.reading.path or table.group.parts[0].path, table.reading.obstacle
            remedy = f"{_BY_HAND} Or raise the limit." if "limits." in table.no_view else _BY_HAND
            no_view = f" It has no view: {table.no_view}." if table.no_view else ""
            if table.is_config and table.pictures and reader != PICTURES:
                message = f"`datasets` gives this table's file names, and not the pictures: {cause or one_reader}."
                remedy = "Declare this table alone under `tables` in release.yaml, or upload the others apart from it."
                yield finding("host.no_config", path, message, remedy=remedy)
            elif table.fails_in_mlcroissant and not table.views:
                who = "mlcroissant cannot" if table.is_config else "Neither mlcroissant nor `datasets` can"
                message = f"{who} load this table{f': {cause}' if cause else ''}.{no_view}"
                yield finding("croissant.no_record_set", path, message, remedy=remedy)
            elif not table.is_config and table in wanted:
                message = f"`datasets` cannot load `{table.group.name}`: {cause or one_reader}.{no_view}"
                yield finding("host.no_config", path, message, remedy=remedy if cause or no_view else "")
            elif not table.is_config and not self.project.release.tables and path not in self.ours:
                others.append(path)
        if others:
            more = [counted(len(others) - _MOST_NAMED, "more table")] if others[_MOST_NAMED:] else []
            named = listed([*(f"`{path}`" for path in others[:_MOST_NAMED]), *more])
            message = f"`datasets` has no config for {named}, which seem to be no part of the dataset."
            remedy = "Declare the tables that reviewers should load, under `tables` in release.yaml."
            yield finding("host.no_config", others[0], message, remedy=remedy)


def _reader_of(table: Loaded) -> str:
    """Empty for one that needs views."""
    is_plain = table.reading.reader and not table.views and table.reading.options.get("sep", ",") == ","
    return PICTURES if table.pictures and is_plain else table.reading.reader


def _is_readable(part: TableProfile) -> bool:
    names = {column.name for column in part.columns}
    return bool(part.rows and names) and len(names) == len(part.columns) and not part.undecoded


def _view_path(part: TableProfile, group: Group, names: Ids) -> str:
    """It ends in the split, so that croissant.json can take that from the path."""
    section, split = (
        slug(stem_of(part.section.name)) if part.section and part.section.name else "",
        group.splits[part.label],
    )
    name = "-".join(dict.fromkeys(filter(None, (section, split)))) or "rows"
    return layout.view_path(part.path, names.new(name, part.path).rpartition("/")[2])


def _unreadable(parts: Sequence[TableProfile]) -> Iterator[Finding]:
    alike: dict[str, list[TableProfile]] = {}
    for part in parts:
        alike.setdefault(part.unloadable, []).append(part)
    for reason, own in alike.items():
        many = len(own) > 50
        others = f" So it is with {counted(len(own) - 1, 'more file')}." if many else ""
        for part in own[:1] if many else own:
            message = f"Neither mlcroissant nor `datasets` can load this table, so it is only listed. {reason}{others}"
            yield finding("croissant.no_record_set", part.path, message, remedy=part.remedy)


def _changes(group: Group, mixed: Sequence[str]) -> Iterator[Finding]:
    if mixed:
        named = ", ".join(f"`{shown(name)}`" for name in mixed[:5]) + f" and {len(mixed) - 5} more" * (len(mixed) > 5)
        message = f"The values of {named} are of several types, so `datasets` and mlcroissant load them as text."
        changes = ((part, first_change(node)) for part in group.parts if not part.is_spelt for node in part.nodes())
        part, row = next((change for change in changes if change[1]), (group.parts[-1], 0))
        place, remedy = f"row {row}" if row else "", "Give each column one type, if that matters."
        yield finding("croissant.value_changed", part.path, message, location=place, remedy=remedy)
    for part in (part for part in group.parts if part.repeated_key):
        message = "The row has a key twice, so `datasets` and mlcroissant load only the last of its values."
        place, remedy = f"row {part.repeated_key}", "Write each key once."
        yield finding("croissant.value_changed", part.path, message, location=place, remedy=remedy)
