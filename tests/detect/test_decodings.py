import base64
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from packager.detect.decodings import plain, views_of
from packager.detect.escapes import unescape
from packager.detect.folding import fold
from packager.formats.pieces import Kind
from tests.detect.identity_support import scan

FRAGMENTS = [
    *(bytes([code]) for code in b"\\%&=-{}\"'\n\r\0\x1b\x02\xff\xfe\xc3\xa9 ;#"),
    *b"u x U 00e9 d83d FFFFFFFF 303 C3 amp ss l c [0m a Li /home/ @ .edu author:".split(),
    b"aGVsbG8gdGhlcmUg",
    b"68656c6c6f207468",
]
awkward_bytes = st.lists(st.sampled_from(FRAGMENTS), max_size=60).map(b"".join) | st.binary(max_size=80)


@pytest.mark.parametrize(
    ("text", "folded"),
    [("Łódź Øre Đuro ıİ Straße", "Lodz Ore Duro iI Strasse"), ("ﬁＡ\u00a0b\u200b–", "fiA b-"), ("ИВАН 李", "иван 李")],
)
def test_plain_folds_all_but_the_case_of_ascii(text, folded):
    assert plain(text) == folded.encode()


@settings(max_examples=300, derandomize=True, deadline=None)
@given(awkward_bytes, st.sampled_from(list(Kind)))
def test_any_bytes_decode_to_places_inside_them(data, kind):
    assert len(fold(unescape(data))) == len(data)
    for view in views_of(data, kind):
        assert all(0 <= view.origin(offset) <= len(data) for offset in range(len(view.data)))
    assert all(item.excerpt.isprintable() for item in scan(data, kind=kind))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(st.characters(categories=["L", "Nd", "Zs"]), min_size=1, max_size=30))
def test_some_view_spells_text_as_plain_does(text):
    for stored in (text, json.dumps(text)):
        assert any(plain(text) in view.data for view in views_of(stored.encode(), Kind.PROSE))


def test_clean_text_and_checksums_have_one_view():
    sums = "".join(f"{random.Random(seed).randbytes(32).hex()}  data/images/{seed:09}.png\n" for seed in range(500))
    assert len(views_of(sums.encode(), Kind.PROSE)) == 1


def test_a_sparse_escape_is_decoded_with_forty_whole_words_on_each_side():
    words = [f"word{number}" for number in range(9000)]
    words[5000] = "caf\\u00e9"
    data = " ".join(words).encode()
    _, view = views_of(data, Kind.ROWS)
    assert len(view.data) < 3000
    assert " ".join(words[4960:5041]).replace("\\u00e9", "e").encode() in view.data
    assert set(view.data.decode().split()) <= {*words, "cafe"}
    assert view.origin(view.data.index(b"word5001")) == data.index(b"word5001")


def test_wrapped_base64_maps_back_to_its_place():
    data = b"blob:\n" + base64.encodebytes(b"filler " * 3000 + b"needle")
    _, view = views_of(data, Kind.PROSE)
    assert len(data) - 12 <= view.origin(view.data.index(b"needle")) < len(data)
