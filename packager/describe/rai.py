"""The Responsible AI answers and the provenance, as Croissant keys and as text for the card."""

import re
from typing import Any

from packager.catalog.duo import duo_term
from packager.catalog.licenses import known_license
from packager.catalog.rai_properties import PROPERTIES, Property
from packager.catalog.sources import source_named
from packager.registry.project import Project
from packager.registry.rai import Activity, Agent, Origin, UsageTerm

Node = dict[str, Any]

_AGENT_TYPES = {
    "person": "prov:Person", "organization": "prov:Organization", "software": "prov:SoftwareAgent",
    "other": "prov:Agent",
}  # fmt: skip
# A venue takes an empty list for a missing answer, so "none" needs an entry.
_ORIGINAL = Origin("No upstream dataset", description="The data is original: it was made for this release.")
_WITHHELD = "Restricted: its content is not redistributed here."
_RETURNED = "Restricted: this bundle holds rows derived from it, and none of its files."


def rai_metadata(project: Project) -> Node:
    """Each key that has an answer. Drafts are written as they are, for the gate to refuse."""
    values = ((entry.key, _value(project, entry)) for entry in PROPERTIES)
    return {key: value for key, value in values if value or value is False}


def answers(project: Project) -> list[tuple[str, str]]:
    """A heading and plain text for each answer. A blank line parts the entries of a list."""
    return [(entry.heading, text) for entry in PROPERTIES if (text := "\n\n".join(_paragraphs(project, entry)))]


def without_blanks(node: Node) -> Node:
    return {key: value for key, value in node.items() if value not in ("", None, [])}


def _value(project: Project, entry: Property) -> Any:
    value = getattr(project.rai, entry.attribute)
    match entry.attribute:
        case "has_synthetic_data":
            return value
        case "derived_from":
            return [_entity(origin) for origin in _origins(project)]
        case "generated_by":
            return [_activity(step) for step in value]
        case "usage_info":
            return [_condition(term) for term in value]
        case "collection_timeframe":
            return [day.isoformat() for day in value]
    texts = _paragraphs(project, entry)
    return texts if entry.many and len(texts) > 1 else "\n\n".join(texts)


def _paragraphs(project: Project, entry: Property) -> list[str]:
    value = getattr(project.rai, entry.attribute)
    match entry.attribute:
        case "has_synthetic_data":
            said = {True: "Some of the content is synthetic.", False: "None of the content is synthetic.", None: ""}
            texts = [said[value]]
        case "derived_from":
            texts = [
                _entry(item.name, (item.version, item.publisher, item.license, item.url), item.description)
                for item in _origins(project)
            ]
        case "generated_by":
            texts = [_entry(step.name, [agent.name for agent in step.agents], step.description) for step in value]
        case "usage_info":
            nodes = map(_condition, value)
            texts = [
                _entry(n["name"], (n.get("termCode") or n.get("url", ""),), n.get("description", "")) for n in nodes
            ]
        case "collection_timeframe":
            texts = [(" to " if len(value) == 2 else ", ").join(day.isoformat() for day in value)]
        case _:
            texts = [value] if isinstance(value, str) else list(value)
    return [text.strip() for text in texts if text.strip()]


def _entry(name: str, details: "tuple[str, ...] | list[str]", description: str) -> str:
    inside = "; ".join(filter(None, details))
    return name + (f" ({inside})" if inside else "") + (f": {description.strip()}" if description.strip() else ".")


def _origins(project: Project) -> list[Origin]:
    """The declared sources, then each restricted asset that is not among them."""
    origins = list(project.rai.derived_from or ())
    for asset in project.assets:
        source = source_named(asset.source, project.restricted_assets.sources)
        name = source.name if source else asset.id
        declared = (
            (asset.url and item.url.rstrip("/") == asset.url.rstrip("/")) or item.name.casefold() == name.casefold()
            for item in project.rai.derived_from or ()
        )
        if not any(declared):
            state = _RETURNED if asset is project.credentialed else _WITHHELD
            words = (asset.description, asset.provenance, state, asset.access)
            origins.append(Origin(name, asset.url, asset.license, description=" ".join(" ".join(words).split())))
    return [_ORIGINAL] if not origins and project.rai.derived_from is not None else origins


def _entity(origin: Origin) -> Node:
    """Never typed `sc:Dataset`: mlcroissant would now and then take the source for the dataset itself."""
    terms = known_license(origin.license)
    return without_blanks({
        "@type": "prov:Entity",
        "@id": origin.url if re.fullmatch(r"https?://\S+", origin.url) else "",
        "prov:label": origin.name,
        "name": origin.name,
        "description": origin.description.strip(),
        "url": origin.url,
        "version": origin.version,
        "sc:license": terms.url if terms else origin.license,
        "prov:wasAttributedTo": _agent(Agent(origin.publisher, "organization")) if origin.publisher else None,
    })  # fmt: skip


def _activity(step: Activity) -> Node:
    return without_blanks({
        "@type": "prov:Activity",
        "prov:label": step.name,
        "name": step.name,
        "description": step.description.strip(),
        "prov:type": step.type,
        "startDate": step.started and step.started.isoformat(),
        "endDate": step.ended and step.ended.isoformat(),
        "prov:wasAssociatedWith": [_agent(agent) for agent in step.agents],
    })  # fmt: skip


def _agent(agent: Agent) -> Node:
    return without_blanks(
        {"@type": _AGENT_TYPES[agent.type], "name": agent.name, "description": agent.description, "url": agent.url}
    )


def _condition(condition: UsageTerm) -> Node:
    term = duo_term(condition.duo)
    return without_blanks({
        "@type": "sc:DefinedTerm" if term else "sc:CreativeWork",
        "name": condition.name or (term.name if term else ""),
        "termCode": term and term.code,
        "description": condition.description.strip(),
        "url": condition.url or (term.url if term else ""),
    })  # fmt: skip
