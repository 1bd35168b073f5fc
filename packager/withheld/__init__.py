"""Takes fingerprints of what a project withholds, so that the gate can search a bundle for it, and accounts for it."""

from packager.withheld.public_registry import public_registry
from packager.withheld.tracing import Traces, trace, tracer

__all__ = ["Traces", "public_registry", "trace", "tracer"]
