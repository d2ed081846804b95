"""Checks of the LEDs, the buzzer and the button. Only a person can tell that they work."""

import sys
from collections.abc import Iterator

import click

from pi_app.doctor.findings import Finding
from pi_app.pins import Pins, describe, wiring

BUTTON_SECONDS = 10
REMEDIES = {
    "buzzer": "Check its transistor's legs, and that [buzzer] kind matches the part.",
    "button": "It should join that pin to ground: try its diagonally opposite legs.",
}
LED_REMEDY = "Check its resistor, and that its short leg goes to ground."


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
