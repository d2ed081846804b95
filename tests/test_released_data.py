"""A data folder and settings that the released main wrote open whole, and give its answers."""

import csv
import io
import json
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from pi_app import settings
from pi_app.app import open_pins, open_table, running
from pi_app.cli import cli
from tests.tables import Client, EmptyTray, eventually

RELEASED = Path(__file__).parent / "released"
ANSWERS = json.loads((RELEASED / "answers.json").read_bytes())
SCENE = np.full((1080, 1920, 3), 120, np.uint8)


@pytest.fixture(scope="module", params=["at the first start", "after a restart"])
def client(request, tmp_path_factory, reader):
    folder = shutil.copytree(RELEASED / "data", tmp_path_factory.mktemp("released") / "data")
    if request.param == "after a restart":
        open_table(folder).close()
    pins = open_pins(settings.load(RELEASED / "settings.toml"))
    with (
        closing(open_table(folder)) as table,
        running(folder, table, EmptyTray(SCENE), reader, pins) as app,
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


@pytest.mark.slow
@pytest.mark.parametrize("route", ANSWERS["json"])
def test_json(client, route):
    answer, released = client.get(route), ANSWERS["json"][route]
    if route == "/api/legend":
        del answer["signals"][len(released["signals"]) :]
    assert without_additions(answer, released) == released


@pytest.mark.parametrize("route", ANSWERS["csv"])
def test_csv(client, route):
    released = list(csv.reader(io.StringIO(ANSWERS["csv"][route])))
    with client.open(route) as response:
        rows = csv.reader(io.StringIO(response.read().decode("utf-8-sig")))
    assert [row[: len(released[0])] for row in rows] == released


def test_the_open_questions_picture(client):
    path = client.get()["question"]["picture"]
    assert client.open(path).read() == (RELEASED / "data/recent" / Path(path).name).read_bytes()


def test_settings():
    assert settings.load(RELEASED / "settings.toml").camera.mains == 60


@pytest.mark.parametrize("command", ANSWERS["flags"])
def test_flags(command):
    listed = CliRunner().invoke(cli, [command, "--help"]).output.replace(",", " ").split()
    assert set(ANSWERS["flags"][command]) <= set(listed)
