"""Writes the reference pages and the JSON Schemas from the code. `make docs` runs it."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import typer.main

from packager.catalog.rules import Severity, can_be_waived, rule_table
from packager.cli import app
from packager.registry.load import REGISTRIES
from packager.registry.schema import Schema, alternatives, schema_of

NOTICE = "<!-- Written by docs/generate.py. Change the code, then run `make docs`. -->"
TYPE_NAMES = {"string": "text", "integer": "integer", "number": "number", "boolean": "boolean"}
# What a search matches is best shown. The other rules' causes speak for themselves.
FAMILIES_WITH_EXAMPLES = ("coverage", "identity", "restricted", "secret")


def cell(text: object) -> str:
    return " ".join(str(text).split()).replace("|", "\\|")


def rules_page() -> Iterator[str]:
    yield from ("# Rules", "", NOTICE, "")
    yield "Every finding names one of these, and `packager explain RULE` prints it with an example. Unless marked"
    yield "otherwise, a rule is an error, which stops a release, and can be [waived](../how-to/false-positives.md)."
    yield "One finding's severity can differ, as when the fact behind it is unverified."
    for family, group in groupby(sorted(rule_table().items()), key=lambda pair: pair[0].partition(".")[0]):
        rules = dict(group)
        all_firm = not any(map(can_be_waived, rules))
        yield from ("", f"## {family}{' (no waivers)' if all_firm else ''}", "")
        columns = ("cause", "example", "fix") if family in FAMILIES_WITH_EXAMPLES else ("cause", "fix")
        yield from (f"| Rule | {' | '.join(map(str.capitalize, columns))} |", "|---" * (len(columns) + 1) + "|")
        for name, rule in rules.items():
            marks = [] if rule.severity is Severity.ERROR else [rule.severity.value]
            marks += [] if all_firm or can_be_waived(name) else ["no waiver"]
            standing = f" ({', '.join(marks)})" if marks else ""
            yield f"| `{name}`{standing} | {' | '.join(cell(getattr(rule, column)) for column in columns)} |"


class RegistryKey(NamedTuple):
    path: str
    required: bool
    schema: Schema
    record: str
    """The type that declares it. Several keys can hold the same one."""


def registry_keys(schema: Schema, root: Schema, prefix: str = "", above: tuple[str, ...] = ()) -> Iterator[RegistryKey]:
    for option in alternatives(schema, root):
        if "items" in option:
            yield from registry_keys(option["items"], root, prefix + "[]", above)
        elif isinstance(option.get("additionalProperties"), dict):
            yield from registry_keys(option["additionalProperties"], root, prefix + ".NAME", above)
        elif "properties" in option and option["title"] not in above:
            for name, inner in option["properties"].items():
                path = f"{prefix}.{name}".removeprefix(".")
                yield RegistryKey(path, name in option["required"], inner, option["title"])
                yield from registry_keys(inner, root, path, (*above, option["title"]))


def registries_page() -> Iterator[str]:
    yield from ("# Registries", "", NOTICE, "")
    yield "A project keeps these configuration files in `registries/`. An unknown key is an error. Keys in **bold** are"
    yield "required, and a value is text unless its type is given. A value is read as its key asks, so `1.10`, `007`"
    yield "and `no` stay text, and a single value may stand for a list of one."
    yield "The [JSON Schemas](../schemas/) serve editors."
    first_seen: dict[str, tuple[str, str]] = {}
    for name, registry in REGISTRIES.items():
        schema = schema_of(registry.shape)
        yield from ("", f"## {name}.yaml{'' if registry.required else ' (optional)'}", "")
        yield from ("| Key | Meaning |", "|---|---|")
        rows = []
        for key in registry_keys(schema, schema):
            parent = key.path.rpartition(".")[0]
            file, first = first_seen.setdefault(key.record, (name, parent))
            if (file, first) == (name, parent):
                rows.append(key_row(key, schema))
            else:
                rows.append(f"| `{parent}.*` | As `{first}.*`{'' if file == name else f' in {file}.yaml'}. |")
        yield from dict.fromkeys(rows)


def key_row(key: RegistryKey, root: Schema) -> str:
    shown = f"**`{key.path}`**" if key.required else f"`{key.path}`"
    value = value_name(key.schema, root)
    default = key.schema.get("default")
    given = f" Default: `{json.dumps(default)}`." if default else ""
    return f"| {shown}{'' if value == 'text' else f' ({value})'} | {cell(key.schema.get('description', ''))}{given} |"


def value_name(schema: Schema, root: Schema) -> str:
    names = []
    for option in alternatives(schema, root):
        if "enum" in option:
            names += [f"`{choice}`" for choice in option["enum"]]
        elif option.get("type") != "null":
            kind = option.get("format") or option.get("type", "anything")
            names.append({**TYPE_NAMES, "array": "list", "object": "mapping"}.get(kind, kind))
    return ", ".join(names)


def commands() -> dict[str, Any]:
    return dict(vars(typer.main.get_command(app))["commands"])


def commands_page() -> Iterator[str]:
    yield from ("# Commands", "", NOTICE, "")
    yield "[Scripts, CI and Python](../how-to/automation.md) gives the exit codes and the JSON. `packager --version`"
    yield "prints the version, `--install-completion` sets up shell completion, and `NO_COLOR` turns colour off."
    parameters = {name: [described(one) for one in command.params] for name, command in commands().items()}
    uses = Counter(parameter for own in parameters.values() for parameter in own)
    shared = [(spelt, meaning) for (spelt, meaning), count in uses.items() if count > 1]
    yield from ("", "## Shared arguments and options", *parameter_table(shared))
    for name, command in commands().items():
        yield from ("", f"## {name}", "", command.help)
        if common := [spelt for spelt, meaning in parameters[name] if (spelt, meaning) in shared]:
            yield f"Shared: {', '.join(common)}."
        if own := [parameter for parameter in parameters[name] if parameter not in shared]:
            yield from parameter_table(own)


def described(parameter: Any) -> tuple[str, str]:
    spelt = "/".join(f"`{flag if flag.startswith('-') else flag.upper()}`" for flag in parameter.opts)
    return spelt, cell(parameter.help)


def parameter_table(parameters: list[tuple[str, str]]) -> list[str]:
    return ["", "| Name | Meaning |", "|---|---|", *(f"| {spelt} | {meaning} |" for spelt, meaning in parameters)]


def generated() -> dict[str, str]:
    pages = {
        "reference/rules.md": rules_page(),
        "reference/registries.md": registries_page(),
        "reference/commands.md": commands_page(),
    }
    schemas = {f"schemas/{name}.json": [json.dumps(schema_of(r.shape), indent=1)] for name, r in REGISTRIES.items()}
    return {path: "\n".join(lines) + "\n" for path, lines in {**pages, **schemas}.items()}


if __name__ == "__main__":
    for path, text in generated().items():
        file = Path(__file__).parent / path
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(text.encode())
