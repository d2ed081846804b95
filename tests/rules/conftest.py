import pytest

from rules import catalogue
from rules.history import Match


@pytest.fixture
def played():
    """The match after some moves, given with ` / ` between them."""

    def played(game, moves="", players="Ann,Bob,Cy", **options):
        match = Match(catalogue.start(game, players.split(","), options))
        for move in filter(None, moves.split(" / ")):
            match.play(move)
        return match

    return played


@pytest.fixture
def after(played):
    """The state after some moves, with the game's panel merged in."""

    def after(*args, **options):
        state = played(*args, **options).game.as_json()
        return state | state["panel"]

    return after
