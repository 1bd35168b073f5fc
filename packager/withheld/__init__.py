"""Takes fingerprints of what a project withholds, so that the gate can search a bundle for it, and accounts for it."""

from packager.withheld.public_registry import public_registry
from packager.withheld.tracing import Traces, shared_scan, trace, tracer

__all__ = ["Traces", "public_registry", "shared_scan", "trace", "tracer"]
