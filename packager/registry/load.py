"""Loads a project's registries, and reports all their faults at once."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec

from packager.core.limits import Limits
from packager.findings import Finding, Severity, UsageError, finding, has_errors, usage_error
from packager.registry.assets import RestrictedAssets, asset_faults, completed
from packager.registry.branches import Branches, branches_faults
from packager.registry.contract import Contract, contract_faults
from packager.registry.identity import Identity, identity_faults, with_creators
from packager.registry.places import Places
from packager.registry.policy import Policy, policy_faults
from packager.registry.project import Project
from packager.registry.rai import Rai, rai_faults
from packager.registry.reader import Document, read_yaml
from packager.registry.release import FORMAT, Release, release_faults
from packager.registry.schema import schema_faults, schema_of
from packager.registry.splits import Splits, splits_faults


@dataclass(frozen=True)
class Registry:
    shape: type
    faults: Callable[[Any, Places], Iterable[Finding]]
    required: bool = True
    draft_rule: str = "registry.draft"
    """Empty if its words never reach the bundle, so that a `TODO` in it is no draft."""
    complete: Callable[[Any], object] = lambda value: value


REGISTRIES = {
    "release": Registry(Release, release_faults),
    "policy": Registry(Policy, policy_faults, draft_rule=""),
    "restricted_assets": Registry(RestrictedAssets, asset_faults, complete=completed),
    "rai": Registry(Rai, rai_faults, draft_rule="rai.draft"),
    "identity": Registry(Identity, identity_faults, draft_rule=""),
    "splits": Registry(Splits, splits_faults, required=False),
    "branches": Registry(Branches, branches_faults, required=False),
    "contract": Registry(Contract, contract_faults, required=False),
}

_DRAFT = re.compile(r"TODO\b")


@dataclass
class _Loaded:
    value: Any
    places: Places
    faults: list[Finding]
    drafts: list[Finding]
    keys: Collection[str] = ()
    """Those at the top that were given a value."""


def load_project(root: Path) -> Project:
    """Raises `UsageError` with every fault of every registry."""
    folder = root / "registries"
    if not root.is_dir():
        raise usage_error("usage.path", str(root), "There is no such folder.")
    if not folder.is_dir():
        raise usage_error("registry.missing", "registries", f"`{root}` has no registries/ folder, so it is no project.")
    faults = list(_misnamed(folder))
    loaded, limits = {}, _limits_in(folder / "policy.yaml")
    for name, registry in REGISTRIES.items():
        file, label = folder / f"{name}.yaml", f"registries/{name}.yaml"
        if file.is_file():
            loaded[name] = _load(file, label, registry, limits)
            faults += sorted(loaded[name].faults, key=_line)
        elif registry.required:
            faults.append(finding("registry.missing", label, "Every project needs this registry."))
    if newer := [fault for fault in faults if fault.rule == "registry.format"]:
        raise UsageError(newer)
    if all(name in loaded and loaded[name].value for name in ("identity", "release")):
        loaded["identity"].value = with_creators(loaded["identity"].value, loaded["release"].value.creators)
    faults += _project_faults(root, loaded)
    if has_errors(faults):
        raise UsageError(faults)
    return Project(
        root=root.resolve(),
        places={name: entry.places for name, entry in loaded.items()},
        findings=(*faults, *(draft for entry in loaded.values() for draft in entry.drafts)),
        **{name: entry.value for name, entry in loaded.items()},
    )


def load_registry(name: str, file: Path) -> tuple[Any, Places]:
    """One registry alone, for commands that need no whole project."""
    if not file.is_file():
        raise usage_error("usage.path", str(file), "There is no such file.")
    loaded = _load(file, file.as_posix(), REGISTRIES[name], _limits_in(file.with_name("policy.yaml")))
    if has_errors(loaded.faults):
        raise UsageError(loaded.faults)
    return loaded.value, loaded.places


def _limits_in(policy_file: Path) -> Limits:
    """The policy's faults are reported when it is loaded in its own right."""
    policy = _load(policy_file, "", REGISTRIES["policy"], Limits()).value if policy_file.is_file() else None
    return policy.limits if policy else Limits()


