"""What programs can rely on, one fact a line. Run as a module, it adds today's facts to interface.txt."""

import dataclasses
import inspect
import json
import shutil
from pathlib import Path

import packager
from docs.generate import commands, registry_keys
from packager.catalog.rules import rule_table
from packager.registry.load import REGISTRIES
from packager.registry.schema import schema_of
from tests.cli.running import packager as command

HERE = Path(__file__).parent
SNAPSHOT = HERE / "interface.txt"
BUNDLE = HERE / "format-1/bundle"


def declared():
    for name, entry in commands().items():
        yield f"command {name}"
        yield from (f"command {name} {flag}" for parameter in entry.params for flag in parameter.opts)
    yield from (f"rule {name}" for name in rule_table())
    for name, registry in REGISTRIES.items():
        schema = schema_of(registry.shape)
        yield from (f"registry {name} {key.path}" for key in registry_keys(schema, schema))
    for name in packager.__all__:
        yield f"python {name}"
        value = getattr(packager, name)
        if inspect.isfunction(value):
            parameters = inspect.signature(value).parameters.values()
            yield from (f"python {name} {p.kind.name} {p.replace(annotation=p.empty)}" for p in parameters)
        elif isinstance(value, type):
            fields = [field.name for field in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
            yield from (f"python {name}.{key}" for key in {*fields, *vars(value)} if not key.startswith("_"))


def printed(project, scratch):
    """The JSON keys of each command that reports, two levels deep."""
    changed = shutil.copytree(project, scratch / "changed")
    (changed / "docs/added.md").write_text("One more page.\n", "utf-8")
    command("build", changed, "--out", scratch / "changed-built", cwd=scratch)
    calls = [
        ["plan", project],
        ["build", project, "--out", scratch / "built"],
        ["check", BUNDLE, "--project", project],
        ["scan", project / "docs", "--term", "heron"],
        ["validate", BUNDLE / "croissant.json"],
        ["verify", BUNDLE],
        ["diff", BUNDLE, scratch / "changed-built"],
        ["explain", "policy.link"],
        ["sources"],
    ]
    for call in calls:
        done = command(*call, "--format", "json", cwd=scratch)
        yield f"exit {call[0]} {done.returncode}"
        yield from (f"json {call[0]} {key}" for key in keys(json.loads(done.stdout), 2))


def keys(value, depth):
    if isinstance(value, list):
        return {key for item in value for key in keys(item, depth)}
    if not isinstance(value, dict) or not depth:
        return set()
    return set(value) | {f"{key}.{inner}" for key, item in value.items() for inner in keys(item, depth - 1)}


if __name__ == "__main__":
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        project = shutil.copytree(HERE / "format-1/project", Path(folder, "project"))
        facts = {*declared(), *printed(project, Path(folder)), *SNAPSHOT.read_text("utf-8").splitlines()}
    SNAPSHOT.write_text("".join(f"{fact}\n" for fact in sorted(facts)), "utf-8")
