"""The identity, secret and known-source scan of any path."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from packager.core.listing import Listed, Node, listing
from packager.findings import usage_error
from packager.gate.detectors import detectors_for
from packager.gate.missing import PointerDetector, without_filled_submodules
from packager.gate.scanner import read_options, scan_entries
from packager.init.people import reads_as_name
from packager.registry.assets import RestrictedAssets
from packager.registry.identity import Identity, Person, with_creators
from packager.registry.load import load_registry
from packager.registry.places import Places
from packager.registry.policy import Policy
from packager.report import Report
from packager.runtime.options import Options
from packager.waivers import waived

_REGISTRIES = Path("registries")


@dataclass(frozen=True)
class Sought:
    """Where a scan's terms come from. None is taken from the machine unasked."""

    identity_file: Path | None = None
    terms: Sequence[str] = ()
    from_git: bool = False
    generic_only: bool = False

    def identity(self, path: Path) -> tuple[Identity, Places]:
        if self.generic_only:
            if self.identity_file or self.terms or self.from_git:
                raise usage_error("usage.option", "", "`--generic-only` searches for no names, and names were given.")
            return Identity(), Places("")
        file = self.identity_file or _REGISTRIES / "identity.yaml"
        identity, places = Identity(), Places("")
        if self.identity_file or file.is_file():
            identity, places = load_registry("identity", file)
        if release := _optional("release", not self.identity_file):
            identity = with_creators(identity, release[0].creators)
        identity = _joined(identity, _from_terms(self.terms))
        if self.from_git:
            from packager.init.git import identity_from_git

            identity = _joined(identity, identity_from_git(path))
        if not identity.declared:
            raise usage_error("usage.no_identity", "", "There is no name to search for.")
        return identity, places


def scan_paths(paths: Sequence[Path], root: Path | None, sought: Sought, options: Options) -> Report:
    """Findings are placed relative to `root`; by default to the one path, or with several to the working folder."""
    if absent := [path for path in paths if not os.path.lexists(path)]:
        raise usage_error("usage.path", str(absent[0]), "There is no such file or folder.")
    identity, places = sought.identity(paths[0])
    alone = root is None and len(paths) == 1
    entries = [*_own_name(paths[0]), *listing(paths[0])] if alone else _under(root or Path(), paths)
    # Inside a project, its limits, waivers and own sources hold too, unless the call names another identity.
    in_project = not sought.identity_file
    policy, policy_places = _optional("policy", in_project) or (Policy(include=()), Places(""))
    restricted, _ = _optional("restricted_assets", in_project) or (RestrictedAssets(), None)
    detectors = detectors_for(identity, restricted)
    reading = read_options(policy.limits, ocr=options.ocr or policy.ocr, digests=False)
    with options.workers(policy.limits) as workers:
        report = without_filled_submodules(scan_entries(entries, [*detectors, PointerDetector], reading, workers))
    findings = waived(report.findings, [(policy.waivers, policy_places)], idle=("",))
    findings = waived(findings, [(identity.waivers, places)])
    terms = identity.declared
    shown = ", ".join(terms[:30]) + (f" and {len(terms) - 30:,} more" if len(terms) > 30 else "")
    note = f"Searched for: {shown}." if terms else "Searched with the generic rules only, for no name."
    return Report(findings, report.coverage, (note,), {"terms": list(terms), **report.details})


def _own_name(path: Path) -> list[Listed]:
    """A folder's own name goes with it into a zip or an upload."""
    name = Path(os.path.abspath(path)).name  # noqa: PTH100
    return [Listed(name, str(path), Node.EMPTY_FOLDER)] if path.is_dir() and name else []


def _under(root: Path, paths: Sequence[Path]) -> list[Listed]:
    entries = set()
    for path in paths:
        place = Path(os.path.relpath(path, root)).as_posix()
        if path.is_symlink():
            entries.add(Listed(place, str(path), Node.LINK))
        elif path.is_dir():
            entries.update(entry._replace(path=f"{place}/{entry.path}".removeprefix("./")) for entry in listing(path))
        else:
            entries.add(listing(path)[0]._replace(path=place))
    return sorted(entries, key=lambda entry: entry.path)


def _optional(name: str, wanted: bool) -> tuple[Any, Places] | None:
    file = _REGISTRIES / f"{name}.yaml"
    return load_registry(name, file) if wanted and file.is_file() else None


def _from_terms(terms: Sequence[str]) -> Identity:
    """Every term is an error as typed. One that reads as a person's name or address brings its spellings too."""
    terms = [term.strip() for term in terms if term.strip()]
    people = [Person(emails=(term,)) for term in terms if "@" in term[1:] and " " not in term]
    people += [Person(name=term) for term in terms if reads_as_name(term)]
    taken = {term for person in people for term in (person.name, *person.emails)}
    return Identity(people=tuple(people), terms=tuple(term for term in terms if term not in taken))


def _joined(first: Identity, second: Identity) -> Identity:
    return replace(
        first,
        people=first.people + second.people,
        organizations=first.organizations + second.organizations,
        terms=first.terms + second.terms,
        works=first.works + second.works,
    )
