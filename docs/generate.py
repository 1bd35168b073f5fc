"""Writes the reference pages and the JSON Schemas from the code. `make docs` runs it."""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import typer.main

from packager.catalog.rules import can_be_waived, rule_table
from packager.cli import app
from packager.registry.load import REGISTRIES
from packager.registry.schema import Schema, alternatives, schema_of

NOTICE = "<!-- Written by docs/generate.py. Change the code, then run `make docs`. -->"
TYPE_NAMES = {"string": "text", "integer": "whole number", "number": "number", "boolean": "true or false"}


def cell(text: object) -> str:
    return " ".join(str(text).split()).replace("|", "\\|")


def rules_page() -> Iterator[str]:
    yield from ("# Rules", "", NOTICE, "")
    yield "Every finding names one of these. `packager explain RULE` prints the same words. The severity is the usual"
    yield "one; a finding can differ, as when the fact behind it is unverified. Only an error stops a release."
    for family, rules in groupby(sorted(rule_table().items()), key=lambda pair: pair[0].partition(".")[0]):
        yield from ("", f"## {family}", "", "| Rule | Cause | Example | Fix |", "|---|---|---|---|")
        for name, rule in rules:
            standing = rule.severity.value + ("" if can_be_waived(name) else ", no waiver")
            yield f"| `{name}` ({standing}) | {cell(rule.cause)} | {cell(rule.example)} | {cell(rule.fix)} |"


def registries_page() -> Iterator[str]:
    yield from ("# Registries", "", NOTICE, "")
    yield "A project keeps these files in `registries/`. An unknown key is an error. A value is read as its key asks,"
    yield "so `1.10`, `007` and `no` stay text where text is wanted, and a single value may stand for a list of one."
    yield "Keys in **bold** are required. The [JSON Schemas](../schemas/) serve editors."
    for name, registry in REGISTRIES.items():
        schema = schema_of(registry.shape)
        yield from ("", f"## {name}.yaml{'' if registry.required else ' (optional)'}", "")
        yield from ("| Key | Value | Meaning |", "|---|---|---|")
        yield from key_rows(schema, schema, "", ())


def key_rows(schema: Schema, root: Schema, prefix: str, above: tuple[str, ...]) -> Iterator[str]:
    for option in alternatives(schema, root):
        if "items" in option:
            yield from key_rows(option["items"], root, prefix + "[]", above)
        elif isinstance(option.get("additionalProperties"), dict):
            yield from key_rows(option["additionalProperties"], root, prefix + ".NAME", above)
        elif "properties" in option and option["title"] not in above:
            for name, inner in option["properties"].items():
                key = f"{prefix}.{name}".removeprefix(".")
                shown = f"**`{key}`**" if name in option["required"] else f"`{key}`"
                default = inner.get("default")
                given = f" Default: `{json.dumps(default)}`." if default else ""
                yield f"| {shown} | {value_name(inner, root)} | {cell(inner.get('description', ''))}{given} |"
                yield from key_rows(inner, root, key, (*above, option["title"]))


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
    yield "[Scripts, CI and Python](../how-to/automation.md) gives the exit codes and the JSON."
    yield "`packager --version` prints the version,"
    yield "and `packager --install-completion` sets up shell completion. `NO_COLOR` turns colour off."
    for name, command in commands().items():
        yield from ("", f"## {name}", "", command.help, "", "| Argument or option | Meaning |", "|---|---|")
        for parameter in command.params:
            spelt = ", ".join(f"`{flag if flag.startswith('-') else flag.upper()}`" for flag in parameter.opts)
            yield f"| {spelt} | {cell(parameter.help)} |"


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
