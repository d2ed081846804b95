"""Moves: short lines of text, the same from a keyboard, the page, the button or the camera."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

LONGEST_MOVE = 600  # room for an order of twelve long names
THROW = "throw"


class Refused(ValueError):
    """The rules do not allow this now. The message gives the reason, in players' words."""


@dataclass(frozen=True)
class Move:
    word: str
    dice: tuple[int, ...] = ()
    rest: str = ""  # what follows the word: a number or names

    def __str__(self) -> str:
        if self.word == THROW:
            return " ".join(map(str, self.dice))
        return f"{self.word} {self.rest}".strip()


@lru_cache(maxsize=8192)  # so that a long game holds each distinct move once
def parse(text: str) -> Move:
    if len(text) > LONGEST_MOVE:
        raise Refused(f"A move has at most {LONGEST_MOVE} characters.")
    words = text.replace("\N{BYTE ORDER MARK}", "").split()
    if not words:
        raise Refused("The move is empty.")
    if words[0][0].isdecimal():
        return Move(THROW, dice=parse_dice(" ".join(words)))
    if re.fullmatch(r"no[\W_]?die", fold(" ".join(words))):
        return Move("no-die")
    word, rest = fold(words[0]), " ".join(words[1:])
    if word == THROW:
        return Move(THROW, dice=parse_dice(rest))
    return Move(word, rest=rest)


def parse_dice(text: str) -> tuple[int, ...]:
    faces = re.findall(r"[^\s,;]+", fold(text))
    for face in faces:
        if not (face.isdecimal() and 1 <= int(face) <= 6):
            raise Refused(f"A die shows 1 to 6, not {quote(face)}. Write a throw as: 3 4")
    return tuple(map(int, faces))


def parse_number(text: str, what: str, lowest: int, highest: int) -> int:
    digits = fold(text)
    if digits.isdecimal() and len(digits) < 10 and lowest <= int(digits) <= highest:
        return int(digits)
    given = f", not {quote(text)}" if text else ""
    raise Refused(f"{what} is a whole number from {lowest} to {highest}{given}.")


def fold(text: str) -> str:
    """The form in which words and names are compared: any letter case, any keyboard."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def quote(text: str) -> str:
    """Someone's own text, made short and printable for a message."""
    return repr(text if len(text) <= 45 else text[:42] + "...")
