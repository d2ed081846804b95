"""Storing the calibration, and its routes."""

import json
from contextlib import closing
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from pi_app.app import open_table
from pi_app.calibration import BUMPED, Calibrator
from tests.printed import TRAY, Scene, knocked, module_3
from tests.tables import Client, served
from vision.calibration.fitting import CalibrationError, laid
from vision.events import Frame

pytestmark = pytest.mark.slow

POSE = module_3(410, 30, size=(960, 540))
BARE = Scene(POSE, tray=True)
CARDS = replace(BARE, sheets={1: laid(1, -80, 0, -1.5), 2: laid(2, 80, 0, 1.5)})
MOVED = knocked(POSE, (1, 2, 0))
OUTLINE = tuple(map(tuple, (POSE.project(TRAY) / POSE.size).tolist()))
STATION = {"seat": 1, "anchor": [0.5, 0.6], "player": [0.5, 0.9]}


@pytest.fixture
def table(tmp_path):
    with closing(open_table(tmp_path)) as table:
        yield table


def started(folder, table, scene):
    calibrator = Calibrator(folder, table)
    calibrator.see(Frame(scene.picture(), 0))
    return calibrator


def tapped(folder, table):
    calibrator = started(folder, table, BARE)
    with calibrator.changing() as surveyor:
        surveyor.mark_tray(OUTLINE, (300, 220))
        surveyor.mark_stations({3: ((0.5, 0.6), (0.5, 0.9))})
    return calibrator


def test_a_calibration_outlasts_a_restart(tmp_path, table):
    before = tapped(tmp_path, table)
    after = started(tmp_path, table, BARE)
    assert after.report() == before.report()
    assert after.current.stations == before.current.stations
    assert (after.advice, table.outline) == (None, OUTLINE)


def test_a_camera_that_moved_while_it_was_off_is_noticed(tmp_path, table):
    tapped(tmp_path, table)
    after = started(tmp_path, table, replace(BARE, pose=MOVED))
    assert (after.pose, after.advice) == (None, BUMPED)


def test_the_tables_outline_follows_the_markers(tmp_path, table):
    with started(tmp_path, table, CARDS).changing() as surveyor:
        surveyor.mark_tray(OUTLINE)
    assert started(tmp_path, table, replace(CARDS, pose=MOVED)).advice is None
    assert np.array(table.outline) == pytest.approx(MOVED.project(TRAY) / POSE.size, abs=0.003)


def test_cards_that_were_packed_away_leave_no_warning(tmp_path, table):
    assert started(tmp_path, table, CARDS).pose
    after = started(tmp_path, table, replace(BARE, pose=MOVED))
    assert (after.pose, after.advice) == (None, None)


def test_the_demo_may_change_its_scene(table):
    calibrator = tapped(None, table)
    calibrator.see(Frame(replace(CARDS, pose=MOVED).picture(), 30))
    assert (len(calibrator.current.stations), calibrator.advice) == (2, None)


def test_small_dice_at_a_station_are_warned_of_only_in_dice(tmp_path, table):
    calibrator = started(tmp_path, table, CARDS)
    assert calibrator.advice is None
    table.start("dice", ["Ann", "Bob"], {})
    assert "seats 1 and 2 are too small" in calibrator.advice
    assert calibrator.report()["warnings"] == [calibrator.advice]


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda text: text[: len(text) // 2], "is damaged"),
        (lambda text: "", "is damaged"),
        (lambda text: "[]", "is damaged"),
        (lambda text: text.replace('"focal": ', '"focal": -'), "is damaged"),
        (lambda text: text.replace('"eye": [', '"eye": [NaN, '), "is damaged"),
        (lambda text: text.replace('"grey": "', '"grey": "AAAA'), "is damaged"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer dicewatch"),
    ],
)
def test_an_unusable_file_is_kept_and_reported(tmp_path, table, spoil, why):
    tapped(tmp_path, table)
    file, older = tmp_path / "calibration.json", tmp_path / "calibration-unusable-1.json"
    spoilt = spoil(file.read_text())
    file.write_text(spoilt)
    older.write_text("older")

    calibrator = started(tmp_path, table, BARE)
    assert why in calibrator.advice and "calibration-unusable-2.json" in calibrator.advice
    assert (calibrator.pose, table.outline) == (None, OUTLINE)
    assert tapped(tmp_path, table).advice is None
    assert (tmp_path / "calibration-unusable-2.json").read_text() == spoilt
    assert older.read_text() == "older"


