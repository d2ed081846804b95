"""The options of a game: how they are described to players, and checked."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from rules.moves import Refused, fold, parse_number, quote
from rules.words import listed


@dataclass(frozen=True)
class Choice:
    key: str
    label: str
    choices: Mapping[str, str]  # value: plain words; the first is the default

    @property
    def default(self) -> str:
        return next(iter(self.choices))

    def check(self, value: str, players: Sequence[str]) -> str:
        if fold(value) not in self.choices:
            raise Refused(f"Option {self.key} is {listed(self.choices, 'or')}, not {quote(value)}.")
        return fold(value)


@dataclass(frozen=True)
class Number:
    key: str
    label: str
    lowest: int
    highest: int
    default: str | None = None

    def check(self, value: str, players: Sequence[str]) -> str:
        return str(parse_number(value, f"Option {self.key}", self.lowest, self.highest))


@dataclass(frozen=True)
class Player:
    key: str
    label: str
    default: None = None

    def check(self, value: str, players: Sequence[str]) -> str:
        for name in players:
            if fold(name) == fold(value):
                return name
        raise Refused(f"Option {self.key} names a player, and {quote(value)} is not playing.")


@dataclass(frozen=True)
class Text:
    key: str
    label: str
    example: str
    clean: Callable[[str], str]
    default: str | None = None

    def check(self, value: str, players: Sequence[str]) -> str:
        return self.clean(value)


Option = Choice | Number | Player | Text

FIRST_TO = Number("first-to", "Rounds needed to win", 1, 10_000)


def is_settled(offered: Sequence[Option], options: Mapping[str, str]) -> bool:
    """Whether a game can be played with these stored options. Their text was accepted before."""
    for option in offered:
        value = options.get(option.key)
        if value is None and option.default is not None:
            return False
        try:
            if value is not None and isinstance(option, Choice | Number):
                option.check(value, ())
        except Refused:
            return False
    return options.keys() <= {option.key for option in offered}


def settle(
    offered: Sequence[Option], given: Mapping[str, str], players: Sequence[str]
) -> dict[str, str]:
    """The options in force: those given, checked, over the defaults."""
    by_key = {option.key: option for option in offered}
    settled = {option.key: option.default for option in offered if option.default is not None}
    for key, value in given.items():
        option = by_key.get(fold(key).replace("_", "-"))
        if option is None:
            raise Refused(f"There is no option {quote(key)}. This game has {listed(by_key)}.")
        settled[option.key] = option.check(value, players)
    return settled
