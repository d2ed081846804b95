"""The buzzer, the LEDs and the button, on a Pi's header or on mock pins."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import Any

from gpiozero import PWMLED, Button, Buzzer, PWMOutputDevice
from gpiozero.pins.mock import MockFactory

from pi_app.pins import hardware
from pi_app.pins.wiring import BUTTON, BUZZER, LIGHTS, USUAL, Wiring

__all__ = ["BUTTON", "BUZZER", "LIGHTS", "Pins"]

log = logging.getLogger(__name__)

DIMMING_HERTZ = 600  # a multiple of both mains rates, and far too fast to flicker
TRIAL_ON, TRIAL_OFF, TRIAL_PITCH = 0.4, 0.1, 660.0  # seconds, seconds and hertz


class Pins:
    """With no `factory`, takes the board's pins, or mock ones where there is no board.

    Safe to call from any thread. A part that fails is noted in `faults`, and the rest carry on.
    """

    def __init__(
        self,
        factory: Any = None,
        *,
        wiring: Wiring = USUAL,
        brightness: int = 100,
        passive: bool = False,
        silent: bool = False,
    ) -> None:
        self.on_change: Callable[[], None] = lambda: None
        self.faults: dict[str, str] = {}
        self._brightness, self._passive, self._silent = brightness, passive, silent
        self._lock = threading.RLock()
        self._on = dict.fromkeys(["buzzer", *LIGHTS], False)
        self._pulses = dict.fromkeys(self._on, 0)
        self._trying = threading.Lock()
        self._lit: Collection[str] = ()
        self._opened: list[Any] = []
        self._forgetful = factory is None
        factory = factory or self._find_header()
        self.mock = isinstance(factory, MockFactory)
        parts = {name: self._open(name, pin, factory) for name, pin in wiring.items() if pin}
        self.button = parts.pop("button", None) or self._open(
            "button", BUTTON, hardware.mock_pins()
        )
        self._outputs = {name: part for name, part in parts.items() if part}

    @property
    def silent(self) -> bool:
        return self._silent

    @silent.setter
    def silent(self, silent: bool) -> None:
        """Once this has returned, the buzzer's pin stays low, from the end of its wave's cycle."""
        with self._lock:
            self._silent = silent
            if silent:
                self._set({"buzzer": False})

    @property
    def brightness(self) -> int:
        """Of the LEDs, in per cent."""
        return self._brightness

    @brightness.setter
    def brightness(self, brightness: int) -> None:
        with self._lock:
            self._brightness = brightness
            for name in LIGHTS:
                if self._on[name]:
                    self._drive(name, True)

    @property
    def outputs(self) -> list[str]:
        """The LEDs that are wired, then the buzzer."""
        return [name for name in (*LIGHTS, "buzzer") if name in self._outputs]

    def report(self) -> dict[str, dict[str, object]]:
        return {name: {"on": on, "pulses": self._pulses[name]} for name, on in self._on.items()}

    def show(self, lit: Collection[str], pitch: float | None = None) -> None:
        """Light just these LEDs, and sound the buzzer if there is a pitch, in hertz."""
        with self._lock:
            self._lit = lit
            if not self._trying.locked():
                self._show(lit, pitch)

    def try_out(self, names: Iterable[str]) -> bool:
        """Switch these on in turn, in place of any cue. False if that is going on already."""
        if not self._trying.acquire(blocking=False):
            return False
        try:
            for name in names:
                self._show((name,), TRIAL_PITCH if name == "buzzer" else None)
                time.sleep(TRIAL_ON)
                self._show(())
                time.sleep(TRIAL_OFF)
        finally:
            with self._lock:
                self._trying.release()
                self._show(self._lit)
        return True

    def close(self) -> None:
        with self._lock:
            self._show(())
            self._outputs = {}
        for part in self._opened:  # oldest first: lgpio's PWM can hang if the newest stops early
            with suppress(Exception):  # every part is closed, whichever of them fails
                part.close()

    def _show(self, lit: Collection[str], pitch: float | None = None) -> None:
        with self._lock:
            sounding = pitch is not None and not self._silent
            self._set({name: name in lit for name in LIGHTS} | {"buzzer": sounding}, pitch)

    def _set(self, wanted: dict[str, bool], pitch: float | None = None) -> None:
        changed = [name for name, on in wanted.items() if on != self._on[name]]
        for name in changed:
            self._drive(name, wanted[name], pitch)
            self._pulses[name] += wanted[name]
            self._on[name] = wanted[name]
        if changed:
            self.on_change()

    def _drive(self, name: str, on: bool, pitch: float | None = None) -> None:
        part = self._outputs.get(name)
        if part is None:
            return
        try:
            if name != "buzzer":
                part.value = on * self._brightness / 100
            elif self._passive:
                # A rest is a duty of 0. Stopping the PWM, as TonalBuzzer does, can leave the pin
                # high, and soon hangs the one thread in lgpio that drives every LED.
                if on:
                    part.frequency = pitch
                part.value = on / 2
            else:
                part.value = on
            if self.mock and self._forgetful:
                part.pin.clear_states()  # a mock pin remembers every change, for ever
        except Exception as error:
            self._note(name, error)

    def _find_header(self) -> Any:
        try:
            return hardware.header_pins()
        except Exception as error:
            self._note("pins", error)
            return hardware.mock_pins()

    def _open(self, name: str, pin: int, factory: Any) -> Any:
        try:
            if name == "button":
                part = Button(pin, bounce_time=0.03, hold_time=1, pin_factory=factory)
            elif name != "buzzer":
                part = PWMLED(pin, frequency=DIMMING_HERTZ, pin_factory=factory)
            elif self._passive:
                part = PWMOutputDevice(pin, frequency=TRIAL_PITCH, pin_factory=factory)
            else:
                part = Buzzer(pin, pin_factory=factory)
        except Exception as error:
            self._note(name, error)
            return None
        self._opened.append(part)
        return part

    def _note(self, name: str, error: Exception) -> None:
        """Takes any exception, since each GPIO library has errors of its own."""
        if name not in self.faults:
            self.faults[name] = str(error) or type(error).__name__
            log.warning("Playing without the %s: %s.", describe(name), self.faults[name])


def describe(name: str) -> str:
    return f"{name.replace('seat', 'seat ')} LED" if name in LIGHTS else name
