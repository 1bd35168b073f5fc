"""restricted_assets.yaml: what may not be redistributed, and how a reviewer gets access to it."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from packager.catalog.sources import Shape, Source, source_named, sources, sources_with
from packager.core.patterns import pattern_problem
from packager.core.records import Line, Record, Slug, Url, about
from packager.findings import Finding, did_you_mean
from packager.registry.places import Key, Places
from packager.registry.where import Files, Records, Where, table_faults, where_faults

MayBeEmpty = Annotated[bool, about("Matching nothing is no error.")]


class RowRule(Record, frozen=True):
    files: Files
    where: Annotated[Where, about("The rows to withhold.")]
    may_be_empty: MayBeEmpty = False
    records: Records = ()
    file_columns: Annotated[
        tuple[Line, ...], about("Columns that name files. Those that withheld rows name are withheld too.")
    ] = ()


class ColumnRule(Record, frozen=True):
    files: Files
    names: Annotated[tuple[Line, ...], Meta(min_length=1), about("The columns to remove; dotted for nested values.")]
    may_be_empty: MayBeEmpty = False
    records: Records = ()


class TableDigest(Record, frozen=True):
    name: Annotated[Line, about("What the bundle calls the table. It ships.")]
    file: Annotated[Line, about("The path of a table that this asset withholds, whole or in part. It never ships.")]


class Asset(Record, frozen=True):
    id: Annotated[Slug, about("The asset's public name.")]
    source: Annotated[str, about("A source that `packager sources` lists. It fills in the keys left blank.")] = ""
    description: Annotated[str, about("What is withheld. It ships.")] = ""
    license: Annotated[str, about("The terms that forbid redistribution. They ship.")] = ""
    url: Annotated[Url, about("The source's home page. It ships.")] = ""
    access: Annotated[str, about("How a reviewer gets the data. It ships.")] = ""
    provenance: Annotated[str, about("Where the data came from. It ships.")] = ""
    paths: Annotated[tuple[Line, ...], about("Files to withhold, in gitignore syntax and in any letter case.")] = ()
    reference: Annotated[tuple[Line, ...], about("Folders outside the source whose files count as withheld.")] = ()
    rows: Annotated[tuple[RowRule, ...], about("Rows to withhold from tables that ship.")] = ()
    columns: Annotated[tuple[ColumnRule, ...], about("Columns to remove from tables that ship.")] = ()
    identifiers: Annotated[tuple[Line, ...], about("Columns whose withheld values must not occur in the bundle.")] = ()
    identifiers_from_names: Annotated[
        bool, about("The names of the withheld files, without their suffixes, are identifiers too.")
    ] = False
    name_pattern: Annotated[
        str, about("A regular expression for the identifiers in withheld files' paths: its groups, or each match.")
    ] = ""
    texts: Annotated[tuple[Line, ...], about("Columns whose withheld passages must not occur in the bundle.")] = ()
    digests: Annotated[
        tuple[TableDigest, ...], about("Withheld tables whose SHA-256 ships, for a reviewer who rebuilds them.")
    ] = ()
    may_be_empty: MayBeEmpty = False
    credentialed_paths: Annotated[
        tuple[Line, ...], about("Your own files under the asset's terms. Only its credentialed bundle ships them.")
    ] = ()

    def rules(self) -> Iterator[tuple[Key, RowRule | ColumnRule]]:
        """Each row and column rule, with its key within the asset."""
        yield from ((("rows", index), rule) for index, rule in enumerate(self.rows))
        yield from ((("columns", index), rule) for index, rule in enumerate(self.columns))


class CredentialedAsset(Asset, frozen=True):
    """The one whose agreement this bundle's readers hold. Its files are traced as copies and pictures alone."""


class RestrictedAssets(Record, frozen=True):
    assets: Annotated[tuple[Asset, ...], about("One entry for each source with terms of its own.")] = ()
    sources: Annotated[tuple[Source, ...], about("Sources that the catalogue lacks.")] = ()


def completed(restricted: RestrictedAssets) -> RestrictedAssets:
    """The registry with each asset's blanks filled in from its known source, and its `credentialed_paths` withheld."""
    return replace(restricted, assets=tuple(_completed(asset, restricted.sources) for asset in restricted.assets))


def _completed(asset: Asset, own: Sequence[Source]) -> Asset:
    asset = replace(asset, paths=tuple(dict.fromkeys((*asset.paths, *asset.credentialed_paths))))
    source = source_named(asset.source, own)
    if source is None:
        return asset
    return replace(
        asset,
        source=source.id,
        description=asset.description.strip() or f"Data from {source.name}, and what is derived from it.",
        license=asset.license.strip() or source.license.text,
        url=asset.url or source.url,
        access=asset.access.strip() or source.access.text,
        provenance=asset.provenance.strip() or (source.provenance.text if source.provenance else ""),
    )


