"""Dataverse's native API. Files go up in zips: it unpacks one level, so folders and the payload's own zips survive."""

import re
from pathlib import Path
from shlex import quote

from packager.findings import finding
from packager.hosts.base import Host, Limit, NameRule
from packager.hosts.upload import CONTACT_PLACEHOLDER, REGISTRY, Form, Upload, as_html, json_value

_METADATA = "dataverse.json"
_LICENSES = {
    "CC0-1.0": "CC0 1.0",
    "CC-BY-4.0": "CC BY 4.0",
    "CC-BY-SA-4.0": "CC BY-SA 4.0",
    "CC-BY-NC-4.0": "CC BY-NC 4.0",
    "CC-BY-ND-4.0": "CC BY-ND 4.0",
    "CC-BY-NC-SA-4.0": "CC BY-NC-SA 4.0",
    "CC-BY-NC-ND-4.0": "CC BY-NC-ND 4.0",
}
_CURL = 'curl -sS --globoff --fail-with-body -H "X-Dataverse-key: ${DATAVERSE_TOKEN:?}" -X POST'
_API = "${DATAVERSE_URL:-https://dataverse.harvard.edu}/api"


def form(upload: Upload) -> Form:
    release = upload.release
    contact = release.contact.strip() or upload.placeholder("contact", CONTACT_PLACEHOLDER)
    if not re.fullmatch(r"[^@\s]+@[^@\s]+\.[^@\s]+", contact):
        upload.findings.append(finding("host.name", REGISTRY, "Dataverse needs an email address as the contact."))
    authors = [{"authorName": name, "authorAffiliation": affiliation} for name, affiliation in release.creators]
    fields = [
        _field("title", upload.title),
        _compound("author", authors),
        _compound("datasetContact", [{"datasetContactEmail": contact}]),
        _compound("dsDescription", [{"dsDescriptionValue": as_html(release.description)}]),
        _field("subject", ["Other"], "controlledVocabulary"),
        *([_compound("keyword", [{"keywordValue": word} for word in release.keywords])] if release.keywords else []),
    ]
    version = {**_terms(upload), "metadataBlocks": {"citation": {"displayName": "Citation Metadata", "fields": fields}}}
    create = (
        f'DATASET=$({_CURL} -H "Content-Type: application/json"'
        f" --data-binary {quote(f'@{upload.folder / _METADATA}')}"
        f' "{_API}/dataverses/${{DATAVERSE_COLLECTION:-harvard}}/datasets" | {json_value("data", "id")})'
    )
    return Form(
        [create, *map(_add, upload.zips)],
        {"datasetVersion": version},
        before="Set DATAVERSE_TOKEN (and DATAVERSE_URL and DATAVERSE_COLLECTION, unless it is Harvard's)",
    )


def _terms(upload: Upload) -> dict[str, object]:
    """With neither key, Dataverse would apply its default, which is CC0."""
    if name := _LICENSES.get(upload.release.terms.spdx):
        kind, number = name.lower().rsplit(" ", 1)
        way = "publicdomain/zero" if kind == "cc0" else f"licenses/{kind.removeprefix('cc ')}"
        return {"license": {"name": name, "uri": f"http://creativecommons.org/{way}/{number}"}}
    upload.unknown_license("it is given as custom terms of use")
    return {"termsOfUse": as_html(upload.terms)}


def _add(zip_file: Path) -> str:
    # Within double quotes, curl takes `,` and `;` as part of the name.
    file = 'file=@"{}";type=application/zip'.format(re.sub(r'["\\]', r"\\\g<0>", str(zip_file)))
    options = quote('jsonData={"tabIngest":"false"}')
    return f'{_CURL} -F {quote(file)} --form-string {options} "{_API}/datasets/${{DATASET:?}}/add"'


def _field(name: str, value: object, kind: str = "primitive") -> dict[str, object]:
    return {"typeName": name, "typeClass": kind, "multiple": isinstance(value, list), "value": value}


def _compound(name: str, values: list[dict[str, str]]) -> dict[str, object]:
    return _field(name, [{key: _field(key, text) for key, text in item.items() if text} for item in values], "compound")


HOST = Host(
    name="Dataverse",
    checked="2026-12",
    links=(
        "https://guides.dataverse.org/en/latest/user/dataset-management.html",
        "https://guides.dataverse.org/en/latest/api/native-api.html",
        "https://neurips.cc/Conferences/2025/DataHostingGuidelines",
    ),
    page=r"^https?://[^/]*dataverse[^/]*/|/(dataset|privateurl|previewurl)\.xhtml",
    # Harvard's figures. Each installation sets its own.
    total_bytes=(Limit(1000 * 10**9),),
    file_bytes=(Limit(2500 * 10**6),),
    files=(Limit(1000, remedy="Ask the installation for more room, or pack small files into archives in the source."),),
    zip_files=1000,
    zip_bytes=2400 * 10**6,
    names=(
        NameRule(r'[:<>;#"*|?\\][^/]*$', 'takes no file name with any of : < > ; # " * | ? \\', hard=True),
        # As StringUtil.sanitizeFileDirectory does it, to the whole way to a file.
        NameRule(
            r"([^A-Za-z0-9_. /-]|\.\.|^[-. ]).*/|[-. ]/[^/]*$",
            "renames a folder with more than letters, digits, spaces and _ - . in it, with two dots in a row, or with "
            "a mark at either end of the way to a file",
            hard=True,
        ),
    ),
    licenses=_LICENSES,
    account_steps=(
        "Deposit from an account with a neutral name. The account that deposits is written into the dataset's "
        "metadata and its version history.",
        "Choose an installation and a collection that do not point to you. Their names show on the preview page.",
        "Do not publish before the decision. A published version stays in the history with its deleted files, and "
        "ends the anonymous preview.",
        "Restrict no file and add no guestbook. Either kind of gating would show you the reviewer's name and address.",
    ),
    upload_steps=(
        "Run `packager upload --to dataverse` on this folder. It makes a draft, and stops Dataverse from converting "
        "tables to `.tab`.",
        'Set the dataset\'s subject, which the export gives as "Other".',
        "Give the Anonymous Preview URL, not the general one. It masks some metadata fields and nothing in the "
        "files, and not every installation offers it.",
    ),
    download_step="Download the files through the preview link, logged out and in their original format. The zip of "
    "all files leaves out what is past a size limit, and names that in `MANIFEST.TXT`: fetch each of those by itself.",
    form=form,
    client="packager.hosts.clients.dataverse:Dataverse",
    serves_by_id=True,
    metadata_file=_METADATA,
    takes_zips=True,
    shows_contact=True,
    for_reviewers="Download in the original format. The zip of all files leaves out what is past a size limit, and "
    "its `MANIFEST.TXT` names those: fetch each by itself, then delete `MANIFEST.TXT`.",
)
