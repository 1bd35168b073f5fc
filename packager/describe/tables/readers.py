"""Whether the Hugging Face `datasets` library loads a table's own files, and with which options.

It takes the types from the first rows of the first file, and casts the rest to them. Only what is sure to survive
that is left to it; any other table is read from its views.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from packager.describe.tables.kinds import is_mixed, kinds_of
from packager.profile import ColumnProfile, TableProfile
from packager.profile.shapes import MISSING, STRINGS, Shape
from packager.profile.traps import guess, values_of
from packager.tables.columns import shown
from packager.tables.registry import JSON, JSONL, WEBDATASET, table_format

Options = dict[str, str | int | bool]

PARQUET = "parquet"
# `datasets` picks its reader by the ending.
_READERS = {"csv": "csv", "tsv": "csv", "json": "json", "jsonl": "json", "ndjson": "json", PARQUET: PARQUET}
_RIVALS = frozenset({*_READERS, "txt", "xml", "arrow", "tar", "zip", "h5", "png", "jpg", "pdf", "wav", "conll"})
_CSV_CHUNK_ROWS = 10_000
_JSON_CHUNK_BYTES = 10 << 20
_AGENT_TRACES = ({"type", "message"}, {"type", "payload"}, {"type", "cwd"}, {"system_prompt", "messages"})


@dataclass(frozen=True)
class Reading:
    reader: str = ""
    options: Options = field(default_factory=dict)
    obstacle: str = ""
    """Where there is no reader: why not, as a clause."""
    path: str = ""
    """The file that has the obstacle."""


def reading_of(parts: Sequence[TableProfile], *, as_shards: bool = False) -> Reading:
    """With `as_shards`, WebDataset shards are left to its own reader for them."""
    first = parts[0]
    if as_shards and all(_is_plain_shard(part) and _schema(part) == _schema(first) for part in parts):
        return Reading("webdataset")
    reader = _reader(first)
    for part in parts:
        if obstacle := next(_obstacles(part), ""):
            return Reading(obstacle=obstacle, path=part.path)
        if (part.format, _ending(part)) != (first.format, _ending(first)):
            return Reading(obstacle=f"its format is not that of `{first.path}`", path=part.path)
        if part is not first and _schema(part) != _schema(first):
            return Reading(obstacle=f"its columns or their types are not those of `{first.path}`", path=part.path)
    # The separator is always stated: otherwise every config takes that of the first.
    options: Options = {"sep": first.dialect.delimiter} if reader == "csv" else {}
    if reader == "json" and any(marks <= {column.name for column in first.columns} for marks in _AGENT_TRACES):
        options["parse_agent_traces"] = False
    return Reading(reader, options | _chunk(parts))


def is_misnamed(part: TableProfile) -> bool:
    return part.format == JSON and table_format(part.path) == JSONL


def _is_plain_shard(part: TableProfile) -> bool:
    """The types are taken from the first five samples."""
    is_even = not any(
        Shape.ABSENT in node.shapes
        or len(kinds_of(node, spelt=False)) != 1
        or (node.first(node.shapes.keys() - MISSING) or 0) > 5
        for node in part.nodes()
    )
    return part.format == WEBDATASET and part.path.endswith(".tar") and is_even


def _reader(part: TableProfile) -> str:
    return _READERS.get(_ending(part), "")


def _ending(part: TableProfile) -> str:
    """`datasets` counts every ending in a name, so `x.json.csv` has none that is sure."""
    *inner, last = part.path.rpartition("/")[2].removesuffix(".gz" * part.dialect.gzip).split(".")[1:] or [""]
    is_sure = _RIVALS.isdisjoint(map(str.lower, inner)) and part.path.endswith(".gz") == part.dialect.gzip
    return last if is_sure else ""


def _obstacles(part: TableProfile) -> Iterator[str]:
    if part.unloadable:
        yield part.unloadable[:1].lower() + part.unloadable[1:].removesuffix(".")
    if is_misnamed(part):
        yield "it is a JSON array, and is named as JSON Lines"
    if not _reader(part):
        yield "its name does not have just one ending, such as .csv, .jsonl.gz or .parquet, that fits it"
    if "[" in part.path and part.dialect.compression:
        yield "it is compressed, and has `[` in its name"
    if part.arrow_schema:
        from packager.describe.tables.arrow import foreign_columns

        yield from (f"`{shown(name)}` has the type {kind}" for name, kind in foreign_columns(part))
        return
    if part.repeated_key:
        yield f"row {part.repeated_key:,} has a key twice"
    if part.empty_rows:
        yield "it has rows of nothing but delimiters"
    if part.dialect.encoding != "utf-8" or (part.dialect.bom and not part.is_spelt):
        yield "it is not plain UTF-8"
    for column in part.columns:
        yield from (f"`{shown(column.name)}` {cause}" for node in column.walk() for cause in _causes(node, part))


def _causes(node: ColumnProfile, part: TableProfile) -> Iterator[str]:
    if Shape.HUGE_INTEGER in node.shapes or Shape.HUGE_DIGITS in node.shapes or (node.high and node.high[0] >= 2**63):
        yield "holds a number of 64 bits or more"
    if part.is_spelt:
        # pandas guesses anew in each stretch, and then mixes numbers with text.
        guesses = {guess(stretch, part.format) for stretch in node.stretches} - {"kept"}
        if guesses and guess(node, part.format) == "kept":
            yield "changes its type"
        return
    if is_mixed(kinds_of(node, spelt=False)):
        yield "changes its type"
    if node.not_finite:
        yield "holds `NaN` or `Infinity`"
    if node.others or (node.items and Shape.NULL in node.items.shapes):
        yield "holds objects of too many keys" if node.others else "holds lists with gaps"
    if Shape.OBJECT in node.shapes and part.blank_lines and _is_ragged(node):
        yield "holds objects of different keys, and the file has blank lines"


def _is_ragged(node: ColumnProfile) -> bool:
    return not node.members or any(Shape.ABSENT in member.shapes for member in node.members.values())


def _schema(part: TableProfile) -> object:
    def types(node: ColumnProfile) -> object:
        if part.is_spelt:
            return guess(node, part.format) if values_of(node, part.format) else "float"
        # Arrow reads text as times where all of it is.
        times = node.shapes.keys() & STRINGS <= {Shape.DAY, Shape.MOMENT}
        inner = {key: types(member) for key, member in node.members.items()}
        kind = max(kinds_of(node, spelt=False), default=None)
        return kind, times, node.items and types(node.items), inner, _is_ragged(node)

    if part.arrow_schema:
        from packager.describe.tables.arrow import schema_of

        return {member.name: member.type for member in schema_of(part)}
    return {column.name: types(column) for column in part.columns}


def _chunk(parts: Sequence[TableProfile]) -> Options:
    """Where a new shape comes after the first chunk, the chunk must reach it."""
    needed = 0
    for part in parts:
        last = max(row for node in part.nodes() for row in (0, *node.shapes.values()))
        if part.is_spelt and last > _CSV_CHUNK_ROWS:
            needed = max(needed, last)
        elif part.format == JSONL and part.settled_bytes > _JSON_CHUNK_BYTES:
            needed = max(needed, part.settled_bytes)
    return {"chunksize": needed} if needed else {}
