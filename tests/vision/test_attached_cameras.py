"""Pi and USB cameras, against doubles: none of this has run on real hardware."""

import sys
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from vision.cameras import CameraError, NoCamera, open_camera, pi, usb
from vision.cameras.newest import Newest
from vision.events import Frame

RIBBON = {"Id": "/base/soc/i2c0mux/i2c@1/imx708@1a", "Num": 1}
WEBCAM = {"Id": "/base/scb/pcie@7d500000/usb@0,0-1.3:1.0-046d:0825", "Num": 0}


@pytest.fixture(autouse=True)
def nothing_attached(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    monkeypatch.setattr(usb, "DEVICES", tmp_path)
    monkeypatch.setattr(usb.platform, "system", lambda: "Linux")


@pytest.fixture
def board(monkeypatch):
    """A Camera Module 3 behind a double of picamera2. Tests change the board to break it."""
    board = SimpleNamespace(
        attached=[WEBCAM, RIBBON],
        sensor=(4608, 2592),
        controls={"AfMode", "LensPosition"},
        focuses=True,
        busy=False,
        loose=False,
        held={},
        calls=[],
        repaired=threading.Event(),
    )

    def wait_for_frame(wait):
        assert isinstance(wait, float), "without a time limit, a loose cable blocks for ever"
        time.sleep(0.001)
        if board.loose:
            raise TimeoutError

    class Picamera2:
        @staticmethod
        def global_camera_info():
            return board.attached

        def __init__(self, camera_num=0):
            if board.busy:
                raise RuntimeError("Camera __init__ sequence did not complete.")
            board.number = camera_num
            self.sensor_resolution = board.sensor
            self.camera_controls = dict.fromkeys(board.controls)

        def create_video_configuration(self, main, buffer_count=6, sensor=None):
            return {"main": main, "sensor": sensor}

        def configure(self, camera_config):
            board.configuration = camera_config

        def start(self):
            board.calls.append("start")

        def autofocus_cycle(self, wait=None):
            self.set_controls({"AfMode": 1})
            wait_for_frame(wait)
            return board.focuses

        def capture_metadata(self, wait=None):
            wait_for_frame(wait)
            return {"LensPosition": 3.1}

        def set_controls(self, controls):
            if not set(controls) <= board.controls:
                raise RuntimeError("Control is not advertised by libcamera")
            board.held |= controls

        def capture_array(self, name="main", wait=None):
            wait_for_frame(wait)
            return np.zeros((9, 16, 3), np.uint8)

        def cancel_all_and_flush(self):
            board.calls.append("cancel")

        def stop(self):
            if board.loose:
                board.repaired.wait()
            board.calls.append("stop")

        def close(self):
            board.calls.append("close")

    monkeypatch.setitem(sys.modules, "picamera2", SimpleNamespace(Picamera2=Picamera2))
    monkeypatch.setattr(pi, "CLOSE_SECONDS", 0.2)
    yield board
    board.repaired.set()


@pytest.fixture
def webcam(tmp_path, monkeypatch):
    """One USB camera behind a double of OpenCV's capture."""
    webcam = SimpleNamespace(works=True, settings={}, released=False)
    webcam.device = tmp_path / "usb-046d_0825-video-index0"
    webcam.device.touch()
    (tmp_path / "usb-046d_0825-video-index1").touch()  # its metadata, not a second camera

    class VideoCapture:
        def __init__(self, source, backend, params):
            webcam.opened = (source, backend)

        def set(self, name, value):
            webcam.settings[name] = value

        def read(self):
            time.sleep(0.001)
            return (True, np.zeros((3, 4, 3), np.uint8)) if webcam.works else (False, None)

        def release(self):
            webcam.released = True

    monkeypatch.setattr(cv2, "VideoCapture", VideoCapture)
    return webcam


@pytest.mark.parametrize(
    ("sensor", "mode", "size"),
    [
        ((3280, 2464), (1640, 1232), (1640, 1232)),  # Module 2
        ((4608, 2592), (2304, 1296), (2304, 1296)),  # Module 3
        ((4056, 3040), (2028, 1520), (2028, 1520)),  # HQ
        ((1456, 1088), (1456, 1088), (1456, 1088)),  # Global Shutter
        ((9248, 6944), (4624, 3472), (2304, 1730)),  # 64 megapixels
    ],
)
def test_the_pi_camera_sees_its_full_field_in_opencvs_colour_order(board, sensor, mode, size):
    board.sensor = sensor
    with closing(open_camera("pi")) as camera:
        frames = camera.frames()
        assert next(frames).at < next(frames).at
    assert board.number == RIBBON["Num"]
    assert board.configuration == {
        "main": {"size": size, "format": "RGB888"},
        "sensor": {"output_size": mode},
    }
    assert board.calls == ["start", "cancel", "stop", "close"]


@pytest.mark.parametrize(("focuses", "position"), [(True, 3.1), (False, 2.5)])
def test_focus_is_found_once_and_held(board, focuses, position):
    board.focuses = focuses
    open_camera("pi").close()
    assert board.held == {"AfMode": 0, "LensPosition": position}


def test_a_lens_without_a_motor_is_left_alone(board):
    board.controls = set()
    open_camera("pi").close()
    assert board.held == {}


def test_a_loose_cable_is_reported_and_closing_still_returns(board):
    with closing(open_camera("pi")) as camera:
        frames = camera.frames()
        next(frames)
        board.loose = True
        with pytest.raises(CameraError, match="ribbon cable"):
            list(frames)
    assert board.calls == ["start", "cancel"]


def test_a_missing_pi_camera_says_what_to_check(board):
    board.attached = [WEBCAM]
    with pytest.raises(NoCamera, match="ribbon cable"):
        open_camera("pi")


def test_a_missing_picamera2_says_what_to_install():
    with pytest.raises(NoCamera, match="apt install python3-picamera2"):
        open_camera("pi")


def test_a_usb_camera_gives_frames_until_unplugged(webcam):
    with closing(open_camera("usb:0")) as camera:
        frames = camera.frames()
        next(frames)
        webcam.works = False
        with pytest.raises(CameraError, match=r"usb:0 stopped .* cable"):
            list(frames)
    assert webcam.opened == (str(webcam.device), cv2.CAP_V4L2)
    assert webcam.settings[cv2.CAP_PROP_FOURCC] == cv2.VideoWriter.fourcc(*"MJPG")
    assert webcam.released


def test_a_busy_usb_camera_is_refused_and_let_go(webcam):
    webcam.works = False
    with pytest.raises(CameraError, match="Close any other program"):
        open_camera("usb:0")
    assert webcam.released


def test_a_wrong_usb_number_lists_the_right_ones(webcam):
    with pytest.raises(NoCamera, match=r"No camera at usb:1\. .*: usb:0\.$"):
        open_camera("usb:1")


def test_no_usb_camera_suggests_the_demo():
    with pytest.raises(NoCamera, match="demo"):
        open_camera("usb:0")


@pytest.mark.parametrize(("busy", "name"), [(False, "Pi camera"), (True, "usb:0")])
def test_auto_takes_the_first_camera_that_works(board, webcam, busy, name):
    board.busy = busy
    with closing(open_camera("auto")) as camera:
        assert camera.name == name


def test_auto_does_not_hide_a_busy_camera_behind_the_demo(board):
    board.busy = True
    with pytest.raises(CameraError, match="busy"):
        open_camera("auto")


def test_auto_with_no_camera_is_the_demo():
    from vision.demo import DemoTray

    with closing(open_camera("auto")) as camera:
        assert isinstance(camera, DemoTray)


def test_a_driver_that_never_returns_is_reported():
    unwedged = threading.Event()

    def frames():
        unwedged.wait()
        yield Frame(np.zeros((3, 4, 3), np.uint8), 0)

    wedged = SimpleNamespace(name="usb:0", frames=frames, close=lambda: None)
    with closing(Newest(wedged, stall=0.05)) as camera:
        with pytest.raises(CameraError, match="usb:0 stopped"):
            next(camera.frames())
        unwedged.set()
