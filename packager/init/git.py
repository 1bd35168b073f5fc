"""What git knows of the authors. It is only ever asked, and runs none of a repository's hooks or helpers."""

import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from email.utils import parseaddr
from pathlib import Path

from packager.findings import usage_error
from packager.init.people import Clue, gather
from packager.registry.identity import Identity

PUBLIC_HOSTS = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "huggingface.co", "hf.co", "gitee.com")
_NO_OWNER_HOSTS = ("overleaf.com", "4open.science")
_REMOTE = re.compile(
    r"(?:(?P<scheme>[\w+]+)://)?(?:(?P<user>[^@/]+)@)?(?P<host>\w[\w.-]+)(?::\d+)?(?P<joint>[:/]+)"
    r"(?:(?:datasets/|spaces/|home/)?~?(?P<owner>[\w.-]+)/)?"
)
_PASSING_SHARE = 0.2
_AUTHORS = "--format=%x00%an <%ae>%n%cn <%ce>%n%(trailers:key=Co-authored-by,valueonly)"


def identity_from_git(path: Path) -> Identity:
    """From the repository that holds the path or, failing that, the working folder."""
    for folder in (path if path.is_dir() else path.parent, Path()):
        if _git(folder, "rev-parse", "--git-dir"):
            return gather(git_clues(folder)).identity()
    message = "`--from-git` found no git repository, at the path or here."
    raise usage_error("usage.no_identity", "", message, remedy="Run it inside your repository, or give `--term NAME`.")


def git_clues(folder: Path) -> Iterator[Clue]:
    if not _git(folder, "rev-parse", "--git-dir"):
        return
    log = _git(folder, "log", "--all", "--no-show-signature", "--reverse", _AUTHORS)
    # Whoever is both a commit's author and its committer counts once.
    commits = [dict.fromkeys(filter(None, commit.splitlines())) for commit in log.split("\0")]
    for line, count in Counter(line for commit in commits for line in commit).items():
        name, bracket, address = line.rpartition("<")
        name, address = (name.strip(), address.rstrip("> ")) if bracket else parseaddr(line)
        yield Clue("git log", name, address, is_passing=count < _PASSING_SHARE * len(commits))
    yield Clue("git config", _git(folder, "config", "user.name"), _git(folder, "config", "user.email"))
    for address in _remotes(folder):
        yield from owner_clues(address, "git remote", of_project=True)


def repository_names(folder: Path) -> list[str]:
    return [address.rstrip("/").rpartition("/")[2].removesuffix(".git") for address in _remotes(folder)]


def _remotes(folder: Path) -> Iterator[str]:
    for line in _git(folder, "config", "--get-regexp", r"^remote\..*\.url$").splitlines():
        key, _, address = line.partition(" ")
        # By convention that is the project which was forked, and its owner is a third party.
        if key != "remote.upstream.url":
            yield address


def owner_clues(address: str, source: str, *, of_project: bool = False) -> Iterator[Clue]:
    """The address `of_project` counts too, since its owner may be named after the dataset and so be no identity."""
    remote = _REMOTE.match(address)
    if not remote or remote["host"].endswith(_NO_OWNER_HOSTS) or remote["scheme"] == "file":
        return
    is_ssh = "ssh" in remote["scheme"] if remote["scheme"] else remote["joint"].startswith(":")
    # A host may be an alias from ~/.ssh/config, such as `github-work`.
    is_domain = re.fullmatch(r".+\.[a-z]+", remote["host"])
    if not (is_ssh or is_domain):
        return
    is_public = remote["host"].endswith(PUBLIC_HOSTS) or remote["host"].startswith(PUBLIC_HOSTS)
    # On a plain server the path starts with any folder, and the account is the one that logs in.
    logs_in = is_ssh and remote["user"] and not remote["user"].startswith("git") and not is_public
    owner = remote["user"] if logs_in else remote["owner"]
    if owner:
        yield Clue(source, username=owner, term=remote["host"] if is_domain and not is_public else "")
    repository = re.match(r"[\w.-]+", address[remote.end() :])
    if of_project and owner and repository and remote["host"] in PUBLIC_HOSTS:
        name = repository[0].removesuffix(".git")
        is_namesake = remote["host"] == "github.com" and owner.lower().startswith(name.lower())
        yield Clue(source, work=f"{remote['host']}/{owner}" + f"/{name}" * (not is_namesake))


def is_tracked(file: Path) -> bool:
    return bool(_git(file.parent, "ls-files", "--", file.name))


def _git(folder: Path, *arguments: str) -> str:
    """Empty if git is absent, or has no answer."""
    command = ["git", "-c", "core.fsmonitor=false", "-c", "i18n.logOutputEncoding=UTF-8", "-C", str(folder), *arguments]
    try:
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", errors="replace", stdin=subprocess.DEVNULL
        )
    except OSError:
        return ""
    return done.stdout.strip() if done.returncode == 0 else ""
