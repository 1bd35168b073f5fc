"""policy.yaml: what may ship, and the exceptions that the authors answer for."""

import codecs
from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, field

from packager.core.limits import Limits
from packager.core.patterns import pattern_problem
from packager.core.records import Line, Record, about
from packager.findings import Finding
from packager.registry.places import Places
from packager.registry.waiver import Waiver, waiver_faults


class MinCellCount(Record, frozen=True):
    files: Annotated[tuple[Line, ...], Meta(min_length=1), about("Patterns of the aggregate tables.")]
    minimum: Annotated[int, Meta(ge=2), about("The smallest count, other than 0, that may ship.")]
    columns: Annotated[tuple[Line, ...], about("The columns that hold counts. Default: all of whole numbers.")] = ()


class Policy(Record, frozen=True):
    include: Annotated[
        tuple[Line, ...], Meta(min_length=1), about("What ships. Patterns are anchored at the source's root.")
    ]
    exclude: Annotated[tuple[Line, ...], about("What stays behind, in gitignore syntax.")] = ()
    encodings: Annotated[
        dict[str, str], about("The encoding of tables, by pattern, such as `legacy/*.csv: shift_jis`.")
    ] = field(default_factory=dict)
    ocr: Annotated[bool, about("Read text in pictures. Needs the `ocr` extra.")] = False
    picture_search: Annotated[
        Literal["standard", "deep"], about("`deep` finds smaller crops of withheld pictures, and takes longer.")
    ] = "standard"
    min_cell_count: Annotated[tuple[MinCellCount, ...], about("Flag small counts in aggregate tables.")] = ()
    waivers: Annotated[tuple[Waiver, ...], about("Findings that you have read and accept.")] = ()
    limits: Annotated[Limits, about("Bounds on what is read.")] = field(default_factory=Limits)


def policy_faults(policy: Policy, places: Places) -> Iterator[Finding]:
    for key, patterns in (("include", policy.include), ("exclude", policy.exclude)):
        for index, pattern in enumerate(patterns):
            if problem := pattern_problem(pattern, negation=True):
                yield places.fault("registry.pattern", (key, index), problem)
    for pattern, encoding in policy.encodings.items():
        if problem := pattern_problem(pattern):
            yield places.fault("registry.pattern", ("encodings", pattern), problem)
        try:
            codecs.lookup(encoding)
            "".encode(encoding)
        except LookupError:
            yield places.fault(
                "registry.value",
                ("encodings", pattern),
                f"`{encoding}` is no known encoding.",
                remedy="Use one of Python's names, such as utf-8, utf-16-le, cp1252, shift_jis or gbk.",
            )
    yield from waiver_faults(policy.waivers, places)
