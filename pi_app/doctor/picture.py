"""Checks of the camera, and of what it shows."""

import time
from collections.abc import Iterator
from contextlib import closing
from statistics import median

import numpy as np

from pi_app.doctor.findings import Finding, judge
from pi_app.pins import hardware
from vision import advice
from vision.cameras import Camera, CameraError, NoCamera, Setup, open_attached, open_camera
from vision.demo import DemoTray
from vision.events import Frame
from vision.reader import Reader
from vision.reading import Die, Image

WATCH_SECONDS = 3.0  # the exposure settles in the first half, and the second is measured
LEAST_RATE = 8  # frames a second
MOST_FLICKER = 0.03  # of the picture's brightness, from one frame to the next
LONGEST_READ = 1.0  # seconds


class PictureChecks:
    def __init__(self, source: str, setup: Setup) -> None:
        self.image: Image | None = None
        self.dice: tuple[Die, ...] = ()
        self._source, self._setup = source, setup

    def __iter__(self) -> Iterator[Finding]:
        if self._source.lower() == "phone":
            why = "A phone is the camera. Its own page shows its picture, with advice on it."
            yield Finding("camera", "skip", why)
            return
        try:
            with closing(self._open()) as camera:
                frame, times, levels = _watch(camera)
        except CameraError as error:
            yield Finding("camera", "fix", str(error))
            for subject in ("light", "focus", "pixels per die", "read time"):
                yield Finding(subject, "skip", "There is no picture.")
            return
        self.image = frame.image
        yield _check_rate(camera.name, frame.image, times)
        reader, seconds = Reader(), []
        for _ in range(3):
            began = time.perf_counter()
            reading = reader.read(frame.image)
            seconds.append(time.perf_counter() - began)
        self.dice = reading.dice
        yield _check_light(frame.image, self.dice, levels)
        yield from _check_dice(frame.image, self.dice)
        values = " ".join("?" if die.doubt else str(die.value) for die in self.dice) or "no dice"
        slow = "Check the power and temperature, or set [camera] width to 1280."
        yield judge(
            "read time",
            f"Read {values} in {min(seconds) * 1000:.0f} ms.",
            slow if min(seconds) > LONGEST_READ else None,
        )

    def _open(self) -> Camera:
        if self._source.lower() == "auto":
            try:
                return open_attached(self._setup)
            except NoCamera:
                if hardware.model():  # this says more, such as that picamera2 is missing
                    return open_camera("pi", setup=self._setup)
                raise
        camera = open_camera(self._source, setup=self._setup)
        if isinstance(camera, DemoTray):
            camera.throw(3)
        return camera


def _watch(camera: Camera) -> tuple[Frame, list[float], list[float]]:
    """The last frame, with the times and the brightness of the later half of them."""
    frame, times, levels = None, [], []
    for frame in camera.frames():
        times.append(frame.at)
        levels.append(float(frame.image[::16, ::16].mean()))
        if frame.at - times[0] >= WATCH_SECONDS:
            break
    if frame is None:
        raise CameraError(f"{camera.name} gave no picture.")
    half = len(times) // 2
    return frame, times[half:], levels[half:]


def _check_rate(name: str, image: Image, times: list[float]) -> Finding:
    rate = (len(times) - 1) / max(times[-1] - times[0], 1e-3)
    seen = f"{name}: {image.shape[1]}×{image.shape[0]} at {rate:.0f} frames a second."
    slow = "That is too few to follow a throw. Add a lamp, or set a smaller [camera] width."
    return judge("camera", seen, slow if rate < LEAST_RATE else None)


def _check_light(image: Image, dice: tuple[Die, ...], levels: list[float]) -> Finding:
    fault = advice.fault(image, dice)
    fix = fault if fault in (advice.DARK, advice.GLARE) else None
    flicker = np.median(np.abs(np.diff(levels))) / max(median(levels), 1) if levels[1:] else 0
    if not fix and flicker > MOST_FLICKER:
        fix = "It flickers. Change [camera] mains between 50 and 60, or use another lamp."
    return judge("light", f"The picture's mean is {median(levels):.0f} of 255.", fix)


def _check_dice(image: Image, dice: tuple[Die, ...]) -> Iterator[Finding]:
    if not dice:
        why = "No dice were found. Put a few in view, check the focus by eye, and run this again."
        yield from (Finding(subject, "skip", why) for subject in ("focus", "pixels per die"))
        return
    sharpness = median(advice.sharpness_of(image, die) for die in dice)
    seen = f"Sharpness is {sharpness:.2f}, and {advice.LEAST_SHARPNESS} is the least."
    yield judge("focus", seen, advice.BLURRED if sharpness < advice.LEAST_SHARPNESS else None)
    size = median(die.size for die in dice)
    seen = f"{size:.0f} across, and {advice.LEAST_SIZE} is the least."
    yield judge("pixels per die", seen, advice.SMALL if size < advice.LEAST_SIZE else None)
