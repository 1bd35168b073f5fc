"""Finds the files under templates/, in a wheel and in a checkout alike."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any


def template_folder() -> Path:
    packaged = Path(__file__).parents[1] / "templates"
    return packaged if packaged.is_dir() else Path(__file__).parents[2] / "templates"


def reviewer_script(name: str) -> bytes:
    return (template_folder() / "scripts" / name).read_bytes()


@cache
def reviewer_scripts() -> tuple[bytes, ...]:
    return tuple(script.read_bytes() for script in (template_folder() / "scripts").glob("*.py"))


def render(name: str, filters: Mapping[str, Any], values: Mapping[str, object]) -> str:
    """Only HTML is escaped by default; other templates pass users' text through one of their `filters`."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(template_folder()),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html.j2"]),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(filters)
    return environment.get_template(name).render(values)
