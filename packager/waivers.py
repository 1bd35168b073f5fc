"""The one place where waivers are applied, and the waiver that a finding would need."""

import json
import re
import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from posixpath import commonpath, dirname

from msgspec.structs import replace as replace_keys

from packager.catalog.rules import can_be_waived
from packager.core.patterns import folded, is_literal, literal, matches, matches_anchored
from packager.core.wording import counted
from packager.findings import Finding, Severity
from packager.registry.places import Places
from packager.registry.waiver import Waiver


def waived(
    findings: Iterable[Finding], sources: Sequence[tuple[Sequence[Waiver], Places]], *, idle: tuple[str, ...] = ()
) -> tuple[Finding, ...]:
    """The findings with waivers applied, and warnings of wide ones, and of unused ones outside the `idle` families."""
    waivers = [(waiver, places, index) for listed, places in sources for index, waiver in enumerate(listed)]
    covered: defaultdict[int, list[Finding]] = defaultdict(list)
    result = []
    for item in findings:
        covering = [number for number, (waiver, _, _) in enumerate(waivers) if covers(waiver, item)]
        for number in covering:
            covered[number].append(item)
        reason = waivers[covering[0]][0].reason if covering else ""
        result.append(replace(item, severity=Severity.WAIVED, reason=reason) if covering else item)
    for number, (waiver, places, index) in enumerate(waivers):
        key, is_idle = ("waivers", index), waiver.rule.startswith(idle)
        if number not in covered and not is_idle:
            message = f"The waiver for `{waiver.rule}` matched no finding."
            unquoted = replace_keys(waiver, match="")
            near = (item for item in result if item.severity is not Severity.WAIVED and covers(unquoted, item))
            if text := next(filter(None, map(_quotable, near)), ""):
                message += f" One in that place has `{text}` as its `match`."
            result.append(places.fault("policy.unused_waiver", key, message))
        elif (gone := set(waiver.passages) - {item.passage for item in covered[number]}) and not is_idle:
            message = f"Of the waiver's passages, these matched no finding: {', '.join(sorted(gone))}."
            result.append(places.fault("policy.unused_waiver", (*key, "passages"), message))
        elif waiver.rule == "restricted.passage" and covered[number] and not (waiver.passages or waiver.match):
            passages = counted(sum(item.count for item in covered[number]), "passage")
            message = f"The waiver covers all of `{waiver.path}`: {passages} now, and any that is added."
            result.append(places.fault("policy.wide_waiver", key, message))
    return tuple(result)


def waivers_for(findings: Iterable[Finding]) -> list[str]:
    """As few waivers as cover them: one for each text, over the folder of all its files, or for a file's passages."""
    alike: defaultdict[object, list[Finding]] = defaultdict(list)
    for item in findings:
        alike[(item.rule, folded(text)) if (text := _quotable(item)) else (item.rule, item.path, item.column)].append(
            item
        )
    return list(dict.fromkeys(filter(None, map(_waiver, alike.values()))))


def waiver_for(item: Finding) -> str:
    """YAML to paste under `waivers:`, as narrow as it can be; empty if the finding cannot be waived."""
    return _waiver([item])


def _quotable(item: Finding) -> str:
    """A restricted value must not be copied into a registry, and a mask of stars names no one secret."""
    text = "" if item.rule.startswith("restricted.") else item.found or item.match
    return text if text.strip("* ") else ""


def _paths(item: Finding) -> set[str]:
    return {place.path for place in item.sources if _quotable(item)} or {item.path}


def _pattern(paths: Collection[str]) -> str:
    if len(paths) == 1:
        return literal(*paths)
    folder = commonpath([dirname(path.replace("!/", "/")) for path in paths])
    return f"{literal(folder)}/**" if folder else "**"


def _waiver(items: Sequence[Finding]) -> str:
    item, paths = items[0], {path for one in items for path in _paths(one)}
    if item.severity is Severity.WAIVED or item.firm or not can_be_waived(item.rule):
        return ""
    if item.rule == "restricted.shared_identifier":
        keys = {"column": item.column}
    elif not item.path:
        return ""
    else:
        keys = {"path": _pattern(paths)} | ({"match": text} if (text := _quotable(item)) else {})
    lines = [f"  {key}: {_quoted(value)}" for key, value in keys.items()]
    if item.passage:
        listed = ", ".join(dict.fromkeys(one.passage for one in items))
        lines += textwrap.wrap(f"passages: [{listed}]", 100, initial_indent="  ", subsequent_indent="    ")
    return "\n".join([f"- rule: {item.rule}", *lines, '  reason: "TODO: say why this is harmless"'])


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def covers(waiver: Waiver, item: Finding) -> bool:
    return (
        waiver.rule == item.rule
        and (not waiver.passages or item.passage in waiver.passages)
        and can_be_waived(item.rule)
        and not item.firm
        and (not waiver.match or _quotes(waiver.match, item))
        and (not waiver.column or folded(waiver.column.strip()) == folded(item.column.strip()))
        and (not waiver.path or _names(waiver, item.path) or _names_source(waiver, item))
    )


def _quotes(text: str, item: Finding) -> bool:
    """A declared term stands for all its spellings, and a spelling for itself alone."""
    quoted, match, found, excerpt = (
        " ".join(folded(one).split()) for one in (text, item.match, item.found, item.excerpt)
    )
    # More of the excerpt names one place, so it cannot stand for others.
    is_whole_place = item.count == 1 and bool(found) and found in quoted and quoted in excerpt
    return is_whole_place or quoted in (match, found or match)


def _names_source(waiver: Waiver, item: Finding) -> bool:
    """It has to say `registries/`, or a pattern meant for the payload's YAML files would do."""
    is_meant = bool(waiver.match and item.sources) and waiver.path.startswith("registries/")
    return is_meant and all(_names(waiver, path) for path in _paths(item))


def _names(waiver: Waiver, path: str) -> bool:
    pattern = waiver.path
    if waiver.rule.startswith("restricted."):
        # One file, with its members if it is a container; never a folder.
        file = re.sub(r"\\(.)", r"\1", pattern).removeprefix("./").removeprefix("/")
        return path == file or path.startswith(file + "!/")
    pattern, path = pattern.replace("!/", "/"), path.replace("!/", "/")
    # `LICENSE` means that one file, and `*.md` means any depth.
    return pattern == path or (matches_anchored if is_literal(pattern) else matches)(pattern, path)
