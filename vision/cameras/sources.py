"""From what people type after --source to a camera."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from vision.cameras import pi, v4l2
from vision.cameras.camera import USUAL, Camera, CameraError, NoCamera, Setup
from vision.cameras.file import Recording, VideoFile
from vision.cameras.newest import NewestFrame
from vision.cameras.phone import PhoneCamera
from vision.cameras.reconnecting import Reconnecting
from vision.cameras.stream import open_stream, without_secrets
from vision.cameras.usb import open_device, open_usb, usb_cameras, usb_devices

CHOICES = "auto, pi, usb:N, demo, phone, a URL or a video file"
URL = re.compile(r"[a-z][a-z0-9+]*://", re.IGNORECASE)
BARE_URL = re.compile(r".*:.*@|[\w.-]+:\d+[/?]|\d+(\.\d+){3}[/?]")  # one that lacks its scheme


def open_camera(source: str, paced: bool = True, setup: Setup = USUAL) -> Camera:
    """Open `auto`, `pi`, `usb:N`, `demo`, a URL or a file.

    A file plays once at its own pace, dropping frames as a live camera does. With `paced` false
    it gives every frame, as fast as it decodes.
    """
    if source.lower() == "auto":
        try:
            return open_attached(setup)
        except NoCamera:
            return _open_demo()
    if source.lower() == "demo":
        return _open_demo()
    if source.lower() == "phone":
        raise CameraError("A phone sends its pictures to the page. Use `dicewatch --source phone`.")
    if opener := _opener(source, setup):
        return opener()
    if URL.match(source):
        stream = open_stream(source)
        return stream if isinstance(stream, Recording) and not paced else _newest(stream)
    if not os.path.exists(source):  # noqa: PTH110 - unlike Path.exists, never raises
        name = without_secrets(f"://{source}")[3:] if BARE_URL.match(source) else source
        raise CameraError(f"{name or 'An empty name'}: no such file or camera. Use {CHOICES}.")
    if Path(source).is_char_device():
        return open_device(Path(source), source, setup)
    video = VideoFile(source)
    return NewestFrame(video, paced=True) if paced else video


def lasting_camera(
    source: str, setup: Setup = USUAL, or_demo: bool = True, name: str | None = None
) -> Camera:
    """Like `open_camera`, but a camera that fails, now or later, can be tried again.

    Without `or_demo`, `auto` waits for a real camera however long there is none. `name` is what
    to call a device, in place of its path.
    """
    if source.lower() == "auto":
        attached, first = partial(open_attached, setup), None
        try:
            first = attached() if or_demo else None
        except NoCamera:
            return _open_demo()
        except CameraError:
            pass  # it will be met again, and told, when its frames are asked for
        return Reconnecting("the camera", attached, first)
    if source.lower() == "phone":
        return PhoneCamera()
    if opener := _opener(source, setup, name):
        return Reconnecting(name or source, opener)
    if URL.match(source):
        return Reconnecting(without_secrets(source), lambda: _newest(open_stream(source)))
    return open_camera(source)


def lasting_stream(url: str) -> Camera:
    """Like `lasting_camera`, for an address that must give live video now."""
    first = open_stream(url)
    if isinstance(first, Recording):
        first.close()
        raise CameraError(f"{first.name} is a recording, not a live camera.")
    return Reconnecting(first.name, lambda: _newest(open_stream(url)), NewestFrame(first))


def open_attached(setup: Setup = USUAL) -> NewestFrame:
    """The first camera that works. NoCamera only if there is none: a busy one is a fault."""
    names = ["pi", *(f"usb:{number}" for number in range(len(usb_devices()) or 1))]
    faults = []
    for opener in filter(None, (_opener(name, setup) for name in names)):
        try:
            return opener()
        except NoCamera:
            continue
        except CameraError as error:
            faults.append(error)
    if faults:
        raise faults[0]
    raise NoCamera(
        "No camera found. Plug in a USB camera, or switch off and check the ribbon cable."
    )


def attached_cameras() -> dict[str, str]:
    """The name of each camera that is plugged into this machine, by its source."""
    return ({"pi": pi.PiCamera.name} if pi.is_attached() else {}) | usb_cameras()


def _opener(source: str, setup: Setup, name: str | None = None) -> Callable[[], NewestFrame] | None:
    """For a camera that is plugged into this machine."""
    if source.lower() == "pi":
        return lambda: NewestFrame(pi.PiCamera(setup))
    if usb := re.fullmatch(r"usb(?::(\d{1,3}))?", source.lower()):
        return partial(open_usb, int(usb[1] or 0), setup)
    if source.startswith((f"{v4l2.DEV}/video", f"{v4l2.DEV}/v4l/")):
        return partial(open_device, Path(source), name or source, setup)
    return None


def _newest(stream: Camera) -> NewestFrame:
    return NewestFrame(stream, paced=isinstance(stream, Recording))


def _open_demo() -> Camera:
    from vision.demo import DemoTray  # here, because the demo tray is itself a Camera

    return DemoTray()
