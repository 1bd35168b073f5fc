"""release.yaml: what the release is called, where it goes, and what its tables mean."""

import datetime
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, field

from packager.catalog.licenses import License, known_license
from packager.catalog.venues import venues
from packager.core.records import Line, Record, Slug, Url, about
from packager.core.selectors import steps_of
from packager.findings import Finding, Severity, did_you_mean
from packager.hosts.loaded import HOSTS
from packager.registry.places import Places

FORMAT = 1

SplitName = Annotated[
    str,
    Meta(
        pattern=r"^\w+(\.\w+)*$",
        extra_json_schema={"x-expected": "letters, digits and `_`, since Hugging Face allows no hyphen in a split"},
    ),
]

if TYPE_CHECKING:
    HostId = str
else:
    HostId = Literal[tuple(HOSTS)]


class Table(Record, frozen=True):
    name: Annotated[Slug, about("The record set's id and the Hugging Face config. Repeat it for each split.")]
    files: Annotated[tuple[Line, ...], Meta(min_length=1), about("Patterns of the files that hold the rows.")]
    split: Annotated[SplitName, about("The split that these files are.")] = ""
    records: Annotated[
        tuple[Line, ...], about("Where the rows lie in a JSON file or workbook, as in a row rule. Default: found.")
    ] = ()
    header: Annotated[bool, about("`false` for CSV or TSV files whose first line is a row.")] = True
    description: Annotated[str, about("What one row is.")] = ""
    columns: Annotated[dict[str, str], about("A description for each column, by its name.")] = field(
        default_factory=dict
    )
    key: Annotated[tuple[Line, ...], about("The columns that identify a row.")] = ()
    references: Annotated[dict[str, str], about("Columns that point into another table, as `table/column`.")] = field(
        default_factory=dict
    )


class FileSet(Record, frozen=True):
    name: Annotated[Slug, about("The id of the file set and of its record set.")]
    files: Annotated[tuple[Line, ...], Meta(min_length=1), about("Patterns of the files, such as `images/*.png`.")]
    description: Annotated[str, about("What one file is.")] = ""


class Creator(Record, frozen=True):
    name: Annotated[Line, about("The name as it should be printed.")]
    affiliation: Annotated[str, about("The creator's organization.")] = ""
    email: Annotated[str, about("An address to publish.")] = ""
    url: Annotated[Url, about("A home page or ORCID record.")] = ""


class Release(Record, frozen=True):
    format: Annotated[int, about("The version of the registries' format: 1.")]
    name: Annotated[Slug, about("The bundle's folder and repository name.")]
    title: Annotated[Line, about("The title on the card.")]
    description: Annotated[Line, about("What the dataset is, in a paragraph or two.")]
    version: Annotated[Line, about("The release's version, best as MAJOR.MINOR.PATCH.")]
    date: Annotated[datetime.date, about("The date of publication, as YYYY-MM-DD. The clock is never read.")]
    license: Annotated[Line, about("An SPDX id such as `CC-BY-4.0`, or the name of your own terms.")]
    url: Annotated[Url, about("Where reviewers will find the upload.")]
    license_url: Annotated[Url, about("Where your own terms stand, unless you ship a LICENSE file.")] = ""
    language: Annotated[tuple[Line, ...], about("Language codes, such as `en`.")] = ()
    keywords: Annotated[tuple[Line, ...], about("Tags for the card and for Croissant.")] = ()
    venue: Annotated[str, about("The venue whose rules the gate applies, such as `neurips-2026`.")] = ""
    host: Annotated[HostId, about("Where the bundle will be uploaded.")] = "other"
    account: Annotated[str, about("The anonymous account on the host, for upload commands.")] = ""
    contact: Annotated[str, about("An anonymous contact address, for hosts that demand one.")] = ""
    review: Annotated[
        Literal["double-blind", "single-blind"], about("`single-blind` names the creators and lifts identity findings.")
    ] = "double-blind"
    creators: Annotated[
        tuple[Creator, ...], about("Written only to camera-ready and single-blind bundles. Default: identity.yaml.")
    ] = ()
    citation: Annotated[str, about("Written only to camera-ready and single-blind bundles.")] = ""
    source: Annotated[Line, about("The working folder, relative to the project.")] = "."
    contents: Annotated[dict[str, str], about("A description for each shipped file or folder, for the card.")] = field(
        default_factory=dict
    )
    tables: Annotated[tuple[Table, ...], about("Names and descriptions of tables; others are described too.")] = ()
    file_sets: Annotated[tuple[FileSet, ...], about("Folders of like files, such as images.")] = ()

    @property
    def terms(self) -> License:
        return known_license(self.license) or License(self.license, self.license_url)


def language_code(tag: str) -> str:
    """`en` for `en-US`, and nothing for what is no code. Hugging Face adds two words of its own."""
    found = re.fullmatch(r"([a-z]{2,3}|code|multilingual)([-_]\w+)*", tag.strip().lower())
    return found[1] if found else ""


def release_faults(release: Release, places: Places) -> Iterator[Finding]:
    for index, tag in enumerate(release.language):
        if not language_code(tag):
            message = f"`{tag}` is no language code, so hosts will not list the dataset under it."
            remedy = "Write its ISO 639 code, such as `en`."
            yield places.fault("registry.value", ("language", index), message, remedy=remedy, severity=Severity.WARNING)
    if release.venue and release.venue not in venues():
        yield places.fault(
            "registry.value",
            ("venue",),
            f"`{release.venue}` is no known venue.{did_you_mean(release.venue, venues())}",
            remedy=f"Use one of {', '.join(venues())}, or leave the key out.",
        )
    seen: set[tuple[str, str]] = set()
    for index, table in enumerate(release.tables):
        if (table.name.casefold(), table.split) in seen:
            yield places.fault(
                "registry.value",
                ("tables", index, "name"),
                f"The table `{table.name}` is declared twice with the same split.",
                remedy="List all its files in one entry, or give each entry its own `split`.",
            )
        seen.add((table.name.casefold(), table.split))
        for number, path in enumerate(table.records):
            try:
                steps_of(path)
            except ValueError:
                remedy = "Write it as `$`, `$.examples` or `$.data[*].qas`."
                key = ("tables", index, "records", number)
                yield places.fault("registry.value", key, f"`{path}` is no path to rows.", remedy=remedy)
