"""Pi and USB cameras, against doubles: none of this has run on real hardware."""

import sys
import threading
from contextlib import closing
from itertools import groupby, islice
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import videodev2

from tests.picamera import EXPOSURE, RELEASES, RIBBON, WEBCAM, Board
from tests.tables import eventually
from tests.webcams import PICTURE, Machine
from vision.cameras import (
    CameraError,
    NoCamera,
    Setup,
    attached_cameras,
    exposure,
    lasting_camera,
    macos,
    newest,
    open_camera,
    pi,
    reconnecting,
    usb,
)
from vision.cameras.newest import NewestFrame
from vision.events import Frame


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    return Machine(tmp_path, monkeypatch)


@pytest.fixture(params=RELEASES)
def board(request, monkeypatch):
    board = Board()
    for name, module in board.modules(request.param).items():
        monkeypatch.setitem(sys.modules, name, module)
    monkeypatch.setattr(pi, "CLOSE_SECONDS", 0.1)
    yield board
    board.repaired.set()


def run_until(camera, condition):
    for frame in camera.frames():
        assert frame.at < 20, "waited in vain"
        if condition():
            return


@pytest.fixture
def webcam(machine):
    return machine.plug_in()


@pytest.mark.slow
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
        first, second = next(frames), next(frames)
    assert first.at < second.at
    small = board.configuration["lores"]["size"]
    assert small == (512, pytest.approx(512 * size[1] / size[0], abs=1))
    assert first.small.shape == small[::-1] and (first.small == 90).all()
    assert board.configuration == {
        "lores": {"size": small, "format": "YUV420"},
        "colour_space": "sYCC",
        "main": {"size": size, "format": "RGB888"},
        "sensor": {"output_size": mode},
        "transform": (False, False),
        "buffer_count": 3,
    }
    assert board.calls == ["open", "start", "cancel", "stop", "close"]


@pytest.mark.slow
@pytest.mark.parametrize(("focuses", "position"), [(True, 3.1), (False, 2.5), (None, 2.5)])
def test_focus_is_found_once_and_held(board, focuses, position):
    board.focuses = focuses
    open_camera("pi").close()
    assert (board.held["AfMode"], board.held["LensPosition"]) == (0, position)


@pytest.mark.slow
def test_a_fixed_lens_and_a_mono_sensor_are_asked_only_what_they_offer(board, monkeypatch):
    monkeypatch.setattr(exposure, "METERING", 0)
    board.controls = EXPOSURE
    with closing(open_camera("pi")) as camera:
        next(camera.frames())
    assert board.held == {"ExposureValue": 0, "ExposureTime": 20_000, "AnalogueGain": 6}


@pytest.mark.slow
@pytest.mark.parametrize(("mains", "period"), [(50, 10_000), (60, 8333)])
def test_the_owners_choices_reach_the_camera(board, mains, period):
    setup = Setup(mains=mains, width=1280, focus=50, exposure=-1, upside_down=True)
    open_camera("pi", setup=setup).close()
    assert board.held == {
        "AeFlickerMode": 1,
        "AeFlickerPeriod": period,
        "ExposureValue": -1,
        "AfMode": 0,
        "LensPosition": 2,
    }
    assert board.configuration["main"]["size"] == (1280, 720)
    assert board.configuration["sensor"] == {"output_size": (2304, 1296)}
    assert board.configuration["transform"] == (True, True)


@pytest.mark.slow
def test_exposure_is_held_until_the_lights_go_down(board, monkeypatch):
    monkeypatch.setattr(exposure, "METERING", 0.1)
    monkeypatch.setattr(exposure, "LASTING", 0.05)
    camera = pi.PiCamera()
    run_until(camera, lambda: "ColourGains" in board.held)
    assert (board.held["ExposureTime"], board.held["AwbEnable"]) == (20_000, False)
    frames = camera.frames()
    while next(frames).at < 0.15:
        pass
    board.picture, board.metadata["ExposureTime"] = board.picture // 3, 30_000
    times = (next(frames) and board.held["ExposureTime"] for _ in range(1000))
    assert list(islice((time for time, _ in groupby(times) if time != 20_000), 2)) == [0, 30_000]
    camera.close()


def test_neither_a_passing_shadow_nor_a_resting_arm_shifts_the_exposure():
    def picture(at):
        image = np.full((320, 320, 3), 30 if 3 < at < 7 or at > 30 else 90, np.uint8)
        if 10 < at < 25:
            image[:100] = 220
        return image

    meter = exposure.Exposure()
    steps = {at: meter.step(Frame(picture(at), at)) for at in np.arange(0, 45, 0.5)}
    assert {at: step for at, step in steps.items() if step} == {
        1.5: "hold",
        35: "meter",
        36.5: "hold",
    }


