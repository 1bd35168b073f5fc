"""Worker processes on this machine.

The standard pools cannot say which item crashed a worker, cannot stop one that hangs in native code, and run the
caller's main script again in each worker. A gate that reads strangers' formats needs all three.
"""

import os
import pickle
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any

from packager.runtime.workers.base import Item, Progress, Result, WorkerLost, Workers
from packager.runtime.workers.child import for_each
from packager.runtime.workers.early import new_process
from packager.runtime.workers.process import Process

# Below this, starting a process costs more than it saves.
_BYTES_FOR_A_PROCESS = 4 * 10**6
_ITEM_WORTH_BYTES = 20_000
_PARTS_FOR_A_JOB, _PART_BYTES = 32, 10**6


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def time_limit(seconds: int, size: int) -> float:
    return seconds * (1 + size / 10**8)


def _parts(sizes: Sequence[int], jobs: int) -> Iterator[range]:
    """Where there are many small items, several travel together, since an order costs more than a small file."""
    most, first, size = len(sizes) // (jobs * _PARTS_FOR_A_JOB), 0, 0
    for index, own in enumerate(sizes):
        if index > first and (index - first >= most or size + own > _PART_BYTES):
            yield range(first, index)
            first, size = index, 0
        size += own
    yield range(first, len(sizes))


class ProcessWorkers(Workers):
    def __init__(self, jobs: int, seconds: int, progress: Progress | None = None) -> None:
        super().__init__(jobs, progress)
        self._seconds = seconds
        self._started: list[Process] = []
        self._closed = False
        self._turnstile = threading.Lock()
        # Last in, first out: small work stays with the process that has its libraries loaded.
        self._idle: queue.LifoQueue[Process | None] = queue.LifoQueue()
        for _ in range(jobs):
            self._idle.put(None)

    def _run(
        self, task: Callable[[Item], Result], items: Sequence[Item], sizes: Sequence[int], may_crash: bool
    ) -> Iterator[Result | WorkerLost]:
        worth = (sum(sizes) + len(items) * _ITEM_WORTH_BYTES) // _BYTES_FOR_A_PROCESS
        if not worth and not may_crash:
            yield from map(task, items)
            return
        pickled = pickle.dumps(partial(for_each, task), pickle.HIGHEST_PROTOCOL)

        def run(part: range) -> list[Any]:
            seconds = time_limit(self._seconds, sum(sizes[index] for index in part))
            try:
                results: list[Any] = self._call(pickled, [items[index] for index in part], seconds)
            except WorkerLost as error:
                if self._closed:
                    raise
                # One at a time, so that only the item to blame is lost.
                return [error] if len(part) == 1 else [run(range(index, index + 1))[0] for index in part]
            return results

        threads = ThreadPoolExecutor(min(self.jobs, worth + 1))
        try:
            yield from chain.from_iterable(threads.map(run, _parts(sizes, self.jobs)))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def warm_up(self, task: Callable[[None], object]) -> None:
        def run() -> None:
            with suppress(Exception):  # the real task will meet the same fault, and report it
                self._call(pickle.dumps(task), None, self._seconds)

        for _ in range(min(self.jobs, len(self._started) or 1) if self.jobs > 1 else 0):
            threading.Thread(target=run, daemon=True).start()

    def _call(self, task: bytes, item: object, seconds: float) -> Any:
        # Without it, a step that hands a process back would take it again ahead of a step that waits.
        with self._turnstile:
            process = self._idle.get()
        try:
            if self._closed:
                raise WorkerLost("was stopped")
            if process is None or process.child.poll() is not None:
                process = new_process()
                self._started.append(process)
                if self._closed:
                    process.stop()
            return process.call(task, item, seconds)
        finally:
            self._idle.put(process)

    def close(self) -> None:
        self._closed = True
        for process in self._started:
            process.stop()
