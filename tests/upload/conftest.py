import os
import shutil
import socket
import tempfile
import time

import pytest

from packager.hosts.clients import dataverse, kaggle, retries
from tests.export.conftest import _in_this_process  # noqa: F401
from tests.export.exporting import built
from tests.support import Workspace
from tests.upload.uploading import HOSTS, SECRET_ID, SURVEY_ROWS


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch, tmp_path):
    """Nobody's login is in reach, and no address but this machine's."""
    resolve, tried = socket.getaddrinfo, []

    def guarded(host, *others, **options):
        if host != "127.0.0.1":
            tried.append(host)
            raise RuntimeError(f"The test tried to reach {host}.")
        return resolve(host, *others, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    for name in list(os.environ):
        if name.startswith(("HF_", "KAGGLE_", "ZENODO_", "DATAVERSE_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "KAGGLE_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    from huggingface_hub import constants

    settings = {"HF_HUB_OFFLINE": False, "HF_HUB_DISABLE_XET": True, "HF_TOKEN_PATH": str(tmp_path / "token")}
    for name, value in settings.items():
        monkeypatch.setattr(constants, name, value)
    yield
    assert not tried


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that our own code would have waited."""
    waited = []
    clock = type("Clock", (), {"sleep": waited.append, "time": time.time, "monotonic": time.monotonic})
    for module in (retries, dataverse, kaggle):
        monkeypatch.setattr(module, "time", clock)
    return waited


@pytest.fixture
def host(request, monkeypatch):
    if request.param == "real-zenodo" and "TEST_INVENIO_URL" not in os.environ:
        pytest.skip("`make invenio` starts a real InvenioRDM")
    server = HOSTS[request.param]()
    monkeypatch.setenv(server.variable, server.tokens["neutral"])
    yield server
    server.close()


@pytest.fixture(scope="module")
def first_build(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("upload"))
    workspace.edit("release", url="https://example.org/pebble-count", contact="pebbles@example.org")
    workspace.write("data/rows.csv", f"id,origin\n{SECRET_ID},survey\nOP5120931,open\n")
    workspace.write("docs/old notes.md", "Counted on a calm day.\n")
    workspace.write("data/weights.bin", bytes(range(256)))
    workspace.restrict(rows=[SURVEY_ROWS], identifiers=["id"])
    return built(workspace)


@pytest.fixture
def workspace(first_build, tmp_path):
    workspace = Workspace(tmp_path / "project")
    shutil.copytree(first_build.root, workspace.root, dirs_exist_ok=True)
    return workspace
