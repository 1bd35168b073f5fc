"""Each host's object, by its id."""

from importlib import import_module

from packager.hosts import UPLOAD_HOSTS
from packager.hosts.base import Host

HOSTS: dict[str, Host] = {name: import_module(f"packager.hosts.{name}").HOST for name in (*UPLOAD_HOSTS, "other")}
METADATA_FILES = tuple(host.metadata_file for host in HOSTS.values() if host.metadata_file)
