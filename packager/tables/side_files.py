"""Files that lie beside a table and belong to it."""

import json
from pathlib import Path
from typing import Any

from packager.tables.registry import SQLITE, ruled_format

INFO, STATE, SPLITS = "dataset_info.json", "state.json", "dataset_dict.json"
_MOST_NOTE_BYTES = 1 << 24
# For each file, the keys that `datasets` always writes, and those that it may.
_KEYS = {
    INFO: (
        "citation description homepage license",
        "features splits builder_name dataset_name config_name version supervised_keys task_templates post_processed "
        "download_checksums download_size post_processing_size dataset_size size_in_bytes",
    ),
    STATE: (
        "_data_files _fingerprint",
        "_split _format_columns _format_kwargs _format_type _output_all_columns _indexes _indices_data_files",
    ),
    SPLITS: ("splits", ""),
}


def datasets_note(file: Path | str, path: str) -> dict[str, Any] | None:
    """The content of a file in which `datasets` describes its Arrow files. It holds no row."""
    if (keys := _KEYS.get(path.rpartition("/")[2])) is None:
        return None
    try:
        with Path(file).open("rb") as stream:
            note = json.loads(stream.read(_MOST_NOTE_BYTES))
    except (OSError, ValueError, RecursionError):
        return None
    always, others = (set(names.split()) for names in keys)
    return note if isinstance(note, dict) and always <= note.keys() <= always | others else None


def database_of(path: str) -> str | None:
    """The database whose journal, write-ahead log or shared memory this is."""
    database, _, ending = path.rpartition("-")
    return database if ending in ("journal", "wal", "shm") and ruled_format(database) is SQLITE else None


def is_unsettled(journal: Path | str) -> bool:
    """Whether the database's own file may lack a committed change, or hold half of one."""
    with Path(journal).open("rb") as stream:
        head = stream.read(33)
    is_log = head.startswith((b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83")) and len(head) > 32
    return is_log or head.startswith(b"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7")
