"""Workers on a Dask cluster that shares this machine's file system."""

import logging
import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from packager.findings import usage_error
from packager.runtime.workers.base import Item, Progress, Result, WorkerLost, Workers
from packager.runtime.workers.pool import time_limit
from packager.runtime.workers.process import Process, spawned
from packager.version import __version__

_CONNECT_SECONDS = 15
_NO_WORKER_SECONDS = 60
_AHEAD = 4
"""Items handed out for each thread before their results are taken."""

_local = threading.local()


class ClusterWorkers(Workers):
    def __init__(self, address: str, seconds: int, progress: Progress | None = None) -> None:
        try:
            from distributed import Client
        except ImportError:
            remedy = "Install it with `pip install '.[dask]'` in the project's checkout."
            raise usage_error("usage.option", "", "`--scheduler` needs the `dask` extra.", remedy=remedy) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            remedy = "Give the address that `dask scheduler` printed, such as tcp://127.0.0.1:8786."
            raise usage_error("usage.option", "", f"No Dask scheduler answers: {error}.", remedy=remedy) from None
        self._seconds = seconds
        try:
            self._require_a_worker()
        except WorkerLost:
            self.close()
            raise
        super().__init__(max(1, sum(self._client.nthreads().values())), progress)

    def _run(
        self, task: Callable[[Item], Result], items: Sequence[Item], sizes: Sequence[int], may_crash: bool
    ) -> Iterator[Result | WorkerLost]:
        # A task that returns its argument, and not `scatter`, so that it is made again if its worker dies.
        shared = self._client.submit(bytes, pickle.dumps(task, pickle.HIGHEST_PROTOCOL), pure=False)
        running: deque[Any] = deque()
        try:
            for item, size in zip(items, sizes, strict=True):
                order = pickle.dumps((__version__, os.getcwd(), item, time_limit(self._seconds, size)))  # noqa: PTH109
                running.append(self._client.submit(_carry_out, shared, order, pure=False))
                if len(running) >= _AHEAD * self.jobs:
                    yield self._result(running.popleft())
            while running:
                yield self._result(running.popleft())
        finally:
            self._client.cancel(list(running))

    def _result(self, future: Any) -> Any:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        while True:
            try:
                return future.result(timeout=_NO_WORKER_SECONDS)
            except TimeoutError:
                self._require_a_worker()
            except FutureCancelledError:
                raise WorkerLost("was cut off with its scheduler") from None
            except KilledWorker:
                return WorkerLost("took its Dask worker down, several times")
            except WorkerLost as error:
                return error

    def _require_a_worker(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_NO_WORKER_SECONDS)
        except TimeoutError:
            raise WorkerLost(f"was awaited for {_NO_WORKER_SECONDS} seconds, and the cluster has none") from None

    def close(self) -> None:
        self._client.close()


def _carry_out(task: bytes, order: bytes) -> object:
    """Each of a Dask worker's threads keeps a process, so a reader's crash or hang is contained as it is locally."""
    version, folder, item, seconds = pickle.loads(order)
    if version != __version__:
        message = f"A Dask worker has packager {__version__}, and this machine has {version}."
        raise usage_error("usage.option", "", message, remedy="Install the same version on every worker.")
    process: Process | None = getattr(_local, "process", None)
    if process is None or process.child.poll() is not None or _local.folder != folder:
        if process:
            process.stop()
        process = _local.process = spawned(folder)
        _local.folder = folder
    return process.call(task, item, seconds)
