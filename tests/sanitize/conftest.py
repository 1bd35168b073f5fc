import pytest

from tests.sanitize.support import Bench


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)
