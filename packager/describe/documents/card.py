"""The card's front matter, as Hugging Face reads it."""

import re
from collections.abc import Sequence

import yaml
from anyascii import anyascii

from packager.core import layout
from packager.describe.croissant import Config, DescribedTable
from packager.registry.release import Release, language_code

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\r?\n(.*?\n)??---[ \t]*(?:\r?\n|\Z)", re.DOTALL)
# In a user's own front matter these describe the data before it was filtered, or terms that release.yaml settles.
_OURS_ALONE = ("configs", "dataset_info", "size_categories", "license_name", "license_link")
_SIZES = ("1K", "10K", "100K", "1M", "10M", "100M", "1B", "10B", "100B", "1T")


def card(release: Release, tables: Sequence[DescribedTable], readme: str) -> str:
    theirs, body = _split(readme)
    ours = _front_matter(release, tables)
    keys = ours | {key: value for key, value in theirs.items() if key not in ours and key not in _OURS_ALONE}
    keys |= _languages(keys["language"]) if keys.get("language") else {}
    return f"---\n{yaml.safe_dump(keys, sort_keys=False, allow_unicode=True, width=1000)}---\n\n{body}"


def credentialed_card(public: str, notice: str) -> tuple[str, str]:
    """The card with the notice as its first line, and the front matter that had to make way."""
    keys, body = _split(public)
    return f"{notice}\n\n{body}", yaml.safe_dump(keys, sort_keys=False, allow_unicode=True, width=1000)


def _languages(given: object) -> dict[str, object]:
    """The Hub refuses a card with anything but bare ISO 639 codes there, so regions and names go beside them."""
    tags = [str(tag) for tag in (given if isinstance(given, list) else [given])]
    codes = list(dict.fromkeys(filter(None, map(language_code, tags))))
    return {"language": codes} | ({} if codes == tags else {"language_details": ", ".join(tags)})


def _split(readme: str) -> tuple[dict[str, object], str]:
    """Text between two rules that is no YAML mapping is part of the body."""
    if found := _FRONT_MATTER.match(readme):
        try:
            keys = yaml.safe_load(found[1] or "{}")
        except (yaml.YAMLError, RecursionError, ValueError):
            keys = None
        if isinstance(keys, dict):
            return keys, readme[found.end() :].lstrip("\r\n")
    return {}, readme


def _front_matter(release: Release, tables: Sequence[DescribedTable]) -> dict[str, object]:
    terms = release.terms
    keys: dict[str, object] = {"pretty_name": " ".join(release.title.split()), "license": terms.huggingface}
    if terms.huggingface == "other":
        keys["license_name"] = re.sub(r"[^a-z0-9.]+", "-", anyascii(terms.name).lower()).strip("-") or "custom"
        keys["license_link"] = terms.url or layout.LICENSE
    if release.language:
        keys["language"] = list(release.language)
    keys["tags"] = list(dict.fromkeys((*release.keywords, "croissant")))
    loaded = [table for table in tables if table.configs]
    if not loaded:
        # Without configs the viewer would guess splits from folder names, and load metadata as data.
        return keys | {"viewer": False}
    counted = [table for table in loaded if table.is_dataset] or loaded
    rows = sum(part.rows for table in counted for part in table.parts)
    configs = [config for table in loaded for config in table.configs]
    # Where the dataset does not load, its results must not pass for it.
    default = configs[0] if loaded[0].is_dataset else None
    return keys | {"size_categories": [_size(rows)], "configs": [_config(one, one is default) for one in configs]}


def _config(config: Config, default: bool) -> dict[str, object]:
    files = [
        {"split": split, "path": patterns[0] if len(patterns) == 1 else list(patterns)}
        for split, patterns in config.patterns.items()
    ]
    return {"config_name": config.name, **({"default": True} if default else {}), "data_files": files, **config.options}


def _size(rows: int) -> str:
    step = max(len(str(rows)) - 3, 0)
    if step >= len(_SIZES):
        return f"n>{_SIZES[-1]}"
    return f"{_SIZES[step - 1]}<n<{_SIZES[step]}" if step else f"n<{_SIZES[0]}"
