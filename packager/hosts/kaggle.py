"""Kaggle: dataset-metadata.json, within the lengths that its client enforces."""

import re
import shlex
import textwrap

from packager.core.markdown import paragraphs
from packager.findings import Severity, finding
from packager.hosts.base import Host, Limit, NameRule
from packager.hosts.upload import REGISTRY, Form, Upload

_METADATA = "dataset-metadata.json"
_LICENSES = {
    "CC0-1.0": "CC0-1.0",
    "CC-BY-3.0": "CC-BY-3.0",
    "CC-BY-4.0": "CC-BY-4.0",
    "CC-BY-SA-3.0": "CC-BY-SA-3.0",
    "CC-BY-SA-4.0": "CC-BY-SA-4.0",
    "CC-BY-NC-4.0": "CC-BY-NC-4.0",
    "CC-BY-ND-4.0": "CC-BY-ND-4.0",
    "CC-BY-NC-ND-4.0": "CC-BY-NC-ND-4.0",
    "CC-BY-NC-SA-4.0": "CC-BY-NC-SA-4.0",
    "CDLA-Permissive-1.0": "CDLA-Permissive-1.0",
    "CDLA-Sharing-1.0": "CDLA-Sharing-1.0",
    "ODC-By-1.0": "ODC-BY-1.0",
    "ODbL-1.0": "ODbL-1.0",
    "PDDL-1.0": "PDDL",
    "Apache-2.0": "apache-2.0",
    "GPL-2.0-only": "GPL-2.0",
    "GPL-2.0-or-later": "GPL-2.0",
    "GPL-3.0-only": "GPL-3.0",
    "GPL-3.0-or-later": "GPL-3.0",
    "LGPL-3.0-only": "LGPL-3.0",
    "LGPL-3.0-or-later": "LGPL-3.0",
    "AGPL-3.0-only": "AGPL-3.0",
    "AGPL-3.0-or-later": "AGPL-3.0",
}
_SHORTEST, _LONGEST = 6, 50
_SUBTITLE = range(20, 81)


def form(upload: Upload) -> Form:
    release = upload.release
    account, name = upload.repository()
    if not re.fullmatch(r"[\w.-]+", account, re.ASCII):
        upload.findings.append(finding("host.name", REGISTRY, f"`{account}` is no account name on Kaggle."))
    slug, title = _slug(name), _title(upload.title)
    for what, given, fitted in (("name", name, slug), ("title", upload.title, title)):
        if given != fitted:
            letters = "letters, digits and hyphens" if what == "name" else "characters"
            message = f"Kaggle takes a {what} of {_SHORTEST} to {_LONGEST} {letters}, so it is `{fitted}` there."
            upload.findings.append(finding("host.name", REGISTRY, message, severity=Severity.WARNING))
    if (license_id := _LICENSES.get(release.terms.spdx, "other")) == "other":
        upload.unknown_license("the metadata says `other`, and the description names the licence")
    metadata = {
        "title": title,
        **({"subtitle": upload.title} if title != upload.title and len(upload.title) in _SUBTITLE else {}),
        "id": f"{account}/{slug}",
        "licenses": [{"name": license_id}],
        # Keywords are left out, since Kaggle takes only tags that exist there.
        "description": paragraphs(f"{release.description}\n\n{upload.terms}"),
    }
    command = ["kaggle", "datasets", "create", "--path", str(upload.folder), "--dir-mode", "zip", "--keep-tabular"]
    before = "Read what the command prints, since it exits with 0 after a refusal too. Confirm the account with"
    return Form([shlex.join(command)], metadata, before=f"{before} `kaggle config view`")


def dataset_id(upload: Upload) -> str:
    account, name = upload.repository()
    return f"{account}/{_slug(name)}"


def _slug(name: str) -> str:
    from anyascii import anyascii

    slug = re.sub(r"[^A-Za-z0-9]+", "-", anyascii(name))[:_LONGEST].strip("-")
    return slug if len(slug) >= _SHORTEST else f"{slug}-dataset".lstrip("-")


def _title(title: str) -> str:
    if len(title) > _LONGEST:
        words = textwrap.wrap(title, _LONGEST)[0].rstrip(" ,:;(-")
        return words if len(words) >= _SHORTEST else title[:_LONGEST]
    return title if len(title) >= _SHORTEST else f"{title} dataset"


HOST = Host(
    name="Kaggle",
    checked="2026-12",
    links=(
        "https://github.com/Kaggle/kaggle-cli/blob/main/docs/datasets_metadata.md",
        "https://www.kaggle.com/docs/datasets",
    ),
    page=r"^https?://(?:www\.)?kaggle\.com/datasets/(?P<account>[^/?#]+)/(?P<name>[^/?#]+)",
    total_bytes=(Limit(200 * 10**9),),
    top_level_files=(Limit(50, remedy="Move files into a folder in the source, and build again."),),
    names=(
        NameRule(
            r"^(datapackage\.json|(kernel|model|model-instance)-metadata\.json|dataset-cover-image\.(png|jpe?g|webp))$",
            "takes this name for its own metadata, and its client does not upload the file",
            hard=True,
        ),
        NameRule("[&@]", "refuses a name with & or @, and says so only when the upload has ended", hard=True),
        NameRule(r"(^|/)\.(git|cache|huggingface)/", "skips folders named .git, .cache and .huggingface", hard=True),
        NameRule(
            r"(?i)\.(zip|tar|tgz|gz|7z|rar)$",
            "unpacks archives, so the download would lack this file and would not verify",
        ),
    ),
    account_steps=(
        "Upload from a new account with a neutral name, picture and profile. The account is in the dataset's "
        "address and on its page.",
        "A key saved long ago uploads under your own name. `packager upload` asks whose it is; so does `kaggle config "
        "view`.",
        "Create a new dataset. Its version history keeps deleted files, so after a leak delete the dataset, not "
        "just the file.",
        "Share by link. Gating by invitation would need the reviewers' account names. Add no collaborator or "
        "notebook from a personal account.",
    ),
    upload_steps=(
        "Run `packager upload --to kaggle` on this folder. Kaggle's own command skips every folder unless it is given "
        "`--dir-mode zip`.",
        "A new dataset is private. Turn on its link for sharing, or make it public.",
    ),
    download_step="Download the upload with `kaggle datasets download ACCOUNT/NAME --unzip --path NEW_FOLDER`. It "
    "lacks `dataset-metadata.json`, which Kaggle keeps to itself.",
    licenses=_LICENSES,
    form=form,
    client="packager.hosts.clients.kaggle:Kaggle",
    has_one_site=True,
    metadata_file=_METADATA,
    keeps_metadata=True,
    shows_account=True,
    for_reviewers=f"Kaggle keeps `{_METADATA}` to itself, so `sha256sum` misses that one file.",
)
