"""Turns bytes into located text, pictures and nested files. Knows no rule."""

from packager.formats.dispatch import read
from packager.formats.pieces import ReadOptions
from packager.formats.registry import sniff

__all__ = ["ReadOptions", "read", "sniff"]
