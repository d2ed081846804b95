"""The games that can be played, by name."""

from collections.abc import Iterable, Mapping

from rules.beetle import Beetle
from rules.dice import DiceGame
from rules.farkle import Farkle
from rules.free_roll import FreeRoll
from rules.game import Game
from rules.hazard import Hazard
from rules.moves import Refused, fold, quote
from rules.ship_captain_crew import ShipCaptainCrew
from rules.three_man import ThreeMan
from rules.words import listed
from rules.yatzy import Yatzy

GAMES: dict[str, type[Game]] = {}


def register(game: type[Game]) -> None:
    GAMES[game.name] = game


register(Yatzy)
register(Farkle)
register(Hazard)
register(Beetle)
register(ShipCaptainCrew)
register(ThreeMan)
register(DiceGame)
register(FreeRoll)


def start(name: str, players: Iterable[str], options: Mapping[str, str] | None = None) -> Game:
    game = GAMES.get(fold(name).replace("_", "-").replace(" ", "-"))
    if game is None:
        raise Refused(f"There is no game {quote(name)}. Choose {listed(GAMES, 'or')}.")
    return game.start(players, options)
