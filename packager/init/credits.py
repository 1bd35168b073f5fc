"""Authors, as citation files, package metadata and papers state them. No file is run."""

import ast
import configparser
import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import yaml

from packager.core.listing import Listed
from packager.detect.identity.authors import is_vendored
from packager.init.git import PUBLIC_HOSTS, owner_clues
from packager.init.latex import latex_clues
from packager.init.people import Clue, contact_clues, reads_as_name

_LARGEST = 2 * 10**6
_DEEPEST = 3
_MALFORMED = (
    OSError,
    ValueError,
    TypeError,
    AttributeError,
    SyntaxError,
    RecursionError,
    yaml.YAMLError,
    configparser.Error,
)


def credit_clues(files: Iterable[Listed]) -> list[Clue]:
    clues: list[Clue] = []
    for entry in files:
        name = entry.path.rpartition("/")[2].lower()
        read = next((reader for pattern, reader in _READERS.items() if fnmatch(name, pattern)), None)
        if read and entry.size < _LARGEST and entry.path.count("/") <= _DEEPEST and not is_vendored(entry.path):
            # These are hints for a draft that the user reads, so a malformed file only gives fewer of them.
            with suppress(*_MALFORMED):
                clues.extend(read(Path(entry.file).read_text("utf-8-sig", errors="replace"), entry.path))
    return clues


def _contacts(value: Any, source: str) -> Iterator[Clue]:
    """A person as most formats write one: `Name <address>`, a mapping, or a list of either."""
    if isinstance(value, list):
        for item in value:
            yield from _contacts(item, source)
    elif isinstance(value, dict):
        parts = ("given-names", "givenName", "name-particle", "family-names", "familyName")
        name = " ".join(value[part] for part in parts if value.get(part)) or value.get("name", "")
        affiliation = value.get("affiliation") or ""
        yield Clue(
            source,
            " ".join(reversed(name.split(", ", 1))),
            value.get("email") or "",
            value.get("alias") or "",
            affiliation.get("name", "") if isinstance(affiliation, dict) else str(affiliation),
            (value.get("orcid") or "").rpartition("/")[2],
        )
    elif isinstance(value, str):
        # In a list of authors, `Wendrow, I.` is one person.
        is_inverted = re.fullmatch(r"([^\s,]+), ([^\s,]+(?: [A-Z]\.?)*)", value.strip())
        yield from contact_clues(f"{is_inverted[2]} {is_inverted[1]}" if is_inverted else value, source)


def _section(section: Any, source: str) -> Iterator[Clue]:
    for key in ("authors", "Authors", "author", "maintainers", "maintainer", "contributors", "creators", "contact"):
        yield from _contacts(section.get(key), source)
    for key in ("author_email", "maintainer_email"):
        yield from _contacts(section.get(key), source)
    for key in ("DatasetDOI", "doi"):
        yield from [Clue(source, work=section[key])] if "10." in str(section.get(key)) else []
    addresses = [section.get(key) for key in ("repository-code", "repository", "codeRepository", "url", "homepage")]
    addresses += [url for key, url in section.get("urls", {}).items() if re.match("(?i)home|repo|source|code", key)]
    for address in addresses:
        text = str(address.get("url") if isinstance(address, dict) else address)
        if any(host in text for host in PUBLIC_HOSTS):
            yield from owner_clues(text, source, of_project=True)
        elif text.startswith("http"):
            yield Clue(source, work=text)


def _citation(text: str, source: str) -> Iterator[Clue]:
    document = yaml.load(text, yaml.BaseLoader)
    yield from _section(document, source)
    for work in (document, document.get("preferred-citation") or {}):
        yield from (replace(clue, is_listed=True) for clue in _contacts(work.get("authors"), source))
        ids = (entry.get("value") for entry in work.get("identifiers") or ())
        yield from (Clue(source, work=text) for text in (work.get("title"), work.get("doi"), *ids) if text)
        yield from _section({"url": work.get("url")}, source)


def _toml(text: str, source: str) -> Iterator[Clue]:
    document = tomllib.loads(text)
    for section in (document.get("project"), document.get("package"), document.get("tool", {}).get("poetry")):
        yield from _section(section or {}, source)


def _json(text: str, source: str) -> Iterator[Clue]:
    return _section(json.loads(text), source)


def _setup_cfg(text: str, source: str) -> Iterator[Clue]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    return _section(dict(parser.items("metadata")), source)


def _setup_py(text: str, source: str) -> Iterator[Clue]:
    keywords = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.keyword))
    return _section({node.arg: node.value.value for node in keywords if isinstance(node.value, ast.Constant)}, source)


def _copyright(text: str, source: str) -> Iterator[Clue]:
    """Only a notice at the top of the project's own licence; those further in belong to the licence's writers."""
    opening = text[:600] if "/" not in source and "Free Software Foundation" not in text[:600] else ""
    for notice in re.findall(
        r"(?im)^[ \t]*copyright\W+(?:c\W+)?[\d\s,-]*?(?:present\W+|by )?([^\W\d].+?)\.?\r?$", opening
    ):
        holders = re.sub(r"<.*?>|\(.*?\)|,? (?i:all rights reserved|and (?:its )?affiliates)", "", notice)
        for holder in (part.strip(" .") for part in re.split(r"\s*(?:,(?! Inc| Ltd)|\band\b|&)\s*(?:the )?", holders)):
            if re.match(r"(?i)notice|holder|owner|license|(?:the )?(?:authors|contributors|others)$", holder):
                continue
            if reads_as_name(holder) and not re.search(
                r"(?i:authors|contributors|team|developers)|\b[A-Z]{2,}\b.* .*[a-z]|\bAI\b", holder
            ):
                yield Clue(source, name=holder)
            elif re.fullmatch(r"[a-z][a-z\d_-]+", holder):
                yield Clue(source, username=holder)
            else:
                yield Clue(source, organization=holder)


def _run_metadata(text: str, source: str) -> Iterator[Clue]:
    run = json.loads(text)
    yield Clue("a wandb run", email=run.get("email") or "", username=run.get("username") or "")
    yield Clue("a wandb run", term=run.get("host") if "." in run.get("host", "") else "")


_READERS: dict[str, Callable[[str, str], Iterator[Clue]]] = {
    "citation.cff": _citation,
    "pyproject.toml": _toml,
    "cargo.toml": _toml,
    "package.json": _json,
    "codemeta.json": _json,
    ".zenodo.json": _json,
    "dataset_description.json": _json,
    "setup.cfg": _setup_cfg,
    "setup.py": _setup_py,
    "*.tex": latex_clues,
    "licen[cs]e*": _copyright,
    "wandb-metadata.json": _run_metadata,
}
