"""Real tables and a real hall, on a real Mosquitto."""

import csv
import io
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from pi_app.access import Role
from pi_app.hall import hall as hall_module
from pi_app.hall.store import Store, StoreError
from pi_app.mqtt import messages, publisher
from tests.brokers import Listener, finish_a_game, published, standings
from tests.tables import ELSEWHERE, Client, eventually

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("quick_heartbeat")]
STRANGER = "dicewatch/0123456789ab"


def listed(app):
    return [(t["name"], t["needs"]) for t in Client(app.url).get("/api/tables")["tables"]]


def download(app, name):
    with Client(app.url).open(f"/api/{name}.csv") as response:
        return list(csv.DictReader(io.StringIO(response.read().decode("utf-8-sig"))))


def test_tables_that_need_someone_come_first(tmp_path, mosquitto, open_hall):
    with (
        open_hall() as app,
        published(tmp_path / "a", mosquitto.url, "Amber") as amber,
        published(tmp_path / "b", mosquitto.url, "Blue") as blue,
    ):
        amber.table.start("beetle", ["Ann", "Bob"])
        amber.table.move("6")
        blue.table.show_camera({"problem": "No picture."})
        with published(tmp_path / "c", mosquitto.url, "Cyan"):
            eventually(lambda: ("Cyan", []) in listed(app))
        expected = [("Blue", ["camera"]), ("Cyan", ["offline"]), ("Amber", [])]
        eventually(lambda: listed(app) == expected and app.hall.tables()[2]["state"]["moves"])
        state = app.hall.tables()[2]["state"]
        assert (state["game"], state["turn"]) == ("beetle", "Bob")
        assert state["scores"] == {"Ann": 1, "Bob": 0} and app.hall.status()["dropped"] == 0


def test_standings_span_tables_follow_undo_and_outlive_everything(tmp_path, mosquitto, open_hall):
    with (
        open_hall() as app,
        published(tmp_path / "a", mosquitto.url, "=Amber") as amber,
        published(tmp_path / "b", mosquitto.url, "Blue") as blue,
    ):
        finish_a_game(amber.table, "Ann", "Bob")
        eventually(lambda: standings(app))
        finish_a_game(blue.table, "ann", "Cy")
        finish_a_game(blue.table, "Bob", "Cy")
        eventually(lambda: standings(app) == [(1, "Ann", 2, 2), (2, "Bob", 1, 2), (3, "Cy", 0, 2)])
        blue.table.move("undo")
        expected = [(1, "Ann", 2, 2), (2, "Bob", 0, 1), (2, "Cy", 0, 1)]
        eventually(lambda: standings(app) == expected)
    mosquitto.close()
    with open_hall() as app:
        assert standings(app) == expected
        assert listed(app) == [("=Amber", ["offline"]), ("Blue", ["offline"])]
        rows = sorted(tuple(row.values())[:5] for row in download(app, "results"))
        assert rows[:2] == [
            ("'=Amber", "hazard", "Ann", "1", "1"),
            ("'=Amber", "hazard", "Bob", "0", "0"),
        ]
        assert len(rows) == 4 and download(app, "standings")[0]["player"] == "Ann"


def test_a_hall_that_was_off_catches_up(tmp_path, mosquitto, open_hall, monkeypatch):
    for module in (messages, publisher):
        monkeypatch.setattr(module, "PAGE", 3)
    with published(tmp_path / "red", mosquitto.url) as red:
        with open_hall() as app:
            finish_a_game(red.table, "Cy", "Dee")
            eventually(lambda: standings(app))
        red.table.move("undo")
        for _ in range(10):
            finish_a_game(red.table)
        mosquitto.close()
        mosquitto.start()
        with open_hall() as app:
            eventually(lambda: standings(app) == [(1, "Ann", 10, 10), (2, "Bob", 0, 10)])
        finish_a_game(red.table, "Bob", "Ann")
    with open_hall() as app:  # and now the table is off
        eventually(lambda: standings(app) == [(1, "Ann", 10, 11), (2, "Bob", 1, 11)])


