"""Drafts the registries that a project lacks. It overwrites nothing."""

import datetime
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from packager.catalog.rai_properties import PROPERTIES
from packager.catalog.sources import Source
from packager.catalog.venues import venues
from packager.core.generated import json_bytes
from packager.core.limits import Limits
from packager.core.listing import Node, listing
from packager.core.patterns import literal
from packager.core.templating import render
from packager.core.wording import counted, listed
from packager.detect.identity import masked
from packager.findings import Finding, finding, usage_error
from packager.fix.yaml_edits import as_yaml
from packager.hosts.loaded import HOSTS
from packager.init.assets import AssetProposal, open_sources, propose_assets, slug
from packager.init.clutter import Proposal, exclusions, inclusions
from packager.init.git import is_tracked
from packager.init.identity import Evidence, evidence_in
from packager.init.people import Clue
from packager.init.questions import Ask, answered, restricted_among
from packager.init.tables import TableOutline, can_outline, outline_tables, source_called
from packager.plan.litter import is_litter
from packager.registry.identity import Identity
from packager.registry.load import REGISTRIES
from packager.registry.schema import schema_of
from packager.report import Report
from packager.runtime.options import Options

_RAI_KEYS = [entry.attribute for entry in PROPERTIES]
_ASKED_FOR = {"identity": ["authors"], "release": ["title", "description", "license", "url"], "rai": _RAI_KEYS}


@dataclass(frozen=True)
class Proposals:
    evidence: Evidence
    litter: int
    include: list[Proposal]
    exclude: list[Proposal]
    assets: list[AssetProposal]
    other_tables: list[TableOutline]
    open_sources: list[Source]


def draft_registries(root: Path, ask: Ask | None, options: Options) -> Report:
    if not root.is_dir():
        raise usage_error("usage.path", str(root), "There is no such folder.")
    folder = root / "registries"
    wanted = [name for name, entry in REGISTRIES.items() if entry.required and not (folder / f"{name}.yaml").exists()]
    notes = ["All five registries exist, and were left as they are."]
    if wanted:
        proposals = _propose(root, ask if "restricted_assets" in wanted else None, options)
        texts = _drafts(root, proposals, wanted, ask)
        _write_new({f"schemas/{name}.json": json_bytes(schema_of(REGISTRIES[name].shape)) for name in wanted}, folder)
        _ignore_identity(folder)
        _write_new({f"{name}.yaml": text.encode() for name, text in texts.items()}, folder)
        notes = list(_account(proposals, texts))
    details = {"written": [f"registries/{name}.yaml" for name in wanted]}
    return Report(tuple(_tracking(folder)), notes=tuple(notes), details=details)


def _propose(root: Path, ask: Ask | None, options: Options) -> Proposals:
    def skipped(path: str) -> bool:
        own = path in ("registries/", "release/") or path.endswith("node_modules/")
        return own or is_litter(path) or (root / path / "pyvenv.cfg").exists()

    found = [entry for entry in listing(root, skip=skipped) if entry.node in (Node.FILE, Node.LINK)]
    files = [entry for entry in found if not is_litter(entry.path)]
    exclude, rest = exclusions(files)
    candidates = [entry for entry in rest if can_outline(entry.path)]
    with options.workers(Limits()) as workers:
        outlined = workers.map(outline_tables, candidates, label="Reading tables", size=lambda entry: entry.size)
        tables = [table for tables in outlined for table in tables]
        evidence = evidence_in(root, files, rest, workers)
    why = "it names the authors or may be their logo, and cannot be rewritten"
    exclude += [Proposal(literal(f"/{path}"), why) for path in evidence.documents]
    rest = [entry for entry in rest if entry.path not in evidence.documents]
    values = {value for table in tables for counts in table.origins.values() for value in counts}
    unknown = sorted(value for value in values if value and value.isprintable() and not source_called(value))
    assets, unrestricted = propose_assets(files, tables, restricted_among(unknown, ask) if ask and unknown else ())
    papers = {clue.source for clue in evidence.clues if clue.is_listed and clue.source.endswith(".tex")}
    include = list(inclusions(sorted(set(rest) & set(unrestricted), key=lambda entry: entry.path), papers))
    claimed = {table.path for asset in assets for table in asset.tables}
    others = [t for t in tables if t.path not in claimed and (t.origins or t.identifiers or t.texts)]
    return Proposals(evidence, len(found) - len(files), include, exclude, assets, others, open_sources(files, tables))


