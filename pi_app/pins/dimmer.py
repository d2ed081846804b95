"""Remembers a brightness chosen on the page, until the settings file gives another."""

import json
import logging
from pathlib import Path

from pi_app.pins import Pins
from pi_app.storage.files import write_whole

log = logging.getLogger(__name__)

FORMAT = 1


class Dimmer:
    def __init__(self, pins: Pins, folder: Path) -> None:
        self._pins, self._file = pins, folder / "brightness.json"
        self._note = {"format": FORMAT, "in_place_of": pins.brightness}
        try:
            saved = json.loads(self._file.read_bytes())
            if saved | self._note == saved and saved["brightness"] in range(1, 101):
                pins.brightness = saved["brightness"]
        except FileNotFoundError:
            pass
        except (OSError, ValueError, KeyError, TypeError):
            log.warning("%s is damaged, so the settings' brightness is used.", self._file)

    def set(self, brightness: int) -> None:
        self._pins.brightness = brightness
        try:
            write_whole(self._file, json.dumps(self._note | {"brightness": brightness}).encode())
        except OSError as error:
            log.warning("The brightness was not saved: %s.", error.strerror)
