"""A real Dask cluster, on loopback."""

import os
import signal
import socket

import pytest

import packager
from packager.pipeline import build_bundle
from packager.runtime.options import Options
from packager.runtime.workers.cluster import ClusterWorkers
from tests.gate.test_build import ROWS, restricted_workspace
from tests.support import ON_WINE, USERNAME, digests, rules
from tests.workers.test_pool import run

pytestmark = pytest.mark.skipif(ON_WINE, reason="Dask waits for ever for the clock to tick as coarsely as on Windows")
KILL = getattr(signal, "SIGKILL", signal.SIGTERM)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(
        n_workers=2, threads_per_worker=1, local_directory=tmp_path_factory.mktemp("dask"), **options
    ) as it:
        yield it


def test_a_cluster_gives_the_same_bytes_even_if_a_worker_is_killed_midway(cluster, tmp_path):
    from distributed import Client

    workspace = restricted_workspace(tmp_path / "project")
    local = packager.build(workspace.root, out=tmp_path / "local", cache=False)
    with Client(cluster, set_as_default=False) as client:
        victims = list(client.run(os.getpid).values())[:1]

    def kill_one(label, done, total):
        if done and victims:
            os.kill(victims.pop(), KILL)

    options = Options(scheduler=cluster.scheduler_address, cache=False, progress=kill_one)
    remote = build_bundle(workspace.root, tmp_path / "remote", options)
    assert not victims
    assert (remote.findings, remote.coverage) == (local.findings, local.coverage)
    assert digests(tmp_path / "remote") == digests(tmp_path / "local")


def test_a_cluster_gives_the_same_findings(cluster, tmp_path):
    workspace = restricted_workspace(tmp_path / "project")
    workspace.write("docs/leak.md", f"{USERNAME} saw {ROWS[0]['id']}.")
    remote = packager.build(workspace.root, scheduler=cluster.scheduler_address, cache=False)
    assert len(remote.errors) == 2
    assert remote.findings == packager.build(workspace.root, cache=False).findings


def test_work_in_flight_on_a_killed_worker_is_done_again(cluster):
    from distributed import Client

    with Client(cluster, set_as_default=False) as client:
        client.wait_for_workers(2)
        victims = list(client.run(os.getpid).values())[:1]

    def kill_one(label, done, total):
        if done and victims:
            os.kill(victims.pop(), KILL)

    with ClusterWorkers(cluster.scheduler_address, 60, kill_one) as workers:
        results = run(workers, [*range(20), "crash"], lost=lambda item, cause: (item, cause))
    assert [item for item, _ in results] == [*range(20), "crash"]
    assert "crashed" in results[-1][1]


def test_an_address_where_no_scheduler_answers_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("packager.runtime.workers.cluster._CONNECT_SECONDS", 1)
    (tmp_path / "a.txt").write_text("x")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        report = packager.scan(tmp_path, generic_only=True, scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert (report.exit_code, rules(report.findings)) == (2, ["usage.option"])
