"""The interface of all workers, and the kind that stays in this process."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Self, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[str, int, int], None]
"""Takes a step's label, the bytes done and the bytes in all."""


class WorkerLost(Exception):
    """A worker crashed or hung on work that has no stand-in result."""


class Workers:
    def __init__(self, jobs: int = 1, progress: Progress | None = None) -> None:
        self.jobs = jobs
        self.progress = progress or (lambda label, done, total: None)
        self.losses = 0
        """How many results so far are stand-ins for a worker that crashed or hung."""
        self._shown: int | None = None
        """While two steps run, the thread whose progress is shown."""

    def map(
        self,
        task: Callable[[Item], Result],
        items: Sequence[Item],
        *,
        label: str,
        size: Callable[[Item], int],
        lost: Callable[[Item, str], Result] | None = None,
    ) -> Iterator[Result]:
        """Each item's result, in the items' order.

        `task`, the items and the results must pickle. `task` is sent to each worker once, so an object with
        `__call__` can keep what it compiles. `size` gives an item's bytes, for progress and for its time limit.
        If an item crashes or hangs its worker, `lost(item, cause)` stands in for its result; without `lost`
        the run ends in `WorkerLost`.
        """
        if not items:
            return
        sizes = [size(item) for item in items]
        done, total = 0, sum(sizes)
        self._show(label, done, total)
        for item, weight, result in zip(items, sizes, self._run(task, items, sizes, lost is not None), strict=True):
            if isinstance(result, WorkerLost):
                if lost is None:
                    raise result
                self.losses += 1
                result = lost(item, str(result))
            done += weight
            self._show(label, done, total)
            yield result

    @contextmanager
    def in_background(self, step: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
        """Runs a step beside the block, on the same workers. What is yielded waits for the step and gives its result.

        Leaving the block without that result ends the workers, since that is the only way to stop the step.
        """
        if self.jobs == 1:
            yield step
            return

        def result() -> Result:
            self._shown = None
            return running.result()

        self._shown = threading.get_ident()
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(step)
            try:
                yield result
            finally:
                self._shown = None
                if not running.done():
                    self.close()

    def warm_up(self, task: Callable[[None], object]) -> None:
        """Gives the running workers, or else the first, a task whose only effect is that later ones start sooner."""

    def _show(self, label: str, done: int, total: int) -> None:
        if self._shown in (None, threading.get_ident()):
            self.progress(label, done, total)

    def _run(
        self, task: Callable[[Item], Result], items: Sequence[Item], sizes: Sequence[int], may_crash: bool
    ) -> Iterator[Result | WorkerLost]:
        return map(task, items)

    def close(self) -> None:
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
