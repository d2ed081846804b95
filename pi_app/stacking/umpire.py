"""Referees DICE by camera: keeps the watcher in step with the game, and passes on what it sees."""

from pi_app.stacking import calls
from pi_app.stacking.order import CallToPlay
from pi_app.table import Table
from rules.dice import DiceGame
from rules.words import listed
from vision.events import Frame
from vision.geometry import Calibration
from vision.reader import Reader
from vision.reader.outputs import KINDS
from vision.reading import Die
from vision.stacking.build import TOP, Standing
from vision.stacking.changes import Change
from vision.stacking.station import StationWatcher
from vision.stacking.visit import PALM
from vision.stacking.watcher import StackWatcher

NO_STATIONS = "Lay out the station cards and calibrate, or mark the stations."


class Umpire:
    """Called from the camera loop alone. The game may change under it at any time."""

    def __init__(self, table: Table, reader: Reader) -> None:
        self._table, self._reader = table, reader
        self._sitting: Sitting | None = None
        self.advice: str | None = None

    @property
    def watching(self) -> bool:
        game = self._table.game
        return isinstance(game, DiceGame) and not game.over

    @property
    def dice(self) -> tuple[Die, ...]:
        sitting = self._sitting
        return sitting.dice() if sitting else ()

    def see(self, frame: Frame, calibration: Calibration | None) -> list[Change]:
        game, sitting = self._table.game, self._sitting
        is_on = isinstance(game, DiceGame) and not game.over and not self._table.state["paused"]
        is_seen = calibration is not None and bool(calibration.stations)
        if sitting and not (is_on and is_seen and sitting.goes_on(game.seats, frame)):
            sitting.close()
            self._sitting = None
        if not (is_on and is_seen and calibration and isinstance(game, DiceGame)):
            self.advice = NO_STATIONS if is_on else None
            return []
        sitting = self._sitting = self._sitting or Sitting(self._table, self._reader, game)
        changes = sitting.see(frame, calibration, game)
        self.advice = sitting.advice
        return changes


