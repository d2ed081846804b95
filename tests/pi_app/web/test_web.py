"""The HTTP API, through the real server."""

import csv
import json
import socket
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import cv2
import numpy as np
import pytest

from pi_app import settings
from pi_app.web.feed import MOST_STREAMS, Feed
from tests.tables import PICTURE, Client, EmptyTray, eventually, served, thrown
from vision.cameras import CameraError

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with served(tmp_path_factory.mktemp("data")) as app:
        yield app


@pytest.fixture
def client(app):
    client = Client(app.url)
    client.start()
    return client


def next_message(stream):
    while not (line := stream.readline()).startswith(b"data: "):
        assert line, "the stream ended"
    return json.loads(line.removeprefix(b"data: "))


def test_before_any_game(tmp_path):
    with served(tmp_path) as app:
        client = Client(app.url)
        assert client.get()["game"] == "free-roll"
        assert client.get("/api/moves") == {"moves": []}
        assert client.get("/api/history") == {"games": []}
        assert client.get("/api/players") == {"players": [], "last": []}


def test_a_move_answers_with_the_state(client):
    state = client.move("3 4")
    assert state == client.get()
    assert (
        state.items()
        >= {
            "game": "hazard",
            "players": ["Ann", "Bob"],
            "turn": "Ann",
            "scores": {"Ann": 1, "Bob": 0},
            "over": False,
            "winner": None,
            "say": "Seven. Ann throws in.",
        }.items()
    )


def test_undo_gives_the_very_same_state(client):
    before = client.move("2 2")
    client.move("3 4")
    told = {"notice": "Undone: Ann's throw of 3 and 4.", "latest_move": "undo"}
    assert client.move("undo") == before | told | {"revision": before["revision"] + 2}


def test_options_may_be_numbers(client):
    client.start(**{"first-to": 1})
    assert client.move("3 4")["winner"] == "Ann"


def test_moves_that_repeat_an_id_count_once(client):
    moves = [{"id": "a"}, {"id": "a"}, {"id": 7}, {"id": 7}, {"id": "\ud800"}, {}, {}]
    assert [client.move("void", **more)["moves"] for more in moves] == [1, 1, 2, 2, 3, 4, 5]


def test_a_retried_start_begins_one_game(client):
    start = {"game": "beetle", "players": ["Ann"], "id": "once"}
    client.ask("/api/game", start)
    client.move("6")
    assert client.ask("/api/game", start)[1]["scores"] == {"Ann": 1}


def test_a_refused_move_does_not_use_up_its_id(client):
    assert client.ask("/api/move", {"move": "3", "id": "a"})[0] == 400
    assert client.move("3 4", id="a")["moves"] == 1


