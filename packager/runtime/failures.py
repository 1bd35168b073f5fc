"""Turns what can go wrong around a run into a report, so that callers always get one."""

import errno
from collections.abc import Callable

from packager.findings import UsageError, finding
from packager.report import Report
from packager.runtime.workers import WorkerLost


def reported(run: Callable[[], Report]) -> Report:
    try:
        return run()
    except UsageError as refused:
        return Report(refused.findings, refused=True)
    except WorkerLost as lost:
        return Report((finding("run.worker", "", f"A worker {lost}."),))
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        message = "The disk is full." if full else f"{error.strerror or error}."
        return Report((finding("run.io", str(error.filename or ""), message),))
