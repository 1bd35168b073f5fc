"""The detectors that every scan runs, with or without a project."""

from functools import partial

from packager.detect.base import Batch
from packager.detect.credentialed import CredentialedDetector
from packager.detect.identity import IdentityDetector
from packager.detect.patients import PatientDetector
from packager.detect.secrets import SecretDetector
from packager.detect.shapes import ShapeDetector
from packager.formats.pieces import Kind, Text
from packager.gate.scanner import DetectorFactory
from packager.registry.assets import RestrictedAssets
from packager.registry.identity import Identity


def detectors_for(identity: Identity, restricted: RestrictedAssets) -> list[DetectorFactory]:
    return [
        partial(IdentityDetector, identity),
        SecretDetector,
        partial(ShapeDetector, restricted.sources, restricted.assets),
        PatientDetector,
        CredentialedDetector,
    ]


def load_built_in_rules(_: None) -> None:
    """For `Workers.warm_up`: a process keeps them once it has used them."""
    batch = Batch([Text(b"warm", Kind.PROSE)])
    for make in detectors_for(Identity(), RestrictedAssets()):
        list(make().text(batch))


def load_names(identity: Identity, _: None) -> None:
    """For `Workers.warm_up` too."""
    IdentityDetector(identity)
    load_built_in_rules(None)
