"""Recognise a withheld picture after it was edited: a hash finds candidates, and their fine detail decides."""

from packager.detect.pictures.index import PictureIndex
from packager.detect.pictures.perceptual_hash import PRINT_BYTES, thumbprint

__all__ = ["PRINT_BYTES", "PictureIndex", "thumbprint"]
