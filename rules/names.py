"""What a player may be called."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from rules.moves import Refused, fold, quote

MOST_PLAYERS = 12
LONGEST_NAME = 40
# Unicode's default-ignorable characters outside category Cf, and two symbols that are blank.
UNSEEN = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U0001d159\U000e0100-\U000e01ef]"
)


@lru_cache(maxsize=1024)
def as_seen(name: str) -> str:
    """The form in which names that look the same are equal.

    A name keeps its invisible characters, since Persian and emoji are joined with them.
    """
    showing = (each for each in UNSEEN.sub("", name) if unicodedata.category(each) != "Cf")
    return fold("".join(showing))


def tidy_name(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def clean_name(text: str, taken: Iterable[str] = ()) -> str:
    name, seen = tidy_name(text), as_seen(text)
    if not any(unicodedata.category(character)[0] in "LNPS" for character in seen):
        raise Refused("A name cannot be blank.")
    if len(name) > LONGEST_NAME:
        raise Refused(f"A name has at most {LONGEST_NAME} characters; {quote(name)} has more.")
    if {"Cc", "Cs"} & set(map(unicodedata.category, name)):
        raise Refused(f"The name {quote(name)} has a character that cannot be shown.")
    if seen in map(as_seen, taken):
        raise Refused(f"Two players cannot both be called {name}.")
    return name


def clean_names(texts: Iterable[str], most: int = MOST_PLAYERS) -> tuple[str, ...]:
    names: list[str] = []
    for text in texts:
        if len(names) == most:
            raise Refused(f"This game seats at most {most} players.")
        names.append(clean_name(text, names))
    return tuple(names)
