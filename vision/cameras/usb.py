"""USB cameras and built-in webcams."""

import io
import os
import platform
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from vision.cameras import macos, v4l2
from vision.cameras.camera import USUAL, CameraError, NoCamera, Setup
from vision.cameras.newest import NewestFrame
from vision.events import Frame
from vision.reading import Image

WIDTH = 1280  # the driver picks the nearest size it has
FOCUS_SECONDS = 4.0
TRIES = 6  # USB cameras send the odd broken frame, above all as they start
SILENT_SECONDS = 2
MOST_CAMERAS = 4  # where they can be counted only by opening each
MJPG = cv2.VideoWriter.fourcc(*"MJPG")

# A read must end before closing gives up on it: a thread that comes back from OpenCV while Python
# is exiting aborts the process.
os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", str(SILENT_SECONDS))
if not os.environ.get("DICEWATCH_DEBUG"):  # OpenCV's log would bury our one-line messages
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # in cv2 itself until 4.12


class Webcam:
    def __init__(self, name: str, capture: cv2.VideoCapture, remedy: str) -> None:
        self.name = name
        self._capture = capture
        self._remedy = remedy
        # On Windows, OpenCV cannot tell where the lens is, and switching autofocus off sends it
        # to position 0. On macOS it cannot switch it at all.
        self._holds_focus = platform.system() == "Linux"

    def frames(self) -> Iterator[Frame]:
        """Lets the lens find the tray and then holds it, or it would chase every hand."""
        focusing = self._holds_focus and self._capture.set(cv2.CAP_PROP_AUTOFOCUS, 1)
        began = time.monotonic()
        while (image := _next_image(self._capture, SILENT_SECONDS)) is not None:
            at = time.monotonic() - began
            if focusing and at >= FOCUS_SECONDS:
                self._capture.set(cv2.CAP_PROP_AUTOFOCUS, 0)
                focusing = False
            yield Frame(image, at)
        raise CameraError(f"{self.name} stopped sending pictures. {self._remedy}")

    def close(self) -> None:
        if self._holds_focus:  # a webcam remembers it for the next program
            self._capture.set(cv2.CAP_PROP_AUTOFOCUS, 1)
        self._capture.release()


def open_usb(number: int, setup: Setup = USUAL) -> NewestFrame:
    """The USB camera at that place in the list, counting from 0."""
    name = f"usb:{number}"
    missing = f"No camera at {name}. Plug one in, or try the source `demo`."
    if platform.system() != "Linux":
        capture = cv2.VideoCapture(number, cv2.CAP_ANY)
        if not capture.isOpened() and platform.system() == "Darwin":
            macos.wait_for_permission()
            capture = cv2.VideoCapture(number, cv2.CAP_ANY)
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
    return [device.path for device in v4l2.cameras()]


def usb_cameras() -> dict[str, str]:
    """The name of each, by its source."""
    if platform.system() == "Linux":
        return {str(device.path): device.name for device in v4l2.cameras()}
    found = {}
    for number in range(MOST_CAMERAS):
        capture = cv2.VideoCapture(number, cv2.CAP_ANY)
        if not capture.isOpened():
            break
        capture.release()
        found[f"usb:{number}"] = f"Camera {number + 1}"
    return found


def open_device(device: Path, name: str, setup: Setup) -> NewestFrame:
    if not device.exists():
        raise NoCamera(f"No camera at {name}. Plug it in.")
    if not os.access(device, os.R_OK | os.W_OK):
        raise CameraError(f"Not allowed to use {name}. Add your user to the `video` group.")
    if setup.mains:
        v4l2.avoid_flicker(device, setup.mains)
    return _start(name, cv2.VideoCapture(str(device), cv2.CAP_V4L2), setup)


def _start(name: str, capture: cv2.VideoCapture, setup: Setup) -> NewestFrame:
    width = setup.width or WIDTH
    # Uncompressed, USB 2 carries this size at under ten frames a second.
    capture.set(cv2.CAP_PROP_FOURCC, MJPG)
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, width * 3 // 4)
    if platform.system() == "Linux" and capture.get(cv2.CAP_PROP_FOURCC) == MJPG:
        # Logitech's C270 and C310 pad their JPEGs, and OpenCV's decoder prints "Corrupt JPEG
        # data" for each one. So we take them undecoded.
        capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)
    # A busy camera opens without complaint, and fails only when read. Some are slow to start.
    if _next_image(capture, patience=4 * SILENT_SECONDS) is None:
        capture.release()
        raise CameraError(f"{name} gives no picture. Close any other program that uses it.")
    return NewestFrame(Webcam(name, capture, "Check its cable."))


def _next_image(capture: cv2.VideoCapture, patience: float) -> Image | None:
    deadline = time.monotonic() + patience
    for _ in range(TRIES):
        with suppress(cv2.error, OSError, ValueError):
            read, image = capture.read()
            if read:
                return np.asarray(image if image.ndim == 3 else _unpack(image, capture), np.uint8)
        if time.monotonic() >= deadline:
            break
    return None


def _unpack(row: cv2.typing.MatLike, capture: cv2.VideoCapture) -> cv2.typing.MatLike:
    """From one row of bytes, as the camera sent them."""
    if capture.get(cv2.CAP_PROP_FOURCC) != MJPG:  # OpenCV 4.11 leaves plain BGR pictures flat
        return row.reshape(int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)), -1, 3)
    with PIL.Image.open(io.BytesIO(row.tobytes()), formats=["JPEG"]) as picture:
        return cv2.cvtColor(np.asarray(picture.convert("RGB")), cv2.COLOR_RGB2BGR)
