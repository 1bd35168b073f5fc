"""One chunk of a Zarr array, of version 2 or 3."""

import json
import math
import re
import tempfile
import warnings
from collections.abc import Iterator
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import zarr
from zarr.buffer.cpu import Buffer
from zarr.storage import MemoryStore

from packager.formats.arrays import Array, in_memory, values_in
from packager.formats.neighbours import Chunk
from packager.formats.pixels import FEWEST_PIXELS, is_picture_shaped, is_stacked_last, picture_axes, pictures_in
from packager.formats.source import MEMORY_BYTES, WHOLE_BYTES, Output, Source, not_read

# Only these are let run. Another may unpickle, or be installed on one machine alone.
_CODECS = frozenset(
    """adler32 astype bitround blosc bytes bz2 categorize crc32 crc32c delta fixedscaleoffset fletcher32 gzip
    jenkins_lookup3 lz4 lzma packbits quantize sharding_indexed shuffle transpose vlen-bytes vlen-utf8 zlib
    zstd""".split()  # noqa: SIM905
)
_AROUND_NAME = re.compile(r"^.*\.zarr/|^.*/(?=[^/]*\.zarr$)|\.zarr$|/(?:categories|values)$")
_REMEDY = "Save the array as Zarr with its default codecs, or as HDF5 or Parquet."

Index = tuple[int, ...]


def _codecs(about: dict[str, Any]) -> Iterator[str]:
    listed = (about.get(key) or () for key in ("filters", "codecs", "index_codecs"))
    for codec in (about.get("compressor"), *(codec for codecs in listed for codec in codecs)):
        if isinstance(codec, dict):
            yield from (str(codec[key]).removeprefix("numcodecs.") for key in ("id", "name") if key in codec)
            yield from _codecs(codec.get("configuration") or {})
        elif codec is not None:
            yield str(codec)


