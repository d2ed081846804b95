"""The buzzer, the LEDs and the button, on a Pi's header or on mock pins."""

import logging
import warnings
from collections.abc import Callable, Collection
from contextlib import ExitStack
from typing import Any

from gpiozero import LED, Button, Buzzer, Device, GPIOZeroError, TonalBuzzer
from gpiozero.pins.mock import MockFactory, MockPWMPin

log = logging.getLogger(__name__)

# BCM numbers. All are pulled down at boot, and none is taken by I2C, SPI or the serial port.
BUZZER = 17
BUTTON = 27
LIGHTS = {
    "red": 22,
    "green": 23,
    "blue": 24,
    "seat1": 12,
    "seat2": 13,
    "seat3": 16,
    "seat4": 19,
    "seat5": 20,
    "seat6": 21,
}


class Pins:
    """With no `factory`, takes the board's pins, or mock ones where there is no board."""

    def __init__(self, factory: Any = None, *, passive: bool = False, silent: bool = False) -> None:
        self.silent = silent
        self.on_change: Callable[[], None] = lambda: None
        self._passive = passive
        self._on = dict.fromkeys(["buzzer", *LIGHTS], False)
        self._pulses = dict.fromkeys(self._on, 0)
        self._forgetful = factory is None
        try:
            self._open(factory or _board())
        except Exception as error:  # each GPIO library has errors of its own
            log.warning("The pins cannot be used (%s). Playing without them.", error)
            self._open(_mock())

    def report(self) -> dict[str, dict[str, object]]:
        return {name: {"on": on, "pulses": self._pulses[name]} for name, on in self._on.items()}

    def show(self, lit: Collection[str], pitch: float | None = None) -> None:
        """Light just these LEDs, and sound the buzzer if there is a pitch, in hertz."""
        wanted = {name: name in lit for name in LIGHTS}
        wanted["buzzer"] = pitch is not None and not self.silent
        changed = [name for name, on in wanted.items() if on != self._on[name]]
        for name in changed:
            self._drive(name, wanted[name], pitch)
            self._pulses[name] += wanted[name]
            self._on[name] = wanted[name]
        if changed:
            self.on_change()

    def close(self) -> None:
        self.show(())
        self._devices.close()

    def _drive(self, name: str, on: bool, pitch: float | None) -> None:
        device = self._outputs[name]
        if name == "buzzer" and self._passive:
            device.play(pitch if on else None)
            device = device.pwm_device
        else:
            device.value = on
        if self.mock and self._forgetful:
            device.pin.clear_states()  # a mock pin remembers every change, for ever

    def _open(self, factory: Any) -> None:
        with ExitStack() as devices:
            if self._passive:
                buzzer = TonalBuzzer(BUZZER, mid_tone="A5", octaves=2, pin_factory=factory)
            else:
                buzzer = Buzzer(BUZZER, pin_factory=factory)
            self._outputs = {"buzzer": devices.enter_context(buzzer)}
            for name, pin in LIGHTS.items():
                self._outputs[name] = devices.enter_context(LED(pin, pin_factory=factory))
            self.button = devices.enter_context(
                Button(BUTTON, bounce_time=0.03, hold_time=1, pin_factory=factory)
            )
            self._devices = devices.pop_all()
        self.mock = isinstance(factory, MockFactory)


def _board() -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):  # one for each library that is absent
            Device.ensure_pin_factory()
    except GPIOZeroError:
        return _mock()
    return Device.pin_factory


def _mock() -> Any:
    return MockFactory(pin_class=MockPWMPin)
