"""Keeps the watcher of stations in step with one game, and passes on what it sees."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from pi_app.stacking import calls
from pi_app.stacking.order import CallToPlay, Phase
from pi_app.storage.sighting import Sighting
from pi_app.table import State, Table
from rules.dice import PLACES, DiceGame
from rules.moves import Refused
from rules.words import listed
from vision.events import Frame
from vision.geometry import Calibration
from vision.reader import Reader
from vision.reader.outputs import KINDS
from vision.reading import Die
from vision.stacking.build import CERTAIN, TOP, Standing
from vision.stacking.changes import Change
from vision.stacking.own_dice import OwnDice
from vision.stacking.station import StationWatcher
from vision.stacking.tracker import Expected
from vision.stacking.watcher import StackWatcher

MOST_ORDERS = 6  # offered in a question
KeepReplay = Callable[[Sighting, tuple[float, ...]], object]  # given a snapshot's area


class GameWatcher:
    """One stretch of watching one game, with the same players in the same seats."""

    def __init__(
        self,
        table: Table,
        reader: Reader,
        own_dice: defaultdict[str, OwnDice],
        keep_replay: KeepReplay,
        game: DiceGame,
        state: State,
    ) -> None:
        self._table, self._state = table, state
        self._own_dice, self._keep_replay = own_dice, keep_replay
        self._watcher = StackWatcher(reader, set(state["seats"].values()))
        self._stations: dict[int, StationWatcher] = {}  # by player
        self._at = self._hand_at = 0.0
        self._count: tuple[int, int] | None = None
        self._claims: dict[str, int | None] | None = None
        self._phase: Phase | None = None
        self._is_rebuilding = False
        self._asked: tuple[str, Standing, StationWatcher] | None = None  # a question about a die
        self._unheard: list[Change] = []
        self._begin(game)

    @property
    def advice(self) -> str | None:
        game, seats = self._game, self._state["seats"]
        if missing := [game.names[player] for player in game.order if player not in self._stations]:
            players = listed(f"{name} (seat {seats[name]})" for name in missing)
            return f"There is no station for {players}. Calibrate with every card in view."
        station = self._stations[game.turn]
        is_empty = station.phase == "resting" and station.build is None
        if not game.calling and is_empty and not self._is_held:
            return f"The camera cannot find {game.thrower}'s anchor. It belongs on the cross."
        return None

    @property
    def is_resting(self) -> bool:
        return self._watcher.is_resting

    def goes_on(self, state: State, frame: Frame) -> bool:
        is_same = all(state[key] == self._state[key] for key in ("game_id", "seats"))
        return is_same and frame.at >= self._at

    def rest(self) -> None:
        """Nothing is being watched, so the lights must not go on as if it were."""
        self._show(None, None, None)

    def dice(self) -> tuple[Die, ...]:
        return tuple(
            Die(KINDS[die.kinds.argmax()], None, die.box, float(die.kinds.max()))
            for station in self._stations.values()
            for die in (station.build.dice if station.build else ())
            if die.kinds is not None and die.box
        )

    def see(
        self, frame: Frame, calibration: Calibration, game: DiceGame, state: State
    ) -> list[Change]:
        self._at, self._state = frame.at, state
        self._watcher.follow(calibration)
        seats, stations = state["seats"], self._watcher.stations
        players = {seats[game.names[player]]: player for player in game.seats}
        self._stations = {players[seat]: station for seat, station in stations.items()}
        self._keep_in_step(game)
        changes = self._watcher.see(frame)
        if any(s.phase == "covered" and p in game.order for p, s in self._stations.items()):
            self._hand_at = frame.at
        for player, each in self._stations.items():
            if each.build and each.phase == "resting":
                self._own_dice[game.names[player]].learn(each.build.dice, game.build_of(player))
        # What the table drops, because the game changed meanwhile, is heard again next time.
        self._unheard = [
            change
            for change in (*self._unheard, *changes)
            if not self._hear(change, players[change.seat])
        ]
        self._close_question()
        if game.calling:
            self._count_fingers()
        if not self._is_held and self._call_order():
            self._call_placement()
        station = self._stations.get(game.turn)
        claims = {game.names[player]: at for player, at in self._call.claims(game).items()}
        count = (game.turn, station.visit.count) if station and station.visit.count else None
        self._show(count, claims or None, self._call.phase if game.calling else None)
        self._point_out_rebuilding()
        return changes

    @property
    def _is_held(self) -> bool:
        return bool(self._table.state["question"]) or self._watcher.is_falling

    def _begin(self, game: DiceGame) -> None:
        self._game, self._call = game, CallToPlay(game)
        self._turn_from = self._at
        self._unheard = []
        self._placed: dict[Standing, Change] = {}  # dice that wait for their player's turn

    def _keep_in_step(self, game: DiceGame) -> None:
        """Typed moves, answers and undo all come to this: the game is not as it was."""
        was, self._game = self._game, game
        if game.build != was.build:
            self._begin(game)
            for station in self._stations.values():
                station.start_over()
        if game.turn != was.turn or game.calling or self._is_held:
            self._turn_from = self._at
        for player, station in self._stations.items():
            places = tuple(piece.place for piece in game.build_of(player))
            # Until fingers have given an order, the first anchor's player may begin.
            is_turn = player == (game.turn if self._call.is_settled else self._call.first(game))
            free = [place for place in PLACES if place == TOP or place not in places]
            awaited = ([game.wanted.place] if game.wanted else free) if is_turn else []
            # In the call to play, a hand on an anchor claims a place.
            palm_from = self._turn_from if is_turn and not game.calling else None
            station.tracker.expected = Expected(places, tuple(awaited), not game.calling, palm_from)

    def _hear(self, change: Change, player: int) -> bool:
        game, die = self._game, change.die
        building = [each for each in game.order if each not in game.out]
        if change.kind in ("fell", "bump") and not game.calling:
            seats = change.seats or (change.seat,)
            fallen = [
                p for p, each in self._stations.items() if each.seat in seats and p in building
            ]
            return not fallen or self._send(calls.fall(game, fallen, change), fallen[0], change)
        if player not in building:
            return True
        if change.kind == "placed" and die:
            self._call.show(player, None, self._at)
            self._placed[die] = change
        elif change.kind in ("taken", "returned"):
            if (hint := self._state["hint"]) and hint["player"] == game.names[player]:
                self._table.hint(None)
        elif game.calling:
            if change.kind == "anchor":
                self._call.anchor(player, change.since)
            elif change.kind == "cleared":
                self._call.lift(player)
        elif change.kind == "knocked" and die:
            name, where = game.names[player], PLACES[die.place]
            self._table.hint(f"{name}'s die {where} was knocked away. Put it back.", player)
        elif change.kind in ("moved", "cleared"):
            return self._send(calls.moved(game, player), player, change)
        elif change.kind in ("palm", "dropped") and player == game.turn and not self._is_held:
            call = calls.palm if change.kind == "palm" else calls.dropped
            return self._send(call(game, change), player, change)
        return True

    def _point_out_rebuilding(self) -> None:
        """After a restart or an undone fall, dice that only restore a build count for nothing."""
        game, was_rebuilding, self._is_rebuilding = self._game, self._is_rebuilding, False
        for player in game.order:
            station = self._stations.get(player)
            if station and station.build and station.build.to_rebuild and player not in game.out:
                pieces = calls.last_at(game.build_of(player), station.build.to_rebuild)
                self._is_rebuilding = True
                if station.phase == "resting":  # or a hand may just have put one back
                    text = f"{game.names[player]}, put back {listed(map(str, pieces))}."
                    self._table.hint(text, player)
                return
        if was_rebuilding:
            self._table.hint(None)

    def _count_fingers(self) -> None:
        for player, station in self._stations.items():
            if player in self._game.order and station.visit.fingers is not None:
                self._call.show(player, station.visit.fingers.tolist(), self._at)

    def _call_order(self) -> bool:
        """Whether the order is settled, and the game is still as this frame found it."""
        game, call = self._game, self._call
        builds = [station.build for station in self._stations.values() if station.build]
        dice = [die for build in builds for die in build.dice]
        if game.calling and any(die.since for die in dice):
            return False  # the hand that brought it showed no place
        # An anchor can pass for two dice, so a doubtful one counts only where it is awaited.
        first = next((s.build for s in self._stations.values() if s.tracker.expected.awaited), None)
        awaited = first.dice if first else []
        is_late = any(die.is_due and (die.chance > CERTAIN or die in awaited) for die in dice)
        if order := call.order(game, self._at - self._hand_at, is_late):
            self._table.see_move(calls.order(game, [order]).moves[0], after=self._state["revision"])
            return False
        if call.is_unclear and is_late:
            doubt = calls.order(game, [order for order, _ in call.orders(game)[:MOST_ORDERS]])
            if self._table.see_doubt(doubt.question, doubt.moves, after=self._state["revision"]):
                call.close()
        return call.is_settled

    def _call_placement(self) -> None:
        game, station = self._game, self._stations.get(self._game.turn)
        if station is None or station.build is None:
            return
        for die in station.build.dice:
            if die.is_due and die in self._placed:
                call = calls.placement(game, die, self._own_dice[game.thrower])
                if self._send(call, game.turn, self._placed[die]):
                    die.is_due = False
                    del self._placed[die]
                    if question := self._table.state["question"]:
                        self._asked = question["id"], die, station
                return

    def _close_question(self) -> None:
        """Withdraw a question about a die that has gone. Forget a die that the players deny."""
        if self._asked is None:
            return
        (question, die, station), build = self._asked, self._asked[2].build
        if not (asked := self._state["question"]) or asked["id"] != question:
            is_denied = not die.is_agreed and die.chance < CERTAIN
            if build and is_denied and station.phase != "covered":
                build.forget(die)
            self._asked = None
        elif build and die not in build.dice:
            with suppress(Refused):  # it has just been answered
                self._table.move(calls.NOTHING, source="camera", question=question)

    def _send(self, call: calls.Call, player: int, change: Change) -> bool:
        shot, revision = change.snapshot, self._state["revision"]
        assert shot
        box = shot.box if call.question else None
        seen = self._table.see_doubt(
            call.question, call.moves, player, shot.picture, box, after=revision
        )
        if seen and (call.question or change.kind in ("fell", "bump")):
            self._keep_replay(seen, shot.area)
        return seen is not None

    def _show(
        self,
        count: tuple[int, int] | None,
        claims: dict[str, int | None] | None,
        phase: Phase | None,
    ) -> None:
        if count != self._count:
            self._table.show_count(*count or (None,))
        if claims != self._claims:
            self._table.show_status("claims", claims)
        if phase != self._phase:
            self._table.show_status("call_to_play", phase)
        self._count, self._claims, self._phase = count, claims, phase
