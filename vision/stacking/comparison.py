"""A station as it is now, held against how it was when it was last at rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from vision.geometry import Array
from vision.motion import Mask
from vision.reader.network import Floats
from vision.stacking.build import ANCHOR, SIDES, Build, Standing
from vision.stacking.finding import Survey, is_die
from vision.stacking.looks import PIXELS, Look, share
from vision.stacking.window import Window

ALIKE = 0.8  # correlation between two pictures of a die that has not been disturbed
REVEALED = 0.6  # a die is gone when its place is this much less unlike what was behind it


@dataclass
class Comparison:
    window: Window
    survey: Survey
    now: Look
    before: Look
    noise: float
    screen: Mask  # where other players' towers are in the way
    neighbours: Sequence[Standing]

    @cached_property
    def changed(self) -> Mask:
        return self.now.changes(self.before, self.noise) & ~self.screen

    @cached_property
    def traced(self) -> Mask:
        """Fainter changes too. These are sought only when nothing moves."""
        return self.changed | (self.now.traces(self.before, self.noise) & ~self.screen)

    @cached_property
    def overlaid(self) -> Mask:
        return self.now.overlaid(self.before, self.noise)

    def evidence(self, dice: Sequence[Standing]) -> Floats:
        """From 1 where a new die shows to -1 where none does, given the dice that were there."""
        on_dice = (cv2.blur(self.overlaid.astype(np.float32), (5, 5)) - 0.16) / 0.14
        elsewhere = np.where(self.changed, 1, np.where(self.traced, 0, -1))
        return np.where(self.window.mask(dice), on_dice.clip(-1, 1), elsewhere).astype(np.float32)

    def is_screened(self, die: Standing) -> bool:
        return bool(self.screen.any()) and share(self.screen, self.window.mask([die])) > 0.4

    def stands(self, die: Standing) -> bool:
        """Whether a die looks as it did, give or take a nudge."""
        return self.now.find(self.before, self.window.patch(die), 3)[0] > ALIKE

    def is_gone(self, die: Standing, build: Build) -> bool:
        """Whether a die's place shows what it did before this die, or one under it, came."""
        patch, earlier = self.window.patch(die), [die] if die.place in SIDES else build.tower
        unlike = [self.now.unlikeness(each.behind, patch) for each in earlier if each.behind]
        return min(unlike, default=np.inf) < REVEALED * self.now.unlikeness(self.before, patch)

    def is_there(self, die: Standing, within: float = 0.25, unless: Standing | None = None) -> bool:
        """Whether the networks see any die in its place, `unless` that is another."""
        spot, verdicts = self.window.spot(die), self.survey.dice(self.window.mask([die]), [die])
        spots = [verdict.spot for verdict in verdicts if is_die(verdict) > 0.5]
        if unless:
            spots = [each for each in spots if not each.is_same(self.window.spot(unless))]
        return any(each.distance(spot) < within * spot.size for each in spots)

    def slide_of(self, die: Standing) -> Array | None:
        """How far a die has gone along the table, if it is still the same way up."""
        window, patch = self.window, self.window.patch(die)
        finds = (self.now.find(self.before, patch, 2 * PIXELS, turn) for turn in (0, -12, 12))
        likeness, *shift = max(finds)
        by = window.slide(die, *shift)
        there = replace(die, centre=die.centre + by)
        if likeness < ALIKE or share(self.changed, window.mask([there])) < 0.2:
            return None
        colours = self.now.shade(window.patch(there)) - self.before.shade(patch)
        is_same = abs(colours).max() < (0.25 if likeness > 0.9 else 0.12)
        if not is_same or (die.place == ANCHOR and self.is_raised(there)):  # its twin, set on top
            return None
        return by if self.is_there(there) else None

    def is_raised(self, die: Standing) -> bool:
        spot, verdicts = self.window.spot(die), self.survey.dice(self.window.mask([die]), [die])
        return any(v.raised > 0.5 and v.spot.is_same(spot) for v in verdicts)

    def strays(self, apart_from: Mask) -> Iterator[tuple[Standing, Mask]]:
        """Each die that is new on the table, and its middle in the picture."""
        for verdict in self.survey.dice(self.changed & ~apart_from):
            die = self.window.die_at(verdict.spot)
            spot = self.window.mask([die], 0.8)
            if is_die(verdict) > 0.5 and share(self.changed, spot) > 0.5:
                yield die, spot
