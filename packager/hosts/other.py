"""Any host that we do not know."""

from packager.hosts.base import Host

HOST = Host(
    name="your host",
    checked="2026-12",
    account_steps=(
        "Upload from an account whose name, picture and profile say nothing of the authors. In git, each commit "
        "also names its account and address.",
        "Start from an empty repository or folder, since many hosts keep deleted files in a history.",
        "Leave gating off. Reviewers who must log in or ask would show you who they are.",
    ),
    upload_steps=(
        "Upload every file, the hidden .gitattributes included, and keep the folders as they are.",
        "If the host takes single files only, upload the zip that `packager export --to zip` writes.",
    ),
)
