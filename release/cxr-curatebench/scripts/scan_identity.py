#!/usr/bin/env python3
"""Looks through this bundle for traces of who made it. Needs Python 3.9 or later, and nothing else.

    python scripts/scan_identity.py                  home folders, mail addresses, version control data
    python scripts/scan_identity.py --terms FILE     also each line of FILE: names, accounts, institutions

This script holds no name, so it gives none away. It reads file names and stored bytes, and opens zip, tar, gzip,
bzip2 and xz. It does not decode PDF pages, Parquet values or pictures.
Exit status: 0 if nothing was found, 1 if something was or a file could not be read, 2 for a wrong call.
"""

from __future__ import annotations

import argparse
import bz2
import gzip
import html
import lzma
import os
import re
import sys
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, Callable
from urllib.parse import unquote

BLOCK = 1 << 22
OVERLAP = 1 << 12
MAX_DEPTH = 8
ADDED_BY_HOSTS = (".git", ".cache")
LITTER = ("__pycache__", ".DS_Store")
VERSION_CONTROL = (".git", ".hg", ".svn")
COMPRESSED: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)

# Accounts and pages that stand for anybody.
ANYBODY = re.compile(
    r"""(?ix) (?: anon.* | your.* | x+ | y+ | z+
    | (?:my|some|the|an?|test|example|dummy|fake)?(?:user|account|login|net)?(?:name|id)?
    | about|account|admin|administrator|all|anon|anonymised|anonymized|anonymous|api|app|appuser|appveyor
    | assets|author|authors|azureuser|bar|build|builder|cdsw|centos|ci|circleci|coder|codespace|components|conda
    | contact|container|css|dashboard|data|debian|default|demo|dev|developer|docker|docs|download|downloads|ec2user
    | en|example|faq|feed|file|files|fonts|foo|git|github|gitlabrunner|guest|hadoop|help|images|img|index|jdoe
    | jenkins|j(?:ohn)?doe|jovyan|js|jupyter|kaggle|linuxbrew|list|login|logout|main|mambauser|me|myname|myself
    | myuser|myusername|name|new|news|nobody|node|nonroot|notebook|oai|owner|page|pages|path|person|pi|placeholder
    | postgres|profile|public|pyodide|redacted|researcher|reviewer|root|runner|runneradmin|sagemakeruser|sandbox
    | search|settings|shared|somebody|someone|someuser|spark|static|studiolabuser|styles|system|test|tester|testuser
    | travis|ubuntu|unknown|user|userid|username|users|usr|vagrant|view|views|vscode|vsts|webuser|whoever|worker|www
    | wwwdata|you
    ) \d*"""
)
# Parts of mail addresses that belong to no one person.
NO_PERSON = re.compile(
    r"""(?ix)
      abc|abuse|address|admin|announce|anon|anonymised|anonymized|anonymous|api|author|bar|baz|board|bug|bugs|chair
    | chairs|community|company|conduct|contact|data|dev|devel|developers|discuss|discussion|doe|domain|donotreply
    | email|enquiries|example|feedback|first|firstname|foo|git|googlegroups|hello|help|helpdesk|host|hostname|info
    | inquiries|institution|invalid|j(?:ohn|ane)|j(?:ohn)?doe|last|lastname|legal|licensing|list|lists|localdomain
    | localhost|mail|maintainers|me|my|mycompany|mydomain|myemail|name|no|nobody|noreply|np|office|opensource|org
    | firstauthor|secondauthor|hippo
    | aaai|aclweb|aclrollingreview|iclr|icml|miccai|neurips|nips|openreview|thecvf
    | arxiv|figshare|github|huggingface|kaggle|mlcommons|openml|physionet|zenodo
    | placeholder|postmaster|press|privacy|redacted|remote|reply|sales|sample|security|self|server|service|somebody
    | someone|something|somewhere|support|team|test|torch|uni|univ|university|user|username|users|webmaster|xxx|xyz
    | you|your|yourcompany|yourdomain|youremail|yourname
    """
)
OTHERS_CODE = re.compile(
    r"""(?ix) (?:3rd|third)[_-]?party|vendor|extern|-packages|node_modules|(?:libs?|deps|jars|wheels)/.*-\d+\.\d
    | bzlib|cider|coco|detectron2|fairseq|lm[_-]eval|mmcv|mmdet|mmseg|mosesdecoder|pybind11|timm|zlib"""
)
HOME = re.compile(
    r"""(?:^|[\s"'=])(?P<path>(?:/home/|/Users/|[A-Z]:\\+Users\\+)(?P<who>[A-Za-z][\w-]{2,31}))[/\\]""", re.A
)
CREDIT = re.compile(r"(?i)copyright|\(c\)|©|thanks to|(?:contributed|reported) by")
ADDRESS = re.compile(
    r"""(?:^|[\s"'<])(?P<address>[a-z][\w.]{1,63}@(?:[a-z][a-z-]+\.)+(?:edu|com|org|gov|ac\.uk|de|cn|ch|ca|fr))[\s"'>,]""",
    re.A,
)
# Dataset rows may hold other people's addresses, so addresses count in documents and code alone.
DOCUMENT = re.compile(r"(?i)\.(?:md|rst|tex|bib|py|sh|toml|cfg|cff|ya?ml)\Z")
ESCAPE = re.compile(r"(?:\\+u[0-9a-fA-F]{4})+|\\+[nrt]")
NO_ACCENT_TO_DROP = str.maketrans("łøđı", "lodi")


