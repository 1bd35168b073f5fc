"""Workers that are started before there is work, each case in a fresh Python as a command is."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

OPENING = """
import json, os, sys, threading, time
from packager.runtime.workers.early import head_start
from packager.runtime.workers.pool import ProcessWorkers
from tests.workers import early_tasks as tasks

def run(workers, items):
    return list(workers.map(tasks.behave, items, label="", size=lambda _: 5_000_000, lost=lambda item, why: why))
"""


def told(program):
    done = subprocess.run(
        [sys.executable, "-c", OPENING + program], cwd=Path(__file__).parents[2], capture_output=True, timeout=100
    )
    assert not done.stderr
    return json.loads(done.stdout)


def test_a_forked_worker_has_what_was_loaded_and_a_fault_costs_only_its_own_item():
    first, crashed, second, hung, third = told("""
with head_start(2, "tests.workers.early_tasks:load", "builtins:repr"):
    pass
with ProcessWorkers(1, 3) as workers:
    print(json.dumps(run(workers, ["tell", "crash", "tell", "hang", "tell"])))
""")
    assert (first, second, third) == (["loaded"], ["loaded"], [])
    assert crashed == "crashed (exit status -11)"
    assert "no answer" in hung


def test_nothing_is_forked_beside_another_thread():
    assert told("""
with head_start(2, "tests.workers.early_tasks:load", "builtins:repr"):
    threading.Thread(target=time.sleep, args=[100], daemon=True).start()
with ProcessWorkers(1, 60) as workers:
    print(json.dumps(run(workers, ["tell"])))
""") == [[]]


def test_forked_workers_end_with_a_parent_that_is_killed():
    workers = told("""
from packager.runtime.workers.early import new_process
with head_start(3, "tests.workers.early_tasks:load", "builtins:repr"):
    pass
processes = [new_process() for _ in range(3)]
print(json.dumps([process.child.pid for process in processes]), flush=True)
os.kill(os.getpid(), 9)
""")
    deadline = time.monotonic() + 60
    while any(map(is_running, workers)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(is_running, workers))


def is_running(pid):
    """An orphan stays listed until somebody reaps it, which in a container nobody may do."""
    try:
        return os.readlink(f"/proc/{pid}/exe") != ""  # noqa: PTH115
    except OSError:
        return False
