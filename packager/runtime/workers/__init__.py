"""Runs per-file work: in this process, in worker processes, or on a Dask cluster."""

from packager.runtime.workers.base import Progress, WorkerLost, Workers

__all__ = ["Progress", "WorkerLost", "Workers"]
