"""branches.yaml: the arms of a controlled experiment, and what they must have in common."""

from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import Meta, field

from packager.core.records import Line, Record, Slug, about
from packager.findings import Finding
from packager.registry.places import Places
from packager.registry.splits import repeated


class Branch(Record, frozen=True):
    id: Annotated[Slug, about("The branch's public name.")]
    settings: Annotated[dict[str, Any], about("Its value of the variable, and any other setting of its own.")]
    description: Annotated[str, about("What the branch does, in a sentence. It ships.")] = ""
    split: Annotated[str, about("The split of splits.yaml that it was trained on.")] = ""
    config: Annotated[
        str, about("The JSON or YAML file that the run really used. Each setting is held against it. It never ships.")
    ] = ""


class Branches(Record, frozen=True):
    variable: Annotated[Line, about("The setting that the experiment varies; dotted for a nested one.")]
    shared: Annotated[
        dict[str, Any],
        Meta(min_length=1),
        about("What all branches share, such as `pool`, `recipe`, `prompt`, `decoding` and `evaluator`."),
    ]
    branches: Annotated[tuple[Branch, ...], Meta(min_length=2), about("One entry for each branch.")]
    description: Annotated[str, about("The question that the experiment asks. It ships.")] = ""
    config_keys: Annotated[
        dict[str, str], about("Where a setting stands in the runs' files, if elsewhere, such as `recipe.lr: optim.lr`.")
    ] = field(default_factory=dict)


def flattened(settings: dict[Any, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings by their dotted names, so that `a: {b: 1}` and `a.b: 1` are the same."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        nested = isinstance(value, dict) and value
        flat |= flattened(value, f"{prefix}{name}.") if nested else {f"{prefix}{name}": value}
    return flat


def is_within(name: str, parent: str) -> bool:
    return name == parent or name.startswith(f"{parent}.")


def branches_faults(branches: Branches, places: Places) -> Iterator[Finding]:
    yield from repeated([branch.id for branch in branches.branches], places, ("branches",))
    variable = branches.variable
    if any(is_within(name, variable) for name in flattened(branches.shared)):
        message = f"`{variable}` is both the variable and a shared setting."
        yield places.fault("registry.value", ("variable",), message, remedy="Take it out of `shared`.")
    for index, branch in enumerate(branches.branches):
        if not any(is_within(name, variable) for name in flattened(branch.settings)):
            message = f"The branch `{branch.id}` gives no value of the variable `{variable}`."
            remedy = f"Add `{variable}` to its `settings`."
            yield places.fault("registry.missing_key", ("branches", index, "settings"), message, remedy=remedy)
