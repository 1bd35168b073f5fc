"""Progress on standard error: a bar on a terminal, an occasional line in a log, and nothing for quick work."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from packager.core.wording import sized
from packager.runtime.workers import Progress

_QUIET_SECONDS = 1.0
_LOG_SECONDS = 10.0
_BAR = 24


class _Display:
    def __init__(self) -> None:
        self.step = ("", 0, 0)
        self.started = time.monotonic()
        self.over = threading.Event()

    def update(self, label: str, done: int, total: int) -> None:
        self.step = (label, done, total)

    def draw(self) -> None:
        terminal = sys.stderr.isatty()
        line = ""
        pause = _QUIET_SECONDS if terminal else _LOG_SECONDS
        while not self.over.wait(pause):
            label, done, total = self.step
            if not label or done == total:
                self._erase(line)
                line = ""
                continue
            filled = _BAR * done // max(total, 1)
            bar = f" [{'#' * filled:<{_BAR}}]" if terminal else ":"
            text = f"{label}{bar} {sized(done)} of {sized(total)}, {time.monotonic() - self.started:.0f} s"
            line = text.ljust(len(line)) if terminal else ""
            sys.stderr.write(f"\r{line}" if terminal else f"{text}\n")
            sys.stderr.flush()
            pause = 0.2 if terminal else _LOG_SECONDS
        self._erase(line)

    def _erase(self, line: str) -> None:
        if line:
            sys.stderr.write(f"\r{' ' * len(line)}\r")
            sys.stderr.flush()


@contextmanager
def show_progress() -> Iterator[Progress]:
    display = _Display()
    drawing = threading.Thread(target=display.draw, daemon=True)
    drawing.start()
    try:
        yield display.update
    finally:
        display.over.set()
        drawing.join()
