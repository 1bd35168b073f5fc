import dataclasses
import datetime

import pytest
from jsonschema import Draft202012Validator

from packager.findings import UsageError
from packager.registry.load import REGISTRIES
from packager.registry.schema import schema_of
from tests.support import rules


def faults(workspace):
    with pytest.raises(UsageError) as refused:
        workspace.load()
    return refused.value.findings


def rewrite(workspace, registry, old, new):
    file = workspace.root / "registries" / f"{registry}.yaml"
    text = file.read_text("utf-8")
    assert old in text
    workspace.write(file, text.replace(old, new))


@pytest.mark.parametrize("name", REGISTRIES)
def test_each_schema_is_valid_json_schema(name):
    Draft202012Validator.check_schema(schema_of(REGISTRIES[name].shape))


def test_a_project_is_frozen(workspace):
    project = workspace.load()
    with pytest.raises(dataclasses.FrozenInstanceError):
        project.release = None
    with pytest.raises(AttributeError):
        project.release.name = "other"


def test_yaml_traps_keep_their_meaning(workspace):
    rewrite(workspace, "release", "version: 1.0.0", "version: 1.10\nlanguage: no\nkeywords: [on, 007, 12:30, 1e3]")
    rewrite(workspace, "release", "'2026-04-02'", "2026-04-02")
    rewrite(workspace, "rai", "has_synthetic_data: true", "has_synthetic_data: No")
    project = workspace.load()
    assert project.release.version == "1.10"
    assert project.release.language == ("no",)
    assert project.release.keywords == ("on", "007", "12:30", "1e3")
    assert project.release.date == datetime.date(2026, 4, 2)
    assert project.rai.has_synthetic_data is False


@pytest.mark.parametrize("spelling", ["2026/4/22", "22 April 2026", "22.04.2026", "04/22/2026", "2026-04-22 10:00"])
def test_a_date_with_one_reading_is_taken(workspace, spelling):
    workspace.edit("release", date=spelling)
    assert workspace.load().release.date == datetime.date(2026, 4, 22)


@pytest.mark.parametrize("spelling", ["03/04/2026", "April 2026", "2026-02-30", "soon"])
def test_any_other_date_is_refused(workspace, spelling):
    workspace.edit("release", date=spelling)
    (fault,) = faults(workspace)
    assert "YYYY-MM-DD" in fault.message


def test_all_faults_come_at_once_with_place_and_nearest_spelling(workspace):
    workspace.write("registries/policy.yaml", "include: [data/]\nexlude: [a]\nocr: maybe\n")
    workspace.edit("release", venue="neurips2026", host="hugingface", keywrds=["a"])
    workspace.write("registries/identity.yaml", "people:\n  - name: A B\n    emials: [a@b.org]\n")
    found = {(fault.path.removeprefix("registries/"), fault.location): fault.message for fault in faults(workspace)}
    assert "`exclude`" in found.pop(("policy.yaml", "line 2, exlude"))
    assert "true or false" in found.pop(("policy.yaml", "line 3, ocr"))
    assert "`emails`" in found.pop(("identity.yaml", "line 3, people[0].emials"))
    assert [message.rpartition("`")[0].rpartition("`")[2] for message in found.values()] == [
        "neurips-2026",
        "huggingface",
        "keywords",
    ]


def test_a_misspelt_required_key_is_one_fault(workspace):
    rewrite(workspace, "release", "license:", "licence:")
    (fault,) = faults(workspace)
    assert "`license`" in fault.message


def test_a_repeated_key_names_both_lines(workspace):
    workspace.write("registries/policy.yaml", "include: [data/]\nexclude: [a]\nexclude: [b]\n")
    (fault,) = faults(workspace)
    assert (fault.rule, fault.location) == ("registry.syntax", "line 3, exclude")
    assert "line 2" in fault.message


@pytest.mark.parametrize("text", ["exclude:\n  - *.log", "exclude:\n  - !keep.log", "\texclude: []", "---\nocr: true"])
def test_broken_yaml_names_its_line(workspace, text):
    workspace.write("registries/policy.yaml", f"include: [data/]\n{text}\n")
    (fault,) = faults(workspace)
    assert fault.rule == "registry.syntax"
    assert fault.location.startswith(("line 2", "line 3"))


@pytest.mark.parametrize(
    ("text", "cause"), [("```yaml\ninclude: [a]\n```\n", "fence"), ("include:\xa0[a]\nocr: true\n", "no-break space")]
)
def test_what_pasting_brings_is_named(workspace, text, cause):
    workspace.write("registries/policy.yaml", text)
    assert cause in faults(workspace)[0].message


