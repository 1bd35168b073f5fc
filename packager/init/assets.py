"""Proposes a restricted asset for each catalogued source that the folder holds."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import cast

from anyascii import anyascii

from packager.catalog.sources import Source, sources
from packager.core.listing import Listed
from packager.core.patterns import folded, literal, matches
from packager.core.selectors import leads_to
from packager.init.clutter import Proposal, amount
from packager.init.tables import TableOutline, source_called, strong_shapes
from packager.stage.named_files import FileFinder
from packager.stage.unreached import reference
from packager.tables import Outline

_SOURCE_DATA = re.compile(r"(?i)\.(png|jpe?g|tiff?|dcm|dicom|nii)(\.gz)?$")


@dataclass(frozen=True)
class RowProposal:
    table: str
    file: str
    column: str
    test: str
    value: object
    comment: str
    records: Sequence[str] = ()
    file_columns: Sequence[str] = ()


@dataclass
class AssetProposal:
    source: Source | None
    """None for data that the user said is restricted, under terms that only they know."""
    name: str
    paths: list[Proposal] = field(default_factory=list)
    rows: list[RowProposal] = field(default_factory=list)
    tables: list[TableOutline] = field(default_factory=list)

    @property
    def ids(self) -> set[str]:
        origins = {rule.table: rule.value if isinstance(rule.value, list) else [] for rule in self.rows}
        return {value for table in self.tables for key in origins.get(table.label, [""]) for value in table.ids[key]}

    @property
    def identifiers(self) -> list[str]:
        return list(dict.fromkeys(column for table in self.tables for column in table.personal_identifiers))

    @property
    def texts(self) -> list[str]:
        return list(dict.fromkeys(column for table in self.tables for column in table.texts))


def propose_assets(
    files: Sequence[Listed], tables: Sequence[TableOutline], restricted_values: Collection[str] = ()
) -> tuple[list[AssetProposal], list[Listed]]:
    """The assets, and the files that they do not withhold."""
    assets = {source.id: AssetProposal(source, source.id) for source in sources().values() if source.restricted}
    assets |= {value: AssetProposal(None, slug(value) or "partner") for value in restricted_values}
    outlined: defaultdict[str, list[TableOutline]] = defaultdict(list)
    for table in tables:
        outlined[table.path].append(table)
    rest = list(files)

    def withhold(source: str, pattern: str, why: str) -> None:
        nonlocal rest
        if taken := {entry for entry in rest if matches(pattern, entry.path)}:
            assets[source].paths.append(Proposal(pattern, f"{amount(taken)}: {why}"))
            assets[source].tables += [table for entry in sorted(taken) for table in outlined.pop(entry.path, ())]
            rest = [entry for entry in rest if entry not in taken]

    for source, pattern, why in _path_clues(files):
        withhold(source, pattern, why)
    for table in [table for table in tables if table.path in outlined]:
        for source, rule, rows in _row_clues(table, restricted_values):
            if rows == table.rows:
                withhold(source, _anchored(table.path), f"all {table.rows:,} rows come from it")
            elif table.path in outlined:
                assets[source].rows.append(replace(rule, file_columns=_file_columns(table, rule, files)))
                assets[source].rows += _linked(table, outlined[table.path])
                assets[source].tables.append(table)
    ruled = {table.path for asset in assets.values() for table in asset.tables}
    for key, asset in assets.items():
        ids = asset.ids
        for table in [table for table in tables if table.path in outlined and table.path not in ruled]:
            if shared := len(ids & table.ids[""]):
                withhold(key, _anchored(table.path), f"it holds {shared:,} of the ids, and no column names the source")
    return [asset for asset in assets.values() if asset.paths or asset.rows], rest


def _file_columns(table: TableOutline, rule: RowProposal, files: Sequence[Listed]) -> list[str]:
    """Those in which the rule's rows name files that the folder holds."""
    found = []
    for column, names in table.file_names.items() if isinstance(rule.value, list) else ():
        cells = [cell for value in cast("list[str]", rule.value) for cell in names[value]]
        finder = FileFinder(folded(table.path), (folded(entry.path) for entry in files), cells, ())
        found += [column] if any(finder.find(name).named for cell in cells for name in finder.names_in(cell)) else []
    return found


