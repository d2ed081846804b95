"""Plays a game of DICE in front of the camera, and marks the table against what really happened.

The players keep the true game among themselves. They answer the table's questions truthfully, and
put it right by undo and typed moves when it has gone wrong, so one mistake is counted once.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from pi_app.stacking import Umpire
from pi_app.table import Table
from rules.dice import DiceGame, Misplaced
from rules.moves import Refused, parse
from training.render.bodies import yaw
from training.simulation.gaming_table import RATE, GamingTable
from training.simulation.stackers import (
    FLAT,
    PINCH,
    Action,
    Stacker,
    together,
    unsteady_light,
    wait,
)
from vision.events import Frame
from vision.geometry import Calibration
from vision.reader.outputs import KINDS
from vision.stacking.changes import Change

PATIENCE = 3.0  # seconds that players wait for the lights


def _position(game: object) -> object:
    assert isinstance(game, DiceGame)
    return game.build, game.order, game.turn, dict(game.builds), game.out, game.scores


class Trial:
    def __init__(
        self,
        scene: GamingTable,
        table: Table,
        umpire: Umpire,
        calibrate: Callable[[Frame], Calibration | None],
        size: float = 1,
    ) -> None:
        """The table's game must have begun. `size` is that of the dice."""
        assert isinstance(table.game, DiceGame)
        self.scene, self.table, self.rng = scene, table, scene.rng
        self.umpire, self._calibrate = umpire, calibrate
        self.stackers = [Stacker(scene, station, size) for station in scene.stations]
        self.tally: Counter[tuple[str, str]] = Counter()  # what happened, and what came of it
        self.notes: list[str] = []
        self.changes: list[Change] = []
        self._truths: list[tuple[str, DiceGame]] = [("", table.game)]
        self._asides: list[Action] = []  # what goes on beside the game
        self._falls: dict[int, float] = {}  # seats whose towers are coming down, and since when
        self._put_right = self._is_ordered = False
        self._heard = table.latest
        self.before_frame: Callable[[], object] = lambda: None

    @property
    def truth(self) -> DiceGame:
        return self._truths[-1][1]

    def run(self, action: Action) -> None:
        for _ in action:
            self._asides = [aside for aside in self._asides if next(aside, True) is None]
            self.before_frame()
            frame = self.scene.film()
            self.changes += self.umpire.see(frame, self._calibrate(frame))
            self._hear()

    def lay_table(self) -> Action:
        """Wait for the cards to be found."""
        for _ in range(30 * RATE):
            yield
            if self.umpire.advice is None:
                return
        raise TimeoutError(self.umpire.advice)

    def play(self) -> None:
        self.run(self.lay_table())
        self._asides.append(unsteady_light(self.scene, self.stackers))
        while not self.truth.over:
            build = self.truth.build
            self.run(self.call_to_play())
            while self.truth.build == build:
                self.run(self._anything())

    # Marking.

    def _hear(self) -> None:
        news, truth, was = self.table.latest, self.truth, self._heard
        game, self._heard = news.game, news
        assert isinstance(game, DiceGame)
        if news.state["hint"] and news.state["hint"] != was.state["hint"]:
            self._put_right = True
        if game is not was.game:
            self._is_ordered |= any(event.kind == "order" for event in game.events)

        def letters(game: DiceGame, player: int) -> int:
            return game.scores[player] + (player in game.out)

        # Only a new letter can be wrong: a bump takes one back a second before the table knows.
        assert isinstance(was.game, DiceGame)
        if any(letters(game, p) > max(letters(truth, p), letters(was.game, p)) for p in game.seats):
            self._mark("letter", "wrong", game.say)

    def _mark(self, what: str, outcome: str, note: str = "") -> None:
        self.tally[what, outcome] += 1
        if outcome != "unaided":
            self.notes.append(f"{self.scene.at:.2f} s: {what} {outcome}: {note}")

    def _happens(self, move: str) -> None:
        self._put_right = self._is_ordered = False
        with suppress(Misplaced):
            self._truths.append((move, self.truth.play(parse(move))))

    def _await(self, what: str, move: str, needs_light: bool = False) -> Action:
        """Wait for the table to agree with the truth, and make it if it does not."""
        outcome, note, first = "unaided", move, self.table.game
        before = self._truths[-2][1] if what == "first placement" else first
        for _ in range(round(PATIENCE * RATE) + 4 * RATE * move.startswith(("fell", "bump"))):
            agrees = _position(self.table.game) == _position(self.truth)
            is_done = agrees and (self._put_right or not needs_light)
            is_done &= self._is_ordered or what != "order"
            if asked := self.table.state["question"]:
                if is_done:
                    self._dismiss()
                else:
                    outcome, note = "asked", f"{move}: {asked['text']}"
                    with suppress(Refused):  # it asked about something else, which _repair mends
                        self.table.move(move, question=asked["id"])
                    self._dismiss(needless=False)
                    if needs_light:
                        break
            elif is_done:
                break
            elif not agrees and _position(self.table.game) not in map(_position, (first, before)):
                outcome = "misjudged"
                break
            yield
        else:
            outcome = "misjudged" if self._put_right else "missed"
            if what == "order" and self.table.state["claims"]:
                outcome = "asked"  # by the lights
        if outcome in ("misjudged", "missed"):
            note += f": {self.table.state['notice'] or self.table.state['say']}"
        self._mark(what, outcome, f"seat {self._seat + 1}: {note}")
        self._repair()
        self._put_right = False

    def _dismiss(self, needless: bool = True) -> None:
        while asked := self.table.state["question"]:
            if needless:
                self._mark("question", "needless", str(asked["text"]))
            self.table.move("discard")

    def _repair(self) -> None:
        recent = self._truths[-3:]
        positions = [_position(game) for _, game in recent]
        while _position(self.table.game) not in positions:
            self.table.move("undo")
        if _position(self.table.game) != positions[-1]:
            last = max(n for n, each in enumerate(positions) if each == _position(self.table.game))
            for move, _ in recent[last + 1 :]:
                self.table.move(move)

    def _check_quiet(self) -> None:
        """Since the last move, nothing should have been called or asked."""
        self._dismiss()
        if self._put_right:
            self._put_right = False
            self._mark("accusation", "false", str(self.table.state["hint"]))
        if _position(self.table.game) != _position(self.truth):
            self._mark("move", "imagined", self.table.state["say"])
            self._repair()

    # What the players do.

    def call_to_play(self, order: Sequence[int] = (), by_fingers: bool | None = None) -> Action:
        rng, truth = self.rng, self.truth
        order = list(order or rng.permutation(truth.order).tolist())
        if truth.build > 1:
            order.sort(key=lambda player: player != truth.leader)
        by_fingers = rng.random() < 0.85 if by_fingers is None else by_fingers
        leaving = [s for p, s in enumerate(self.stackers) if s.built and p not in order]
        yield from together(wait(0.4), *(stacker.clear() for stacker in leaving))
        self._seat, move = order[0], "order " + ", ".join(truth.names[p] for p in order)
        self._happens(move)
        if by_fingers:
            yield from self._show_fingers(order)
        else:
            setting = [self.stackers[p].set_anchor(rng.random() < 0.3) for p in order]
            yield from _one_by_one(setting, 0.75)
            yield from wait(rng.uniform(0.5, 3))
            # With no fingers, the order is called as the first die is placed.
            first = f"place {(kind := rng.choice(KINDS[1:]))} top"
            yield from self.stackers[order[0]].place(kind, "top", 0, lambda: self._happens(first))
            yield from self._await("first placement", first)
            return
        yield from wait(1)
        yield from self._await("order", move)

    def _show_fingers(self, order: list[int]) -> Action:
        """The fingers come with the anchors, or after them. The sixth player shows none."""
        rng, step, is_at_once = self.rng, 0.3, self.rng.random() < 0.5
        players, hands = rng.permutation(order).tolist(), []
        if not is_at_once:
            setting = [self.stackers[p].set_anchor(rng.random() < 0.3) for p in players]
            yield from _one_by_one(setting, step)
            yield from wait(rng.choice([0, rng.uniform(1, 4)]))
        for number, player in enumerate(players):
            stacker, fingers = self.stackers[player], (order.index(player) + 1) % 6
            seconds = rng.uniform(1.6, 2) + step * (len(players) - number - 1)
            if is_at_once:
                hands.append(stacker.set_anchor(False, fingers, seconds if fingers else 0))
            else:
                hands.append(stacker.rest_fingers(fingers, seconds) if fingers else wait(0))
        yield from _one_by_one(hands, step)

    def _anything(self) -> Action:
        rng, truth, luck = self.rng, self.truth, self.rng.random()
        self._check_quiet()
        building = [player for player in truth.order if player not in truth.out]
        towers = [player for player in building if len(self.stackers[player].tower) > 1]
        stacker, wanted = self.stackers[truth.turn], truth.wanted
        strain = 1.8 * (truth.lap - 1) / len(truth.order)  # builds last about three laps
        if rng.random() < 0.15:
            yield from self._aside(building)
        if luck < 0.1 * strain and towers:
            yield from self.fall([rng.choice(towers)])
        elif luck < 0.13 * strain and len(towers) > 1:
            yield from self.fall(rng.permutation(towers)[: rng.integers(2, 5)].tolist())
        elif luck < 0.15 * strain and not truth.out:
            yield from self.palm()
        elif rng.random() < 0.02 and not truth.calling:
            yield from self.move_anchor(rng.choice(building))
        elif rng.random() < 0.03 and (sided := [p for p in building if self.stackers[p].sides]):
            yield from self.knock_side(rng.choice(sided))
        elif rng.random() < 0.015 and towers:
            yield from self.rebuild(rng.choice(towers))
        elif wanted is None and not stacker.free_places:
            yield from self.palm()
        else:
            kind, place = wanted or (rng.choice(KINDS), rng.choice(stacker.free_places))
            if wanted and rng.random() < 0.08:
                yield from self._misplace(kind, place)
            if place == "top" and len(stacker.tower) > 1 and rng.random() < 0.45 * strain:
                yield from self.topple_in_placing(kind)
            else:
                yield from self.place(kind, place)

    def _aside(self, building: list[int]) -> Action:
        one, luck = self.stackers[self.rng.integers(len(self.stackers))], self.rng.random()
        others = [stacker for stacker in self.stackers if stacker is not one]
        other = min(others, key=lambda other: np.linalg.norm(other.spot - one.spot))
        if luck < 0.4 and np.linalg.norm(other.spot - one.spot) < 22:
            yield from one.reach_over(other)
        elif luck < 0.55 and not self.truth.calling:  # second thoughts
            yield from self.stackers[self.truth.turn].hover(self.rng.uniform(0.5, 2), PINCH)
        else:
            self._asides.append(one.rest_hand())
        yield from wait(0.5)
        self._check_quiet()

    def place(self, kind: str, place: str, along: float = 0) -> Action:
        self._seat, before = self.truth.turn, self.truth
        move = f"place {kind} {place}" + " touching" * bool(along)
        yield from self.stackers[self._seat].place(kind, place, along, lambda: self._happens(move))
        is_wrong = self.truth is before
        yield from self._await("wrong placement" if is_wrong else "placement", move, is_wrong)

    def _misplace(self, kind: str, place: str) -> Action:
        rng, stacker, along = self.rng, self.stackers[self.truth.turn], 0.0
        elsewhere, luck = (
            [each for each in stacker.free_places if each != place],
            rng.random(),
        )
        if luck < 0.2 and place != "top" and self.truth.lap > 1:
            along = rng.choice([-1, 1]) * rng.uniform(0.6, 0.75)
        elif luck < 0.55 and elsewhere:
            place = rng.choice(sorted(set(elsewhere)))
        else:
            kind = rng.choice([other for other in KINDS if other != kind])
        yield from self.place(kind, place, along)
        yield from stacker.take_back(place)
        yield from wait(rng.uniform(0.4, 0.8))
        self._put_right = False
        self._check_quiet()

    def palm(self) -> Action:
        self._seat, move = self.truth.turn, self.truth.no_die_move
        self._happens(move)
        yield from self.stackers[self._seat].hover(self.rng.uniform(3.3, 4), FLAT)
        yield from self._await("palm", move)

    def move_anchor(self, player: int) -> Action:
        self._seat, move = player, f"moved {self.truth.names[player]}"
        by = yaw(self.rng.uniform(0, 7))[0, :2] * self.rng.uniform(0.55, 1.1)
        self._put_right = False
        yield from self.stackers[player].push(by)
        yield from self._await("moved anchor", move, needs_light=True)
        yield from self.stackers[player].push(self.rng.normal(0, 0.06, 2) - by)
        yield from wait(0.5)

    def knock_side(self, player: int) -> Action:
        stacker = self.stackers[player]
        yield from stacker.knock(self.rng.choice(list(stacker.sides)))
        yield from wait(0.8)
        is_noticed = self._put_right and not self.table.state["hint"]
        self._mark("knocked side die", "unaided" if is_noticed else "missed", f"seat {player + 1}")
        self._put_right = False

    def fall(self, players: list[int]) -> Action:
        """Towers come down with no hand near: one by itself, or several in a bump."""
        self._seat, is_bump = players[0], len(players) > 1
        move = "bump" if is_bump else f"fell {self.truth.names[players[0]]}"
        self._happens(move)
        for number, player in enumerate(players):
            self._asides.append(self._topple(player, self.rng.uniform(0, 0.7) * bool(number)))
        for jolt in ((5, 3), (-3, -2), (0, 0)) if is_bump else ():
            self.scene.jolt = jolt
            yield
        yield from self._await_fall(move)

    def rebuild(self, player: int) -> Action:
        """A tower falls, the players let it go with an undo, and its dice are put back."""
        stacker, pieces = self.stackers[player], self.truth.build_of(player)
        yield from self.fall([player])
        self._truths.pop()
        while _position(self.table.game) != _position(self.truth):
            self.table.move("undo")
        yield from stacker.gather()
        for piece in [piece for piece in pieces if piece.place == "top"][len(stacker.tower) - 1 :]:
            yield from wait(self.rng.uniform(0.5, 1.5))
            yield from stacker.place(piece.kind, "top")
        yield from wait(2)
        is_quiet = not self.table.state["question"] and not self.table.state["hint"]
        is_quiet &= _position(self.table.game) == _position(self.truth)
        self._mark("rebuilding", "unaided" if is_quiet else "misjudged", f"seat {player + 1}")
        self._dismiss(needless=False)
        self._repair()
        self._put_right = False

    def topple_in_placing(self, kind: str) -> Action:
        """The tower goes as the fingers let go, or within a second of that."""
        rng, player = self.rng, self.truth.turn
        self._seat, move = player, f"fell {self.truth.names[player]}"

        def let_go() -> None:
            self._happens(move)
            self._asides.append(self._topple(player, rng.uniform(0, 1) * (rng.random() < 0.5)))

        yield from self.stackers[player].place(kind, "top", leaving=let_go)
        yield from self._await_fall(move)

    def _topple(self, player: int, delay: float) -> Action:
        yield from wait(delay)
        stacker = self.stackers[player]
        self._falls[player + 1] = self.scene.at
        yield from stacker.topple(int(self.rng.integers(1, len(stacker.tower))))

    def _await_fall(self, move: str) -> Action:
        yield from self._await("bump" if move == "bump" else "fall call", move)
        yield from wait(1)
        for seat, began in self._falls.items():
            since = [c for c in self.changes if c.seat == seat and c.at > began]
            seen = next((c for c in since if c.kind in ("falling", "dropped")), None)
            outcome = "missed"
            if seen:
                is_plain = seen.kind == "falling"
                outcome = "late" if seen.at - began > 1 else "unaided" if is_plain else "asked"
            self._mark("fall", outcome, f"seat {seat} at {began:.2f} s")
        self._falls.clear()
        self.changes.clear()


def _one_by_one(actions: list[Action], step: float) -> Action:
    def after(seconds: float, action: Action) -> Action:
        yield from wait(seconds)
        yield from action

    return together(*(after(step * number, action) for number, action in enumerate(actions)))
