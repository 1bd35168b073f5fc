"""What the files themselves let slip, found with the gate's own rules: accounts, author lines, a library's proxy."""

import ast
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from packager.anonymize.content import content_of, is_document
from packager.catalog import words
from packager.core.limits import Limits
from packager.core.listing import Listed
from packager.detect.identity import IdentityDetector
from packager.detect.identity.authors import is_vendored
from packager.detect.identity.places import is_ordinary
from packager.findings import Finding, Severity
from packager.fix.remedies import is_accessory
from packager.gate.scanner import read_options, scan_entries
from packager.init.affiliations import affiliation_clues, handle_parts
from packager.init.people import Clue, contact_clues
from packager.registry.identity import Identity
from packager.runtime.workers import Workers

_MOST_BYTES, _MOST_FILES = 200 * 10**6, 20_000
"""`init` only drafts. The build reads everything."""
_MOST_ACCOUNTS, _MOST_LOGOS = 20, 12
_PICTURE = re.compile(r"(?P<folder>(?:.*/)?)(?P<name>[^/]+)\.(?:png|jpe?g|svg|webp|gif|ico)")
_BORROWED = re.compile(
    rb"(?i)\b(?:adapted|copied|modified|taken|borrowed|ported|forked) from\b|\bbased on (?:https?:|the )"
)
_HEAD_BYTES, _LARGEST_DOCUMENT = 4096, 200_000


@dataclass(frozen=True)
class Traces:
    clues: list[Clue]
    in_use: set[str]
    """In lower case: the declared terms that stand in data rows, and the imported modules."""
    documents: list[str]
    """Files that name the authors, cannot be rewritten, and are no data."""


def traces_in(files: Sequence[Listed], identity: Identity, workers: Workers) -> Traces:
    by_path = {entry.path: entry for entry in _sample(files)}
    reading = read_options(Limits(), ocr=False, digests=False)
    report = scan_entries(list(by_path.values()), [partial(IdentityDetector, identity)], reading, workers)
    found = [item for item in report.findings if item.path in by_path and item.rule.startswith("identity.")]
    heads = {item.path: opening(by_path[item.path], _HEAD_BYTES) for item in found}
    data = {path for path, head in heads.items() if content_of(path, head, by_path[path].size).is_data}
    imported = {name.lower() for entry in by_path.values() if entry.path.endswith(".py") for name in _imports(entry)}
    errors = [item for item in found if item.severity is Severity.ERROR]
    papers = {item.path for item in errors if item.rule == "identity.work" and is_accessory(item.path)}
    own = [item for item in found if item.path not in data and not is_vendored(item.path)]

    def names_an_author(item: Finding) -> bool:
        if item.rule == "identity.address":
            return item.path in papers
        # A paper's source has a reader of its own, which knows what is commented out.
        is_line = item.rule == "identity.author_field" and not (is_accessory(item.path) or item.path.endswith(".tex"))
        return is_line and not _BORROWED.search(heads[item.path])

    clues = [
        *_affiliations(by_path.values(), identity),
        *(clue for item in found if item.rule == "identity.library_proxy" for clue in _library(item)),
        *_accounts([item for item in own if item.rule == "identity.home_path"], imported),
        *(clue for item in own if names_an_author(item) for clue in contact_clues(item.match, item.path)),
    ]
    in_use = {item.match.lower() for item in errors if item.path in data} | imported
    return Traces(
        clues, in_use, sorted({*(item.path for item in errors if is_accessory(item.path)), *_logos(files, identity)})
    )


def _affiliations(files: Iterable[Listed], identity: Identity) -> Iterator[Clue]:
    handles = handle_parts([term for person in identity.people for term in (*person.usernames, *person.emails)])
    for entry in files:
        if is_document(entry.path) and entry.size < _LARGEST_DOCUMENT and not is_vendored(entry.path):
            yield from affiliation_clues(opening(entry, entry.size).decode(errors="replace"), entry.path, handles)


def _logos(files: Sequence[Listed], identity: Identity) -> list[str]:
    """No search sees a logo, but its file is named after its owner, and those of partners lie beside it."""
    owners = handle_parts([*identity.organizations, *(name for person in identity.people for name in person.usernames)])
    pictures = [found for entry in files if (found := _PICTURE.fullmatch(entry.path.lower()))]
    named = {
        found[0]
        for found in pictures
        if not owners.isdisjoint(re.split(r"[\W_]+", found["name"])) and (found["name"] in owners or "logo" in found[0])
    }
    folders = {found["folder"] for found in pictures if found[0] in named}
    logos = named | {
        found[0]
        for found in pictures
        if found["folder"] in folders and (re.fullmatch(r"[a-z]{2,4}", found["name"]) or "logo" in found["name"])
    }
    # More than a page shows are somebody's data.
    return [entry.path for entry in files if entry.path.lower() in logos] if len(logos) <= _MOST_LOGOS else []


def _sample(files: Sequence[Listed]) -> Iterator[Listed]:
    """Shallow files first, where code and documents lie, and of those the small ones."""
    left = _MOST_BYTES
    for entry in sorted(files, key=lambda entry: (min(entry.path.count("/"), 2), entry.size))[:_MOST_FILES]:
        if entry.size <= left // 4:
            left -= entry.size
            yield entry


def opening(entry: Listed, size: int) -> bytes:
    with suppress(OSError), Path(entry.file).open("rb") as stream:
        return stream.read(size)
    return b""


def _imports(entry: Listed) -> Iterator[str]:
    with suppress(OSError, SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
        for node in ast.walk(ast.parse(Path(entry.file).read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield (node.module or "").partition(".")[0]


def _library(item: Finding) -> Iterator[Clue]:
    """The institution's domain, or its label at a service that hosts many libraries."""
    host = re.sub(r"\A\w+://", "", item.match).partition("/")[0].lower()
    owned = re.search(r"[\w-]+\.(?:idm\.oclc\.org|(?:edu|ac|gov|org|co)\.[a-z]{2}|[a-z]+)\Z", host)
    if owned and "openathens" not in owned[0]:
        yield Clue(f"a library's proxy in {item.path}", term=owned[0])


def _accounts(homes: Sequence[Finding], imported: Collection[str]) -> Iterator[Clue]:
    """An account named like a word or a package would be replaced where it means that."""
    first = {re.split(r"[/\\~]", item.match)[-1]: item.path for item in reversed(homes)}
    for account, path in list(reversed(first.items()))[:_MOST_ACCOUNTS]:
        is_word = is_ordinary(account.encode()) or words.is_in_dictionary(account.lower().encode())
        if re.fullmatch(r"\w[\w.-]+", account) and not is_word and account.lower() not in imported:
            yield Clue(f"a home folder in {path}", username=account)
