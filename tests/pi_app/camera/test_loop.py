"""The camera loop when things go wrong, and what systemd is told of it."""

import itertools
import os
import socket
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from pi_app.appliance import systemd
from pi_app.calibration import Calibrator
from pi_app.camera import loop as camera_loop
from pi_app.camera.loop import CameraLoop
from tests.tables import PICTURE, eventually, thrown
from vision.cameras import CameraError, Reconnecting, newest
from vision.cameras.newest import NewestFrame
from vision.events import Frame
from vision.watcher import Watcher

pytestmark = pytest.mark.slow


class Cable:
    """A camera that a test can unplug, and whose driver then hangs until `freed`."""

    name = "usb:0"

    def __init__(self):
        self.plugged = True
        self.freed = threading.Event()
        self.freed.set()

    def open(self):
        if not self.plugged:
            raise CameraError("No camera.")
        return NewestFrame(self)

    def frames(self):
        for number in itertools.count():
            time.sleep(0.01)
            if not self.plugged:
                raise CameraError("It stopped.")
            yield Frame(PICTURE, number / 100)

    def close(self):
        self.freed.wait()


@pytest.fixture
def rig(table, reader, monkeypatch):
    monkeypatch.setattr(camera_loop, "RETRY_SECONDS", 0.01)
    cable, watcher = Cable(), Watcher(reader)
    monkeypatch.setattr(camera_loop, "Watcher", lambda _: watcher)
    camera = Reconnecting("the camera", cable.open)
    with closing(CameraLoop(camera, reader, table, Calibrator(None, table))) as loop:
        loop.start()
        eventually(lambda: loop.frame)
        yield SimpleNamespace(cable=cable, watcher=watcher, loop=loop)
        cable.freed.set()


@pytest.fixture
def pings(monkeypatch):
    """Whether feeding a watchdog reaches a stand-in for systemd."""
    name = f"dicewatch-test-{os.getpid()}"
    monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as listener:
        listener.bind(f"\0{name}")

        def pings(watchdog):
            watchdog.feed()
            try:
                return listener.recv(99) == b"WATCHDOG=1"
            except BlockingIOError:
                return False

        yield pings


def test_an_unplugged_camera_is_told_once_and_comes_back_by_itself(rig, table, caplog):
    rig.cable.plugged = False
    eventually(lambda: table.state["camera"]["problem"] == "No camera.")
    assert table.move("3 4")["scores"]["Ann"] == 1
    rig.cable.plugged = True
    eventually(lambda: table.state["camera"]["problem"] is None)
    assert caplog.messages[-3:] == ["It stopped.", "No camera.", "Watching usb:0."]


def test_a_throw_that_the_camera_drops_out_of_is_asked_about(rig, table):
    waiting = [thrown(3, 4)]
    rig.watcher.finish = lambda: [waiting.pop()] if waiting else []
    rig.cable.plugged = False
    eventually(lambda: table.state["question"])
    assert table.state["scores"]["Ann"] == 0


def test_a_fault_in_the_watcher_does_not_end_the_evening(rig, table, caplog):
    rig.watcher.see = lambda _: 1 / 0
    eventually(lambda: "ZeroDivisionError" in str(table.state["camera"]["problem"]))
    assert "Traceback" in caplog.text
    del rig.watcher.see
    eventually(lambda: table.state["camera"]["problem"] is None)


def test_dice_takes_the_frames_from_the_tray_and_gives_them_back(rig, table):
    table.start("dice", ["Ann", "Bob"])
    eventually(lambda: "station" in str(table.state["camera"]["advice"]))
    seen, shown = [], rig.loop.frame
    rig.watcher.see = lambda frame: seen.append(frame) or []
    eventually(lambda: rig.loop.frame.at > shown.at + 0.05)
    assert not seen
    table.move("end")
    eventually(lambda: seen)


def test_a_recording_on_a_server_is_not_played_twice(table, reader):
    cable = Cable()
    cable.plugged = False
    camera = Reconnecting("a film", lambda: NewestFrame(cable, paced=True))
    with closing(CameraLoop(camera, reader, table, Calibrator(None, table))) as loop:
        loop.start()
        assert loop.wait(20)


def test_the_watchdog_starves_only_while_a_frame_hangs(rig, pings, monkeypatch):
    monkeypatch.setattr(systemd, "LONGEST_FRAME", 0.05)
    watchdog, unstuck = systemd.Watchdog(rig.loop), threading.Event()
    eventually(lambda: pings(watchdog))
    rig.watcher.see = lambda _: unstuck.wait() and []
    eventually(lambda: not pings(watchdog))
    unstuck.set()
    eventually(lambda: pings(watchdog))


def test_a_stuck_driver_asks_for_a_restart_but_not_too_soon(rig, pings, monkeypatch):
    monkeypatch.setattr(newest, "CLOSE_SECONDS", 0.05)
    watchdog = systemd.Watchdog(rig.loop)
    rig.cable.freed.clear()
    rig.cable.plugged = False
    eventually(lambda: rig.loop.camera_is_stuck)
    assert pings(watchdog) and not watchdog.wants_restart
    monkeypatch.setattr(systemd, "SHORTEST_LIFE", 0)
    assert watchdog.wants_restart


def test_the_table_tells_the_watcher_of_the_cup_and_reads_the_tray_through_it(rig, table):
    table.set_cup(True)
    eventually(lambda: rig.watcher.cup)
    rig.watcher.read_tray = lambda: thrown(3, 4)
    assert table.move("read")["scores"]["Ann"] == 1


def test_a_switch_closes_the_old_camera_and_asks_about_its_last_throw(rig, table):
    waiting, other = [thrown(3, 4)], Cable()
    other.name = "usb:1"
    rig.watcher.finish = lambda: [waiting.pop()] if waiting else []
    rig.loop.switch(NewestFrame(other))
    eventually(lambda: table.state["question"] and rig.loop.picture())
    assert (table.state["camera"]["name"], table.state["camera"]["problem"]) == ("usb:1", None)


def test_the_picture_follows_a_frame_that_changes_size(table, reader):
    camera = Cable()
    camera.frames = lambda: iter([Frame(PICTURE, 0), Frame(cv2.resize(PICTURE, (200, 90)), 0.1)])
    with closing(CameraLoop(camera, reader, table, Calibrator(None, table))) as loop:
        loop.start()
        assert loop.wait(20)
        assert cv2.imdecode(np.frombuffer(loop.picture(), np.uint8), 0).shape == (90, 200)
        assert table.state["camera"]["problem"] == "usb:0 has ended."
