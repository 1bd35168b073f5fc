"""registries/contract.lock: the digests that `packager freeze` recorded. It names private files, and never ships."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from packager.benchmark import paths
from packager.benchmark.differences import first_difference
from packager.benchmark.inputs import Inputs, normal, source_file, target_patterns
from packager.benchmark.scripts import Json, contract_files
from packager.benchmark.versions import VERSION, version_of
from packager.core.hashing import digest, file_digest
from packager.findings import Finding, finding, usage_error
from packager.plan import make_plan
from packager.plan.types import Action
from packager.registry.project import Project
from packager.runtime.workers import Workers
from packager.sanitize import repair_for
from packager.stage.following import followed_plan


class Lock(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal[1, 2]
    contract: dict[str, str]
    """A digest for each part of the contract, so that a change can be named."""
    evaluator: int | dict[str, str]
    """Its version. Format 1 has the hashes of its scripts instead."""
    inputs: dict[str, str]
    derived: dict[str, str]
    """The file of counts, which only the private rows can give. With it and `results`, the gate needs no data."""
    results: str
    verbatim: list[str]
    """The inputs that ship byte for byte."""


def _version(frozen: Lock) -> int | None:
    return frozen.evaluator if isinstance(frozen.evaluator, int) else version_of(frozen.evaluator)


def frozen_version(project: Project) -> int | None:
    """The version of the evaluator that scores this project, however often it is frozen again. None if it never was."""
    frozen = read_lock(project) if project.contract else None
    return min(max(_version(frozen) or 1, 1), VERSION) if frozen else None


def current_lock(contract: Json, inputs: Inputs) -> Lock:
    """The digests of what is here now, apart from what must be computed."""
    parts = {key: value for key, value in contract.items() if key not in ("digest", "evaluator")}
    for key in ("metrics", "evaluations"):
        parts |= {f"{key}.{entry['id']}": entry for entry in contract[key]}
        parts[key] = [entry["id"] for entry in contract[key]]
    # contract.json names no file, so which file plays which part is frozen here.
    project = inputs.project
    for evaluation in project.contract.evaluations if project.contract else ():
        roles = target_patterns(project, evaluation), evaluation.predictions
        parts[f"evaluations.{evaluation.id}.files"] = [[(p, project.encoding_of(p)) for p in role] for role in roles]
    parts |= {f"bootstrap.{key}": value for key, value in parts.pop("bootstrap").items()}
    return Lock(
        format=2,
        contract={key: contract_files.digest_of({"part": value}) for key, value in parts.items()},
        evaluator=frozen_version(project) or VERSION,
        inputs={normal(path): file_digest(source_file(project, path)) for path in sorted(inputs.paths)},
        derived={},
        results="",
        verbatim=[],
    )


def verbatim_inputs(project: Project, inputs: Inputs) -> list[str]:
    named = set(map(normal, inputs.paths))
    verbatim = []
    with tempfile.TemporaryDirectory(dir=project.private_folder()) as folder:
        for entry in followed_plan(project, make_plan, Workers())[1].files:
            if entry.action is Action.SHIP and entry.path in named:
                copy = Path(shutil.copyfile(entry.source, Path(folder) / "input"))
                with copy.open("rb") as stream:
                    head = stream.read(4096)
                repair_for(project, copy, entry.path, head)
                verbatim += [entry.path] if file_digest(copy) == file_digest(entry.source) else []
    return verbatim


def read_lock(project: Project) -> Lock | None:
    file = project.root / paths.LOCK
    try:
        return msgspec.json.decode(file.read_bytes(), type=Lock) if file.exists() else None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        remedy = "Restore it from version control, or delete it and run `packager freeze`."
        raise usage_error("registry.syntax", paths.LOCK, f"The lock is damaged: {error}.", remedy=remedy) from None


def frozen_document(frozen: Lock, path: str, file: Path) -> Json | None:
    """What `file` holds, if it is the derived file that was frozen for `path`."""
    data = file.read_bytes() if file.is_file() else b""
    return dict(json.loads(data)) if digest([data]) == frozen.derived.get(path) else None


def results_digest(results: list[Json] | None) -> str:
    """Of the figures alone: the file that holds them also names a contract, and so the bytes of its scripts."""
    return contract_files.digest_of({"results": results})


def frozen_results(frozen: Lock, file: Path) -> list[Json] | None:
    """The results that `file` holds, if they are the frozen ones."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        results: list[Json] = json.loads(file.read_bytes() if file.is_file() else b"")["results"]
        if results_digest(results) == frozen.results:
            return results
    return None


def kept_results(project: Project, contract: Json, inputs: Inputs) -> list[Json] | None:
    """The results that `freeze` computed, while nothing that they follow from has changed."""
    frozen = read_lock(project)
    if frozen is None or any(changes(project, frozen, now := current_lock(contract, inputs))):
        return None
    return frozen_results(frozen, project.private_folder() / paths.KEPT) if now.inputs == frozen.inputs else None


def write_lock(project: Project, lock: Lock) -> None:
    pending = project.private_folder() / "contract.lock"
    pending.write_bytes(msgspec.json.format(msgspec.json.encode(lock)) + b"\n")
    pending.replace(project.root / paths.LOCK)


def changes(project: Project, frozen: Lock, now: Lock) -> Iterator[Finding]:
    """How the contract, the evaluator and the inputs that are here differ from what was frozen."""
    for part in frozen.contract | now.contract:
        if frozen.contract.get(part) != now.contract.get(part):
            message = f"The contract's `{part}` changed after it was frozen."
            key = ("bootstrap", part.partition(".")[2]) if part.startswith("bootstrap.") else (part.partition(".")[0],)
            yield project.places["contract"].fault("contract.changed", key, message)
    if (version := _version(frozen)) != now.evaluator:
        then = f"version {version} of the evaluator" if version else "an unknown evaluator"
        message = f"The contract was frozen with {then}, and this packager has versions 1 to {VERSION}."
        remedy = "Run `packager freeze`, which says whether any result changes, or use the packager that froze it."
        yield finding("contract.changed", paths.LOCK, message, remedy=remedy)
    for path, sha256 in now.inputs.items():
        if frozen.inputs.get(path) != sha256:
            how = "changed" if path in frozen.inputs else "was added"
            yield finding("contract.changed", path, f"This input {how} after the contract was frozen.")
    for path in sorted(frozen.inputs.keys() - now.inputs.keys()):
        if source_file(project, path).is_file():
            yield finding("contract.changed", path, "This was an input when the contract was frozen, and is none now.")


def lost_inputs(project: Project, frozen: Lock, now: Lock) -> list[str]:
    return [path for path in frozen.inputs if path not in now.inputs and not source_file(project, path).is_file()]


def shipped_changes(project: Project, frozen: Lock, now: Lock, root: Path) -> Iterator[Finding]:
    """Frozen inputs whose copies in the bundle are not the frozen bytes."""
    for path in frozen.verbatim:
        copy, sha256 = root / path, frozen.inputs.get(path)
        if not copy.is_file():
            yield finding("contract.changed", path, "This input shipped when it was frozen, and the bundle lacks it.")
        elif file_digest(copy) not in (sha256, now.inputs.get(path)):
            location, message = "", "The bundle's copy is not the file that was frozen."
            if now.inputs.get(path) == sha256:
                location, detail = first_difference(path, source_file(project, path).read_bytes(), copy.read_bytes())
                message = f"{message} {detail}"
            yield finding("contract.mismatch", path, message, location=location)
