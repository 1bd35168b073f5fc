"""A report that is safe in a public log."""

import re
from dataclasses import replace

from packager.catalog.rules import rule_table
from packager.detect.folding import plain
from packager.detect.identity import MASK, masked
from packager.findings import Finding
from packager.registry.identity import Identity
from packager.report import Report


def redacted(report: Report, identity: Identity) -> Report:
    """Keeps each finding's rule and place. Its words come from the rule table, which quotes nothing of the user's."""
    # Secrets and restricted ids can stand in a name as well, and only the findings know them.
    telling = {item.path for item in report.findings if item.location.endswith("name")}
    aliases: dict[str, str] = {}
    # A common given name is no finding, but beside a finding it says whose log this is.
    names = (name for person in identity.people for name in (person.name, *person.aliases))
    parts = {plain(part).lower() for name in names for part in re.findall(r"[^\W\d_]{2,}", name)}

    def safe_word(word: re.Match[str]) -> str:
        return MASK if plain(word[0]).lower() in parts else word[0]

    def safe_path(path: str) -> str:
        containers = [path[:end] for end in range(len(path)) if path.startswith("!/", end)]
        if telling.isdisjoint((path, *containers)):
            return re.sub(r"[^\W\d_]+", safe_word, masked(path, identity))
        return aliases.setdefault(path, f"(file {len(aliases) + 1}, whose name is a finding)")

    def safe(item: Finding) -> Finding:
        rule = rule_table()[item.rule]
        path = "" if item.rule.startswith(("usage.", "run.")) else safe_path(item.path)
        # Beyond its numbers, a place may name a sheet, key or column.
        numbered = (part for part in item.location.split(", ") if _is_numbered(part))
        return Finding(item.rule, item.severity, path, ", ".join(numbered), rule.cause, rule.fix, count=item.count)

    coverage = tuple(replace(entry, path="!/" * ("!/" in entry.path)) for entry in report.coverage)
    return Report(tuple(map(safe, report.findings)), coverage, refused=report.refused, gated=report.gated)


def _is_numbered(part: str) -> bool:
    word, _, number = part.partition(" ")
    return word in ("line", "row", "page", "cell", "output", "slide", "byte", "frame") and number.isdigit()