@pytest.mark.parametrize(
    ("path", "body", "status", "why"),
    [
        ("/api/move", {"move": "7 7"}, 400, "1 to 6"),
        ("/api/move", {"move": "join \ud800x"}, 400, "cannot be shown"),
        ("/api/move", {"move": 34}, 400, '"move"'),
        ("/api/move", {"move": "3 4", "id": []}, 400, '"id"'),
        ("/api/move", {"move": "3 4", "question": "gone"}, 409, "answered already"),
        ("/api/move", b"", 400, "not valid JSON"),
        ("/api/move", b"\xff{", 400, "not valid JSON"),
        ("/api/move", b"[" * 10_000, 400, "not valid JSON"),
        ("/api/move", b"[]", 400, "JSON object"),
        ("/api/move", b" " * 20_000, 413, "at most 16384"),
        ("/nowhere", b" " * 10_000_000, 413, "at most 16384"),
        ("/api/move", iter([b'{"move": "3 4"}', b" " * 20_000]), 413, "at most 16384"),
        ("/api/move", None, 405, "not allowed"),
        ("/api/game", {"game": "chess", "players": ["Ann"]}, 400, "no game"),
        ("/api/game", {"game": "hazard", "players": "Ann"}, 400, '"players"'),
        ("/api/game", {"game": "hazard", "players": ["Ann"], "options": []}, 400, '"options"'),
        ("/api/tray", {}, 400, '"outline"'),
        ("/api/tray", {"outline": [[0, 0], [1, 0], [1, 2]]}, 400, '"outline"'),
        ("/api/tray", {"outline": [[0, 0], [1, 1], [1, 0], [0, 1]]}, 400, "in order"),
        ("/api/game", {"game": "hazard"}, 400, "at least one player"),
        ("/api/silent", {"silent": "yes"}, 400, '"silent"'),
        ("/api/codes", {"role": "king"}, 400, '"role"'),
        ("/api/codes/owner.svg", None, 404, ""),
        ("/api/history?before=0", None, 400, "before"),
        ("/join", b"", 400, "Type the code"),
        ("/join", b"code=%ff%00%ed%a0%80", 401, "not right"),
        ("/api/demo/throw", {}, 409, "real camera"),
        ("/api/moves?count=many", None, 400, "whole number"),
        ("/api/pictures/..%2Fjournal.sqlite3", None, 404, ""),
        ("/api/pictures/lock", None, 404, "no longer kept"),
    ],
    ids=lambda value: str(value)[:30] if isinstance(value, str | dict) else "",
)
def test_refusals_say_why_and_change_nothing(client, path, body, status, why):
    before = client.get()
    code, answer = client.ask(path, body)
    assert code == status and why in answer["error"]
    assert client.get() == before


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/api/move", {"Content-Length": "-1"}, 400),
        ("/join", {"Content-Length": "-1"}, 400),
        ("/join", {"Transfer-Encoding": "chunked"}, 411),
    ],
)
def test_an_endless_body_is_refused_unread(app, path, headers, status):
    with closing(HTTPConnection("127.0.0.1", app.port, timeout=20)) as line:
        line.request("POST", path, headers=headers)
        response = line.getresponse()
        assert response.status == status and "Content-Length" in json.load(response)["error"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": f"{socket.gethostname().partition('.')[0]}.local"}, 200),
        ({"Host": f"{socket.gethostname().partition('.')[0]}-12.local"}, 200),
        ({"Host": f"{socket.gethostname().partition('.')[0]}-2.local.example"}, 403),
    ],
)
def test_other_sites_are_refused(client, headers, status):
    assert client.ask("/api/state", **headers)[0] == status
    assert client.ask("/api/move", {"move": "3 4"}, **headers)[0] == status
    assert client.get()["moves"] == (status == 200)


def test_events_give_the_state_now_and_at_every_change(client):
    with client.open("/api/events") as stream:
        assert stream.headers.get_content_type() == "text/event-stream"
        assert next_message(stream) == client.get()
        states = [client.move(move) for move in ("2 2", "5 5", "1 3")]
        assert [next_message(stream) for _ in states] == states


def test_beyond_the_stream_limit_the_rest_carry_on(tmp_path):
    with served(tmp_path) as app, ExitStack() as streams:
        client = Client(app.url)
        listeners = [streams.enter_context(client.open("/api/events")) for _ in range(MOST_STREAMS)]
        status, answer = client.ask("/api/events")
        assert status == 503 and f"{MOST_STREAMS} pages" in answer["error"]
        client.start()
        for stream in listeners:
            assert [next_message(stream)["game"] for _ in range(2)] == ["free-roll", "hazard"]


def test_a_listener_hears_a_heartbeat_amid_events_that_it_did_not_ask_for(monkeypatch):
    monkeypatch.setattr("pi_app.web.feed.HEARTBEAT", 0.05)
    feed = Feed()

    def chatter():
        feed.publish("pins", {})
        return True

    assert next(feed.stream(lambda name: False, chatter)) == ": still here\n\n"


def test_pins_count_their_pulses(client):
    before = client.get("/api/pins")
    assert {"buzzer", "red", "green", "blue", "seat1", "seat6"} <= set(before)
    client.move("3 4")
    assert eventually(
        lambda: client.get("/api/pins")["buzzer"]["pulses"] > before["buzzer"]["pulses"]
    )


def test_history_holds_every_game_and_no_formula(client):
    names = ["=1+1", "@Zoë", 'x;=2,"y"']
    client.start("beetle", names)
    for move in ("6", "6", "6", "undo"):
        client.move(move)
    client.start()
    client.move("3 4")
    with client.open("/api/history.csv") as response:
        rows = list(csv.DictReader(response.read().decode("utf-8-sig").splitlines()))[-5:]
    assert [(row["game"], row["player"], row["move"], row["undone"]) for row in rows] == [
        ("beetle", "'=1+1", "6", "0"),
        ("beetle", "'@Zoë", "6", "0"),
        ("beetle", 'x;\'=2,"y"', "6", "1"),
        ("beetle", "'=1+1", "undo", "0"),
        ("hazard", "Ann", "3 4", "0"),
    ]


