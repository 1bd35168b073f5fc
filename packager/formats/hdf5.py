"""HDF5, and the formats built on it. Nothing outside the file is followed."""

from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np

from packager.formats.arrays import Array, in_memory, read_array
from packager.formats.cells import UNNAMED, is_token, named_as
from packager.formats.pieces import Cells, Kind
from packager.formats.source import Output, Source, not_read, unread
from packager.formats.tags import role_of
from packager.formats.text import as_boilerplate, decoded, field, shown
from packager.tables.values import text_of


def read_hdf5(source: Source) -> Output:
    with h5py.File(source.window(), "r") as file:
        pending, seen = [("", file)], {file.id}
        while pending:
            path, item = pending.pop()
            try:
                yield from _attributes(source, path, item)
                if isinstance(item, h5py.Dataset):
                    yield from _dataset(source, path, item)
                elif isinstance(item, h5py.Group):
                    yield from _links(source, path, item)
                    for name, child in _children(source, item):
                        if child.id not in seen:
                            pending.append((f"{path}/{name}".lstrip("/"), child))
                            seen.update([child.id] if isinstance(child, h5py.Group) else [])
            except Exception as error:
                yield unread(error, "Part of this HDF5 file", path)


def _children(source: Source, group: Any) -> Iterator[tuple[str, Any]]:
    source.budget.spend(members=len(group))
    for name in reversed(list(group)):
        if isinstance(group.get(name, getlink=True), h5py.HardLink):
            yield shown(name), group[name]


def _links(source: Source, path: str, group: Any) -> Output:
    yield from as_boilerplate(decoded(source, "\n".join(map(shown, group)), Kind.FIELD, f"names in /{path}"))
    wanted = source.options.columns
    if UNNAMED in wanted and (names := [name for name in map(shown, group) if is_token(name)]):
        yield Cells(named_as(path.replace("/", "."), wanted) or UNNAMED, names, lambda _: f"names in /{path}")
    for name in group:
        link = group.get(name, getlink=True)
        if not isinstance(link, h5py.HardLink):
            target = f"{getattr(link, 'filename', '')}\n{link.path}"
            yield from field(source, "link", target, f"link {path}/{shown(name)}")


def _attributes(source: Source, path: str, item: Any) -> Output:
    for name in item.attrs:
        key = shown(name)
        location = f"attribute {key} of /{path}"
        yield from field(source, "attribute", key, location)
        value = item.attrs[name]
        if column := named_as(key, source.options.columns):
            values = [text_of(leaf) for leaf in np.asarray(value).reshape(-1).tolist()]
            yield Cells(column, values, ([location] * len(values)).__getitem__, name=key)
        if isinstance(value, str | bytes) and not (isinstance(value, bytes) and value.startswith(b"\x80")):
            yield from field(source, key, value, location, role_of(key))
        elif isinstance(value, bytes | np.ndarray | np.generic):
            yield from read_array(source, in_memory(location, np.asarray(value)))


def _dataset(source: Source, path: str, dataset: Any) -> Output:
    if dataset.is_virtual or dataset.external:
        files = [part.file_name for part in dataset.virtual_sources()] if dataset.is_virtual else []
        files += [part[0] for part in dataset.external or ()]
        yield from field(source, "external storage", "\n".join(map(shown, files)), f"storage of /{path}")
        return
    if dataset.shape is None or not dataset.id.get_storage_size():
        return
    settings = dataset.id.get_create_plist()
    for index in range(settings.get_nfilters()):
        if not h5py.h5z.filter_avail(number := settings.get_filter(index)[0]):
            raise not_read(f"A dataset with HDF5 filter {number}", "Save it with gzip, LZF or no compression.")
    source.budget.spend(_written_bytes(dataset))
    kind = dataset.attrs.get("MATLAB_class") if source.head.startswith(b"MATLAB") else None
    is_named_list = dataset.dtype.hasobject and named_as(path.replace("/", "."), source.options.columns)
    if kind == b"char" or (kind == b"uint64" and path.startswith("#refs#")) or (is_named_list and _refers(dataset)):
        from packager.formats.matlab import read_value

        yield from read_value(source, path, path, _matlab_value(dataset))
        return
    # A cell that is itself an array reads as further axes.
    shape = dataset.shape + dataset.dtype.shape
    yield from read_array(source, Array(path, dataset.dtype.base, shape, _taker(dataset), transposed=bool(kind)))


def _refers(dataset: Any) -> bool:
    return h5py.check_ref_dtype(dataset.dtype) is h5py.Reference


def _matlab_value(dataset: Any, *, is_cell: bool = False) -> Any:
    """As scipy gives it for an older MAT file. A cell array, or a field of structs, refers to each of its values."""
    from packager.formats.matlab import unpacked_strings

    if not isinstance(dataset, h5py.Dataset) or dataset.attrs.get("MATLAB_empty") or (is_cell and _refers(dataset)):
        return np.zeros(0)
    values = np.atleast_2d(dataset[()]).T
    if _refers(dataset):
        cells = (_matlab_value(dataset.file[reference], is_cell=True) for reference in values.flat if reference)
        return np.fromiter(cells, object)
    if dataset.attrs.get("MATLAB_class") == b"char":
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le", "replace") for row in values], str)
    return unpacked_strings(values)


def _written_bytes(dataset: Any) -> int:
    """What reading it would expand to. Short floats are mostly weights, of which little is read."""
    return 0 if dataset.dtype.kind == "f" and dataset.dtype.itemsize < 8 else int(dataset.nbytes)


def _taker(dataset: Any) -> Any:
    axes = len(dataset.shape)
    return lambda index: dataset[index] if len(index) <= axes else dataset[index[:axes]][index[axes:]]
