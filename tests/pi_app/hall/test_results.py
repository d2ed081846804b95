"""Every result counts once, and under the right name, on a real Mosquitto."""

import random
import shutil
from contextlib import ExitStack, closing

import pytest

from tests.brokers import Listener, finish_a_game, published, standings
from tests.tables import Client, eventually

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("quick_heartbeat")]


def wins(app):
    return {player: won for _, player, won, _ in standings(app) if won}


def online(app):
    return sorted(table["name"] for table in app.hall.tables() if table["online"])


def test_the_later_of_two_copies_takes_a_new_id(tmp_path, mosquitto, open_hall):
    with open_hall() as app:
        with published(tmp_path / "a", mosquitto.url, "Amber") as amber:
            finish_a_game(amber.table)
            amber.table.start("hazard", ["Cy", "Dee"], {"first-to": "1"})
            first_id = amber.identity.id
        shutil.copytree(tmp_path / "a", tmp_path / "b")
        with (
            closing(Listener(mosquitto)) as listener,
            published(tmp_path / "a", mosquitto.url, "Amber") as amber,
            published(tmp_path / "b", mosquitto.url, "Blue") as blue,
        ):
            amber.table.move("3 4")  # each finishes the copied game in its own way
            for throw in ("1 1", "3 4"):
                blue.table.move(throw)
            eventually(lambda: online(app) == ["Amber", "Blue"])
            eventually(lambda: sum(wins(app).values()) == 3)
            assert amber.identity.id == first_id != (new_id := blue.identity.id)
            ours = f"dicewatch/{first_id}/online"
            eventually(
                lambda: [m.payload for m in listener.messages if m.topic == ours][-1] == b"online"
            )
        tables = sorted(row[0] for row in app.hall.standings.rows() if row[2].startswith("Dee"))
        assert tables == ["Amber", "Blue"]
        with published(tmp_path / "b", mosquitto.url) as blue:
            assert blue.identity.id == new_id


@pytest.mark.parametrize("new_id", [False, True])
def test_an_end_that_is_undone_after_a_restart_leaves(tmp_path, mosquitto, open_hall, new_id):
    with open_hall() as app:
        with published(tmp_path / "a", mosquitto.url) as red:
            finish_a_game(red.table)
            eventually(lambda: wins(app))
        if new_id:
            (tmp_path / "a/table.json").unlink()
        with published(tmp_path / "a", mosquitto.url) as red:
            for move in ("undo", "1 1", "3 4"):
                red.table.move(move)
            eventually(lambda: standings(app) == [(1, "Bob", 1, 1), (2, "Ann", 0, 1)])


def test_a_game_with_no_throw_or_one_player_does_not_count(tmp_path, mosquitto, open_hall):
    with open_hall() as app, published(tmp_path / "a", mosquitto.url) as red:
        for players, moves in [(["Solo"], ["3 4", "end"]), (["Cy", "Dee"], ["leave Dee", "end"])]:
            red.table.start("hazard", players)
            for move in moves:
                red.table.move(move)
        finish_a_game(red.table)
        assert eventually(lambda: standings(app)) == [(1, "Ann", 1, 1), (2, "Bob", 0, 1)]
        assert {row[2]: row[-1] for row in app.hall.standings.rows()}["Solo"] == 0


def test_one_name_at_two_tables_at_once_is_two_people(tmp_path, mosquitto, open_hall):
    with (
        open_hall() as app,
        published(tmp_path / "a", mosquitto.url, "Amber") as amber,
        published(tmp_path / "b", mosquitto.url, "Blue") as blue,
    ):
        organiser = Client(app.url)
        amber.table.start("hazard", ["Ann", "Bob"], {"first-to": "1"})
        blue.table.start("hazard", ["Ann", "Cy"], {"first-to": "1"})
        eventually(lambda: [t["state"]["running"] for t in app.hall.tables()] == [True, True])
        for each in (amber, blue):
            each.table.move("3 4")
        apart = {"Ann (Amber)": 1, "Ann (Blue)": 1}
        eventually(lambda: wins(app) == apart)
        finish_a_game(blue.table, "Annie", "Bob")  # Bob has moved on, and is one person
        eventually(lambda: (4, "Bob", 0, 2) in standings(app) or (5, "Bob", 0, 2) in standings(app))
        organiser.ask("/api/names/merge", {"names": [*apart, "annie"], "into": "Ann"})
        finish_a_game(amber.table, "Annie", "Cy")
        eventually(lambda: wins(app) == {"Ann": 4})
        organiser.ask("/api/names/split", {"name": "Ann"})
        assert wins(app) == apart | {"Annie (Amber)": 1, "Annie (Blue)": 1}
        for name in ("Ann (Amber)", "Nobody", "\ud800"):
            assert organiser.ask("/api/names/split", {"name": name})[0] == 400


