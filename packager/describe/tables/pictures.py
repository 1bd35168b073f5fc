"""A folder of pictures with a table that names them, in the form that `datasets` calls an image folder."""

import posixpath
import re
from collections.abc import Container, Mapping, Sequence

from packager.profile import TableProfile
from packager.profile.sections import TableFile, open_rows

NAME = "file_name"
_TABLE = re.compile(r"(^|/)metadata\.(csv|jsonl|parquet)$")
_PICTURE = re.compile(r"\.(png|jpe?g|tiff?|bmp|gif|webp)$", re.IGNORECASE)


def picture_columns(table: TableProfile) -> list[str]:
    names = [column.name for column in table.columns] if _TABLE.search(table.path) else []
    return [name for name in names if name == NAME or name.endswith(f"_{NAME}")]


def pictures_named(item: TableFile, columns: list[str], shipped: Container[str]) -> tuple[list[str], str]:
    """Their paths, or else why `datasets` could not show them, as a clause."""
    folder, found = posixpath.dirname(item.path), []
    with open_rows(item) as table:
        for number, row in table.rows():
            for name in (row.get(column) for column in columns):
                path = posixpath.normpath(posixpath.join(folder, str(name).replace("\\", "/")))
                if path not in shipped or not _PICTURE.search(path):
                    return [], f"row {number:,} names no picture that ships"
                found.append(path)
    return sorted(set(found)), ""


def names_each_once(items: Sequence[TableFile], pictures: Mapping[str, Sequence[str]]) -> bool:
    """Whether `file_name` spells each picture's path from its table's folder, and no name serves two folders."""
    seen: set[str] = set()
    for item in items:
        with open_rows(item) as table:
            names = {str(row.get(NAME)) for _, row in table.rows()}
        paths = {posixpath.join(posixpath.dirname(item.path), name) for name in names}
        if paths != set(pictures[item.path]) or not seen.isdisjoint(names):
            return False
        seen |= names
    return True
