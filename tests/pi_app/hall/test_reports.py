"""The hall's checks must let through all that a real table can publish."""

import random
from contextlib import suppress

import pytest

from pi_app.hall import reports
from pi_app.mqtt.messages import decode, encode, oldest_that_fit, public_state
from rules.catalogue import GAMES
from rules.moves import Refused
from tests.tables import thrown


def longest_names(count):
    return [f"{seat:02}" + "\N{GAME DIE}" * 38 for seat in range(count)]


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_every_state_of_a_full_table_passes(table, game):
    chance = random.Random(0)
    table.start(game, longest_names(GAMES[game].most_players))
    for step in range(40):
        move = chance.choice(table.state["open_moves"])
        with suppress(Refused):  # only a question's own moves count while it is open
            table.move(move.get("example", move["move"]))
        if step % 10 == 0:
            table.see(thrown(3, 4, doubt="A die is blurred"))
        state = public_state(table.state, 0) | {"table": "Red"}
        assert decode(encode(state), reports.ReportedState).scores == table.state["scores"]


def test_results_of_the_largest_games_are_split_into_messages_that_pass(table):
    for _ in range(5):
        table.start("hazard", longest_names(100))
        table.move("end")
    page = oldest_that_fit(table.results())
    kept = decode(encode({"after": 0, "results": page}), reports.ResultsPage).results
    assert 0 < len(kept) < 5 and len(kept[0].scores) == 100
