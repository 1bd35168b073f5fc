"""One set of tests for both engines."""

import random
import re
from importlib.util import find_spec

import pytest

from packager.detect import anchors, decodings, packed
from packager.detect.base import Batch
from packager.detect.identity import IdentityDetector
from packager.formats.pieces import Kind, Text
from packager.runtime import matcher
from packager.runtime.matcher import ENGINES, Matcher, literal
from tests.detect.identity_support import AUTHORS
from tests.detect.test_declared import SPELLINGS, WRAPPERS
from tests.detect.test_generic import HARMLESS, LEAKS

INSTALLED = [name for name in ENGINES if find_spec(name)]
each_engine = pytest.mark.parametrize("engine", INSTALLED)


@each_engine
def test_every_occurrence_is_reported_overlaps_included(engine):
    rng = random.Random(1)
    needles = sorted({bytes(rng.choices(b"aB\0\xe9.\n", k=rng.randint(2, 5))) for _ in range(40)})
    data = bytes(rng.choices(b"aAbB\0\xe9.\n", k=4000))
    expected = [
        (index, found.start() + len(needle))
        for index, needle in enumerate(needles)
        for found in re.finditer(b"(?=%s)" % re.escape(needle), data, re.IGNORECASE)
    ]
    assert sorted(Matcher([literal(needle) for needle in needles], engine=engine).hits(data)) == expected


@each_engine
def test_flags_and_longest_ends(engine):
    hits = Matcher([b"(?-i)Long", rb"a.b", rb"x[0-9]+"], engine=engine).hits(b"long Long a\nb x123")
    assert {(0, 9), (1, 13), (2, 18)} <= set(hits)
    assert (0, 4) not in hits


@each_engine
def test_nothing_to_search_or_to_search_for(engine):
    assert Matcher([], engine=engine).hits(b"a") == Matcher([b"a"], engine=engine).hits(b"") == []


@pytest.mark.skipif(len(INSTALLED) < 2, reason="needs both engines")
def test_both_engines_give_the_same_findings(monkeypatch):
    cases = [case for group in (*SPELLINGS.values(), *LEAKS.values(), HARMLESS) for case in group]
    cases += [wrap("one of the rows by Tesmira Okönwald and Xiaoming Li") for wrap in WRAPPERS.values()]
    named = [case if isinstance(case, tuple) else (f"{index}.md", case) for index, case in enumerate(cases)]
    shared_matchers = (anchors._together, decodings._signs_in_binary, packed._signs)

    def findings(engine):
        monkeypatch.setattr(matcher, "default_engine", lambda: engine)
        detector = IdentityDetector(AUTHORS)
        found = []
        for kind in (Kind.PROSE, Kind.BYTES):
            texts = [Text(data if isinstance(data, bytes) else data.encode(), kind, path=path) for path, data in named]
            found += detector.text(Batch(texts))
        for cached in shared_matchers:
            cached.cache_clear()
        return found

    assert findings("hyperscan") == findings("re2") != []
