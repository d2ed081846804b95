"""Simulated games of Yatzy and Farkle, through the real reader, watcher and table.

Each game has a tray, dice and a camera of its own, and its players keep dice in one way. Choosing a
box and banking are not counted as taps. Everything here is rendered, not filmed.

Run from the project's root: python -m benchmarks.keeping
"""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import click
import cv2
import numpy as np

from pi_app.app import open_table
from pi_app.table import Table
from rules.farkle import Farkle
from rules.game import Game
from rules.moves import THROW, Move
from rules.yatzy import Yatzy
from training.render.bodies import Body
from training.simulation.player import Film, Player, value
from training.simulation.studio import Studio
from training.simulation.trials import ANSWER_WITHIN, UNSEEN
from vision.reader import Reader
from vision.watcher import Watcher

WAYS = {
    "yatzy": ("left lying", "slid aside", "lifted out", "left lying", "slid aside", "scooped up"),
    "farkle": ("left lying", "slid aside", "lifted out"),
}


class SimulatedGame:
    def __init__(self, table: Table, reader: Reader, seed: int, way: str) -> None:
        self.table, self.watcher, self.way = table, Watcher(reader), way
        self.player = Player(Studio(np.random.default_rng([UNSEEN, seed])))
        self.out: list[int] = []  # the values of the kept dice that are not in the tray
        self.watch(self.player.wait(0.4))

    def watch(self, *films: Film) -> None:
        for frame in (frame for film in films for frame in film):
            self.watcher.expected = self.table.expected
            for event in self.watcher.see(frame):
                self.table.see(event)

    def turn(self) -> Iterator[tuple[str, str]]:
        """Gives what came of each throw, with a note."""
        table, player = self.table, self.player
        self.watch(player.collect(), player.wait(0.3))
        self.out, count, thrower = [], max(table.game.dice_wanted), table.game.turn
        while True:
            yield self.throw(count)
            game = table.game
            kept = self.choose(game) if game.turn == thrower and game.mid_turn else None
            if kept is None:
                break
            count = self.keep(kept)
        if game.mid_turn and game.press_move:
            table.move(game.press_move)

    def choose(self, game: Game) -> list[int] | None:
        """The values to keep of all the dice of this turn, or None to stop."""
        if isinstance(game, Farkle):
            kept = [] if game.hot else [*game.set_aside, *game.kept]
            return None if game.may_bank and len(kept) > 3 else kept
        assert isinstance(game, Yatzy)
        many = Counter(game.lying)
        kept = [face for face in game.lying if many[face] > 1] or sorted(game.lying)[1:]
        return kept if game.dice_wanted and len(kept) < 5 else None

    def keep(self, values: list[int]) -> int:
        """Pick up the other dice. Returns how many are to be thrown."""
        player, wanted = self.player, Counter(values)
        self.out = list((Counter(self.out) & wanted).elements())
        wanted -= Counter(self.out)
        kept: list[Body] = []
        others: list[Body] = []
        for die in player.dice:
            (kept if wanted[value(die)] > 0 else others).append(die)
            wanted[value(die)] -= 1
        if self.way == "slid aside":
            self.watch(*(player.slide(die, within=4) for die in kept[:3]))
        elif self.way == "lifted out":
            self.watch(player.collect(kept), player.wait(0.2))
        self.watch(player.collect(None if self.way == "scooped up" else others), player.wait(0.3))
        self.out += [value(die) for die in kept if self.way in ("lifted out", "scooped up")]
        return max(self.table.game.dice_wanted) - len(values)

    def throw(self, count: int) -> tuple[str, str]:
        table, player, before = self.table, self.player, self.table.game
        kept = [*self.out, *map(value, player.dice)] if isinstance(before, Yatzy) else []
        offer = table.state["offer"]  # of dice that were slid aside, which players would ignore

        def is_quiet() -> bool:
            state = table.state
            is_offered = state["offer"] not in (None, offer)
            return state["moves"] == before.moves and not (state["question"] or is_offered)

        self.watch(player.throw(count))
        while is_quiet() and player.studio.at < player.rest_at + ANSWER_WITHIN:
            self.watch(player.wait(0.1))
        truth, state = Move(THROW, tuple(sorted([*kept, *player.thrown]))), table.state
        made = [sorted(move["dice"]) for move in table.moves(table.game.moves - before.moves)]
        if made == [list(truth.dice)] and not state["question"]:
            return "right", ""
        note = f"{truth}: {state['question']['text'] if state['question'] else made}"
        outcome = "wrong" if any(made) else "silent" if is_quiet() else "asked"
        while table.game.moves > before.moves or table.state["question"]:
            table.move("undo")
        table.move(str(truth))
        return outcome, note


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(WAYS)))
@click.option("--games", default=30, show_default=True, help="Of each name.")
@click.option("--turns", type=int, help="End each game after so many turns.")
@click.option("--seed", default=9102, show_default=True, help="The first game's.")
def main(names: tuple[str, ...], games: int, turns: int | None, seed: int) -> None:
    cv2.setNumThreads(1)
    reader = Reader()
    for name in names or WAYS:
        tally: dict[str, Counter[str]] = defaultdict(Counter)
        for number in range(seed, seed + games):
            way = WAYS[name][number % len(WAYS[name])]
            with (
                tempfile.TemporaryDirectory() as folder,
                closing(open_table(Path(folder))) as table,
            ):
                table.start(name, ["Ann", "Bob"])
                game, played = SimulatedGame(table, reader, number, way), 0
                while not table.game.over and played != turns:
                    played += 1
                    for outcome, note in game.turn():
                        tally[way][outcome] += 1
                        if note:
                            click.echo(f"  {number}, {way}: {outcome}: {note}")
        for way, outcomes in tally.items():
            told = ", ".join(f"{n} {outcome}" for outcome, n in outcomes.most_common())
            click.echo(f"{name}, {way}: {outcomes.total()} throws: {told}")


if __name__ == "__main__":
    main()
