"""LMDB and TFRecord: stores of records, whose values `records.py` takes apart."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from packager.formats.binary import carved_pictures, read_unknown
from packager.formats.records import Named, protobuf_fields, read_records
from packager.formats.source import HEAD_BYTES, Output, Source, as_file
from packager.formats.text import shown

_DATABASE_ENTRY_BYTES = 48
_MOST_DATABASES = 1024
_RECORD_HEADER_BYTES, _CHECKSUM_BYTES = 12, 4


def read_lmdb(source: Source) -> Output:
    """The source is never locked or written beside."""
    import lmdb

    starts: set[int] = set()

    def records(store: Any, name: bytes | None) -> Iterator[tuple[str, list[Named]]]:
        table, inner = shown(name) if name else "", []
        with store.begin(db=store.open_db(name, create=False)) as reading:
            for key, value in reading.cursor():
                source.budget.spend(len(key) + len(value))
                starts.add(hash(value[:HEAD_BYTES]))
                if not name and len(value) == _DATABASE_ENTRY_BYTES and _is_database(store, key):
                    inner.append(key)
                    value = b""
                place = (
                    f"{table} key {shown(key[:80]) if key.isascii() and shown(key).isprintable() else key[:16].hex()}"
                )
                yield place.strip(), [("key", key), (table or "value", value)]
        for key in inner:
            yield from records(store, key)

    with (
        as_file(source) as file,
        lmdb.open(str(file), subdir=False, readonly=True, lock=False, create=False, max_dbs=_MOST_DATABASES) as store,
    ):
        # The pages are mapped into memory, where one that is missing would end the process.
        source.require((store.info()["last_pgno"] + 1) * store.stat()["psize"])
        yield from read_records(source, records(store, None))
    # Free pages keep the pictures of deleted records.
    yield from carved_pictures(
        source, lambda start, end: hash(source.at(start, min(end - start, HEAD_BYTES))) not in starts
    )


def _is_database(store: Any, key: bytes) -> bool:
    import lmdb

    try:
        store.open_db(key, create=False)
    except (lmdb.IncompatibleError, lmdb.NotFoundError):
        return False
    return True


def read_tfrecord(source: Source) -> Output:
    if b"brain.Event:" in source.head[:80]:
        source.reader = "bytes"  # a TensorBoard log, whose text and pictures are stored as they are
        return read_unknown(source)
    return read_records(source, _examples(source))


def _examples(source: Source) -> Iterator[tuple[str, list[Named]]]:
    position = number = 0
    while position < source.size:
        length = int.from_bytes(source.exactly(position, 8), "little")
        data = source.exactly(position + _RECORD_HEADER_BYTES, length)
        source.require(position := position + _RECORD_HEADER_BYTES + length + _CHECKSUM_BYTES)
        try:
            values = list(_features(data))
        except ValueError:
            values = [("value", data)]
        yield f"record {(number := number + 1)}", values


def _parts(data: int | bytes, *numbers: int) -> Iterator[tuple[int, bytes]]:
    """The fields of a message that may have only these, and only nested ones."""
    for number, value in protobuf_fields(data) if isinstance(data, bytes) else [(0, 0)]:
        if number not in numbers or not isinstance(value, bytes):
            raise ValueError("it is no example")
        yield number, value


def _features(example: bytes) -> Iterator[Named]:
    """Of TensorFlow's `Example`, and of its `SequenceExample`, whose second field has a list for each name."""
    for part, features in _parts(example, 1, 2):
        for _, entry in _parts(features, 1):
            pair = dict(_parts(entry, 1, 2))
            name, held = shown(pair.get(1, b"")), pair.get(2, b"")
            for feature in [held] if part == 1 else (item for _, item in _parts(held, 1)):
                for kind, values in _parts(feature, 1, 2, 3):
                    for _, value in _parts(values, 1):
                        yield (
                            name,
                            value if kind == 1 else np.frombuffer(value, "<f4") if kind == 2 else _varints(value),
                        )


def _varints(data: bytes) -> Any:
    codes = np.frombuffer(data, np.uint8)
    starts = np.flatnonzero(np.concatenate([[True], codes[:-1] < 0x80]))[: len(codes)]
    shifts = 7 * (np.arange(len(codes)) - np.repeat(starts, np.diff(starts, append=len(codes))))
    return np.add.reduceat((codes & 0x7F).astype(np.int64) << shifts, starts) if data else np.zeros(0, np.int64)
