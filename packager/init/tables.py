"""What a table's columns seem to hold, and which of its rows come from a known source."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from packager.catalog.sources import Shape, Source, sources
from packager.core.listing import Listed
from packager.core.selectors import leads_to
from packager.stage.records import joined
from packager.tables import Block, Row, Table, TableError, open_table, outline_json, ruled_format, table_format
from packager.tables.base import NeedsRecords
from packager.tables.columns import Labelled, fold
from packager.tables.registry import SQLITE, XLSX
from packager.tables.values import list_items, texts_of

_ID = re.compile(r"(?i)(^|[ _.-])(id|uid|uuid|key|mrn|accession)$|(?-i:[a-z]I[Dd]$)")
_PERSONAL_ID = re.compile(r"(?i)study|subject|patient|dicom|image|report|accession|mrn|participant|user|series|case")
_SOURCE = re.compile(
    r"(?i)(^|[ _.-])(source|src|dataset|origin|corpus|provider|site|licen[cs]e)([ _-](name|id|dataset))?$"
)
_MOST_VALUES = 50
_PASSAGE_WORDS = 12
_ROWS_WITH_IDS = 100_000
_SHORTEST_ID = 6
_MOST_KINDS_OF_ROWS = 6
_MOST_SHEETS = 20
_NAMES_A_SOURCE = 20
_FILE_NAME = re.compile(r"\w\.[A-Za-z][A-Za-z0-9]{1,4}(?:$|['\"])")


@dataclass
class TableOutline:
    path: str
    records: list[str] = field(default_factory=list)
    rows: int = 0
    columns: tuple[str, ...] = ()
    identifiers: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    origins: dict[str, Counter[str]] = field(default_factory=dict)
    """For each column that seems to name a row's source, how often each value occurs; "" counts the blanks."""
    shaped: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    """By source, column and pattern: the rows that hold one of that source's ids."""
    blanks: Counter[str] = field(default_factory=Counter)
    ids: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """Some of the personal identifiers, by the value that their row has in a source column; "" holds them all."""
    file_names: dict[str, defaultdict[str, list[str]]] = field(default_factory=dict)
    """For each column that seems to name files, a few names by the value that their row has in a source column."""
    _spellings: dict[str, str] = field(default_factory=dict)

    def origins_in(self, block: Block, column: str) -> list[str]:
        """Values that a rule takes for one are all spelt as the first was."""
        return [self._spellings.setdefault(fold(text), text) for text in map(_text, block.values(column))]

    @property
    def label(self) -> str:
        return " ".join((self.path, *self.records))

    @property
    def personal_identifiers(self) -> list[str]:
        return [column for column in self.identifiers if _PERSONAL_ID.search(column)]


def source_called(name: str) -> Source | None:
    """The restricted source that a value or a folder is named after, such as `MIMIC` or `chexpert_v1.0`."""
    word = re.sub(r"[^a-z0-9]", "", name.lower())
    known = {key.replace("-", ""): source for key, source in sources().items()}
    longest = max((key for key in known if word.startswith(key)), key=len, default="")
    source = known.get(longest) or next((known[key] for key in known if word + "cxr" == key), None)
    return source if source and source.restricted else None


@cache
def strong_shapes() -> list[tuple[Source, Shape, re.Pattern[str]]]:
    return [
        (source, shape, re.compile(shape.pattern, re.IGNORECASE if shape.ignore_case else 0))
        for source in sources().values()
        for shape in source.shapes
        if shape.strength == "strong"
    ]


def can_outline(path: str) -> bool:
    return table_format(path) is not None or ruled_format(path) in (XLSX, SQLITE)


def outline_tables(entry: Listed) -> list[TableOutline]:
    """One for a table, for each sheet or table of a database, and for each kind of row in a JSON document."""
    try:
        try:
            found = [_survey(entry, records) for records in ([[]] if table_format(entry.path) else _sheets(entry))]
        except NeedsRecords:
            found = [_survey(entry, records) for records in _kinds_of_rows(entry)]
    except (TableError, OSError):
        return []
    return [outlined for outlined in found if outlined.rows]


def _sheets(entry: Listed) -> list[list[str]]:
    with open_table(Path(entry.file), entry.path) as table:
        return [[path] for path in table.paths.values()][:_MOST_SHEETS]