def test_deleting_the_history_leaves_no_name_or_picture(tmp_path):
    with served(tmp_path) as app:
        client = Client(app.url)
        client.start(players=["Zebedee", "Bob"])
        app.table.see(thrown(3, 4))
        picture = client.get("/api/moves")["moves"][0]["picture"]
        assert client.get("/api/players")["last"] == ["Zebedee", "Bob"]
        assert client.ask("/api/history/delete", {})[0] == 200
        assert client.get("/api/players")["players"] == []
        assert client.ask(picture)[0] == 404
        assert b"Zebedee" not in client.open("/api/history.csv").read()


def test_pictures(app, client):
    def shape(path):
        with client.open(path) as response:
            return cv2.imdecode(np.frombuffer(response.read(), np.uint8), cv2.IMREAD_COLOR).shape

    app.table.see(thrown(3, 4, doubt="blur"))
    assert shape(client.get()["question"]["picture"]) == PICTURE.shape
    assert client.open("/api/picture.jpg").status == 204
    app.camera_loop.start()
    eventually(app.camera_loop.picture)
    assert shape("/api/picture.jpg") == PICTURE.shape


def test_the_game_goes_on_by_hand_when_the_camera_fails(tmp_path):
    class Unplugged(EmptyTray):
        def frames(self):
            raise CameraError("The camera was unplugged.")

    with served(tmp_path, Unplugged()) as app:
        app.camera_loop.start()
        assert app.camera_loop.wait(20)
        client = Client(app.url)
        client.start()
        assert client.move("3 4")["camera"]["problem"] == "The camera was unplugged."


def test_the_owner_can_list_further_host_names(tmp_path):
    (file := tmp_path / "settings.toml").write_text(
        '[page]\nnames = "http://Würfel.example:80/"', "utf-8"
    )
    with served(tmp_path / "own", page=settings.load(file).page) as app:
        assert Client(app.url).ask("/api/state", Host="xn--wrfel-kva.example")[0] == 200
        assert Client(app.url).ask("/api/state", Host="xn--wrfel-kvaXexample")[0] == 403


def test_a_stale_request_is_refused_and_a_repeated_one_is_not(client):
    seen = client.get()["revision"]
    state = client.move("3 4", id="a", after=seen)
    assert client.move("3 4", id="a", after=seen) == state
    for path, body in [("/api/move", {"move": "skip"}), ("/api/game", {"game": "free-roll"})]:
        status, answer = client.ask(path, body | {"after": seen})
        assert (status, answer["reason"], answer["revision"]) == (409, "stale", state["revision"])
    client.move("2 2")
    assert client.ask("/api/move", {"move": "correct 1 1 1"})[1]["reason"] == "conflict"


def test_the_cup_is_a_switch(client):
    assert client.ask("/api/cup", {"cup": "on"})[0] == 400
    assert [client.ask("/api/cup", {"cup": cup})[1]["cup"] for cup in (True, False)] == [
        True,
        False,
    ]


def test_a_past_game_opens_and_the_spreadsheets_agree_on_its_id(tmp_path):
    def rows(path):
        with client.open(path) as response:
            return list(csv.DictReader(response.read().decode("utf-8-sig").splitlines()))

    with served(tmp_path) as app:
        client = Client(app.url)
        app.table.set_name("=Red")
        won = client.start()["game_id"]
        app.table.see(thrown(3, 4))
        for move in ("end", "rematch", "2 2"):
            client.move(move)
        client.start("beetle", ["Cy"])
        games = client.get("/api/history")["games"]
        assert [game["status"] for game in games] == ["on", "abandoned", "finished"]
        game = client.get(f"/api/history/{won}")
        assert (game["winner"], [move["move"] for move in game["moves"]]) == ("Ann", ["end", "3 4"])
        assert client.open(game["moves"][1]["picture"]).status == 200
        assert [client.ask(f"/api/history/{id}")[0] for id in (999, "x")] == [404, 400]
        first = rows("/api/history.csv")[0]
        assert (first["number"], first["game_id"]) == ("1", str(won))
        columns = ("table", "game_id", "player", "score", "winner", "won")
        assert [[row[key] for key in columns] for row in rows("/api/results.csv")[-2:]] == [
            ["'=Red", str(won), "Ann", "1", "Ann", "1"],
            ["'=Red", str(won), "Bob", "0", "Ann", "0"],
        ]
