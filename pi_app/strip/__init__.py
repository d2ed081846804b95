"""Addressable LEDs: a strip or ring on a Pi's SPI, or behind a WLED controller."""
