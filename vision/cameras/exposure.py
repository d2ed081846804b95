"""When to let a camera meter, and when to hold its exposure so that a hand cannot shift it."""

from typing import Literal

import numpy as np

from vision.events import Frame

METERING = 1.5  # seconds that a camera takes to settle
LASTING = 5.0  # seconds after which a change is the room's light, and not a hand
DRIFT = 1.3  # ratio of grey levels: nearly a doubling or halving of the light
FLOOR = 8  # grey levels added to both, so that noise in the dark is no change


class Exposure:
    def __init__(self) -> None:
        self._held: float | None = None  # the picture's brightness when it was held
        self._since = 0.0  # when metering began, or when the light was last as held

    def step(self, frame: Frame) -> Literal["hold", "meter"] | None:
        # The median, which an arm or a card across a third of the picture hardly moves.
        level = float(np.median(frame.image[::32, ::32, 1])) + FLOOR
        if self._held is None:
            if frame.at - self._since >= METERING:
                self._held, self._since = level, frame.at
                return "hold"
        elif 1 / DRIFT < level / self._held < DRIFT:
            self._since = frame.at
        elif frame.at - self._since >= LASTING:
            self._held, self._since = None, frame.at
            return "meter"
        return None
