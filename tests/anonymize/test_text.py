"""Every name, address and id here is invented."""

import ast
import json
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from packager.anonymize import Anonymizer
from packager.detect.base import Batch
from packager.detect.identity import IdentityDetector
from packager.findings import Severity
from packager.formats.pieces import Kind, Text
from packager.registry.identity import Identity, Person
from packager.registry.waiver import Waiver

TITLE = "PebbleSet: Counting Stones on Very Long Beaches"
IDENTITY = Identity(
    people=(
        Person("Maren Oskvärd", emails=("maren@tindal-poly.edu",), usernames=("moskvard3",)),
        Person("Jorun Ruudsen"),
        Person(usernames=("rocklab9",)),
        Person("Hanlu Zhang"),
    ),
    organizations=("Tindal Polytechnic",),
    terms=("Gannetby",),
    works=(TITLE, "2402.98761", "10.5281/zenodo.99887761", "github.com/pebbleset", "https://stones.tarnvik.net/set/"),
    anonymize=True,
)
LINK = "https://example.org/anonymous"
CITATION = "Citation withheld for double-blind review."
THANKS = "Acknowledgements withheld for double-blind review."
OWN_ENTRY = (
    "@article{osk2024,\n  title={" + TITLE + '},\n  author={Oskv{\\"a}rd, Maren and Ilse Wendrow},\n  pages={1}\n}'
)
THEIR_ENTRY = "@article{quill2019,\n  title={Sand},\n  author={Quillfeather, Ada}\n}"


def anonymized(text, path="notes.md", anonymizer=None):
    anonymizer, data = anonymizer or Anonymizer(IDENTITY), text.encode()
    return anonymizer.text(data, path, anonymizer.content(path, data[:4096], len(data))).decode()


detector = cache(IdentityDetector)


def errors(text, path="notes.md", identity=IDENTITY):
    found = detector(identity).text(Batch([Text(text.encode(), Kind.PROSE, path=path)]))
    return [item.rule for item in found if item.severity is Severity.ERROR]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("By Maren Oskvärd and Ruudsen, Jorun.", "By Anonymous Author 1 and Anonymous Author 2."),
        ('M. Oskv{\\"a}rd wrote it', "Anonymous Author 1 wrote it"),
        ("asked Maren\nOskvard, who", "asked Anonymous Author 1\n, who"),
        ("run_moskvard3_final, MOSKVARD3", "run_anonymous1_final, ANONYMOUS1"),
        ("Write to maren [at] tindal-poly [dot] edu.", "Write to anonymous@example.org."),
        ("Write to someone.else@tindal-poly.edu.", "Write to anonymous@example.org."),
        ("ssh gpu3.cs.tindal-poly.edu now", "ssh example.org now"),
        ("at Tindal Polytechnic, on gannetby-07", "at Anonymous Institution 1, on anonymous_term1-07"),
        ("cd /home/kwendr/x; C:\\Users\\Ilse Wendrow\\x", "cd /home/user/x; C:\\Users\\user\\x"),
        ("CACHE=/localscratch/kwendr7/cache", "CACHE=/scratch/anonymous/cache"),
        ("/home/kwendr/tvasq7/runs/a", "/home/user/folder/runs/a"),
        ("We are the Zhang Lab; see Zhang et al.", "We are the Anonymous4 Lab; see Zhang et al."),
        ('load("rocklab9/gravel-7b-chat")', 'load("gravel-7b-chat")'),
        ("We run [Gravel](https://github.com/rocklab9/gravel).", "We run Gravel."),
        ("export AWS_ACCOUNT_ID=480917365502", "export AWS_ACCOUNT_ID=anonymous"),
        ("See our new [Gravel](https://github.com/rocklab9/gravel).", "See our new (work withheld)."),
        ("![a](https://raw.githubusercontent.com/pebbleset/x/main/img/a.png)", "![a](img/a.png)"),
        ("(c) Tindal Polytechnic Ventures, Inc. and affiliates.", "(c) Anonymous Institution 1."),
        (
            '{"id": "hanlu/1", "of": "elainezhang/2", "in": "zhang/3"}',
            '{"id": "anonymous4/1", "of": "anonymous4/2", "in": "zhang/3"}',
        ),
        (
            "See:\n\n  Quill, A., &\n  Ruudsen, J. (2020). Old stones.\n  ICLR.\n\nNext.",
            f"See:\n\n  {CITATION}\n\nNext.",
        ),
        ('.. [#a] Jorun Ruudsen and Ada Quill.\n   "Stones", ISMIR, 2015.\n', f".. [#a] {CITATION}\n"),
        ("Jorun Ruudsen ran BERT in 2020, twice.", "Anonymous Author 2 ran BERT in 2020, twice."),
        ("git clone git@github.com:rocklab9/set.git", f"git clone {LINK}"),
        ("(https://raw.githubusercontent.com/PebbleSet/x/main/a.csv).", f"({LINK}/a.csv)."),
        ("See arXiv:2402.98761v2.", "See arXiv:9999.99999v2."),
        ("[![a](https://img.shields.io/badge/arXiv-2402.98761-red)](https://x.org/p)", "(badge withheld)"),
        ("[Jorun Ruudsen](https://jr-pages.net/me)", f"[Anonymous Author 2]({LINK})"),
        (f"*{TITLE}*", "*PebbleSet: Title withheld*"),
        ("https://www-jstor-org.proxy.library.nordhav.edu/stable/1?sid=4", "https://www.jstor.org/stable/1"),
        ("https://ezproxy.nordhav.edu/login?url=https://doi.org/10.1/x", "https://doi.org/10.1/x"),
        ("with Jorun Ruudsen and Teodor Vasquell.", "with Anonymous Author 2 and Anonymous Author."),
    ],
)
def test_each_trace_gets_a_readable_placeholder(before, after):
    assert anonymized(before) == after
    assert not errors(after)


