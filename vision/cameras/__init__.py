"""Where frames come from: a Pi camera, a USB camera, a stream, a file or the demo tray."""

from vision.cameras.camera import Camera, CameraError, NoCamera
from vision.cameras.file import VideoFile
from vision.cameras.sources import open_camera

__all__ = ["Camera", "CameraError", "NoCamera", "VideoFile", "open_camera"]
