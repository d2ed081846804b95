"""The kinds of value that a setting can have, read as people type them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Rule:
    wants: str  # completes "Use ..."
    read: Callable[[Any], Any]  # raises ValueError, with advice of its own or none


def text(wants: str) -> Rule:
    def read(value: Any) -> str:
        if not isinstance(value, str) or not value.strip():
            raise ValueError
        return value.strip()

    return Rule(wants, read)


def word(wants: str, meanings: dict[str, object]) -> Rule:
    def read(value: Any) -> object:
        if (given := str(value).strip().lower()) not in meanings:
            raise ValueError
        return meanings[given]

    return Rule(wants, read)


def number(wants: str, allowed: Iterable[int], unit: str = "", nothing: str = "") -> Rule:
    """A whole number, bare or quoted with its unit. The word `nothing` reads as None."""

    def read(value: Any) -> int | None:
        given = str(value).strip().lower()
        if nothing and given == nothing:
            return None
        digits = re.fullmatch(rf"(?:{unit})?\s*(\d{{1,9}})\s*(?:{unit})?", given)
        if not digits or int(digits[1]) not in allowed:
            raise ValueError
        return int(digits[1])

    return Rule(wants, read)


def optional(wants: str, read_text: Callable[[str], object]) -> Rule:
    """Blank or "none" reads as None. A table may well be called 7, so a number is text too."""

    def read(value: Any) -> object:
        if type(value) not in (str, int):
            raise ValueError
        given = str(value).strip()
        return None if given.lower() in ("", "none") else read_text(given)

    return Rule(wants, read)


def origins(value: Any) -> tuple[str, ...]:
    """Web sites as browsers name them: a scheme and a host, with no path."""
    given = re.split(r"[,\s]+", value) if isinstance(value, str) else value
    if not isinstance(given, list):
        raise ValueError
    named = tuple(str(each).strip().lower().removesuffix("/") for each in given if each)
    if not all(re.fullmatch(r"[a-z][a-z-]*://[\w.:\[\]-]+", each) for each in named):
        raise ValueError
    return tuple(re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", each) for each in named)


SWITCH = word(
    "true or false",
    dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False),
)
