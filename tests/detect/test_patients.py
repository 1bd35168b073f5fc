import pytest

import packager
from tests.formats.carriers import edf


def found(tmp_path, data, name="night.edf"):
    (tmp_path / name).write_bytes(data)
    return {(item.rule, item.location) for item in packager.scan(tmp_path / name, generic_only=True).findings}


@pytest.mark.parametrize(("name", "version"), [("a.edf", b"0       "), ("a.rec", b"0       "), ("a", b"\xffBIOSEMI")])
def test_each_personal_part_of_an_edf_header_is_named(tmp_path, name, version):
    data = edf("MRN4471902 F 24-SEP-1996 Varn_Pell", "Startdate 05-SEP-2017 EEG-2209871 Q_Rell amp2", version)
    parts = ("patient code", "patient birthdate", "patient name", "recording code")
    assert found(tmp_path, data, name) == {
        *(("restricted.patient", f"header, {part}") for part in parts),
        ("identity.author_field", "header, recording technician"),
    }


def test_plain_edf_has_one_free_field_for_the_patient(tmp_path):
    assert found(tmp_path, edf("Pell Varn", "night 2")) == {("restricted.patient", "header, patient identification")}


@pytest.mark.parametrize(
    "patient", ["", "X X X X", "X F X Female_33yr", "S07 M 01-JAN-1900 X,X", "sub-01", "Subject 12"]
)
def test_a_de_identified_header_is_quiet(tmp_path, patient):
    assert found(tmp_path, edf(patient)) == set()


def test_other_files_of_that_ending_are_not_taken_for_damaged(tmp_path):
    assert found(tmp_path, b"SR_RESEARCH_1000FILE\n" + bytes(range(256))) == set()
    assert found(tmp_path, b"0       1.5\n1       2.5\n" * 20, "values.txt") == set()