def test_a_no_break_space_that_makes_a_key_into_text_is_named(workspace):
    workspace.write("registries/identity.yaml", "people:\n- name:\xa0Odile Quillanmoor\n")
    assert "no-break space" in faults(workspace)[0].remedy


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_registries_saved_on_windows_load(workspace, encoding):
    workspace.write("registries/identity.yaml", "people:\r\n  - name: Zoë Ærlig\r\n".encode(encoding))
    assert workspace.load().identity.declared == ("Zoë Ærlig",)


def test_another_encoding_is_named_as_the_cause(workspace):
    workspace.write("registries/identity.yaml", "people:\n  - name: Zoë Ærlig\n".encode("cp1252"))
    (fault,) = faults(workspace)
    assert (fault.location, fault.remedy) == ("line 2", "Save the file as UTF-8.")


def test_anchors_and_merges_work(workspace):
    text = "include: [data/]\nwaivers:\n- &w {rule: identity.name, path: a, reason: Cited.}\n- {<<: *w, path: b}\n"
    workspace.write("registries/policy.yaml", text)
    assert [(waiver.path, waiver.reason) for waiver in workspace.load().policy.waivers] == [
        ("a", "Cited."),
        ("b", "Cited."),
    ]


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 30))


@pytest.mark.parametrize(
    "text", [ALIAS_BOMB, "terms: &a [*a]", "a: &a {<<: *a}", "terms: " + "[" * 200 + "]" * 200], ids=range(4)
)
def test_unbounded_yaml_is_refused(workspace, text):
    workspace.write("registries/identity.yaml", text)
    assert rules(faults(workspace)) == ["registry.limit"]


def test_the_policy_bounds_the_other_registries(workspace):
    workspace.edit("identity", terms=[f"marrowgate{number}" for number in range(300)])
    workspace.edit("policy", limits={"yaml_values": 200})
    [fault] = faults(workspace)
    assert (fault.path, "limits.yaml_values" in fault.message) == ("registries/identity.yaml", True)
    workspace.edit("policy", limits={"yaml_values": 400})
    assert len(workspace.load().identity.terms) == 300


def test_a_newer_format_is_refused_by_name_and_alone(workspace):
    workspace.edit("release", format=2, novelty=True)
    workspace.edit("policy", novelty=True)
    (fault,) = faults(workspace)
    assert fault.rule == "registry.format"
    assert "format 2" in fault.message


@pytest.mark.parametrize("text", ["", "people: []", "people: [{name: ' '}]"])
def test_an_identity_that_names_nobody_is_refused(workspace, text):
    workspace.write("registries/identity.yaml", text)
    assert rules(faults(workspace)) == ["registry.missing"]


def test_a_misnamed_registry_is_not_ignored(workspace):
    workspace.write("registries/split.yaml", "")
    (fault,) = faults(workspace)
    assert "`splits.yaml`" in fault.message


def test_drafts_load_and_are_remembered(workspace):
    workspace.edit("release", license="TODO: choose", url="TODO")
    assert [fault.rule for fault in workspace.load().findings] == ["registry.draft"] * 2


@pytest.mark.parametrize(
    "waiver",
    [
        {"rule": "policy.link", "path": "a"},
        {"rule": "croissant.invalid", "path": "a"},
        {"rule": "manifest.changed", "path": "a"},
        {"rule": "identity.nmae", "path": "a"},
        {"rule": "identity.name"},
        {"rule": "identity.name", "path": "a", "reason": "TODO: say why"},
        {"rule": "restricted.copy", "path": "docs/*"},
        {"rule": "restricted.copy", "path": "docs/"},
    ],
)
def test_a_waiver_that_is_too_strong_or_mistaken_is_refused(workspace, waiver):
    workspace.edit("policy", waivers=[{"reason": "Read it.", **waiver}])
    assert rules(faults(workspace)) == ["registry.waiver"]


@pytest.mark.parametrize(
    "text",
    [
        "terms: heron, kestrel",
        "terms:\n  heron\n  kestrel",
        "terms:\n  -heron\n  -kestrel",
        "terms:\n  - heron\n    - kestrel",
        "people:\n- usernames:\n  - heron, kestrel",
    ],
)
def test_a_list_that_yaml_runs_together_is_refused(workspace, text):
    workspace.write("registries/identity.yaml", text)
    assert ["one entry" in fault.message for fault in faults(workspace)] == [True]


@pytest.mark.parametrize("text", ["terms: Blue Heron", "terms: 'Heron, Inc'", "terms:\n- Heron, Inc\n- Blue\n  Heron"])
def test_one_entry_may_have_spaces_and_commas(workspace, text):
    workspace.write("registries/identity.yaml", text)
    assert workspace.load().identity.terms
