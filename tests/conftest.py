import contextlib
import os

import pytest

from tests.support import Workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "project")


def pytest_make_parametrize_id(val, argname):
    """Bytes may hold a clock time, as gzip's do, and each test process must collect the same names."""
    return argname if isinstance(val, bytes) else None


def skip_link(target, link, *others, **options):
    # pytest itself links to each newest temporary folder, and does without.
    if not str(link).endswith("current"):
        pytest.skip("Wine makes no symbolic links, and Windows does only with a privilege")


@pytest.fixture(scope="session", autouse=True)
def special_files(tmp_path_factory):
    """Skips a test at the point where it makes a kind of file that this system has not."""
    link = tmp_path_factory.mktemp("probe") / "link"
    with contextlib.suppress(OSError):
        link.symlink_to("target")
    with pytest.MonkeyPatch.context() as patch:
        if not link.is_symlink():
            patch.setattr(os, "symlink", skip_link)
        if not hasattr(os, "mkfifo"):
            patch.setattr(os, "mkfifo", lambda *_: pytest.skip("Windows has no pipes in folders"), raising=False)
        yield