def asset_faults(restricted: RestrictedAssets, places: Places) -> Iterator[Finding]:
    yield from _repeated([asset.id for asset in restricted.assets], places, "assets")
    yield from _repeated([source.id for source in restricted.sources], places, "sources")
    for index, asset in enumerate(completed(restricted).assets):
        yield from _public_faults(asset, restricted.sources, places, ("assets", index))
        yield from _rule_faults(asset, places, ("assets", index))
    for index, source in enumerate(restricted.sources):
        yield from _source_faults(source, restricted.sources, places, ("sources", index))


def _repeated(ids: Sequence[str], places: Places, key: str) -> Iterator[Finding]:
    folded = [name.casefold() for name in ids]
    for index, name in enumerate(folded):
        if name in folded[:index]:
            message = f"Two {key} have the id `{ids[index]}`."
            yield places.fault("registry.value", (key, index, "id"), message, remedy="Give each an id of its own.")


def _unknown_source(name: str, own: Sequence[Source], places: Places, key: Key) -> Finding:
    return places.fault(
        "registry.value",
        key,
        f"`{name}` is no known source.{did_you_mean(name, sources_with(own))}",
        remedy="Use an id that `packager sources` lists, or describe the source under `sources`.",
    )


def _public_faults(asset: Asset, own: Sequence[Source], places: Places, key: Key) -> Iterator[Finding]:
    if asset.source and source_named(asset.source, own) is None:
        yield _unknown_source(asset.source, own, places, (*key, "source"))
        return
    for name, value in (("description", asset.description), ("license", asset.license), ("access", asset.access)):
        if not value.strip():
            yield places.fault(
                "registry.missing_key",
                (*key, name),
                f"The asset `{asset.id}` has no `{name}`, which reviewers are told.",
                remedy=f"Write its `{name}`, or name a `source` that `packager sources` lists.",
            )


def _rule_faults(asset: Asset, places: Places, key: Key) -> Iterator[Finding]:
    for number, pattern in enumerate(asset.paths):
        if problem := pattern_problem(pattern):
            yield places.fault("registry.pattern", (*key, "paths", number), problem)
    for at, rule in asset.rules():
        yield from table_faults(rule.files, rule.records, places, (*key, *at))
        for number, name in enumerate(rule.names if isinstance(rule, ColumnRule) else ()):
            if name.strip().lower() in ("$key", "$value"):
                message, remedy = f"A row cannot stand without its `{name}`.", "Withhold the rows, or the file."
                yield places.fault("registry.value", (*key, *at, "names", number), message, remedy=remedy)
    for index, row_rule in enumerate(asset.rows):
        yield from where_faults(row_rule.where, places, (*key, "rows", index, "where"))
    if not (asset.paths or asset.reference or asset.rows or asset.columns or asset.may_be_empty):
        yield places.fault(
            "registry.missing_key",
            key,
            f"The asset `{asset.id}` withholds nothing.",
            remedy="Give it `paths`, `reference`, `rows` or `columns`. If it only tells reviewers of data that is "
            "not on this machine, say `may_be_empty: true`.",
        )
    if asset.name_pattern and (problem := _expression_problem(asset.name_pattern)):
        yield places.fault("registry.pattern", (*key, "name_pattern"), problem)


def _source_faults(source: Source, own: Sequence[Source], places: Places, key: Key) -> Iterator[Finding]:
    if source.id.casefold() in sources():
        yield places.fault(
            "registry.value",
            (*key, "id"),
            f"The catalogue already has a source `{source.id}`.",
            remedy=f"Choose another id, and say `ids_of: [{source.id}]` to use its shapes.",
        )
    for index, name in enumerate(source.ids_of):
        if source_named(name, own) is None:
            yield _unknown_source(name, own, places, (*key, "ids_of", index))
    for index, shape in enumerate(source.shapes):
        if problem := _shape_problem(shape):
            yield places.fault("registry.pattern", (*key, "shapes", index, "pattern"), problem)


def _expression_problem(pattern: str) -> str:
    try:
        expression = re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        return f"`{pattern}` is no regular expression: {error}."
    return f"`{pattern}` matches the empty text." if expression.fullmatch("") else ""


def _shape_problem(shape: Shape) -> str:
    # The matcher is loaded only for a project that has shapes of its own.
    from packager.registry.shapes import shape_problem

    return _expression_problem(shape.pattern) or shape_problem(shape)
