"""Licences by SPDX id, with the id that a dataset card uses for them."""

from functools import cache

from packager.catalog.data import Entry, load


class License(Entry, frozen=True):
    name: str
    url: str = ""
    spdx: str = ""
    huggingface: str = "other"


@cache
def licenses() -> dict[str, License]:
    rows = load("licenses.yaml", dict[str, dict[str, str]])
    return {spdx: License(url=f"https://spdx.org/licenses/{spdx}.html", spdx=spdx, **row) for spdx, row in rows.items()}


def known_license(name: str) -> License | None:
    """The licence that an SPDX id names, in any letter case and with spaces for hyphens."""
    wanted = "-".join(name.casefold().split())
    return next((entry for spdx, entry in licenses().items() if spdx.casefold() == wanted), None)
