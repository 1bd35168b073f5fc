"""Paths that every reviewer can check out and checksum, on Linux, macOS and Windows."""

import re
from collections.abc import Iterable, Iterator

from packager.core.patterns import folded
from packager.findings import Finding, finding

_PROBLEMS = [
    (re.compile(pattern, re.IGNORECASE), problem)
    for pattern, problem in (
        (r"[\ud800-\udfff]", "is not UTF-8, or the locale is not (then set PYTHONUTF8=1)"),
        (r"[\x00-\x1f\x7f\x85\u2028\u2029]", "holds a line break or another control character"),
        (r'[<>:"\\|?*]', 'holds one of < > : " \\ | ? *, which Windows forbids'),
        (r"[. ](/|$)", "has a part that ends in a dot or a space, which Windows drops"),
        (
            r"(^|/)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.[^/]*)?(/|$)",
            "has a part that is a device's name on Windows",
        ),
        (r"(^|/)git~1(/|$)", "has a part that Windows takes for `.git`"),
        (r"^-$", "is `-`, which sha256sum takes for standard input"),
        (r"^.{260}", "is longer than the 259 characters that Windows allows"),
    )
]
_ANY_PROBLEM = re.compile("|".join(pattern.pattern for pattern, _ in _PROBLEMS), re.IGNORECASE)
_LONGEST_PART = 255


def name_findings(paths: Iterable[str], generated: Iterable[str] = ()) -> Iterator[Finding]:
    """Unportable names, and paths that collide with each other or with a generated file."""
    # A folder's entry ends in `/`, so a file and a folder of one name collide too.
    taken: dict[str, str] = {}
    ours = set(generated)
    for path in ours:
        _claim(path, taken)
    for path in paths:
        if problem := _problem(path):
            yield finding("policy.file_name", path, f"The path {problem}.")
        elif path in ours:
            yield finding("policy.collision", path, "The build writes a file of its own at this path.")
        elif other := _claim(path, taken):
            yield finding("policy.collision", path, f"On macOS and Windows this path collides with `{other}`.")


def _problem(path: str) -> str:
    if _ANY_PROBLEM.search(path):
        return next(problem for pattern, problem in _PROBLEMS if pattern.search(path))
    if len(path) > _LONGEST_PART // 4 and any(len(part.encode()) > _LONGEST_PART for part in path.split("/")):
        return f"has a part longer than {_LONGEST_PART} bytes"
    return ""


def _claim(path: str, taken: dict[str, str]) -> str:
    """Records the path and its folders, and returns the entry that it collides with, if any."""
    if (key := folded(path)) in taken:
        return taken[key]
    taken[key] = path
    folder = path.rpartition("/")[0]
    while folder:
        key = folded(folder)
        if key in taken:
            return "" if taken[key] == folder + "/" else taken[key]
        taken[key] = folder + "/"
        folder = folder.rpartition("/")[0]
    return ""
