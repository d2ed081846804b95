"""How well a new die's kind is told, and from what probability it is worth calling unasked.

Run as `python -m benchmarks.stacking_kinds`. Everything here is rendered, not filmed.
"""

from collections.abc import Iterator

import click
import cv2
import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from training.simulation.gaming_table import GamingTable, seat_players
from training.simulation.stackers import Stacker
from vision.geometry import Array
from vision.reader import Reader
from vision.reader.outputs import KINDS
from vision.stacking.build import SAY, TOP, Standing
from vision.stacking.camera import StationCamera
from vision.stacking.own_dice import OwnDice

BUILDS, LAPS = 4, 4  # for each player


def placements(reader: Reader, seed: int) -> Iterator[tuple[int, Array, Array]]:
    """One player's dice: each one's kind, the votes on it, and the odds from their earlier dice."""
    rng, own = np.random.default_rng(seed), OwnDice()
    scene = GamingTable(rng, seat_players(rng, 4))
    stacker = Stacker(scene, scene.stations[int(rng.integers(4))])
    camera = StationCamera(scene.pose, stacker.station)
    for _ in range(BUILDS):
        list(stacker.set_anchor(keep=False))
        for lap in range(LAPS + 1):
            kind, place = rng.choice(KINDS), rng.choice(stacker.free_places)
            if lap:
                list(stacker.place(kind, place))
            frame = scene.film()
            if not (sight := camera.look(frame, afresh=not lap).build):
                break
            if lap:
                die = Standing(place, is_agreed=True)
                camera.glimpse(frame, sight, die)
                if place == TOP or die.glimpses[0].in_view > 0.3:  # or it is asked about anyway
                    votes = die.kind_votes(reader.kinds(frame.image, die.framings))
                    yield KINDS.index(kind), votes, np.log(own.odds(die))
                own.learn([die], [(kind, place)])
            camera.keep(frame, sight)


@click.command()
@click.option("--players", default=80, show_default=True)
@click.option("--seed", default=500, show_default=True)
def main(players: int, seed: int) -> None:
    """Each die is judged as a leader's, of which no kind is expected."""
    cv2.setNumThreads(1)
    reader = Reader()
    cases = [case for each in range(seed, seed + players) for case in placements(reader, each)]
    kinds, votes, remembered = map(np.array, zip(*cases, strict=True))

    def surprise(say: Array) -> float:
        return float(-log_softmax(say @ votes + remembered, 1)[range(len(kinds)), kinds].mean())

    click.echo(f"{len(kinds)} dice. The best SAY is {minimize(surprise, SAY).x.round(2)}.")
    for name, logits in (
        ("The reader alone", votes[:, 1]),
        ("With the close-up", SAY @ votes),
        ("And the player's earlier dice", SAY @ votes + remembered),
    ):
        chances, is_wrong = np.exp(log_softmax(logits, 1)).max(1), logits.argmax(1) != kinds
        click.echo(f"{name}: {1 - is_wrong.mean():.1%} right")
        for least in (0.8, 0.9, 0.95):
            asked, wrong = (chances <= least).mean(), (is_wrong & (chances > least)).mean()
            click.echo(f"  called from {least:.0%}: {asked:.1%} asked, {wrong:.1%} wrong")


if __name__ == "__main__":
    main()
