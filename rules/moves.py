"""Moves: short lines of text, the same from a keyboard, the page, the button or the camera."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, NotRequired, TypedDict, cast

from rules.words import listed

LONGEST_MOVE = 600  # room for an order of twelve long names
MOST_DICE = 40
THROW = "throw"
# A d10's 0 counts as 10. A d100 is the tens die of a percentile pair.
FACES = {f"d{sides}": tuple(range(1, sides + 1)) for sides in (4, 6, 8, 10, 12, 20)} | {
    "d100": tuple(range(0, 100, 10))
}
KIND = r"d(?:\d+|%)"
# Correcting a rule raises the edition. A stored move is replayed under the edition that it was
# made in, so that a stored game keeps the results that were announced.
EDITION = 3


class Refused(ValueError):
    """The rules do not allow this now. The message gives the reason, in players' words."""


class Misplaced(Refused):
    """A wrong die or place, which the player may put right."""


@dataclass(frozen=True)
class Move:
    word: str
    dice: tuple[int, ...] = ()
    rest: str = ""  # what follows the word: a number or names
    kinds: tuple[str, ...] = ()  # of each die, if the throw names them
    edition: int = EDITION

    def __str__(self) -> str:
        if self.kinds:
            return " ".join(map("{}:{}".format, self.kinds, self.dice))
        if self.word == THROW:
            return " ".join(map(str, self.dice))
        return f"{self.word} {self.rest}".strip()


class OpenMoveJson(TypedDict):
    move: str
    words: str
    player: str | None
    example: NotRequired[str]
    group: str
    question: NotRequired[str]


class OpenMove(NamedTuple):
    """A move that would be taken now."""

    move: str
    words: str  # for a button
    player: str | None = None  # whom it concerns
    example: str | None = None  # a whole move, where `move` is only the first word
    group: str = "game"  # or "common" to every game, or an "answer"
    question: str | None = None  # the id of what it answers

    def as_json(self) -> OpenMoveJson:
        given = {key: each for key, each in self._asdict().items() if each or key == "player"}
        return cast(OpenMoveJson, given)


@lru_cache(maxsize=8192)  # so that a long game holds each distinct move once
def parse(text: str) -> Move:
    if len(text) > LONGEST_MOVE:
        raise Refused(f"A move has at most {LONGEST_MOVE} characters.")
    words = text.replace("\N{BYTE ORDER MARK}", "").split()
    if not words:
        raise Refused("The move is empty.")
    if re.match(rf"\d|{KIND}", fold(words[0])):
        return parse_throw(" ".join(words))
    if re.fullmatch(r"no[\W_]?die", fold(" ".join(words))):
        return Move("no-die")
    word, rest = fold(words[0]), " ".join(words[1:])
    if word == THROW:
        return parse_throw(rest)
    return Move(word, rest=rest)


def parse_throw(text: str) -> Move:
    """Values alone, as in `3 4`, or each with its kind, as in `d20:17 d6:4`."""
    dice = re.findall(rf"(?:({KIND})[\s:=]+)?([^\s,;]+)", fold(text))
    if len(dice) > MOST_DICE:
        raise Refused(f"A throw has at most {MOST_DICE} dice.")
    named = {bool(kind) for kind, _ in dice}
    for _, face in dice:
        if not face.isdecimal() or len(face) > 9 or len(named) > 1:
            given = quote(text if face.isdecimal() else face)
            raise Refused(f"Write a throw as 3 4, or with every kind as d20:17 d6:4, not {given}.")
    throw = Move(THROW, tuple(int(face) for _, face in dice))
    return of_kinds(throw, [parse_kind(kind) for kind, _ in dice]) if True in named else throw


def of_kinds(throw: Move, kinds: Sequence[str]) -> Move:
    """The throw as dice of these kinds, unless it names its own or is of another size."""
    if throw.kinds or not kinds or len(throw.dice) != len(kinds):
        return throw
    return Move(throw.word, tuple(map(_face, kinds, throw.dice)), kinds=tuple(kinds))


def _face(kind: str, value: int) -> int:
    faces = FACES[kind]
    if value in faces or (kind, value) == ("d10", 0):
        return value if value in faces else 10
    shows = "0, 10, 20 and so on to 90" if kind == "d100" else f"1 to {faces[-1]}"
    raise Refused(f"A {kind} shows {shows}, not '{value}'.")


def kind_showing(value: int) -> str:
    """The kind that a bare value is taken for: the smallest from a d6 up that shows it."""
    kind = next((kind for kind in FACES if kind != "d4" and value in FACES[kind]), None)
    if kind is None:
        raise Refused(f"No die shows {value}. Give a percentile as its two dice: d100:40 d10:7")
    return kind


def parse_kind(text: str) -> str:
    kind = {"d%": "d100", "d00": "d100"}.get(fold(text), fold(text))
    if kind not in FACES:
        raise Refused(f"A die is a {listed(FACES, 'or')}, not {quote(text)}.")
    return kind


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
