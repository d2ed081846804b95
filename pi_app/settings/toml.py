"""Parses TOML as editors save it and people type it."""

import re
import tomllib
from contextlib import suppress
from typing import Any

from bs4 import UnicodeDammit

MOST_BYTES = 20_000


def parse(content: bytes) -> dict[str, Any]:
    if len(content) > MOST_BYTES:
        raise ValueError(f"over {MOST_BYTES} bytes long, so this is no settings file.")
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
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
    """Undo what word processors do, and quote a bare value such as Passive, 30% or a URL."""
    with suppress(tomllib.TOMLDecodeError):
        tomllib.loads(line)
        return line
    line = re.sub(r"\s", " ", line)
    line = re.sub(r"^([^\"'#]*= *)[“‘](.*?)[”’](?= *(#|$))", r'\1"\2"', line)  # noqa: RUF001
    line = re.sub(r"^( *[\w.-]+ *= *)(\w+://[^ \"\\]+)", r'\1"\2"', line)
    return re.sub(r"^( *[\w.-]+ *= *)(\w[\w:. %'’-]*?)(?= *(#|$))", r'\1"\2"', line)


def _explain(error: str, lines: list[str]) -> str:
    place = re.search(r"\(at line (\d+)", error)
    if not place:
        return "a quote or a bracket is left open. Close it."
    where = f"line {place[1]}, `{shown(lines[int(place[1]) - 1].strip())}`,"
    if "overwrite" in error or "twice" in error:
        return f"{where} repeats an earlier line. Keep one of them."
    return f'{where} is not TOML. Write name = 12 or name = "text", and start a comment with #.'


def shown(value: object) -> str:
    """Short, printable, and without the password in an address."""
    text = re.sub(
        r"(^[^=:]*= *|^).*@", r"\1...@", re.sub(r"(://|/webhooks/).*", r"\1...", str(value))
    )
    text = "".join(letter if letter.isprintable() else "?" for letter in text)
    return text if len(text) <= 60 else f"{text[:57]}..."