def _linked(table: TableOutline, others: Sequence[TableOutline]) -> Iterator[RowProposal]:
    """For the rows of the same document that refer to the filtered ones, as annotations do to images."""
    for other in others:
        is_apart = not any(leads_to(outer, inner) for outer, inner in permutations((*table.records, *other.records), 2))
        if other is not table and is_apart and not other.origins:
            link = reference(Outline(other.rows, other.columns), table.records, table.columns)
            if link and link[2] in table.columns:
                followed = {"files": [file := _anchored(table.path)], "records": table.records, "column": link[2]}
                comment = "withholds the rows that refer to withheld ones"
                yield RowProposal(other.label, file, link[0], "in_withheld", followed, comment, other.records)


def open_sources(files: Sequence[Listed], tables: Sequence[TableOutline]) -> list[Source]:
    """Catalogued sources that may be shared, and whose terms and credit still apply."""
    names = "\n".join(entry.path for entry in files)
    seen = {name for table in tables for name, _, _ in table.shaped}
    seen |= {source.id for source, _, expression in strong_shapes() if expression.search(names)}
    return [source for source in sources().values() if source.id in seen and not source.restricted]


def slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", anyascii(name).lower())[:60].strip("-")


def _anchored(path: str) -> str:
    return literal(path) if "/" in path.rstrip("/") else "/" + literal(path)


def _path_clues(files: Sequence[Listed]) -> Iterator[tuple[str, str, str]]:
    for folder in sorted({posixpath.dirname(entry.path) for entry in files if _SOURCE_DATA.search(entry.path)}):
        parts = folder.split("/")
        for depth, part in enumerate(parts, 1):
            if source := source_called(part):
                yield source.id, _anchored("/".join(parts[:depth]) + "/"), "pictures in a folder named after it"
                break
    for source in sources().values():
        yield from ((source.id, pattern, "its own file names") for pattern in source.files if source.restricted)
    for source, _, expression in strong_shapes():
        folders: defaultdict[str, list[str]] = defaultdict(list)
        for entry in files:
            if source.restricted and (found := expression.search(entry.path)):
                folders[entry.path[: found.start()].rpartition("/")[0]].append(entry.path)
        for folder, paths in folders.items():
            # A folder is withheld whole only if it holds little else.
            whole = folder and 2 * len(paths) > sum(entry.path.startswith(folder + "/") for entry in files)
            for path in [folder + "/"] if whole else paths:
                yield source.id, _anchored(path), "its ids stand in the names"


def _row_clues(table: TableOutline, restricted_values: Collection[str]) -> Iterator[tuple[str, RowProposal, int]]:
    """For each source, the best rule and the rows that it matches. A column naming the source beats an id's shape."""
    best: dict[str, tuple[str, str, object, int, int]] = {}
    for (name, column, pattern), rows in reversed(table.shaped.most_common()):
        if sources()[name].restricted:
            best[name] = column, "matches", f"(?i){pattern}", rows, table.blanks[column]
    for column, counts in table.origins.items():
        named: defaultdict[str, list[str]] = defaultdict(list)
        for value in counts:
            if source := source_called(value):
                named[source.id].append(value)
            for wanted in restricted_values:
                if value.casefold() == wanted.casefold():
                    named[wanted].append(value)
        for name, values in named.items():
            for parent in sources()[name].ids_of if name in sources() else ():
                best.pop(parent, None)
            best[name] = column, "in", values, sum(counts[value] for value in values), counts[""]
    for name, (column, test, tested, rows, blanks) in best.items():
        comment = f"withholds {rows + blanks:,} of {table.rows:,} rows" + (
            f", {blanks:,} for a blank" if blanks else ""
        )
        yield name, RowProposal(table.label, _anchored(table.path), column, test, tested, comment, table.records), rows
