"""The command-line flags that describe a game, shared by `serve` and `play`."""

import re
from collections.abc import Sequence

import click

from rules import catalogue
from rules.game import Game
from rules.moves import Refused, quote

GAME_NAMES = click.Choice(list(catalogue.GAMES), case_sensitive=False)
PLAYERS_HELP = "Names, clockwise, with commas between. The first starts."

option_flag = click.option(
    "--option",
    "options",
    metavar="KEY=VALUE",
    multiple=True,
    help="A rule option, such as first-to=5. May be repeated.",
)


def game_from_flags(name: str, players: str, options: Sequence[str]) -> Game:
    given = {}
    for option in options:
        key, equals, value = _as_typed(option).partition("=")
        if not equals:
            raise WrongUsage(f"Write --option as KEY=VALUE, not {quote(option)}.")
        given[key] = value
    names = re.split("[,\N{FULLWIDTH COMMA}]", _as_typed(players)) if players else []
    try:
        return catalogue.start(name, names, given)
    except Refused as why:
        raise WrongUsage(str(why)) from None


def _as_typed(argument: str) -> str:
    """In a locale that knows only ASCII, as services often have, UTF-8 arrives undecoded."""
    return argument.encode(errors="surrogateescape").decode(errors="surrogateescape")


class WrongUsage(click.ClickException):
    """Like click's UsageError, in one line."""

    exit_code = 2
