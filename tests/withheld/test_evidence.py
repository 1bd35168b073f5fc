"""The passage rule on invented reports, whose writers share their sentences, and on interrupted text."""

import json
import random
import textwrap
from collections import Counter

import pytest

from tests.withheld.clinic import assert_told_apart, flagged, found_in, jsonl, part, row, withhold_rows, words

LEAK = "restricted.passage"
PHRASEBOOK = [words(f"phrasebook {number}", 5 + number % 9).capitalize() + "." for number in range(400)]
"""A few are in every other report, and most are in one or none."""


def report(seed, findings=0):
    rng = random.Random(seed)
    usual = dict.fromkeys(rng.choices(PHRASEBOOK, [1 / rank for rank in range(1, len(PHRASEBOOK) + 1)], k=5))
    return " ".join([*usual, *(words(f"finding {seed} {n}", 7).capitalize() + "." for n in range(findings))])


def withhold_texts(workspace, texts):
    withhold_rows(workspace, [row(number, report=text) for number, text in enumerate(texts)])


def severities(workspace, files):
    found = sorted(found_in(workspace, files), key=lambda item: item.rule == LEAK)
    return {item.path: item.severity.value for item in found}


REPORTS = [report(seed) for seed in range(200)]
OWN = [words(f"own {number}", 7).capitalize() + "." for number in range(3)]


def test_a_report_is_an_error_by_its_own_wording_and_a_warning_without(workspace):
    plain, rare = " ".join(PHRASEBOOK[number] for number in (3, 1, 0)), words("rare", 14)
    withhold_texts(workspace, [*REPORTS, " ".join([*PHRASEBOOK[:2], *OWN[:2]]), plain, f"{PHRASEBOOK[5]} {rare}."])
    files = {
        "whole.txt": " ".join([*PHRASEBOOK[:2], *OWN[:2]]),
        "shuffled.txt": " ".join([OWN[1], PHRASEBOOK[1], OWN[0], PHRASEBOOK[0]]),
        "plain.txt": plain,
        "sentence.txt": rare,
        "phrase.txt": OWN[0],
    }
    expected = {"whole.txt": "error", "shuffled.txt": "error", "plain.txt": "warning", "sentence.txt": "warning"}
    assert severities(workspace, files) == expected


def filled_in(seed, sentences):
    rng = random.Random(seed)
    slots = [words(f"slot {number}", 6).split() for number in range(3)]
    return " ".join(
        "The {} is seen near the {} on this film and is {} since then.".format(*map(rng.choice, slots))
        for _ in range(sentences)
    )


@pytest.mark.parametrize(("sentences", "severity"), [(3, "error"), (1, "warning")])
def test_a_filled_in_form_is_an_error_unless_forms_are_often_equal(workspace, sentences, severity):
    forms = [filled_in(seed, sentences) for seed in range(150)]
    withhold_texts(workspace, forms)
    quoted = next(form for form in forms if forms.count(form) == 1)
    others = {f"{seed}.txt": filled_in(seed, sentences) for seed in range(1000, 1050)}
    found = severities(
        workspace, others | {"quote.md": f"A hard case: {quoted}", "log.txt": quoted.replace(". ", ".\nINFO 12:01 ")}
    )
    assert (found.pop("quote.md"), found.pop("log.txt")) == (severity, severity)
    assert "error" not in found.values()


def test_open_reports_pass_and_do_not_add_up_across_rows(workspace):
    own = [words(f"scattered {number}", 6) + "." for number in range(6)]
    withhold_texts(workspace, [*REPORTS, " ".join(own)])
    opened = [report(seed, findings=1) for seed in range(1000, 1200)]
    opened[50:56] = [f"{PHRASEBOOK[0]} {own[number]} {PHRASEBOOK[1]}" for number in (4, 2, 0, 5, 3, 1)]
    files = {"open.jsonl": jsonl({"report": text} for text in opened), "open.txt": "\n".join(opened)}
    files |= {f"{number}.txt": text for number, text in enumerate(opened)}
    files["leak.txt"] = "\n".join([*opened[:90], " ".join(own), *opened[90:]])
    errors = Counter(item.path for item in found_in(workspace, files) if item.rule == LEAK)
    alone = sum(path[0].isdigit() for path in errors)
    assert alone <= 4
    assert (errors["open.jsonl"], errors["open.txt"], errors["leak.txt"]) == (alone, alone, alone + 1)


HEADING = "FINAL REPORT. Examination of the chest in two views. Findings:"
STORED = {
    "files": lambda texts: {f"{n}.txt": f"{HEADING}\n{text}" for n, text in enumerate(texts)},
    "lines": lambda texts: {"all.txt": "\n".join(texts)},
    "splits": lambda texts: {"all.json": json.dumps({"train": [{"report": text} for text in texts], "val": 0})},
    "tagged": lambda texts: {f"{n}.bio": text.replace(" ", " O\n") + " O\n" for n, text in enumerate(texts)},
    "twice": lambda texts: STORED["files"](texts) | {"all.jsonl": jsonl({"report": text} for text in texts)},
}


@pytest.mark.parametrize("shape", STORED)
def test_withheld_reports_are_cases_however_they_are_stored(workspace, shape):
    leaked, shared = " ".join([*PHRASEBOOK[:2], *OWN[:2]]), words("one writer's phrase", 13)
    for name, data in STORED[shape]([*REPORTS[:120], leaked, f"{shared}. {report(999, findings=2)}"]).items():
        workspace.write(f"data/private/{name}", data)
    workspace.restrict(paths=["data/private/"])
    opened = {"open.txt": f"{shared}. {report(998, findings=2)}", "usual.txt": " ".join(PHRASEBOOK[:5])}
    assert_told_apart(workspace, {"leak.txt": leaked}, opened, LEAK)


