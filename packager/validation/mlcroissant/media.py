"""Which media types mlcroissant loads, and what can be taken from each."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from packager.findings import Finding
from packager.tables.registry import FORMATS
from packager.validation.document import Node, quoted
from packager.validation.outline import GIT, Field, Outline, Resource

CSV = "text/csv"
TSV = "text/tab-separated-values"
JSON = "application/json"
JSONL = "application/jsonlines"
PARQUET = "application/x-parquet"
ARFF = "https://ml.cms.waikato.ac.nz/weka/arff.html"
TEXT = "text/plain"
DICOM = "image/dicom"
ZIP = "application/zip"
TAR = "application/x-tar"

TABLES = {entry.media_type: entry for entry in FORMATS if entry.loaded_by}
PICTURES = ("image/png", "image/jpeg", "image/tiff")
LOADABLE = frozenset({*TABLES, *PICTURES, ARFF, TEXT, DICOM, "audio/mpeg"})

# The one spelling that mlcroissant matches, then the others in use, then the file endings.
_SPELLINGS = {
    CSV: ("application/csv", "text/x-csv", "text/comma-separated-values", "csv", ".csv"),
    TSV: ("text/tsv", "text/x-tsv", "application/tsv", "tsv", ".tsv", ".tab"),
    JSON: ("text/json", "json", ".json"),
    JSONL: (
        "application/jsonl", "application/x-ndjson", "application/ndjson", "application/x-jsonlines",
        "application/json-lines", "application/x-jsonl", "text/jsonl", "jsonl", ".jsonl", ".ndjson",
    ),
    PARQUET: ("application/vnd.apache.parquet", "application/parquet", "parquet", ".parquet"),
    TEXT: ("text/markdown", "text/x-markdown", ".txt", ".md"),
    DICOM: ("application/dicom", ".dcm"),
    "image/jpeg": ("image/jpg", ".jpg", ".jpeg"),
    "image/png": (".png",),
    "image/tiff": ("image/tif", ".tif", ".tiff"),
    "audio/mpeg": ("audio/mp3", ".mp3"),
    ARFF: (".arff",),
    ZIP: ("application/x-zip-compressed", "application/x-zip", "zip", ".zip"),
    TAR: ("application/tar", "application/x-gtar", "application/x-compressed-tar", "tar", ".tar", ".tgz"),
}  # fmt: skip
_BY_SPELLING = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in (name, *spellings)}
_OTHER_COMPRESSION = re.compile(r"\.(bz2|xz|zst)$", re.IGNORECASE)


def loaded_as(resource: Resource) -> str:
    """The media type by which mlcroissant reads the file; empty if it knows none of those given."""
    special = [name for name in (ARFF, DICOM) if name in resource.formats]
    return next((name for name in (*special, *resource.formats) if name in LOADABLE), "")


def file_names(resource: Resource) -> list[str]:
    names = resource.node.texts("includes") or [re.split(r"[?#]", resource.url)[0], resource.node.text("name")]
    return [name for name in names if name]


def by_ending(resource: Resource) -> str:
    endings = (PurePosixPath(name.casefold().removesuffix(".gz")).suffix for name in file_names(resource))
    found = [_BY_SPELLING.get(ending, "") for ending in endings]
    if resource.is_set:
        return found[0] if len(set(found)) == 1 else ""
    return next(filter(None, found), "")


def pattern_of(resource: Resource) -> str:
    """A pattern for the files of the declared type; empty if we know no ending for it."""
    return next((f"*{name}" for name in _SPELLINGS.get(meant_as(resource), ()) if name.startswith(".")), "")


def meant_as(resource: Resource) -> str:
    """The type in mlcroissant's spelling that the declared one, or else the file's ending, stands for."""
    spelt = (_BY_SPELLING.get(name.partition(";")[0].strip().casefold(), "") for name in resource.formats)
    declared, ending = next(filter(None, spelt), ""), by_ending(resource)
    return JSONL if declared == JSON and ending == JSONL else declared or ending


def is_parsed(outline: Outline, resource: Resource) -> bool:
    """Of a file set inside an archive mlcroissant gives only names and bytes, whatever the type."""
    return not resource.is_set or all(GIT in container.formats for container in outline.containers(resource))


def media_faults(outline: Outline) -> Iterator[tuple[Resource, Finding]]:
    """Reasons, visible without the data, for which a file that some record set reads cannot load."""
    for resource, fields in outline.readers.items():
        if not resource.formats:
            continue
        faults = list(_format_faults(outline, resource, fields)) or list(_extract_faults(outline, resource, fields))
        yield from ((resource, fault) for fault in faults)


def _format_faults(outline: Outline, resource: Resource, fields: list[Field]) -> Iterator[Finding]:
    def fault(node: Node, message: str, remedy: str) -> Finding:
        return outline.document.fault("croissant.format", node.at("encodingFormat"), message, remedy=remedy)

    for container in outline.containers(resource):
        if container.container_ids:
            message = f"{container.node.label} is an archive inside an archive, which mlcroissant cannot open."
            yield fault(container.node, message, "Ship the inner archive on its own.")
        elif container.formats and not _opens(container, resource):
            message = f"mlcroissant does not unpack {quoted(container.formats[0])}, so it finds nothing inside."
            yield fault(container.node, message, f"Declare a zip as `{ZIP}`, and a tar, gzipped or not, as `{TAR}`.")
    if not is_parsed(outline, resource):
        return
    node, meant, loaded = resource.node, meant_as(resource), loaded_as(resource)
    if packed := next(filter(None, map(_OTHER_COMPRESSION.search, file_names(resource))), None):
        yield fault(node, f"mlcroissant cannot read {packed[1]} compression.", "Compress the file with gzip instead.")
    elif resource.is_archive:
        message = f"A field reads the archive {node.label} itself."
        yield fault(node, message, "Describe the file inside as a FileObject with `containedIn`, and read that.")
    elif not loaded or (loaded, meant) == (JSON, JSONL):
        message = f"mlcroissant cannot load {node.label} as {quoted(resource.formats[0])}."
        remedy = "Convert the file to CSV, JSON Lines or Parquet, or list it without a record set."
        yield fault(node, message, f"Write exactly `{meant}`." if meant in LOADABLE else remedy)
    elif loaded == DICOM and any("ImageObject" in field.data_types for field in fields):
        message = "mlcroissant gives a DICOM file's pixels as numbers, and cannot make `sc:ImageObject` of them."
        yield fault(node, message, "Declare the field as `sc:Integer` with `isArray`.")


def _opens(container: Resource, inner: Resource) -> bool:
    is_folder = not PurePosixPath(container.url).suffix and "://" not in container.url
    transformed = inner.opens_with("unArchive") or inner.opens_with("readLines")
    return container.is_archive or GIT in container.formats or transformed or is_folder


def _extract_faults(outline: Outline, resource: Resource, fields: list[Field]) -> Iterator[Finding]:
    """One finding for each kind of fault, at the first field that has it."""
    wrong: dict[tuple[str, str], list[Field]] = {}
    for field in fields:
        if field.is_leaf and (trouble := _extract_trouble(outline, resource, field)):
            wrong.setdefault(trouble, []).append(field)
    for (message, remedy), (first, *others) in wrong.items():
        way = first.extract.way if first.extract else first.node.at("source")
        also = f" {len(others)} more of this file's fields have the same fault." if others else ""
        yield outline.document.fault("croissant.extract", way, f"{first.node.label} {message}{also}", remedy=remedy)


def _extract_trouble(outline: Outline, resource: Resource, field: Field) -> tuple[str, str] | None:
    column, path, loaded = field.extracts("column"), field.extracts("jsonPath"), loaded_as(resource)
    if not (column or path or field.extracts("fileProperty")):
        return (
            "does not say what to take from the file.",
            "Add `extract` with a `column`, `jsonPath` or `fileProperty`.",
        )
    if not (column or path):
        return None
    if not is_parsed(outline, resource):
        return (
            "takes values from a file set inside an archive, of which mlcroissant gives only names and bytes.",
            "Describe each table in the archive as a FileObject with `containedIn`, or ship the tables unpacked.",
        )
    if loaded not in (*TABLES, ARFF):
        meant = by_ending(resource)
        remedy = f"Declare the file as `{meant}`." if meant in TABLES else "Extract `fileProperty` instead."
        return f"takes values from a file declared as `{loaded}`, which mlcroissant does not parse.", remedy
    if column and loaded == JSON:
        return (
            "takes a `column` from JSON, which mlcroissant reads only by `jsonPath`.",
            "Extract by `jsonPath`, such as `$[*].name`.",
        )
    if path and loaded != JSON:
        return (
            f"takes a `jsonPath` from `{loaded}`, which mlcroissant reads only by `column`.",
            "Extract the `column`, and reach into it with a `jsonPath` transform.",
        )
    return None
