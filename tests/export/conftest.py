from functools import cache

import pytest

from packager.runtime import matcher
from packager.runtime.options import Options
from packager.runtime.workers import Workers


@pytest.fixture(scope="module", autouse=True)
def _in_this_process():
    """These tests run the gate a hundred times. Starting a worker and compiling its patterns would be most of each."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Options, "workers", lambda *_: Workers())
        for name in matcher.ENGINES:
            patch.setitem(matcher.ENGINES, name, lambda patterns, name=name: _compiled(name, tuple(patterns)))
        yield


_ENGINES = dict(matcher.ENGINES)


@cache
def _compiled(engine, patterns):
    return _ENGINES[engine](patterns)
