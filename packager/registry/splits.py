"""splits.yaml: the rows that are trained on and the rows that are held out."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from msgspec import Meta

from packager.core.records import Line, Record, Slug, about
from packager.findings import Finding
from packager.registry.places import Key, Places
from packager.registry.where import Records, table_faults


class Split(Record, frozen=True):
    id: Annotated[Slug, about("The split's public name.")]
    role: Annotated[Literal["train", "validation", "held-out"], about("What the rows are used for.")]
    purpose: Annotated[Line, about("What the split is for, in a sentence. It ships.")]
    files: Annotated[
        tuple[Line, ...],
        Meta(min_length=1),
        about("The tables that hold its rows: paths from the source, with `*` and `**`. Withheld ones never ship."),
    ]
    sources: Annotated[
        tuple[Line, ...],
        Meta(min_length=1),
        about("Where the rows come from, as `source_column` spells it. Use the asset's id for a restricted source."),
    ]
    access: Annotated[str, about("How a reviewer gets the rows. Default: as its restricted sources say.")] = ""
    id_column: Annotated[str, about("Replaces the registry's `id_column` for this split.")] = ""
    group_column: Annotated[str, about("Replaces the registry's `group_column` for this split.")] = ""
    source_column: Annotated[str, about("Replaces the registry's `source_column` for this split.")] = ""
    records: Records = ()
    unseen_labels: Annotated[
        tuple[Line, ...], about("Zero-shot classes of a held-out split, which no training row may carry.")
    ] = ()


class Splits(Record, frozen=True):
    splits: Annotated[tuple[Split, ...], Meta(min_length=1), about("One entry for each split.")]
    id_column: Annotated[str, about("The column that identifies a row; dotted for nested values.")] = ""
    group_column: Annotated[str, about("The column, such as a patient's id, that no two roles may share.")] = ""
    source_column: Annotated[str, about("The column that names a row's source, in splits with several.")] = ""
    label_column: Annotated[
        str, about("The column that lists a row's classes. Default: one column of 0 and 1 for each class.")
    ] = ""

    def id_of(self, split: Split) -> str:
        return split.id_column or self.id_column

    def group_of(self, split: Split) -> str:
        return split.group_column or self.group_column

    def source_of(self, split: Split) -> str:
        return split.source_column or self.source_column


def repeated(names: Sequence[str], places: Places, key: Key) -> Iterator[Finding]:
    """A fault for each name in the list at `key` that an earlier one repeats."""
    seen: set[str] = set()
    for index, name in enumerate(names):
        if name.casefold() in seen:
            message = f"`{name}` is listed twice."
            yield places.fault("registry.value", (*key, index), message, remedy="Give each entry a name of its own.")
        seen.add(name.casefold())


def splits_faults(splits: Splits, places: Places) -> Iterator[Finding]:
    yield from repeated([split.id for split in splits.splits], places, ("splits",))
    compared = len({split.role for split in splits.splits}) > 1
    grouped = any(splits.group_of(split) for split in splits.splits)
    for index, split in enumerate(splits.splits):
        key = ("splits", index)
        yield from repeated(split.sources, places, (*key, "sources"))
        yield from table_faults((), split.records, places, key)
        for name, lacking, why in (
            ("source_column", len(split.sources) > 1 and not splits.source_of(split), "has several sources"),
            ("id_column", compared and not splits.id_of(split), "is compared with the splits of other roles"),
            ("group_column", compared and grouped and not splits.group_of(split), "is compared with grouped splits"),
        ):
            if lacking:
                message = f"The split `{split.id}` {why}, so it needs a `{name}`."
                remedy = f"Set `{name}` on the split, or once at the top of the file."
                yield places.fault("registry.missing_key", (*key, name), message, remedy=remedy)
        if split.unseen_labels and (split.role != "held-out" or all(s.role != "train" for s in splits.splits)):
            yield places.fault(
                "registry.value",
                (*key, "unseen_labels"),
                "`unseen_labels` compares a held-out split with the training splits.",
                remedy="Put it on a split whose role is `held-out`, and declare a split whose role is `train`.",
            )
