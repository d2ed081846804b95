"""The name and password of the Pi's own Wi-Fi network, as the installer recorded them."""

import logging
from dataclasses import dataclass
from pathlib import Path

from pi_app.storage.files import JsonFile, UnusableFile

log = logging.getLogger(__name__)

RECORD = Path("/etc/dicewatch/hotspot.json")


@dataclass(frozen=True)
class Hotspot:
    name: str
    password: str
    address: str

    @property
    def qr_text(self) -> str:
        """What a phone's camera takes as an invitation to join."""
        from segno.helpers import make_wifi_data

        return make_wifi_data(self.name, self.password, "WPA")


def installed() -> Hotspot | None:
    try:
        return JsonFile(RECORD, Hotspot).load()
    except UnusableFile as error:
        log.warning("%s Run the installer again.", error)
        return None