def test_a_sentence_of_a_long_document_among_reports_is_an_error(workspace):
    for number, text in enumerate([*REPORTS[:40], words("letter", 900)]):
        workspace.write(f"data/private/{number}.txt", text)
    workspace.restrict(paths=["data/private/"])
    assert flagged(workspace, {"quote.md": part(words("letter", 900), 400, 12)}, LEAK) == {"quote.md"}


def test_a_report_in_six_prompts_is_one_case_and_a_template_is_not(workspace):
    quoted, template = words("quoted", 30), words("template", 30)
    prompts = [f"Context: {quoted} Question: {words(f'question {number}', 6)}" for number in range(6)]
    forms = [f"{template} {words(f'answer {number}', 30)}" for number in range(6)]
    withhold_texts(workspace, [*prompts, *forms, *(words(number, 20) for number in range(10))])
    assert severities(workspace, {"a.md": quoted, "b.md": template}) == {"a.md": "error", "b.md": "warning"}


def interrupted(text):
    rng = random.Random(0)
    tags = ["O", "O", "B-FINDING", "I-BODY-PART"]
    pairs = [(token, rng.choice(tags)) for token in text.replace(".", " .").replace(",", " ,").split()]
    numbered = [(number, *pair) for number, pair in enumerate(pairs, 1)]
    timed = [{"word": word, "start": number / 4, "label": tag} for number, word, tag in numbered]
    return {
        "two.conll": "".join(f"{word}\t{tag}\n" for word, tag in pairs),
        "spaced.conll": "".join(f"{word} NN I-NP {tag}\r\n" for word, tag in pairs),
        "ten.conllu": "".join(f"{n}\t{word}\t{word[:3]}\tX\t_\t_\t{n // 2}\tdep\t_\t{t}\n" for n, word, t in numbered),
        "tokens.csv": "doc,n,token,tag\n" + "".join(f'7,{n},"{word}",{tag}\n' for n, word, tag in numbered),
        "table.md": "".join(f"| {n} | {word} | {tag} |\n" for n, word, tag in numbered),
        "slashes.txt": " ".join(f"{word}/{tag}" for word, tag in pairs),
        "inline.txt": " ".join(f"{word} {tag}" for word, tag in pairs),
        "brackets.txt": " ".join(f"{word} ({tag})" for word, tag in pairs),
        "tuples.py": repr(pairs),
        "pairs.json": json.dumps(pairs),
        "objects.json": json.dumps(timed),
        "indented.json": json.dumps({"words": timed}, indent=2),
        "objects.jsonl": jsonl(timed),
        "weights.json": json.dumps({word: number / 100 for number, word, _ in numbered}),
        "words.xml": "<s>" + "".join(f'<w n="{n}" tag="{tag}">{word}</w>' for n, word, tag in numbered) + "</s>",
        "stream.log": "".join(f"2026-03-01 12:00:{n:02d} INFO token: {word}\n" for n, word, _ in numbered),
        "wrapped.log": "".join(f"12:00:01 [rank 0] INFO eval.py:88 {line}\n" for line in textwrap.wrap(text, 50)),
        "sentences.jsonl": jsonl({"doc": 7, "label": "other", "text": one} for one in text.split(". ")),
    }


def test_tags_and_fields_between_the_words_hide_nothing(workspace):
    leaked, opened = (f"{words(n, 7)}. {words(n + 1, 3)}, {words(n + 2, 4)}. {words(n + 3, 7)}." for n in (0, 10))
    withhold_texts(workspace, [leaked, words("other", 30)])
    assert_told_apart(workspace, interrupted(leaked), {f"open-{k}": v for k, v in interrupted(opened).items()}, LEAK)


def test_one_rows_question_and_anothers_answer_are_no_passage(workspace):
    question, answers = words("question", 9), [words(f"answer {number}", 3) for number in range(3)]
    workspace.write("data/private/a.jsonl", jsonl({"question": question, "answer": answer} for answer in answers))
    workspace.restrict(paths=["data/private/"])
    opened = "".join(f"{question},A shape was drawn at the base,{answer}\n" for answer in answers)
    assert_told_apart(workspace, {"row.md": f"{question} {answers[0]}"}, {"open.csv": opened})


def test_chinese_with_one_tagged_character_to_a_line(workspace):
    text = "右肺下叶可见斑片状高密度影，边界欠清，邻近胸膜轻度增厚。"
    withhold_texts(workspace, [text])
    assert flagged(workspace, {"ner.txt": "".join(f"{sign} O\n" for sign in text)}, LEAK) == {"ner.txt"}


def test_a_passage_is_one_finding_though_a_decoded_view_shows_only_its_end(workspace):
    text = words("long", 400)
    withhold_texts(workspace, [text])
    [found] = found_in(workspace, {"a.md": f"{text} café"})
    assert found.match == text


def test_both_texts_are_shown_as_written_with_the_shared_wording_marked(workspace):
    first, second = words("first", 10), words("second", 11)
    withhold_texts(workspace, [f"Café: {first}, {second}! The end."])
    [found] = found_in(workspace, {"a.md": f"So {second.upper()} - {first} then", "b.md": "Another file."})
    assert found.sides == (
        ("So ", f"{second.upper()} - {first}", " then"),
        ("Café: ", f"{first}, {second}", "! The end."),
    )
