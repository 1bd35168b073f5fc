"""Traces one large JSON Lines file on all workers, and joins the fingerprints as if one had taken them."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from packager.detect.restricted.store import TYPES
from packager.plan.types import PlannedFile
from packager.stage.row_filter import CompiledRules
from packager.tables import Span, TableError, table_format
from packager.tables.registry import JSON, JSONL
from packager.withheld.fingerprints import FingerprintWriter
from packager.withheld.reading import FileReader, TraceResult
from packager.withheld.rows import RowReader, encodes_files
from packager.workers import Workers

SPAN_BYTES = 32 << 20
_LABEL = "Tracing withheld data"


@dataclass(frozen=True)
class _Traced:
    shard: Path
    result: TraceResult
    rows: int


def trace_in_spans(rules: CompiledRules, entry: PlannedFile, work: Path, workers: Workers) -> TraceResult | None:
    """None for any other file, and after any fault, which a reading in one piece then reports."""
    if entry.assets or entry.size < 2 * SPAN_BYTES or table_format(entry.path) not in (JSONL, JSON):
        return None
    find, trace = partial(_spans, rules), partial(_trace, rules, entry, work)
    [spans] = workers.map(find, [entry], label=_LABEL, size=lambda _: entry.size, lost=lambda *_: [])
    parts = list(workers.map(trace, spans, label=_LABEL, size=lambda _: SPAN_BYTES, lost=lambda *_: None))
    sound = [part for part in parts if part]
    return _joined(sound) if sound and len(sound) == len(parts) else None


def _spans(rules: CompiledRules, entry: PlannedFile) -> list[Span]:
    """A file in a cell is named after its row, whose number a span does not know."""
    with suppress(TableError, OSError), rules.open(entry) as table:
        if table.format == JSONL and not encodes_files(entry, rules.project.policy.limits):
            return table.spans(SPAN_BYTES)
    return []


def _trace(rules: CompiledRules, entry: PlannedFile, work: Path, span: Span) -> _Traced | None:
    shard = Path(tempfile.mkdtemp(dir=work)) / "shard"
    writer, result = FingerprintWriter(shard, rules.project.assets), TraceResult(shard)
    file_reader = partial(FileReader, rules.project, writer=writer, result=result)
    try:
        rows = RowReader(rules, writer, result, file_reader).ruled(entry, span)
    except (TableError, OSError):
        return None
    writer.close()
    return _Traced(shard, result, rows)


def _joined(parts: list[_Traced]) -> TraceResult:
    first, rows = parts[0], parts[0].rows
    for part in parts[1:]:
        for file in sorted(part.shard.iterdir()):
            with (first.shard / file.name).open("ab") as joined, file.open("rb") as stream:
                if file.name in ("identifiers", "texts"):
                    entries = np.fromfile(stream, TYPES[file.name])
                    entries["row"] += rows
                    joined.write(entries.tobytes())
                else:
                    shutil.copyfileobj(stream, joined, 1 << 20)
            file.unlink()
        rows += part.rows
        for path, asset in part.result.filtered.items():
            first.result.filtered[path] = min(asset, first.result.filtered.get(path, asset))
        first.result.columns |= part.result.columns
        first.result.matched_rows |= part.result.matched_rows
        first.result.matched_columns |= part.result.matched_columns
    return first.result
