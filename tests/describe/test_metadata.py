"""The dataset's own keys, the Responsible AI answers, and completing a host's file."""

import json

import mlcroissant
import pytest

from packager.catalog.rai_answers import weak_answer
from packager.catalog.rai_properties import PROPERTIES
from packager.catalog.venues import venues
from packager.describe.complete import complete_host_file
from packager.describe.rai import answers, rai_metadata
from packager.findings import UsageError
from packager.pipeline import emit_croissant
from packager.registry.rai import Rai
from packager.runtime.options import Options
from tests.describe.describing import Described
from tests.support import AUTHOR, EMAIL, asset, rules

TABLE = {"t.csv": "a\nrow-value\n"}


def test_the_anonymous_form_has_every_key_and_no_name_or_value(workspace, caplog):
    described = Described(workspace, TABLE, creators=[{"name": "Ines Valtor"}], citation="Valtor 2026")
    venue = venues()["neurips-2026"]
    assert {*venue.core_keys, *venue.rai_keys, "citeAs", "creator"} <= described.document.keys()
    assert described.dataset().metadata.license == ["https://spdx.org/licenses/CC-BY-4.0.html"]
    assert "not standard" not in caplog.text
    assert not [word for word in ("Valtor", "Maren", "row-value") if word in json.dumps(described.document)]


def test_the_signed_form_names_the_people_of_identity_yaml_but_not_their_addresses(workspace):
    described = Described(workspace, TABLE, signed=True)
    assert [person.name for person in described.dataset().metadata.creators] == [AUTHOR]
    assert AUTHOR in described.document["citeAs"]
    assert EMAIL not in json.dumps(described.document)


def test_the_signed_form_prefers_the_releases_creators_and_citation(workspace):
    creators = [{"name": "Ines Valtor", "affiliation": "Norby College", "url": "https://example.org/ines"}]
    described = Described(workspace, TABLE, signed=True, creators=creators, citation="Valtor 2026")
    assert [person.name for person in described.dataset().metadata.creators] == ["Ines Valtor"]
    assert described.document["citeAs"] == "Valtor 2026"


@pytest.mark.parametrize(
    "version, written",
    [
        ("1.10", "1.10"),
        ("v2", "2"),
        ("2026.05", "2026.5.0"),
        ("1.0-beta 2", "1.0.0-beta-2"),
        ("1.2.3.04", "1.2.3+04"),
        ("first", "0.0.0-first"),
    ],
)
def test_any_version_passes_mlcroissant(workspace, version, written):
    described = Described(workspace, TABLE, version=version)
    assert described.dataset().metadata.version == written
    assert rules(described.findings) == ["croissant.version_form"] * (version != written)


def test_own_terms_are_written_as_they_are(workspace):
    assert Described(workspace, TABLE, license="Shore terms 1").dataset().metadata.license == ["Shore terms 1"]


def test_all_twenty_properties_pass_mlcroissant(workspace):
    assert {entry.attribute for entry in PROPERTIES} == set(Rai.__struct_fields__)
    keys = {entry.attribute: ["One part.", "Another."] if entry.many else "A real answer." for entry in PROPERTIES}
    keys |= {
        "has_synthetic_data": False,
        "collection_timeframe": ["2025-01-02", "2025-03-04"],
        "derived_from": [{"name": "Shore notes", "url": "https://example.org/shore", "publisher": "Shore Trust"}],
        "generated_by": [
            {"name": "Labelling", "started": "2025-01-02", "agents": [{"name": "A model", "type": "software"}]}
        ],
        "usage_info": [{"duo": "DUO:0000042"}, {"duo": "ncu"}, {"name": "No resale"}],
    }
    workspace.edit("rai", **keys)
    described = Described(workspace, TABLE)
    document = described.document
    assert described.dataset().metadata.data_biases == ["One part.", "Another."]
    assert sum(key.startswith("rai:") for key in document) == 20 + 1
    assert [term.get("termCode") for term in document["usageInfo"]] == ["DUO_0000042", "DUO_0000046", None]
    assert document["prov:wasGeneratedBy"][0]["prov:wasAssociatedWith"][0]["@type"] == "prov:SoftwareAgent"
    assert len(answers(workspace.load())) == len(PROPERTIES)
    assert not [entry.key for entry in PROPERTIES if weak_answer(entry.key, document[entry.key])]


@pytest.mark.parametrize(
    "keys", [{"usage_info": [{"duo": "GRUU"}]}, {"collection_timeframe": ["2026-01-02", "2025-01-02"]}]
)
def test_a_wrong_term_or_period_is_refused(workspace, keys):
    workspace.edit("rai", **keys)
    with pytest.raises(UsageError) as refused:
        workspace.load()
    assert rules(refused.value.findings) == ["registry.value"]


