"""`import dicewatch`, as its manual page describes it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import pytest

import dicewatch
from tests.videos import write_video
from vision.demo import DemoTray

MANUAL = (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8")
READ, WATCH, START = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
THROWN = [1, 6]  # the faces that the demo's seed lands on


@pytest.fixture
def tray(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tray = DemoTray(3)
    tray.throw(2)
    return tray


def test_the_manuals_photo(tray, capsys):
    cv2.imwrite("photo.jpg", tray.picture(9))
    exec(READ, {})
    assert capsys.readouterr().out == f"{THROWN}\n"


@pytest.mark.slow
def test_the_manuals_video(tray, capsys):
    write_video(Path("throws.mp4"), (tray.picture(step / 25) for step in range(80)), 25)
    exec(WATCH, {})
    assert capsys.readouterr().out == f"{THROWN}\n"


def test_the_manuals_game(capsys):
    exec(START, {})
    assert capsys.readouterr().out == "Seven. Ann throws in.\n{'Ann': 0, 'Bob': 0}\n"


def test_a_list_of_numbers_is_a_throw():
    game = dicewatch.start("hazard", ["Ann", "Bob"])
    assert game.play([3, 4])["say"] == game.play(np.array([4, 3]))["say"] == "Seven. Ann throws in."
    assert "1 to 6" in game.play((7, 7))["error"]


def test_the_version_is_the_packages():
    assert re.fullmatch(r"\d+\.\d+\.\d+", dicewatch.__version__)


def test_bytes_and_a_pillow_image_read_as_their_file_does(tray):
    upright = PIL.Image.fromarray(tray.picture(9)[..., ::-1])
    exif = PIL.Image.Exif()
    exif[PIL.ExifTags.Base.Orientation] = 6
    upright.rotate(90, expand=True).save("photo.jpg", exif=exif, quality=95)
    from_file = dicewatch.read("photo.jpg")
    assert from_file.values == THROWN
    assert dicewatch.read(Path("photo.jpg").read_bytes()).dice == from_file.dice
    with PIL.Image.open("photo.jpg") as opened:
        assert dicewatch.read(opened).dice == from_file.dice
        assert opened.size == upright.size[::-1]  # the caller's image is not turned
    with pytest.raises(dicewatch.PhotoError, match="not a picture"):
        dicewatch.read(b"two fives")


@pytest.mark.parametrize("change", [cv2.COLOR_BGR2GRAY, cv2.COLOR_BGR2BGRA])
def test_an_array_may_be_grey_or_have_alpha_or_be_a_view(tray, change):
    assert dicewatch.read(cv2.cvtColor(tray.picture(9), change)[::-1, ::-1]).values == THROWN


@pytest.mark.parametrize(
    "array", [np.zeros((9, 9, 3)), np.zeros((0, 9, 3), "u1"), np.zeros((3, 9, 9), "u1")]
)
def test_an_array_that_is_no_picture(array):
    with pytest.raises(ValueError, match="uint8 array"):
        dicewatch.read(array)


def test_bad_input_is_named(tmp_path):
    with pytest.raises(dicewatch.PhotoError, match="no such file"):
        dicewatch.read(tmp_path / "lost.jpg")
    with pytest.raises(dicewatch.CameraError, match="no such file"):
        next(dicewatch.watch(tmp_path / "lost.mp4"))
    with pytest.raises(dicewatch.Refused, match="no game"):
        dicewatch.start("chess", ["Ann"])
    with pytest.raises(dicewatch.Refused, match="as a list"):
        dicewatch.start("hazard", "Ann")


@pytest.mark.slow
def test_states_are_those_that_the_command_prints():
    moves, game = ["1 1", "9 9", "pick Bob, Cy"], dicewatch.start("three-man", ["Ann", "Bob", "Cy"])
    flags = ["play", "three-man", "--players", "Ann,Bob,Cy", "--json"]
    printed = subprocess.check_output(
        [sys.executable, "-m", "pi_app", *flags], input="\n".join(moves), text=True
    ).splitlines()
    states = [game.play(move) for move in moves]
    assert states == list(map(json.loads, printed))
    assert set(states[1]) == set(dicewatch.State.__annotations__)


@pytest.mark.slow
def test_it_loads_no_server_and_no_pins():
    code = "import dicewatch, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "dicewatch" in loaded and not {"flask", "gpiozero", "pi_app"} & set(loaded)
