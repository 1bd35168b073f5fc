"""Drafts who must not be found, from all that a folder says of its authors and their work."""

import getpass
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from packager.core.listing import Listed
from packager.detect.identity.project_names import ProjectNames, project_names
from packager.detect.identity.works import Form, parsed
from packager.init import readme
from packager.init.credits import credit_clues
from packager.init.git import git_clues, repository_names
from packager.init.people import Clue, Gathered, gather, name_key
from packager.init.references import own_references, references
from packager.init.traces import opening, traces_in
from packager.runtime.workers import Workers

_README = re.compile(r"(?i)(?:docs/|\.github/)?readme[^/]*(?<!\.pdf)")
_INNER_README = re.compile(r"(?i)(?:[^/]+/){1,2}readme\w*\.(?:md|rst|txt)")
_CITATION_FILE = re.compile(r"(?i)(?:\w+/)?(?:citation|cite|citing)s?(?:\.(?:bib|md|txt|rst))?")
_LARGEST = 10**6


@dataclass(frozen=True)
class Evidence:
    clues: list[Clue]
    names: ProjectNames
    in_use: set[str]
    documents: list[str]
    """Files that name the authors, cannot be rewritten, and are no data."""

    def gathered(self, more: Sequence[Clue] = ()) -> Gathered:
        return gather([*self.clues, *more], self.names.includes, self.in_use)


def evidence_in(root: Path, files: Sequence[Listed], shipping: Sequence[Listed], workers: Workers) -> Evidence:
    """`shipping` are those of the `files` that may ship."""
    pages = {
        e.path: opening(e, _LARGEST) for e in files if _README.fullmatch(e.path) or _CITATION_FILE.fullmatch(e.path)
    }
    main = next((pages[path] for path in sorted(pages, key=len) if path.lower().startswith("readme")), b"")
    candidates = [root.resolve().name, *repository_names(root)]
    names = project_names(candidates, readme.heading_of(main), main.decode(errors="replace"))
    # A README further down is as often a third party's, unless it is headed by the project's name.
    inner = {e.path: opening(e, _LARGEST) for e in files if _INNER_README.fullmatch(e.path) and e.path not in pages}
    pages |= {path: data for path, data in inner.items() if names.opens(readme.heading_of(data))}
    stated = [*credit_clues(files), *git_clues(root)]
    clues = [*_page_clues(pages, stated, names), *stated]
    with suppress(OSError, KeyError):
        clues.append(Clue("this machine's account", username=getpass.getuser()))
    traces = traces_in(shipping, gather(clues, names.includes).identity(), workers)
    return Evidence([*clues, *traces.clues], names, traces.in_use, traces.documents)


def _page_clues(pages: dict[str, bytes], stated: Sequence[Clue], names: ProjectNames) -> list[Clue]:
    """Each kind of clue helps to read the next: the citation's authors tell a byline, and both tell the own links."""
    clues: list[Clue] = []
    tags: list[str] = []

    def people() -> set[bytes]:
        return {name_key(clue.name) for clue in (*clues, *stated) if " " in clue.name and not clue.is_passing}

    for path, data in pages.items():
        found = list(references(data))
        if _CITATION_FILE.fullmatch(path):
            found = [replace(entry, under_citation=True) for entry in found]
        top = readme.opening_of(data).decode(errors="replace")
        for entry in own_references(found, people(), names, top):
            clues += entry.clues(f"{path}, the citation that it asks for", names)
            tags.append(entry.tag.lower())
    for path, data in pages.items():
        clues += readme.citation_clues(data, path)
        clues += readme.byline_clues(data, path, people())
    titles = [clue.work for clue in (*clues, *stated) if len(clue.work.split()) > 3]
    for path, data in pages.items():
        clues += [*readme.link_clues(data, path, names, people(), [*titles, *tags]), *readme.thanks_clues(data, path)]
    return [*clues, *_heading_as_title(pages, clues)]


def _heading_as_title(pages: dict[str, bytes], clues: Sequence[Clue]) -> Iterator[Clue]:
    """Where a paper is linked and never named, the README is usually headed by its title."""
    forms = {parsed(clue.work).form for clue in clues if clue.work}
    if Form.TITLE not in forms and forms & {Form.ARXIV, Form.ANTHOLOGY, Form.DOI}:
        headings = ((path, readme.heading_of(data)) for path, data in pages.items())
        yield from (Clue(f"{path}, its heading", work=text) for path, text in headings if len(text.split()) > 5)
