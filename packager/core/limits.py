"""Bounds on what is read. Input past one is an error, never a silent skip."""

from typing import Annotated

from msgspec import Meta

from packager.core.records import Record, about

Count = Annotated[int, Meta(ge=1)]


class Limits(Record, frozen=True):
    archive_depth: Annotated[Count, about("Containers inside containers.")] = 12
    expanded_bytes: Annotated[Count, about("Bytes that one file may expand to, all its members together.")] = 64 * 10**9
    expansion_ratio: Annotated[Count, about("Times its own size that a file may expand to, once past 256 MB.")] = 500
    members: Annotated[Count, about("Members of one file, at all depths together.")] = 1_000_000
    pixels: Annotated[Count, about("Pixels in one picture.")] = 250_000_000
    line_bytes: Annotated[Count, about("Bytes in one row of a table.")] = 256 * 10**6
    json_depth: Annotated[Count, Meta(le=900), about("Levels of nesting in one JSON value.")] = 200
    yaml_depth: Annotated[Count, Meta(le=200), about("Levels of nesting in a registry other than this one.")] = 64
    yaml_values: Annotated[Count, about("Values in a registry other than this one, with aliases written out.")] = (
        500_000
    )
    view_bytes: Annotated[
        int, Meta(ge=0), about("Bytes of tables, all together, that may be written again as views. 0 for none.")
    ] = 10**9
    file_seconds: Annotated[Count, about("Seconds that one file may take, and that many more for each 100 MB.")] = 300
