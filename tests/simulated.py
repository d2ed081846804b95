"""A simulated table with easy dice, for tests of what the watcher makes of people's actions."""

import numpy as np

from training.render import dice
from training.simulation.player import Player
from training.simulation.studio import Studio
from training.simulation.trials import Sitting

FELT = np.full((64, 64, 3), (60, 115, 45), np.uint8)


def player(seed=0, margin=0.6):
    rng = np.random.default_rng(seed)
    make = dice.pipped(np.random.default_rng(1), colour=np.full(3, 0.9))
    make["ink"], make["vein_contrast"], make["clear"], make["two_spread"] = 0.01, 0, 0, 0
    make["pip_radius"] = make["pip_radius"][3]
    studio = Studio(rng, margin, FELT)
    studio.rate = 20
    return Player(studio, make)


def sitting(reader, *expected, seed=0, margin=0.6):
    return Sitting(reader, player(seed, margin), expected)
