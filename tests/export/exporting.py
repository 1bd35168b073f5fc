"""Runs exports in this process, and the tools that read them in others."""

import json
import os
import shutil
import subprocess
import sys

import packager
from packager.export.request import Request
from packager.export.run import export_bundle
from packager.runtime.failures import reported
from packager.runtime.options import Options
from tests.support import Workspace

# Nothing that a test starts may reach a host.
NO_NETWORK = """
import socket
def refuse(*arguments, **keywords):
    raise RuntimeError("The test tried to use the network.")
socket.socket.connect = socket.getaddrinfo = refuse
"""


def built(workspace, out=None, **options):
    report = packager.build(workspace.root, out=out or workspace.bundle, jobs=1, **options)
    assert report.ok, report.errors
    return workspace


def small(folder, **release):
    workspace = Workspace(folder / "project")
    workspace.edit("release", **release)
    return workspace


def export(bundle, project, target, out, *, camera_ready=False, **keys):
    options = Options(jobs=1, camera_ready=camera_ready)
    return reported(lambda: export_bundle(bundle, project, Request(target, out, **keys), options))


def exported(workspace, target, out, **keys):
    report = export(workspace.bundle, workspace.root, target, out, **keys)
    assert report.ok, report.errors
    return report


def read_json(file):
    return json.loads(file.read_bytes())


def assert_sealed(folder, *, sha256sum=True):
    assert packager.verify(folder, jobs=1).errors == ()
    smoke = subprocess.run([sys.executable, "-B", folder / "scripts/smoke_test.py"], capture_output=True, check=False)
    assert smoke.returncode == 0, smoke.stdout
    if sha256sum and shutil.which("sha256sum"):
        subprocess.run(["sha256sum", "--strict", "--quiet", "-c", "SHA256SUMS.txt"], cwd=folder, check=True)


def offline(program, home, *arguments):
    """Runs a program with an empty home, so with nobody's account, and returns the JSON on its last line."""
    home.mkdir(exist_ok=True)
    environment = {key: os.environ[key] for key in ("PATH", "SYSTEMROOT") if key in os.environ}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(home)) | {"HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-c", NO_NETWORK + program, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])
