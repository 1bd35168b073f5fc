"""Reads a table once for all that want its rows, and a large one on all workers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from typing import Generic, NamedTuple, Protocol, TypeVar

from packager.runtime.workers import Workers
from packager.tables.base import WHOLE, Block, Span, Table, TableError

SPAN_BYTES = 16 << 20


class Consumer(ABC):
    columns: Sequence[str] | None = ()
    """Those that it will ask a block for; None for whole rows."""

    @abstractmethod
    def take(self, block: Block, first: int) -> None:
        """`first` is the number of the block's first row, from 1 at the start of the span."""


def scan_table(table: Table, consumers: Sequence[Consumer], span: Span = WHOLE) -> int:
    """Shows each block to the consumers in their order, and gives the number of rows."""
    wanted = [consumer.columns for consumer in consumers]
    columns = None if None in wanted else [name for names in wanted for name in names or ()]
    rows = 0
    for block in table.blocks(columns, span):
        for consumer in consumers:
            consumer.take(block, rows + 1)
        rows += block.count
    return rows


class Sized(Protocol):
    @property
    def size(self) -> int: ...


Item = TypeVar("Item", bound=Sized)
Part = TypeVar("Part")
Fault = TableError | OSError


class _Job(NamedTuple, Generic[Item]):
    number: int
    item: Item
    span: Span
    size: int


class TableScan(ABC, Generic[Item, Part]):
    """One step's reading of many tables. Where one is cut depends on that table alone, and not on the workers."""

    @abstractmethod
    def open(self, item: Item) -> AbstractContextManager[Table]: ...

    @abstractmethod
    def read(self, item: Item, table: Table, span: Span) -> Part:
        """Runs on a worker."""

    def is_divisible(self, table: Table) -> bool:
        return True

    def run(
        self, items: Sequence[Item], workers: Workers, label: str, *, may_lose: bool = False
    ) -> list[list[Part] | Fault]:
        """For each table its spans' parts, in order. With `may_lose`, a worker's crash is a fault of the table."""
        spans = {number: self._spans(item) for number, item in enumerate(items)}
        results: dict[int, list[Part] | Fault] = {}
        while spans:
            jobs = [_Job(n, items[n], span, items[n].size // len(own)) for n, own in spans.items() for span in own]
            jobs.sort(key=lambda job: -job.size)
            results |= {number: [] for number in spans}
            parts = workers.map(self, jobs, label=label, size=lambda job: job.size, lost=_lost if may_lose else None)
            for job, part in zip(jobs, parts, strict=True):
                if isinstance(so_far := results[job.number], list):
                    results[job.number] = part if isinstance(part, Fault) else [*so_far, part]
            # A fault in a span may come from a cut inside a quoted cell, and its line counts from the cut.
            spans = {n: [WHOLE] for n, own in spans.items() if len(own) > 1 and isinstance(results[n], Fault)}
        return list(results.values())

    def _spans(self, item: Item) -> list[Span]:
        if item.size >= SPAN_BYTES:
            with suppress(TableError, OSError), self.open(item) as table:
                return table.spans(SPAN_BYTES) if self.is_divisible(table) else [WHOLE]
        return [WHOLE]

    def __call__(self, job: _Job[Item]) -> Part | Fault:
        try:
            with self.open(job.item) as table:
                return self.read(job.item, table, job.span)
        except (TableError, OSError) as fault:
            return fault


def _lost(job: object, cause: str) -> TableError:
    return TableError(f"The process that read it {cause}.", rule="coverage.crashed")