class Venue:
    """Tables, a hall and a broker, any of which can be away. Each game has its own winner."""

    def __init__(self, folder, mosquitto, open_hall):
        self.folder, self.mosquitto, self.open_hall = folder, mosquitto, open_hall
        self.tables, self.backups, self.hall, self.broker_is_up = {}, {}, None, True
        self.finished = {}  # by table: the winners that its journal holds
        self.due, self.cleared, self.games = set(), set(), 0
        self._hall = ExitStack()
        self._start("t0", [])

    def finish(self, name):
        self.games += 1
        finish_a_game(self.tables[name].table, f"W{self.games}", f"L{self.games}")
        self.finished[name].append(f"W{self.games}")

    def restart(self, name):
        self._start(name, self._stop(name))

    def copy(self, name):
        held, twin = self._stop(name), f"t{len(self.finished)}"
        if len(self.finished) < 4:
            shutil.copytree(self.folder / name, self.folder / twin)
            self._start(twin, held)
        self._start(name, held)

    def back_up(self, name):
        held = self.backups[name] = self._stop(name)
        shutil.rmtree(self.folder / f"{name}.bak", ignore_errors=True)
        shutil.copytree(self.folder / name, self.folder / f"{name}.bak")
        self._start(name, held)

    def restore(self, name):
        if name in self.backups:
            self._stop(name)
            shutil.rmtree(self.folder / name)
            shutil.copytree(self.folder / f"{name}.bak", self.folder / name)
            self._start(name, self.backups[name])

    def switch_the_hall(self, _=None):
        self._hall.close()
        self.hall = None if self.hall else self._hall.enter_context(self.open_hall())

    def switch_the_broker(self, _=None):
        (self.mosquitto.close if self.broker_is_up else self.mosquitto.start)()
        self.broker_is_up = not self.broker_is_up

    def settle(self, _=None):
        """Once all are up, the hall has what reached it before and all that the tables hold."""
        if not self.broker_is_up:
            self.switch_the_broker()
        if not self.hall:
            self.switch_the_hall()
        self.due |= {winner for held in self.finished.values() for winner in held}
        eventually(lambda: self.due - self.cleared <= set(wins(self.hall)))
        counted = wins(self.hall)
        assert set(counted.values()) <= {1} and not self.cleared & set(counted)
        self.due |= set(counted)

    def clear(self, _):
        self.settle()
        self.cleared |= self.due
        self.hall.hall.clear_results()

    def close(self):
        for table in self.tables.values():
            table.close()
        self._hall.close()

    def _start(self, name, held):
        self.tables[name] = published(self.folder / name, self.mosquitto.url, name).thing
        self.finished[name] = list(held)

    def _stop(self, name):
        self.tables.pop(name).close()
        return list(self.finished[name])


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_restarts_copies_restores_and_outages(tmp_path, mosquitto, open_hall, seed):
    chance = random.Random(seed)
    with closing(Venue(tmp_path, mosquitto, open_hall)) as venue:
        steps = [venue.finish] * 5 + [venue.restart, venue.copy, venue.back_up, venue.restore] * 2
        steps += [venue.switch_the_hall, venue.switch_the_broker, venue.settle, venue.clear]
        for _ in range(40):
            chance.choice(steps)(chance.choice(sorted(venue.tables)))
        for name in sorted(venue.tables):
            venue.finish(name)  # so that each has been heard to the end
        venue.settle()
        eventually(lambda: online(venue.hall) == sorted(venue.tables))
        venue.settle()