def test_a_clone_is_a_new_table_and_brings_no_games_twice(tmp_path, mosquitto, open_hall):
    with open_hall() as app:
        with published(tmp_path / "a", mosquitto.url, "Amber") as amber:
            finish_a_game(amber.table)
            eventually(lambda: standings(app))
        shutil.copytree(tmp_path / "a", tmp_path / "b")
        (tmp_path / "b/table.json").unlink()  # as deploy/clone.sh does
        with published(tmp_path / "b", mosquitto.url, "Blue") as blue:
            finish_a_game(blue.table, "Cy", "Ann")
            eventually(lambda: len(standings(app)) == 3)
        assert standings(app) == [(1, "Cy", 1, 1), (2, "Ann", 1, 2), (3, "Bob", 0, 1)]


def test_the_organiser_can_clear_results_and_remove_a_table(tmp_path, mosquitto, open_hall):
    with open_hall() as app:
        client = Client(app.url)
        with published(tmp_path / "red", mosquitto.url) as red:
            remove = f"/api/tables/{red.identity.id}/remove"
            finish_a_game(red.table)
            eventually(lambda: standings(app))
            assert client.ask("/api/results/clear", {}) == (200, {"standings": [], "results": []})
            finish_a_game(red.table, "Cy", "Dee")
            assert eventually(lambda: standings(app)) == [(1, "Cy", 1, 1), (2, "Dee", 0, 1)]
            assert client.ask(remove, {})[0] == 400
        eventually(lambda: listed(app) == [("Red", ["offline"])])
        assert client.ask(remove, {})[1]["tables"] == []
    with open_hall() as app, published(tmp_path / "blue", mosquitto.url, "Blue"):
        eventually(lambda: ("Blue", []) in listed(app))
        assert len(listed(app)) == 1 and len(standings(app)) == 2


def test_bad_and_huge_messages_are_dropped_and_counted(tmp_path, mosquitto, open_hall, monkeypatch):
    monkeypatch.setattr(hall_module, "MOST_TABLES", 2)
    with (
        open_hall() as app,
        closing(Listener(mosquitto)) as sender,
        published(tmp_path / "red", mosquitto.url),
    ):
        eventually(lambda: listed(app))
        good = eventually(lambda: sender.last("state")) | {"table": "Other"}
        faults = [
            {"table": "x" * 41},
            {"table": "\ud800"},
            {"scores": {"Ann": float("nan")}},
            {"scores": {"Ann": 2**70}},
            {"players": ["Ann"] * 101},
            {"question": 7},
            {"format": 2},
            {"padding": "x" * 2_000_000},
        ]
        bad = [(f"{STRANGER}/state", good | fault) for fault in faults]
        for kind in ("state", "online", "heartbeat", "results"):
            bad += [(f"{STRANGER}/{kind}", junk) for junk in (b"\xff", "[" * 9999, "null", "{}")]
        bad += [("dicewatch/<b>/state", good)]
        for topic, content in bad:
            sender.publish(topic, content)
        sender.publish(f"{STRANGER}/state", good | {"address": "javascript:1", "more": 1})
        sender.publish("dicewatch/ba9876543210/state", good)  # one table too many
        eventually(lambda: Client(app.url).get("/api/tables")["dropped"] == len(bad) + 1)
        other, red = app.hall.tables()
        assert (other["name"], red["name"], red["online"]) == ("Other", "Red", True)
        assert other["state"]["address"] is None and "more" not in other["state"]


def test_other_machines_need_the_halls_code(open_hall):
    with open_hall() as app:
        stranger, code = Client(app.url, **ELSEWHERE), app.access.code(Role.VIEWER)
        paths = ["/", "/static/hall.js", "/shared/dom.js", "/api/tables", "/api/results.csv"]
        for path in [*paths, "/api/events", "/api/results", "/api/standings.csv"]:
            with stranger.open(path) as refused, stranger.open(f"{path}?code={code}") as let_in:
                assert (refused.status, let_in.status) == (401, 200)
        assert stranger.ask(f"/api/results/clear?code={code}", {})[0] == 403
        assert Client(app.url).ask("/api/tables", Origin="http://other.example")[0] == 403


def test_a_file_that_cannot_be_used_is_explained_and_left_alone(tmp_path):
    with closing(Store(tmp_path)) as store, pytest.raises(StoreError, match="Another hall"):
        Store(tmp_path)
    with closing(sqlite3.connect(store.path)) as db:
        db.execute("PRAGMA user_version = 3")
    with pytest.raises(StoreError, match="newer dicewatch"):
        Store(tmp_path)
    store.path.write_text(json.dumps(["not a database"] * 20))
    with pytest.raises(StoreError, match="move it away"):
        Store(tmp_path)
    assert "not a database" in store.path.read_text()
