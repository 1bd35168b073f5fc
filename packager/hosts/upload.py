"""What a host's form is given and gives, and the wording that several hosts share."""

import datetime
import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from packager.catalog.licenses import License
from packager.findings import Finding, finding

ACCOUNT_PLACEHOLDER = "REPLACE-WITH-ACCOUNT"
CONTACT_PLACEHOLDER = "REPLACE-WITH-CONTACT@example.org"
REGISTRY = "registries/release.yaml"


@dataclass(frozen=True)
class Described:
    """What a host is told of a release. It sees nothing else of the project."""

    name: str
    title: str
    description: str
    version: str
    date: datetime.date
    license: str
    terms: License
    url: str
    keywords: Sequence[str]
    account: str
    contact: str
    creators: Sequence[tuple[str, str]]
    """Each name with its affiliation."""


@dataclass(frozen=True)
class Upload:
    host_name: str
    page: re.Match[str] | None
    """Where the release's `url` is a page of this host."""
    release: Described
    folder: Path
    """Where the export will be."""
    zips: Sequence[Path]
    """Where its zips will be."""
    findings: list[Finding] = field(default_factory=list)

    def repository(self) -> tuple[str, str]:
        """The account and the name. Where `url` is a page of this host, it supplies both."""
        page = self.page
        account = self.release.account.strip() or (page["account"] if page else "")
        if page and account.casefold() != page["account"].casefold():
            message = f"The upload goes to the account `{account}`, and `url` names `{page['account']}`."
            self.findings.append(finding("host.address", REGISTRY, message))
        return account or self.placeholder("account", ACCOUNT_PLACEHOLDER), page["name"] if page else self.release.name

    def placeholder(self, key: str, text: str) -> str:
        message = f"{self.host_name} needs the {key}, and none was given. `{text}` is a placeholder for it."
        remedy = f"Give an anonymous one as `--{key}`, or as `{key}` in release.yaml, and run the command again."
        self.findings.append(finding("host.placeholder", REGISTRY, message, remedy=remedy))
        return text

    def unknown_license(self, instead: str) -> None:
        message = f"We know no {self.host_name} id for the licence `{self.release.license}`, so {instead}."
        self.findings.append(finding("host.license", REGISTRY, message))

    @property
    def title(self) -> str:
        return " ".join(self.release.title.split())

    @property
    def terms(self) -> str:
        terms = self.release.terms
        return f"Licence: {terms.name}{f' ({terms.url})' if terms.url else ''}. See the file LICENSE."


@dataclass(frozen=True)
class Form:
    commands: Sequence[str]
    """For a POSIX shell."""
    metadata: object = None
    before: str = ""
    """What the user must have set for the commands."""


def as_html(text: str) -> str:
    paragraphs = (" ".join(part.split()) for part in re.split(r"\n\s*\n", text.strip()))
    return "".join(f"<p>{html.escape(paragraph, quote=False)}</p>" for paragraph in paragraphs)


def json_value(*keys: str) -> str:
    """A filter that prints one value of a host's answer, or stops with the whole answer. It spares the user jq."""
    way = "".join(f'["{key}"]' for key in keys)
    program = f'import json,sys; a=json.load(sys.stdin); print(a{way}) if "{keys[0]}" in a else sys.exit(a)'
    return f"python3 -c '{program}'"
