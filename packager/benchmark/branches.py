"""Holds each branch, and the configuration that its run really used, against what all branches must share."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from packager.benchmark.inputs import Inputs, source_file
from packager.core.patterns import matches
from packager.findings import Finding, did_you_mean, finding
from packager.registry.branches import Branch, Branches, flattened, is_within
from packager.registry.project import Project

Settings = dict[str, Any]


def branch_registry(project: Project, branches: Branches) -> dict[str, Any]:
    return {
        "format": 1,
        "description": branches.description,
        "variable": branches.variable,
        "shared": _public(project, branches.shared),
        "branches": [
            {
                "id": branch.id,
                "description": branch.description,
                "settings": _public(project, branch.settings),
                "training_split": branch.split or None,
                "held_against_run_configuration": bool(branch.config),
            }
            for branch in branches.branches
        ],
    }


def _public(project: Project, value: Any) -> Any:
    """A setting must equal the run's own, so it may well be the path of a withheld file."""
    if isinstance(value, dict):
        return {name: _public(project, inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_public(project, inner) for inner in value]
    if isinstance(value, str) and re.fullmatch(r"\S*[/.]\S*", value):
        path = value.removeprefix("./").rstrip("/")
        for asset in project.assets:
            if any(matches(pattern, form) for pattern in asset.paths for form in (path, f"{path}/")):
                return f"withheld with the asset {asset.id}"
    return value


def branch_findings(project: Project, branches: Branches, inputs: Inputs) -> Iterator[Finding]:
    shared, places = flattened(branches.shared), project.places["branches"]
    declared = {branch.id: _shared_part(branches, shared | flattened(branch.settings)) for branch in branches.branches}
    runs: dict[str, Settings] = {}
    for index, branch in enumerate(branches.branches):
        for name in _differing(declared[branch.id], _shared_part(branches, shared)):
            stated = f"all share {_shown(shared, name)}" if name in shared else f"`{name.split('.')[0]}` is shared"
            message = f"The branch `{branch.id}` sets `{name}` to {_shown(declared[branch.id], name)}, but {stated}."
            yield places.fault("branch.shared_setting", ("branches", index, "settings"), message)
        for path in inputs.of([branch.config]) if branch.config else ():
            try:
                runs[path] = _configuration(project, branches, path)
            except (ValueError, RecursionError, yaml.YAMLError) as error:
                reason = " ".join(str(error).split())
                yield finding("branch.config", path, f"The run's settings cannot be read: {reason}")
            else:
                yield from _run_findings(branch, shared, runs[path], path)
    # A shared section may hold more in the runs' files than the registry repeats, and that must not differ either.
    rest = {
        path: {k: v for k, v in _shared_part(branches, run).items() if k not in shared} for path, run in runs.items()
    }
    first = next(iter(rest), "")
    for path, settings in rest.items():
        for name in _differing(settings, rest[first]):
            message = f"`{name}` is {_shown(settings, name)} here and {_shown(rest[first], name)} in {first}."
            yield finding("branch.shared_setting", path, message, location=name, match=name)


def _shared_part(branches: Branches, settings: Settings) -> Settings:
    sections = {name.split(".")[0] for name in branches.shared}
    return {k: v for k, v in settings.items() if k.split(".")[0] in sections and not is_within(k, branches.variable)}


def _configuration(project: Project, branches: Branches, path: str) -> Settings:
    """The run's settings, under the registry's names."""
    text = source_file(project, path).read_text(encoding="utf-8-sig")
    ending = path.rpartition(".")[2].lower()
    content = (
        json.loads(text) if ending == "json" else tomllib.loads(text) if ending == "toml" else yaml.safe_load(text)
    )
    if not isinstance(content, dict):
        raise ValueError("it holds no mapping of names to values.")
    settings = flattened(content)
    for ours, theirs in branches.config_keys.items():
        settings |= {ours + name[len(theirs) :]: value for name, value in settings.items() if is_within(name, theirs)}
    return settings


def _run_findings(branch: Branch, shared: Settings, run: Settings, path: str) -> Iterator[Finding]:
    own = {name: value for name, value in flattened(branch.settings).items() if name in run}
    for name, value in (own | shared).items():
        if name not in run:
            message = f"The run of `{branch.id}` has no setting `{name}`.{did_you_mean(name, run.keys() - shared)}"
            yield finding("branch.config", path, message, location=name, match=name)
        elif _plain(run[name]) != _plain(value):
            rule = "branch.shared_setting" if name in shared else "branch.config"
            stated = _shown(own | shared, name)
            message = f"The run of `{branch.id}` set `{name}` to {_shown(run, name)}, but the registry says {stated}."
            yield finding(rule, path, message, location=name, match=name)


def _differing(first: Settings, second: Settings) -> list[str]:
    return [k for k in first | second if k not in first or k not in second or _plain(first[k]) != _plain(second[k])]


def _plain(value: Any) -> Any:
    """PyYAML reads `1e-4` as text and a date as a date; neither makes a setting differ."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, str):
        with suppress(ValueError):
            value = json.loads(value) if value[:1] in set("-0123456789") else value
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _shown(settings: Settings, name: str) -> str:
    return json.dumps(settings[name], ensure_ascii=False, default=str) if name in settings else "absent"
