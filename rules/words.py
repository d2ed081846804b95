"""Small helpers for calls that read like speech."""

import unicodedata
from collections.abc import Iterable

NUMBERS = (
    "no", "one", "two", "three", "four", "five", "six",
    "seven", "eight", "nine", "ten", "eleven", "twelve",
)  # fmt: skip


def spell(number: int) -> str:
    return NUMBERS[number] if number < len(NUMBERS) else str(number)


def announce(number: int) -> str:
    return f"{spell(number).capitalize()}."


def count(number: int, one: str, many: str = "") -> str:
    return f"{spell(number)} {one if number == 1 else many or one + 's'}"


def count_dice(*numbers: int) -> str:
    """'one die', 'two dice', or 'two or five dice'."""
    return listed([*map(spell, numbers[:-1]), count(numbers[-1], "die", "dice")], "or")


def listed(items: Iterable[str], joiner: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {joiner} {last}" if others else last


def letters_of(word: str) -> list[str]:
    """A word's letters, each with its accents and vowel signs."""
    letters: list[str] = []
    for character in unicodedata.normalize("NFC", word):
        if letters and unicodedata.category(character).startswith("M"):
            letters[-1] += character
        else:
            letters.append(character)
    return letters
