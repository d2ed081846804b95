"""WS2812 and SK6812 pixels on a Pi's SPI data pin. Each byte sent makes one of their bits."""

import errno
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pi_app.settings import StripSettings
from pi_app.strip.pixels import Pixels
from pi_app.strip.strip import StripError

if TYPE_CHECKING:
    from periphery import SPI

DEVICE = Path("/dev/spidev0.0")

# SPI divides a clock of 200, 250, 400 or 500 MHz by an even number. Each gives this exactly.
HERTZ = 6_250_000  # 160 ns a bit
# Every byte ends low, so a pause between two bytes never stretches a pulse.
ZERO = 0b11000000  # high for 320 ns
ONE = {"ws2812": 0b11111000, "sk6812": 0b11110000, "sk6812-rgbw": 0b11110000}  # 800 and 640 ns
RESET = bytes(224)  # low for 287 µs; newer WS2812B need 280

REMEDIES = {
    errno.ENOENT: "SPI is off, or this is not a Pi. Run the installer with --strip, and reboot.",
    errno.EACCES: "This user may not use SPI. Add it to the `spi` group.",
    errno.EMSGSIZE: "It has too many pixels for SPI's buffer. Lower `pixels` in the settings, or "
    "add spidev.bufsiz=32768 to cmdline.txt.",
}


def encode(frame: Pixels, kind: str, order: str) -> bytes:
    channels = frame[:, ["rgb".index(colour) for colour in order]]
    if kind.endswith("rgbw"):
        white = channels.min(axis=1, keepdims=True)
        channels = np.hstack([channels - white, white])
    bits = np.unpackbits(channels)
    return RESET + np.where(bits, ONE[kind], ZERO).astype(np.uint8).tobytes() + RESET


class SpiLink:
    says = "Sending to the strip on GPIO10. A strip cannot answer, so look at it to be sure."

    def __init__(self, settings: StripSettings) -> None:
        self._settings = settings
        self._spi: SPI | None = None

    def send(self, frame: Pixels) -> None:
        try:
            from periphery import SPI  # which exists only on Linux

            self._spi = self._spi or SPI(str(DEVICE), 0, HERTZ)
            self._spi.transfer(encode(frame, self._settings.kind, self._settings.order))
        except ImportError:
            raise StripError("The strip needs a Pi. Elsewhere, use a WLED.") from None
        except OSError as error:
            self.close()
            why = REMEDIES.get(error.errno or 0, f"{error.strerror}.")
            raise StripError(f"The strip is dark. {why}") from None

    def close(self) -> None:
        if self._spi:
            self._spi.close()
        self._spi = None
