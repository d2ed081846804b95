"""Turns a scene into the light of each pixel: red, green and blue, from 0 to 1."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from pi_app.cues.colours import LIGHT_COLOURS
from pi_app.cues.legend import SIGNALS
from pi_app.cues.light_frames import LightFrame
from pi_app.strip.layout import SeatLayout

Light = NDArray[np.float64]
Pixels = NDArray[np.uint8]  # as sent: a row of red, green and blue for each pixel

GAMMA = 2.2  # a screen's colours are not linear in light, and an LED's are
CHANNEL_MILLIAMPS = 20  # one colour of one pixel, at full
FEWEST_FOR_LETTERS = 4  # pixels: three letters, and one for the seat's signals
LETTER_COLOUR = SIGNALS["letters"].colour_name
LETTER_LEVEL = 0.35  # dimmer than a signal, which tells them apart without colour


def paint(scene: LightFrame, layout: SeatLayout, count: int) -> Light:
    light = np.zeros((count, 3))
    for number, span in layout.spans().items():
        own, glow = light[span], scene.lights.get(number)
        if number in scene.letters and len(own) >= max(FEWEST_FOR_LETTERS, scene.word_length):
            own = _paint_letters(own, scene.letters[number], scene.word_length)
            if glow and glow.colour == LETTER_COLOUR:  # no need to count them out as well
                continue
        if glow and glow.level:
            own[:] = _linear(glow.hex_at(number)) * glow.level
    return light


def milliamps(light: Light) -> float:
    return float(light.sum() * CHANNEL_MILLIAMPS)


def _paint_letters(seat: Light, held: int, word_length: int) -> Light:
    """A mark for each letter, with gaps if there is room. Gives the pixels left for signals."""
    slot = len(seat) // word_length
    for start in range(0, held * slot, slot):
        seat[start : start + max(slot // 2, 1)] = (
            _linear(LIGHT_COLOURS[LETTER_COLOUR]) * LETTER_LEVEL
        )
    return seat[min(held, word_length - 1) * slot :]


@cache
def _linear(colour: str) -> Light:
    return (np.array(list(bytes.fromhex(colour[1:])), np.float64) / 255) ** GAMMA
