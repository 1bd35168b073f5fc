"""Which tables the Hugging Face `datasets` library loads as a config, and with which options."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from packager.describe.croissant.fields import data_type
from packager.describe.croissant.globs import Globs
from packager.describe.croissant.grouping import Group
from packager.describe.croissant.records import UNNAMED_SPLIT
from packager.describe.croissant.split_names import splits_named_by
from packager.profile import ColumnProfile, TableProfile
from packager.profile.shapes import CONTAINERS, Shape
from packager.profile.traps import guess, values_of
from packager.tables.registry import JSONL

Options = dict[str, str | int | bool]

# `datasets` picks its reader by the ending.
_BUILDERS = (("csv", r"\.(csv|tsv)"), ("json", r"\.(json|jsonl|ndjson)"), ("parquet", r"\.parquet"))
_CSV_CHUNK_ROWS = 10_000
_JSON_CHUNK_BYTES = 10 << 20


@dataclass(frozen=True, slots=True)
class Part:
    split: str
    """Where none is declared, the one that the path names, or `train`."""
    path: str
    rows: int


@dataclass(frozen=True)
class DescribedTable:
    name: str
    description: str
    parts: tuple[Part, ...]
    declared: bool
    record_set: bool
    """mlcroissant loads it, under its name."""
    config: bool = False
    """`datasets` loads it as a config of the card, given `options`."""
    options: Mapping[str, str | int | bool] = field(default_factory=dict)
    no_config: str = ""
    """Otherwise why not, as a clause."""
    patterns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each split, a few glob patterns that match exactly its files."""


def described_tables(groups: Sequence[Group], record_sets: Collection[str], globs: Globs) -> list[DescribedTable]:
    """Those that are configs come first. The first of them decides on the reader that `datasets` uses for all."""
    judged = []
    for group in groups:
        if parts := [part for part in group.parts if part.rows]:
            builder, options, obstacle = _config(parts, group)
            named = group.splits if any(group.splits.values()) else splits_named_by([part.path for part in parts])
            shares = tuple(Part(named.get(part.path) or UNNAMED_SPLIT, part.path, part.rows) for part in parts)
            splits = dict.fromkeys(share.split for share in shares)
            table = DescribedTable(
                group.name,
                group.description,
                shares,
                declared=bool(group.entries),
                record_set=group.name in record_sets,
                options=options,
                no_config=obstacle,
                patterns={name: globs.exactly([s.path for s in shares if s.split == name]) for name in splits},
            )
            judged.append((builder, table))
    able = [(builder, table) for builder, table in judged if not table.no_config]
    votes = Counter(builder for builder, table in able if table.declared) or Counter(builder for builder, _ in able)
    chosen = votes.most_common(1)[0][0] if votes else ""
    other = f"`datasets` reads all configs of a card with one reader, and here that is the one for {chosen}"
    tables = [
        replace(table, config=True)
        if builder == chosen and not table.no_config
        else replace(table, options={}, no_config=table.no_config or other)
        for builder, table in judged
    ]
    return sorted(tables, key=lambda table: not table.config)


def _config(parts: Sequence[TableProfile], group: Group) -> tuple[str, Options, str]:
    builders = {_builder(part.path) for part in parts}
    builder = min(builders)
    if not builder or len(builders) > 1:
        return builder, {}, "`datasets` needs the files to end alike, in .csv, .tsv, .json, .jsonl or .parquet"
    if any("[" in part.path and part.dialect.gzip for part in parts):
        return builder, {}, "`datasets` cannot open a compressed file that has `[` in its name"
    if "all" in group.splits.values():
        return builder, {}, "`datasets` keeps the split name `all` for itself"
    if builder != "csv" and (hard := next(filter(_stops_arrow, parts), None)):
        return builder, {}, hard.unloadable.removesuffix(".").lower() or "a number has more than 64 bits"
    columns = (inner for part in parts if part.format == JSONL for column in part.columns for inner in column.walk())
    if any(column.not_finite for column in columns):
        return builder, {}, "it holds `NaN` or `Infinity`, which `datasets` refuses; write `null` instead"
    options = [_options(part, builder) for part in parts]
    if any(item != options[0] for item in options):
        return builder, {}, "its files differ in separator, encoding or title lines"
    if any(part.undecoded for part in parts):
        return builder, {}, "its encoding is not UTF-8, and `encodings` in policy.yaml does not name it"
    if len({frozenset(_schema(part, builder)) for part in parts}) > 1:
        return builder, {}, "its files differ in their columns or in the columns' types"
    return builder, options[0] | _chunk(parts, builder), ""


def _builder(path: str) -> str:
    return next((name for name, ending in _BUILDERS if re.search(rf"{ending}(\.gz)?$", path)), "")


def _stops_arrow(part: TableProfile) -> bool:
    names = [column.name for column in part.columns]
    shapes = {shape for column in part.columns for inner in column.walk() for shape in inner.shapes}
    return not names or len(set(names)) < len(names) or Shape.HUGE_INTEGER in shapes


def _options(part: TableProfile, builder: str) -> Options:
    dialect, options = part.dialect, Options()
    if builder == "csv":
        # Always stated: otherwise every config takes the separator of the first.
        options["sep"] = dialect.delimiter
        if dialect.title_lines:
            options["skiprows"] = dialect.title_lines
        if part.trailing_delimiter:
            options["index_col"] = False
    if dialect.bom and (builder == "json" or dialect.encoding != "utf-8"):
        options["encoding"] = "utf-8-sig" if dialect.encoding == "utf-8" else dialect.encoding[:6]
    elif dialect.encoding != "utf-8":
        options["encoding"] = dialect.encoding
    return options


def _schema(part: TableProfile, builder: str) -> Iterator[tuple[str, str]]:
    """`datasets` takes the types from the first file, and casts the others to them."""

    def types(column: ColumnProfile, name: str) -> Iterator[tuple[str, str]]:
        plain = values_of(column, part.format) - CONTAINERS
        if builder == "csv":
            yield name, guess(column, part.format) if plain else "float"
        else:
            yield name, data_type(replace(column, items=None, read_as_dates=False), part.format) if plain else ""
        if column.items:
            yield from types(column.items, name + "[]")
        for key, member in column.members.items():
            yield from types(member, f"{name}.{key}")

    for column in part.columns:
        yield from types(column, column.name)


def _chunk(parts: Sequence[TableProfile], builder: str) -> Options:
    """`datasets` takes the types from its first chunk. Where a new shape comes later, the chunk must reach it."""
    needed = 0
    for part in parts:
        last = max(row for column in part.columns for inner in column.walk() for row in (0, *inner.shapes.values()))
        if builder == "csv" and last + part.empty_rows > _CSV_CHUNK_ROWS:
            needed = max(needed, last + part.empty_rows)
        elif part.format == JSONL and part.settled_bytes > _JSON_CHUNK_BYTES:
            needed = max(needed, part.settled_bytes)
    return {"chunksize": needed} if needed else {}
