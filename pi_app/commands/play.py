"""`dicewatch play`: referee moves typed on standard input."""

import io
import json
import sys
from collections.abc import Iterator, Mapping
from typing import Any, cast

import click

from pi_app.commands._game import GAME_NAMES, PLAYERS_HELP, WrongUsage, game_from_flags, option_flag
from rules.catalogue import GAMES
from rules.game import Game
from rules.history import Match
from rules.moves import LONGEST_MOVE, Refused, parse


@click.command()
@click.argument("game", type=GAME_NAMES)
@click.option("--players", metavar="A,B", default="", help=PLAYERS_HELP)
@option_flag
@click.option("--json", "as_json", is_flag=True, help="Print the state as JSON after each move.")
def play(game: str, players: str, options: tuple[str, ...], as_json: bool) -> None:
    """Referee typed moves, one a line, with no camera. Nothing is saved.

    \b
    Every game       3 4 (the dice thrown), fallen, void, skip, undo, end, rematch,
                     join NAME, leave NAME, rename OLD, NEW, correct MOVE DICE
    yatzy            all five dice as they lie; score full-house
                     option: card=american
    farkle           keep 1 5, bank
                     options: first-to=N, opening=N
    hazard           main 6
                     options: main=thrown|called, pass=three-losses, first-to=N
    beetle           option: numbering=traditional
    ship-captain-crew
                     stand, ante 2
                     options: limit=any|off, ante=N, first-to=N
    three-man        pick Bob, Cy; fallen Bob
                     options: three-man=NAME, aim=most, unit=points
    dice             order Cy, Ann, Bob; place d8 left; no-die; pass; moved Bob;
                     fell Bob; bump (and no throws)
                     options: strict=on, word=HORSE
    free-roll        d20:17 d6:4; roll 2d20kh1+5 Stealth; roller Ann (and no
                     players are needed)
                     options: expression=8d6, or to test a die, die=NAME and kind=d20

    \b
    Example: dicewatch play hazard --players Ann,Bob --option first-to=3
    """
    if not players and GAMES[game].fewest_players:
        raise WrongUsage("Name the players, as in: --players Ann,Bob")
    match = Match(game_from_flags(game, players, options))
    if not as_json:
        click.echo(f"{match.game.say} {match.game.prompt}", err=True)
    for line in _typed_lines():
        try:
            match.play(line)
        except Refused as why:
            if as_json:
                _print_json({**match.game.as_json(), "error": str(why)})
            else:
                click.echo(f"Refused: {why}", err=True)
        else:
            if as_json:
                _print_json(match.game.as_json())
            else:
                click.echo(_describe(match.game, parse(line).word))


def _print_json(state: Mapping[str, object]) -> None:
    click.echo(json.dumps(state))


def _describe(game: Game, word: str) -> str:
    call = {"undo": "Undone.", "correct": "Corrected."}.get(word, game.say)
    if not game.contest:
        test: Any = game.panel().get("fairness")
        more = test["words"] if test else game.prompt if game.panel().get("wanted") else ""
        return f"{game.moves:3}  {call} {more}".rstrip()
    scores = ", ".join(f"{game.names[seat]} {game.scores[seat]}" for seat in game.seats)
    return f"{game.moves:3}  {call}\n     [{scores}] {'' if game.over else game.prompt}".rstrip()


def _typed_lines() -> Iterator[str]:
    """The lines of standard input that are not blank, however an editor saved them."""
    raw = cast(io.BufferedReader, sys.stdin.buffer)
    text = io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)), errors="replace")
    while line := text.readline(LONGEST_MOVE * 10):
        rest = line
        while rest and not rest.endswith("\n"):  # an endless line must not fill the memory
            rest = text.readline(LONGEST_MOVE * 10)
        if move := line.strip().strip("\x1a"):  # DOS ends a file with Ctrl-Z
            yield move
