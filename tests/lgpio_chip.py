"""A Pi 5's GPIO chips, stood in for by lgpio_chip.c, under the real lgpio and the real gpiozero."""

import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest
from gpiozero.pins.local import LocalPiFactory

from pi_app.pins import hardware
from tests.tables import eventually

PI_5 = 0xD04170  # its revision code
LINES = 54
INPUT, OUTPUT, PULL_DOWN = 1 << 2, 1 << 3, 1 << 9  # the kernel's flags for a line


@cache
def _stand_in():
    """Loads lgpio's C library behind the stand-in, which then gets its calls and no others."""
    real = find_spec("_lgpio")
    if not (real and shutil.which("cc")):
        is_required = os.environ.get("CI") and sys.version_info < (3, 13)  # a PC's last wheel
        (pytest.fail if is_required else pytest.skip)("lgpio or a C compiler is missing")
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(__file__).with_name("lgpio_chip.c"), Path(folder, "chip.so")
        link = ["-shared", "-fPIC", "-Wl,--no-as-needed", real.origin]
        subprocess.run(["cc", source, "-o", built, *link], check=True)
        return ctypes.CDLL(str(built), os.RTLD_DEEPBIND)


class Chips:
    """Each array has an entry for each BCM number. A test may set the first three."""

    def __init__(self, header):
        self._library, self._header = _stand_in(), header
        self._number("header").value, self._number("open_chips").value = header, 0
        for name in ("busy", "broken", "grounded", "flags", "level", "rises", "writes"):
            array = (ctypes.c_int * LINES).in_dll(self._library, name)
            array[:] = [0] * LINES
            setattr(self, name, array)

    def install(self, monkeypatch, folder):
        (folder / "model").write_text("Raspberry Pi 5 Model B Rev 1.0\0")
        for chip in (10, 11, self._header):
            (folder / f"gpiochip{chip}").touch()
        monkeypatch.setattr(hardware, "MODEL", folder / "model")
        monkeypatch.setattr(hardware, "DEVICES", folder)
        monkeypatch.setenv("LG_WD", str(folder))
        monkeypatch.setattr(LocalPiFactory, "_get_revision", lambda _: PI_5)
        monkeypatch.setattr(LocalPiFactory, "pins", {})
        return self

    @property
    def open(self):
        """How many chips are open."""
        return self._number("open_chips").value

    @property
    def claimed(self):
        return {pin for pin in range(LINES) if self.flags[pin]}

    def ground(self, pin, pressed):
        self._library.ground(pin, pressed)

    def after_a_cycle(self, pin):
        """The level of a PWM pin, once lgpio's thread has had time to take up a new duty."""
        before = self.writes[pin]
        eventually(lambda: self.writes[pin] >= before + 3, seconds=5)
        return self.level[pin]

    def _number(self, name):
        return ctypes.c_int.in_dll(self._library, name)
