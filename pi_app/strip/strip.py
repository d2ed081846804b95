"""One strip, however it is reached: fades it from scene to scene, within its current."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Protocol

import numpy as np

from pi_app.cues.light_frames import LightFrame
from pi_app.settings import StripSettings, WledSettings
from pi_app.strip import pixels
from pi_app.strip.layout import SeatLayout
from pi_app.strip.pixels import Light, Pixels

log = logging.getLogger(__name__)

FADE_STEPS, FADE_STEP = 5, 0.03  # seconds each: a fade fits inside a tick, so rhythm survives it
REPEAT = 0.4  # seconds between frames at rest, which keep a WLED ours and mend a garbled pixel
DIMMEST = 6 / 255  # any less, and a low light would round to nothing
CAP_HOLDS = 3.0  # seconds, so that a steady seat does not throb while another one flashes
PROBLEM_HOLDS = 5.0  # seconds; UDP tells of a failure only now and then
PREVIEW_LASTS = 5.0  # seconds, in case the phone that asked for it has gone


class StripError(Exception):
    """Says what is wrong, in the owner's words."""


class Link(Protocol):
    """The way to a strip. It opens itself when it is first used, and again after a failure."""

    says: str  # what is known, if nothing is wrong

    def send(self, frame: Pixels) -> None: ...
    def close(self) -> None: ...


class Preview(NamedTuple):
    light: Light
    until: float


class Strip:
    """Every call returns at once: the link is used only on the strip's own thread."""

    def __init__(
        self,
        link: Link,
        settings: StripSettings | WledSettings,
        layout: SeatLayout,
        dimmer: Callable[[], int] = lambda: 100,
        on_status: Callable[[], None] = lambda: None,
    ) -> None:
        self.settings, self.layout = settings, layout
        self.status: dict[str, str | None] = {"says": link.says, "problem": None}
        self.tried = threading.Event()  # set once a frame has been sent, or has failed
        self._link, self._dimmer, self._on_status = link, dimmer, on_status
        self._scene = LightFrame()
        self._preview: Preview | None = None
        self._cap, self._cap_until = 1.0, 0.0
        self._problem_until = 0.0
        self._wake, self._closed = threading.Event(), False
        self._thread = threading.Thread(target=self._run, name="strip", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def show(self, scene: LightFrame) -> None:
        self._scene = scene
        self._wake.set()

    def preview(self, light: Light | None) -> None:
        """Show this in place of the game for a few seconds. None goes back to the game."""
        self._preview = None if light is None else Preview(light, time.monotonic() + PREVIEW_LASTS)
        self._wake.set()

    def close(self) -> None:
        self._closed = True
        self._wake.set()
        self._thread.join(1)  # the look-up of a name cannot be cut short

    def _run(self) -> None:
        dark = np.zeros((self.settings.pixels, 3))
        shown, goal, steps = dark, dark, 0
        while not self._closed:
            self._wake.clear()
            if not np.array_equal(wanted := self._wanted(), goal):
                goal, steps = wanted, FADE_STEPS
            if steps:
                shown, steps = shown + (goal - shown) / steps, steps - 1
            self._send(shown)
            if steps:
                time.sleep(FADE_STEP)
            elif not self._closed:
                self._wake.wait(REPEAT)
        with suppress(StripError):
            self._link.send(dark.astype(np.uint8))
        self._link.close()

    def _wanted(self) -> Light:
        """What is under the cap at both ends of a fade is under it all the way."""
        now, preview, settings = time.monotonic(), self._preview, self.settings
        if preview and now < preview.until:
            light = preview.light
        else:
            light = pixels.paint(self._scene, self.layout, settings.pixels)
        light = light * max(settings.brightness * self._dimmer() / 100**2, DIMMEST)
        cap = settings.milliamps / max(pixels.milliamps(light), settings.milliamps)
        if cap <= self._cap or now > self._cap_until:
            self._cap, self._cap_until = cap, now + CAP_HOLDS
        return light * self._cap

    def _send(self, light: Light) -> None:
        problem = self.status["problem"] if time.monotonic() < self._problem_until else None
        try:
            self._link.send((light * 255 + 1e-6).astype(np.uint8))  # down, to stay under the cap
        except StripError as error:
            problem, self._problem_until = str(error), time.monotonic() + PROBLEM_HOLDS
        if problem and problem != self.status["problem"]:
            log.warning("%s", problem)
        status = {"says": problem or self._link.says, "problem": problem}
        if status != self.status:
            self.status = status
            self._on_status()
        self.tried.set()
