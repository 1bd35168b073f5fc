import errno
import faulthandler
import itertools
import os
import time

import pytest

from packager.runtime.workers import WorkerLost
from packager.runtime.workers.pool import ProcessWorkers


def behave(item):
    if item == "crash":
        faulthandler._sigsegv()
    if item == "hang":
        sum(itertools.count())  # holds the interpreter, as native code may
    if item == "full":
        raise OSError(errno.ENOSPC, "No space left on device")
    if item == "read":
        return os.read(0, 1)
    print("noise on standard output")
    time.sleep(0.05)
    return item, os.getpid()


def run(workers, items, **options):
    return list(workers.map(behave, items, label="", size=lambda _: 5_000_000, **options))


def test_results_come_in_order_from_several_processes():
    seen = []
    with ProcessWorkers(2, 60, lambda label, done, total: seen.append(done / total)) as workers:
        results = run(workers, range(8))
    assert [item for item, _ in results] == list(range(8))
    assert len({pid for _, pid in results} - {os.getpid()}) == 2
    assert (seen[0], seen[-1]) == (0, 1)


@pytest.mark.parametrize(("fault", "seconds", "cause"), [("crash", 60, "crashed"), ("hang", 5, "no answer")])
def test_a_native_fault_costs_only_its_own_item(fault, seconds, cause):
    with ProcessWorkers(1, seconds) as workers:
        results = run(workers, ["before", fault, "after"], lost=lambda item, why: (item, why))
    assert [item for item, _ in results] == ["before", fault, "after"]
    assert cause in results[1][1]


def crash_at(item):
    return faulthandler._sigsegv() if item == 77 else item


def test_a_fault_among_small_items_that_travel_together_costs_only_its_own():
    with ProcessWorkers(2, 60) as workers:
        results = list(workers.map(crash_at, range(500), label="", size=lambda _: 10, lost=lambda item, why: "lost"))
        assert (results, workers.losses) == ([*range(77), "lost", *range(78, 500)], 1)


def test_a_lost_worker_without_a_stand_in_ends_the_run():
    with ProcessWorkers(1, 60) as workers, pytest.raises(WorkerLost):
        run(workers, ["crash"])


def test_an_exception_reaches_the_caller():
    with ProcessWorkers(1, 60) as workers, pytest.raises(OSError) as raised:
        run(workers, ["full"])
    assert raised.value.errno == errno.ENOSPC


def test_a_library_that_touches_standard_input_neither_waits_nor_takes_an_order():
    with ProcessWorkers(1, 60) as workers:
        assert run(workers, ["read", "read"]) == [b"", b""]
