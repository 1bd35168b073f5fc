import json
from dataclasses import replace

import attr
import sarif_om

from packager.findings import Severity, finding
from packager.render.sarif import as_sarif
from packager.report import Report

# sarif-om is generated from the SARIF 2.1.0 schema, and knows each object's properties and which are required.
CLASSES = {
    "runs": sarif_om.Run,
    "tool": sarif_om.Tool,
    "driver": sarif_om.ToolComponent,
    "rules": sarif_om.ReportingDescriptor,
    "shortDescription": sarif_om.MultiformatMessageString,
    "fullDescription": sarif_om.MultiformatMessageString,
    "help": sarif_om.MultiformatMessageString,
    "defaultConfiguration": sarif_om.ReportingConfiguration,
    "invocations": sarif_om.Invocation,
    "results": sarif_om.Result,
    "message": sarif_om.Message,
    "locations": sarif_om.Location,
    "physicalLocation": sarif_om.PhysicalLocation,
    "artifactLocation": sarif_om.ArtifactLocation,
    "region": sarif_om.Region,
}

REPORT = Report(
    (
        finding("identity.name", "my docs/é#1.md", "A {name} in [brackets].", location="line 7"),
        finding("identity.name", "code.zip!/a.py", "A name.", location="line 3", count=4),
        replace(finding("identity.term", "b.md", "A term."), severity=Severity.WAIVED),
        finding("usage.option", "", "No place."),
    )
)


def modelled(value, model):
    if isinstance(value, list):
        return [modelled(item, model) for item in value]
    names = {field.metadata["schema_property_name"]: field.name for field in attr.fields(model)}
    return model(
        **{
            names[key]: modelled(item, CLASSES[key]) if isinstance(item, dict | list) else item
            for key, item in value.items()
        }
    )


def test_the_log_fits_the_sarif_object_model_and_what_github_requires(tmp_path):
    for path in (".git/HEAD", "work/my docs/é#1.md", "work/code.zip", "work/registries/release.yaml"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).touch()
    (run,) = modelled(json.loads(as_sarif(REPORT, [tmp_path / "work"])), sarif_om.SarifLog).runs
    in_file, in_archive, _ = run.results
    assert all(rule.full_description.text for rule in run.tool.driver.rules)
    assert [run.tool.driver.rules[result.rule_index].id for result in run.results] == [
        "identity.name",
        "identity.name",
        "usage.option",
    ]
    places = [result.locations[0].physical_location for result in run.results]
    assert [(place.artifact_location.uri, place.region.start_line) for place in places] == [
        ("work/my%20docs/%C3%A9%231.md", 7),
        ("work/code.zip", 1),
        ("work/registries/release.yaml", 1),
    ]
    assert in_file.message.text.startswith(r"line 7: A {{name}} in \[brackets\].")
    assert (in_archive.occurrence_count, in_archive.message.text[:12]) == (4, "a.py, line 3")
