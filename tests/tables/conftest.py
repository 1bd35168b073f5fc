import pytest

from packager.runtime.options import Options
from packager.runtime.workers import Workers


@pytest.fixture
def in_process(monkeypatch):
    """Starting a worker costs more than a small build."""
    monkeypatch.setattr(Options, "workers", lambda *_: Workers())
