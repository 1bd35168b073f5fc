"""What no folder can tell, and so what `init` asks on a terminal."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from packager.catalog.rai_properties import PROPERTIES

Ask = Callable[[str], str]
"""Shows a question, and returns the answer; an empty one leaves a draft."""


@dataclass(frozen=True)
class Question:
    key: str
    prompt: str
    form: str = ".+"
    """What an answer must match."""


def _questions() -> Iterator[Question]:
    yield Question("authors", "No author was found. Their full names, with `;` between them")
    yield Question("title", "The dataset's title")
    yield Question("description", "What the dataset is, in a sentence or two")
    yield Question("license", "Its licence: an SPDX id such as CC-BY-4.0, or the name of your own terms")
    yield Question("url", "The anonymous address of the upload (https://...)", r"https?://\S+")
    yield from (Question(entry.attribute, f"{entry.heading}. {entry.hint}") for entry in PROPERTIES if entry.prose)
    yield Question("has_synthetic_data", "Did a model or a program generate any content? (yes or no)", "(?i)y(es)?|no?")
    yield Question("derived_from", "The datasets that it derives from, with `;` between them, or `none`")
    yield Question("generated_by", "How the data was collected, processed and labelled")


def restricted_among(values: Sequence[str], ask: Ask) -> list[str]:
    """Which of the sources that the tables name come under an agreement."""
    by_folded = {value.casefold(): value for value in values}
    prompt = f"Your tables name these sources: {', '.join(values)}. Which may not be redistributed? (`;` between them)"
    while True:
        named = {word.strip().casefold() for word in ask(prompt).split(";")} - {"", "none"}
        if named <= by_folded.keys():
            return [value for key, value in by_folded.items() if key in named]


def answered(known: dict[str, str], ask: Ask | None) -> dict[str, str]:
    answers = dict(known)
    for question in _questions() if ask else ():
        while ask and question.key not in answers:
            reply = ask(question.prompt).strip()
            if not reply:
                break
            if re.fullmatch(question.form, reply):
                answers[question.key] = reply
    return answers
