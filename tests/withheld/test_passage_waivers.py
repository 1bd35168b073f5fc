"""A waiver of passages covers those that it names, and no other."""

import json

import pytest
import yaml

import packager
from packager.detect.restricted import passages
from packager.detect.restricted.evidence import Verdict
from packager.registry.places import Places
from packager.registry.waiver import Waiver, waiver_faults
from packager.render.json import as_json
from packager.waivers import waived, waivers_for
from tests.withheld.clinic import found_in, jsonl, part, row, withhold_rows, words

TEXTS = [words(f"waived {number}", 30) for number in range(60)]
LEAK = "restricted.passage"


@pytest.fixture
def search(workspace):
    withhold_rows(workspace, [row(number, report=text) for number, text in enumerate(TEXTS)])
    return lambda texts: found_in(workspace, {"a.jsonl": jsonl({"text": text} for text in texts)})


def offered(findings):
    [waiver] = yaml.safe_load("\n".join(waivers_for(findings)))
    return Waiver(**waiver | {"reason": "Read."})


def left(findings, waiver):
    return [item for item in waived(findings, [([waiver], Places("policy.yaml"))]) if item.severity != "waived"]


def test_one_paste_accepts_a_group_and_nothing_that_comes_later(search):
    accepted = [part(text, 0, 15) for text in TEXTS[:40]]
    waiver = offered(search(accepted))
    assert not left(search(["Another row.", *map(str.upper, accepted[::-1])]), waiver)
    [new] = left(search([*accepted, TEXTS[50]]), waiver)
    assert (new.rule, new.location, new.match) == (LEAK, "row 41, column text", TEXTS[50])
    # More of a text that was accepted in part is new too.
    assert [item.rule for item in left(search([TEXTS[0], *accepted[1:]]), waiver)] == [LEAK, "policy.unused_waiver"]


def test_a_passage_inside_the_interruption_of_an_accepted_one_is_new(search):
    head, tail = part(TEXTS[0], 0, 15), part(TEXTS[0], 15, 15)
    waiver = offered(search([head, tail]))
    assert [item.match for item in left(search([head, TEXTS[1], tail]), waiver)] == [TEXTS[1]]


def test_the_cap_on_listed_passages_hides_none(search, monkeypatch):
    monkeypatch.setitem(passages.MOST_LISTED, Verdict.LEAK, 25)
    found = search(TEXTS[:50])
    assert (len(found), sum(item.count for item in found)) == (21, 50)
    waiver = offered(found)
    assert not left(search(TEXTS[:50]), waiver)
    assert LEAK in {item.rule for item in left(search([*TEXTS[:49], TEXTS[55]]), waiver)}


def test_a_waiver_of_the_whole_file_says_how_many_it_covers(search):
    [note] = left(search(TEXTS[:45]), Waiver(LEAK, "Read.", "a.jsonl"))
    assert (note.rule, note.severity) == ("policy.wide_waiver", "warning")
    assert "45 passages" in note.message


@pytest.mark.parametrize(("rule", "named"), [(LEAK, ()), ("restricted.copy", ("p0123456789abcdef",))])
def test_passages_cannot_be_empty_or_of_another_rule(rule, named):
    places = Places("policy.yaml", {("waivers", 0, "passages"): 4})
    [fault] = waiver_faults([Waiver(rule, "Read.", "a.jsonl", passages=named)], places)
    assert fault.location == "line 4, waivers[0].passages"


def test_the_offered_waiver_quotes_nothing_and_lets_the_build_pass(workspace):
    withhold_rows(workspace, [row(0, report=TEXTS[0]), row(1, "open", report=TEXTS[0])])
    [found] = [item for item in json.loads(as_json(packager.build(workspace.root)))["findings"] if item["rule"] == LEAK]
    assert not any(word in found["waiver"] for word in TEXTS[0].split() if len(word) > 4)
    workspace.edit("policy", waivers=[waiver | {"reason": "Read."} for waiver in yaml.safe_load(found["waiver"])])
    assert packager.build(workspace.root).ok
