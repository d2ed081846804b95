"""Make-believe players for the demo's DICE.

They follow the game as people follow the lights, and move only their hands. What they did reaches
the table through the camera, or not at all.
"""

from pi_app.table import Table
from rules.dice import DiceGame
from vision.demo import DemoTray
from vision.demo.stations import STATIONS, DemoStations
from vision.reader.outputs import KINDS
from vision.stacking.build import SIDES, TOP

THINK, PATIENCE = 0.5, 3.0  # seconds: before a move, and for the lights to answer it
SLIP, NO_DIE, TOPPLE = 0.12, 0.06, 0.12  # chances in a turn; the last is for each lap after two
TALLEST = 4  # dice on an anchor


class DemoPlayers:
    def __init__(self, table: Table, demo: DemoTray) -> None:
        self._table, self._demo = table, demo
        self._game: DiceGame | None = None  # as it was at the players' last action
        self._next_at = 0.0

    def act(self) -> None:
        game, state = self._table.game, self._table.state
        if not isinstance(game, DiceGame) or game.over:
            self._demo.stations = self._game = None
            return
        stations = self._demo.lay_stations()
        if stations.busy or state["paused"] or state["question"]:
            self._next_at = stations.at + PATIENCE
            return
        if self._game and game is not self._game:  # the lights have answered
            self._next_at = min(self._next_at, stations.at + THINK)
        if stations.at >= self._next_at:
            was, self._game, self._next_at = self._game, game, stations.at + PATIENCE
            seats = {p: game.seats.index(p) + 1 for p in game.order}
            seats = {player: seat for player, seat in seats.items() if seat <= len(STATIONS)}
            if was is None or was.build != game.build or was.seats != game.seats:
                _call_to_play(stations, list(seats.values()))
            elif not _catch_up(stations, game, seats) and game.turn in seats:
                _take_turn(stations, game, seats)


def _call_to_play(stations: DemoStations, seats: list[int]) -> None:
    for seat in stations.builds.keys() - seats:
        stations.clear(seat)
    followers = stations.luck.sample(seats[1:], len(seats[1:]))
    for number, seat in enumerate(seats[:1] + followers):
        stations.set_anchor(seat, after=1 + 0.9 * number)


def _catch_up(stations: DemoStations, game: DiceGame, seats: dict[int, int]) -> bool:
    """Make a build what the game says it is: after a wrong die, an undo or a typed move."""
    for player, seat in seats.items():
        if player in game.out:
            continue
        pieces, counted = stations.builds.get(seat, []), game.build_of(player)
        built = tuple((piece.kind, piece.place) for piece in pieces[1:])
        if not pieces or any(piece.fall for piece in pieces):
            stations.set_anchor(seat)
        elif [place for _, place in built] != [piece.place for piece in counted[: len(built)]]:
            stations.take_back(seat)
        elif len(built) < len(counted):
            stations.place(seat, *counted[len(built)])
        else:
            continue
        return True
    return False


def _take_turn(stations: DemoStations, game: DiceGame, seats: dict[int, int]) -> None:
    luck, build, seat = stations.luck, game.build_of(game.turn), seats[game.turn]
    tower = [piece.kind for piece in build if piece.place == TOP]
    # A die behind a tower would be a question, and stop the show.
    sides = [side for side in SIDES if all(stations.shows(each, side) for each in seats.values())]
    places = [side for side in sides if all(piece.place != side for piece in build)]
    places += [TOP] * 6 * (len(tower) < TALLEST and "d4" not in tower)
    if tower and luck.random() < TOPPLE * (game.lap - 2):
        stations.topple(seat)
    elif not places or (game.wanted and luck.random() < NO_DIE):
        stations.hold_palm(seat)
    elif game.wanted and luck.random() > SLIP:
        stations.place(seat, *game.wanted)
    else:
        stations.place(seat, luck.choice(KINDS), luck.choice(places))
