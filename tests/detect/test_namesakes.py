"""One word of a name is an error where it means the author, and a warning where a namesake is likely."""

import pytest

from packager.formats.pieces import Kind
from packager.registry.identity import Identity, Person
from tests.detect.identity_support import scan

AUTHORS = Identity(tuple(map(Person, ("Ilvane Brosk", "Zorvik Kaiser", "Nelwith Pavlov", "Xiaoming Li"))))
NEWS = "Aberdeen Abigail Alberta Amsterdam Barbara Belgium Chicago Denmark Egypt Finland Geneva Helsinki Isabel"


def severity(text, kind):
    return min((item.severity for item in scan(text, AUTHORS, kind=kind, generic=False)), default=None)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("members of Kaiser Permanente", "warning"),
        ("as Pavlov showed", "warning"),
        ("Harold Brosk won. Brosk said so.", "warning"),
        (f"{NEWS}, and Brosk", "warning"),
        ("as X. Li reports", "warning"),
        (f"{NEWS}, and Zorvik Kaiser", "error"),
        ("Li, Xiaoming", "error"),
        ("Brosk thinks so", "error"),
        ("as N. Pavlov showed", "error"),
        ("checked by Pavlov", "error"),
        ("labelled by X. Li", "error"),
        ("score,annotator\n1,Kaiser\n", "error"),
        ("runs/pavlov/1.png", "error"),
    ],
)
def test_rows_are_full_of_other_people(row, expected):
    assert severity(row, Kind.ROWS) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("window = np.kaiser(12, 14)", "warning"),
        ("after Ivan Pavlov", "warning"),
        ("Pavlov ran these", "error"),
        ("Harold Brosk", "error"),
        ("kaiser2024toads", "error"),
        ("Kaiser et al.", "error"),
        ("from Prof. Kaiser", "error"),
        ("as X. Li reports", "error"),
    ],
)
def test_prose_is_the_authors_own(text, expected):
    assert severity(text, Kind.PROSE) == expected


@pytest.mark.parametrize(
    "text", ["broskdata", "runbybrosk", "pavlovmodel_v2", "xiaominglidata", "resultslixiaoming", "thanksXiaoming Liand"]
)
def test_a_name_glued_to_a_word_is_found(text):
    assert severity(text, Kind.PROSE) == "error"


@pytest.mark.parametrize("text", ["Dombroski", "Broskfield", "Pavlovian", "Xiaoming Liang", "xiaomingling"])
def test_a_longer_name_is_not(text):
    assert severity(text, Kind.PROSE) != "error"
