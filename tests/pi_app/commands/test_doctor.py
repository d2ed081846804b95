"""`dicewatch doctor`, on the demo's pictures and a stand-in for a Pi 5's GPIO chip."""

import itertools
import signal
import zipfile
from types import SimpleNamespace

import cv2
import pytest
from click.testing import CliRunner

from pi_app.commands import doctor
from pi_app.doctor import machine, parts, picture
from pi_app.pins import pins
from pi_app.pins.wiring import BUTTON, BUZZER, LIGHTS
from tests.lgpio_chip import Chips
from vision.demo import DemoTray
from vision.events import Frame

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tray():
    demo = DemoTray(seed=1)
    demo.throw(3)
    return demo.picture(60)


@pytest.fixture
def examine(tmp_path, monkeypatch, tray, reader):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(picture, "Reader", lambda: reader)
    monkeypatch.setattr(picture, "LONGEST_READ", 60)
    monkeypatch.setattr(machine, "LONGEST_SAVE", 60)
    monkeypatch.setattr(machine, "SENSORS", tmp_path)
    monkeypatch.setattr(pins, "TRIAL_ON", 0)
    monkeypatch.setattr(pins, "TRIAL_OFF", 0)

    def examine(*flags, images=(tray,), rate=25, settings="", answers=None):
        frames = (Frame(image, n / rate) for n, image in enumerate(itertools.cycle(images)))
        camera = SimpleNamespace(name="usb:0", frames=lambda: frames, close=lambda: None)
        if images:
            monkeypatch.setattr(picture.PictureChecks, "_open", lambda _: camera)
        monkeypatch.setattr(doctor, "someone_is_there", lambda: answers is not None)
        (tmp_path / "settings.toml").write_text(settings)
        places = ["--data-dir", tmp_path / "data", "--settings", tmp_path / "settings.toml"]
        result = CliRunner().invoke(
            doctor.doctor, list(map(str, [*places, *flags])), answers, catch_exceptions=False
        )
        lines = result.stdout.splitlines()
        result.fixes = {line[6:21].strip(): line for line in lines if line.startswith("FIX")}
        assert result.exit_code == bool(result.fixes)
        return result

    return examine


@pytest.fixture
def pi(monkeypatch, tmp_path):
    monkeypatch.setattr(machine, "output_of", lambda *_: "throttled=0x0\n")
    monkeypatch.setattr(parts, "BUTTON_SECONDS", 0.01)
    return Chips(header=4).install(monkeypatch, tmp_path)


def test_a_good_picture_needs_nothing(examine):
    result = examine()
    assert not result.fixes
    for subject in ("camera", "light", "focus", "pixels per die", "read time", "storage"):
        assert f"OK    {subject}" in result.stdout


@pytest.mark.parametrize(
    ("spoil", "subject", "words"),
    [
        (lambda image: [image // 12], "light", "too dark"),
        (lambda image: [image, image - image // 8], "light", "mains"),
        (lambda image: [cv2.GaussianBlur(image, (0, 0), 5)], "focus", "out of focus"),
        (
            lambda image: [cv2.resize(image, (280, 210), interpolation=3)],
            "pixels per die",
            "closer",
        ),
    ],
)
def test_a_poor_picture_is_named(examine, tray, spoil, subject, words):
    assert words in examine(images=spoil(tray)).fixes[subject]


def test_a_slow_camera(examine):
    assert "at 4 frames a second" in examine(rate=4).fixes["camera"]


def test_with_no_camera_the_rest_is_still_checked(examine):
    result = examine("--source", "usb:99", images=())
    assert list(result.fixes) == ["camera"] and "OK    storage" in result.stdout


def test_bad_settings_are_named_and_no_pin_is_touched(examine, pi):
    assert "both use GPIO17" in examine(settings="[pins]\nred = 17").fixes["settings"]
    assert not pi.claimed


def test_the_owner_is_asked_about_each_part(examine, pi):
    pi.busy[LIGHTS["seat1"]] = True
    result = examine(settings='[pins]\nseat6 = "none"', answers="y\nn\n" + "y\n" * 6)
    assert list(result.fixes) == ["green LED", "seat 1 LED", "button"]
    assert "GPIO23, header pin 16" in result.fixes["green LED"]
    assert "GPIO busy" in result.fixes["seat 1 LED"]
    assert "OK    buzzer" in result.stdout and pi.rises[BUZZER] == 2
    assert not any(pi.level)


def test_unattended_and_silent_it_neither_beeps_nor_claims_that_the_leds_work(
    examine, pi, monkeypatch
):
    monkeypatch.setattr(pins, "TRIAL_ON", 0.2)  # time for lgpio's own thread to raise the pin
    pi.grounded[BUTTON] = True
    result = examine("--silent")
    assert list(result.fixes) == ["button"]
    assert "SKIP  red LED" in result.stdout and pi.rises[LIGHTS["red"]]
    assert not pi.rises[BUZZER]


def test_a_weak_supply_heat_and_a_folder_that_cannot_be_made(examine, pi, monkeypatch, tmp_path):
    monkeypatch.setattr(machine, "output_of", lambda *_: "throttled=0x50000\n")
    (tmp_path / "thermal/thermal_zone0").mkdir(parents=True)
    (tmp_path / "thermal/thermal_zone0/temp").write_text("83200\n")
    (tmp_path / "data").touch()
    fixes = examine().fixes
    assert "dipped" in fixes["power"] and "83 °C" in fixes["temperature"]
    assert "cannot be written" in fixes["storage"]


def test_the_report_is_one_file_without_the_streams_password(examine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examine("--report", settings='camera.source = "rtsp://ann:secret@cam/live"')
    with zipfile.ZipFile("dicewatch-report.zip") as report:
        assert report.namelist() == ["report.txt", "picture.jpg", "marked.jpg"]
        text = report.read("report.txt").decode()
    assert "OK    focus" in text and "rtsp://cam/live" in text and "secret" not in text
