"""What the project calls itself. A reviewer may know that, so it is no identity, and nor is a team named after it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from packager.catalog import words
from packager.detect.decodings import plain

_AROUND_A_NAME = re.compile(
    r"(?i)\b(?:the|teams?|authors?|contributors?|developers?|maintainers?|project|datasets?|benchmark|community)\b"
)
_AFTER_A_NAME = rb"(?:v?\d+|team|dev|authors|project|org|official|bench(?:mark)?|data(?:sets?)?|web|site)*"


def _key(text: str) -> bytes:
    return re.sub(rb"[\W_]+", b"", plain(text).lower())


@dataclass(frozen=True)
class ProjectNames:
    keys: frozenset[bytes] = frozenset()

    @classmethod
    def of(cls, *names: str) -> "ProjectNames":
        return cls(frozenset(filter(None, map(_key, names))))

    def includes(self, text: str) -> bool:
        """As `ToadBench`, `toadbench2` and `The ToadBench Team` are."""
        bare = _key(_AROUND_A_NAME.sub("", text))
        return any(
            re.fullmatch(re.escape(key) + _AFTER_A_NAME, each) for key in self.keys for each in (bare, _key(text))
        )

    def opens(self, title: str) -> bool:
        return self.includes(re.split(r":| [-–—]+ ", title)[0])

    def is_part_of(self, address: str) -> bool:
        """Whether a label of the host or a folder of the path is the name."""
        return any(self.includes(part) and not words.is_everyday(_key(part)) for part in re.split(r"[/.]", address))


def project_names(candidates: Iterable[str], heading: str, readme: str) -> ProjectNames:
    """A folder or a repository may be named after its owner, so its name counts only if the README uses it too."""
    lead = re.split(r"[:(|]| [-–—]+ ", heading)[0]
    prose = re.sub(r"\S*[/@]\S*", " ", readme)
    said = [_key(word) for word in prose.split()]
    keys = {key for key in map(_key, candidates) if key and (key in map(_key, lead.split()) or said.count(key) > 1)}
    return ProjectNames(frozenset(keys | ({_key(lead)} if len(lead.split()) <= 3 else set())) - {b""})