class _Chunks:
    """An array, as seen from one of its chunks."""

    def __init__(self, source: Source, chunk: Chunk) -> None:
        self.source, self.chunk, about = source, chunk, json.loads(chunk.description)
        if unknown := sorted(set(_codecs(about)) - _CODECS):
            raise not_read(f"A Zarr array with the codec `{unknown[0][:40]}`", _REMEDY)
        self.shape: Index = tuple(about["shape"])
        self.sides: Index = tuple(about.get("chunks", ()) or _grid_sides(about))
        self.own: Index = tuple(map(int, re.findall("[0-9]+", chunk.key)))[: len(self.shape)]
        if len(self.own) != len(self.shape):
            raise ValueError("its name does not fit the array's shape")
        # As an array of one chunk, it also shows what lies past the edge of an array that was made smaller.
        self._alone = json.dumps(about | {"shape": self.sides, "attributes": {}}).encode()
        folder = source.name.removesuffix(chunk.key).rstrip("/")
        self.name = _AROUND_NAME.sub("", folder) or "array"
        self.values, self.fill = self._decoded(source.exactly(0, source.size))

    def _key(self, index: Index) -> str:
        numbers = iter(index)
        return re.sub("[0-9]+", lambda _: str(next(numbers, 0)), self.chunk.key)

    def _decoded(self, data: bytes) -> tuple[Any, Any]:
        files = {self.chunk.described_by: self._alone, self._key(()): data}
        store = MemoryStore({key: Buffer.from_bytes(file) for key, file in files.items()}, read_only=True)
        with warnings.catch_warnings(action="ignore"):
            try:
                array = zarr.open_array(store, mode="r")
            except (ValueError, TypeError, KeyError):
                raise not_read("A Zarr array of this type or layout", _REMEDY) from None
            if array.metadata.encode_chunk_key((0,) * array.ndim) not in files:
                raise ValueError("its name does not fit the array's description")
            self.source.budget.spend(size := math.prod(self.sides) * array.dtype.itemsize)
            if size > WHOLE_BYTES:
                raise MemoryError
            values = np.asarray(array[...])
        return values.astype(object) if values.dtype.kind == "T" else values, array.fill_value

    def _inside(self, index: Index) -> tuple[slice, ...]:
        """The part of a chunk that the array reaches."""
        return tuple(
            slice(max(0, end - at * side)) for at, side, end in zip(index, self.sides, self.shape, strict=True)
        )

    def _array(self, values: Any, index: Index) -> Array:
        origin = [at * side for at, side in zip(index, self.sides, strict=False)]
        array = in_memory(self.name, values)
        array.locate = lambda at: f"{self.name}{[sum(pair) for pair in zip(at, origin, strict=False)] or ''}"
        return array

    def own_values(self) -> Array:
        inside = self.values[(*self._inside(self.own), ...)]
        blank = np.zeros((), self.values.dtype) if self.fill is None else self.fill
        has_more = np.count_nonzero(self.values != blank) > np.count_nonzero(inside != blank)
        return self._array(self.values if has_more else inside, self.own)

    @cached_property
    def _leading(self) -> int:
        """How many axes count pictures. Along the others, chunks cut each picture into tiles."""
        leading = 0 if is_stacked_last(self.shape) else picture_axes(self.shape)
        return len(self.shape) - 1 if leading is None else leading

    def _tiles(self) -> Iterator[tuple[Index, bytes | None]]:
        """The chunks that are stored, of those that share pictures with this one. Its own comes without its bytes."""
        counts = [-(-end // side) for end, side in zip(self.shape, self.sides, strict=True)]
        for rest in np.ndindex(*counts[self._leading :]):
            if (index := (*self.own[: self._leading], *rest)) == self.own:
                yield index, None
            elif (data := self.source.beside(self.chunk.folder + self._key(index))) is not None:
                yield index, data

    def pictures(self) -> Output:
        if not (is_picture_shaped(self.shape) or (self.shape and self.shape[-1] >= FEWEST_PIXELS)):
            return
        leading, inside = self._leading, self.values[self._inside(self.own)]
        shape = (*inside.shape[:leading], *self.shape[leading:])
        is_slide = math.prod(sorted(shape[leading:])[-2:]) > self.source.options.limits.pixels
        if inside.shape == shape or not inside.size or is_slide or len(shape) == 1:
            yield from pictures_in(self.source, self._array(inside if inside.size else self.values, self.own))
        elif next(self._tiles())[0] == self.own:
            whole = cache(partial(self._joined, shape))
            array = self._array(np.broadcast_to(inside.flat[0], shape), self.own[:leading])
            array.take = lambda index: whole()[index]
            yield from pictures_in(self.source, array)

    def _joined(self, shape: Index) -> Any:
        dtype, leading = self.values.dtype, self._leading
        if math.prod(shape) * dtype.itemsize <= MEMORY_BYTES:
            whole: Any = np.zeros(shape, dtype)
        else:
            with tempfile.TemporaryFile() as file:
                whole = np.memmap(file, dtype, "w+", shape=shape)
        for index, data in self._tiles():
            self.source.budget.size += len(data or b"")
            tile = (self.values if data is None else self._decoded(data)[0])[self._inside(index)]
            spans = [slice(at * side, (at + 1) * side) for at, side in zip(index, self.sides, strict=True)]
            whole[(..., *spans[leading:])] = tile
        return whole


def _grid_sides(about: dict[str, Any]) -> Any:
    grid = about.get("chunk_grid", {"configuration": {"chunk_shape": ()}})
    if "chunk_shape" not in grid.get("configuration", ()):
        raise not_read("A Zarr array with chunks of unequal size", _REMEDY)
    return grid["configuration"]["chunk_shape"]


def read_chunk(source: Source) -> Output:
    assert source.chunk
    chunks = _Chunks(source, source.chunk)
    if chunks.values.dtype.kind in "uifb":
        yield from chunks.pictures()
    yield from values_in(source, chunks.own_values(), of_pictures=is_picture_shaped(chunks.shape))
