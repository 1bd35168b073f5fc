"""Accounts under the roots of clusters and shared disks. Each site names its own, so they are told by their shape."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from packager.catalog import words
from packager.detect.identity.homes import has_home
from packager.detect.identity.places import (
    is_file_name,
    is_member,
    is_ordinary,
    is_placeholder,
    is_stand_in,
    lead_in,
    may_be_account,
    reads_as_account,
)
from packager.detect.identity.sighting import Pattern, Sighting, is_base64
from packager.formats.pieces import Kind

CLUSTER = "identity.cluster_path"
LOCAL = "identity.local_path"

_FILE_SYSTEMS = rb"scratch|gpfs|lustre|nfs|ceph|beegfs|panfs|nobackup"
_PEOPLE = re.compile(rb"users?|u|usr|people|members|students|staff|personal|[a-z]{0,5}[_-]?homes?(?:dirs?)?\d{0,2}")
_CLUSTER = re.compile(
    rb"(?!.*from.?scratch|scratchpad).*(?:%s).*|(?:cluster|fsx|hpc[a-z]{0,5}|afs|[a-z]{3,}(?<![ef])fs)(?:[\d_.-].*)?"
    rb"|(?:net|data|[a-z])homes?\d*|homes?(?:[_-]\w+|dirs?\d*)" % _FILE_SYSTEMS
)
_DISK = re.compile(
    rb".*(?:data|disk|raid|storage|ssd|hdd|nvme).*|(?:mnt|work|proj|share|vol|nas|pool|tank|group|store|media|export"
    rb"|checkpoint|space|local|labs?|research|fs|net|srv|global|n)(?:s|d|e?cts?|umes?|space|area|dir)?(?:[\d_.-].*)?"
)
_DOWNLOADS = re.compile(rb"(?i)(?:datasets?|models?|pretrained|weights|huggingface|hf_cache|envs|packages)\Z")
"""What lies in these has other people's names for it."""
_GROUPS = (b"group", b"groups", b"labs")
_JOB_SETTING = re.compile(rb"(?m:^)#(?:SBATCH|PBS|BSUB|\$) [^\n]*\Z")
_NUMBERED = re.compile(rb"[0-9a-f-]{8,}|[\d_.-]+")
_DEPTH = 5
"""How many folders a site may put between its root and the one that holds the accounts."""


def _is_storage(folder: bytes) -> bool:
    lower = folder.lower()
    return bool(_CLUSTER.fullmatch(lower) or _DISK.fullmatch(lower) or _PEOPLE.fullmatch(folder))


def _is_particular(folder: bytes) -> bool:
    return reads_as_account(folder) or not (is_ordinary(folder) or _NUMBERED.fullmatch(folder))


def _account(folders: Sequence[bytes], start: int) -> int | None:
    """The last folder that says whose the path is: the account, or else the group or site above it."""
    owner = None
    for index in range(start, min(len(folders), start + _DEPTH + 1)):
        folder = folders[index]
        in_roster = bool(_PEOPLE.fullmatch(folders[index - 1]))
        if owner is None and is_stand_in(folder) and folder != b"user":
            # Some sites keep their accounts in a folder named `user`.
            return next((at for at in range(index + 1, len(folders))[:1] if reads_as_account(folders[at])), None)
        if owner is None or in_roster:
            is_number = folder.isdigit() and len(folder) > 5 and _PEOPLE.fullmatch(folders[0])
            is_name = in_roster and words.is_common_given_name(folder.lower()) and not is_placeholder(folder)
            if is_number or is_name or (_is_particular(folder) and not _is_storage(folder)):
                owner = index
        elif is_member(folders[owner], folder) or (folders[index - 2] in _GROUPS and may_be_account(folder)):
            owner = index
        elif index > owner + 1 or _is_work(folder):
            break
    return owner


def _is_work(folder: bytes) -> bool:
    return not words.listed("work_folders").isdisjoint((folder.lower(), re.split(rb"[_-]", folder.lower())[-1]))


@lru_cache(maxsize=4096)
def _reading(path: bytes, in_job_setting: bool) -> tuple[str, int]:
    """The rule that a path breaks, and how many of its bytes do."""
    folders = path.split(b"/")[1:]
    if is_file_name(folders[-1]):
        folders[-1] = b""
    if folders[0].lower() in words.listed("system_roots") and not path.startswith(b"/var/scratch/"):
        return "", 0
    storage = next((index for index, folder in enumerate(folders[:_DEPTH]) if _is_storage(folder)), None)
    if storage is None and not (in_job_setting or any(map(_is_work, folders[1:]))):
        return "", 0
    owner = _account(folders, (storage or 0) + 1)
    if owner is None and storage != 0:
        owner = next((index for index in range(storage or 1) if reads_as_account(folders[index])), None)
    if owner is None:
        return "", 0
    rule = _rule(folders[:owner], folders[owner], has_more=owner + 1 < len(folders), in_job_setting=in_job_setting)
    return rule, sum(len(folder) + 1 for folder in folders[: owner + 1])


