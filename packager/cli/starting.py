"""Has the workers of a command that searches ready by the time that its modules are imported."""

from contextlib import AbstractContextManager, nullcontext


def starting_workers(jobs: int | None, scheduler: str | None) -> AbstractContextManager[None]:
    from packager.runtime.workers.early import head_start
    from packager.runtime.workers.pool import usable_cores

    if scheduler or usable_cores() == 1:
        return nullcontext()
    load, warm_up = "packager.detect.secret_rules:scanner", "packager.gate.detectors:load_built_in_rules"
    return head_start(jobs or usable_cores(), load, warm_up)
