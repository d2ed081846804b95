"""Make-believe players for the demo's DICE.

They follow the game as people follow the lights, and move only their hands. What they did reaches
the table through the camera, or not at all.
"""

from pi_app.stacking.order import WHOLE_HAND
from pi_app.table import Table
from rules.dice import DiceGame
from vision.demo import DemoTray
from vision.demo.stations import STATIONS, DemoStations
from vision.reader.outputs import KINDS
from vision.stacking.build import TOP
from vision.stacking.outputs import SIDES

THINK, PATIENCE = 0.5, 3.0  # seconds: before a move, and for the lights to answer it
SLIP, NO_DIE, TOPPLE = 0.12, 0.06, 0.12  # chances in a turn; the last is for each lap after two
TALLEST = 4  # dice on an anchor


class DemoPlayers:
    def __init__(self, table: Table, demo: DemoTray) -> None:
        self._table, self._demo = table, demo
        self._game: DiceGame | None = None  # as it was at the players' last action
        self._build: object = None  # the one that they have set their anchors for
        self._next_at = 0.0

    def act(self) -> None:
        news = self._table.latest
        game, state = news.game, news.state
        if not isinstance(game, DiceGame) or game.over:
            self._demo.stations = self._game = self._build = None
            return
        stations = self._demo.lay_stations()
        if stations.busy or state["paused"] or state["question"]:
            self._next_at = stations.at + PATIENCE
            return
        if self._game and game is not self._game:  # the lights have answered
            self._next_at = min(self._next_at, stations.at + THINK)
        if stations.at >= self._next_at:
            self._game, self._next_at = game, stations.at + PATIENCE
            seats = {player: state["seats"][game.names[player]] for player in game.order}
            seats = {player: seat for player, seat in seats.items() if seat <= len(STATIONS)}
            was, self._build = self._build, (state["game_id"], game.build, game.seats)
            if was != self._build:
                _set_anchors(stations, list(seats.values()))
            if game.calling and (was != self._build or state.get("claims")):
                _show_fingers(stations, list(seats.values()), is_lead_earned=game.build > 1)
            if not stations.busy and not _catch_up(stations, game, seats) and game.turn in seats:
                _take_turn(stations, game, seats)


def _set_anchors(stations: DemoStations, seats: list[int]) -> None:
    for seat in stations.builds.keys() - seats:
        stations.clear(seat)
    for seat in seats:
        stations.set_anchor(seat, after=stations.luck.uniform(1, 1.5))


def _show_fingers(stations: DemoStations, seats: list[int], is_lead_earned: bool) -> None:
    """The sixth player shows none, and takes the place that is left."""
    rest = seats[is_lead_earned:]
    order = seats[:is_lead_earned] + stations.luck.sample(rest, len(rest))
    pause = stations.luck.uniform(0, 3)  # after the anchors, as people look round the table
    for fingers, seat in enumerate(order[:WHOLE_HAND], 1):
        late = stations.luck.uniform(0, 0.6)
        stations.rest_fingers(seat, fingers, after=3.1 + pause + late, seconds=4 - late)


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
