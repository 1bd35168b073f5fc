"""HDF5, and the formats built on it. Nothing outside the file is followed."""

from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np

from packager.formats.arrays import Array, in_memory, read_array
from packager.formats.cells import UNNAMED, is_token, named_as
from packager.formats.pieces import Cells, Kind
from packager.formats.source import Output, Source, Unreadable, unread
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
            raise Unreadable("coverage.unsupported", f"A dataset uses HDF5 filter {number}, which is not read.")
    source.budget.spend(_written_bytes(dataset))
    if dataset.attrs.get("MATLAB_class") == b"char":
        text = np.asarray(dataset[()]).T.astype("<u2").tobytes().decode("utf-16-le", "replace")
        yield from decoded(source, text, Kind.ROWS, path)
        return
    # A cell that is itself an array reads as further axes.
    yield from read_array(source, Array(path, dataset.dtype.base, dataset.shape + dataset.dtype.shape, _taker(dataset)))


def _written_bytes(dataset: Any) -> int:
    """What reading it would expand to. A dataset of floats is read only where it is shaped like a picture."""
    return 0 if dataset.dtype.kind == "f" and dataset.dtype.itemsize < 8 else int(dataset.nbytes)


def _taker(dataset: Any) -> Any:
    axes = len(dataset.shape)
    return lambda index: dataset[index] if len(index) <= axes else dataset[index[:axes]][index[axes:]]
