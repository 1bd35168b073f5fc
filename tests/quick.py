"""The pytest plugin behind `make quick`. It picks by rule and by measured time, so no test needs a mark."""

import subprocess
import sys
import time
from collections import defaultdict

import pytest

BUDGET_SECONDS = 55
"""For all processes together. Two cores then need under a minute, with their imports."""
LAST_START_SECONDS = 45
"""Holds the run near a minute while some times are not known."""

_KEY = "quick/seconds"
_measured = defaultdict(float)
_started = time.monotonic()


def pytest_collection_modifyitems(config, items):
    """The first case of each test but property tests, less the slowest of the last run, as far as the budget needs."""
    first = {}
    for item in items:
        if not item.get_closest_marker("hypothesis"):
            first.setdefault((item.path, item.originalname), item)
    seconds, spent, kept = config.cache.get(_KEY, {}), 0, set()
    for item in sorted(first.values(), key=lambda item: seconds.get(item.nodeid, 0)):
        if (spent := spent + seconds.get(item.nodeid, 0)) <= BUDGET_SECONDS:
            kept.add(item)
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    # Those that failed or have not run yet come first.
    items[:] = sorted((item for item in items if item in kept), key=lambda item: bool(seconds.get(item.nodeid)))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if time.monotonic() - _started > LAST_START_SECONDS:
        item.user_properties.append(("late", True))
        pytest.skip("the minute is up")


def pytest_runtest_logreport(report):
    if ("late", True) in map(tuple, report.user_properties):
        return
    # A test that failed must run next time, however slow it is.
    _measured[report.nodeid] = 0 if report.failed else _measured[report.nodeid] + report.duration


def pytest_sessionfinish(session):
    if not hasattr(session.config, "workerinput"):
        session.config.cache.set(_KEY, session.config.cache.get(_KEY, {}) | dict(_measured))


@pytest.fixture(scope="session", autouse=True)
def no_other_python():
    """A new interpreter, such as a worker, imports everything again. That is where most of the suite's time goes."""
    start = subprocess.Popen.__init__

    def start_or_skip(self, args, *others, **options):
        if args[0] == sys.executable:
            pytest.skip("starts another Python")
        start(self, args, *others, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess.Popen, "__init__", start_or_skip)
        yield
