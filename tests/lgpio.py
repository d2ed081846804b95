"""A double of lgpio and of a Pi 5's chips, for the real gpiozero to drive."""

import os
import sys
from types import SimpleNamespace

from gpiozero.pins.local import LocalPiFactory

from pi_app.pins import hardware

PI_5 = 0xD04170  # its revision code


class Chips:
    error = type("error", (Exception,), {})
    SET_PULL_UP, SET_PULL_DOWN, SET_PULL_NONE = 32, 64, 128
    RISING_EDGE, FALLING_EDGE, BOTH_EDGES = 1, 2, 3
    OUTPUT = 2

    def __init__(self, header):
        self.labels = {10: "gpio-brcmstb@107d508500", 11: "gpio-brcmstb@107d517c00"}
        self.labels[header] = "pinctrl-rp1"
        self.header, self.open = header, set()
        self.modes, self.levels, self.history = {}, {}, {}
        self.busy, self.broken, self.grounded = set(), set(), set()

    def install(self, monkeypatch, folder):
        (folder / "model").write_text("Raspberry Pi 5 Model B Rev 1.0\0")
        for chip in self.labels:
            (folder / f"gpiochip{chip}").touch()
        monkeypatch.setattr(hardware, "MODEL", folder / "model")
        monkeypatch.setattr(hardware, "DEVICES", folder)
        monkeypatch.setattr(os, "environ", {**os.environ, "LG_WD": str(folder)})
        monkeypatch.setattr(LocalPiFactory, "_get_revision", lambda _: PI_5)
        monkeypatch.setattr(LocalPiFactory, "pins", {})
        monkeypatch.setitem(sys.modules, "lgpio", self)
        monkeypatch.setitem(sys.modules, "gpiozero.pins.lgpio", None)  # to be forgotten afterwards
        del sys.modules["gpiozero.pins.lgpio"]
        return self

    def gpiochip_open(self, chip):
        self.open.add(chip)
        return chip

    def gpiochip_close(self, handle):
        self.open.remove(handle)

    def gpio_get_chip_info(self, handle):
        return [0, 54, f"gpiochip{handle}", self.labels[handle]]

    def gpio_claim_input(self, handle, pin, flags=0):
        assert handle == self.header
        if pin in self.busy:
            raise self.error("GPIO busy")
        self.modes[pin] = flags

    def gpio_claim_output(self, handle, pin):
        self.modes[pin] = self.OUTPUT
        self.gpio_write(handle, pin, 0)

    def gpio_get_mode(self, handle, pin):
        return self.modes[pin]

    def gpio_read(self, handle, pin):
        pulled_up = self.modes[pin] == self.SET_PULL_UP and pin not in self.grounded
        return int(pulled_up or bool(self.levels.get(pin)))

    def gpio_write(self, handle, pin, level):
        if pin in self.broken:
            raise self.error("bad write")
        self.levels[pin] = float(level)
        self.history.setdefault(pin, []).append(float(level))

    def tx_pwm(self, handle, pin, frequency, duty):
        self.gpio_write(handle, pin, duty / 100)

    def callback(self, *_):
        return SimpleNamespace(cancel=lambda: None)

    def gpio_free(self, *_):
        pass

    gpio_claim_alert = gpio_set_debounce_micros = gpio_free
