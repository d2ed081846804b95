"""Reads one setting as people type it: "30%", GPIO25, Passive, yes."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_args, get_origin

import msgspec

SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Takes:
    """The last part of each setting's annotation."""

    words: str  # completes "Use ..."
    unit: str = ""  # a pattern for what may stand beside a number
    nothing: tuple[str, ...] = ()  # the words that mean None
    parse: Callable[[str], object] | None = None  # raises ValueError, with advice or none


def read(value: object, declared: Any) -> object:
    """The first meaning of `value` that fits its declared type. Raises ValueError, with advice."""
    kind, *_, takes = get_args(declared)
    text = str(value).strip()
    advice = f"Use {takes.words}."
    if text.lower() in takes.nothing:
        return None
    try:
        if get_origin(kind) is tuple:
            listed = re.split(r"[,\s]+", value) if isinstance(value, str) else value
            return tuple(map(takes.parse, filter(None, msgspec.convert(listed, list[str]))))
        if takes.parse and type(value) in (str, int):  # a table may well be called 7
            return takes.parse(text)
    except msgspec.ValidationError:
        raise ValueError(advice) from None
    except ValueError as why:
        raise ValueError(str(why) or advice) from None
    number = re.fullmatch(rf"(?:{takes.unit})?\s*(\d{{1,9}})\s*(?:{takes.unit})?", text.lower())
    meanings = [text, text.lower()] if isinstance(value, str) else []
    for meaning in [*meanings, number and int(number[1]), SWITCHES.get(text.lower())]:
        with suppress(msgspec.ValidationError):
            if meaning is not None:
                return msgspec.convert(meaning, declared)
    raise ValueError(advice)
