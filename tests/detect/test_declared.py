import base64
import html
import json
import quopri
import random
import unicodedata
from urllib.parse import quote, quote_plus

import pytest

from packager.detect.base import Batch
from packager.detect.identity import masked
from packager.formats.pieces import Kind, Role, Text
from packager.registry.identity import Identity, Person
from tests.detect.identity_support import AUTHORS, detector, errors, scan

NAME = "Tesmira Okönwald"
POLISH = "Dr. Łucjan van der Strzałkow"
LI, LONG, MA, TARNVIK = "Xiaoming Li", "Dorvan Long", "Will Ma", "Tarnvik Institute of Technology"

SPELLINGS = {
    NAME: [
        NAME,
        NAME.upper(),
        "okonwald",
        "{O}konwald",
        "Okon\nwald",
        "O K O N W A L D",
        "Okoenwald",
        unicodedata.normalize("NFD", NAME),
        "Okönwald, Tesmira",
        "T. Okönwald",
        "Tesmira B. Okönwald",
        "Okonwald^Tesmira",
        "tokonwald",
        "TesmiraOkonwald",
        "okonwald2024method",
        "thanks Tesmira",
        "Ｏｋｏｎｗａｌｄ",
        "Okön\u00adwald",
        "Ok\u200bonwald",
        "Okön-\nwald",
        "Okon\x1b[0mwald",
        "OkÃ¶nwald",
        "Ok?nwald",
        r"Ok\"onwald",
        r"Ok{\"o}nwald",
        r"Ok\"{o}nwald",
        r"Ok\xf6nwald",
        r"Ok\xc3\xb6nwald",
        r"Ok\303\266nwald",
        r"Ok\'f6nwald",
        "Ok&ouml;nwald",
        "Ok&#xF6;nwald",
        "Ok&amp;ouml;nwald",
        json.dumps(json.dumps(r"Ok\"onwald")),
        "由Okönwald编写",
        r"C:\\runs\\tesmira",
    ],
    POLISH: [
        "Strzalkow",
        r"Strza{\l}kow",
        r"Strza\l{}kow",
        "STRZAŁKOW",
        "Strzałkow".encode("cp1250"),
        "Strzałkow".encode("utf-16-be"),
    ],
    "Луцьян Стшалков": [
        "СТШАЛКОВ",
        "работа Стшалкова",
        "Стшалков".encode("cp1251"),
        "Стшалков".encode("koi8_r"),
        "Stshalkov",
    ],
    "李晓明": [
        "作者李晓明说",
        "李 晓明",
        json.dumps("李晓明"),
        *("作者李晓明".encode(c) for c in ("gbk", "utf-16-le", "utf-32-be")),
    ],
    "O'Varrend-Pelliq, Jose": ["O’Varrend", "OVarrend", "Pelliq", "josé pelliq", "Pélliq".encode("cp1252")],
    LI: [
        LI,
        "Li Xiaoming",
        "LI, Xiaoming",
        "Xiao-Ming Li",
        "xiaoming_li",
        "XiaomingLi",
        "X. Li",
        "X.-M. Li",
        "Li, X.",
        "Li XM, ",
        "Xiaoming\n# Li",
        "Xiaoming~Li",
        "Xiaoming&nbsp;Li",
        "<b>Xiaoming</b> Li",
        "Xiaoming+Li",
        "/home/li/x",
        "/home/xli/x",
        "github.com/xmli",
        "li@ex.edu",
        "family-names: Li\n  given-names: Xiaoming",
        '"first": "Xiaoming", "last": "Li"',
        "Xiaoming (Simon) Li",
    ],
    LONG: ["dorvanlong", "D. Long wrote", "Long, D.", "Dorvan"],
    MA: ["Will Ma", "WillMa", "Ma, Will", "WILL MA"],
    "tokon7": ["lora_tokon7_final", "xtokon7x", json.dumps("id\ntokon7"), "TOKON7", b"dG9rb243", b"746f6b6f6e37"],
    "zqv": ["run_zqv_2", "@zqv"],
    "mark": ["/home/mark/x", "user: mark"],
    "t.okon@cs.tarnvik-tech.edu": [
        "t.okon@cs.tarnvik-tech.edu",
        "t.okon [at] cs [dot] tarnvik-tech [dot] edu",
        "t.okon%40cs.tarnvik-tech.edu",
    ],
    "tesq.mail@gmail.com": ["tesq.mail@gmail.com"],
    "tesq.mail": ["{ab,tesq.mail}@gmail.com"],
    "tarnvik-tech.edu": [
        "https://data.tarnvik-tech.edu/x",
        "import edu.tarnvik_tech.lab",
        "https://www-cs-tarnvik--tech-edu.proxy.fen.org/a",
        "tarnvik-tech-edu.idm.oclc.org",
    ],
    TARNVIK: ["Tarnvik Institute\n# of Technology", "Tarnvik Inst. of Tech.", "Tarnvik Tech", "at Tarnvik"],
    "MIT": ["work done at MIT", "csail.mit.edu"],
    "University of Toronto": ["Univ. of Toronto", "UToronto", "university_of_toronto"],
    "Vision Lab": ["the Vision Lab", "vision-lab", "Vision Laboratory"],
    "skerrygpu04": ["SKERRYGPU04.cluster", "askerrygpu045"],
    "R01-ZZ019283": ["R01 ZZ019283", "R01ZZ019283", "R01–ZZ019283"],
    "10.77.3.4": ["ssh 10.77.3.4"],
    "Project Blue Heron": ["project_blue_heron", "Project Blue\nHeron"],
    "KX9": ["run_kx9"],
}


