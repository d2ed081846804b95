"""The owner's settings file. `settings.toml` beside this holds the defaults, with comments."""

import codecs
import difflib
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import platformdirs

from pi_app.pins import wiring
from vision.cameras import Setup

VERSION = 1
TEMPLATE = Path(__file__).with_name("settings.toml")
INSTALLED = Path("/etc/dicewatch/settings.toml")
MOST_BYTES = 20_000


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


@dataclass(frozen=True)
class Rule:
    wants: str  # completes "Use ..."
    read: Callable[[Any], Any]  # raises ValueError


def _text(wants: str) -> Rule:
    def read(value: Any) -> str:
        if not isinstance(value, str) or not value.strip():
            raise ValueError
        return value.strip()

    return Rule(wants, read)


def _word(wants: str, meanings: dict[str, object]) -> Rule:
    def read(value: Any) -> object:
        if (word := str(value).strip().lower()) not in meanings:
            raise ValueError
        return meanings[word]

    return Rule(wants, read)


def _number(wants: str, allowed: Iterable[int], unit: str = "", nothing: str = "") -> Rule:
    """A whole number, bare or quoted with its unit. The word `nothing` reads as None."""

    def read(value: Any) -> int | None:
        word = str(value).strip().lower()
        if nothing and word == nothing:
            return None
        digits = re.fullmatch(rf"(?:{unit})?\s*(\d{{1,9}})\s*(?:{unit})?", word)
        if not digits or int(digits[1]) not in allowed:
            raise ValueError
        return int(digits[1])

    return Rule(wants, read)


PIN = _number('a BCM number from 2 to 27, or "none"', wiring.USABLE, "gpio|bcm", "none")
RULES = {
    "camera": {
        "source": _text('"auto", "pi", "usb:0", "demo" or a URL, in quotes'),
        "mains": _number('50, 60 or "none"', (50, 60), "hz", "none"),
        "focus": _number('"auto", or 5 to 500 centimetres', range(5, 501), "cm", "auto"),
        "width": _number('"auto", or 320 to 4096 pixels', range(320, 4097), "px", "auto"),
        "exposure": _word(
            '"normal", "darker" or "brighter"', {"normal": 0, "darker": -1, "brighter": 1}
        ),
        "upside_down": _word(
            "true or false", {"true": True, "yes": True, "false": False, "no": False}
        ),
    },
    "lights": {"brightness": _number("a whole number from 1 to 100", range(1, 101), "%")},
    "buzzer": {"kind": _word('"active" or "passive"', {"active": "active", "passive": "passive"})},
    "pins": dict.fromkeys(wiring.USUAL, PIN),
    "page": {
        "host": _text('an address of this machine, such as "0.0.0.0"'),
        "port": _number("a number from 1 to 65535", range(1, 65536)),
    },
}


def load(file: Path | None = None) -> Settings:
    """Read that file; or else the owner's, if there is one; or else give the defaults."""
    file = file or _owners_file()
    if file is None:
        return Settings()
    try:
        with file.open("rb") as stream:
            values, faults = _check(_parse(stream.read(MOST_BYTES + 1)))
    except OSError as error:
        raise SettingsError(f"{file}: {error.strerror}.") from None
    except ValueError as error:
        raise SettingsError(f"{file}: {error}") from None
    pins = {name: values.pop(name, pin) for name, pin in wiring.USUAL.items()}
    if faults := faults or list(_pin_faults(pins)):
        raise SettingsError(f"{file}: " + "\n  ".join(faults))
    camera = {key.name: values.pop(key.name) for key in fields(Setup) if key.name in values}
    return Settings(**values, camera=replace(Settings().camera, **camera), pins=pins, file=file)


def _owners_file() -> Path | None:
    own = platformdirs.user_config_path("dicewatch", appauthor=False) / "settings.toml"
    # Unlike Path.exists, this never raises: the service's user has no home.
    return next((file for file in (own, INSTALLED) if os.path.exists(file)), None)  # noqa: PTH110


def _parse(content: bytes) -> dict[str, Any]:
    if len(content) > MOST_BYTES:
        raise ValueError(f"over {MOST_BYTES} bytes long, so this is no settings file.")
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    if "\0" in text:
        raise ValueError("this is not plain text. Save it as UTF-8.")
    lines = re.split(r"\r*\n|\r", text.removesuffix("\x1a"))
    try:
        return tomllib.loads("\n".join(map(_tidy, lines)) + "\n")
    except RecursionError:
        raise ValueError("it has too many brackets. Write each setting as name = value.") from None
    except tomllib.TOMLDecodeError as error:
        raise ValueError(_explain(str(error), lines)) from None


def _tidy(line: str) -> str:
    """Undo what word processors do, and quote a bare value such as True, Passive or 30%."""
    with suppress(tomllib.TOMLDecodeError):
        tomllib.loads(line)
        return line
    line = re.sub(r"\s", " ", line)
    line = re.sub(r"^([^\"'#]*= *)[“‘](.*?)[”’](?= *(#|$))", r'\1"\2"', line)  # noqa: RUF001
    return re.sub(r"^( *[\w.-]+ *= *)(\w[\w:. %]*?)(?= *(#|$))", r'\1"\2"', line)


def _explain(error: str, lines: list[str]) -> str:
    place = re.search(r"\(at line (\d+)", error)
    if not place:
        return "a quote or a bracket is left open. Close it."
    where = f"line {place[1]}, `{_shown(lines[int(place[1]) - 1].strip())}`,"
    if "overwrite" in error or "twice" in error:
        return f"{where} repeats an earlier line. Keep one of them."
    return f'{where} is not TOML. Write name = 12 or name = "text", and start a comment with #.'


def _check(document: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    values: dict[str, Any] = {}
    faults = []
    for section, key, value in _entries(document):
        rule = RULES.get(section, {}).get(key)
        given = f"[{_shown(section)}] {_shown(key)}" if section else _shown(key)
        if (section, key) == ("", "version"):
            if str(value).strip() != str(VERSION):
                raise ValueError(
                    f"version {_shown(value)} is not known to this dicewatch, which reads "
                    f"version {VERSION}. Upgrade dicewatch, or write version = {VERSION}."
                )
        elif rule is None:
            faults.append(f"{given} is not a setting. {_remedy(section, key)}")
        elif key in values:
            faults.append(f"{given} is given twice. Keep one of them.")
        else:
            try:
                values[key] = rule.read(value)
            except ValueError:
                faults.append(f"{given} cannot be {_shown(value) or 'empty'}. Use {rule.wants}.")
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
    homes = {name: home for home, rules in RULES.items() for name in rules}
    if key in homes:
        return f"Put it under [{homes[key]}]."
    if close := difflib.get_close_matches(key, homes, 1):
        return f"Did you mean [{homes[close[0]]}] {close[0]}?"
    if section in RULES:
        return f"Remove it: [{section}] has {', '.join(RULES[section])}."
    return f"Remove it: the sections are {', '.join(f'[{name}]' for name in RULES)}."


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


def _shown(value: object) -> str:
    """Short, printable, and without a stream's password."""
    text = re.sub(r"://.*", "://...", str(value))
    text = "".join(letter if letter.isprintable() else "?" for letter in text)
    return text if len(text) <= 60 else f"{text[:57]}..."
