"""Finds and reads the settings file, and names each fault in it with its fix."""

import difflib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass, replace
from pathlib import Path
from typing import Any, get_type_hints

import platformdirs

from pi_app.pins import wiring
from pi_app.settings.sections import Pin, Settings
from pi_app.settings.toml import MOST_BYTES, parse, shown
from pi_app.settings.values import read

VERSION = 1
TEMPLATE = Path(__file__).parents[1] / "settings.toml"
INSTALLED = Path("/etc/dicewatch/settings.toml")
BOOT_PARTITION = Path("/boot/firmware")
BOOT_NAMES = ("dicewatch.toml", "dicewatch.toml.txt")  # Notepad adds the .txt unseen

Sections = dict[str, dict[str, Any]]

SECTIONS: dict[str, Any] = {
    name: kind for name, kind in get_type_hints(Settings).items() if is_dataclass(kind)
}
KEYS: Sections = {  # the declared type of each
    name: get_type_hints(section, include_extras=True) for name, section in SECTIONS.items()
} | {"pins": dict.fromkeys(wiring.USUAL, Pin)}


class SettingsError(Exception):
    """Names the file and each thing that is wrong in it, with the fix."""


def load(file: Path | None = None) -> Settings:
    """Read that file; or else the owner's, if there is one; or else give the defaults."""
    file = file or _owners_file()
    if file is None:
        return Settings()
    values = _read(file)
    settings = _assemble(values, file)
    extra = _first_there(BOOT_PARTITION / name for name in BOOT_NAMES)
    if file != INSTALLED or extra is None:
        return settings
    try:
        for section, given in _read(extra).items():
            blank = ("name", "url")  # as the file comes, which must not undo the installed ones
            values[section] |= {key: to for key, to in given.items() if to or key not in blank}
        return replace(_assemble(values, extra), file=file)
    except SettingsError as error:  # that Pi may have no terminal, so the page must open to say it
        return replace(settings, warning=f"This file was not used. {error}")


def _read(file: Path) -> Sections:
    try:
        with file.open("rb") as stream:
            values, faults = _check(parse(stream.read(MOST_BYTES + 1)))
    except OSError as error:
        raise SettingsError(f"{file}: {error.strerror}.") from None
    except ValueError as error:
        raise SettingsError(f"{file}: {error}") from None
    _refuse(file, faults)
    return values


def _assemble(values: Sections, file: Path) -> Settings:
    sections = {name: section(**values[name]) for name, section in SECTIONS.items()}
    settings = Settings(**sections, pins={**wiring.USUAL, **values["pins"]}, file=file)
    _refuse(file, list(_pin_faults(settings.pins, has_strip=settings.strip.kind != "none")))
    return settings


def _refuse(file: Path, faults: list[str]) -> None:
    if faults:
        raise SettingsError(f"{file}: " + "\n  ".join(faults))


def _owners_file() -> Path | None:
    own = platformdirs.user_config_path("dicewatch", appauthor=False) / "settings.toml"
    return _first_there([own, INSTALLED])


def _first_there(files: Iterable[Path]) -> Path | None:
    # Unlike Path.exists, this never raises: the service's user has no home.
    return next((file for file in files if os.path.exists(file)), None)  # noqa: PTH110


def _check(document: dict[str, Any]) -> tuple[Sections, list[str]]:
    """The values that are given in each section, and the faults."""
    values: Sections = {section: {} for section in KEYS}
    faults = []
    for section, key, value in _entries(document):
        declared = KEYS.get(section, {}).get(key)
        given = f"[{shown(section)}] {shown(key)}" if section else shown(key)
        if (section, key) == ("", "version"):
            if str(value).strip() != str(VERSION):
                raise ValueError(
                    f"version {shown(value)} is not known to this dicewatch, which reads "
                    f"version {VERSION}. Upgrade dicewatch, or write version = {VERSION}."
                )
        elif declared is None:
            faults.append(f"{given} is not a setting. {_remedy(section, key)}")
        elif key in values[section]:
            faults.append(f"{given} is given twice. Keep one of them.")
        else:
            try:
                values[section][key] = read(value, declared)
            except ValueError as advice:
                wrong = "that" if key == "url" else shown(value) or "empty"  # it may be a secret
                faults.append(f"{given} cannot be {wrong}. {advice}")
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
    own = list(KEYS.get(section, ()))
    if homes := _sections_with(key):
        return f"Put it under {homes}."
    if close := difflib.get_close_matches(key, own, 1):
        return f"Did you mean [{section}] {close[0]}?"
    if close := difflib.get_close_matches(key, [name for each in KEYS.values() for name in each]):
        return f"Did you mean {_sections_with(close[0])} {close[0]}?"
    if section in KEYS:
        return f"Remove it: [{section}] has {', '.join(own)}."
    return f"Remove it: the sections are {', '.join(f'[{name}]' for name in KEYS)}."


def _sections_with(key: str) -> str:
    return " or ".join(f"[{section}]" for section, keys in KEYS.items() if key in keys)


def _pin_faults(pins: wiring.Wiring, has_strip: bool) -> Iterator[str]:
    users: dict[int, str] = {}
    for name, pin in pins.items():
        if has_strip and pin in wiring.SPI:
            yield f"[pins] {name} cannot be {pin}: the strip takes GPIO 7 to 11. Use another pin."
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
