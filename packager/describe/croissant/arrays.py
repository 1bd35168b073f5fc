"""Describes NumPy and HDF5 files. No loader reads them, so the record set lists their arrays and not their values."""

from collections.abc import Iterator, Mapping, Sequence

from packager.describe.croissant.records import text_field
from packager.describe.globs import Globs
from packager.describe.ids import Ids
from packager.describe.rai import Node
from packager.profile.arrays import MOST_ARRAYS, Array

_MOST_SINGLE_FILES = 50
_MOST_ROWS = 1000
_MOST_IN_WORDS = 20
_FIELDS = {
    "file": "The file, or a pattern of like files.",
    "name": "The array's name in the file; empty where the file is one array.",
    "shape": "Its lengths; -1 where they differ between like files.",
    "type": "The type of its values, as NumPy names it.",
}


def in_words(arrays: Sequence[Array]) -> str:
    told = [f"{one.name} ({one.type}, {_shape(one.shape)})".lstrip() for one in arrays[:_MOST_IN_WORDS]]
    more = ", and more" if arrays[_MOST_IN_WORDS:] else ""
    return f"Holds the array{'s' * (len(told) > 1)} {', '.join(told)}{more}." if told else ""


def array_record_sets(arrays: Mapping[str, Sequence[Array]], globs: Globs, ids: Ids) -> Iterator[Node]:
    alike: dict[object, list[str]] = {}
    for path, own in arrays.items():
        likeness = path.rpartition(".")[2], *((one.name, one.type, len(one.shape)) for one in own)
        alike.setdefault(likeness if len(arrays) > _MOST_SINGLE_FILES else path, []).append(path)
    rows = []
    for paths in alike.values():
        patterns = globs.exactly(paths) if paths[1:] else paths
        for index, one in enumerate(arrays[paths[0]][:MOST_ARRAYS]):
            lengths = zip(*(arrays[path][index].shape for path in paths), strict=True)
            shape = _shape([own[0] if len(set(own)) == 1 else -1 for own in lengths])
            rows += [(pattern, one.name, shape, one.type) for pattern in patterns]
    if rows:
        name = ids.new("arrays")
        fields = [text_field(ids.new(field, name), field, about) for field, about in _FIELDS.items()]
        is_cut = rows[_MOST_ROWS:] or any(own[MOST_ARRAYS:] for own in arrays.values())
        yield {
            "@type": "cr:RecordSet",
            "@id": name,
            "name": name,
            "description": f"{'The first' if is_cut else 'All'} arrays of the NumPy and HDF5 files.",
            "field": fields,
            "data": [{f["@id"]: cell for f, cell in zip(fields, row, strict=True)} for row in rows[:_MOST_ROWS]],
        }


def _shape(lengths: Sequence[int]) -> str:
    return " x ".join(map(str, lengths)) or "scalar"
