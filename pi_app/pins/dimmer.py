"""Remembers a brightness chosen on the page, until the settings file gives another."""

import logging
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from pi_app.pins import Pins
from pi_app.storage.files import JsonFile, UnusableFile

log = logging.getLogger(__name__)


class StoredBrightness(Struct):
    in_place_of: int
    brightness: Annotated[int, Meta(ge=1, le=100)]


class Dimmer:
    def __init__(self, pins: Pins, folder: Path) -> None:
        self._pins, self._file = pins, JsonFile(folder / "brightness.json", StoredBrightness)
        self._setting = pins.brightness
        try:
            if (stored := self._file.load()) and stored.in_place_of == self._setting:
                pins.brightness = stored.brightness
        except UnusableFile as error:
            log.warning("%s The settings' brightness is used.", error)

    def set(self, brightness: int) -> None:
        self._pins.brightness = brightness
        try:
            self._file.save(StoredBrightness(self._setting, brightness))
        except OSError as error:
            log.warning("The brightness was not saved: %s.", error.strerror)
