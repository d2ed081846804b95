"""The buzzer, the LEDs and the button on a Pi's header."""

from pi_app.pins.pins import BUTTON, BUZZER, LIGHTS, Pins, describe

__all__ = ["BUTTON", "BUZZER", "LIGHTS", "Pins", "describe"]
