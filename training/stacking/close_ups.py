"""Close-ups of one place of a build, now and earlier, with what should be answered."""

import cv2
import numpy as np

from training.render import sensor
from training.render.bodies import Array
from training.stacking.samples import UNKNOWN, Stories, Studio
from vision.stacking import outputs
from vision.stacking.views import CLOSE_SCALE, SHARPER

SCALE = CLOSE_SCALE * SHARPER  # pixels to a millimetre
TOP = 4  # after the sides


class CloseUpSamples:
    def __init__(self, studio: Studio, stories: Stories) -> None:
        self._studio, self._stories, self.rng = studio, stories, studio.rng
        facts = stories.facts
        self._dice = np.column_stack([facts["sides"], facts["summit"]])
        self._is_new = self._dice["number"] > np.roll(self._dice["number"], 1, 0).max(1)[:, None]
        self._is_new[:: stories.steps] = False
        self._came = np.argwhere(self._is_new)

    def batch(self, count: int = 96) -> list[tuple[Array, Array]]:
        return [self.sample() for _ in range(count)]

    def sample(self) -> tuple[Array, Array]:
        """The answers are whether the place is the top, whether its die is new, and its kind."""
        rng, luck = self.rng, self.rng.random()
        now, place = self._came[rng.integers(len(self._came))]
        before = now - 1
        if luck < 0.1:  # nobody saw it come
            before = now
        elif luck < 0.33:  # whatever came, it came to another place
            place = rng.integers(TOP + 1)
        elif luck < 0.42:
            now, place = rng.integers(len(self._dice)), rng.integers(TOP + 1)
            before = self._stories.pair(rng, int(now))
        die, old = self._dice[[now, before], place]
        is_there = die["number"] > 0 and (place != TOP or self._stories.facts[now]["levels"] > 1)
        is_new = is_there and die["number"] > old["number"]
        # The build network gives the middle only roughly, and misses some dice altogether.
        rough = old["pixel"] if place == TOP else self._stories.facts[now]["side_pixels"][place]
        middle = die["pixel"] if die["number"] else rough
        if (is_new or place != TOP) and rng.random() < 0.35:
            middle = middle + (rough - middle) * rng.random()
        pair = self._film(now, before, middle + rng.normal(0, 1.3 * SCALE, 2))
        return pair, np.array([place == TOP, is_new, die["kind"] if is_there else UNKNOWN], "f4")

    def _film(self, now: int, before: int, middle: Array) -> Array:
        rng, studio, half = self.rng, self._studio, outputs.CLOSE_UP / 2
        warp = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 5), rng.uniform(0.93, 1.07))
        warp[:, 0] *= rng.choice([-1, 1])
        warp[:, 2] = middle - 0.5 - warp[:, :2] @ (half - 0.5, half - 0.5)
        pictures = [
            cv2.warpAffine(
                self._stories.pictures[each],
                warp + np.column_stack([np.zeros((2, 2)), slip]),
                (outputs.CLOSE_UP,) * 2,
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                borderMode=cv2.BORDER_REPLICATE,
            )
            for each, slip in ((now, (0, 0)), (before, rng.normal(0, 0.4 * SCALE, 2)))
        ]
        both = sensor.recolour(rng, np.hstack(pictures), 0.05)[..., rng.permutation(3)]
        curve = 255 * sensor.LEVELS ** np.exp(rng.normal(0, 0.2))
        pictures = np.hsplit(cv2.LUT(both, curve.astype(np.uint8)), 2)
        if rng.random() < 0.03:  # a hand is just leaving, or was just coming
            turn = rng.uniform(0, 7)
            tip = half + np.array([-np.sin(turn), np.cos(turn)]) * rng.uniform(22, 45)
            studio.lay(pictures[rng.integers(2)], studio.hand(), tip, turn, SCALE)
        return outputs.close_up_input(*studio.film(*pictures))
