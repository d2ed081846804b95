"""Simulated games with a strip's own cues lighting the table, beside the same games without.

Run as `python -m benchmarks.strip_light`. Everything here is rendered, not filmed.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2
import numpy as np

from benchmarks import stacking
from pi_app.app import open_table
from pi_app.cues.announcer import ColourAnnouncer
from pi_app.cues.legend import TICK
from pi_app.cues.light_frames import LightFrame
from pi_app.strip.layout import SeatLayout
from pi_app.strip.pixels import Light, paint
from pi_app.table import Table
from training.simulation.gaming_table import MM, Overlay
from training.simulation.player import Player
from training.simulation.stacking_trial import Trial
from training.simulation.studio import Studio
from training.simulation.trials import ANSWER_WITHIN, UNSEEN
from vision.events import Frame
from vision.reader import Reader
from vision.watcher import Watcher

SEAT = 8  # pixels
LAYOUT = SeatLayout(tuple(range(SEAT, 7 * SEAT, SEAT)), 7 * SEAT)
GLOW = 0.9  # how much brighter the table is right beside a light that is fully on


class FilmedStrip(ColourAnnouncer):
    """Keeps the film's time in place of the clock's. It does not fade, which is the harder case."""

    def __init__(self, table: Table) -> None:
        super().__init__(lambda _: None)
        self.close()  # its thread is not wanted
        self._table, self._at, self._cued_at = table, 0.0, 0.0
        self._once: list[LightFrame] = []
        self._loop = [LightFrame()]
        table.listen(self.hear)

    def play(self, cue: list[LightFrame] | None, rest: list[LightFrame]) -> None:
        if cue is not None:
            self._once, self._cued_at = cue, self._at
        self._loop = rest

    def gains(self, at: float) -> Light:
        """What each light, from the status light on, adds to blue, green and red beside it."""
        self._table.catch_up()
        self._at, tick = at, int((at - self._cued_at) / TICK)
        over = tick - len(self._once)
        scene = self._once[tick] if over < 0 else self._loop[over % len(self._loop)]
        light = paint(scene, LAYOUT, LAYOUT.end).reshape(-1, SEAT, 3).mean(axis=1)
        return np.asarray(GLOW * light[:, ::-1])


def hazard(reader: Reader, seed: int, throws: int, lit: bool) -> Counter[str]:
    """Three players, round a tray that has the status light and a seat on each side."""
    player, tally = Player(Studio(np.random.default_rng([UNSEEN, seed]))), Counter[str]()
    down, across = np.indices((12, 16)) / np.array([11, 15])[:, None, None]
    reach = np.stack([1 - down, across, down, 1 - across], axis=-1) ** 2
    with TemporaryDirectory() as folder, closing(open_table(Path(folder))) as table:
        table.start("hazard", stacking.NAMES[:3])
        strip, watcher = FilmedStrip(table), Watcher(reader)
        watcher.expected = table.expected

        def watch(film: Iterable[Frame]) -> Iterator[tuple[str, list[int] | None]]:
            for frame in film:
                gain = (1 + lit * reach @ strip.gains(frame.at)[:4]).astype(np.float32)
                field = cv2.resize(gain, frame.image.shape[1::-1])
                image = np.asarray(cv2.multiply(frame.image, field, dtype=cv2.CV_8U), np.uint8)
                for event in watcher.see(Frame(image, frame.at)):
                    table.see(event)
                    if event.kind in ("throw", "void", "fallen", "offer"):
                        is_scored = event.kind == "throw" and event.reading.sure
                        yield event.kind, event.reading.values if is_scored else None

        calls = [*watch(player.wait(0.5))]
        for _ in range(throws):
            calls += watch(player.throw(2))
            while not calls and player.studio.at < player.rest_at + ANSWER_WITHIN:
                calls += watch(player.wait(0.1))
            calls += watch(player.wait(1.0))  # the cue falls on the dice, and then on the hand
            calls += watch(player.collect())
            calls += watch(player.wait(0.3))
            if any(values not in (None, player.thrown) for _, values in calls):
                tally["wrong"] += 1
            elif len(calls) != 1:
                tally["doubled" if calls else "silent"] += 1
            else:
                tally["right" if calls[0][1] else "not sure"] += 1
            calls = []
            if table.state["question"]:
                table.move("discard")
    return tally


def light_stations(trial: Trial) -> None:
    """Lays a seat's stretch of the strip along the player's edge of each card."""
    scene, strip = trial.scene, FilmedStrip(trial.table)

    @cache
    def patch(seat: int, *gain: float) -> Overlay:
        station = scene.stations[seat - 1]
        edge = np.array(station.anchor) - 60 * np.array(station.facing)
        return scene.patch(np.array([*edge, 0]) / MM, 160 / MM, 1 + np.array(gain))

    def shine() -> None:
        gains = strip.gains(scene.at).round(2)
        for seat in range(1, len(scene.stations) + 1):
            scene.overlays.pop(("strip", seat), None)  # to go back in last, over the hands
            if gains[seat].any():
                scene.overlays["strip", seat] = patch(seat, *gains[seat]), np.zeros(2)

    trial.before_frame = shine


@click.command()
@click.option("--trays", default=4, show_default=True, help="Games of Hazard, of ten throws each.")
@click.option("--games", default=2, show_default=True, help="Games of DICE.")
@click.option("--seed", default=19_000, show_default=True, help="The first game's seed.")
def main(trays: int, games: int, seed: int) -> None:
    """Play each game twice: with the strip dark, and with it lit."""
    cv2.setNumThreads(1)
    reader = Reader()
    for lit in (False, True):
        click.echo("With the strip's light:" if lit else "With the strip dark:")
        throws = sum((hazard(reader, seed + n, 10, lit) for n in range(trays)), Counter[str]())
        click.echo(f"  Hazard: {', '.join(f'{n} {outcome}' for outcome, n in throws.items())}")
        tally = Counter[tuple[str, str]]()
        for game in range(seed, seed + games):
            prepare = light_stations if lit else None
            tally += stacking.play(reader, game, prepare=prepare).tally
        if games:
            stacking.report(tally)


if __name__ == "__main__":
    main()
