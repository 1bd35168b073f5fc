"""Appends today's scripts to the released ones, if they are new. `make bundle` runs it."""

import msgspec

from packager.benchmark.versions import RELEASES, VERSION, Release, own_hashes, releases

if __name__ == "__main__" and (today := Release(VERSION, own_hashes())) not in releases():
    RELEASES.write_bytes(msgspec.json.format(msgspec.json.encode([*releases(), today])) + b"\n")
