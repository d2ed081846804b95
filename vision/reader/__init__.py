"""Reads the dice in one picture."""

from vision.reader.reader import Reader
from vision.reader.viewpoint import Viewpoint

__all__ = ["Reader", "Viewpoint"]