def _drafts(root: Path, proposals: Proposals, wanted: Sequence[str], ask: Ask | None) -> dict[str, str]:
    gathered = proposals.evidence.gathered()
    known = {key: "" for name, keys in _ASKED_FOR.items() if name not in wanted for key in keys}
    known |= {"authors": ""} if any(entry.names for entry in gathered.people) else {}
    known |= _from_readme(root, gathered.identity())
    answers = answered(known, ask)
    gathered = proposals.evidence.gathered(
        [Clue("your answer", name) for name in answers.get("authors", "").split(";")]
    )
    values = {
        **vars(proposals),
        "gathered": gathered,
        "answers": answers,
        "name": _slug(root, gathered.identity()),
        "today": datetime.date.today().isoformat(),
        "venues": list(venues()),
        "hosts": list(HOSTS),
        "properties": {entry.attribute: entry for entry in PROPERTIES},
    }
    filters = {"yaml": as_yaml, "comment": _as_comment, "counted": counted}
    return {name: render(f"init/{name}.yaml.j2", filters, values) for name in wanted}


def _from_readme(root: Path, identity: Identity) -> dict[str, str]:
    """The README's heading and first paragraph, unless they give the authors away."""
    readme = root / "README.md"
    text = readme.read_text("utf-8-sig", errors="replace") if readme.is_file() else ""
    heading = re.search(r"(?m)^# +(\w.*?)\s*$", text)
    opening = heading and re.match(r"\s*(\w[^\[\]<>`#]{30,800}?)\s*(?:\n\s*\n|\Z)", text[heading.end() :])
    found = {"title": heading, "description": opening}
    texts = {key: " ".join(match[1].split()) for key, match in found.items() if match}
    return {key: text for key, text in texts.items() if masked(text, identity) == text}


def _slug(root: Path, identity: Identity) -> str:
    name = root.resolve().name
    return (slug(name) if masked(name, identity) == name else "") or "dataset"


def _as_comment(value: object) -> str:
    return "".join(char if char.isprintable() else " " for char in str(value))


def _write_new(files: dict[str, bytes], folder: Path) -> None:
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), (folder / path).open("xb") as stream:
            stream.write(data)


def _ignore_identity(folder: Path) -> None:
    with (folder / ".gitignore").open("a+b") as stream:
        stream.seek(0)
        lines = stream.read()
        if b"identity.yaml" not in lines.split():
            stream.write(
                b"\n" * bool(lines) + b"# It names the authors, so it must never be committed.\nidentity.yaml\n"
            )


def _tracking(folder: Path) -> Iterator[Finding]:
    if is_tracked(folder / "identity.yaml"):
        message = "Git already tracks this file, so ignoring it has no effect."
        yield finding("registry.tracked_identity", "registries/identity.yaml", message)


def _some(items: Sequence[str]) -> str:
    return listed(items if len(items) <= 9 else [*items[:8], f"{len(items) - 8} more"])


def _account(proposals: Proposals, texts: dict[str, str]) -> Iterator[str]:
    gathered = proposals.evidence.gathered()
    names = [entry.names[0] for entry in gathered.people if entry.names]
    doubts = [entry.text for entry in (*gathered.organizations, *gathered.terms) if entry.doubt]
    left_out = [entry.pattern for entry in proposals.include if not entry.active]
    withheld = listed([asset.source.name if asset.source else asset.name for asset in proposals.assets])
    says = {
        "identity": f"{_some(names) or 'no name was found'}; {counted(len(gathered.works), 'trace')} "
        "of your own paper. Add what is missing."
        + (f" Decide on {listed(doubts)}, which your data or imports also hold." if doubts else ""),
        "policy": f"ships {_some([entry.pattern for entry in proposals.include if entry.active]) or 'nothing yet'}"
        + (f"; leaves out {_some(left_out)}" if left_out else "")
        + (f"; excludes {_some([entry.pattern for entry in proposals.exclude])}." if proposals.exclude else "."),
        "restricted_assets": f"withholds what looks like {withheld}."
        if withheld
        else "no known source was recognised. Declare any data that you may not redistribute.",
    }
    for name, text in texts.items():
        drafts = len(re.findall(r"(?m)^[^#]*?TODO", text))
        yield f"Wrote registries/{name}.yaml: " + says.get(name, f"{counted(drafts, 'TODO')} to answer.")
    yield "Next: read the drafts, answer each TODO, and run `packager build`. `packager plan` shows what would ship."
