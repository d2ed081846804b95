"""The name and password of the Pi's own Wi-Fi network, as the installer recorded them."""

import json
import logging
from dataclasses import dataclass
from pathlib import Path

log = logging.getLogger(__name__)

FORMAT = 1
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
        record = json.loads(RECORD.read_bytes())
        if record["format"] != FORMAT:
            raise ValueError(f"its format is {record['format']}, not {FORMAT}")
        return Hotspot(str(record["name"]), str(record["password"]), str(record["address"]))
    except FileNotFoundError:
        return None
    except (OSError, ValueError, KeyError, TypeError) as error:
        log.warning("%s cannot be read (%s). Run the installer again.", RECORD, error)
        return None
