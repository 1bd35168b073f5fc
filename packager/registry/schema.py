"""Each registry's JSON Schema, and its verdicts put into a user's words."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import msgspec
from jsonschema import Draft202012Validator, ValidationError

from packager.findings import Finding, did_you_mean
from packager.registry.places import Key, Places

Schema = dict[str, Any]

_TYPE_NAMES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "keys with values",
    "null": "nothing",
}


@cache
def schema_of(shape: type) -> Schema:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(shape)}


def alternatives(schema: Schema, root: Schema) -> list[Schema]:
    """The plain schemas that a reference or a union stands for."""
    if "$ref" in schema:
        return alternatives(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if "anyOf" in schema:
        return [option for branch in schema["anyOf"] for option in alternatives(branch, root)]
    return [schema]


def schema_faults(value: object, shape: type, places: Places) -> Iterator[tuple[Key, Finding]]:
    """Every fault, with the key at which it stands."""
    validator = Draft202012Validator(schema_of(shape), format_checker=Draft202012Validator.FORMAT_CHECKER)
    seen = set()
    for error in validator.iter_errors(value):
        for key, rule, message in _explained(error):
            if (key, rule) not in seen:
                seen.add((key, rule))
                yield key, places.fault(rule, key, message)


def _explained(error: ValidationError) -> Iterator[tuple[Key, str, str]]:
    key: Key = tuple(error.absolute_path)
    schema: Any = error.schema
    value: Any = error.instance
    if error.validator == "anyOf":
        # The branch of the value's own type says the most.
        apt = [cause for cause in error.context if cause.validator != "type" or cause.relative_path]
        for cause in apt or error.context[:1]:
            yield from _explained(cause)
    elif error.validator == "additionalProperties":
        known = schema.get("properties", {})
        for name in value:
            if name not in known:
                hint = did_you_mean(name, known) or f" The keys here are {', '.join(known)}."
                yield (*key, name), "registry.unknown_key", f"`{name}` is not a key here.{hint}"
    elif error.validator == "required":
        strays = [name for name in value if name not in schema["properties"]]
        for name in schema["required"]:
            # A misspelt key is one fault, not two.
            if name not in value and not did_you_mean(name, strays):
                meaning = schema["properties"][name].get("description", "")
                yield (*key, name), "registry.missing_key", f"`{name}` is missing. {meaning}".strip()
    else:
        yield key, "registry.value", _wrong_value(error, schema, value)


def _wrong_value(error: ValidationError, schema: Schema, value: object) -> str:
    shown = {dict: "keys with values", list: "a list", type(None): "nothing"}.get(type(value), f"`{str(value)[:60]}`")
    match error.validator:
        case "type":
            keys = f" ({', '.join(schema['properties'])})" if "properties" in schema else ""
            quote = " Put quotes around text that holds a colon." if isinstance(value, dict) else ""
            return f"Expected {_TYPE_NAMES[schema['type']]}{keys}, and found {shown}.{quote}"
        case "enum":
            options = [str(option) for option in schema["enum"]]
            return f"{shown} is not one of {', '.join(options)}.{did_you_mean(str(value), options)}"
        case "pattern" if "x-expected" in schema:
            return f"Expected {schema['x-expected']}, and found {shown}."
        case "format" if schema["format"] == "date":
            return f"{shown} is no date, or can be read in two ways. Write it as YYYY-MM-DD."
        case "minItems" | "minLength" if not value:
            return "This must not be empty."
    return f"{error.message[:200]}."
