"""Workers that a command starts before it has work for them. One that is never used ends with its parent."""

import os
import pkgutil
import queue
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from packager.runtime.workers.process import ENVIRONMENT, Process, forked, spawned

_MOST_FORKED = 8
"""Further workers have cores of their own to start on, and small work never needs them."""
_THREAD_ENDS_SECONDS = 0.05

_waiting: "queue.SimpleQueue[Process]" = queue.SimpleQueue()


def new_process() -> Process:
    try:
        return _waiting.get_nowait()
    except queue.Empty:
        return spawned()


@contextmanager
def head_start(jobs: int, load: str, warm_up: str) -> Iterator[None]:
    """Gets workers ready while the block imports the command's modules.

    `warm_up` names a task that makes later ones start sooner, and `load` its slow part, which imports nothing.
    Where it is safe, both run once here and the workers are forked. NumPy's absence tells that the process is our own.
    """
    if sys.platform != "linux" or "numpy" in sys.modules:
        with suppress(OSError):
            _waiting.put(spawned(warm_up=warm_up))
        yield
        return
    os.environ.update(ENVIRONMENT | dict(os.environ))
    with ThreadPoolExecutor(1) as thread:
        thread.submit(pkgutil.resolve_name(load))
        yield
    with suppress(Exception):  # a real task will meet the same fault, and report it
        pkgutil.resolve_name(warm_up)(None)
        for _ in range(min(jobs, _MOST_FORKED) if _is_only_thread() else 0):
            _waiting.put(forked())


def _is_only_thread() -> bool:
    """A lock that another thread holds, even a library's own, would stay locked in a forked copy."""
    deadline = time.monotonic() + _THREAD_ENDS_SECONDS
    while len(os.listdir("/proc/self/task")) > 1:  # noqa: PTH208
        if time.monotonic() > deadline:
            return False
        time.sleep(0.001)
    return True