@pytest.mark.parametrize(
    "text",
    [
        "We follow [Adam](https://arxiv.org/abs/1412.6980), from https://github.com/pytorch/pytorch.",
        "PebbleSet is in `pebbleset/`; see https://github.com/pebblesetters/x and the value 12402.987612.",
        "## Acknowledgements\n\nThis is built on [sand](https://github.com/sandlab/sand).\n",
        f"## References\n\n```\n{THEIR_ENTRY}\n```\n",
        "![x](data:image/png;base64,QXV0aG9yOiBKb3J1biBSdXVkc2VuIHdyb3RlIHRoaXMgZmlsZQ==)",
    ],
)
def test_third_parties_and_packed_text_stay(text):
    assert anonymized(text) == text


@pytest.mark.parametrize(
    "spelling",
    [
        "https://arxiv.org/pdf/2402.98761v3.pdf",
        "https://huggingface.co/papers/2402.98761",
        "10.48550/arXiv.2402.98761",
        "https://zenodo.org/records/99887761/files/a.npz",
        "https://zenodo.org/badge/DOI/10.5281%2Fzenodo.99887761.svg",
        "https://pebbleset.github.io/",
        "https://colab.research.google.com/github/PebbleSet/x/blob/main/a.ipynb",
        "http://STONES.tarnvik.net/set/index.html",
        "{C}ounting {S}tones on very long\n   beaches",
        "Counting_Stones_on_Very_Long_Beaches.pdf",
        "https://paperswithcode.com/paper/pebbleset-counting-stones-on-very",
    ],
)
def test_a_work_is_found_in_its_usual_forms(spelling):
    assert "identity.work" in errors(f"see {spelling} now")
    assert not errors(anonymized(f"see {spelling} now"))


@pytest.mark.parametrize(
    ("declared", "spelling"),
    [
        ("https://doi.org/10.1038/s99999-024-01234-5", "nature.com/articles/s99999-024-01234-5"),
        ("10.18653/v1/2024.acl-long.9999", "https://aclanthology.org/2024.acl-long.9999.pdf"),
        ("https://openreview.net/forum?id=Zq9xLmPw42", "https://openreview.net/pdf?id=Zq9xLmPw42"),
        ("https://huggingface.co/datasets/stonery/set", 'load_dataset("stonery/set")'),
        ("arXiv:2402.98761v1", "eprint = {2402.98761}"),
    ],
)
def test_a_work_is_declared_in_any_of_them(declared, spelling):
    assert errors(spelling, identity=Identity(works=(declared,))) == ["identity.work"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_own_citation_goes_and_the_licence_and_other_entries_stay(newline):
    before = (
        "# Licence and citation\n\nThe data is under the MIT licence.\n\nPlease cite our paper:\n\n"
        f"```bibtex\n{OWN_ENTRY}\n```\n\nPlease also cite the source:\n\n```\n{THEIR_ENTRY}\n```\n\n# Use\n\nRun it.\n"
    )
    after = (
        f"# Licence and citation\n\nThe data is under the MIT licence.\n\n{CITATION}\n\n"
        f"Please also cite the source:\n\n```\n{THEIR_ENTRY}\n```\n\n# Use\n\nRun it.\n"
    )
    assert anonymized(before.replace("\n", newline)) == after.replace("\n", newline)


def test_an_own_entry_goes_from_code_and_bibliographies_too():
    assert anonymized(f'CITE = r"""{OWN_ENTRY}"""\n', "load.py") == f'CITE = r"""{CITATION}"""\n'
    assert anonymized(f"{OWN_ENTRY}\n{THEIR_ENTRY}\n", "refs.bib") == f"% {CITATION}\n{THEIR_ENTRY}\n"
    docstring = (
        '"""\n[1] Ada Quill, Sand. ICML 2019\n[2] Jorun Ruudsen and Ada Quill.\n    Older stones. ICLR 2019\n"""\n'
    )
    assert anonymized(docstring, "a.py") == f'"""\n[1] Ada Quill, Sand. ICML 2019\n[2] {CITATION}\n"""\n'


@pytest.mark.parametrize(
    ("path", "template"),
    [
        ("README.md", "# A\n\n## 🙏 Acknowledgments\n\n{}\n\n## Use\n\nRun.\n"),
        ("README.md", "## Supporters/Sponsors\n\n{}\n"),
        ("README.rst", "A\n===\n\nFunding\n-------\n\n{}\n\nUse\n---\n\nRun.\n"),
        ("README.md", "Intro.\n\n**Acknowledgements:** {}\n\nRun.\n"),
        ("index.html", "<div><h2>Acknowledgements</h2>{}</div><p>Run.</p>"),
        ("main.tex", "\\begin{{ack}}\n{}\n\\end{{ack}}\n"),
    ],
)
def test_acknowledgements_give_way_to_one_line(path, template):
    assert anonymized(template.format("We thank the Fjord Fund, grant\n77-12345."), path) == template.format(THANKS)


def test_a_sentence_on_funding_needs_no_heading():
    assert anonymized("Run it. This work was partly funded by the Fjord Fund.\n") == f"Run it. {THANKS}\n"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("setup.py", 'setup(author=["Ilse Wendrow", "Teodor Vasquell"], name="kept")\n'),
        ("pyproject.toml", 'authors = [{name = "Ilse Wendrow"}, {name = "Teodor Vasquell"}]\nname = "kept"\n'),
        ("a.py", "# Authors: Ilse Wendrow\n#          Teodor Vasquell\nkept = 1\n"),
        ("a.tex", "\\author{Ilse Wendrow \\\\ Nordhav \\and Teodor Vasquell}\nkept\n"),
    ],
)
def test_a_list_of_undeclared_authors_goes_whole(path, text):
    after = anonymized(text, path)
    assert "kept" in after
    assert "Wendrow" not in after
    assert "Vasquell" not in after


