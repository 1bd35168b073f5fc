"""A small valid project to start each test from. Every name and row in it is invented."""

import ctypes
import hashlib
import os
import shutil
from pathlib import Path

import pytest
import yaml

from packager.plan import make_plan
from packager.registry.load import load_project

ON_WINE = os.name == "nt" and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")

AUTHOR = "Maren Oskvärd"
USERNAME = "moskvard3"
EMAIL = "maren@tindal-poly.edu"
ORGANIZATION = "Tindal Polytechnic"

REGISTRIES = {
    "release": {
        "format": 1,
        "name": "pebble-count",
        "title": "Pebble count",
        "description": "Invented counts of pebbles on invented beaches.",
        "version": "1.0.0",
        "date": "2026-04-02",
        "license": "CC-BY-4.0",
        "url": "https://huggingface.co/datasets/anonymous/pebble-count",
        "venue": "neurips-2026",
        "host": "huggingface",
    },
    "policy": {"include": ["data/", "docs/"]},
    "restricted_assets": {"assets": []},
    "rai": {
        "limitations": "Two invented rows, which describe no real beach.",
        "biases": "Round pebbles are over-represented.",
        "personal_sensitive_information": "None: no row describes a person.",
        "use_cases": "Testing the tools that package a release.",
        "social_impact": "None is expected from a test fixture.",
        "has_synthetic_data": True,
        "derived_from": [{"name": "Shore notes", "url": "https://example.org/shore", "license": "CC0-1.0"}],
        "generated_by": [{"name": "Invention", "description": "The rows were made up for a test."}],
    },
    "identity": {
        "people": [{"name": AUTHOR, "emails": [EMAIL], "usernames": [USERNAME]}],
        "organizations": [ORGANIZATION],
    },
}


def asset(**keys):
    """A restricted asset with its public words filled in."""
    return {
        "id": "survey",
        "description": "Survey records and the rows derived from them.",
        "license": "Survey data agreement",
        "url": "https://example.org/survey",
        "access": "Sign the agreement at https://example.org/survey/access.",
        **keys,
    }


class Workspace:
    def __init__(self, root):
        self.root = Path(root)
        for name, content in REGISTRIES.items():
            self.write(f"registries/{name}.yaml", yaml.safe_dump(content, sort_keys=False, allow_unicode=True))
        self.write("data/counts.csv", "beach,pebbles\nnorth,12\nsouth,30\n")
        self.write("docs/method.md", "# Method\n\nPebbles were counted twice.\n")

    def write(self, path, data):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data if isinstance(data, bytes) else data.encode())
        return file

    def edit(self, registry, **keys):
        """Sets top-level keys of a registry; None removes one."""
        file = self.root / "registries" / f"{registry}.yaml"
        content = (yaml.safe_load(file.read_bytes()) if file.exists() else {}) | keys
        content = {key: value for key, value in content.items() if value is not None}
        self.write(file, yaml.safe_dump(content, sort_keys=False, allow_unicode=True))

    def restrict(self, **keys):
        """Declares one restricted asset."""
        self.edit("restricted_assets", assets=[asset(**keys)])

    def load(self):
        return load_project(self.root)

    def plan(self):
        return make_plan(self.load())

    @property
    def bundle(self):
        return self.root / "release" / "pebble-count"


def require(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def digests(folder):
    files = (file for file in Path(folder).rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


def rules(findings):
    return sorted({item.rule for item in findings})
