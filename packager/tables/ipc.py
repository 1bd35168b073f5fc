"""Arrow's own formats: the stream that `datasets` saves, the file, and Feather."""

import json
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa

from packager.tables.arrow import ArrowTable, narrowed
from packager.tables.arrow_types import has_dictionary, types_in, used_entries
from packager.tables.base import Span, refusal

_FRAMES = {b"\x04\x22\x4d\x18": "lz4", b"\x28\xb5\x2f\xfd": "zstd"}
# Filtering leaves the values of these where they were, and Arrow would write them all.
_SHARING = (pa.types.is_list_view, pa.types.is_large_list_view, pa.types.is_union, pa.types.is_run_end_encoded)


class IpcTable(ArrowTable):
    def open(self, stream: BinaryIO) -> Any:
        self._head = stream.read(1 << 20)
        self._is_stream = not self._head.startswith((b"ARROW1", b"FEA1"))
        return self._opened()[0]

    def _opened(self) -> tuple[Any, Iterator[Any]]:
        self._stream.seek(0)
        if self._is_stream:
            reader = pa.ipc.open_stream(self._stream)
            return reader.schema, reader
        if self._head.startswith(b"FEA1"):
            import pyarrow.feather

            table = pyarrow.feather.read_table(self._stream)
            return table.schema, table.to_batches()
        file = pa.ipc.open_file(self._stream)
        return file.schema, map(file.get_batch, range(file.num_record_batches))

    def batches(self, names: list[str] | None, span: Span) -> Iterator[Any]:
        for batch in self._opened()[1]:
            batch.validate(full=True)  # buffers are taken as the file states them
            yield batch if names is None else batch.select([n for n, name in enumerate(self.columns) if name in names])
        if self._is_stream and self._stream.read(1):
            raise ValueError("bytes follow the end of its stream")

    def batch_writer(self, stream: BinaryIO, schema: Any) -> Any:
        for field in schema:
            if any(test(kind) for kind in types_in(field.type) for test in _SHARING):
                message = f"The column `{field.name}` is of the type {field.type}, whose rows share their storage."
                raise refusal(message, "Cast the column to a plain type, or remove it with a column rule.")
        if self._is_stream:
            return pa.ipc.new_stream(stream, schema)
        # pyarrow does not tell the codec, and a wrong guess changes only the size.
        codec = next((name for magic, name in _FRAMES.items() if magic in self._head), None)
        return pa.ipc.new_file(stream, schema, options=pa.ipc.IpcWriteOptions(compression=codec))

    def written_batches(self, marks: BinaryIO, wanted: Sequence[str]) -> Iterator[Any]:
        """All batches of a file have the same dictionaries, so their used entries are gathered first."""
        if self._is_stream or not has_dictionary(pa.struct(self.schema)):
            yield from super().written_batches(marks, wanted)
            return
        used: dict[int, Any] = {}

        def so_far(array: Any) -> Any:
            earlier = [used[number]] if (number := next(numbers)) in used else []
            used[number] = pa.concat_arrays([*earlier, used_entries(array)]).unique().sort()
            return used[number]

        for is_last_round in (False, True):
            marks.seek(0)
            for batch in self.kept_batches(marks):
                numbers = count()
                batch = narrowed(batch, wanted, so_far)
                yield from [batch] if is_last_round else ()


def set_features(file: Path, features: Any) -> None:
    """Gives a stream the notes of `datasets` on its columns."""
    fresh = file.with_name(f".{file.name}.new")
    with file.open("rb") as old:
        batches = pa.ipc.open_stream(old)
        notes = (batches.schema.metadata or {}) | {b"huggingface": json.dumps({"info": {"features": features}})}
        with fresh.open("wb") as new, pa.ipc.new_stream(new, batches.schema.with_metadata(notes)) as writer:
            for batch in batches:
                writer.write_batch(batch)
    fresh.chmod(0o644)
    fresh.replace(file)
