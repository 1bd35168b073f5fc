"""Counts what the identity and secret rules say about installed packages that hold none of the declared authors.

python benchmarks/noise.py [--show RULE] [--initials LETTERS] [PACKAGE ...]
"""

import argparse
from collections import Counter
from functools import partial
from importlib.metadata import packages_distributions, version
from importlib.util import find_spec
from pathlib import Path

from packager.core.listing import listing
from packager.detect.identity import IdentityDetector
from packager.detect.secrets import SecretDetector
from packager.formats.pieces import ReadOptions
from packager.gate.scanner import DetectorFactory, scan_entries
from packager.registry.identity import Identity, Person
from packager.runtime.workers import Workers

INVENTED_AUTHORS = Identity(people=(Person("Zorvik Li"), Person("Dorvan Long"), Person("Nelwith Ma")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("packages", nargs="*", default=["numpy", "pandas", "scipy"])
    parser.add_argument("--show", metavar="RULE", help="print each finding whose rule starts with this")
    parser.add_argument("--initials", default="", help="one Li, Long and Ma for each of these letters instead")
    arguments = parser.parse_args()
    namesakes = (f"{initial}orvik {surname}" for initial in arguments.initials for surname in ("Li", "Long", "Ma"))
    authors = Identity(people=tuple(map(Person, namesakes))) if arguments.initials else INVENTED_AUTHORS
    for package in arguments.packages:
        spec = find_spec(package)
        if not spec or not spec.origin:
            parser.error(f"{package} is not installed")
        # Bytecode depends on the machine, and holds its paths.
        entries = [entry for entry in listing(Path(spec.origin).parent) if "__pycache__" not in entry.path]
        detectors: list[DetectorFactory] = [partial(IdentityDetector, authors), SecretDetector]
        report = scan_entries(entries, detectors, ReadOptions(), Workers())
        findings = [item for item in report.findings if item.rule.startswith(("identity.", "secret."))]
        megabytes = sum(entry.size for entry in entries) / 1e6
        print(f"{package} {version(packages_distributions()[package][0])}: {len(entries)} files, {megabytes:.0f} MB")
        for (severity, rule), count in sorted(Counter((item.severity, item.rule) for item in findings).items()):
            print(f"  {severity:8}{rule:32}{count:5}")
        for item in findings:
            if arguments.show and item.rule.startswith(arguments.show):
                print(f"    {item.rule} | {item.path} | {item.match} | {item.excerpt}")


if __name__ == "__main__":
    main()
