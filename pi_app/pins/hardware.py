"""Finds the header's pins: a gpiozero pin factory for this board."""

import contextlib
import os
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

from gpiozero import Device
from gpiozero.pins.local import LocalPiFactory
from gpiozero.pins.mock import MockFactory, MockPWMPin

MODEL = Path("/proc/device-tree/model")
DEVICES = Path("/dev")


class BoardError(Exception):
    """This is a Pi, but its pins are out of reach."""


def model() -> str | None:
    """Such as "Raspberry Pi 5 Model B Rev 1.0". None on any other machine."""
    try:
        name = MODEL.read_text(errors="replace").strip("\0\n")
    except OSError:
        return None
    return name if name.startswith("Raspberry Pi") else None


def mock_pins() -> Any:
    return MockFactory(pin_class=MockPWMPin)


def header_pins() -> Any:
    """Mock pins on a machine that has no header."""
    if os.environ.get("GPIOZERO_PIN_FACTORY"):  # the owner's choice, such as remote pins
        with warnings.catch_warnings(action="ignore"):
            Device.ensure_pin_factory()
        return Device.pin_factory
    return _lgpio_pins() if model() else mock_pins()


def _lgpio_pins() -> Any:
    lgpio = _import_lgpio()
    from gpiozero.pins.lgpio import LGPIOFactory, LGPIOPin

    class Pin(LGPIOPin):  # type: ignore[misc]
        def _enable_event_detect(self) -> None:
            """lgpio's thread for inputs can miss the signal that it has one, and sleep for ever.

            Closing any handle signals it again, so do that once it has had time to fall asleep.
            """
            super()._enable_event_detect()
            time.sleep(0.1)
            lgpio.gpiochip_close(lgpio.gpiochip_open(self.factory._chip))

        def close(self) -> None:
            """gpiozero leaves a closed pin floating, which can make a buzzer whine."""
            if (handle := self.factory._handle) is not None:
                self.when_changed = None  # or its callback would take the next owner's first press
                lgpio.gpio_free(handle, self._number)
                lgpio.gpio_claim_input(handle, self._number, lgpio.SET_PULL_DOWN)

    class Header(LGPIOFactory):  # type: ignore[misc]
        """gpiozero guesses chip 4 or 0, and version 2.0.1 ignores the chip that it is given."""

        def __init__(self, chip: int, handle: int) -> None:
            LocalPiFactory.__init__(self)
            self._chip, self._handle = chip, handle
            self.pin_class = Pin

    return Header(*_open_header_chip(lgpio))


def _open_header_chip(lgpio: Any) -> tuple[int, int]:
    """On a Pi 5 the chip's number changes from kernel to kernel, but its label does not."""
    names = (path.name.removeprefix("gpiochip") for path in DEVICES.glob("gpiochip*"))
    for chip in sorted(int(name) for name in names if name.isdecimal()):
        with contextlib.suppress(lgpio.error):
            handle = lgpio.gpiochip_open(chip)
            if lgpio.gpio_get_chip_info(handle)[3].startswith("pinctrl-"):
                return chip, handle
            lgpio.gpiochip_close(handle)
    raise BoardError("no GPIO chip can be opened: add this user to the `gpio` group")


def _import_lgpio() -> Any:
    """Importing makes a pipe in LG_WD, and moves the whole process there."""
    os.environ.setdefault("LG_WD", os.environ.get("RUNTIME_DIRECTORY") or _scratch())
    here = Path.cwd()
    try:
        import lgpio
    except ImportError:
        lgpio = None
    finally:
        with contextlib.suppress(OSError):
            os.chdir(here)
    if not hasattr(lgpio, "gpiochip_open"):  # PyPI's wheel for Python 3.13 is an empty module
        raise BoardError("lgpio is missing: run `sudo apt install python3-lgpio`")
    return lgpio


def _scratch() -> str:
    folder = Path(tempfile.gettempdir(), f"dicewatch-{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    return str(folder)
