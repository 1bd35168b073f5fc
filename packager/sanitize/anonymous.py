"""`anonymize`, on a text file, a notebook or a Parquet table."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from packager.anonymize.content import Content
from packager.core.marks import marked_encoding
from packager.formats.pieces import Kind
from packager.sanitize.changes import hunks
from packager.sanitize.job import WHOLE_BYTES, Job, Stream, Unrepairable, size_of, whole
from packager.sanitize.notebook import parsed_notebook, written_like
from packager.sanitize.registry import HEAD_BYTES

ANONYMIZED = "replaced what identifies the authors"
_BLOCK_BYTES = 8 << 20
_CELL = Content(Kind.PROSE, is_data=False)
_MARKDOWN_CELL = Content(Kind.PROSE, is_data=False, is_document=True)
_TABLE_CELL = Content(Kind.ROWS, is_data=True)
_ENCODED = re.compile(r"image/(?!svg)|application/pdf|audio/|video/")


def anonymize_text(source: Stream, target: Stream, job: Job) -> None:
    assert job.anonymizer
    head = source.read(HEAD_BYTES)
    encoding = marked_encoding(head) or "utf-8"
    narrow = head if encoding == "utf-8" else head.decode(encoding, "ignore").encode()
    content = job.anonymizer.content(job.name, narrow, size_of(source))
    if content.is_data and not job.anonymizer.is_asked(job.names):
        return
    source.seek(0)
    for block in _blocks(source) if encoding == "utf-8" else [whole(source).decode(encoding).encode()]:
        new = job.anonymizer.text(block, job.path, content)
        target.write(new if encoding == "utf-8" else new.decode().encode(encoding))
        if new != block:
            job.note(ANONYMIZED)


def _blocks(source: Stream) -> Iterator[bytes]:
    while block := source.read(_BLOCK_BYTES):
        block += source.readline(WHOLE_BYTES)
        if b"\0" in block:
            raise Unrepairable
        yield block


def anonymize_notebook(source: Stream, target: Stream, job: Job) -> None:
    """Cell by cell, as the gate reads it: in the file, a cell's lines are strings of their own."""
    text = whole(source).decode("utf-8-sig")
    notebook = parsed_notebook(text)
    changed = _rewritten(notebook, _rewriter(job), _CELL)
    if changed != notebook:
        target.write(written_like(text, changed))
        job.note(ANONYMIZED)


def _rewriter(job: Job) -> Callable[[str, Content], str]:
    anonymizer = job.anonymizer
    assert anonymizer

    def rewrite(text: str, content: Content) -> str:
        return anonymizer.text(text.encode(errors="surrogatepass"), job.path, content).decode(errors="surrogatepass")

    return rewrite


def _rewritten(value: Any, rewrite: Callable[[str, Content], str], content: Content, key: str = "") -> Any:
    if _ENCODED.match(key):
        return value
    if isinstance(value, str):
        return rewrite(value, content) if len(value) > 2 else value
    if isinstance(value, dict):
        content = _MARKDOWN_CELL if value.get("cell_type") == "markdown" else content
        return {name: _rewritten(item, rewrite, content, name) for name, item in value.items()}
    if not isinstance(value, list | tuple):
        return value
    is_lines = content.kind is Kind.PROSE and (
        key in ("source", "text", "input") or key.startswith(("text/", "image/"))
    )
    if is_lines and all(isinstance(line, str) for line in value):
        old = "".join(value)
        return value if (new := rewrite(old, content)) == old else re.findall(r"[^\n]*\n|[^\n]+", new)
    return type(value)(_rewritten(item, rewrite, content) for item in value)


def anonymize_parquet(source: Stream, target: Stream, job: Job) -> None:
    """Written anew from its values, so that no dictionary page or statistic keeps an old one."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    assert job.anonymizer
    if not job.anonymizer.is_asked(job.names):
        return
    table, rewrite = pq.ParquetFile(source), _rewriter(job)
    changes: list[tuple[str, str]] = []

    def noted(text: str, content: Content) -> str:
        if (new := rewrite(text, content)) != text:
            changes.append((text, new))
        return new

    with pq.ParquetWriter(pa.PythonFile(_KeptOpen(target), mode="w"), table.schema_arrow) as writer:
        for batch in table.iter_batches(8192):
            for index, column in enumerate(batch.columns):
                if "string" in str(column.type):
                    values = _rewritten(column.to_pylist(), noted, _TABLE_CELL)
                    batch = batch.set_column(index, batch.schema.field(index), pa.array(values, column.type))
            writer.write_batch(batch)
    if changes:
        lines = ((json.dumps(old, ensure_ascii=False), json.dumps(new, ensure_ascii=False)) for old, new in changes)
        job.note(ANONYMIZED, hunks((0, [old], 0, [new]) for old, new in dict.fromkeys(lines)))


class _KeptOpen:
    """Arrow closes what it writes to."""

    closed = False

    def __init__(self, stream: Stream) -> None:
        self.write, self.tell, self.flush = stream.write, stream.tell, stream.flush

    def close(self) -> None:
        pass