def folded(text: str) -> str:
    """In lower case, without accents."""
    if text.isascii():
        return text.lower()
    return re.sub("[\u0300-\u036f\u00ad\u200b]", "", unicodedata.normalize("NFKD", text.casefold())).translate(
        NO_ACCENT_TO_DROP
    )


def unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        return bytes.fromhex(re.sub(r"\\+u", "", escape[0])).decode("utf-16-be", "ignore") if "u" in escape[0] else " "

    return unquote(html.unescape(ESCAPE.sub(character, text)))


class Term:
    def __init__(self, typed: str) -> None:
        self.typed = typed
        words = re.findall(r"[^\W_]+", folded(typed)) or [folded(typed)]
        self.longest = max(words, key=len)
        pattern = r"[\W_]{0,8}".join(map(re.escape, words))
        # A short term is part of too many words, so it must stand apart.
        self.is_short = len("".join(words)) < 6 and typed.isascii()
        self.pattern = re.compile(f"(?<![a-z]){pattern}(?![a-z])" if self.is_short else pattern)

    def is_in(self, text: str) -> bool:
        return self.longest in text and bool(self.pattern.search(text))


def lines_with(text: str, *marks: str) -> Iterator[str]:
    return (line + "\n" for line in text.split("\n") if any(mark in line for mark in marks))


def generic_traces(text: str, path: str) -> Iterator[str]:
    if "/home/" in text or "Users" in text:
        for found in HOME.finditer(text):
            if not ANYBODY.fullmatch(re.sub("[_-]", "", found["who"])):
                yield f"home folder {found['path']}"
    if (
        "@" in text
        and DOCUMENT.search(path)
        and not OTHERS_CODE.search(path)
        and not re.search("\0|vocab|merges", text[:OVERLAP] + path)
    ):
        for line in lines_with(text, "@"):
            for found in () if CREDIT.search(line) else ADDRESS.finditer(line):
                if not any(NO_PERSON.fullmatch(part) for part in re.split(r"[@._\d]+", found["address"])[:-1]):
                    yield f"mail address {found['address']}"


