"""Which part is on which pin of the header."""

from collections.abc import Mapping

Wiring = Mapping[str, int | None]  # None for a part that is not fitted

# BCM numbers. All are pulled down at boot, and none is taken by I2C, SPI or the serial port.
BUZZER = 17
BUTTON = 27
LIGHTS = {
    "red": 22,
    "green": 23,
    "blue": 24,
    "seat1": 12,
    "seat2": 13,
    "seat3": 16,
    "seat4": 19,
    "seat5": 20,
    "seat6": 21,
}
USUAL: Wiring = {"buzzer": BUZZER, "button": BUTTON, **LIGHTS}

USABLE = range(2, 28)  # 0 and 1 belong to a HAT's EEPROM
HIGH_AT_BOOT = range(9)
SPI = range(7, 12)  # all taken once SPI is on, though a strip needs only its data pin
STRIP = 10

# Each BCM number's place on the 40-pin header.
_PLACES = "3 5 7 29 31 26 24 21 19 23 32 33 8 10 36 11 12 35 38 40 15 16 18 22 37 13"
HEADER = dict(zip(USABLE, map(int, _PLACES.split()), strict=True))