@pytest.mark.parametrize(
    ("term", "spelt"), [(term, each) for term, spellings in SPELLINGS.items() for each in spellings]
)
def test_each_spelling_is_one_finding(term, spelt):
    data = spelt if isinstance(spelt, bytes) else spelt.encode()
    found = [item for item in scan(b"See " + data + b"\n", generic=False) if item.severity == "error"]
    assert [(item.match, item.count) for item in found] == [(term, 1)]


WRAPPERS = {
    "json": lambda text: json.dumps(text).encode(),
    "nested json": lambda text: json.dumps(json.dumps(json.dumps(text))).encode(),
    "python bytes": lambda text: repr(text.encode()).encode(),
    "percent": lambda text: quote_plus(text).encode(),
    "double percent": lambda text: quote(quote(text)).encode(),
    "html": lambda text: html.escape(text).encode("ascii", "xmlcharrefreplace"),
    "quoted-printable": lambda text: quopri.encodestring(text.encode()),
    "base64": lambda text: base64.b64encode(text.encode()),
    "wrapped base64": lambda text: base64.encodebytes(text.encode()),
    "base64 in json": lambda text: json.dumps(base64.encodebytes(text.encode()).decode()).encode(),
    "url-safe base64": lambda text: base64.urlsafe_b64encode(text.encode()).rstrip(b"="),
    "base64 of utf-16": lambda text: base64.b64encode(text.encode("utf-16-le")),
    "double base64": lambda text: base64.b64encode(base64.b64encode(text.encode())),
    "hex": lambda text: text.encode().hex().encode(),
    **{
        charset: lambda text, charset=charset: text.encode(charset)
        for charset in ("utf-16", "utf-16-be", "utf-32", "cp1252")
    },
}


@pytest.mark.parametrize("kind", [Kind.PROSE, Kind.ROWS, Kind.BYTES])
@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_names_are_found_once_through_every_wrapper_at_every_alignment(wrapper, kind):
    for name in (NAME, LI):
        for shift in range(40, 64):
            data = WRAPPERS[wrapper](f"{'some words ? > ' * 9:.{shift}} with {name} on the split of the held-out rows")
            assert [(item.match, item.count) for item in scan(data, kind=kind)] == [(name, 1)], shift


@pytest.mark.parametrize(
    "text",
    [
        "Long-tailed labels take long. <li>Linear</li> A Li-ion cell. We follow Li et al. and Ma et al.",
        "d.long() + D.LONG; np.ma.array(x); will ma; unsigned long d; dlong; Appendix D. Long contexts",
        "Xiaoming Liu and Xiaoming Liébana and Xiaoming Li\\u00e9bana and Xiaoming Lin",
        "W. Li, X. Zhang; Y. X. Li; Wei Li, Xiaoming Wang",
        "Will Martin will make it. Mark the remark; mark it.",
        "MIT License. SPDX-License-Identifier: MIT. Komm mit. submit LIMIT",
        "any institute of technology, or a vision lab, in Toronto",
        "someone@gmail.com is not on gmail.com; /home/user; other-tarn.edu",
        "[10, 77, 3, 4] 110.77.3.4 10.77.3.45 kx90 akx9",
        "github.com/long-context/x and wei.li@ex.edu, author: Li Wei",
        "San Jose",
        "a decomposition of D.\n\n    Long matrices",
        "[3] Li, X. and Rell, H. A., Minimisation. Proc. Sci., 1987. [4] W. Varn, D. Long. Graphs. 2015.",
    ],
)
def test_look_alikes_are_no_error(text):
    assert errors(text, generic=False) == []


