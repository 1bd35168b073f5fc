"""The name, shape and type of each array in NumPy and HDF5 files, from their headers alone."""

import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from packager.runtime.workers import Workers

MOST_ARRAYS = 100
_NUMPY = (".npy", ".npz")
_HDF5 = (".h5", ".hdf5", ".hdf", ".he5", ".h5ad")
_FILES_A_JOB = 500


class Array(NamedTuple):
    name: str
    """Empty for the one array of a `.npy` file."""
    shape: tuple[int, ...]
    type: str


def arrays_of(root: Path, paths: Sequence[str], workers: Workers) -> dict[str, list[Array]]:
    """At most one more than `MOST_ARRAYS` of each file. One that cannot be read has none; the gate says why."""
    own = [path for path in paths if path.lower().endswith((*_NUMPY, *_HDF5))]
    jobs = [[root / path for path in own[start : start + _FILES_A_JOB]] for start in range(0, len(own), _FILES_A_JOB)]
    done = workers.map(_read, jobs, label="Listing arrays", size=len, lost=_lost)
    return {path: found for path, found in zip(own, (one for job in done for one in job), strict=True) if found}


def _lost(files: Sequence[Path], cause: str) -> list[list[Array]]:
    return [[] for _ in files]


def _read(files: Sequence[Path]) -> list[list[Array]]:
    found = []
    for file in files:
        try:
            found.append(list(islice(_numpy(file) if file.suffix.lower() in _NUMPY else _hdf5(file), MOST_ARRAYS + 1)))
        except Exception:  # Damage shows as any kind of error in these libraries.
            found.append([])
    return found


def _numpy(file: Path) -> Iterator[Array]:
    if file.suffix.lower() == ".npy":
        with file.open("rb") as stream:
            yield _header("", stream)
        return
    with zipfile.ZipFile(file) as archive:
        for name in (name for name in archive.namelist() if name.endswith(".npy")):
            with archive.open(name) as member:
                yield _header(name.removesuffix(".npy"), member)


def _header(name: str, stream: IO[bytes]) -> Array:
    from numpy.lib import format as npy

    read = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read(stream)
    return Array(name, shape, _type(dtype))


def _hdf5(file: Path) -> Iterator[Array]:
    import h5py

    found: list[Array] = []

    def note(name: str | bytes, item: Any) -> bool | None:
        if isinstance(item, h5py.Dataset) and item.shape is not None and isinstance(name, str):
            found.append(
                Array(name, item.shape, "string" if h5py.check_string_dtype(item.dtype) else _type(item.dtype))
            )
        return len(found) > MOST_ARRAYS or None

    with h5py.File(file, "r") as opened:
        opened.visititems(note)  # It follows no link to another file.
    return iter(found)


def _type(dtype: Any) -> str:
    if dtype.names:
        return f"record of {', '.join(f'{name} {_type(dtype[name])}' for name in dtype.names)}"
    return {"U": "string", "S": "bytes"}.get(dtype.kind) or str(dtype.base.name)
