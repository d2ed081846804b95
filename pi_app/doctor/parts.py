"""Checks of the LEDs, buzzer, button and strips. Only a person can tell that they work."""

import sys
import time
from collections.abc import Iterator
from contextlib import closing

import click

from pi_app.cues.light_frames import Glow, LightFrame
from pi_app.doctor.findings import Finding
from pi_app.pins import Pins, describe, wiring
from pi_app.settings import StripSettings, WledSettings
from pi_app.strip.layout import SeatLayout
from pi_app.strip.lights import links
from pi_app.strip.strip import Strip

BUTTON_SECONDS = 10
REMEDIES = {
    "buzzer": "Check its transistor's legs, and that [buzzer] kind matches the part.",
    "button": "It should join that pin to ground: try its diagonally opposite legs.",
}
LED_REMEDY = "Check its resistor, and that its short leg goes to ground."

STRIP_SECONDS = 1.0  # for a refusal to come back from the network
LOOK_UP_SECONDS = 15
STRIP_TRIAL = LightFrame({0: Glow("red"), 1: Glow("green"), 2: Glow("blue")})
STRIP_REMEDIES = {
    "strip": "If it is dark, check its 5 V and ground, and that GPIO10 (header pin 19) reaches its "
    'DIN end. If red and green are swapped, set order = "rgb". Other wrong colours: check kind.',
    "wled": "Check its address, and in its own settings the colour order and realtime UDP.",
}


def check_parts(pins: Pins, wired: wiring.Wiring, ask: bool) -> Iterator[Finding]:
    for name in (*wiring.LIGHTS, "buzzer", "button"):
        subject, pin = describe(name), wired[name]
        if pin is None:
            yield Finding(subject, "skip", "The settings say that it is not fitted.")
            continue
        place = f"GPIO{pin}, header pin {wiring.HEADER[pin]}"
        if name == "buzzer" and pins.silent:
            yield Finding(subject, "skip", f"{place}. Not sounded, because of --silent.")
            continue
        works = None if name in pins.faults else _try(pins, name, ask)
        if name in pins.faults:
            fix = "Stop whatever else uses that pin, or choose another in [pins]."
            yield Finding(subject, "fix", f"{place}: {pins.faults[name]}. {fix}")
        elif works is None:
            yield Finding(subject, "skip", f"{place}, opens. Run this in a terminal to confirm it.")
        elif works:
            yield Finding(subject, "ok", f"{place}.")
        else:
            fix = f'{REMEDIES.get(name, LED_REMEDY)} If there is none, set {name} = "none".'
            yield Finding(subject, "fix", f"{place}. {fix}")


def check_strips(strip: StripSettings, wled: WledSettings, ask: bool) -> Iterator[Finding]:
    for name, (link, settings) in links(strip, wled).items():
        with closing(Strip(link, settings, SeatLayout.usual(settings.pixels))) as lit:
            lit.show(STRIP_TRIAL)
            lit.start()
            finding = _try_strip(name, lit, ask)
        yield finding


def someone_is_there() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty()


def _try(pins: Pins, name: str, ask: bool) -> bool | None:
    if name == "button":
        if pins.button.is_pressed:
            return False
        if not ask:
            return None
        click.echo(f"Press the button within {BUTTON_SECONDS} s.", err=True)
        return bool(pins.button.wait_for_press(BUTTON_SECONDS))
    if not ask:
        pins.try_out([name])
        return None
    if name == "buzzer":
        pins.try_out([name] * 2)
        return click.confirm("Did the buzzer beep twice?", default=None, err=True)
    pins.show([name])
    try:
        return click.confirm(f"Is the {describe(name)} lit, and no other?", default=None, err=True)
    finally:
        pins.show(())


def _try_strip(name: str, strip: Strip, ask: bool) -> Finding:
    if not strip.tried.wait(LOOK_UP_SECONDS):
        return Finding(name, "fix", f"{strip.status['says']} No answer came: give its IP address.")
    time.sleep(STRIP_SECONDS)
    if problem := strip.status["problem"]:
        return Finding(name, "fix", problem)
    if not ask:
        return Finding(name, "skip", "Colours were sent. Run this in a terminal to confirm them.")
    asked = f"Are the {name}'s first pixels red, green and blue, in that order?"
    if click.confirm(asked, default=None, err=True):
        return Finding(name, "ok", "It shows red, green and blue.")
    return Finding(name, "fix", STRIP_REMEDIES[name])
