"""Reads and rewrites tables as people save them, in blocks of bounded size."""

from collections.abc import Callable, Container
from contextlib import AbstractContextManager, closing
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from packager.tables.base import WHOLE, Block, Dialect, Outline, Row, Span, Table, TableError, unfilterable
from packager.tables.registry import LoadedBy, TableFormat, ruled_format, table_format
from packager.tables.streams import Source

__all__ = [
    "WHOLE",
    "Block",
    "Dialect",
    "LoadedBy",
    "Outline",
    "Row",
    "Source",
    "Span",
    "Table",
    "TableError",
    "TableFormat",
    "copy_rows",
    "open_table",
    "outline_json",
    "ruled_format",
    "table_format",
]


def source_of(file: Path, named: str | TableFormat, **options: Any) -> Source:
    """`named` is the file's name in the project, or else its format. `options` are the other fields of `Source`."""
    if (found := ruled_format(named) if isinstance(named, str) else named) is None:
        raise unfilterable()
    return Source(lambda: file.open("rb"), found, **options)


def open_source(source: Source) -> AbstractContextManager[Table]:
    """Opening and reading raise `TableError`."""
    return closing(resolve_name(source.format.reader)(source))


def open_table(file: Path, named: str | TableFormat, **options: Any) -> AbstractContextManager[Table]:
    return open_source(source_of(file, named, **options))


def outline_json(file: Path, named: str | TableFormat, **options: Any) -> dict[str, Outline]:
    """Where a JSON file has rows, by the path under `records` that reaches them. Raises `TableError`."""
    from packager.tables.jsondocument import outlines_of

    return outlines_of(source_of(file, named, **options))


def copy_rows(
    file: Path,
    named: str | TableFormat,
    target: Path,
    keep: Callable[[int, Row], bool] | Container[int],
    *,
    last: int | None = None,
    **options: Any,
) -> int:
    """Write the rows that `keep` accepts, in the table's own dialect, and count them. None after `last` is kept.

    `keep` is a test of a row's number and cells, or the numbers themselves.
    """
    kept, first, piece = 0, 1, target.with_name(target.name + ".piece")
    try:
        with open_table(file, named, **options) as table:
            with table.piece_writer(piece, ()) as write:
                for block in table.blocks(None if callable(keep) else ()):
                    numbers = range(first, first + block.count)[: None if last is None else max(0, last - first + 1)]
                    rows = block.rows() if numbers and callable(keep) else ()
                    chosen = map(keep, numbers, rows) if callable(keep) else map(keep.__contains__, numbers)
                    write(block, marks := bytes(map(bool, chosen)).ljust(block.count, b"\0"))
                    first, kept = first + block.count, kept + sum(marks)
                    if last is not None and first > last and table.ends_with_any_row:
                        break
            table.assemble([piece], target, ())
    finally:
        piece.unlink(missing_ok=True)
    return kept
