"""Reads the dice in one picture."""

from vision.reader.reader import Reader

__all__ = ["Reader"]
