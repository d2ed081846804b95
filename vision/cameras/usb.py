"""USB cameras and built-in webcams."""

import contextlib
import os
import platform
import struct
from collections.abc import Iterator
from pathlib import Path

import cv2

from vision.cameras.camera import USUAL, CameraError, NoCamera, Setup
from vision.cameras.capture import LiveCapture, open_capture, read_image
from vision.cameras.newest import Newest
from vision.events import Frame

# /dev/video0 may be a ribbon camera or a codec, which stall OpenCV. Only USB cameras are here.
DEVICES = Path("/dev/v4l/by-id")
WIDTH = 1280  # the driver picks the nearest size it has
FOCUS_SECONDS = 4.0

# From linux/videodev2.h. OpenCV has no property for flicker.
SET_CONTROL, POWER_LINE_FREQUENCY = 0xC008561C, 0x00980918
POWER_LINES = {50: 1, 60: 2}


class Webcam(LiveCapture):
    def frames(self) -> Iterator[Frame]:
        """Lets the lens find the tray and then holds it, or it would chase every hand."""
        focusing = self._capture.set(cv2.CAP_PROP_AUTOFOCUS, 1)
        for frame in super().frames():
            if focusing and frame.at >= FOCUS_SECONDS:
                self._capture.set(cv2.CAP_PROP_AUTOFOCUS, 0)
                focusing = False
            yield frame

    def close(self) -> None:
        self._capture.set(cv2.CAP_PROP_AUTOFOCUS, 1)  # a webcam remembers it for the next program
        super().close()


def open_usb(number: int, setup: Setup = USUAL) -> Newest:
    """The USB camera at that place in the list, counting from 0."""
    name = f"usb:{number}"
    missing = f"No camera at {name}. Plug one in, or try the source `demo`."
    if platform.system() != "Linux":
        capture = open_capture(number, cv2.CAP_ANY)
        if not capture.isOpened():
            raise NoCamera(missing)
        return _start(name, capture, setup)
    devices = usb_devices()
    if not devices:
        raise NoCamera(missing)
    if number >= len(devices):
        found = ", ".join(f"usb:{index}" for index in range(len(devices)))
        raise NoCamera(f"No camera at {name}. Use one that is plugged in: {found}.")
    return open_device(devices[number], name, setup)


def usb_devices() -> list[Path]:
    return sorted(DEVICES.glob("*-video-index0"))


def open_device(device: Path, name: str, setup: Setup) -> Newest:
    if not device.exists():
        raise NoCamera(f"No camera at {name}. Plug it in.")
    if not os.access(device, os.R_OK | os.W_OK):
        raise CameraError(f"Not allowed to use {name}. Add your user to the `video` group.")
    if setup.mains:
        _avoid_flicker(device, setup.mains)
    return _start(name, open_capture(str(device), cv2.CAP_V4L2), setup)


def _avoid_flicker(device: Path, mains: int) -> None:
    import fcntl  # here, because Windows has none

    with contextlib.suppress(OSError), device.open("r+b", buffering=0) as camera:
        fcntl.ioctl(
            camera, SET_CONTROL, struct.pack("Ii", POWER_LINE_FREQUENCY, POWER_LINES[mains])
        )


def _start(name: str, capture: cv2.VideoCapture, setup: Setup) -> Newest:
    width = setup.width or WIDTH
    # Uncompressed, USB 2 carries this size at under ten frames a second.
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, width * 3 // 4)
    # A busy camera opens without complaint, and fails only when read.
    if all(read_image(capture) is None for _ in range(2)):
        capture.release()
        raise CameraError(f"{name} gives no picture. Close any other program that uses it.")
    return Newest(Webcam(name, capture, "Check its cable."))
