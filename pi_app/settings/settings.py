"""The settings, section by section. `pi_app/settings.toml` lists the defaults, with comments."""

import difflib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import platformdirs

from pi_app.pins import wiring
from pi_app.settings.toml import MOST_BYTES, parse, shown
from pi_app.settings.values import SWITCH, Rule, number, origins, text, word
from vision.cameras import Setup

VERSION = 1
TEMPLATE = Path(__file__).parents[1] / "settings.toml"
INSTALLED = Path("/etc/dicewatch/settings.toml")


class SettingsError(Exception):
    """Names the file and each thing that is wrong in it, with the fix."""


@dataclass(frozen=True)
class Settings:
    source: str = "auto"
    camera: Setup = field(default_factory=lambda: Setup(mains=50))
    brightness: int = 100
    kind: str = "active"
    pins: wiring.Wiring = field(default_factory=lambda: wiring.USUAL)
    host: str = "0.0.0.0"
    port: int = 8000
    file: Path | None = field(default=None, compare=False)
    cup: bool = False
    logo: int | None = None
    origins: tuple[str, ...] = ()


PIN = number('a BCM number from 2 to 27, or "none"', wiring.USABLE, "gpio|bcm", "none")
RULES: dict[str, dict[str, Rule]] = {
    "table": {
        "cup": SWITCH,
        "logo": number('the face that has a logo, 1 to 6, or "none"', range(1, 7), nothing="none"),
    },
    "camera": {
        "source": text('"auto", "pi", "usb:0", "demo" or a URL, in quotes'),
        "mains": number('50, 60 or "none"', (50, 60), "hz", "none"),
        "focus": number('"auto", or 5 to 500 centimetres', range(5, 501), "cm", "auto"),
        "width": number('"auto", or 320 to 4096 pixels', range(320, 4097), "px", "auto"),
        "exposure": word(
            '"normal", "darker" or "brighter"', {"normal": 0, "darker": -1, "brighter": 1}
        ),
        "upside_down": SWITCH,
    },
    "lights": {"brightness": number("a whole number from 1 to 100", range(1, 101), "%")},
    "buzzer": {"kind": word('"active" or "passive"', {"active": "active", "passive": "passive"})},
    "pins": dict.fromkeys(wiring.USUAL, PIN),
    "page": {
        "host": text('an address of this machine, such as "0.0.0.0"'),
        "port": number("a number from 1 to 65535", range(1, 65536)),
        "origins": Rule('a list of sites, such as ["https://example.org"]', origins),
    },
}


def load(file: Path | None = None) -> Settings:
    """Read that file; or else the owner's, if there is one; or else give the defaults."""
    file = file or _owners_file()
    if file is None:
        return Settings()
    try:
        with file.open("rb") as stream:
            values, faults = _check(parse(stream.read(MOST_BYTES + 1)))
    except OSError as error:
        raise SettingsError(f"{file}: {error.strerror}.") from None
    except ValueError as error:
        raise SettingsError(f"{file}: {error}") from None
    pins = {**wiring.USUAL, **values["pins"]}
    if faults := faults or list(_pin_faults(pins)):
        raise SettingsError(f"{file}: " + "\n  ".join(faults))
    camera = values["camera"]
    return Settings(
        source=camera.pop("source", Settings.source),
        camera=replace(Settings().camera, **camera),
        pins=pins,
        file=file,
        **values["table"],
        **values["lights"],
        **values["buzzer"],
        **values["page"],
    )


def _owners_file() -> Path | None:
    own = platformdirs.user_config_path("dicewatch", appauthor=False) / "settings.toml"
    # Unlike Path.exists, this never raises: the service's user has no home.
    return next((file for file in (own, INSTALLED) if os.path.exists(file)), None)  # noqa: PTH110


def _check(document: dict[str, Any]) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """The values that are given in each section, and the faults."""
    values: dict[str, dict[str, Any]] = {section: {} for section in RULES}
    faults = []
    for section, key, value in _entries(document):
        rule = RULES.get(section, {}).get(key)
        given = f"[{shown(section)}] {shown(key)}" if section else shown(key)
        if (section, key) == ("", "version"):
            if str(value).strip() != str(VERSION):
                raise ValueError(
                    f"version {shown(value)} is not known to this dicewatch, which reads "
                    f"version {VERSION}. Upgrade dicewatch, or write version = {VERSION}."
                )
        elif rule is None:
            faults.append(f"{given} is not a setting. {_remedy(section, key)}")
        elif key in values[section]:
            faults.append(f"{given} is given twice. Keep one of them.")
        else:
            try:
                values[section][key] = rule.read(value)
            except ValueError:
                faults.append(f"{given} cannot be {shown(value) or 'empty'}. Use {rule.wants}.")
    return values, faults


def _entries(document: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    for name, content in document.items():
        if isinstance(content, dict):
            yield from ((_plain(name), _plain(key), value) for key, value in content.items())
        else:
            yield "", _plain(name), content


def _plain(name: str) -> str:
    return re.sub(r"[-\s]", "_", name.strip().lower())


def _remedy(section: str, key: str) -> str:
    own = list(RULES.get(section, ()))
    if homes := _sections_with(key):
        return f"Put it under {homes}."
    if close := difflib.get_close_matches(key, own, 1):
        return f"Did you mean [{section}] {close[0]}?"
    if close := difflib.get_close_matches(key, [name for each in RULES.values() for name in each]):
        return f"Did you mean {_sections_with(close[0])} {close[0]}?"
    if section in RULES:
        return f"Remove it: [{section}] has {', '.join(own)}."
    return f"Remove it: the sections are {', '.join(f'[{name}]' for name in RULES)}."


def _sections_with(key: str) -> str:
    return " or ".join(f"[{section}]" for section, rules in RULES.items() if key in rules)


def _pin_faults(pins: wiring.Wiring) -> Iterator[str]:
    users: dict[int, str] = {}
    for name, pin in pins.items():
        if pin and users.setdefault(pin, name) != name:
            free = min(set(wiring.USABLE) - set(range(17)) - set(pins.values()), default=None)
            yield (
                f"[pins] {users[pin]} and {name} both use GPIO{pin}. Set one to "
                f'{f"a free pin, such as {free}" if free else "a free pin"}, or to "none".'
            )
    if pins["buzzer"] in wiring.HIGH_AT_BOOT:
        yield (
            f"[pins] buzzer cannot be {pins['buzzer']}: that pin is high while the Pi starts, "
            "so the buzzer would sound. Use one from 9 to 27."
        )
