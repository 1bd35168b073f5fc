"""PhysioNet, the one host for a credentialed bundle. It has no API: files and text go through its web form."""

import re

from packager.hosts.base import Host, Limit, NameRule

NAME = re.compile(r"(?!.*\.\.|(?i:con|nul|aux|prn|com\d|lpt\d)(\.|$))\w([\w.-]{0,98}\w)?", re.ASCII)
TITLE = re.compile(r"[a-zA-Z0-9][\w'*,?:( )+./-]{1,199}")
VERSION = re.compile(r"(?![0.]+$)(0|[1-9]\d*)(\.(0|[1-9]\d*))+", re.ASCII)
ABSTRACT_WORDS = 250
SUMMARY_LETTERS = 250

HOST = Host(
    name="PhysioNet",
    checked="2024-10",
    links=("https://physionet.org/about/publish/", "https://github.com/MIT-LCP/physionet-build"),
    total_bytes=(Limit(100 * 2**20, remedy="Request more storage on the project's Files page before you upload."),),
    names=(NameRule(r"(?i)\.(xlsx?|docx?|pptx?|mat|sav|dta|sas7bdat)$", "asks for open formats, such as CSV"),),
    account_steps=(
        "Give this folder only to readers who hold the agreement. Keep it out of public repositories and hosts.",
        "PhysioNet's editors see the authors' names. Ask them whether the reviewers' link shows those, before you "
        "give it to a double-blind venue.",
    ),
    upload_steps=(
        "Run `packager export --to physionet` with the same `--credentialed`.",
        "Create a project of the type Database, with credentialed access, and fill in its form from `PROJECT_TEXT.md`.",
        "Upload all else in the export. The editors can give reviewers a link with a passphrase.",
    ),
    download_step="Download the files as a credentialed reader would, into a new folder. Unpack any zip at its top; "
    "the download to verify is then its `bundle/`.",
)
