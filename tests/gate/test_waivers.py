import msgspec
import pytest
import yaml

from packager.findings import finding
from packager.registry.places import Places
from packager.registry.waiver import Waiver, waiver_faults
from packager.waivers import waived, waiver_for

PLACES = Places("registries/policy.yaml")


def severities(item, **waiver):
    return [result.severity for result in waived([item], [([Waiver(reason="Read.", **waiver)], PLACES)])]


@pytest.mark.parametrize(
    ("pattern", "path", "covered"),
    [
        ("LICENSE", "LICENSE", True),
        ("LICENSE", "vendor/LICENSE", False),
        ("*.md", "docs/a.md", True),
        ("docs/", "docs/deep/a.md", True),
        ("code.zip", "code.zip!/a.txt", True),
        ("code.zip!/a.txt", "code.zip!/b.txt", False),
    ],
)
def test_a_waiver_covers_only_its_paths_and_warns_if_unused(pattern, path, covered):
    result = severities(finding("identity.name", path, "A name."), rule="identity.name", path=pattern)
    assert result == (["waived"] if covered else ["error", "warning"])


def test_a_waiver_covers_only_its_rule_and_its_match():
    item = finding("identity.name", "a.md", "A name.", match="Maren Oskvärd")
    assert severities(item, rule="identity.name", path="a.md", match="maren oskvärd") == ["waived"]
    assert severities(item, rule="identity.name", path="a.md", match="Maren")[0] == "error"
    assert severities(item, rule="identity.username", path="a.md")[0] == "error"


def test_a_restricted_waiver_never_covers_a_folder():
    item = finding("restricted.copy", "docs/a.png", "A copy.")
    assert severities(item, rule="restricted.copy", path="docs")[0] == "error"
    assert severities(item, rule="restricted.copy", path="docs/a.png") == ["waived"]


@pytest.mark.parametrize("rule", ["identity.name", "restricted.copy"])
@pytest.mark.parametrize("path", ["a.md", "runs/[1] *.txt", "#a", 'a.zip!/"b": c', "é/😀.md", "a.zip!/dir\\b.txt"])
def test_the_offered_waiver_works_when_pasted(rule, path):
    item = finding(rule, path, "Seen.", match='O\'Brien: "Jr"')
    (keys,) = yaml.safe_load(waiver_for(item))
    assert list(waiver_faults([msgspec.convert(keys, Waiver)], PLACES)), "its reason is still a draft"
    del keys["reason"]
    assert not list(waiver_faults([Waiver(reason="Read.", **keys)], PLACES))
    assert severities(item, **keys) == ["waived"]


def test_no_waiver_is_offered_where_none_is_allowed():
    assert waiver_for(finding("policy.link", "a", "A link.")) == ""
