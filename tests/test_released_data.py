"""What each released main stored opens whole, and gives the answers that it gave then."""

import csv
import io
import json
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from pi_app import settings
from pi_app.app import open_pins, open_table, running
from pi_app.camera.choice import CameraChoice
from pi_app.cli import cli
from pi_app.hall.app import running_hall
from tests.brokers import mosquitto_in
from tests.strips import Wled
from tests.tables import Client, EmptyTray, eventually

HERE = Path(__file__).parent / "released"
FOLDERS = {name: HERE / name for name in ("39cbbca", "49887f2")}
ANSWERS = {name: json.loads((each / "answers.json").read_bytes()) for name, each in FOLDERS.items()}
SCENE = np.full((1080, 1920, 3), 120, np.uint8)
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=FOLDERS)
def release(request):
    return request.param


@pytest.fixture(scope="module", params=["at the first start", "after a restart"])
def client(request, release, tmp_path_factory, reader):
    folder = shutil.copytree(FOLDERS[release] / "data", tmp_path_factory.mktemp("old") / "data")
    if request.param == "after a restart":
        open_table(folder).close()
    given = settings.load(FOLDERS[release] / "settings.toml")
    wled = Wled()
    if given.wled.host:
        given = replace(given, wled=replace(given.wled, host=wled.address))
    with (
        closing(wled),
        closing(open_table(folder)) as table,
        running(folder, table, EmptyTray(SCENE), reader, open_pins(given), settings=given) as app,
    ):
        app.camera_loop.start()  # a calibration applies once a frame has its size
        eventually(lambda: app.camera_loop.frame)
        yield Client(app.url)


def without_additions(answer, released):
    """Keys may be added to any object, and entries to the end of the legend."""
    if isinstance(answer, dict) and isinstance(released, dict):
        return {key: without_additions(answer[key], value) for key, value in released.items()}
    if isinstance(answer, list) and isinstance(released, list):
        return [without_additions(*pair) for pair in zip(answer, released, strict=True)]
    return answer


def assert_same_rows(client, route, text):
    """Columns may be added at the end."""
    released = list(csv.reader(io.StringIO(text.removeprefix("\ufeff"))))
    with client.open(route) as response:
        rows = csv.reader(io.StringIO(response.read().decode("utf-8-sig")))
    assert [row[: len(released[0])] for row in rows] == released, route


def test_json(client, release):
    for route, released in ANSWERS[release]["json"].items():
        status, answer = client.ask(route)
        assert (status == 200) == bool(released), route  # a refusal was recorded as {}
        if route == "/api/legend":
            del answer["signals"][len(released["signals"]) :]
        if route == "/api/strips":  # the rest tells how the WLED was faring
            kept = ("name", "pixels", "seats", "end")
            released = {"strips": [{key: each[key] for key in kept} for each in released["strips"]]}
        assert without_additions(answer, released) == released, route


def test_csv(client, release):
    for route, text in ANSWERS[release]["csv"].items():
        assert_same_rows(client, route, text)


def test_the_open_questions_picture(client, release):
    path = client.get()["question"]["picture"]
    stored = FOLDERS[release] / "data/recent" / Path(path).name
    assert client.open(path).read() == stored.read_bytes()


def test_settings(release):
    assert settings.load(FOLDERS[release] / "settings.toml").camera.mains == 60


def test_flags(release):
    for command, flags in ANSWERS[release]["flags"].items():
        listed = CliRunner().invoke(cli, [command, "--help"]).output.replace(",", " ").split()
        assert set(flags) <= set(listed), command


def test_the_chosen_camera():
    given = settings.load(FOLDERS["49887f2"] / "settings.toml")
    assert CameraChoice(FOLDERS["49887f2"] / "data", given).chosen.source == "demo"


def test_the_halls_results(tmp_path):
    folder = shutil.copytree(FOLDERS["49887f2"] / "hall/hall", tmp_path / "hall")
    with mosquitto_in(tmp_path) as broker:
        for _ in ("at the first start", "after a restart"):
            with running_hall(folder, settings.Broker.parse(broker.url)) as hall:
                for route, text in ANSWERS["49887f2"]["hall"].items():
                    assert_same_rows(Client(hall.url), route, text)
