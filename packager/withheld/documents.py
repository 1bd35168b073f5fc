"""The columns of withheld files that hold tables without being one, such as a keyed JSON file or a pickle."""

from collections.abc import Iterable, Iterator

from packager import formats
from packager.formats.cells import EVERY, ID_LIKE, words_of
from packager.formats.pieces import Cells, File, Kind, Piece, ReadOptions, Text
from packager.plan.types import PlannedFile
from packager.registry.project import Project
from packager.tables.base import KEY

_WITH_TABLES = frozenset({
    "json", "jsonl", "csv", "parquet", "arrow", "pickle", "ooxml", "odf", "ole", "sqlite", "numpy", "hdf5", "mat", "r",
    "stata", "spss", "sas", "html",
})  # fmt: skip
"""Readers."""
_LEGENDS = frozenset({"categories", "classes", "licenses", "labelmap", "id2label", "features"})
_MOST_COLUMNS = 500


def is_legend(table: str) -> bool:
    """COCO's `categories` and the like, which an open file of the same make has too."""
    return "".join(words_of(table.rpartition(".")[2])) in _LEGENDS


def noting_tables(pieces: Iterable[Piece], found: list[str]) -> Iterator[Piece]:
    """Adds the paths of the files and members that may hold tables to `found`."""
    for piece in pieces:
        if (isinstance(piece, File) and piece.reader in _WITH_TABLES and not piece.boilerplate) or (
            isinstance(piece, Text) and piece.kind is Kind.PROSE and not piece.lead and _may_be_rows(piece)
        ):
            found.append(piece.path)
        yield piece


def _may_be_rows(text: Text) -> bool:
    """Spares a folder of reports a second reading."""
    lines = text.data[:4096].splitlines()[:4]
    counts = ({line.count(mark) for line in lines} for mark in b",;\t|")
    return text.path.endswith((".yaml", ".yml", ".xml")) or (
        len(lines) > 2 and any(len(n) == 1 and 0 not in n for n in counts)
    )


def columns_in(project: Project, entry: PlannedFile) -> list[str]:
    options = ReadOptions(project.policy.limits, frozenset({EVERY, ID_LIKE}), digests=False)
    names: dict[str, None] = {}
    with entry.source.open("rb") as stream:
        for piece in formats.read(stream, entry.path, options):
            if isinstance(piece, Cells) and len(piece.values) > 1 and not is_legend(piece.table):
                names[piece.name if piece.name and not piece.name.isdigit() else KEY] = None
    return list(names)[:_MOST_COLUMNS]
