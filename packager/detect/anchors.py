"""One pass for the built-in patterns of all detectors, which takes half the time of a pass for each."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import Enum
from functools import cache
from pkgutil import resolve_name

from packager.runtime.matcher import Hits, Matcher


class Group(Enum):
    """Each value names the function that gives the patterns. Their modules use views, which use this one."""

    CREDENTIALED = "packager.detect.credentialed:anchors"
    ESCAPES = "packager.detect.escapes:signs"
    GENERIC = "packager.detect.identity.generic:anchors"
    LINKS = "packager.detect.links:anchors"
    SECRETS = "packager.detect.secrets:anchors"
    SHAPES = "packager.detect.shapes:anchors"


@cache
def _together(binary: bool) -> tuple[Matcher, Sequence[tuple[Group, int]]]:
    # Random bytes are full of what looks like an escape.
    groups = {group: resolve_name(group.value)() for group in Group if not (binary and group is Group.ESCAPES)}
    owners = [(group, index) for group, patterns in groups.items() for index in range(len(patterns))]
    return Matcher([groups[group][index] for group, index in owners], built_in=True), owners


def anchors_in(data: bytes, *, binary: bool) -> Mapping[Group, Hits]:
    """For each group, the hits that a matcher of its patterns alone would give."""
    matcher, owners = _together(binary)
    found: defaultdict[Group, Hits] = defaultdict(list)
    for number, end in matcher.hits(data):
        group, index = owners[number]
        found[group].append((index, end))
    return found
