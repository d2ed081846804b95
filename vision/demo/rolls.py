"""Plans a throw in the demo tray: which pictures roll where, and when."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vision.demo.sprites import ART

LANES = (150, 234, 318, 402, 486, 570)  # dice roll along these, so that none collide
STOPS = (770, 580, 390, 200)  # for dice that share a lane, the furthest first
MOST_DICE = len(LANES) * len(STOPS)
TUMBLES = 3  # for each face of the pipped die
MISHAPS = ("cocked", "stacked", "fallen", "placed", "cup")
AGAINST_THE_WALL, OFF_THE_TABLE = 852, 1500


@dataclass(frozen=True)
class Roll:
    tumble: Path
    lane: float
    distance: float
    starts: float
    lasts: float

    @property
    def pips(self) -> int | None:
        """What it ends on, if it is a pipped die that lies flat."""
        name, _, number = self.tumble.stem.partition("-")
        return int(number) // TUMBLES + 1 if name == "tumble" else None


def showing(values: Sequence[int], rolls: Sequence[Roll]) -> list[Roll]:
    """A die in the tray for each of these values, as far as there is one."""
    lying = [roll for roll in rolls if roll.distance != OFF_THE_TABLE]
    wanted = Counter(values).items()
    return [roll for pips, n in wanted for roll in [r for r in lying if r.pips == pips][:n]]


def plan(
    kinds: Sequence[str],
    mishap: str | None,
    at: float,
    luck: random.Random,
    kept: Sequence[Roll] = (),
) -> list[Roll]:
    """The new dice, which stay out of the lanes of those that are `kept`."""
    free = [lane for lane in LANES if all(abs(roll.lane - lane) > 10 for roll in kept)]
    if not 1 <= len(kinds) <= (most := len(free) if kept else MOST_DICE):
        raise ValueError(f"The demo throws 1 to {most} dice, not {len(kinds)}.")
    if mishap not in (None, *MISHAPS):
        raise ValueError(f"The demo's mishaps are {', '.join(MISHAPS)}.")
    lanes, rolls = luck.sample(free, min(len(kinds), len(LANES))), []
    for number, kind in enumerate(kinds):
        wave, place = divmod(number, len(LANES))
        shared = len(kinds) > place + len(LANES)
        nearest, furthest = (STOPS[wave] - 45, STOPS[wave] + 45) if shared else (330, 800)
        tumbles = sorted(ART.glob("tumble-*.webp" if kind == "d6" else f"{kind}-*.webp"))
        roll = Roll(
            tumble=luck.choice(tumbles),
            lane=lanes[place] + luck.uniform(-5, 5),
            distance=luck.uniform(nearest, furthest),
            starts=at + 0.2 * wave + luck.uniform(0, 0.12),
            lasts=luck.uniform(0.8, 1.15),
        )
        rolls.append(roll)
    return _with_mishap(rolls, mishap) if mishap else rolls


def _with_mishap(rolls: list[Roll], mishap: str) -> list[Roll]:
    first = rolls[0]
    if mishap == "fallen":
        return [replace(first, distance=OFF_THE_TABLE, lasts=1.8), *rolls[1:]]
    if mishap in ("placed", "cup"):
        return rolls
    if mishap == "cocked":
        return [replace(first, tumble=ART / "cocked.webp", distance=AGAINST_THE_WALL), *rolls[1:]]
    top = replace(first, tumble=ART / "stack-top.webp", starts=first.starts + 0.25)
    return [replace(first, tumble=ART / "stack-bottom.webp"), top, *rolls[2:]]
