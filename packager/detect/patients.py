"""Patient details in the fields that a format keeps for them."""

import re
from collections.abc import Iterator

from packager.detect.base import Batch, Detector
from packager.findings import Finding, finding
from packager.formats.pieces import Role

# What de-identification tools and scanners write in place of a value.
_PLACEHOLDER_WORDS = frozenset({
    "anon", "anonym", "anonymous", "anonymised", "anonymized", "de", "deid", "deidentified", "identified", "removed",
    "redacted", "unknown", "none", "null", "empty", "na", "n", "a", "not", "available", "no", "name", "noname",
    "patient", "test", "phantom", "dummy", "sample",
})  # fmt: skip
_PLACEHOLDER_DATES = frozenset({"00010101", "18000101", "18581117", "19000101", "99991231", "99999999", "01JAN1900"})
# A study's own code for a subject, or only the sex and the age.
_PSEUDONYM = re.compile(
    r"(?i)(?:sub|subj|subject|participant|[sp])[ _-]?\d{1,4}|(?:fe)?male|[mfx]|\d{1,2}y(?:rs?|ears)?"
)


class PatientDetector(Detector):
    def text(self, batch: Batch) -> Iterator[Finding]:
        for text in batch.texts:
            if text.role is Role.PATIENT and is_filled(value := text.data.decode(errors="replace").strip("\0 \t\r\n")):
                field = f"`{text.field}`" if text.field else "A patient field"
                yield finding(
                    "restricted.patient", text.path, f"{field} is filled in.",
                    location=text.place(0), match=value, excerpt=value[:80],
                )  # fmt: skip


def _is_pseudonym(value: str) -> bool:
    return all(_PSEUDONYM.fullmatch(word) for word in re.split(r"[ _,^]+(?!\d{1,4}\b)", value) if word)


def is_filled(value: str) -> bool:
    if re.sub(r"[-./]", "", value.upper()) in _PLACEHOLDER_DATES or _is_pseudonym(value):
        return False
    words = re.findall(r"[^\W_]+", value.casefold())
    return not all(word in _PLACEHOLDER_WORDS or re.fullmatch("x+|0+", word) for word in words)