@pytest.mark.slow
def test_an_unplugged_camera_is_reported_and_comes_back(board):
    with closing(lasting_camera("pi")) as camera:
        frames = camera.frames()
        next(frames)
        board.loose = True
        with pytest.raises(CameraError, match=r"stopped sending .* ribbon cable"):
            list(frames)
        with pytest.raises(CameraError, match="ribbon cable"):
            next(camera.frames())
        board.attached = []
        with pytest.raises(NoCamera):
            next(camera.frames())
        board.attached, board.loose = [RIBBON], False
        assert next(camera.frames()).image is board.picture
    eventually(lambda: board.calls.count("close") == board.calls.count("open") == 3)


@pytest.mark.slow
def test_a_camera_that_hangs_in_stopping_is_not_opened_again_until_it_lets_go(board, monkeypatch):
    monkeypatch.setattr(newest, "CLOSE_SECONDS", 0.05)
    with closing(lasting_camera("pi")) as camera:
        frames = camera.frames()
        next(frames)
        board.loose, board.hangs_in = True, "stop"
        with pytest.raises(CameraError, match="ribbon cable"):
            list(frames)
        assert camera.stuck
        with pytest.raises(CameraError, match="hangs"):
            next(camera.frames())
        assert board.calls.count("open") == 1
        board.loose = False
        board.repaired.set()
        eventually(lambda: not camera.stuck)
        next(camera.frames())


@pytest.mark.slow
@pytest.mark.parametrize("call", ["open", "start"])
def test_a_camera_that_hangs_in_opening_is_reported_and_tried_only_once(board, monkeypatch, call):
    board.hangs_in = call
    with closing(lasting_camera("pi")) as camera:
        with monkeypatch.context() as patch:
            patch.setattr(reconnecting, "OPEN_SECONDS", 0.02)
            for _ in range(3):
                with pytest.raises(CameraError, match="does not answer"):
                    next(camera.frames())
        board.repaired.set()
        next(camera.frames())
    assert board.calls.count("open") == 1


@pytest.mark.slow
def test_being_refused_all_evening_uses_up_no_files(board):
    def open_files():
        return len(list(Path("/dev/fd").iterdir()))

    board.busy, before = True, open_files()
    for _ in range(50):
        with pytest.raises(CameraError, match="busy"):
            open_camera("pi")
    assert open_files() < before + 10


def test_the_double_refuses_what_picamera2_would(board):
    camera = sys.modules["picamera2"].Picamera2()
    with pytest.raises(TypeError, match="sensor_mode"):
        camera.create_video_configuration(sensor_mode=1)
    camera.close()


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


def test_a_webcam_is_told_the_mains_and_has_its_focus_held(webcam, monkeypatch):
    monkeypatch.setattr(usb, "FOCUS_SECONDS", 0.02)
    with closing(open_camera("usb:0", setup=Setup(mains=60, width=1920))) as camera:
        run_until(camera, lambda: webcam.settings.get(cv2.CAP_PROP_AUTOFOCUS) == 0)
    assert webcam.settings[cv2.CAP_PROP_FRAME_WIDTH] == 1920
    control = videodev2.v4l2_control(
        videodev2.V4L2_CID_POWER_LINE_FREQUENCY, videodev2.V4L2_CID_POWER_LINE_FREQUENCY_60HZ
    )
    assert webcam.controls == [bytes(control)]


def test_a_laptops_infrared_camera_is_left_out_even_if_it_took_the_name(machine):
    colour = machine.plug_in("Integrated Camera: Integrated C", plug="usb-0:8")
    machine.plug_in("Integrated Camera: Integrated I", plug="usb-0:8", formats=["GREY"])
    assert colour.device.resolve() != colour.node
    assert attached_cameras() == {str(colour.by_path): "Integrated Camera"}
    open_camera("usb:0").close()
    assert colour.opened


def test_only_cameras_that_opencv_can_read_are_listed(machine):
    for driver in ("unicam", "bcm2835-isp", "pispbe"):
        machine.plug_in(driver, plug=f"platform:{driver}", driver=driver)
    machine.plug_in("ipu6", plug="PCI:0000:00:05.0", can=videodev2.V4L2_CAP_IO_MC)
    phone = machine.plug_in("Phone", plug="platform:v4l2loopback-000", driver="v4l2 loopback")
    mono = machine.plug_in("OV9281", plug="usb-0:2", formats=["GREY"])
    webcam = machine.plug_in("C270")
    assert list(attached_cameras().items()) == [
        (str(webcam.device), "C270"),
        (str(mono.device), "OV9281"),
        (str(phone.by_path), "Phone"),
    ]


