"""What a player may be called."""

import unicodedata
from collections.abc import Iterable

from rules.moves import Refused, fold, quote

MOST_PLAYERS = 12
LONGEST_NAME = 40


def clean_name(text: str, taken: Iterable[str] = ()) -> str:
    name = " ".join(unicodedata.normalize("NFC", text).split())
    categories = [unicodedata.category(character) for character in name]
    if not any(category[0] in "LNPS" for category in categories):
        raise Refused("A name cannot be blank.")
    if len(name) > LONGEST_NAME:
        raise Refused(f"A name has at most {LONGEST_NAME} characters; {quote(name)} has more.")
    if "Cc" in categories or "Cs" in categories:
        raise Refused(f"The name {quote(name)} has a character that cannot be shown.")
    if fold(name) in map(fold, taken):
        raise Refused(f"Two players cannot both be called {name}.")
    return name


def clean_names(texts: Iterable[str]) -> tuple[str, ...]:
    names: list[str] = []
    for text in texts:
        if len(names) == MOST_PLAYERS:
            raise Refused(f"A table seats at most {MOST_PLAYERS} players.")
        names.append(clean_name(text, names))
    return tuple(names)