def _rule(above: Sequence[bytes], account: bytes, *, has_more: bool, in_job_setting: bool) -> str:
    is_sure, is_handle = reads_as_account(account), has_more and may_be_account(account)
    on_cluster = in_job_setting or any(_CLUSTER.fullmatch(folder.lower()) for folder in above)
    on_disk = any(_DISK.fullmatch(folder.lower()) for folder in above)
    if any(map(_DOWNLOADS.search, above[1:])) and not is_sure:
        return LOCAL if on_cluster and not account.isupper() and may_be_account(account.lower()) else ""
    if on_cluster:
        return CLUSTER
    if any(map(_PEOPLE.fullmatch, above)):
        # `/shop/user/getCart` is a web site's route.
        if on_disk or above[0] == b"users" or (has_more and (b"u" in above or not is_ordinary(above[0]))):
            return CLUSTER
        return LOCAL if has_more and (is_sure or is_handle) else ""
    return LOCAL if is_sure or (on_disk and has_more and account.lower() not in words.listed("models")) else ""


def _shared_disk(found: re.Match[bytes], seen: Sighting) -> str:
    lead = lead_in(seen)
    if lead is None or lead.strip(b"/") or is_base64(seen.found + seen.after(40).partition(b"\n")[0]):
        return ""
    path = found[0].rstrip(b".")
    if has_home(path):
        return ""
    if path.startswith(b"/u/") and seen.text.kind is not Kind.ROWS:
        path += b"/"  # Only in rows is it more often a forum's user.
    rule, size = _reading(path, bool(_JOB_SETTING.search(seen.before(40))))
    seen.end = seen.start + size
    return "" if rule == LOCAL and seen.text.kind in (Kind.ROWS, Kind.BYTES) else rule


def _drive(found: re.Match[bytes], seen: Sighting) -> str:
    folders = list(re.finditer(rb"[\w.-]+", found[0]))[1:]
    if folders[0][0].lower() in (b"users", b"windows"):
        return ""
    account = next((folder for folder in folders if reads_as_account(folder[0])), None)
    if not account:
        return ""
    seen.end = seen.start + account.end()
    return LOCAL


def _network_share(found: re.Match[bytes], seen: Sighting) -> str:
    starts = seen.before(1) in (b"", b" ", b"\n", b'"', b"'", b"=", b">")
    host = found["who"].partition(b".")[0]
    is_host = bool(re.search(rb"[a-z][.-][a-z]|[a-z]{3}\d", found["who"], re.I)) and not re.match(
        rb"[uxU][0-9a-fA-F]{2}", host
    )
    site = found["who"].rpartition(b".")[0] or host
    return CLUSTER if starts and is_host and not is_ordinary(site) else ""


def disk_patterns() -> Iterator[Pattern]:
    path = rb"(?<![\w.])(?<!:/)/[A-Za-z][\w.-]{0,39}(?:/[\w.-]{1,40}){1,8}/?"
    opening = rb"(?:^|[^\w./+]|://+)/"
    yield Pattern(opening + rb"[a-z][\w.-]*/[\w.-]", path, _shared_disk)
    # A table may hold a path in every row, so there only what can be an error is looked at.
    marked = rb"[\w.-]*(?:%s|cluster|fsx|afs|hpc|home)[\w.-]*|users?|u|people" % _FILE_SYSTEMS
    in_rows = opening + rb"(?:[\w.-]+/){0,3}(?:%s)/" % marked
    yield Pattern(b"(?-i)" + in_rows, path, _shared_disk, frozenset({Kind.ROWS}), reach=96)
    in_bytes = rb"(?:/[\w.-]{1,20}){0,2}/(?:[a-z]{0,6}scratch|gpfs|lustre)[\w.-]{0,12}(?:/[\w.-]{1,40}){1,8}"
    anchor = rb"(?-i)/(?:[a-z]*scratch|gpfs|lustre)[\w.-]*/"
    yield Pattern(anchor, in_bytes, _shared_disk, frozenset({Kind.BYTES}), reach=72)
    drive = rb"(?<![\w%])[C-Zc-z]:(?:[\\/]{1,2}[\w.-]{2,40}){1,2}(?=[\\/])"
    yield Pattern(rb"""(?:^|[\s"'=])[c-z]:[\\/]+\w""", drive, _drive, reach=8)
    share = rb"(\\\\?)\1(?P<who>[A-Za-z][A-Za-z0-9.-]{4,60})\1[A-Za-z][\w$-]{2,}(?=\1)"
    yield Pattern(rb"(?:^|[ \"'=>\n])\\\\+[a-z][a-z0-9.-]{4,}\\+[a-z]", share, _network_share, reach=72)
