"""A table's cells in the encoding that the policy declares for it, which is how the row filter reads them."""

from contextlib import suppress
from dataclasses import replace

from packager import tables
from packager.core.patterns import matches
from packager.formats.pieces import Cells
from packager.formats.registry import reader_function
from packager.formats.source import Nested, Output, Read, Source


def with_declared_cells(own: Read, source: Source) -> Output:
    """The declaration may be wrong, so the stored bytes are still searched, and read for any column that it hides."""
    options, found = source.options, set[str]()
    # A zipped bundle may lie in a folder of its own.
    paths = (source.name, source.name.partition("/")[2])
    encoding = next((name for path in paths for pattern, name in options.encodings if matches(pattern, path)), None)

    def cells(decoded: Source) -> Output:
        decoded.cover()
        for piece in reader_function(decoded.reader)(decoded):
            if isinstance(piece, Cells):
                found.add(piece.column)
                yield piece

    if options.columns and encoding and (named := tables.table_format(source.name)) and named.is_text:
        table = tables.Source(source.window, named, encoding, options.limits)
        with suppress(tables.TableError):
            if not table.dialect.bom and table.dialect.encoding != "utf-8" and all(table.chunks()):
                yield Nested(table.chunks(), hint=f"table{named.endings[0]}", read=cells)
        source.options = replace(options, columns=options.columns - found)
    yield from own(source)
