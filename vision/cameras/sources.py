"""From what people type after --source to a camera."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from vision.cameras.camera import Camera, CameraError, NoCamera
from vision.cameras.file import VideoFile
from vision.cameras.newest import Newest
from vision.cameras.pi import PiCamera
from vision.cameras.stream import open_stream
from vision.cameras.usb import open_device, open_usb, usb_devices

CHOICES = "auto, pi, usb:N, demo, a URL or a video file"


def open_camera(source: str, paced: bool = True) -> Camera:
    """Open `auto`, `pi`, `usb:N`, `demo`, a URL or a file.

    A file plays once at its own pace, dropping frames as a live camera does. With `paced` false
    it gives every frame, as fast as it decodes.
    """
    word = source.lower()
    if word == "auto":
        return _first_real_camera() or _open_demo()
    if word == "demo":
        return _open_demo()
    if word == "pi":
        return _open_pi()
    if usb := re.fullmatch(r"usb(?::(\d{1,3}))?", word):
        return open_usb(int(usb[1] or 0))
    if re.match(r"[a-z][a-z0-9+]*://", word):
        return open_stream(source, paced)
    if not os.path.exists(source):  # noqa: PTH110 - unlike Path.exists, never raises
        name = source.rpartition("@")[2] if ":" in source else source  # a URL missing its scheme
        raise CameraError(f"{name or 'An empty name'}: no such file or camera. Use {CHOICES}.")
    if Path(source).is_char_device():
        return open_device(Path(source), source)
    video = VideoFile(source)
    return Newest(video, paced=True) if paced else video


def _first_real_camera() -> Camera | None:
    """None only if nothing is attached: a demo in place of a busy camera would hide the fault."""
    openers: list[Callable[[], Camera]] = [_open_pi]
    openers += [partial(open_usb, number) for number in range(len(usb_devices()) or 1)]
    faults = []
    for opener in openers:
        try:
            return opener()
        except NoCamera:
            continue
        except CameraError as error:
            faults.append(error)
    if faults:
        raise faults[0]
    return None


def _open_pi() -> Camera:
    return Newest(PiCamera())


def _open_demo() -> Camera:
    from vision.demo import DemoTray  # here, because the demo tray is itself a Camera

    return DemoTray()
