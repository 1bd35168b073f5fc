"""rai.yaml: the Responsible AI answers and the provenance.

Every answer may be absent or a draft. The gate refuses those, so that the other commands work while they are written.
"""

import datetime
from collections.abc import Iterator
from typing import Annotated, Literal

from packager.catalog.duo import duo_term, duo_terms
from packager.core.records import Line, Record, about
from packager.findings import Finding, did_you_mean
from packager.registry.places import Key, Places

Answers = tuple[str, ...]


class Agent(Record, frozen=True):
    name: Annotated[Line, about("A role or a tool, such as `Two radiologists`. It ships, so name no author.")]
    type: Annotated[Literal["person", "organization", "software", "other"], about("What kind of agent it is.")] = (
        "other"
    )
    description: Annotated[str, about("What the agent did, or which version was run.")] = ""
    url: Annotated[str, about("The agent's home page.")] = ""


class Origin(Record, frozen=True):
    name: Annotated[Line, about("The upstream dataset, model or seed.")]
    url: Annotated[str, about("Its home page or DOI.")] = ""
    license: Annotated[str, about("Its terms, as an SPDX id or in words.")] = ""
    version: Annotated[str, about("The version that was used.")] = ""
    description: Annotated[str, about("What was taken from it.")] = ""
    publisher: Annotated[str, about("The organization that published it.")] = ""


class Activity(Record, frozen=True):
    name: Annotated[Line, about("The step, such as `Filtering`.")]
    description: Annotated[str, about("What was done, and how.")] = ""
    type: Annotated[str, about("The kind of step, such as `collection`, `preprocessing` or `annotation`.")] = ""
    started: Annotated[datetime.date | None, about("The step's first day, as YYYY-MM-DD.")] = None
    ended: Annotated[datetime.date | None, about("The step's last day, as YYYY-MM-DD.")] = None
    agents: Annotated[tuple[Agent, ...], about("The people and programs that did it.")] = ()


class UsageTerm(Record, frozen=True):
    duo: Annotated[str, about("A Data Use Ontology term: its code (`DUO:0000042`), short form (`GRU`) or name.")] = ""
    name: Annotated[str, about("The condition's name. Default: that of the DUO term.")] = ""
    description: Annotated[str, about("Details, such as the disease that a DUO term is limited to.")] = ""
    url: Annotated[str, about("Where the condition is stated. Default: the DUO term's address.")] = ""


class Rai(Record, frozen=True):
    limitations: Annotated[Answers, about("Limits of coverage and quality, and uses that you discourage.")] = ()
    biases: Annotated[Answers, about("Known or suspected skew from sources, selection or labelling.")] = ()
    personal_sensitive_information: Annotated[
        Answers, about("Which sensitive attributes are present and how they were handled, or why none are.")
    ] = ()
    use_cases: Annotated[Answers, about("What the data measures, and which uses have evidence behind them.")] = ()
    social_impact: Annotated[str, about("Benefits, harms, who is affected, and what you did about it.")] = ""
    has_synthetic_data: Annotated[bool | None, about("Whether a model or a program generated any content.")] = None
    derived_from: Annotated[
        tuple[Origin, ...] | None,
        about("Upstream datasets and seeds; `[]` says that the data is original. Restricted assets are added."),
    ] = None
    generated_by: Annotated[tuple[Activity, ...], about("The steps that made the data, in order.")] = ()
    collection: Annotated[str, about("How the data was collected.")] = ""
    collection_type: Annotated[Answers, about("Kinds of collection, such as `Secondary Data analysis`.")] = ()
    collection_missing_data: Annotated[str, about("What is missing, and why.")] = ""
    collection_raw_data: Annotated[str, about("What the raw data was.")] = ""
    collection_timeframe: Annotated[
        tuple[datetime.date, ...], about("The first and the last day of collection, as YYYY-MM-DD.")
    ] = ()
    imputation_protocol: Annotated[str, about("How missing values were filled in.")] = ""
    manipulation_protocol: Annotated[str, about("How the data was changed after collection.")] = ""
    preprocessing_protocol: Annotated[Answers, about("The steps that made the raw data usable.")] = ()
    annotation_protocol: Annotated[str, about("How labels were made: the task, the instructions, the workforce.")] = ""
    annotation_platform: Annotated[Answers, about("The tools or services in which labels were made.")] = ()
    annotation_analysis: Annotated[Answers, about("How agreement was measured and disagreement was settled.")] = ()
    annotations_per_item: Annotated[str, about("How many labels each item got.")] = ""
    annotator_demographics: Annotated[Answers, about("Who made the labels, as groups.")] = ()
    machine_annotation_tools: Annotated[Answers, about("Models and programs that made labels.")] = ()
    maintenance_plan: Annotated[str, about("Who keeps the data up to date, how often, and for how long.")] = ""
    usage_info: Annotated[tuple[UsageTerm, ...], about("Conditions of use beyond the licence.")] = ()


def rai_faults(rai: Rai, places: Places) -> Iterator[Finding]:
    for index, term in enumerate(rai.usage_info):
        if term.duo and duo_term(term.duo) is None:
            known = [word for entry in duo_terms() for word in (entry.short, entry.name)]
            yield places.fault(
                "registry.value",
                ("usage_info", index, "duo"),
                f"`{term.duo}` is no data use term that we know.{did_you_mean(term.duo, known)}",
                remedy=f"Use one of {', '.join(entry.short for entry in duo_terms())}, or give `name` and `url`.",
            )
        elif not term.duo and not term.name:
            yield places.fault("registry.missing_key", ("usage_info", index), "A condition needs `duo` or `name`.")
    spans: list[tuple[Key, list[datetime.date]]] = [(("collection_timeframe",), list(rai.collection_timeframe))]
    for index, step in enumerate(rai.generated_by):
        spans.append((("generated_by", index, "ended"), [day for day in (step.started, step.ended) if day]))
    for key, days in spans:
        if days != sorted(days):
            yield places.fault("registry.value", key, "The period ends before it starts.", remedy="Swap the dates.")
