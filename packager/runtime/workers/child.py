"""A worker process: pickled orders on standard input, pickled answers on standard output."""

import ctypes
import gc
import os
import pickle
import pkgutil
import queue
import sys
import threading
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from typing import IO, Any, NoReturn

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # as in malloc.h


def send(stream: IO[bytes], message: bytes) -> None:
    """Pickled once more, so that a message that cannot be loaded leaves the stream at the next one."""
    pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
    stream.flush()


def for_each(task: Callable[[Any], object], items: Iterable[object]) -> list[object]:
    return [task(item) for item in items]


def serve(warm_up: str) -> NoReturn:
    """`warm_up` names a task to run before any order, as `module:function`."""
    answers = os.fdopen(os.dup(1), "wb")
    # Libraries print, and that must not land among the answers.
    os.dup2(2, 1)
    # On Windows, loading a library such as NumPy hangs while a thread waits on descriptor 0 (numpy issue 24290).
    inbox = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    orders: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(inbox, orders), daemon=True).start()
    # A block of rows is many thousands of containers with no cycle, which the default setting would walk over and over.
    gc.set_threshold(20_000)
    # glibc would hand each block's arrays back to the system, and fault them in again for the next block.
    _tell_allocator("mallopt", _MMAP_THRESHOLD, 16 << 20)
    _tell_allocator("mallopt", _TRIM_THRESHOLD, 48 << 20)
    if warm_up:
        with suppress(Exception):  # a real task will meet the same fault, and report it
            pkgutil.resolve_name(warm_up)(None)
    # Steps that run side by side take turns here, and each keeps what it has compiled.
    loaded = lru_cache(maxsize=4)(_new_task)
    while True:
        try:
            task, item = pickle.loads(orders.get())
            answer = pickle.dumps((True, loaded(task)(item)), pickle.HIGHEST_PROTOCOL)
        except Exception as error:
            loaded.cache_clear()
            answer = _failure(error)
        send(answers, answer)


def _new_task(pickled: bytes) -> Any:
    """The allocators keep what earlier steps freed, and a step that works in other sizes would come on top of that."""
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    _tell_allocator("malloc_trim", 0)
    return pickle.loads(pickled)


def _tell_allocator(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)


def _listen(inbox: IO[bytes], orders: "queue.SimpleQueue[bytes]") -> None:
    """Ends the process with its parent, even in the middle of a task."""
    try:
        while True:
            orders.put(pickle.load(inbox))
    finally:
        os._exit(0)


def _failure(error: Exception) -> bytes:
    error.add_note("".join(traceback.format_exception(error)))
    try:
        answer = pickle.dumps((False, error))
        pickle.loads(answer)
    except Exception:
        return pickle.dumps((False, RuntimeError(f"{type(error).__name__}: {error}")))
    return answer
