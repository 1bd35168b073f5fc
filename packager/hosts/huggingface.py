"""Hugging Face. Its metadata file is the card, which every bundle has."""

import re
import shlex

from packager.findings import finding
from packager.hosts.base import Downloads, Host, Limit, NameRule
from packager.hosts.upload import REGISTRY, Form, Upload

_NAME = re.compile(r"(?!.*(--|\.\.))\w([\w.-]{0,94}\w)?(?<!\.git)", re.ASCII)


def form(upload: Upload) -> Form:
    account, name = upload.repository()
    for part in (account, name):
        if not _NAME.fullmatch(part):
            message = (
                f"`{part}` is no name on Hugging Face: use up to 96 letters, digits, `_`, `-` and `.`, with no `--`"
                " or `..`, no `-` or `.` at either end, and no `.git` ending."
            )
            upload.findings.append(finding("host.name", REGISTRY, message))
    if upload.release.terms.huggingface == "other":
        upload.unknown_license("the card says `other`, with the licence's name and link")
    command = ["hf", "upload", f"{account}/{name}", str(upload.folder), ".", "--repo-type", "dataset"]
    return Form(
        [shlex.join([*command, "--private", "--delete", "*"])], before="Confirm the account with `hf auth whoami`"
    )


def _downloads(page: re.Match[str], archive_name: str) -> Downloads | None:
    home = f"https://huggingface.co/datasets/{page['account']}/{page['name']}"
    found = re.match(r"/(?:tree|resolve|blob)/([^/?#]+)(/[^?#]*)?", page.string[page.end() :])
    revision, folder = (found[1], (found[2] or "").rstrip("/")) if found else ("main", "")
    # mlcroissant clones the default branch, and matches patterns from the repository's root.
    return Downloads(f"{home}/resolve/{revision}{folder}", home if (revision, folder) == ("main", "") else "")


HOST = Host(
    name="Hugging Face",
    checked="2026-12",
    links=(
        "https://huggingface.co/docs/hub/storage-limits",
        "https://huggingface.co/docs/hub/datasets-gated",
    ),
    page=r"^https?://(?:www\.)?(?:huggingface|hf)\.co/datasets/(?P<account>[^/?#]+)/(?P<name>[^/?#]+)",
    large_file_bytes=10 * 10**6,
    total_bytes=(Limit(300 * 10**9, remedy="Ask Hugging Face for the room before you upload."),),
    file_bytes=(Limit(500 * 10**9, hard=True), Limit(200 * 10**9)),
    files=(Limit(100_000),),
    folder_entries=(
        Limit(10_000, hard=True, remedy="Spread the files over subfolders in the source, and build again."),
    ),
    names=(
        NameRule(r"(^|/)\.(git|cache)/", "refuses to commit a folder named .git or .cache", hard=True),
        NameRule(r"^\.gitignore$", "skips whatever a .gitignore at the top matches, so exclude this one", hard=True),
    ),
    account_steps=(
        "Upload from a new account with a neutral name. The file page shows the account that commits, even inside a"
        " neutral organization.",
        "A token saved long ago commits under your own name. `packager upload` asks whose it is; so does `hf auth "
        "whoami`.",
        "Use a new repository. Its history keeps deleted files, so after a leak delete the repository, not just the"
        " file.",
        "Leave gating off. A request for access would show you the reviewer's name and address.",
    ),
    upload_steps=(
        "Run `packager upload --to huggingface` on this folder. It makes a private repository, and audits it.",
        "Make the repository public. Hugging Face has no private preview link.",
        "Open the dataset viewer, and confirm that each config of the card loads.",
    ),
    download_step="Download the upload, logged out, with `hf download ACCOUNT/NAME --repo-type dataset --local-dir "
    "NEW_FOLDER`.",
    form=form,
    client="packager.hosts.clients.huggingface:HuggingFace",
    has_one_site=True,
    edits_attributes=True,
    downloads=_downloads,
    shows_account=True,
    shows_configs=True,
)