def _load(file: Path, label: str, registry: Registry, limits: Limits) -> _Loaded:
    try:
        document = read_yaml(file, label, schema_of(registry.shape), Limits() if registry.shape is Policy else limits)
    except UsageError as unreadable:
        return _Loaded(None, Places(label), list(unreadable.findings), [])
    places = document.places
    if registry.shape is Release and (fault := _other_format(document)):
        return _Loaded(None, places, [fault], [])
    broken = list(schema_faults(document.value, registry.shape, places))
    faults = document.faults + [_naming_pasted_space(fault, document.texts.get(key, "")) for key, fault in broken]
    # What is left without the broken keys is checked too, so that one run shows as much as it can.
    usable: Any = document.value
    if isinstance(usable, dict):
        usable = {name: item for name, item in usable.items() if all(key[:1] != (name,) for key, _ in broken)}
    try:
        value = registry.complete(msgspec.convert(usable, registry.shape))
    except msgspec.ValidationError as error:
        return _Loaded(None, places, faults or [places.fault("registry.value", (), f"{error}.")], [])
    faults += registry.faults(value, places)
    return _Loaded(value, places, faults, list(_drafts(document, registry.draft_rule)), usable)


def _naming_pasted_space(fault: Finding, text: str) -> Finding:
    if re.match(r"(-|\w+:)\xa0", text):
        return replace(fault, remedy="Type a plain space in place of the no-break space, which pasting brings.")
    return fault


def _line(fault: Finding) -> list[int]:
    return [int(number) for number in re.findall(r"^line (\d+)", fault.location)]


def _other_format(document: Document) -> Finding | None:
    number = document.value.get("format") if isinstance(document.value, dict) else None
    if not isinstance(number, int) or number == FORMAT:
        return None
    message = f"These registries say format {number}, and this version of packager reads format {FORMAT}."
    remedy = "" if number > FORMAT else f"Write `format: {FORMAT}`."
    return document.places.fault("registry.format", ("format",), message, remedy=remedy)


def _drafts(document: Document, rule: str) -> Iterator[Finding]:
    for key, text in document.texts.items():
        if rule and _DRAFT.match(text) and "where" not in key:
            yield document.places.fault(rule, key, "This is still a draft.")


def _misnamed(folder: Path) -> Iterator[Finding]:
    names = [f"{name}.yaml" for name in REGISTRIES]
    for file in sorted(folder.iterdir()):
        if file.suffix.lower() in (".yaml", ".yml") and file.name not in names:
            nearest = get_close_matches(file.stem.lower(), REGISTRIES, n=1, cutoff=0.8)
            hint = f" Did you mean `{nearest[0]}.yaml`?" if nearest else ""
            yield finding(
                "registry.unknown_file",
                f"registries/{file.name}",
                f"This file is no registry, and is not read.{hint}",
                severity=Severity.ERROR if nearest else Severity.WARNING,
            )


def _project_faults(root: Path, loaded: dict[str, _Loaded]) -> Iterator[Finding]:
    release, identity = loaded.get("release"), loaded.get("identity")
    if release and release.value and not (root / Path(release.value.source).expanduser()).is_dir():
        yield release.places.fault("registry.value", ("source",), f"`{release.value.source}` is no folder.")
    if identity and identity.value and not identity.faults and not identity.value.declared:
        yield identity.places.fault(
            "registry.missing",
            (),
            "No person, organization or term is declared, so the scan would not look for you.",
            remedy="List the authors under `people`, each with a `name`.",
        )
    restricted = loaded.get("restricted_assets")
    if restricted and not restricted.faults and "assets" not in restricted.keys:
        yield restricted.places.fault(
            "registry.emptied",
            (),
            "No restricted data is declared, so nothing is withheld or searched for.",
            remedy="Declare what you may not redistribute. If there is no such data, write `assets: []`.",
            severity=Severity.WARNING,
        )
