"""A Raspberry Pi camera on the ribbon cable, through picamera2."""

import contextlib
import os
import threading
import time
from collections.abc import Iterator
from typing import Any

from vision.cameras.camera import CameraError, NoCamera
from vision.events import Frame

# With a loose cable, any call that has no time limit can block for ever.
CAPTURE_SECONDS = 2.0
FOCUS_SECONDS = 5.0
CLOSE_SECONDS = 2.0

MAX_WIDTH = 2304
BUFFERS = 3  # all that a Zero 2 W has room for
MANUAL_FOCUS = 0  # libcamera's AfModeManual
USUAL_DIOPTRES = 2.5  # a tray 40 cm away

CHECK_CABLE = "Switch off, then check both ends of its ribbon cable."


class PiCamera:
    name = "Pi camera"

    def __init__(self) -> None:
        picamera = _import_picamera()
        # libcamera lists USB cameras too, but OpenCV handles those better.
        ribbon = [info for info in picamera.global_camera_info() if "usb" not in info["Id"]]
        if not ribbon:
            raise NoCamera(f"No Pi camera found. {CHECK_CABLE}")
        try:
            self._camera = picamera(ribbon[0]["Num"])
        except (RuntimeError, IndexError) as error:
            raise CameraError(
                "The Pi camera is busy. Stop the other program that uses it."
            ) from error
        try:
            self._start()
            self._focus()
        except (RuntimeError, OSError) as error:  # TimeoutError is an OSError
            self.close()
            cause = " ".join(str(error).split()) or "it sends no pictures"
            raise CameraError(f"The Pi camera did not start ({cause}). {CHECK_CABLE}") from error

    def frames(self) -> Iterator[Frame]:
        began = time.monotonic()
        while True:
            try:
                image = self._camera.capture_array("main", wait=CAPTURE_SECONDS)
            except (RuntimeError, OSError) as error:
                raise CameraError(
                    f"The Pi camera stopped sending pictures. {CHECK_CABLE}"
                ) from error
            yield Frame(image, time.monotonic() - began)

    def close(self) -> None:
        closing = threading.Thread(target=self._shut_down, name="camera close", daemon=True)
        closing.start()
        closing.join(CLOSE_SECONDS)

    def _shut_down(self) -> None:
        with contextlib.suppress(RuntimeError, OSError):  # a failed camera may refuse even this
            self._camera.cancel_all_and_flush()
            self._camera.stop()
            self._camera.close()

    def _start(self) -> None:
        # Half the sensor's size is its fast full-view mode. Left to choose, picamera2 crops.
        width, height = self._camera.sensor_resolution
        if width > MAX_WIDTH:
            width, height = width // 2, height // 2
        shrink = min(1, MAX_WIDTH / width)
        size = (round(width * shrink / 2) * 2, round(height * shrink / 2) * 2)
        configuration = self._camera.create_video_configuration(
            main={"size": size, "format": "RGB888"},  # which is blue first, as OpenCV wants
            sensor={"output_size": (width, height)},
            buffer_count=BUFFERS,
        )
        self._camera.configure(configuration)
        self._camera.start()

    def _focus(self) -> None:
        """Focus once and hold, or the lens would chase every hand."""
        if "AfMode" not in self._camera.camera_controls:
            return
        position = USUAL_DIOPTRES  # a bare tray may offer nothing to focus on
        try:
            if self._camera.autofocus_cycle(wait=FOCUS_SECONDS):
                position = self._camera.capture_metadata(wait=CAPTURE_SECONDS)["LensPosition"]
        except TimeoutError:
            self._camera.cancel_all_and_flush()  # or captures would queue behind the search
        self._camera.set_controls({"AfMode": MANUAL_FOCUS, "LensPosition": position})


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
