"""The owner picks the camera, on the real server, with streams that run on this machine."""

import json
import logging
from contextlib import closing

import pytest

from pi_app.camera.choice import FILE, CameraChoice
from pi_app.settings import Settings
from pi_app.settings.sections import CameraSettings
from tests.streams import PhoneCamera
from tests.tables import ELSEWHERE, Client, eventually, served
from tests.videos import numbered, write_video
from tests.webcams import Machine
from vision.demo import DemoTray

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    return Machine(tmp_path, monkeypatch)


@pytest.fixture
def phone():
    with PhoneCamera() as phone:
        yield phone


@pytest.fixture
def owner(tmp_path):
    with served(tmp_path) as app:
        app.camera_loop.start()
        client = Client(app.url)
        client.app = app
        yield client


def watching(owner, name):
    def sees():
        camera = owner.get()["camera"]
        return (camera["name"], camera["problem"]) == (name, None) and owner.app.camera_loop.frame

    return eventually(sees)


def test_a_webcam_is_found_picked_and_kept(owner, machine, tmp_path):
    machine.plug_in("Built-in", plug="usb-0:1")
    webcam = machine.plug_in("C270", plug="usb-0:2")
    cameras = owner.get("/api/cameras")["cameras"]
    assert [each["name"] for each in cameras] == ["Any camera", "Built-in", "C270", "Demo tray"]
    assert owner.ask("/api/camera", cameras[2]) == (200, {"chosen": str(webcam.device)})
    watching(owner, "C270")
    assert webcam.opened

    owner.ask("/api/camera", {"source": "demo"})
    watching(owner, "Demo tray")
    assert webcam.released and owner.ask("/api/demo/throw", {})[0] == 200

    owner.ask("/api/camera", cameras[2])
    with closing(CameraChoice(tmp_path, Settings()).open()) as camera:
        assert camera.name == "C270"


def test_the_choice_gives_way_to_the_flag_and_to_changed_settings(owner, tmp_path):
    owner.ask("/api/camera", {"source": "demo"})
    assert CameraChoice(tmp_path, Settings()).chosen.source == "demo"
    assert CameraChoice(tmp_path, Settings(), "usb:1").chosen.source == "usb:1"
    assert CameraChoice(tmp_path, Settings(camera=CameraSettings("pi"))).chosen.source == "pi"


@pytest.mark.parametrize("content", [b"", b"[]", b'{"format": 2}', b'{"format": 1, "source": 3}'])
def test_a_spoilt_choice_leaves_the_settings_in_force(tmp_path, content, caplog):
    (tmp_path / FILE).write_bytes(content)
    assert CameraChoice(tmp_path, Settings(camera=CameraSettings("pi"))).chosen.source == "pi"
    assert "Choose the camera again" in caplog.text


def test_a_phone_is_used_and_its_password_is_never_shown(owner, phone, tmp_path, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    typed, shown = f" ann:hunter2@{phone.address}/hunter2/video ", f"http://{phone.address}/..."
    for _ in range(2):
        assert owner.ask("/api/camera", {"address": typed}) == (200, {"chosen": shown})
    watching(owner, shown)
    assert phone.viewers == 1
    phone.stop()
    eventually(lambda: owner.get()["camera"]["problem"])
    said = json.dumps([owner.get(), owner.get("/api/cameras")]) + caplog.text
    assert "hunter2" not in said + "".join(capfd.readouterr())
    assert CameraChoice(tmp_path, Settings()).chosen.source == f"http://{typed.strip()}"
    assert (tmp_path / FILE).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ({"address": "{phone}"}, "sends a web page"),
        ({"address": "{phone}/film.avi"}, "a recording"),
        ({"address": "{phone}/missing"}, "404"),
        ({"address": "file://{film}"}, "begins with http://"),
        ({"address": "{film}"}, "begins with http://"),
        ({"address": ""}, "begins with http://"),
        ({"address": "{phone}/vi\ndeo"}, "begins with http://"),
        ({"address": "{phone}/" + "v" * 1000}, "at most 1000"),
        ({"source": "{film}"}, "not there now"),
        ({"source": "http://{phone}/video"}, "not there now"),
        ({}, '"source" must be given'),
    ],
)
def test_what_is_no_camera_is_refused_and_nothing_changes(owner, phone, tmp_path, body, says):
    film = write_video(tmp_path / "film.avi", numbered(20))
    phone.files["/film.avi"] = "video/avi", film.read_bytes()
    body = {key: text.format(phone=phone.address, film=film) for key, text in body.items()}
    status, answer = owner.ask("/api/camera", body)
    assert status == 400 and says in answer["error"]
    watching(owner, "an empty tray")
    assert not (tmp_path / FILE).exists()


def test_only_the_owner_may_look_or_choose(owner, phone, tmp_path):
    code = json.loads((tmp_path / "codes.json").read_text())["player"]
    player = Client(owner.url, Authorization=f"Bearer {code}", **ELSEWHERE)
    assert player.ask("/api/cameras")[0] == 403
    assert player.ask("/api/camera", {"address": f"{phone.address}/video"})[0] == 403
    assert phone.viewers == 0


def test_a_table_that_began_as_the_demo_keeps_its_calibration_afterwards(phone, tmp_path):
    with served(tmp_path, DemoTray()) as app:
        app.camera_loop.start()
        owner = Client(app.url)
        owner.app = app
        owner.ask("/api/camera", {"address": f"{phone.address}/video"})
        watching(owner, f"http://{phone.address}/video")
        assert not owner.get()["camera"]["demo"]
        corners = [[0.1, 0.1], [0.9, 0.1], [0.9, 0.9], [0.1, 0.9]]
        assert owner.ask("/api/tray", {"outline": corners})[0] == 200
    assert (tmp_path / "calibration.json").exists()


def test_each_camera_has_its_own_outline(owner, machine):
    def choose(camera):
        owner.ask("/api/camera", camera)
        watching(owner, camera["name"])
        return owner.get()["tray"]["outline"]

    machine.plug_in("Built-in", plug="usb-0:1")
    machine.plug_in("C270", plug="usb-0:2")
    cameras = owner.get("/api/cameras")["cameras"][:0:-1]  # the demo first
    outlines = [[[0.1, 0.1], [right, 0.1], [0.5, 0.9]] for right in (0.7, 0.8, 0.9)]
    for camera, outline in zip(cameras, outlines, strict=True):
        assert choose(camera) is None
        assert owner.ask("/api/tray", {"outline": outline})[0] == 200
    assert list(map(choose, cameras)) == outlines
