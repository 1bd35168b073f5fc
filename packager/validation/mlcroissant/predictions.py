"""What our reading of a record set's files says will go wrong when mlcroissant loads it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from packager.findings import Finding
from packager.profile import TableProfile
from packager.validation.document import json_path, listed, quoted
from packager.validation.mlcroissant import media
from packager.validation.outline import Field, Resource
from packager.validation.scan import FileScan
from packager.validation.values import Prediction, absent_column, access_of, changed, gaps, value_predictions

_MOST_FILES_NAMED = 10


def predictions_for(resource: Resource, fields: Sequence[Field], scans: Sequence[FileScan]) -> Iterator[Prediction]:
    """`fields` are the leaves of one record set that read `resource`."""
    troubles = [(scan, found) for scan in scans if (found := list(_file_predictions(resource, scan)))]
    for _, found in troubles[:_MOST_FILES_NAMED]:
        yield from found
    # Columns mean nothing in a file that is read the wrong way.
    troubled = {scan.file.path for scan, found in troubles if any(prediction.if_failed for prediction in found)}
    profiles = [scan.profile for scan in scans if scan.profile and scan.file.path not in troubled]
    profiles = [profile for profile in profiles if profile.columns]
    if not profiles:
        return
    for field in fields:
        yield from _column_predictions(field, profiles)
    said: set[str] = set()
    for profile in profiles:
        for prediction in (
            *value_predictions(fields, profile),
            *_gap_predictions(fields, profile),
            *_header_predictions(fields, profile),
        ):
            # The shards of one table share their faults.
            found_one = prediction.if_failed or prediction.if_loaded
            if found_one and (kind := f"{found_one.rule} {found_one.location} {found_one.remedy}") not in said:
                said.add(kind)
                yield prediction


def _file_predictions(resource: Resource, scan: FileScan) -> Iterator[Prediction]:
    node, name, profile = resource.node, scan.file.shown, scan.profile

    def unloadable(why: str, remedy: str) -> Finding:
        message = f"mlcroissant cannot load {quoted(name)}. {why}"
        return node.document.fault("croissant.format", node.at("encodingFormat"), message, remedy=remedy)

    def misread(why: str, remedy: str) -> Finding:
        return changed(name, json_path(node.way), f"mlcroissant loads this file, but not as it is meant. {why}", remedy)

    if scan.damage:
        remedy = "Correct the file, or declare the type that it really has."
        yield Prediction(unloadable(scan.damage, remedy), misread(scan.damage, remedy))
    elif scan.mangled_line:
        why = f"It reads `lines` as CSV, and line {scan.mangled_line:,} holds a comma or opens with a quote."
        remedy = "Store the lines as JSON Lines, or extract the file's whole `content`."
        yield Prediction(unloadable(why, remedy), misread(why, remedy))
    elif profile and profile.unloadable and (profile.rows or not profile.columns):
        shifted = misread(profile.unloadable, profile.remedy) if profile.trailing_delimiter else None
        if profile.dialect.title_lines:
            why = "It takes the first line for the header, and shifts the columns if the rows have more cells."
            shifted = misread(why, "Put the header first, with a name for every column.")
        yield Prediction(unloadable(profile.unloadable, profile.remedy), shifted)
    elif profile and len(profile.columns) > 1 and profile.format.media_type != media.loaded_as(resource):
        actual = profile.format.media_type
        yield Prediction(unloadable(f"Its content is `{actual}`.", f"Declare it as `{actual}`."))
    elif profile and profile.empty_rows:
        why = f"{profile.empty_rows:,} rows hold nothing but delimiters, and each becomes a record without values."
        yield Prediction(if_loaded=misread(why, "Delete the empty rows."))


def _column_predictions(field: Field, profiles: Sequence[TableProfile]) -> Iterator[Prediction]:
    access = access_of(field)
    if not access:
        return
    if nowhere := absent_column(field, profiles):
        # A load proves that a column exists, as pandas adds some to Parquet. It proves nothing of a key inside one.
        proven = len(access.steps) == 1 and field.extracts("column") and any(profile.rows for profile in profiles)
        yield Prediction(nowhere, None if proven else nowhere)
    elif field.extracts("column") and len(profiles) > 1:
        lacking = next((profile for profile in profiles if not profile.column(access.steps[0])), None)
        if lacking:
            yield Prediction(absent_column(field, [lacking]))


def _gap_predictions(fields: Sequence[Field], profile: TableProfile) -> Iterator[Prediction]:
    if not (found := list(gaps(fields, profile))):
        return
    field, row = found[0]
    way = field.extract.way if field.extract else field.node.way
    why = (
        f"Row {row:,} of {quoted(profile.path)} lacks the key of {field.node.label}. mlcroissant gathers each path's "
        "values without the gaps, so rows are lost, or values from different rows are paired."
    )
    remedy = "Extract `$[*]`, and take each key with a `jsonPath` transform."
    failed = field.node.document.fault("croissant.extract", way, why, remedy=remedy)
    yield Prediction(failed, changed(profile.path, json_path(way), why, remedy))


def _header_predictions(fields: Sequence[Field], profile: TableProfile) -> Iterator[Prediction]:
    if not profile.format.delimiter:
        return
    names = [column.name for column in profile.columns]
    read = {name: field for field in fields if (name := field.extracts("column")) in names}
    stems = Counter(name.removesuffix(".1") for name in names)
    twice = [name for name in read if stems[name.removesuffix(".1")] > 1]
    for odd, why, remedy in (
        (twice, "The header has a name twice, and mlcroissant calls the second `name.1`", "Rename one of the two."),
        ([name for name in read if name.startswith("Unnamed: ")], "A column has no name, and mlcroissant makes one up",
         "Name the column, or remove it."),
        ([name for name in read if name.startswith(" ")], "mlcroissant keeps the space after each comma, in values too",
         "Save the table without spaces after the commas."),
    ):  # fmt: skip
        if odd:
            yield Prediction(
                if_loaded=changed(profile.path, json_path(read[odd[0]].node.way), f"{why}: {listed(odd)}.", remedy)
            )
