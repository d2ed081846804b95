"""A new game takes its rules and one line of registration. This one exists only here."""

from dataclasses import dataclass, replace

import pytest

from rules import catalogue
from rules.game import Game
from tests.tables import Client, eventually, served, thrown


@dataclass(frozen=True, kw_only=True)
class Pig(Game):
    name = "pig"
    title = "Pig"
    summary = "One die. Bank your points before you throw a one."
    emblem = (("d6", 1),)
    how_to_play = ("Throw as often as you dare. The first to bank ten wins.",)

    points: int = 0

    @property
    def dice_wanted(self):
        return (1,)

    @property
    def press_move(self):
        return "bank"

    def panel(self):
        return {"points": self.points}

    def _plain_moves(self):
        return super()._plain_moves() | {"bank": self._bank}

    def _throw(self, dice):
        if dice == (1,):
            return self._call("Pig!", "oink", self.turn)._pass_dice()
        return replace(self, points=self.points + dice[0])._call(f"{self.points + dice[0]}.")

    def _bank(self):
        game = self._score(self.turn, self.points)._call("Banked.", "banked", self.turn)
        return game._win_game(self.turn) if game.scores[self.turn] >= 10 else game._pass_dice()

    def _pass_dice(self):
        return replace(super()._pass_dice(), points=0)


@pytest.mark.slow
def test_a_game_from_outside_is_played_through_the_server(tmp_path, monkeypatch):
    monkeypatch.setitem(catalogue.GAMES, Pig.name, None)  # so that it is gone afterwards
    catalogue.register(Pig)
    with served(tmp_path) as app:
        client = Client(app.url)
        assert Pig.summary.encode() in client.open("/").read()
        state = client.start("pig")
        assert state["open_moves"][0] == {
            "move": "bank",
            "words": "Bank",
            "player": "Ann",
            "group": "game",
        }
        app.table.see(thrown(1))
        assert eventually(lambda: client.get("/api/pins")["buzzer"]["pulses"])
        app.table.see(thrown(5))
        app.table.see(thrown(4, doubt="blur"))
    with served(tmp_path) as app:
        client = Client(app.url)
        assert client.move("6", question=client.get()["question"]["id"])["panel"] == {"points": 11}
        state = client.move("bank")
        assert state["winner"] == "Bob"
        moves = client.get(f"/api/history/{state['game_id']}")["moves"]
        assert [move["say"] for move in moves] == [
            "Banked. Bob wins the game.",
            "11.",
            "5.",
            "Pig!",
        ]
