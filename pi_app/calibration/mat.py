"""The printable mat, with the legend of the lights on its cards."""

import re
from functools import cache

from pi_app.cues.legend import LEGEND, TICK
from vision.calibration import mat
from vision.calibration.artwork import Light


def _rhythm(pattern: str) -> list[tuple[float, float]]:
    return [(len(on) * TICK, len(off) * TICK) for on, off in re.findall(r"(#+)(\.*)", pattern)]


LIGHTS = [Light(each.meaning, each.colour_name, _rhythm(each.pattern)) for each in LEGEND]


@cache
def pdf(paper: str, seats: int) -> bytes:
    return mat.pdf(paper, seats, LIGHTS)
