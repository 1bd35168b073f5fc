"""How a run is carried out, as opposed to what it is run on."""

from dataclasses import dataclass, replace

from packager.core.limits import Limits
from packager.findings import usage_error
from packager.runtime.workers import Progress, Workers
from packager.runtime.workers.pool import ProcessWorkers, usable_cores


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    ocr: bool = False
    full_load: bool = False
    camera_ready: bool = False
    without_data: bool = False
    progress: Progress | None = None
    scheduler: str | None = None
    cache: bool = True
    credentialed: str = ""
    """The id of the asset whose agreement the bundle's readers hold."""

    @property
    def cores(self) -> int:
        if self.jobs is not None and self.jobs < 1:
            raise usage_error("usage.option", "", "The number of jobs must be 1 or more.")
        return self.jobs or usable_cores()

    def showing(self, progress: Progress) -> "Options":
        return replace(self, progress=progress)

    def workers(self, limits: Limits) -> Workers:
        if self.scheduler:
            from packager.runtime.workers.cluster import ClusterWorkers

            return ClusterWorkers(self.scheduler, limits.file_seconds, self.progress)
        return ProcessWorkers(self.cores, limits.file_seconds, self.progress)
