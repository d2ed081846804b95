"""A Pi camera that is not there: picamera2's real signatures, over a make-believe board.

`make test` unpacks the real picamera2 in the venv, without the compiled parts that it needs.
"""

import inspect
import os
import sys
import threading
import time
import warnings
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock, patch

import numpy as np
import PIL.Image  # noqa: F401 - now, so that it outlives the stand-in modules below
import pytest

RELEASES = ("0.3.31", "0.3.38")  # as in the Makefile
COMPILED = (
    "av", "libcamera", "pidng", "pidng.camdefs", "pidng.core", "piexif", "prctl", "pykms",
    "simplejpeg",
)  # fmt: skip
RIBBON = {"Id": "/base/soc/i2c0mux/i2c@1/imx708@1a", "Num": 1}
WEBCAM = {"Id": "/base/scb/pcie@7d500000/usb@0,0-1.3:1.0-046d:0825", "Num": 0}
EXPOSURE = {"ExposureTime", "AnalogueGain", "ExposureValue", "AeFlickerMode", "AeFlickerPeriod"}
MODULE_3 = EXPOSURE | {"AwbEnable", "ColourGains", "AfMode", "LensPosition"}


@cache
def real_class(release):
    folder = Path(sys.prefix, "picamera2", release)
    if not folder.is_dir():
        excuse = pytest.fail if os.environ.get("CI") else pytest.skip
        excuse(f"picamera2 {release} is not in {folder}: `make test` puts it there")
    with (
        patch.dict(sys.modules, {name: MagicMock() for name in COMPILED}),
        patch.dict(os.environ),
        patch.object(sys, "path", [str(folder), *sys.path]),
        warnings.catch_warnings(action="ignore"),
    ):
        sys.modules.pop("picamera2", None)
        from picamera2 import Picamera2
    return Picamera2


@dataclass
class Board:
    """A Camera Module 3. Tests change the fields to break it, and read what was done to it."""

    attached: list = field(default_factory=lambda: [RIBBON, WEBCAM])  # as picamera2 sorts them
    sensor: tuple = (4608, 2592)
    controls: set = field(default_factory=lambda: set(MODULE_3))
    metadata: dict = field(
        default_factory=lambda: {
            "LensPosition": 3.1,
            "ExposureTime": 20_000,
            "AnalogueGain": 4.0,
            "DigitalGain": 1.5,
            "ColourGains": (1.8, 1.6),
        }
    )
    picture: np.ndarray = field(default_factory=lambda: np.full((48, 64, 3), 90, np.uint8))
    focuses: bool | None = True  # None: it searches for ever
    busy: bool = False
    loose: bool = False  # captures time out
    hangs_in: str | None = None  # the call that does not return until `repaired`
    repaired: threading.Event = field(default_factory=threading.Event)
    held: dict = field(default_factory=dict)
    calls: list = field(default_factory=list)
    configuration: dict | None = None

    def modules(self, release):
        """What to put in sys.modules."""
        return {
            "picamera2": SimpleNamespace(Picamera2=_double(real_class(release), self)),
            "libcamera": SimpleNamespace(
                Transform=lambda hflip, vflip: (hflip, vflip),
                ColorSpace=SimpleNamespace(Sycc=lambda: "sYCC"),
            ),
        }

    def did(self, call):
        if call == self.hangs_in:
            self.repaired.wait()
        self.calls.append(call)

    def next_frame(self, wait):
        assert isinstance(wait, float), "without a time limit, a loose cable blocks for ever"
        time.sleep(0.005)
        if self.loose:
            raise TimeoutError


def _double(real, board):
    class Picamera2:
        @staticmethod
        def global_camera_info():
            return board.attached

        def __init__(self, camera_num=0):
            self.notifyme_r, self.notifyme_w = os.pipe()
            self.notifymeread = os.fdopen(self.notifyme_r, "rb")
            assert board.attached[camera_num] is RIBBON, "it takes a place in the list, not a Num"
            board.did("open")
            if board.busy:
                self.notifymeread.close()  # as the real one's garbage is; the other end stays
                raise RuntimeError("Camera __init__ sequence did not complete.")

        sensor_resolution = property(lambda self: board.sensor)
        camera_controls = property(lambda self: dict.fromkeys(board.controls))

        def create_video_configuration(self, **asked):
            return asked

        def configure(self, camera_config):
            board.configuration = camera_config

        def start(self):
            board.did("start")

        def autofocus_cycle(self, wait=None):
            self.set_controls({"AfMode": 1})
            board.next_frame(wait)
            if board.focuses is None:
                raise TimeoutError
            return board.focuses

        def capture_metadata(self, wait=None):
            board.next_frame(wait)
            return board.metadata

        def set_controls(self, controls):
            if not set(controls) <= board.controls:
                raise RuntimeError("Control is not advertised by libcamera")
            board.held = board.held | controls

        def capture_arrays(self, names, wait=None):
            board.next_frame(wait)
            width, height = board.configuration["lores"]["size"]
            planes = np.zeros((height * 3 // 2, width + 32), np.uint8)  # with padded rows
            planes[:height, :width] = board.picture[0, 0, 1]
            arrays = {"main": board.picture, "lores": planes}
            return [arrays[name] for name in names], board.metadata

        def cancel_all_and_flush(self):
            board.did("cancel")

        def stop(self):
            board.did("stop")

        def close(self):
            board.did("close")
            self.notifymeread.close()
            os.close(self.notifyme_w)

    # The double may offer nothing that the real class lacks, nor take a call that it refuses.
    for name, ours in list(vars(Picamera2).items()):
        if name == "__init__" or not name.startswith("_"):
            assert hasattr(real, name) or name in _attributes(real), name
            if inspect.isfunction(ours):
                setattr(Picamera2, name, _checked(getattr(real, name), ours))
    assert "notifyme_w" in _attributes(real)
    return Picamera2


def _attributes(real):
    """The names that its methods use, among them those that only an instance has."""
    methods = filter(inspect.isfunction, vars(real).values())
    return {name for method in methods for name in method.__code__.co_names}


def _checked(theirs, ours):
    signature = inspect.signature(theirs)

    def method(*args, **kwargs):
        signature.bind(*args, **kwargs)
        return ours(*args, **kwargs)

    return method