def test_original_data_is_an_answer_and_silence_is_not(workspace):
    workspace.edit("rai", derived_from=[])
    (entry,) = rai_metadata(workspace.load())["prov:wasDerivedFrom"]
    assert weak_answer("prov:wasDerivedFrom", [entry]) is None
    workspace.edit("rai", derived_from=None, biases=None, limitations="TODO")
    metadata = rai_metadata(workspace.load())
    assert ("prov:wasDerivedFrom" in metadata, "rai:dataBiases" in metadata) == (False, False)
    assert metadata["rai:dataLimitations"] == "TODO"


def test_restricted_sources_are_provenance_once_and_never_files(workspace):
    shore = asset(id="shore", url="https://example.org/shore/", paths=["raw/"])
    workspace.edit("restricted_assets", assets=[asset(paths=["hidden/"]), shore])
    document = Described(workspace, TABLE).document
    assert [(node["@type"], node["name"]) for node in document["prov:wasDerivedFrom"]] == [
        ("prov:Entity", "Shore notes"),
        ("prov:Entity", "survey"),
    ]
    assert len(document["distribution"]) == 1
    assert "hidden" not in json.dumps(document)


@pytest.mark.parametrize(
    "answer",
    [
        "", "  ", [], "TODO", "tbd.", "DRAFT: the rows come from one site only.", "Draft - check this", "...", "???",
        "One site only. FIXME add more", "<describe the biases>", "[More Information Needed]", "xxx", "N/A", "None.",
        "To be added in the camera-ready version.", "Lorem ipsum dolor sit amet", "See the paper.", "see paper",
        "Please refer to Section 5.2 of our paper for details.", "Discussed in Appendix B.", "Section 6", "See README.",
        "Limitations are described in the accompanying manuscript.", ["One site only.", "TODO"], "Add your answer here",
        "We discuss this in our paper.", "Our paper covers this.", "Placeholder text", "Same as above",
    ],
)  # fmt: skip
def test_weak_answers_get_a_hint(answer):
    assert "A good one names the skew" in weak_answer("rai:dataBiases", answer)


@pytest.mark.parametrize(
    "answer",
    [
        "None: no row describes a real person.", "None expected.", "Two rows.", "Hand-picked.", "English only.",
        "One hospital, adults only; see Section 5 of the paper.", "Draft reports were written by a model.",
        "Scanned paper forms.", "Ages above 89 are given as 90.", "Names are replaced by the placeholder XXXX.",
        "Labels will be provided by the challenge server after each submission.",
        "仅包含英文报告。", "Scores < 0.5 or > 2 are cut.",
    ],
)  # fmt: skip
def test_short_real_answers_pass(answer):
    assert weak_answer("rai:dataBiases", answer) is None


def test_provenance_is_searched_for_drafts_but_not_held_to_prose():
    assert weak_answer("prov:wasGeneratedBy", [{"name": "Sampling", "description": "TODO"}])
    assert (
        weak_answer("prov:wasGeneratedBy", [{"name": "Testing", "description": "Each item was tried twice."}]) is None
    )
    assert weak_answer("rai:dataImputationProtocol", "None.") is None
    assert weak_answer("rai:hasSyntheticData", False) is None


HOSTS = {
    "huggingface": (
        {
            "url": "https://huggingface.co/datasets/ivaltor/pebbles",
            "alternateName": ["ivaltor/pebbles"],
            "creator": {"@type": "Person", "name": "Ines Valtor", "url": "https://huggingface.co/ivaltor"},
        },
        {"ivaltor", "Ines Valtor"},
    ),
    "kaggle": (
        {
            "url": "https://www.kaggle.com/datasets/ivaltor/pebbles/versions/1",
            "creator": {"@type": "sc:Person", "name": "Ines Valtor", "url": "/ivaltor"},
            "publisher": {
                "@type": "sc:Organization",
                "name": "Kaggle",
                "url": "https://www.kaggle.com/organizations/kaggle",
            },
        },
        {"ivaltor", "Ines Valtor"},
    ),
    "dataverse": (
        {
            "creator": [{"@type": "Person", "name": "Valtor, Ines", "affiliation": {"name": "Norby College"}}],
            "publisher": {"@type": "Organization", "name": "Harvard Dataverse"},
            "citeAs": "@data{X_2026,author = {Valtor, Ines and Orm, Teo},publisher = {Harvard Dataverse}}",
        },
        {"Valtor, Ines", "Norby College", "Orm, Teo"},
    ),
    "openml": (
        {"creator": {"@type": "sc:Person", "name": "Ines Valtor", "url": "https://www.openml.org/u/4711"}},
        {"Ines Valtor", "4711"},
    ),
}  # fmt: skip