class Scan:
    def __init__(self, terms: list[Term]) -> None:
        self.terms = terms
        self.traces: set[tuple[str, str]] = set()
        self.files = 0

    def text(self, data: bytes, path: str) -> None:
        text = data.decode("utf-8", "replace")
        self.traces.update((path, trace) for trace in generic_traces(text, path))
        if self.terms:
            binary = b"\0" in data
            # Without its zeros, UTF-16 reads as Latin-1 does.
            readings = {folded(each) for each in {text, unescaped(text), data.replace(b"\0", b"").decode("latin-1")}}
            for term in self.terms:
                if not (binary and len(term.typed) < 5 and term.is_short) and any(map(term.is_in, readings)):
                    self.traces.add((path, f"term {term.typed}"))

    def name(self, name: str, path: str) -> None:
        self.text(name.encode("utf-8", "replace"), path)
        folders = path.split("/")
        for index, folder in enumerate(folders):
            if folder in VERSION_CONTROL:
                self.traces.add(("/".join(folders[: index + 1]), "version control data"))

    def stream(self, stream: IO[bytes], path: str, depth: int = 0) -> None:
        head = stream.read(512)
        stream.seek(0)
        opener = next((opener for magic, opener in COMPRESSED.items() if head.startswith(magic)), None)
        if depth < MAX_DEPTH and (opener or head.startswith(b"PK\3\4") or head[257:262] == b"ustar"):
            try:
                if opener:
                    self.stream(opener(stream), path, depth + 1)
                else:
                    self.archive(stream, path, depth + 1, is_zip=head.startswith(b"PK\3\4"))
                return
            except DAMAGE as error:
                print(f"{path}: could not be opened ({error}), so its stored bytes were searched", file=sys.stderr)
                stream.seek(0)
        previous = b""
        while block := stream.read(BLOCK):
            self.text(previous + block, path)
            # The cut falls between words, so that no part of a word passes for a whole one.
            previous = re.sub(rb"\A\S{0,1024}", b"", block[-OVERLAP:])

    def archive(self, stream: IO[bytes], path: str, depth: int, *, is_zip: bool) -> None:
        if is_zip:
            with zipfile.ZipFile(stream) as archive:
                self.text(archive.comment, path)
                for entry in archive.infolist():
                    self.name(entry.filename, f"{path}!/{entry.filename}")
                    with archive.open(entry) as member:
                        self.stream(member, f"{path}!/{entry.filename}", depth)
        else:
            with tarfile.open(fileobj=stream, mode="r:") as tar:
                for info in tar:
                    self.name(f"{info.name}\n{info.uname}\n{info.gname}\n{info.linkname}", f"{path}!/{info.name}")
                    if info.isfile() and (content := tar.extractfile(info)):
                        self.stream(content, f"{path}!/{info.name}", depth)

    def folder(self, folder: Path, root: Path) -> None:
        for entry in sorted(folder.iterdir()):
            if entry.name in LITTER or (folder == root and entry.name in ADDED_BY_HOSTS):
                continue
            path = entry.relative_to(root).as_posix()
            self.name(path, path)
            try:
                # A download cache links to its files, so a link to a file is read as that file.
                if entry.is_file():
                    self.files += 1
                    with entry.open("rb") as stream:
                        self.stream(stream, path)
                elif entry.is_symlink():
                    self.text(os.fsencode(entry.readlink()), path)
                elif entry.is_dir() and entry.name not in VERSION_CONTROL:
                    self.folder(entry, root)
            except DAMAGE as error:
                self.traces.add((path, f"could not be read ({error})"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bundle", nargs="?", type=Path, default=Path(__file__).absolute().parent.parent)
    parser.add_argument("--terms", metavar="FILE", type=Path, help="UTF-8, one term a line; keep it outside the bundle")
    arguments = parser.parse_args()
    terms = []
    if arguments.terms:
        try:
            lines = [line.strip() for line in arguments.terms.read_text("utf-8-sig").splitlines()]
        except (OSError, UnicodeError) as error:
            parser.error(f"cannot read {arguments.terms} as UTF-8 text: {error}")
        terms = [Term(line) for line in lines if line and not line.startswith("#")]
        if not terms or any("\0" in line for line in lines):
            parser.error(f"{arguments.terms} must hold one term a line, saved as UTF-8")
    if not arguments.bundle.is_dir():
        parser.error(f"{arguments.bundle} is not a folder")
    scan = Scan(terms)
    scan.folder(arguments.bundle, arguments.bundle)
    for path, trace in sorted(scan.traces):
        line = "".join(character if character.isprintable() else "?" for character in f"{path}: {trace}")
        print(line.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))
    print(f"Files read: {scan.files}. Terms given: {len(terms)}. Traces found: {len(scan.traces)}.")
    return 1 if scan.traces or not scan.files else 0


if __name__ == "__main__":
    sys.exit(main())