@pytest.mark.slow
def test_the_pi_camera_is_listed_first_even_while_it_is_in_use(board, webcam):
    with closing(open_camera("pi")):
        assert list(attached_cameras()) == ["pi", str(webcam.device)]
    board.attached = [WEBCAM]
    assert list(attached_cameras()) == [str(webcam.device)]


def test_a_webcam_that_pads_its_jpegs_is_read_in_silence(webcam, capfd):
    webcam.jpeg = webcam.jpeg.replace(b"\xff\xda", b"\0\0\0\xff\xda", 1)
    expected = cv2.imdecode(np.frombuffer(webcam.jpeg, np.uint8), cv2.IMREAD_COLOR)
    assert "Corrupt JPEG data" in capfd.readouterr().err
    with closing(open_camera("usb:0")) as camera:
        assert np.abs(next(camera.frames()).image.astype(int) - expected).max() <= 2
    assert capfd.readouterr().err == ""


def test_a_camera_that_sends_plain_pixels_gives_pictures(machine):
    machine.plug_in(formats=["BGR3"])
    with closing(open_camera("usb:0")) as camera:
        assert np.array_equal(next(camera.frames()).image, PICTURE)


def test_a_webcam_that_sends_only_broken_jpegs_gives_no_picture(webcam):
    webcam.jpeg = webcam.jpeg[:-40]
    with pytest.raises(CameraError, match="gives no picture"):
        open_camera("usb:0")


def test_on_windows_the_lens_is_left_alone(machine, webcam, monkeypatch):
    machine.system = "Windows"
    monkeypatch.setattr(usb, "FOCUS_SECONDS", 0)
    assert attached_cameras() == {"usb:0": "Camera 1"}
    with closing(open_camera("usb:0")) as camera:
        assert len(list(islice(camera.frames(), 3))) == 3
    assert cv2.CAP_PROP_AUTOFOCUS not in webcam.settings


def test_on_macos_the_first_run_waits_for_permission(machine, monkeypatch):
    def answers():
        yield macos.NOT_YET_ASKED
        machine.plug_in()
        yield macos.ALLOWED

    machine.system = "Darwin"
    monkeypatch.setattr(macos, "permission", answers().__next__)
    with closing(open_camera("auto")) as camera:
        assert camera.name == "usb:0"


@pytest.mark.parametrize(
    ("status", "says"), [(0, "macOS is asking"), (2, "Privacy & Security"), (3, "No camera found")]
)
def test_on_macos_a_refusal_is_told_from_a_missing_camera(machine, monkeypatch, status, says):
    machine.system = "Darwin"
    monkeypatch.setattr(macos, "permission", lambda: status)
    monkeypatch.setattr(macos, "ANSWER_SECONDS", 0)
    with pytest.raises(CameraError, match=says):
        next(lasting_camera("auto", or_demo=False).frames())


def test_the_service_waits_for_a_camera_and_never_takes_the_demo(machine):
    with closing(lasting_camera("auto", or_demo=False)) as camera:
        with pytest.raises(NoCamera, match="No camera found"):
            next(camera.frames())
        machine.plug_in()
        next(camera.frames())
        assert camera.name == "usb:0"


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


@pytest.mark.slow
@pytest.mark.parametrize(("busy", "name"), [(False, "Pi camera"), (True, "usb:0")])
def test_auto_takes_the_first_camera_that_works(board, webcam, busy, name):
    board.busy = busy
    with closing(open_camera("auto")) as camera:
        assert camera.name == name


@pytest.mark.slow
def test_auto_does_not_hide_a_busy_camera_behind_the_demo(board):
    board.busy = True
    with pytest.raises(CameraError, match="busy"):
        open_camera("auto")


@pytest.mark.parametrize("opener", [open_camera, lasting_camera])
def test_auto_with_no_camera_is_the_demo(opener):
    from vision.demo import DemoTray

    with closing(opener("auto")) as camera:
        assert isinstance(camera, DemoTray)


def test_a_driver_that_never_returns_is_reported():
    unwedged = threading.Event()

    def frames():
        unwedged.wait()
        yield Frame(np.zeros((3, 4, 3), np.uint8), 0)

    wedged = SimpleNamespace(name="usb:0", frames=frames, close=lambda: None)
    with closing(NewestFrame(wedged, stall=0.05)) as camera:
        with pytest.raises(CameraError, match="usb:0 stopped"):
            next(camera.frames())
        unwedged.set()
