"""The card, the reviewer's guide, the checklist and the licence notice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packager.benchmark import Benchmark
from packager.catalog.venues import venues
from packager.core import layout, markdown
from packager.core.templating import render
from packager.core.wording import counted, listed
from packager.describe.croissant import DescribedTable
from packager.describe.croissant.heading import citation, creators
from packager.describe.documents.card import card, credentialed_card
from packager.describe.documents.contents import Item
from packager.describe.documents.terms import license_findings
from packager.describe.rai import answers
from packager.findings import Finding, finding
from packager.hosts import physionet
from packager.hosts.loaded import HOSTS
from packager.registry.assets import Asset
from packager.registry.project import Project

_FILTERS = {
    "line": markdown.line,
    "sentence": markdown.sentence,
    "paragraphs": markdown.paragraphs,
    "code": markdown.code,
    "counted": counted,
    "listed": listed,
}


@dataclass(frozen=True)
class Facts:
    """What the documents may say. It holds no pattern, waiver or withheld name."""

    contents: Sequence[Item]
    tables: Sequence[DescribedTable]
    assets: Sequence[Mapping[str, Any]]
    benchmark: Benchmark
    signed: bool


def write_documents(project: Project, facts: Facts, root: Path) -> list[Finding]:
    """The user's own README body and LICENSE, if they were staged, take the place of ours."""
    own_license = root / layout.LICENSE
    values = _values(project, facts) | {"own_license": own_license.exists()}
    findings = list(license_findings(project, own_license))
    for path in (layout.REVIEW_GUIDE, layout.CHECKLIST, layout.LICENSE):
        if not (root / path).exists():
            (root / path).write_bytes(render(f"documents/{path}.j2", _FILTERS, values).encode())
    file = root / layout.CARD
    try:
        body = (
            file.read_bytes().decode("utf-8-sig")
            if file.exists()
            else render("documents/README.md.j2", _FILTERS, values)
        )
        text = card(project.release, facts.tables, body)
        if project.credentialed:
            text, front_matter = credentialed_card(text, notice(project.credentialed))
            (root / layout.LOADER_CARD).write_bytes(front_matter.encode())
        file.write_bytes(text.encode())
    except UnicodeDecodeError as error:
        location = "line {}".format(error.object.count(b"\n", 0, error.start) + 1)
        findings.append(finding("policy.readme", layout.CARD, "It is not UTF-8.", location=location))
    return findings


def notice(asset: Asset) -> str:
    return (
        "**Credentialed bundle, not for public hosts.** It holds data that only those may read who hold this "
        f"agreement: {markdown.sentence(asset.license)} {layout.credentialed_mark(asset.id)}"
    )


def _values(project: Project, facts: Facts) -> dict[str, object]:
    release = project.release
    commands = [
        (f"python3 {layout.SMOKE_TEST}", "checks that no file was changed, lost or added."),
        (f"python3 {layout.IDENTITY_SCRIPT}", "searches the files for home paths, personal addresses and the like."),
        *facts.benchmark.commands,
        (f"sha256sum -c {layout.CHECKSUMS}", "checks the same hashes without our code (on macOS: `shasum -a 256 -c`)."),
    ]
    if facts.signed:
        del commands[1]
    return {
        **vars(facts),
        "release": release,
        "host": physionet.HOST if project.credentialed else HOSTS[release.host],
        "credentialed": project.credentialed,
        "notice": notice(project.credentialed) if project.credentialed else "",
        "venue": None if project.credentialed else venues().get(release.venue),
        "answers": answers(project),
        "commands": commands,
        "creators": [creator.name for creator in creators(project)] if facts.signed else [],
        "citation": citation(project, signed=True) if facts.signed else "",
    }
