"""Where frames come from: a Pi camera, a USB camera, a phone, a stream, a file or the demo tray."""

from vision.cameras.camera import Camera, CameraError, NoCamera, Setup
from vision.cameras.file import VideoFile
from vision.cameras.phone import PhoneCamera
from vision.cameras.reconnecting import Reconnecting
from vision.cameras.sources import (
    attached_cameras,
    lasting_camera,
    lasting_stream,
    open_attached,
    open_camera,
)

__all__ = [
    "Camera",
    "CameraError",
    "NoCamera",
    "PhoneCamera",
    "Reconnecting",
    "Setup",
    "VideoFile",
    "attached_cameras",
    "lasting_camera",
    "lasting_stream",
    "open_attached",
    "open_camera",
]
