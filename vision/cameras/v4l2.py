"""Linux's video devices: which of them are cameras, by asking each one.

The names in /dev/v4l/by-id will not do. A laptop's colour and infrared cameras share one, which
goes to whichever is found last, and a phone that appears through v4l2loopback has none.
"""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import videodev2 as kernel

DEV = Path("/dev")
POWER_LINES = {
    50: kernel.V4L2_CID_POWER_LINE_FREQUENCY_50HZ,
    60: kernel.V4L2_CID_POWER_LINE_FREQUENCY_60HZ,
}

COLOURLESS = (b"GREY", b"Y8I ", b"Y10 ", b"Y12 ", b"Y12I", b"Y16 ", b"Z16 ")
# Other devices on the main chip are a Pi's ribbon port and image processors, which stall OpenCV.
SOFTWARE_CAMERAS = (b"v4l2 loopback", b"Droidcam", b"vivid")


@dataclass(frozen=True)
class Device:
    path: Path  # one that lasts when the camera is plugged in again, if there is such a one
    name: str


@dataclass(frozen=True)
class _Node:
    path: Path
    name: str
    plug: bytes
    colour: bool


def cameras() -> list[Device]:
    """USB cameras first, in the order of their names in /dev/v4l/by-id."""
    by_id, by_path = _links("by-id"), _links("by-path")
    paths = sorted(DEV.glob("video[0-9]*"), key=lambda path: (len(path.name), path))
    nodes = [node for path in paths if (node := _ask(path, path in by_id))]
    found = []
    for node in nodes:
        together = [other for other in nodes if other.plug == node.plug]
        if not node.colour and any(other.colour for other in together):
            continue
        link = (by_id if len(together) == 1 else {}).get(node.path) or by_path.get(node.path)
        known_as = min((by_id[each.path] for each in together if each.path in by_id), default=None)
        found.append(((not known_as, str(known_as)), Device(link or node.path, node.name)))
    return [device for _, device in sorted(found, key=lambda each: each[0])]


def avoid_flicker(device: Path, mains: int) -> None:
    """OpenCV has no property for this."""
    with suppress(OSError), _opened(device) as descriptor:
        control = kernel.v4l2_control(kernel.V4L2_CID_POWER_LINE_FREQUENCY, POWER_LINES[mains])
        _call(descriptor, kernel.VIDIOC_S_CTRL, control)


def _links(folder: str) -> dict[Path, Path]:
    links = sorted((DEV / "v4l" / folder).glob("*-video-index0"), reverse=True)
    return {link.resolve(): link for link in links}


def _ask(path: Path, is_usb: bool) -> _Node | None:
    try:
        with _opened(path) as descriptor:
            _call(descriptor, kernel.VIDIOC_QUERYCAP, told := kernel.v4l2_capability())
            formats = list(_formats(descriptor))
    except PermissionError:  # it is listed all the same, so that opening it says what to do
        return _Node(path, path.name, bytes(path), colour=True) if is_usb else None
    except OSError:
        return None
    driver, card, plug = map(bytes, (told.driver, told.card, told.bus_info))
    on_the_chip = plug.startswith(b"platform:") and not driver.startswith(SOFTWARE_CAMERAS)
    needs_libcamera = told.device_caps & kernel.V4L2_CAP_IO_MC
    if on_the_chip or needs_libcamera or not told.device_caps & kernel.V4L2_CAP_VIDEO_CAPTURE:
        return None
    # USB cameras say "maker's name: product's name", which are mostly the same, cut short.
    name = card.partition(b"\0")[0].decode(errors="replace").partition(": ")[0]
    return _Node(path, name, plug, colour=any(each not in COLOURLESS for each in formats))


def _formats(descriptor: int) -> Iterator[bytes]:
    with suppress(OSError):  # which is how the list ends
        for index in count():
            listed = kernel.v4l2_fmtdesc(index, kernel.V4L2_BUF_TYPE_VIDEO_CAPTURE)
            _call(descriptor, kernel.VIDIOC_ENUM_FMT, listed)
            yield listed.pixelformat.to_bytes(4, "little")


@contextmanager
def _opened(device: Path) -> Iterator[int]:
    descriptor = os.open(device, os.O_RDWR | os.O_NONBLOCK)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _call(descriptor: int, request: int, fields: ctypes.Structure) -> None:
    import fcntl  # here, because Windows has none

    fcntl.ioctl(descriptor, request, fields)