def test_a_lone_everyday_surname_warns_in_prose_and_is_an_error_as_an_author():
    assert [(item.rule, item.match) for item in scan("We follow Li et al.")] == [("identity.possible_name", LI)]
    assert scan("We follow Li et al.", kind=Kind.ROWS) == []
    assert ("identity.name", LI) in errors("Li", kind=Kind.FIELD, role=Role.AUTHOR)


def test_initials_in_a_dated_list_count_beside_a_coauthor():
    assert errors("X. Li and D. Long. Under review, 2026.") == [("identity.name", LI), ("identity.name", LONG)]


@pytest.mark.parametrize(
    ("text", "is_leak"),
    [
        ("runs/ray_young/", True),
        ("Tarn A&amp;M Univ.", True),
        ("Olwick Robotics", True),
        ("trained at HIT", True),
        ("X-Ray Young patients and x-ray young adults", False),
        ("radiology reports, robotics, bioinformatics and HIT_RATE", False),
        ("the Department of Radiology", False),
    ],
)
def test_names_made_of_dictionary_words(text, is_leak):
    organizations = ("Department of Radiology, Tarn A&M University", "Olwick Robotics and Bioinformatics, Inc. (HIT)")
    assert bool(errors(text, Identity((Person("Ray Young"),), organizations))) == is_leak


def test_a_vocabulary_counts_only_full_names_and_handles():
    assert errors("okonwald\n", kind=Kind.ROWS, path="vocab.txt") == []
    assert errors("tokon7\n", kind=Kind.ROWS, path="vocab.txt") == [("identity.username", "tokon7")]


def test_short_terms_do_not_match_by_chance_in_random_bytes_or_base64():
    short = Identity((Person("Wu Oduk", ("李明",), (), ("zqv", "qwrt")),), ("MIT",), ("KX9", "abcd"))
    noise = random.Random(1).randbytes(12 << 20)
    assert scan(noise, short, kind=Kind.BYTES) == []
    assert scan(base64.encodebytes(noise[: 3 << 20]), short) == []
    assert errors(noise[:999] + b"/opt/experiments/zqv/runs" + noise[:99], short, kind=Kind.BYTES)


def test_a_declared_term_keeps_its_finding_beside_a_generic_one():
    assert set(errors("/home/tokon7/x")) == {("identity.username", "tokon7"), ("identity.home_path", "/home/tokon7")}


def test_repeats_are_counted_and_placed_at_the_first():
    (item,) = scan("é " * 3 + f"by {NAME}\n" * 5000)
    assert (item.count, item.location, item.excerpt) == (5000, "12", f"é é é by {NAME}")


def test_a_name_across_a_block_edge_belongs_to_one_block():
    data = json.dumps("filler " * 300 + NAME + " filler" * 300).encode()
    for edge in range(2090, 2130):
        blocks = [Text(data, Kind.PROSE, trail=len(data) - edge), Text(data, Kind.PROSE, lead=edge)]
        assert sum(item.count for block in blocks for item in detector(AUTHORS).text(Batch([block]))) == 1, edge


def test_no_name_is_made_of_two_files():
    batch = Batch([Text(b"Xiaoming", Kind.ROWS, path="a"), Text(b"Li", Kind.ROWS, path="b")])
    assert list(detector(AUTHORS).text(batch)) == []


@pytest.mark.parametrize(
    "odd", ["-", "C++", "(", "a", "李", "J. R.", "x@", "@x", "Prof.", "é", "🙂", "a|b*", "A B C D E F G H"]
)
def test_any_typed_text_can_be_declared(odd):
    identity = Identity((Person(odd, (), (odd,), (odd,)),), (odd,), (odd,))
    assert errors(f"see {odd} here", identity, generic=False)
    assert errors("nothing", identity, generic=False) == []


def test_masked_blanks_declared_and_generic_hits():
    assert masked("The username is mark.", AUTHORS) == "The username is [redacted]."
    assert (
        masked("runs_tokon7/Ok%C3%B6nwald.txt in /home/pvarn/x", AUTHORS)
        == "runs_[redacted]/[redacted].txt in [redacted]/x"
    )


def test_a_mailbox_name_in_a_path_is_called_a_username():
    assert errors("out/runs_tesq.mail/a.txt", generic=False) == [("identity.username", "tesq.mail")]


def test_a_short_handle_counts_as_the_owner_of_a_task():
    assert errors("# TODO(wma): shuffle") == [("identity.name", "Will Ma")]
    assert errors("decode(wma)") == []
