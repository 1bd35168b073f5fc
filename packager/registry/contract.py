"""contract.yaml: how predictions are scored, how sure the results are, and what the documents claim of them."""

from collections.abc import Collection, Iterator
from typing import Annotated, Literal

from msgspec import Meta, field

from packager.core.records import Line, Record, Slug, about
from packager.findings import Finding, did_you_mean
from packager.registry.claims import Claim, claim_faults, is_bundle_path
from packager.registry.metrics import Field, Metric, field_faults, metric_faults, needs_worst
from packager.registry.places import Key, Places
from packager.registry.splits import repeated

Handling = Literal["error", "wrong", "skip"]


class Bootstrap(Record, frozen=True):
    seed: Annotated[int, Meta(ge=0), about("The seed of the draws.")]
    draws: Annotated[int, Meta(ge=100, le=100_000), about("The number of resamples.")]
    unit: Annotated[Line, about("`row`, or the targets' column whose groups are drawn whole, such as a patient's id.")]
    confidence: Annotated[float, Meta(ge=0.5, lt=1), about("The intervals' level.")] = 0.95
    normal: Annotated[bool, about("Give normal intervals too.")] = False
    ships: Annotated[
        Literal["counts", "replicates"],
        about("`counts` ships joint outcome counts where scores are discrete; `replicates` never does."),
    ] = "counts"


class Evaluation(Record, frozen=True):
    id: Annotated[Slug, about("The evaluation's public name.")]
    predictions: Annotated[
        tuple[Line, ...],
        Meta(min_length=1),
        about("Each system's predictions and external scores, joined by key. `{system}` stands for its name."),
    ]
    description: Annotated[str, about("What is evaluated. It ships.")] = ""
    split: Annotated[str, about("The split of splits.yaml that holds the targets.")] = ""
    targets: Annotated[tuple[Line, ...], about("The tables of targets. Default: the split's files.")] = ()
    systems: Annotated[tuple[Slug, ...], about("The systems compared. Default: the contract's.")] = ()
    system_column: Annotated[str, about("The column that names the system, if one file holds them all.")] = ""
    metrics: Annotated[tuple[Line, ...], about("The metrics that apply. Default: all.")] = ()
    primary: Annotated[str, about("Replaces the contract's primary metric.")] = ""
    classes: Annotated[tuple[Line, ...], about("Replaces the contract's classes.")] = ()
    unit: Annotated[str, about("Replaces the bootstrap's unit.")] = ""


class Example(Record, frozen=True):
    predictions: Annotated[Line, about("The path of shipped toy predictions for the first evaluation.")]
    targets: Annotated[Line, about("The path of their shipped targets.")]


class Contract(Record, frozen=True):
    key: Annotated[Line, about("The column that joins predictions to targets.")]
    prediction: Annotated[dict[str, Field], Meta(min_length=1), about("A prediction's fields; dotted if nested.")]
    metrics: Annotated[tuple[Metric, ...], Meta(min_length=1), about("What is measured.")]
    primary: Annotated[Line, about("The id of the metric that decides.")]
    missing: Annotated[Handling, about("A target with no prediction is an error, scores worst, or is left out.")]
    malformed: Annotated[Handling, about("The same choice, for a field that does not fit the schema.")]
    bootstrap: Annotated[Bootstrap, about("The paired bootstrap.")]
    target: Annotated[dict[str, Field], about("A target's fields; dotted if nested.")] = field(default_factory=dict)
    path: Annotated[Line, about("Where contract.json ships. The suite summary and the claims go beside it.")] = (
        "contract.json"
    )
    results: Annotated[str, about("The folder of the result tables. Default: `results` beside the contract.")] = ""
    description: Annotated[str, about("The task, in a sentence or two. It ships.")] = ""
    classes: Annotated[tuple[Line, ...], about("The classes that `labels` and `scores` are read for.")] = ()
    systems: Annotated[tuple[Slug, ...], about("The systems compared. Default: the branches.")] = ()
    comparisons: Annotated[
        Literal["all", "first", "adjacent"],
        about("The paired differences to tabulate: all, each against the first system, or neighbours in rank."),
    ] = "all"
    evaluations: Annotated[tuple[Evaluation, ...], about("The results to compute from private rows.")] = ()
    example: Annotated[Example | None, about("Toy files on which a reviewer tries the evaluator.")] = None
    inputs: Annotated[
        tuple[Line, ...], about("Further files to freeze, such as prompts, your own evaluator and finished tables.")
    ] = ()
    claims: Annotated[tuple[Claim, ...], about("Numbers and rankings in shipped documents, to be checked.")] = ()

    def metrics_of(self, evaluation: Evaluation) -> tuple[str, ...]:
        return evaluation.metrics or tuple(metric.id for metric in self.metrics)


