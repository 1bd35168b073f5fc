"""Recognise a withheld picture after it was edited: hashes and local features find candidates, and detail decides."""

from packager.detect.pictures.files import write_index
from packager.detect.pictures.index import Match, PictureIndex
from packager.detect.pictures.marking import marked
from packager.detect.pictures.prints import thumbprint

__all__ = ["Match", "PictureIndex", "marked", "thumbprint", "write_index"]
