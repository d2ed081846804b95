"""A camera over a make-believe tray. It gives only pictures, so the dice still have to be read."""

import math
import random
import threading
import time
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from vision.demo.covers import COVERS, Cover, covered
from vision.demo.rolls import MOST_DICE, Roll, plan, showing
from vision.demo.sprites import ART, load, paste
from vision.demo.stations import DemoStations
from vision.events import Frame
from vision.reading import Image

__all__ = ["ART", "POSES", "SPRITE", "DemoTray"]

SPRITE, POSES = 128, 24  # pixels across a pose, and poses in a tumble
RATE, STATIONS_RATE = 25, 12  # frames a second
PAUSE = 0.7  # seconds that the tray is empty before a throw
THROW_EVERY = 6  # seconds


class DemoTray:
    name = "Demo tray"

    def __init__(self, seed: int | None = None) -> None:
        self._random = random.Random(seed)
        self._tray = load("tray.jpg")
        self._rolls: list[Roll] = []
        self._cover: Cover | None = None
        self.stations: DemoStations | None = None  # shown in place of the tray
        self._shown_at = 0.0
        self._again = 0  # how many dice to keep throwing
        self._began = time.monotonic()
        self._closed = threading.Event()

    def throw(
        self, count: int | Sequence[str], mishap: str | None = None, keep: Sequence[int] = ()
    ) -> None:
        """Clear the tray and throw dice, unless the last ones are still rolling.

        `count` is a number of pipped dice, or the kind of each die. `mishap` is one of MISHAPS.
        Dice that show the values in `keep` are left lying.
        """
        kinds = ["d6"] * count if isinstance(count, int) else count
        now = time.monotonic() - self._began
        kept = showing(keep, self._rolls)
        rolls = plan(kinds, mishap, now + PAUSE, self._random, kept)
        ends = [roll.starts + roll.lasts for roll in self._rolls]
        if now < max([0, *ends, *(self._cover.times if self._cover else ())]):
            return
        cover = None
        if mishap and mishap in COVERS:
            rolls, cover = covered(rolls, mishap, now + PAUSE)
        self._rolls, self._cover = kept + rolls, cover

    def keep_throwing(self, count: int) -> None:
        """Throw every few seconds, for when there is no page to press Throw on."""
        self._again = min(count, MOST_DICE)

    def lay_stations(self) -> DemoStations:
        self.stations = self.stations or DemoStations(self._random, self._shown_at)
        return self.stations

    def picture(self, at: float) -> Image:
        """The tray, so many seconds after the demo began."""
        self._shown_at = at
        if stations := self.stations:
            return stations.picture(at)
        picture = self._tray.copy()
        for roll in self._rolls:
            if at >= roll.starts:
                pose = min(int((at - roll.starts) / roll.lasts * POSES), POSES - 1)
                left = 1 - pose / (POSES - 1)
                x = SPRITE / 2 + (roll.distance - SPRITE / 2) * (1 - left**1.7)
                y = roll.lane - 45 * left * abs(math.sin(7 * left))
                paste(picture, _poses(roll.tumble)[:, pose * SPRITE : (pose + 1) * SPRITE], x, y)
        if self._cover:
            self._cover.draw(picture, at)
        return picture

    def frames(self) -> Iterator[Frame]:
        due = 0.5
        while True:
            step = 1 / (STATIONS_RATE if self.stations else RATE)
            if self._closed.wait(step - time.monotonic() % step):
                return
            at = time.monotonic() - self._began
            if self._again and at >= due:
                self.throw(self._again)
                due = at + THROW_EVERY
            yield Frame(self.picture(at), at)

    def close(self) -> None:
        self._closed.set()


@lru_cache(maxsize=MOST_DICE)
def _poses(tumble: Path) -> Image:
    """One tumble's poses, side by side. All of them at once would take 130 MB."""
    return load(tumble.name)
