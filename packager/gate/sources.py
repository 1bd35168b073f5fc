"""Leads a finding from the built file back to the place that the user can edit. No finding is dropped or lowered."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from typing import cast

import msgspec

from packager.core import layout
from packager.detect.folding import plain
from packager.findings import Finding, Place
from packager.gate.links import HostLinks
from packager.plan import Action
from packager.plan.selection import Selection
from packager.registry.places import Key
from packager.registry.project import Project
from packager.report import Report

FRONT_MATTER = "front matter"

_PUBLIC_KEYS = {"restricted_assets": {"id", "description", "license", "url", "access"}}
"""Of a registry that ships in part."""
_PUBLIC_REGISTRIES = ("release", "rai", "restricted_assets", "splits", "branches", "contract")
_LEAKS = ("identity.", "secret.", "restricted.")
_LINE = re.compile(r"line (\d+)")
_LARGEST_COMPARED = 10**6


def with_source_lines(report: Report, project: Project, root: Path) -> Report:
    """The card gains our front matter, and a repair may shorten a file. The user has to find the line in their own."""

    @cache
    def compared(path: str) -> _Comparison | None:
        built, source = root / path, project.source / project.source_paths.get(path, path)
        if path in layout.GENERATED and not _is_users_own(path, project):
            return None
        try:
            if built.stat().st_size != (size := source.stat().st_size) <= _LARGEST_COMPARED and source.is_file():
                return _Comparison(built, source, is_card=path == layout.CARD) if size else None
        except (OSError, ValueError):  # a member of a container, or a file that only the bundle has
            pass
        return None

    def moved(path: str, location: str, text: str) -> str:
        line = _LINE.match(location)
        if line and (comparison := compared(path)):
            return comparison.place(int(line[1]), text) + location[line.end() :]
        return location

    def finding(item: Finding) -> Finding:
        location = moved(item.path, item.location, _text_of(item))
        if location == item.location and item.path != layout.CARD:
            return item
        ours = card.added(_text_of(item)) if item.path == layout.CARD and (card := compared(item.path)) else 0
        return replace(item, location=location, count=item.count - ours if item.count > ours else item.count)

    for host in cast("list[HostLinks]", report.details.get("links", [])):
        for place in host["files"]:
            place["location"] = moved(place["path"], place["location"], host["host"])
    findings = (finding(item) if item.rule.startswith(_LEAKS) else item for item in report.findings)
    return replace(report, findings=tuple(findings))


class _Comparison:
    """A built file's lines beside those of its source."""

    def __init__(self, built: Path, source: Path, *, is_card: bool) -> None:
        self.built, self.source = _lines(built), _lines(source)
        self.front, self.own_front = (_front_lines(lines) if is_card else 0 for lines in (self.built, self.source))
        bodies = self.built[self.front :], self.source[self.own_front :]
        is_aligned = not is_card and len(self.built) == len(self.source)
        self.changes = [] if is_aligned else SequenceMatcher(None, *bodies).get_opcodes()

    def place(self, number: int, text: str) -> str:
        index = number - 1 - self.front
        if index < 0:
            if (own := _first(text, self.source[: self.own_front])) is not None:
                return f"line {own + 1}"
            if (index_in_body := _first(text, self.built[self.front :])) is None:
                return FRONT_MATTER
            index = index_in_body
        for kind, start, stop, own_start, own_stop in self.changes:
            if start <= index < stop:
                others = self.source[self.own_front + own_start : self.own_front + own_stop]
                is_parallel = kind == "equal" or stop - start == own_stop - own_start
                if (within := index - start if is_parallel else _first(text, others)) is not None:
                    return f"line {self.own_front + own_start + within + 1}"
        return f"line {self.front + index + 1}" + " of the built card" * bool(self.front)

    def added(self, text: str) -> int:
        """How often our part of the front matter holds the text."""
        built, own = self.built[: self.front], self.source[: self.own_front]
        return max(0, _times(text, "\n".join(built)) - _times(text, "\n".join(own)))


def _lines(file: Path) -> list[str]:
    return [line.rstrip("\r") for line in file.read_bytes().decode("utf-8-sig", "replace").split("\n")]


def _front_lines(lines: Sequence[str]) -> int:
    """With the blank lines that follow it."""
    closing = (index for index, line in enumerate(lines) if index and line.rstrip() == "---")
    end = next(closing, -1) + 1 if lines[0].rstrip() == "---" else 0
    return next((index for index in range(end, len(lines)) if lines[index].strip()), end)


def _first(text: str, lines: Sequence[str]) -> int | None:
    """The line on which the text starts; it may be wrapped."""
    whole = _spelt("\n".join(lines))
    found = _pattern(text).search(whole)
    return whole.count(b"\n", 0, found.start()) if found else None


def _times(text: str, within: str) -> int:
    return len(_pattern(text).findall(_spelt(within)))


def _spelt(text: str) -> bytes:
    return plain(text).lower()


def _pattern(text: str) -> re.Pattern[bytes]:
    """A short text has to be a whole word. Stars stand for a masked secret."""
    words = [re.escape(word) for word in _spelt(text.partition("****")[0]).split()]
    pattern = rb"\s+".join(words) or b"(?!)"
    return re.compile(pattern if len(text) > 5 else rb"(?<![a-z])%s(?![a-z])" % pattern)


def _text_of(item: Finding) -> str:
    return item.found or item.match


def _is_users_own(path: str, project: Project) -> bool:
    return (
        path in layout.USERS_OWN
        and (project.source / path).is_file()
        and Selection(project).decide(path)[0] is Action.SHIP
    )


def with_registry_sources(findings: Sequence[Finding], project: Project, generated: Collection[str]) -> list[Finding]:
    """What a generated file only repeats from a registry has to be changed there."""
    ours = {path for path in generated if not _is_users_own(path, project)}
    # An export searches the card once more, without its source beside it.
    in_our_part = {(item.path, item.rule, _text_of(item)) for item in findings if item.location == FRONT_MATTER}

    @cache
    def places_of(text: str) -> tuple[Place, ...]:
        return tuple(place for place, value in public_values(project) if _times(text, value))

    def traced(item: Finding) -> Finding:
        is_ours = item.path in ours or (item.path, item.rule, _text_of(item)) in in_our_part
        if not (is_ours and item.rule.startswith(_LEAKS)):
            return item
        places = places_of(_text_of(item))
        where = "; ".join(f"{place.path}, {place.location}" for place in places)
        remedy = f"Reword it in {where}. The generated files only repeat it." if places else item.remedy
        return replace(item, generated=True, sources=places, remedy=remedy)

    return list(map(traced, findings))


def public_values(project: Project) -> Iterator[tuple[Place, str]]:
    for name in _PUBLIC_REGISTRIES:
        if registry := getattr(project, name):
            places = project.places[name]
            for key, value in _strings(msgspec.to_builtins(registry), ()):
                is_private = key[0] in ("creators", "source") or key[-1] not in _PUBLIC_KEYS.get(name, key)
                if key in places.lines and not is_private:
                    yield Place(places.file, places.location(key)), value


def _strings(value: object, key: Key) -> Iterator[tuple[Key, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict | list | tuple):
        for part, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _strings(inner, (*key, part))
