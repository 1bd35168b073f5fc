"""A project's registries, loaded and valid."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from packager.core.patterns import matches
from packager.findings import Finding
from packager.registry.assets import Asset, CredentialedAsset, RestrictedAssets
from packager.registry.branches import Branches
from packager.registry.contract import Contract
from packager.registry.followed import Followed
from packager.registry.identity import Identity
from packager.registry.places import Places
from packager.registry.policy import Policy
from packager.registry.rai import Rai
from packager.registry.release import Release
from packager.registry.splits import Splits


@dataclass(frozen=True)
class Project:
    root: Path
    places: Mapping[str, Places]
    """By the registry's name, such as `restricted_assets`."""
    release: Release
    policy: Policy
    restricted_assets: RestrictedAssets
    rai: Rai
    identity: Identity
    splits: Splits | None = None
    branches: Branches | None = None
    contract: Contract | None = None
    findings: tuple[Finding, ...] = ()
    """Drafts and warnings. They do not stop the work, so that one run shows the gate's findings too."""
    source_paths: Mapping[str, str] = field(default_factory=dict)
    """For each file that ships under a new name, its path in the source."""
    followed: Followed = field(default_factory=Followed)
    scratch: Path | None = None
    """Holds the private folder where the project cannot."""

    @property
    def source(self) -> Path:
        return (self.root / Path(self.release.source).expanduser()).resolve()

    @property
    def assets(self) -> tuple[Asset, ...]:
        return self.restricted_assets.assets

    @property
    def credentialed(self) -> Asset | None:
        return next((asset for asset in self.assets if isinstance(asset, CredentialedAsset)), None)

    def private_folder(self) -> Path:
        """`.packager/`, made on first use. It hides itself from git, and it never ships."""
        folder = (self.scratch or self.root) / ".packager"
        folder.mkdir(mode=0o700, exist_ok=True)
        (folder / ".gitignore").write_bytes(b"*\n")
        return folder

    @contextmanager
    def with_scratch(self) -> Iterator["Project"]:
        """For work that leaves nothing to keep, and so can be done on a read-only project."""
        with ExitStack() as stack:
            try:
                scratch = self.private_folder().parent
            except OSError:
                scratch = Path(stack.enter_context(TemporaryDirectory(prefix="packager-", ignore_cleanup_errors=True)))
            yield self if scratch == self.root else replace(self, scratch=scratch)

    def encoding_of(self, path: str) -> str | None:
        """The encoding that the policy declares for a table."""
        return next((name for pattern, name in self.policy.encodings.items() if matches(pattern, path)), None)
