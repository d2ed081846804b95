"""The printable mat, with the legend of the lights on its cards."""

import re
from functools import cache

from pi_app.cues.colours import LIGHT_COLOURS, SEAT_COLOURS
from pi_app.cues.legend import LEGEND, PLACE, TICK, Signal
from vision.calibration import mat
from vision.calibration.artwork import Light


def _light(signal: Signal) -> Light:
    flashes = re.findall(r"(#+)(\.*)", signal.pattern)
    rhythm = [(len(on) * TICK, len(off) * TICK) for on, off in flashes]
    inks = [LIGHT_COLOURS[name] for name in signal.colours]
    return Light(signal.meaning, signal.colour_name, rhythm, inks)


LIGHTS = [_light(signal) for signal in (*LEGEND, PLACE)]


@cache
def pdf(paper: str, seats: int) -> bytes:
    return mat.pdf(paper, seats, LIGHTS, SEAT_COLOURS)
