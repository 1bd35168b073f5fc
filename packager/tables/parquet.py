"""Parquet."""

import io
from collections.abc import Iterator, Sequence
from typing import IO, Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from packager.tables.arrow import BATCH_BYTES, ArrowTable
from packager.tables.base import Span, TableError, spans_from
from packager.tables.columns import shown

_BATCH_ROWS = 1 << 17
_PROBE_ROWS = 64
_CODECS = {"UNCOMPRESSED": "none", "GZIP": "gzip", "BROTLI": "brotli", "ZSTD": "zstd", "LZ4": "lz4", "LZ4_RAW": "lz4"}


def encrypted_columns(file: Any, stream: IO[bytes]) -> list[str]:
    """Of a file whose footer is plain. To ask pyarrow for the metadata of one would end the process."""
    stream.seek(-8, io.SEEK_END)
    # Such a footer is followed by its signature.
    if int.from_bytes(stream.read(4), "little") == file.metadata.serialized_size:
        return []
    found = []
    for name in file.schema_arrow.names:
        try:
            next(file.iter_batches(1, columns=[name], use_threads=False), None)
        except OSError as fault:
            if "decrypt" not in str(fault).lower():
                raise
            found.append(name)
    return found


def about_encrypted(columns: Sequence[str]) -> str:
    return f"The Parquet file has encrypted columns: {', '.join(f'`{shown(name)}`' for name in columns)}."


class ParquetTable(ArrowTable):
    """A span is a range of row groups."""

    def open(self, stream: BinaryIO) -> Any:
        self._file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        if encrypted := encrypted_columns(self._file, stream):
            raise TableError(about_encrypted(encrypted), remedy="Write the table again without encryption.")
        self._groups = [self._file.metadata.row_group(index) for index in range(self._file.num_row_groups)]
        self.unpacked_bytes = sum(group.total_byte_size for group in self._groups)
        return self._file.schema_arrow

    def spans(self, size: int) -> list[Span]:
        starts, filled = [0], 0
        for index, group in enumerate(self._groups):
            if filled >= size:
                starts.append(index)
                filled = 0
            filled += group.total_byte_size
        return spans_from(starts)

    def batches(self, names: list[str] | None, span: Span) -> Iterator[Any]:
        for index in range(len(self._groups))[span.start : span.end]:
            rows = max(1, min(_BATCH_ROWS, BATCH_BYTES // self._row_bytes(index, names)))
            yield from self._file.iter_batches(rows, [index], names, use_threads=names is None)

    def _row_bytes(self, index: int, names: list[str] | None) -> int:
        """The stored size can be far too low: a prompt that every row repeats is stored once."""
        group = self._groups[index]
        sizes = [1, group.total_byte_size // max(group.num_rows, 1)]
        # Even a few rows of a dictionary column bring its whole dictionary, which says nothing of a row's size.
        encoded = {field.name for field in self.schema if pa.types.is_dictionary(field.type)}
        plain = [name for name in dict.fromkeys(self.columns if names is None else names) if name not in encoded]
        if plain and group.num_rows > 16 * _PROBE_ROWS:
            probe = next(self._file.iter_batches(_PROBE_ROWS, [index], plain, use_threads=False), None)
            sizes.append(probe.nbytes // _PROBE_ROWS if probe is not None else 0)
        return int(max(sizes))

    def batch_writer(self, stream: BinaryIO, schema: Any) -> Any:
        codec = self._groups[0].column(0).compression if self._groups else ""
        return pq.ParquetWriter(stream, schema, compression=_CODECS.get(codec, "snappy"))
