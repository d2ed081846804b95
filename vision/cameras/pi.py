"""A Raspberry Pi camera on the ribbon cable, through picamera2."""

import atexit
import contextlib
import gc
import os
import threading
import time
from collections.abc import Iterator
from typing import Any

from vision.cameras.camera import USUAL, CameraError, NoCamera, Setup
from vision.cameras.exposure import Exposure
from vision.events import Frame

# With a loose cable, any call that has no time limit can block for ever.
CAPTURE_SECONDS = 2.0
FOCUS_SECONDS = 5.0
CLOSE_SECONDS = 2.0

MAX_WIDTH = 2304
SMALL_WIDTH = 512  # of the grey picture, which the camera makes for nothing
BUFFERS = 3  # all that a Zero 2 W has room for
MANUAL_FOCUS = 0  # libcamera's AfModeManual
MANUAL_FLICKER = 1  # and its FlickerManual
USUAL_DIOPTRES = 2.5  # a tray 40 cm away

CHECK_CABLE = "Switch off, then check both ends of its ribbon cable."


class PiCamera:
    name = "Pi camera"

    def __init__(self, setup: Setup = USUAL) -> None:
        self._camera = _claim(_import_picamera())
        try:
            self._start(setup)
            self._focus(setup.focus)
        except (RuntimeError, OSError) as error:  # TimeoutError is an OSError
            closing = threading.Thread(target=self.close, name="camera close", daemon=True)
            closing.start()
            closing.join(CLOSE_SECONDS)
            cause = " ".join(str(error).split()) or "it sends no pictures"
            raise CameraError(f"The Pi camera did not start ({cause}). {CHECK_CABLE}") from error

    def frames(self) -> Iterator[Frame]:
        began, exposure = time.monotonic(), Exposure()
        while True:
            try:
                (image, planes), _ = self._camera.capture_arrays(
                    ["main", "lores"], wait=CAPTURE_SECONDS
                )
                width, height = self._small_size  # grey comes first, in rows that may be padded
                frame = Frame(image, time.monotonic() - began, planes[:height, :width].copy())
                if step := exposure.step(frame):
                    self._expose(hold=step == "hold")
            except (RuntimeError, OSError) as error:
                raise CameraError(
                    f"The Pi camera stopped sending pictures. {CHECK_CABLE}"
                ) from error
            yield frame

    def close(self) -> None:
        """May never return, so it is for a daemon thread."""
        atexit.unregister(self._camera.close)  # or it would hold up the program's exit too
        for step in ("cancel_all_and_flush", "stop", "close"):
            with contextlib.suppress(RuntimeError, OSError):  # a failed camera may refuse any
                getattr(self._camera, step)()

    def _start(self, setup: Setup) -> None:
        from libcamera import ColorSpace, Transform

        # Half the sensor's size is its fast full-view mode. Left to choose, picamera2 crops.
        width, height = self._camera.sensor_resolution
        if width > MAX_WIDTH:
            width, height = width // 2, height // 2
        size = _shrunk(width, height, setup.width or MAX_WIDTH)
        self._small_size = _shrunk(*size, SMALL_WIDTH)
        configuration = self._camera.create_video_configuration(
            main={"size": size, "format": "RGB888"},  # which is blue first, as OpenCV wants
            lores={"size": self._small_size, "format": "YUV420"},
            colour_space=ColorSpace.Sycc(),  # greys from 0 to 255, where video's are 16 to 235
            sensor={"output_size": (width, height)},
            transform=Transform(hflip=setup.upside_down, vflip=setup.upside_down),
            buffer_count=BUFFERS,
        )
        self._camera.configure(configuration)
        self._set(ExposureValue=float(setup.exposure))
        if setup.mains:  # lamps flash twice in each cycle
            self._set(AeFlickerMode=MANUAL_FLICKER, AeFlickerPeriod=500_000 // setup.mains)
        self._camera.start()

    def _focus(self, centimetres: int | None) -> None:
        """Focus once and hold, or the lens would chase every hand."""
        if "AfMode" not in self._camera.camera_controls:
            return
        dioptres = 100 / centimetres if centimetres else self._find_focus()
        self._set(AfMode=MANUAL_FOCUS, LensPosition=dioptres)

    def _find_focus(self) -> float:
        try:
            if self._camera.autofocus_cycle(wait=FOCUS_SECONDS):
                return float(self._metadata().get("LensPosition", USUAL_DIOPTRES))
        except TimeoutError:
            self._camera.cancel_all_and_flush()  # or captures would queue behind the search
        return USUAL_DIOPTRES  # a bare tray may offer nothing to focus on

    def _expose(self, hold: bool) -> None:
        if not hold:
            self._set(ExposureTime=0, AnalogueGain=0.0, AwbEnable=True)  # 0 means automatic
            return
        found = self._metadata()
        # In dim light some of the gain is digital, and asking for the product keeps it.
        gain = found.get("AnalogueGain", 0.0) * found.get("DigitalGain", 1.0)
        self._set(ExposureTime=found.get("ExposureTime", 0), AnalogueGain=gain)
        if "ColourGains" in found:
            self._set(AwbEnable=False, ColourGains=found["ColourGains"])

    def _metadata(self) -> Any:
        return self._camera.capture_metadata(wait=CAPTURE_SECONDS)

    def _set(self, **controls: object) -> None:
        """Leaves out what this camera lacks, such as white balance on a mono sensor."""
        offered = self._camera.camera_controls
        self._camera.set_controls({name: controls[name] for name in controls if name in offered})


def is_attached() -> bool:
    try:
        return _place(_import_picamera()) is not None
    except CameraError:
        return False


def _shrunk(width: int, height: int, widest: int) -> tuple[int, int]:
    shrink = min(1, widest / width)
    return round(width * shrink / 2) * 2, round(height * shrink / 2) * 2


def _place(picamera: Any) -> int | None:
    # libcamera lists USB cameras too, but OpenCV handles those better.
    listed = enumerate(picamera.global_camera_info())
    return next((place for place, info in listed if "usb" not in info["Id"]), None)


def _claim(picamera: Any) -> Any:
    place = _place(picamera)
    if place is None:
        raise NoCamera(f"No Pi camera found. {CHECK_CABLE}")
    gc.collect()  # or each closed Picamera2 keeps three files open, and a loose cable makes many
    # In two steps, because a refusal leaves a pipe open and we may be refused all evening.
    camera = picamera.__new__(picamera)
    try:
        camera.__init__(place)
    except (RuntimeError, IndexError) as error:
        with contextlib.suppress(AttributeError, OSError):
            os.close(camera.notifyme_w)
        raise CameraError(
            "The Pi camera is busy, or will not open. "
            "Stop any other program that uses it, or restart the Pi."
        ) from error
    return camera


def _import_picamera() -> Any:
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:ERROR")
    try:
        from picamera2 import Picamera2
    except ImportError as error:
        raise NoCamera(
            "The Pi camera needs picamera2: run `sudo apt install python3-picamera2`, "
            "and make the venv with --system-site-packages."
        ) from error
    except ValueError as error:  # how its compiled parts meet a NumPy they were not built for
        raise CameraError(
            "picamera2 does not work with this NumPy. Run `pip uninstall numpy` in the venv, "
            "so that the system's is used."
        ) from error
    return Picamera2