class Sitting:
    """One unbroken stretch of watching, with the same players in the same seats."""

    def __init__(self, table: Table, reader: Reader, game: DiceGame) -> None:
        self._table, self._watcher = table, StackWatcher(reader, range(1, len(game.seats) + 1))
        self._stations: dict[int, StationWatcher] = {}  # by player
        self._at = self._hand_at = 0.0
        self._count: tuple[int, int] | None = None
        self._begin(game)

    @property
    def advice(self) -> str | None:
        game = self._game
        seats = [(p, n) for n, p in enumerate(game.seats, 1) if p in game.order]
        if missing := [f"{game.names[p]} (seat {n})" for p, n in seats if p not in self._stations]:
            return f"There is no station for {listed(missing)}. Calibrate with every card in view."
        is_lost = not game.calling and self._stations[game.turn].build is None
        if is_lost and not self._is_held:
            return f"The camera cannot find {game.thrower}'s anchor. It belongs on the cross."
        return None

    def goes_on(self, seats: tuple[int, ...], frame: Frame) -> bool:
        return seats == self._game.seats and frame.at >= self._at

    def close(self) -> None:
        self._show_count(None)

    def dice(self) -> tuple[Die, ...]:
        return tuple(
            Die(KINDS[die.kinds.argmax()], None, station.window.frame_box(die), die.kinds.max())
            for station in self._stations.values()
            for die in (station.build.dice if station.build else ())
            if die.sightings
        )

    def see(self, frame: Frame, calibration: Calibration, game: DiceGame) -> list[Change]:
        self._at = frame.at
        for new in self._watcher.follow(calibration):
            player = game.seats[new.seat - 1]
            new.seek(() if player in game.out else _places(game, player))
        self._stations = {game.seats[n - 1]: each for n, each in self._watcher.stations.items()}
        self._keep_in_step(game)
        changes = self._watcher.see(frame)
        for change in changes:
            self._hear(change, game)
        if any(station.covered for station in self._stations.values()):
            self._hand_at = frame.at
        if self._table.game is game and not self._is_held:
            self._go_on(game)
        station = self._stations.get(game.turn)
        palm = min(station.visit.palm, PALM) if station else 0
        self._show_count((game.turn, palm) if palm else None)
        return changes

    @property
    def _is_held(self) -> bool:
        return bool(self._table.state["question"]) or self._watcher.is_falling

    def _begin(self, game: DiceGame) -> None:
        self._game, self._call = game, CallToPlay(game)
        self._waiting: list[Change] = []  # dice placed ahead of their turn
        self._judged: set[Standing] = set()
        self._fallen: set[int] = set()

    def _keep_in_step(self, game: DiceGame) -> None:
        """Typed moves, answers and undo all come to this: the game is not as it was."""
        was, self._game = self._game, game
        if game.build != was.build or (game.moves == 0 and was.moves > 1):
            self._watcher.retire()
            self._begin(game)
        if not self._is_held:
            self._fallen.clear()
        for player, station in self._stations.items():
            if player in game.order and player not in (*game.out, *self._fallen):
                station.agree(_places(game, player))
            if station.build:
                station.build.likely = game.wanted.place if game.wanted else None
                station.build.is_capped = ("d4", TOP) in game.build_of(player)
            # In the call to play, a hand on an anchor claims a place.
            if player != game.turn or game.calling or self._is_held:
                station.palm_from = None
            elif station.palm_from is None:
                station.palm_from = self._at

    def _hear(self, change: Change, game: DiceGame) -> None:
        player, die = game.seats[change.seat - 1], change.die
        building = [each for each in game.order if each not in game.out]
        if change.kind in ("fell", "bump"):
            fallen = [game.seats[seat - 1] for seat in change.seats or (change.seat,)]
            names = [game.names[each] for each in fallen if each in building]
            # A wrong die that is taken back may well be dropped beside the card.
            is_dropped = change.handled and die in self._judged and not (die and die.agreed)
            if names and not game.calling:
                is_sure = change.sure and not is_dropped
                self._send(calls.fall(names, change, is_sure), player, change)
        elif player not in building:
            return
        elif change.kind == "falling":
            self._fallen.add(player)
        elif change.kind == "placed":
            self._waiting.append(change)
        elif change.kind == "returned" or (change.kind == "taken" and die in self._judged):
            self._table.hint(None)
        elif game.calling:
            self._hear_call(change, player, self._stations[player])
        elif change.kind in ("moved", "cleared"):
            self._send(calls.moved(game, game.names[player]), player, change)
        is_turn = player == game.turn and self._call.is_over and not self._is_held
        is_empty = change.kind in ("covered", "palm", "unclear", "dropped")
        if is_turn and is_empty and (call := calls.unseen(game, change)):
            self._send(call, player, change)

    def _hear_call(self, change: Change, player: int, station: StationWatcher) -> None:
        if change.kind == "anchor":
            self._call.anchor(player, change.since if change.since < change.at else None)
        elif change.kind in ("covered", "dropped"):
            self._call.touch(player, change.since)
        elif change.kind == "cleared":
            self._call.lift(player)
        elif change.kind == "moved":  # until play begins, an anchor may be set anywhere
            self._call.anchor(player, change.since)
            station.rehome()

    def _go_on(self, game: DiceGame) -> None:
        self._waiting = [change for change in self._waiting if self._is_open(change)]
        if order := self._call.move(game, self._at - self._hand_at, bool(self._waiting)):
            self._table.see_move(order)
            return
        for change in self._waiting:
            if game.seats[change.seat - 1] == game.turn and change.die:
                self._waiting = [other for other in self._waiting if other.die is not change.die]
                self._judged.add(change.die)
                self._send(calls.placement(game, change), game.turn, change)
                return

    def _is_open(self, change: Change) -> bool:
        station, die = self._watcher.stations.get(change.seat), change.die
        build = station.build if station else None
        return bool(build and die and die in build.dice and not die.agreed)

    def _send(self, call: calls.Call, player: int, change: Change) -> None:
        if call.question is None:
            self._table.see_move(call.moves[0], player=player, picture=change.picture)
        else:
            self._table.see_doubt(
                call.question, call.moves, player=player, picture=change.picture, box=change.box
            )

    def _show_count(self, count: tuple[int, int] | None) -> None:
        if count != self._count:
            self._table.show_count(*count or (None,))
        self._count = count


def _places(game: DiceGame, player: int) -> list[str]:
    return [piece.place for piece in game.build_of(player)]
