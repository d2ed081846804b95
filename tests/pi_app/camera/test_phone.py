"""A phone's frames, its invitation and HTTPS, against the real server."""

import socket
import ssl
from contextlib import closing, contextmanager
from http.client import HTTPSConnection
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest

from pi_app.access import Role
from pi_app.camera.choice import CameraChoice
from pi_app.settings import Settings
from tests.tables import ELSEWHERE, Client, eventually, served
from tests.videos import number_of, numbered
from vision.cameras import CameraError, PhoneCamera, open_camera, phone

pytestmark = pytest.mark.slow


def jpeg(image):
    return cv2.imencode(".jpg", image)[1].tobytes()


FRAMES = [jpeg(image) for image in numbered(9)]


@contextmanager
def table_in(folder, https_port=0, port=0):
    with served(folder, PhoneCamera(), port=port, https_port=https_port) as app:
        app.camera_loop.start()
        yield app


@pytest.fixture
def app(tmp_path):
    with table_in(tmp_path) as app:
        yield app


def invitation(app):
    link = urlsplit(Client(app.url).ask("/api/camera/invitation", {})[1]["link"])
    assert (link.scheme, link.port) == ("https", app.https_port)
    return f"{link.path}?{link.query}"


def accept(app, path):
    with Client(app.url, **ELSEWHERE).open(path) as response:
        cookie = response.headers.get("Set-Cookie", "").partition(";")[0]
    return Client(app.url, **ELSEWHERE, Cookie=cookie)


def send(client, at, content=FRAMES[0]):
    return client.ask(f"/api/frame?at={at}", content)


def problem(app):
    return app.table.state["camera"]["problem"]


def test_an_invitation_lets_one_phone_send_frames_and_nothing_else(app):
    path = invitation(app)
    invited, second = accept(app, path), accept(app, path)
    assert send(invited, 1) == (200, {"used": True, "advice": None, "silent": False})
    assert send(second, 2)[0] == send(accept(app, "/camera?invitation="), 2)[0] == 401
    for route in ("/api/state", "/api/picture.jpg", "/static/page.js", "/api/codes"):
        assert invited.ask(route)[0] == 401
    assert invited.ask("/api/camera/invitation", {})[0] == 401
    assert invited.ask("/camera/page.js")[0] == 404
    player = Client(app.url, **ELSEWHERE, Authorization=f"Bearer {app.access.code(Role.PLAYER)}")
    assert send(player, 3)[0] == 403


def test_an_old_invitation_is_refused(app, monkeypatch):
    monkeypatch.setattr("pi_app.camera.invitation.VALID_SECONDS", 0)
    assert send(accept(app, invitation(app)), 1)[0] == 401


@pytest.mark.parametrize("event", ["another phone", "another camera", "a new owner's code"])
def test_a_phone_is_shut_out_by(app, event):
    invited, owner = accept(app, invitation(app)), Client(app.url)
    if event == "another phone":
        accept(app, invitation(app))
    elif event == "another camera":
        assert owner.ask("/api/camera", {"source": "demo"})[0] == 200
        assert send(owner, 1)[0] == 409
        assert owner.ask("/api/camera", {"source": "phone"})[0] == 200
    else:
        app.access.change(Role.OWNER)
    assert send(invited, 1)[0] == 401


def test_a_restart_keeps_the_choice_the_ticket_and_the_certificate(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with table_in(tmp_path, port=port) as app:
        Client(app.url).ask("/api/camera", {"source": "demo"})
        Client(app.url).ask("/api/camera", {"source": "phone"})
        invited = accept(app, invitation(app))
    trusting = ssl.create_default_context(cafile=tmp_path / "https.pem")
    trusting.verify_flags &= ~ssl.VERIFY_X509_STRICT
    assert isinstance(CameraChoice(tmp_path, Settings()).open(), PhoneCamera)
    with table_in(tmp_path, port=port) as app:
        assert send(invited, 1)[0] == 200
        with (
            socket.create_connection(("127.0.0.1", app.https_port)),  # it never shakes hands
            closing(
                HTTPSConnection("localhost", app.https_port, timeout=5, context=trusting)
            ) as line,
        ):
            line.request("GET", "/api/state")
            assert line.getresponse().status == 200


def test_with_the_second_port_taken_the_table_plays_and_says_so(tmp_path, caplog):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        table_in(tmp_path, taken.getsockname()[1]) as app,
    ):
        assert Client(app.url).start()["game"] == "hazard"
        status, answer = Client(app.url).ask("/api/camera/invitation", {})
    assert status == 409 and "is in use" in answer["error"] and "--https-port" in caplog.text


@pytest.mark.parametrize(
    ("at", "content", "status", "why"),
    [
        (1, b"", 400, "JPEG"),
        (1, cv2.imencode(".png", numbered(1)[0])[1].tobytes(), 400, "JPEG"),
        (1, jpeg(np.random.default_rng(0).integers(0, 255, (99, 99), "u1"))[:2000], 400, "whole"),
        (1, jpeg(np.zeros((2000, 2000), np.uint8)), 413, "2,764,800 pixels"),
        (1, FRAMES[0] + bytes(phone.MOST_BYTES), 413, "1000000 bytes"),
        *((at, FRAMES[0], 400, "?at=") for at in ("", "soon", "nan", "inf")),
    ],
    ids=range(9),
)
def test_what_is_no_frame_is_refused(app, at, content, status, why):
    answer = send(Client(app.url), at, content)
    assert answer[0] == status and why in answer[1]["error"]
    assert app.camera_loop.frame is None


def test_silence_is_shown_and_mends_itself_on_a_new_clock(app, monkeypatch):
    monkeypatch.setattr(phone, "SILENT_SECONDS", 0.3)
    eventually(lambda: problem(app) == phone.NO_PHONE)
    for at, frame in ((5000, 1), (7, 2)):
        send(Client(app.url), at, FRAMES[frame])
        eventually(lambda frame=frame: (seen := app.camera_loop.frame) and number_of(seen) == frame)
        eventually(lambda: problem(app) == phone.SILENT)


@pytest.fixture
def camera(monkeypatch):
    monkeypatch.setattr(phone, "SILENT_SECONDS", 60)
    camera = PhoneCamera()
    camera.receive(FRAMES[0], 100.0, "a")
    return camera


def test_only_the_newest_frame_is_held_and_a_late_one_is_dropped(camera):
    used = [camera.receive(FRAMES[number], 100 + number / 10, "a") for number in (1, 3, 2, 3)]
    assert used == [True, True, False, False]
    frame = next(camera.frames())
    assert (number_of(frame), frame.at) == (3, pytest.approx(0.3))


def test_one_phone_is_the_camera_at_a_time(camera):
    with pytest.raises(phone.Taken):
        camera.receive(FRAMES[1], 101, "b")


def test_a_flood_is_refused(monkeypatch):
    monkeypatch.setattr(phone, "MOST_RATE", 3)
    camera = PhoneCamera()
    with pytest.raises(phone.TooFast):
        for step in range(phone.MOST_RATE + 1):
            camera.receive(FRAMES[0], 101 + step, "a")


def test_a_turned_phone_breaks_the_frames_for_a_moment(camera):
    turned = jpeg(np.rot90(numbered(1)[0]))
    camera.receive(turned, 101, "a")
    with pytest.raises(CameraError, match="was turned"):
        next(camera.frames())
    camera.receive(turned, 101 + phone.TURN_SECONDS, "a")
    assert next(camera.frames()).image.shape == (64, 48, 3)


def test_a_command_with_no_page_says_what_to_use():
    with pytest.raises(CameraError, match="dicewatch --source phone"):
        open_camera("phone")
