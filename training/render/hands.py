"""Hands and forearms, built of capsules."""

from dataclasses import dataclass

import numpy as np

from training.render import colours
from training.render.bodies import Array, Body, Random, limb, rotation, yaw


@dataclass(frozen=True)
class Hand:
    skin: Array
    sleeve: Array
    size: float
    spread: float
    side: int

    @classmethod
    def random(cls, rng: Random) -> "Hand":
        skin = colours.hsv(rng.normal(0.045, 0.025), rng.uniform(0.2, 0.6), rng.uniform(0.15, 0.95))
        if rng.random() < 0.06:  # a glove
            skin = colours.any_colour(rng)
        sleeve = skin if rng.random() < 0.65 else colours.any_colour(rng)
        size, spread = rng.uniform(0.75, 1.15), rng.uniform(0, 0.22)
        return cls(skin**2, sleeve**2, size, spread, int(rng.choice([-1, 1])))

    def posed(self, grip: Array, bearing: float, curl: float, roll: float = 0) -> list[Body]:
        """The hand reaching along `bearing`, with the roots of its fingers at `grip`."""
        turn = yaw(bearing) @ rotation((1, 0, 0), roll)

        def part(start: Array, end: Array, radius: float, colour: Array, width: float = 0) -> Body:
            body = limb(start * self.size, end * self.size, radius * self.size, colour, width)
            body["centre"], body["turn"] = turn @ body["centre"] + grip, turn @ body["turn"]
            body["vein"], body["vein_contrast"] = colour * (0.55, 0.55, 0.7), 0.9
            body["vein_scale"], body["gloss"] = (1.2, 2, 2), 0.06
            return body

        wrist = np.array([-4.6, 0, 0.5])
        parts = [
            part(wrist + (1, 0, 0), np.array([-0.8, 0, 0]), 1.0, self.skin, 2.5 * self.size),
            part(wrist, np.array([-24, 0, 3.0]), 1.4, self.sleeve, 1.9 * self.size),
        ]
        fingers = [
            (0, -1.8, 1.7),
            (0.2, -0.6, 2.2),
            (0.3, 0.6, 2.4),
            (0.1, 1.8, 2.2),
            (-3.2, 2.6, 1.9),
        ]
        for forward, across, length in fingers:
            joint, fan = (
                np.array([forward, across * self.side, 0]),
                across * self.side * self.spread,
            )
            for bend in (0.7 * curl, 2.0 * curl):
                tip = joint + length * np.array([np.cos(bend), fan * 0.8, -0.7 * np.sin(bend)])
                parts.append(part(joint, tip, 0.55, self.skin))
                joint = tip
        return parts
