"""Times whole commands beside the tools that a user would chain instead. Needs the `bench` extra, on Linux or macOS.

python -m benchmarks.speed [--rounds N] [--scale [CASE ...]] [--size FRACTION] [--folder DIR]
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import yaml

_TOOLS = Path(sys.executable).parent
_TUTORIAL = Path(__file__).parents[1] / "examples/tutorial"
_SCALE_CASES = ("files", "binary", "table", "images")
_HASH_ALL = """import hashlib, os, sys
for folder, _, names in os.walk(sys.argv[1]):
    for name in names:
        with open(os.path.join(folder, name), "rb") as stream:
            hashlib.file_digest(stream, "sha256")
"""
_RATIOS = (
    ("scan", "Kingfisher"),
    ("cold build", "chain"),
    ("unchanged rebuild", "cold build"),
    ("rebuild after an edit", "cold build"),
    ("verify", "SHA-256 of the bundle"),
    ("cold build", "cold build of a tenth"),
    ("800 tables", "200 tables"),
)


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    """The peak of the largest process."""


def run(*command: object, codes: tuple[int, ...] = (0,)) -> Cost:
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        if process.returncode not in codes:
            output.seek(0)
            sys.exit(f"{command} ended with {process.returncode}:\n{output.read()[-3000:].decode(errors='replace')}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(wall, usage.ru_utime + usage.ru_stime, peak / 1e6)


def generated(case: str, project: Path, size: float) -> Path:
    """In a process of its own, since a child's peak memory starts at its parent's."""
    if not project.exists():
        run(sys.executable, "-m", "benchmarks.corpus", case, project, "--size", size)
    return project


def bundle_of(project: Path) -> Path:
    return project.with_name(f"{project.name}-bundle")


def build(project: Path) -> Cost:
    return run(_TOOLS / "packager", "build", project, "--out", bundle_of(project))


def forget(project: Path) -> None:
    for folder in (bundle_of(project), project / ".packager"):
        shutil.rmtree(folder, ignore_errors=True)


def peers(project: Path) -> dict[str, Cost]:
    terms = yaml.safe_load((project / "registries/identity.yaml").read_bytes())["terms"]
    rules, copy = project.with_name("rules.yml"), project.with_name("copy")
    entries = [{"id": f"term.{term}", "name": term, "pattern": f"(?i)({term})", "confidence": "high"} for term in terms]
    rules.write_text(json.dumps({"rules": entries}), "utf-8")
    offline = ("--no-update-check", "--no-validate")
    baked = ("--output", project.with_name("baked.json"), "--creator", "Anonymous")
    costs = {
        "Kingfisher": run(
            _TOOLS / "kingfisher", "scan", project, *offline, "--max-file-size", 1024, "--rules-path", rules,
            codes=(0, 200),
        ),
        "copy": run("cp", "-R", project, copy),
        "croissant-baker": run(_TOOLS / "croissant-baker", "--input", copy, *baked),
        "bagit": run(_TOOLS / "bagit.py", "--sha256", "--processes", os.cpu_count(), copy),
    }  # fmt: skip
    shutil.rmtree(copy)
    walls, cpus, peaks = zip(*costs.values(), strict=True)
    return costs | {"chain": Cost(sum(walls), sum(cpus), max(peaks))}


def builds(project: Path) -> dict[str, Cost]:
    forget(project)
    costs = {"cold build": build(project), "unchanged rebuild": build(project)}
    with (project / "data/about.md").open("a", encoding="utf-8") as page:
        page.write("One more line.\n")
    costs["rebuild after an edit"] = build(project)
    costs["verify"] = run(_TOOLS / "packager", "verify", bundle_of(project))
    costs["SHA-256 of the bundle"] = run(sys.executable, "-c", _HASH_ALL, bundle_of(project))
    return costs


def small_jobs(folder: Path, size: float) -> dict[str, Cost]:
    """Where fixed costs, and those of each table, outweigh the bytes."""
    costs = {}
    for count in (200, 800):
        forget(project := generated("tables", folder / f"tables-{count}-{size}", size * count / 800))
        costs[f"{count} tables"] = build(project)
    small = builds(generated("mixed", folder / "mixed-small", 0.001))
    costs |= {f"small project, {name}": cost for name, cost in small.items() if "build" in name}
    archive = shutil.make_archive(str(folder / "small"), "zip", _TUTORIAL)
    return costs | {"scan of a small zip": run(_TOOLS / "packager", "scan", archive, "--term", "Nobody", codes=(0, 1))}


def one_round(project: Path, tenth: Path) -> dict[str, Cost]:
    forget(tenth)
    costs = peers(project) | {"cold build of a tenth": build(tenth)} | builds(project)
    forget(project)
    # The scan finds the terms in the identity file itself, and so exits 1.
    identity = project / "registries/identity.yaml"
    return costs | {"scan": run(_TOOLS / "packager", "scan", project, "--identity", identity, codes=(1,))}


def show(rounds: list[dict[str, Cost]]) -> None:
    print("| Median of", len(rounds), "| Wall s | CPU s | Peak MB |\n|---|--:|--:|--:|")
    for name in rounds[0]:
        wall, cpu, peak = map(statistics.median, zip(*(costs[name] for costs in rounds), strict=True))
        print(f"| {name} | {wall:.1f} | {cpu:.1f} | {peak:.0f} |")
    print("\n| Wall time | Ratio |\n|---|--:|")
    for top, bottom in (pair for pair in _RATIOS if rounds[0].keys() >= set(pair)):
        print(f"| {top} / {bottom} | {statistics.median(c[top].wall / c[bottom].wall for c in rounds):.2f} |")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", nargs="*", choices=_SCALE_CASES, help="Time these large cases, or all of them.")
    parser.add_argument("--size", type=float, default=1.0, help="A fraction of each case's full size.")
    parser.add_argument("--folder", type=Path, help="Keep the generated projects here, and use those already there.")
    call = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (call.folder or Path(temporary)).resolve()
        if call.scale is None:
            project = generated("mixed", folder / f"mixed-{call.size}", call.size)
            tenth = generated("mixed", folder / f"mixed-{call.size / 10}", call.size / 10)
            show([one_round(project, tenth) | small_jobs(folder, call.size) for _ in range(call.rounds)])
            return
        for case in call.scale or _SCALE_CASES:
            project = generated(case, folder / f"{case}-{call.size}", call.size)
            costs = builds(project)
            print(f"{case}: croissant.json has {(bundle_of(project) / 'croissant.json').stat().st_size:,} bytes\n")
            show([costs])
            forget(project)
            if not call.folder:
                shutil.rmtree(project)


if __name__ == "__main__":
    main()
