"""Webcams that are not there: a /dev of plain files, and doubles of ioctl and OpenCV's capture.

The kernel's answers are laid out by videodev2, which is made from its header.
"""

import ctypes
import errno
import os
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
import videodev2 as kernel

from vision.cameras import usb, v4l2

PICTURE = np.random.default_rng(0).integers(0, 255, (48, 64, 3), np.uint8)


@dataclass
class Webcam:
    node: Path
    device: Path  # its name in by-id
    by_path: Path
    capability: bytes
    formats: list
    jpeg: bytes = cv2.imencode(".jpg", cv2.blur(PICTURE, (9, 9)))[1].tobytes()
    works: bool = True
    opened: tuple | None = None
    released: bool = False
    settings: dict = field(default_factory=dict)
    controls: list = field(default_factory=list)


class Machine:
    """With no Pi camera, and no webcam until one is plugged in."""

    def __init__(self, folder, monkeypatch):
        self.system, self._dev, self._nodes = "Linux", folder / "dev", {}
        monkeypatch.setitem(sys.modules, "picamera2", None)
        monkeypatch.setattr(v4l2, "DEV", self._dev)
        monkeypatch.setattr(usb.platform, "system", lambda: self.system)
        monkeypatch.setattr("fcntl.ioctl", self._ioctl)
        monkeypatch.setattr(cv2, "VideoCapture", self._capture)

    def plug_in(self, card="C270", plug="usb-0:1", driver="uvcvideo", formats=("MJPG",), can=0):
        """As with udev, cameras on one plug have one name in by-id, and the last gets it."""
        webcam = self._add(card, plug, driver, formats, can | kernel.V4L2_CAP_VIDEO_CAPTURE)
        self._add(card, plug, driver, [], kernel.V4L2_CAP_META_CAPTURE)  # not a second camera
        for link in [webcam.by_path] + [webcam.device] * plug.startswith("usb"):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(webcam.node)
        return webcam

    def _add(self, card, plug, driver, formats, can):
        capability = kernel.v4l2_capability(device_caps=can)
        for name, text in (("driver", driver), ("card", card), ("bus_info", plug)):
            getattr(capability, name)[: len(text)] = text.encode()
        node = self._dev / f"video{len(self._nodes)}"
        self._dev.mkdir(exist_ok=True)
        node.touch()
        by_id = self._dev / f"v4l/by-id/{plug}-video-index0"
        by_path = self._dev / f"v4l/by-path/{plug}.{len(self._nodes)}-video-index0"
        self._nodes[node] = Webcam(node, by_id, by_path, bytes(capability), list(formats))
        return self._nodes[node]

    def _ioctl(self, descriptor, request, given):
        webcam = next(
            each
            for each in self._nodes.values()
            if os.path.samestat(each.node.stat(), os.fstat(descriptor))
        )
        if request == kernel.VIDIOC_QUERYCAP:
            return ctypes.memmove(ctypes.byref(given), webcam.capability, ctypes.sizeof(given))
        if request == kernel.VIDIOC_S_CTRL:
            webcam.controls.append(bytes(given))
            return 0
        assert request == kernel.VIDIOC_ENUM_FMT
        if given.type != kernel.V4L2_BUF_TYPE_VIDEO_CAPTURE or given.index >= len(webcam.formats):
            raise OSError(errno.EINVAL, "Invalid argument")
        given.pixelformat = cv2.VideoWriter.fourcc(*webcam.formats[given.index])
        return 0

    def _capture(self, source, backend):
        node = self._dev / f"video{2 * source}" if isinstance(source, int) else Path(source)
        webcam = self._nodes.get(node.resolve())
        if webcam:
            webcam.opened, webcam.released, webcam.settings = (source, backend), False, {}
        return _Capture(webcam)


class _Capture:
    def __init__(self, webcam):
        self._webcam = webcam

    def isOpened(self):
        return self._webcam is not None

    def set(self, name, value):
        self._webcam.settings[name] = value
        return True

    def get(self, name):
        if name == cv2.CAP_PROP_FRAME_HEIGHT:
            return len(PICTURE)
        assert name == cv2.CAP_PROP_FOURCC
        return cv2.VideoWriter.fourcc(*self._webcam.formats[0])

    def read(self):
        time.sleep(0.005)
        if not self._webcam.works:
            return False, None
        if self._webcam.formats == ["BGR3"]:  # as OpenCV 4.11 does
            return True, PICTURE.reshape(1, -1)
        jpeg = np.frombuffer(self._webcam.jpeg, np.uint8)
        if self._webcam.settings.get(cv2.CAP_PROP_CONVERT_RGB) == 0:
            return True, jpeg.reshape(1, -1)
        return True, cv2.imdecode(jpeg, cv2.IMREAD_COLOR)

    def release(self):
        self._webcam.released = True
