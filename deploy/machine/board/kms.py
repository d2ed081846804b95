"""Stands in for kms++, which picamera2 imports to show previews and Debian does not have."""

from types import SimpleNamespace

PixelFormat = SimpleNamespace(
    **dict.fromkeys(["RGB888", "BGR888", "XRGB8888", "XBGR8888", "YUV420", "YVU420"])
)
