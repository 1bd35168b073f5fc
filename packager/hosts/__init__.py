"""The table of hosts. Each is one module, which imports a client library only inside the function that needs it."""

from packager.hosts import dataverse, huggingface, kaggle, other, zenodo
from packager.hosts.base import Host

__all__ = ["HOSTS", "METADATA_FILES", "Host"]

HOSTS: dict[str, Host] = {
    "huggingface": huggingface.HOST,
    "kaggle": kaggle.HOST,
    "dataverse": dataverse.HOST,
    "zenodo": zenodo.HOST,
    "other": other.HOST,
}

METADATA_FILES = tuple(host.metadata_file for host in HOSTS.values() if host.metadata_file)