def _kinds_of_rows(entry: Listed) -> list[list[str]]:
    """The paths to rows that are alike, such as those of several splits, stand together."""
    outlines = outline_json(Path(entry.file), entry.path)
    kinds: list[tuple[set[str], list[str]]] = []
    for path, outline in outlines.items():
        own = set(outline.columns)
        for columns, paths in kinds:
            if 2 * len(own & columns) > len(own | columns) and not any(leads_to(outer, path) for outer in paths):
                paths.append(path)
                break
        else:
            kinds.append((own, [path]))
    several = [paths for _, paths in kinds if sum(outlines[path].rows for path in paths) > 1]
    return [joined(paths, outlines) for paths in several[:_MOST_KINDS_OF_ROWS]]


def _survey(entry: Listed, records: list[str]) -> TableOutline:
    with open_table(Path(entry.file), entry.path, records=records) as table:
        return _outlined(table, TableOutline(entry.path, records))


def _outlined(table: Table, outlined: TableOutline) -> TableOutline:
    watched: list[str] = []
    for block in table.blocks():
        if not outlined.rows:
            watched = _classify(block.rows(), outlined)
        outlined.rows += block.count
        for column, counts in list(outlined.origins.items()):
            counts.update(outlined.origins_in(block, column))
            if len(counts) > _MOST_VALUES:
                del outlined.origins[column]
        if outlined.rows - block.count < _ROWS_WITH_IDS:
            _note_ids(block, outlined)
            _note_file_names(block, outlined)
        for column in watched:
            values = [_text(value) for value in block.values(column)]
            outlined.blanks[column] += values.count("")
            joined = "\n".join(values)
            for source, shape, expression in strong_shapes():
                if expression.search(joined):
                    outlined.shaped[source.id, column, shape.pattern] += sum(map(bool, map(expression.search, values)))
    return outlined


def _note_ids(block: Block, outlined: TableOutline) -> None:
    for column in outlined.personal_identifiers:
        ids = [_text(value) for value in block.values(column)]
        for origins in ([""] * block.count, *(outlined.origins_in(block, name) for name in outlined.origins)):
            for origin, value in zip(origins, ids, strict=True):
                if len(value) >= _SHORTEST_ID:
                    outlined.ids[origin].add(value)


def _note_file_names(block: Block, outlined: TableOutline) -> None:
    for column, names in outlined.file_names.items():
        for source in outlined.origins:
            for origin, value in zip(outlined.origins_in(block, source), block.values(column), strict=True):
                if len(names[origin]) < _NAMES_A_SOURCE:
                    names[origin] += (name for text in texts_of(value) for name in list_items(text) or [text])


def _classify(rows: list[Row], outlined: TableOutline) -> list[str]:
    """Sorts the columns by the first rows, and returns those that may hold a known source's ids."""
    columns: defaultdict[str, list[str]] = defaultdict(list)
    for row in rows:
        for key, value in row.items():
            if outlined.records and isinstance(value, list) and value and isinstance(value[0], dict):
                continue  # rows of another kind, with an outline of their own
            nested = (
                {f"{key}.{name}": inner for name, inner in value.items()} if isinstance(value, dict) else {key: value}
            )
            for column, cell in nested.items():
                columns[column].append(_text(cell))
    watched, outlined.columns = [], tuple(columns)
    for column, values in columns.items():
        filled = [value for value in values if value]
        if filled and all(map(_FILE_NAME.search, filled[:_NAMES_A_SOURCE])):
            outlined.file_names[column] = defaultdict(list)
        if _SOURCE.search(column) or (any(map(source_called, set(filled[:20]))) and not any("/" in v for v in filled)):
            outlined.origins[column] = Counter()
        elif _ID.search(column):
            outlined.identifiers.append(column)
        elif filled and sum(len(value.split()) for value in filled) >= _PASSAGE_WORDS * len(filled):
            outlined.texts += [column] if len(set(filled)) * 2 > len(filled) else []
            continue
        if any(len(value) > 15 for value in filled):
            watched.append(column)
    return watched


def _text(value: object) -> str:
    value = value.name if isinstance(value, Labelled) else value
    return "" if value is None or value != value or isinstance(value, bytes) else str(value).strip()
