"""Linux's video devices: which of them are cameras, by asking each one.

The names in /dev/v4l/by-id will not do. A laptop's colour and infrared cameras share one, which
goes to whichever is found last, and a phone that appears through v4l2loopback has none.
"""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

DEV = Path("/dev")

# From linux/videodev2.h.
QUERY_CAPABILITIES, CAPABILITIES = 0x80685600, struct.Struct("16s32s32s3I12x")
LIST_FORMAT, FORMAT = 0xC0405602, struct.Struct("3I32s4s16x")
SET_CONTROL, CONTROL = 0xC008561C, struct.Struct("Ii")
CAPTURE, NEEDS_LIBCAMERA = 0x1, 0x20000000
POWER_LINE_FREQUENCY, POWER_LINES = 0x00980918, {50: 1, 60: 2}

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
        _call(descriptor, SET_CONTROL, CONTROL, POWER_LINE_FREQUENCY, POWER_LINES[mains])


def _links(folder: str) -> dict[Path, Path]:
    links = sorted((DEV / "v4l" / folder).glob("*-video-index0"), reverse=True)
    return {link.resolve(): link for link in links}


def _ask(path: Path, is_usb: bool) -> _Node | None:
    try:
        with _opened(path) as descriptor:
            blank = CAPABILITIES.unpack(bytes(CAPABILITIES.size))
            driver, card, plug, *_, can = _call(
                descriptor, QUERY_CAPABILITIES, CAPABILITIES, *blank
            )
            formats = list(_formats(descriptor))
    except PermissionError:  # it is listed all the same, so that opening it says what to do
        return _Node(path, path.name, bytes(path), colour=True) if is_usb else None
    except OSError:
        return None
    on_the_chip = plug.startswith(b"platform:") and not driver.startswith(SOFTWARE_CAMERAS)
    if on_the_chip or not can & CAPTURE or can & NEEDS_LIBCAMERA:
        return None
    # USB cameras say "maker's name: product's name", which are mostly the same, cut short.
    name = card.partition(b"\0")[0].decode(errors="replace").partition(": ")[0]
    return _Node(path, name, plug, colour=any(each not in COLOURLESS for each in formats))


def _formats(descriptor: int) -> Iterator[bytes]:
    with suppress(OSError):  # which is how the list ends
        for index in count():
            yield _call(descriptor, LIST_FORMAT, FORMAT, index, CAPTURE, 0, b"", b"")[-1]


@contextmanager
def _opened(device: Path) -> Iterator[int]:
    descriptor = os.open(device, os.O_RDWR | os.O_NONBLOCK)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _call(descriptor: int, request: int, layout: struct.Struct, *fields: object) -> tuple[Any, ...]:
    import fcntl  # here, because Windows has none

    return layout.unpack(fcntl.ioctl(descriptor, request, layout.pack(*fields)))
