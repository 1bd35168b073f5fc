"""Runs `upload` and `audit` in this process."""

import pytest

from packager.hosted.audit import audit_address
from packager.hosted.upload import Sending, upload_bundle
from packager.runtime.failures import reported
from packager.runtime.options import Options
from tests.upload.dataverse import Dataverse
from tests.upload.hub import Hub
from tests.upload.kaggle_site import Kaggle
from tests.upload.zenodo import RealInvenio, Zenodo

SECRET_ID = "SV7340021"
SURVEY_ROWS = {"files": ["data/rows.csv"], "where": {"column": "origin", "in": ["survey"]}}
STAND_INS = {"huggingface": Hub, "dataverse": Dataverse, "kaggle": Kaggle, "zenodo": Zenodo}
HOSTS = STAND_INS | {"real-zenodo": RealInvenio}


def on(*hosts):
    return pytest.mark.parametrize("host", hosts, indirect=True)


def upload(workspace, host, confirm=lambda paths: True, *, camera_ready=False, **keys):
    sending, options = Sending(host.id, host.address, **keys), Options(jobs=1, camera_ready=camera_ready)
    return reported(lambda: upload_bundle(workspace.bundle, workspace.root, sending, confirm, options))


def uploaded(workspace, host, *others, **keys):
    report = upload(workspace, host, *others, **keys)
    assert report.ok, report.errors
    return report


def audit(workspace, host, address, *, named=True):
    endpoint = host.address if named else ""
    return reported(lambda: audit_address(address, workspace.root, host.id, endpoint, Options(jobs=1)))


def payload(files):
    return {path: data for path, data in files.items() if path.startswith(("data/", "docs/"))}


def files_of(workspace):
    files = (file for file in workspace.bundle.rglob("*") if file.is_file())
    return {file.relative_to(workspace.bundle).as_posix(): file.read_bytes() for file in files}


def local_payload(workspace):
    return payload(files_of(workspace))
