"""Brings a host's files into a folder, whatever the host calls them."""

import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from packager.core.limits import Limits
from packager.findings import Finding, finding
from packager.hosted.connection import holds
from packager.hosts.clients.base import Client, HostedFile
from packager.hosts.clients.retries import retried
from packager.manifest.unpack import OpenBundle, open_bundle
from packager.plan.names import name_findings
from packager.runtime.workers import Progress

_AT_ONCE = 4


@contextmanager
def downloaded(
    client: Client,
    files: Sequence[HostedFile],
    folder: Path,
    limits: Limits,
    progress: Progress,
    sent: Path | None = None,
) -> Iterator[OpenBundle]:
    """What has the checksum of a file in `sent` is taken from there. The smallest never is, to see that files open."""
    faults = tuple(_faults(files))
    refused = {fault.path for fault in faults}
    files = sorted((file for file in files if file.path not in refused), key=lambda file: file.size)

    def bring(file: HostedFile) -> int:
        target = folder / file.path
        target.parent.mkdir(parents=True, exist_ok=True)
        if sent and file is not files[0] and holds(file, sent / file.path):
            shutil.copyfile(sent / file.path, target)
        else:
            retried(client, partial(client.download, file, target))
        return file.size

    folder.mkdir()
    pool, done, total = ThreadPoolExecutor(_AT_ONCE), 0, sum(file.size for file in files)
    try:
        progress("Downloading", done, total)
        for size in pool.map(bring, files):
            progress("Downloading", done := done + size, total)
        pool.shutdown()
        if wrapper := next((file for file in files if file.is_wrapper), None):
            with open_bundle(folder / wrapper.path, limits) as opened:
                yield OpenBundle(opened.root, findings=opened.findings)
        else:
            yield OpenBundle(folder, findings=faults)
    finally:
        pool.shutdown(cancel_futures=True)
        shutil.rmtree(folder, ignore_errors=True)


def _faults(files: Sequence[HostedFile]) -> Iterator[Finding]:
    yield from name_findings(file.path for file in files)
    for file in files:
        if "" in file.path.split("/"):
            yield finding("policy.file_name", file.path, "The path is absolute, or has an empty part.")
        elif file.is_pending:
            yield finding("manifest.changed", file.path, "Its upload was begun and never finished.")
