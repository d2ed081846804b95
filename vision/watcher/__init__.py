"""Finds the throws in a video."""

from vision.watcher.watcher import Watcher

__all__ = ["Watcher"]
