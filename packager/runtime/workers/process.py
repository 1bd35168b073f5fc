"""One worker process: how it is started, given an order, and ended."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO, Any

from packager.runtime.workers.base import WorkerLost
from packager.runtime.workers.child import send, serve

_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
ENVIRONMENT = dict.fromkeys(_THREAD_COUNTS, "1")
"""Each worker has one core, so the numeric libraries must not start a thread for every other."""
if sys.platform == "linux":
    # Arrow's own allocator would hand each block back to the system, and fault it in again for the next.
    ENVIRONMENT["ARROW_DEFAULT_MEMORY_POOL"] = "system"
_BOOT = "import sys; sys.path[:] = sys.argv[2:]; from packager.runtime.workers.child import serve; serve(sys.argv[1])"


def spawned(folder: str | None = None, warm_up: str = "") -> "Process":
    child = subprocess.Popen(
        [sys.executable, "-c", _BOOT, warm_up, *(os.path.abspath(entry) for entry in sys.path)],  # noqa: PTH100
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if os.environ.get("PACKAGER_DEBUG") else subprocess.DEVNULL,
        env=ENVIRONMENT | dict(os.environ),
        # Ctrl-C goes to the parent alone, which then ends its workers.
        start_new_session=True,
    )
    return Process(child)


def forked() -> "Process":
    """A copy of this process, which must have no other thread."""
    (orders, to_child), (from_child, answers) = os.pipe(), os.pipe()
    if pid := os.fork():
        os.close(orders)
        os.close(answers)
        return Process(_Fork(pid, os.fdopen(to_child, "wb"), os.fdopen(from_child, "rb")))
    try:
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.dup2(orders, 0)
        os.dup2(answers, 1)
        if not os.environ.get("PACKAGER_DEBUG"):
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        # A sibling's pipe that stayed open here would keep it from noticing the parent's end.
        os.closerange(3, max(map(int, os.listdir("/proc/self/fd"))) + 1)  # noqa: PTH208
        serve("")
    finally:
        os._exit(1)


class _Fork:
    """As much of `subprocess.Popen` as a `Process` uses."""

    def __init__(self, pid: int, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        self.pid, self.stdin, self.stdout = pid, stdin, stdout
        self.returncode: int | None = None
        self._reaping = threading.Lock()

    def poll(self) -> int | None:
        return self._reaped(os.WNOHANG)

    def wait(self) -> int | None:
        return self._reaped(0)

    def kill(self) -> None:
        # Once it is reaped, its number may be another process's.
        with self._reaping, suppress(ProcessLookupError):
            if self.returncode is None:
                os.kill(self.pid, signal.SIGKILL)

    def _reaped(self, options: int) -> int | None:
        with self._reaping:
            try:
                if self.returncode is None and (ended := os.waitpid(self.pid, options))[0]:
                    self.returncode = os.waitstatus_to_exitcode(ended[1])
            except ChildProcessError:  # The caller's caller had the system reap all children.
                self.returncode = 0
            return self.returncode


class Process:
    def __init__(self, child: "subprocess.Popen[bytes] | _Fork") -> None:
        self.child = child
        self.timed_out = False

    def call(self, task: bytes, item: object, seconds: float) -> Any:
        assert self.child.stdin and self.child.stdout
        order = pickle.dumps((task, item), pickle.HIGHEST_PROTOCOL)
        timer = threading.Timer(seconds, self._give_up)
        timer.start()
        try:
            send(self.child.stdin, order)
            succeeded, value = pickle.loads(pickle.load(self.child.stdout))
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.stop()
            crashed = f"crashed (exit status {self.child.returncode})"
            raise WorkerLost(f"gave no answer in {seconds:.0f} seconds" if self.timed_out else crashed) from None
        finally:
            timer.cancel()
        if not succeeded:
            raise value
        return value

    def _give_up(self) -> None:
        self.timed_out = True
        self.child.kill()

    def stop(self) -> None:
        self.child.kill()
        self.child.wait()
        for pipe in filter(None, (self.child.stdin, self.child.stdout)):
            with suppress(OSError):
                pipe.close()
