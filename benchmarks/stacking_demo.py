"""The demo's game of DICE, with pauses, restarts and undone falls, against what its players did.

Run as `python -m benchmarks.stacking_demo`. It runs on the demo's own clock, as fast as it can.
"""

import random
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2

from pi_app.app import open_table
from pi_app.calibration import Calibrator
from pi_app.stacking import Umpire
from pi_app.stacking.demo_players import DemoPlayers
from pi_app.table import News, Table
from rules.dice import DiceGame
from vision.demo import DemoTray
from vision.demo.stations import DemoStations
from vision.events import Frame
from vision.reader import Reader

NAMES = ("Ann", "Bob", "Cy", "Dee", "Eve", "Flo")
RATE = 8  # frames a second
PAUSE_EVERY, NEW_GAME_EVERY, RESTART_EVERY = 70, 300, 150  # seconds, on average
FORGIVEN = 0.25  # the share of falls that are undone, so that the tower is rebuilt


class Witness:
    """Knows what stands on the demo's table and what its hands did, which the umpire does not."""

    def __init__(self, tally: Counter[str]) -> None:
        self._tally = tally
        self._poses: dict[int, str] = {}  # each seat's latest palm or fingers

    def watch(self, stations: DemoStations) -> None:
        for reach in stations.reaches:
            if reach.starts <= stations.at:
                self._poses[reach.seat] = reach.pose

    def check(self, was: News, now: News, stations: DemoStations) -> None:
        """Whatever the camera has just called."""
        before, game = was.game, now.game
        assert isinstance(before, DiceGame) and isinstance(game, DiceGame)
        kinds = {event.kind for event in game.events} if game.moves != before.moves else set()
        seat, built = before.turn + 1, self._built(stations, before.turn)
        if "order" in kinds:
            shown = [self._poses.get(player + 1) for player in game.order[:5]]
            self._mark("order", shown == list("12345"[: len(shown)]), now)
        elif kinds & {"placed", "matched"}:
            piece = before.wanted or game.build_of(before.turn)[-1]
            self._mark("placement", built[len(before.build_of(before.turn)) :] == [piece], now)
        elif kinds & {"out", "pass"}:
            out = [event.player for event in game.events if event.kind in ("out", "pass")]
            player = before.turn if out[0] is None else out[0]
            has_fallen = any(piece.fall for piece in stations.builds.get(player + 1, ()))
            is_palm = player == before.turn and self._poses.get(seat) == "palm"
            self._mark("fall or palm", has_fallen if "fell" in game.say else is_palm, now)
        elif kinds:
            self._mark("moved anchor or bump", False, now)  # the demo has neither
        elif not (hint := now.state["hint"]) or hint == was.state["hint"]:
            return
        elif "put back" in hint["text"]:
            player = game.find(hint["player"])
            standing = [
                piece for piece in stations.builds.get(player + 1, [])[1:] if not piece.fall
            ]
            self._mark("rebuilding", len(standing) < len(game.build_of(player)), now)
        else:
            extra = built[len(before.build_of(before.turn)) :]
            self._mark("wrong die", bool(extra) and extra != [before.wanted], now)

    def _built(self, stations: DemoStations, player: int) -> list[tuple[str, str]]:
        return [(piece.kind, piece.place) for piece in stations.builds.get(player + 1, [])[1:]]

    def _mark(self, what: str, is_true: bool, news: News) -> None:
        self._tally[what if is_true else "false call"] += 1
        if not is_true:
            click.echo(f"false call: {news.state['notice'] or news.state['say']}")


def run(table: Table, reader: Reader, luck: random.Random, seconds: float) -> Counter[str]:
    """From one start of the server to the next."""
    demo, tally, resume_at = DemoTray(luck.getrandbits(32)), Counter[str](), 0.0
    players, umpire = DemoPlayers(table, demo), Umpire(table, reader)
    calibrator, witness = Calibrator(None, table), Witness(tally)
    for number in range(1, round(seconds * RATE)):
        at = number / RATE
        if (
            table.game.name != "dice"
            or table.game.over
            or luck.random() < 1 / RATE / NEW_GAME_EVERY
        ):
            table.start("dice", NAMES[: luck.randint(2, 6)])
            tally["game"] += 1
        elif table.state["paused"] and at > resume_at:
            table.move("resume")
        elif not table.state["paused"] and luck.random() < 1 / RATE / PAUSE_EVERY:
            table.move("pause")
            tally["pause"], resume_at = tally["pause"] + 1, at + luck.uniform(1, 6)
        frame, was = Frame(demo.picture(at), at), table.latest
        calibrator.see(frame)
        umpire.see(frame, calibrator.current)
        if demo.stations:
            witness.watch(demo.stations)
            witness.check(was, table.latest, demo.stations)
        has_fallen = table.game.moves > was.game.moves and "fell" in table.game.say
        if has_fallen and luck.random() < FORGIVEN:
            table.move("undo")
            tally["undone fall"] += 1
        if question := table.state["question"]:
            click.echo(f"question: {question['text']}")
            tally["question"] += 1
            table.move("accept", question=question["id"])
        players.act()
    return tally


@click.command()
@click.option("--minutes", default=30.0, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(minutes: float, seed: int) -> None:
    """Each question gets its highlighted answer."""
    cv2.setNumThreads(1)
    reader, luck, tally, left = Reader(), random.Random(seed), Counter[str](), minutes * 60
    with TemporaryDirectory() as folder:
        while left > 0:
            seconds = min(left, luck.uniform(0.3, 1.7) * RESTART_EVERY)
            with closing(open_table(Path(folder))) as table:
                tally += run(table, reader, luck, seconds) + Counter(["start"])
            left -= seconds
    for what in sorted({*tally, "false call", "question"}):
        click.echo(f"{what}: {tally[what]}")


if __name__ == "__main__":
    main()