def test_a_name_across_two_fields_leaves_both_fields():
    after = anonymized('{"given": "Jorun", "family": "Ruudsen", "id": 2402.98761}', "settings.json")
    assert json.loads(after) == {"given": "Anonymous2", "family": "Anonymous2", "id": 9999.99999}


def test_a_format_string_keeps_its_fields():
    after = anonymized('a = f"https://github.com/rocklab9/s/{n}" + "https://github.com/rocklab9/%s" % n\n', "a.py")
    assert after == f'a = f"{LINK}/{{n}}" + "{LINK}/%s" % n\n'


def test_what_is_waived_stays():
    waiver = Waiver("identity.name", "Earlier work, cited in the third person.", "docs/related.md", "Jorun Ruudsen")
    anonymizer, text = Anonymizer(IDENTITY, (waiver,)), "As Ruudsen showed to Maren Oskvärd."
    assert anonymized(text, "docs/related.md", anonymizer) == "As Ruudsen showed to Anonymous Author 1."
    assert anonymized(text, "docs/other.md", anonymizer) == "As Anonymous2 showed to Anonymous Author 1."


@pytest.mark.parametrize(
    ("path", "head", "is_data"),
    [
        ("a.csv", "a,b\n1,2\n", True),
        ("x/a.json", '{"17": {"q": "a"}, "18": {"q": "b"}}', True),
        ("data/notes.txt", "one line\n", True),
        ("corpus.v2/train.txt", "one line\n", True),
        ("data/README.md", "# Data\n", False),
        ("data/load.py", "x = 1\n", False),
        ("results/run1.txt", "loading\n", False),
        ("configs/train.yaml", "lr: 1\n", False),
        ("config.json", '{"lr": 1}', False),
    ],
)
def test_data_is_told_from_what_surrounds_it(path, head, is_data):
    assert Anonymizer(IDENTITY).content(path, head.encode(), len(head)).is_data is is_data


TRACES = ["Maren Oskvärd", "OSKVÄRD", "Ruudsen, J.", "moskvard3", "maren@tindal-poly.edu", TITLE, "2402.98761"]
TRACES += ["/home/kwendr7/x", "https://github.com/rocklab9/s", "Tindal Polytechnic", "C:\\Users\\kwendr7\\x"]
AROUND = [" ", "\n", '"', "'", " (", ") ", ", ", "\t", " é ", "; "]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(AROUND), st.sampled_from(TRACES)), min_size=1, max_size=5), st.booleans())
def test_the_result_parses_is_clean_and_is_stable(parts, escaped):
    value = " ".join(before + trace for before, trace in parts)
    for path, text, parse in (
        ("settings.json", json.dumps({"note": value}, ensure_ascii=escaped), json.loads),
        ("a.py", f"note = {ascii(value) if escaped else repr(value)}\n", ast.parse),
    ):
        after = anonymized(text, path)
        parse(after)
        assert not errors(after, path)
        assert anonymized(after, path) == after