def host_file(workspace, **keys):
    ours = Described(workspace, TABLE).document
    core = {key: value for key, value in ours.items() if not key.startswith(("rai:", "prov:"))}
    core["@context"] = {key: value for key, value in core["@context"].items() if key not in ("rai", "prov")}
    core |= {
        "conformsTo": "http://mlcommons.org/croissant/1.1",
        "url": "https://example.org/d",
        "hostExtra": [1],
        **keys,
    }
    return core, workspace.write("upload/host.json", json.dumps(core))


@pytest.mark.parametrize("host", HOSTS)
def test_a_hosts_file_is_completed_and_its_accounts_are_flagged(workspace, host):
    keys, names = HOSTS[host]
    core, file = host_file(workspace, **keys)
    document, findings = complete_host_file(workspace.load(), file)
    assert {key for key in core if document[key] != core[key]} == {"@context", "conformsTo"}
    assert set(venues()["neurips-2026"].rai_keys) <= document.keys()
    assert {(item.rule, item.severity, item.match) for item in findings} == {
        ("identity.host_account", "error", n) for n in names
    }
    file.write_text(json.dumps(document))
    assert complete_host_file(workspace.load(), file) == (document, findings)
    assert mlcroissant.Dataset(file).metadata.data_biases == ["Round pebbles are over-represented."]


DRAFTS = {
    "dataverse": {
        "creator": [{"@type": "Person", "givenName": "Author", "familyName": "Anonymous", "name": "Anonymous, Author"}],
        "publisher": {"@type": "Organization", "name": "Harvard Dataverse"},
        "dateModified": "",
        "version": "DRAFT",
    },
    "kaggle": {
        "creator": {"@type": "sc:Person", "name": "Anonymous"},
        "publisher": {
            "@type": "sc:Organization",
            "name": "Kaggle",
            "image": "https://storage.googleapis.com/kaggle-organizations/4/thumbnail.png",
        },
        "version": None,
    },
}


@pytest.mark.parametrize("host", DRAFTS)
def test_a_hosts_draft_passes_as_it_comes_and_gains_a_date_and_a_version(workspace, host):
    remote = {"contentUrl": "https://example.org/7", "encodingFormat": "text/plain", "md5": "0" * 32}
    files = [{"@type": "cr:FileObject", "@id": "t.txt", **remote}]
    _, file = host_file(workspace, distribution=files, recordSet=[], datePublished=None, **DRAFTS[host])
    report = emit_croissant(workspace.root, file, Options(jobs=1))
    assert sorted(rules(report.findings)) == ["croissant.missing_key", "croissant.not_checked"]
    document = report.details["croissant"]
    assert (document["datePublished"], document["version"]) == ("2026-04-02", "1.0.0")


def test_an_anonymous_account_is_at_most_a_warning(workspace):
    _, file = host_file(workspace, url="https://huggingface.co/datasets/anon-4821/pebbles")
    assert [item.severity for item in complete_host_file(workspace.load(), file)[1]] == ["warning"]
    workspace.edit("release", account="anon-4821")
    assert not complete_host_file(workspace.load(), file)[1]


def test_the_hosts_provenance_is_kept_and_a_replaced_answer_is_said(workspace):
    _, file = host_file(workspace, **{"dataBiases": "Older words.", "prov:wasDerivedFrom": {"name": "Tide log"}})
    document, findings = complete_host_file(workspace.load(), file)
    assert [node["name"] for node in document["prov:wasDerivedFrom"]] == ["Tide log", "Shore notes"]
    assert rules(findings) == ["croissant.replaced_answer"]


@pytest.mark.parametrize("content", ["<html>", "[]", '{"@context": "https://schema.org"}'])
def test_a_file_that_is_not_croissant_is_refused(workspace, content):
    with pytest.raises(UsageError):
        complete_host_file(workspace.load(), workspace.write("host.json", content))


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        ({"citeAs": 'Varn, Pell, 2026, "Pebbles", https://doi.org/10.5072/FK2/AB, V1'}, "Varn, Pell"),
        ({"citation": "Varn, P. (2026). Pebbles. Zenodo."}, "Varn, P"),
        ({"description": "See it on the dataset page: https://huggingface.co/datasets/pvarn/pebbles."}, "pvarn"),
    ],
)
def test_a_name_in_a_hosts_prose_is_flagged(workspace, keys, name):
    _, file = host_file(workspace, **keys)
    assert [item.match for item in complete_host_file(workspace.load(), file)[1]] == [name]