def test_a_failed_write_leaves_the_old_file_whole_and_says_so(tmp_path, table, monkeypatch):
    calibrator = tapped(tmp_path, table)
    monkeypatch.setattr("os.fsync", Mock(side_effect=OSError(28, "No space left on device")))
    with calibrator.changing() as surveyor:
        surveyor.mark_stations({})
    assert "was not stored" in calibrator.advice
    assert calibrator.current.stations == ()
    assert len(json.loads((tmp_path / "calibration.json").read_text())["layout"]["marked"]) == 1


def test_a_table_is_new_until_it_is_calibrated_or_its_owner_is_done_with_the_guide(tmp_path, table):
    calibrator = started(tmp_path, table, BARE)
    assert calibrator.report()["new"]
    calibrator.note_set_up()
    assert not calibrator.report()["new"] and not Calibrator(tmp_path, table).report()["new"]
    assert not tapped(tmp_path / "other", table).report()["new"]


def test_a_real_camera_takes_over_from_the_demo(tmp_path, table):
    report = tapped(tmp_path, table).report()
    calibrator = Calibrator(None, table)
    calibrator.use_folder(tmp_path)
    calibrator.see(Frame(BARE.picture(), 0))
    assert calibrator.report() == report


def test_a_crossed_outline_is_refused_and_a_hollow_one_is_not(table):
    with started(None, table, BARE).changing() as surveyor:
        with pytest.raises(CalibrationError, match="crosses itself"):
            surveyor.mark_tray(((0.1, 0.1), (0.9, 0.9), (0.9, 0.1), (0.1, 0.4)))
        surveyor.mark_tray(((0.1, 0.1), (0.9, 0.1), (0.5, 0.4), (0.9, 0.9), (0.1, 0.9)))
    assert len(table.outline) == 5


def test_routes(tmp_path):
    with served(tmp_path) as app:
        client = Client(app.url)

        def refusal(path, body):
            status, answer = client.ask(f"/api/{path}", body)
            assert status == 400
            return answer["error"]

        assert "no picture yet" in refusal("calibration/markers", {})
        app.camera_loop.calibrator.see(Frame(BARE.picture(), 0))
        assert "No markers show" in refusal("calibration/markers", {})
        assert "Measure the table" in refusal("calibration/stations", {"stations": [STATION]})
        for size in ([300], [300, "220"], [300, float("nan")], [True, 220], "big"):
            assert '"size"' in refusal("tray", {"outline": OUTLINE, "size": size})
        assert "four corners" in refusal("tray", {"outline": OUTLINE[:3], "size": [300, 220]})

        _, report = client.ask("/api/tray", {"outline": OUTLINE, "size": [300, 220]})
        assert report["camera"]["tilt"] == pytest.approx(30, abs=0.5)
        assert client.get()["tray"]["outline"] == [list(corner) for corner in OUTLINE]
        for stations, why in [
            ("all", "must be a list"),
            ([STATION | {"seat": 7}], "from 1 to 6"),
            ([STATION, STATION], "its own"),
            ([STATION | {"anchor": [2, 0]}], "from 0 to 1"),
            ([STATION | {"player": STATION["anchor"]}], "Tap further"),
            ([STATION, STATION | {"seat": 2}], "too close"),
        ]:
            assert why in refusal("calibration/stations", {"stations": stations})

        at_the_edge = {"stations": [{"seat": 1, "anchor": [0.5, 0.9], "player": [0.5, 1]}]}
        _, report = client.ask("/api/calibration/stations", at_the_edge)
        assert client.ask("/api/calibration/stations", report) == (200, report)

        assert client.ask("/api/calibration/forget", {})[1]["camera"] is None
        assert client.get()["tray"]["outline"] is None
        assert "a4 or letter" in refusal("mat.pdf?paper=a3", None)
        with client.open("/api/mat.pdf?paper=letter&seats=0") as response:
            assert response.read().startswith(b"%PDF")


def test_deleting_the_history_deletes_the_calibrations_picture(tmp_path):
    with closing(open_table(tmp_path)) as table:
        tapped(tmp_path, table)
    file, unusable = tmp_path / "calibration.json", tmp_path / "calibration-unusable-1.json"
    unusable.write_bytes(file.read_bytes())
    assert json.loads(file.read_text())["backdrop"]
    with served(tmp_path) as app:
        assert Client(app.url).ask("/api/history/delete", {})[0] == 200
        calibrator = app.camera_loop.calibrator
        calibrator.see(Frame(BARE.picture(), 0))
        assert (len(calibrator.current.stations), calibrator.advice) == (1, None)
        calibrator.note_set_up()
    assert json.loads(file.read_text())["backdrop"] is None and not unusable.exists()
