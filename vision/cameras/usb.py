"""USB cameras and built-in webcams."""

import os
import platform
from pathlib import Path

import cv2

from vision.cameras.camera import Camera, CameraError, NoCamera
from vision.cameras.capture import LiveCapture, open_capture, read_image
from vision.cameras.newest import Newest

# /dev/video0 may be a ribbon camera or a codec, which stall OpenCV. Only USB cameras are here.
DEVICES = Path("/dev/v4l/by-id")
WIDTH, HEIGHT = 1280, 960  # the driver picks the nearest size it has


def open_usb(number: int) -> Camera:
    """The USB camera at that place in the list, counting from 0."""
    name = f"usb:{number}"
    missing = f"No camera at {name}. Plug one in, or try the source `demo`."
    if platform.system() != "Linux":
        capture = open_capture(number, cv2.CAP_ANY)
        if not capture.isOpened():
            raise NoCamera(missing)
        return _start(name, capture)
    devices = usb_devices()
    if not devices:
        raise NoCamera(missing)
    if number >= len(devices):
        found = ", ".join(f"usb:{index}" for index in range(len(devices)))
        raise NoCamera(f"No camera at {name}. Use one that is plugged in: {found}.")
    return open_device(devices[number], name)


def usb_devices() -> list[Path]:
    return sorted(DEVICES.glob("*-video-index0"))


def open_device(device: Path, name: str) -> Camera:
    if not os.access(device, os.R_OK | os.W_OK):
        raise CameraError(f"Not allowed to use {name}. Add your user to the `video` group.")
    return _start(name, open_capture(str(device), cv2.CAP_V4L2))


def _start(name: str, capture: cv2.VideoCapture) -> Camera:
    # Uncompressed, USB 2 carries this size at under ten frames a second.
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, WIDTH)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, HEIGHT)
    # A busy camera opens without complaint, and fails only when read.
    if all(read_image(capture) is None for _ in range(2)):
        capture.release()
        raise CameraError(
            f"{name} gives no picture. Close any other program that uses it, "
            "or try the source `demo`."
        )
    return Newest(LiveCapture(name, capture, "Check its cable."))