def unknown(name: str, choices: Collection[str], what: str, places: Places, key: Key) -> Iterator[Finding]:
    if name not in choices:
        remedy = f"Use one of: {', '.join(choices)}." if choices else f"Declare the {what}, or leave the key out."
        yield places.fault("registry.value", key, f"`{name}` is no {what}.{did_you_mean(name, choices)}", remedy=remedy)


def contract_faults(contract: Contract, places: Places) -> Iterator[Finding]:
    ids = [metric.id for metric in contract.metrics]
    yield from repeated(ids, places, ("metrics",))
    yield from repeated(contract.systems, places, ("systems",))
    yield from repeated([evaluation.id for evaluation in contract.evaluations], places, ("evaluations",))
    yield from repeated([claim.id for claim in contract.claims], places, ("claims",))
    yield from unknown(contract.primary, ids, "metric of this contract", places, ("primary",))
    yield from _path_faults(contract, places)
    yield from _schema_faults(contract, places)
    yield from _class_faults(contract.classes, places, ("classes",))
    for index, metric in enumerate(contract.metrics):
        key: Key = ("metrics", index)
        yield from metric_faults(metric, places, key)
        yield from field_faults(metric, "prediction", contract.prediction, places, key)
        yield from field_faults(metric, "target", contract.target, places, key)
        if needs_worst(metric) and "wrong" in (contract.missing, contract.malformed):
            message = f"Absent predictions count as wrong, and `{metric.id}` does not say what a wrong one scores."
            yield places.fault(
                "registry.missing_key",
                key,
                message,
                remedy="Add `parameters: {worst: NUMBER}`, or set `missing` and `malformed` to `error` or `skip`.",
            )
    for index, evaluation in enumerate(contract.evaluations):
        yield from _evaluation_faults(contract, evaluation, places, ("evaluations", index))
    for index, claim in enumerate(contract.claims):
        yield from claim_faults(claim, places, ("claims", index))


def _path_faults(contract: Contract, places: Places) -> Iterator[Finding]:
    paths: dict[Key, str] = {("path",): contract.path}
    if contract.results:
        paths["results",] = contract.results.removesuffix("/")
    if contract.example:
        paths["example", "predictions"] = contract.example.predictions
        paths["example", "targets"] = contract.example.targets
    for key, path in paths.items():
        if not is_bundle_path(path) or any(part.startswith(".") for part in path.split("/")):
            remedy = "Give a path from the bundle's root, with `/` and no hidden folder."
            yield places.fault("registry.value", key, f"`{path}` is no path inside the bundle.", remedy=remedy)
    if contract.path.rpartition("/")[2] != "contract.json":
        message = "The reviewer scripts look for a file named contract.json."
        yield places.fault("registry.value", ("path",), message, remedy="End the path in `contract.json`.")


def _schema_faults(contract: Contract, places: Places) -> Iterator[Finding]:
    for side, schema in (("prediction", contract.prediction), ("target", contract.target)):
        for name, entry in schema.items():
            for option, types in (("optional", ("box", "box_xywh")), ("wide", ("labels", "scores"))):
                if getattr(entry, option) and entry.type not in types:
                    message = f"`{option}` is for fields of type `{types[0]}` or `{types[1]}`."
                    yield places.fault("registry.value", (side, name, option), message, remedy="Remove it.")
    classless = not contract.evaluations or not all(evaluation.classes for evaluation in contract.evaluations)
    if classless and not contract.classes and any(entry.type == "scores" for entry in contract.prediction.values()):
        message = "Predictions hold `scores`, and the classes are not listed."
        remedy = "List `classes`, for the contract or for each evaluation."
        yield places.fault("registry.missing_key", ("classes",), message, remedy=remedy)


def _class_faults(classes: tuple[str, ...], places: Places, key: Key) -> Iterator[Finding]:
    yield from repeated(classes, places, key)
    for index, name in enumerate(classes):
        if name.strip()[:1] in "=+-@":
            message = f"A spreadsheet would read the class `{name}` as a formula."
            yield places.fault("registry.value", (*key, index), message, remedy="Start it with a letter or digit.")


def _evaluation_faults(contract: Contract, evaluation: Evaluation, places: Places, key: Key) -> Iterator[Finding]:
    ids = [metric.id for metric in contract.metrics]
    yield from repeated(evaluation.systems, places, (*key, "systems"))
    yield from repeated(evaluation.metrics, places, (*key, "metrics"))
    yield from _class_faults(evaluation.classes, places, (*key, "classes"))
    for index, name in enumerate(evaluation.metrics):
        yield from unknown(name, ids, "metric of this contract", places, (*key, "metrics", index))
    if evaluation.primary or contract.primary in ids:
        primary, metrics = evaluation.primary or contract.primary, contract.metrics_of(evaluation)
        yield from unknown(primary, metrics, "metric of this evaluation", places, (*key, "primary"))
    if not (evaluation.split or evaluation.targets):
        message = f"The evaluation `{evaluation.id}` has no targets."
        yield places.fault("registry.missing_key", key, message, remedy="Give it a `split` or `targets`.")
