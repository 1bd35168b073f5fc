"""Waivers, which policy.yaml and identity.yaml both hold."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from msgspec import Meta

from packager.catalog.rules import can_be_waived, rule_table
from packager.core.patterns import is_literal, pattern_problem
from packager.core.records import Line, Record, about
from packager.findings import Finding, did_you_mean
from packager.registry.places import Places

PASSAGE_RULES = ("restricted.passage", "restricted.stock_passage")
_Digest = Annotated[
    str, Meta(pattern="^p[0-9a-f]{16}$", extra_json_schema={"x-expected": "a digest, as the finding's waiver gives it"})
]


class Waiver(Record, frozen=True):
    rule: Annotated[Line, about("The id of the rule, such as `identity.email`.")]
    reason: Annotated[Line, about("Why the finding is harmless. It never ships.")]
    path: Annotated[
        str, about("A path from the root, or a pattern. A `restricted.` waiver names exactly one file.")
    ] = ""
    match: Annotated[str, about("The matched text, to waive nothing else in those files.")] = ""
    column: Annotated[str, about("For `restricted.` rules: one identifier column, instead of a file.")] = ""
    passages: Annotated[
        tuple[_Digest, ...], about("The digests that findings offer, to waive no other passage in the file.")
    ] = ()


def waiver_faults(waivers: Sequence[Waiver], places: Places) -> Iterator[Finding]:
    for index, waiver in enumerate(waivers):
        written = [key for key in ("path", "match", "column", "passages") if ("waivers", index, key) in places.lines]
        if problem := _problem(waiver, written):
            key, message = problem
            yield places.fault("registry.waiver", ("waivers", index, key), message)


def _problem(waiver: Waiver, written: Sequence[str]) -> tuple[str, str] | None:
    restricted = waiver.rule.startswith("restricted.")
    if not can_be_waived(waiver.rule):
        return "rule", f"`{waiver.rule}` cannot be waived."
    if waiver.rule not in rule_table():
        return "rule", f"`{waiver.rule}` is no rule.{did_you_mean(waiver.rule, rule_table())}"
    if not waiver.reason.strip() or waiver.reason.strip().upper().startswith("TODO"):
        return "reason", "The waiver's reason is still to be written."
    if blank := next((key for key in written if not "".join(getattr(waiver, key)).strip()), None):
        return blank, f"The waiver's `{blank}` is blank, so it would cover more than it names."
    if waiver.rule == "restricted.shared_identifier" and not waiver.column:
        return "column", "The waiver needs a `column`; without one it would cover every identifier column."
    if waiver.column and not restricted:
        return "column", "Only a `restricted.` waiver can name a column."
    if waiver.passages and waiver.rule not in PASSAGE_RULES:
        return "passages", f"Only a waiver for `{PASSAGE_RULES[0]}` or `{PASSAGE_RULES[1]}` can name passages."
    if not waiver.path:
        return None if waiver.column else ("path", "The waiver needs a `path`.")
    if restricted and not is_literal(waiver.path):
        return "path", f"A `restricted.` waiver names one file, and `{waiver.path}` can match many."
    problem = pattern_problem(waiver.path)
    return ("path", problem) if problem else None
