"""Finds the arrays and keyed objects of a JSON document that hold rows."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from packager.core.selectors import Step, written
from packager.tables.base import Outline
from packager.tables.columns import Repeated

MOST_NAMED = 50
"""An object with more keys than this is keyed by data, and its members are one kind of thing."""
_MOST_COLUMNS = 500
_MOST_PLACES = 20_000
_DEEPEST = 16
_CONTAINERS = frozenset((dict, Repeated, list))

Way = tuple[Step, ...]


@dataclass
class _Place:
    """The members of all the containers at one way."""

    members: int = 0
    objects: int = 0
    is_array: bool = False
    columns: Counter[str] = field(default_factory=Counter)

    def add(self, other: "_Place") -> None:
        self.members += other.members
        self.objects += other.objects
        self.is_array |= other.is_array
        self.columns += other.columns

    @property
    def is_keyed(self) -> bool:
        """Most members are objects, and most of those share a key."""
        return 2 * self.objects > self.members and 2 * max(self.columns.values(), default=0) > self.objects


class Survey:
    def __init__(self) -> None:
        self._places: defaultdict[Way, _Place] = defaultdict(_Place)

    def below(self, way: Way, step: str | int, number: int) -> Way:
        """The way to a container's member, which is its `number`-th."""
        is_named = isinstance(step, str) and number < MOST_NAMED and len(self._places) < _MOST_PLACES
        return (*way, step if is_named else None)

    def member(self, way: Way, step: str | int, value: Any) -> None:
        """Counts one member of the container at `way`, and nothing inside it."""
        place = self._places[way]
        place.members += 1
        place.is_array |= isinstance(step, int)
        if isinstance(value, dict):
            place.objects += 1
            if len(place.columns) < _MOST_COLUMNS:
                place.columns.update(islice(value, _MOST_COLUMNS))

    def inside(self, way: Way, value: Any) -> None:
        """Counts all that a value holds."""
        if len(way) > _DEEPEST or type(value) not in _CONTAINERS:
            return
        is_object = type(value) is not list
        if _CONTAINERS.isdisjoint(map(type, value.values() if is_object else value)):
            return
        for number, (step, item) in enumerate(value.items() if is_object else enumerate(value)):
            self.member(way, step, item)
            if type(item) in _CONTAINERS:
                self.inside(self.below(way, step, number), item)

    def outlines(self) -> dict[str, Outline]:
        """By the path that reaches the rows, outer ones first."""
        places = {way: place for way, place in self._places.items() if place.objects}
        holders = {way[:end] for way, place in places.items() for end in range(len(way)) if _has_several(place)}
        found: dict[Way, _Place] = {}
        merged: dict[Way, Way] = {}
        for way in sorted(places, key=len):
            place = places[way]
            # Below rows that are keyed by id, one id stands for all. An array beside such rows is none of them.
            nearest = len(way) - 1 - (place.is_array and way[-1:] != (None,))
            above = next((way[:end] for end in range(nearest, -1, -1) if way[:end] in merged), None)
            general = way if above is None else (*merged[above], None, *way[len(above) + 1 :])
            if _has_several(place):
                merged[way] = general
            if way in merged or (place.is_keyed and way not in holders and above is None):
                found.setdefault(general, _Place()).add(place)
        return {written(way): Outline(place.objects, tuple(place.columns)) for way, place in found.items()}


def _has_several(place: _Place) -> bool:
    return place.is_array or (place.is_keyed and place.objects > 1)
