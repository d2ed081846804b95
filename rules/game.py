"""What every game shares: seats, scores, the call, and the moves that all games take."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self, TypedDict

from rules.moves import EDITION, THROW, Move, OpenMove, Refused, fold, of_kinds, parse, quote
from rules.names import MOST_PLAYERS, as_seen, clean_name, clean_names, tidy_name
from rules.options import Option, Player, settle
from rules.words import count, count_dice, listed

MOST_LISTED = 100  # players in a result, with those who left: as many as any game seats


class Result(TypedDict):
    """How a game stands, for a list of past games."""

    game: str
    players: list[str]
    scores: dict[str, int]
    over: bool
    winner: str | None
    moves: int
    left: list[str]  # they keep their place in `scores`, and cannot win


class GameState(Result):
    """As `dicewatch play --json` prints it. Here `players` are only those who are seated."""

    turn: str | None
    say: str
    prompt: str
    dice: list[int]
    kinds: list[str]
    events: list[str]
    options: dict[str, str]
    panel: dict[str, Any]


class WholeRoll(TypedDict):
    total: int
    expression: str | None
    label: str | None


@dataclass(frozen=True)
class Event:
    """Something a move brought about, for the page and the cues to present as they like."""

    kind: str
    player: int | None = None


def describe_throw(player: str, throw: Move) -> str:
    whose = f"{player}'s" if player else "the"
    return f"{whose} throw of {listed(map(str, throw.dice))}"


@dataclass(frozen=True, kw_only=True)
class Game(ABC):
    """One moment of a game. `play` returns the next moment and leaves this one as it was.

    A player is a number that indexes `names` and `scores`. It survives renaming and leaving,
    so a game can remember a player without caring about either.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    emblem: ClassVar[tuple[tuple[str, int], ...]] = (("d6", 5),)  # the dice on its card
    how_to_play: ClassVar[tuple[str, ...]] = ()  # paragraphs, if the page has no template for it
    fewest_players: ClassVar[int] = 1
    most_players: ClassVar[int] = MOST_PLAYERS
    contest: ClassVar[bool] = True  # it has turns and a winner, and waits for every answer
    offered: ClassVar[tuple[Option, ...]] = ()
    thrown: ClassVar[bool] = True  # its dice are thrown, and not placed
    silent: ClassVar[bool] = False  # nothing may sound while it is played
    unlisted: ClassVar[tuple[str, ...]] = ()  # options that the game's own panel sets
    dice_always: ClassVar[tuple[int, ...]] = ()  # the size of every throw, if it never varies
    fallen_costs: ClassVar[bool] = False  # a fallen die is more than a throw to be made again
    keeps_dice: ClassVar[bool] = False  # its players choose how many to throw

    options: Mapping[str, str]
    names: tuple[str, ...]
    scores: tuple[int, ...]
    seats: tuple[int, ...]  # who is playing now, clockwise
    turn: int = 0
    over: bool = False
    winner: int | None = None
    moves: int = 0
    dice: tuple[int, ...] = ()  # the throw that led here, if a throw did
    kinds: tuple[str, ...] = ()  # of those dice, in a game that is not just of d6
    say: str = ""
    events: tuple[Event, ...] = ()
    edition: int = EDITION  # of the rules, for the move that led here

    @classmethod
    def start(cls, players: Iterable[str], options: Mapping[str, str] | None = None) -> Self:
        names = clean_names(players, cls.most_players)
        if len(names) < cls.fewest_players:
            raise Refused(f"{cls.title} needs at least {count(cls.fewest_players, 'player')}.")
        return cls.opening(names, settle(cls.offered, options or {}, names))

    @classmethod
    def opening(cls, names: Sequence[str], options: Mapping[str, str]) -> Self:
        """The game before its first move, from names and options that were accepted before."""
        game = cls(
            options=dict(options),
            names=tuple(names),
            scores=(0,) * len(names),
            seats=tuple(range(len(names))),
        )
        return game._call(game._opening_call(), "start")._set_up()

    def play(self, move: Move) -> Self:
        game = self._reworded(
            say="",
            events=(),
            dice=move.dice,
            kinds=(),
            moves=self.moves + 1,
            edition=move.edition,
        )
        plain, detailed = game._plain_moves(), game._detailed_moves()
        if move.word not in (*plain, *detailed) and not (self.thrown and move.word == THROW):
            throw = ["a throw's dice"] if self.thrown else []
            known = listed([*throw, *sorted([*plain, *detailed, "undo"])], "or")
            given = quote(str(move) if move.word == THROW else move.word)
            raise Refused(f"{given} is not a move in {self.title}. Give {known}.")
        if self.over and move.word not in ("rematch", "rename"):
            raise Refused("The game is over. Undo, or have a rematch.")
        if move.word in (THROW, "fallen", "void") and not self.dice_wanted:
            raise Refused(f"No throw counts yet. {self.prompt}")
        if move.word == THROW:
            return game._take_throw(move)
        if move.word in detailed:
            return detailed[move.word](move.rest)
        if move.rest:
            raise Refused(f"Nothing follows {move.word}; leave out {quote(move.rest)}.")
        return plain[move.word]()

    def allows(self, text: str) -> bool:
        with suppress(Refused):
            self.play(parse(text))
            return True
        return False

    def open_moves(self) -> list[OpenMove]:
        """The moves that the rules allow now, this game's own first."""
        moves = (*self._own_moves(), *self._common_moves())
        # These need no trying, which is most of the work of a move.
        sure = ("rematch", "rename") if self.over else ("rematch", "rename", "end")
        return [
            each for each in moves if each.move in sure or self.allows(each.example or each.move)
        ]

    def result(self) -> Result:
        names, left = self.names, []
        if len(names) > len(self.seats):
            gone = (n for n in range(len(names)) if names[n] not in self.players)
            left = list(gone)[: MOST_LISTED - len(self.seats)]
        scores = {names[player]: self.scores[player] for player in sorted([*self.seats, *left])}
        return {
            "game": self.name,
            "players": list(scores),
            "scores": scores,
            "over": self.over,
            "winner": None if self.winner is None else names[self.winner],
            "moves": self.moves,
            "left": [names[player] for player in left],
        }

    def as_json(self) -> GameState:
        return {
            **self.result(),
            "players": self.players,
            "turn": None if self.over else self.thrower or None,
            "say": self.say,
            "prompt": "The game is over." if self.over else self.prompt,
            "dice": list(self.dice),
            "kinds": self.dice_kinds,
            "events": [event.kind for event in self.events],
            "options": dict(self.options),
            "panel": self.panel(),
        }

    @property
    def dice_kinds(self) -> list[str]:
        return list(self.kinds or ["d6"] * len(self.dice))

    # What each game supplies.

    @property
    @abstractmethod
    def dice_wanted(self) -> tuple[int, ...]:
        """How many dice a throw may have now. Empty while another move must come first."""

    @abstractmethod
    def panel(self) -> dict[str, object]:
        """The game's own part of the state, ready for JSON."""

    def _throw(self, dice: tuple[int, ...]) -> Self:
        raise NotImplementedError  # the games of d6 supply this

    # What a game may change.

    @property
    def prompt(self) -> str:
        """What the table is waiting for."""
        return f"{self.thrower} to throw."

    @property
    def mid_turn(self) -> bool:
        return False

    @property
    def rivals(self) -> tuple[int, ...]:
        """The players who now throw one die each, in the order that their dice are given."""
        return ()

    @property
    def only_kind(self) -> str | None:
        """The one kind of die that is thrown, or None if any will do."""
        return "d6"

    @property
    def kinds_wanted(self) -> list[str]:
        """The dice that the next throw should be of, where the players have chosen them."""
        return []

    @property
    def dice_rolled(self) -> tuple[int, ...]:
        """How many dice the camera should wait for. Empty for any number."""
        return (1, *self.dice_wanted) if self.rivals else self.dice_wanted

    @property
    def usual_dice(self) -> int:
        """How many dice the next throw most likely has, for the demo."""
        return min(self.dice_wanted or self.dice_rolled or self.dice_always, default=2)

    @property
    def throws_wait(self) -> bool:
        """No throw counts now, but one that is made is the next player's, and waits for them."""
        return False

    @property
    def in_play(self) -> tuple[int, ...]:
        """Where dice are kept: the values of those that the thrower may have kept."""
        return ()

    def kept_choices(self, thrown: int, lying: Sequence[int]) -> list[tuple[int, ...]]:
        """Each set of kept dice that a move could add to so many thrown, with these in view."""
        return [()]

    def misfit(self, kinds: Sequence[str]) -> str | None:
        """Why dice of these kinds cannot join the roll that the players have chosen."""
        return None

    @property
    def example_throw(self) -> str:
        return " ".join(str((2 + n) % 6 + 1) for n in range(min(self.dice_wanted, default=0)))

    @property
    def press_move(self) -> str | None:
        """What a press of the table's button means."""
        return None

    @property
    def whole_roll(self) -> WholeRoll | None:
        """What the dice came to, if the move that led here completed a roll with a total."""
        return None

    @property
    def stage(self) -> int:
        """Where dice are placed: what was seen in one stage means nothing in the next."""
        return 0

    def in_turn(self, move: Move) -> bool:
        """Where dice are placed: whether only the player whose turn it is can make this move."""
        return False

    def kinds_meant(self, seen: Sequence[str]) -> list[str]:
        """The kinds of an answer that gives only values, when the camera saw these kinds."""
        return []

    def wrong_kinds(self, kinds: str) -> str:
        return f"This throw has {kinds} in it, and {self.title} is played with {self.only_kind}."

    def wrong_number(self, dice: int) -> str:
        return f"This throw is of {count_dice(*self.dice_wanted)}, not {dice}."

    def label(self, move: Move) -> str:
        """A move that is about to be made, in words for a button."""
        player = self.maker_of(move)
        labels = {
            "void": "No throw",
            "fallen": f"{move.rest or player}'s die fell off" if self.contest else "A die fell off",
            "skip": f"Skip {player}",
            "end": "End the game",
        }
        return labels.get(move.word) or f"{move.word.capitalize()} {move.rest}".strip()

    def describe(self, move: Move) -> str:
        """A move that is about to be made, in words that can follow "Undo"."""
        if move.word == THROW:
            return describe_throw(self.maker_of(move), move)
        return f"“{self.label(move)}”"

    def maker_of(self, move: Move) -> str:
        """Whose turn a legal move belongs to."""
        return self.thrower

    def _own_moves(self) -> Iterator[OpenMove]:
        """This game's own moves, open or not. A game whose moves take arguments lists those."""
        for word in self._plain_moves():
            if word not in Game._plain_moves(self):
                yield self._offer(word)

    def _opening_call(self) -> str:
        return f"{self.thrower} starts."

    def _take_throw(self, throw: Move) -> Self:
        if stranger := next((kind for kind in throw.kinds if kind != "d6"), None):
            raise Refused(f"{self.title} is played with d6, not with a {stranger}.")
        dice = of_kinds(throw, ["d6"] * len(throw.dice)).dice
        if len(dice) not in self.dice_wanted:
            raise Refused(self.wrong_number(len(dice)))
        return self._throw(dice)

    def _set_up(self) -> Self:
        return self

    def _pass_dice(self) -> Self:
        """Give the turn to the left, abandoning whatever is unfinished."""
        return replace(self, turn=self.left_of(self.turn))

    def _after_joining(self) -> Self:
        return self

    def _after_leaving(self, player: int) -> Self:
        return self._pass_dice() if player == self.turn else self

    def _best_score(self, scores: Iterable[int]) -> int:
        return max(scores)

    def _plain_moves(self) -> dict[str, Callable[[], Self]]:
        moves = {"skip": self._skip, "end": self._end, "rematch": self._rematch}
        return moves | {"void": self._void} if self.thrown else moves

    def _detailed_moves(self) -> dict[str, Callable[[str], Self]]:
        """The moves whose word is followed by a number or names."""
        moves = {"join": self._join, "leave": self._leave, "rename": self._rename}
        return moves | {"fallen": self._fallen} if self.thrown else moves

    def _common_moves(self) -> Iterator[OpenMove]:
        moves = []
        if self.thrown:
            moves += [self._ask(THROW, "Type a throw", self.example_throw), self._offer("void")]
            moves += [self._offer(f"fallen {self.names[n]}", self.names[n]) for n in self.rivals]
            moves += [] if self.rivals else [self._offer("fallen")]
        moves += [self._offer("skip"), OpenMove("end", "End the game")]
        moves += [OpenMove("rematch", "Rematch")]
        if self.seats:
            taken = set(map(as_seen, self.names))
            names = ("Sam", *(f"Sam {number}" for number in range(2, len(taken) + 2)))
            new, last = next(name for name in names if as_seen(name) not in taken), self.players[-1]
            moves += [
                OpenMove("join", "Add a player", example=f"join {new}"),
                OpenMove("leave", "A player leaves", example=f"leave {last}"),
                OpenMove("rename", "Rename a player", example=f"rename {last}, {new}"),
            ]
        return (each._replace(group="common") for each in moves)

    def _offer(self, text: str, player: str | None = None) -> OpenMove:
        return OpenMove(text, self.label(parse(text)), player or self.thrower or None)

    def _ask(self, word: str, words: str, example: str) -> OpenMove:
        return OpenMove(word, words, self.thrower or None, example)

    # Who sits where.

    @property
    def players(self) -> list[str]:
        return [self.names[player] for player in self.seats]

    @property
    def thrower(self) -> str:
        return self.names[self.turn] if self.seats else ""

    def left_of(self, player: int) -> int:
        return next((seat for seat in self.seats if seat > player), self.seats[0])

    def right_of(self, player: int) -> int:
        return next((seat for seat in reversed(self.seats) if seat < player), self.seats[-1])

    def find(self, name: str) -> int:
        player = self._seated(name)
        if player is None:
            who = f"{quote(name)} is not playing" if name else "Say who"
            raise Refused(f"{who}. The players are {listed(self.players)}.")
        return player

    def _seated(self, name: str) -> int | None:
        """A name may be put in double quotes, as in JSON, so that no part of it is misread."""
        forms = [name]
        if self.edition > 2 and name.startswith('"'):
            with suppress(json.JSONDecodeError):
                forms.insert(0, json.loads(name))
        found = (n for form in forms for n in self.seats if fold(self.names[n]) == fold(form))
        return next(found, None)

    def _player_and_rest(self, text: str, joiner: str) -> Iterator[tuple[int, str]]:
        """Each way to read `text` as a player and something more: names may hold anything."""
        comma = r"\s*[,;\uff0c]\s*"
        commas = (comma, f"{comma}{joiner} ")
        if self.edition < 2:  # which took the To of "rename Ann, To Lam" for the joiner
            commas = (f"{comma}(?:{joiner} )?", r"\s*,\s*")
        for separators in ((*commas, f" {joiner} "), [" "]):
            gaps = [gap for each in separators for gap in re.finditer(each, text, re.IGNORECASE)]
            if self.edition > 2:  # the longest name first, or "Bob, Jr" would be taken for Bob
                gaps.sort(key=lambda gap: -gap.start())
            for gap in gaps:
                if (player := self._seated(text[: gap.start()])) is not None:
                    yield player, text[gap.end() :]

    # Steps that games are built from.

    def _call(self, words: str, kind: str | None = None, player: int | None = None) -> Self:
        events = (*self.events, Event(kind, player)) if kind else self.events
        return self._reworded(say=f"{self.say} {words}".strip(), events=events)

    def _reworded(self, **call: object) -> Self:
        """`replace`, for what describes the last move, on which no cached property depends.

        It is several times as quick, and every move does it at least twice.
        """
        game = object.__new__(type(self))
        vars(game).update(vars(self), **call)
        return game

    def _score(self, player: int, points: int = 1) -> Self:
        scores = list(self.scores)
        scores[player] += points
        return replace(self, scores=tuple(scores))

    def _win_round(self, player: int) -> Self:
        game = self._score(player)
        if str(game.scores[player]) == self.options.get("first-to"):
            return game._win_game(player)
        return game

    def _win_game(self, player: int) -> Self:
        game = replace(self, over=True, winner=player)
        return game._call(f"{self.names[player]} wins the game.", "win", player)

    # The moves that all games take.

    def _void(self) -> Self:
        return self._call("No throw. Throw again.", "again")

    def _fallen(self, name: str) -> Self:
        if name and self.find(name) != self.turn:
            raise Refused(f"It is {self.thrower} who is throwing.")
        return self._call("A die fell. Throw again.", "again")

    def _skip(self) -> Self:
        return self._call(f"{self.thrower} is skipped.", "skip")._pass_dice()

    def _end(self) -> Self:
        best = self._best_score(self.scores[player] for player in self.seats)
        leaders = [player for player in self.seats if self.scores[player] == best]
        if len(leaders) == 1:
            return self._win_game(leaders[0])
        tied = listed(self.names[player] for player in leaders)
        return replace(self, over=True)._call(f"Game over. {tied} tie.", "draw")

    def _rematch(self) -> Self:
        return self.opening(self.players, self.options)

    def _join(self, text: str) -> Self:
        self._check_between_turns("join")
        if len(self.seats) == self.most_players:
            raise Refused(f"{self.title} seats at most {self.most_players} players.")
        name = self._new_name(text, self.players)
        if (back := self._called(name)) is not None:  # from a break, to their own seat and score
            game = replace(self, seats=tuple(sorted([*self.seats, back])))
        else:
            game = replace(
                self,
                names=(*self.names, name),
                scores=(*self.scores, 0),
                seats=(*self.seats, len(self.names)),
            )
        return game._call(f"{name} joins.", "seats")._after_joining()

    def _leave(self, name: str) -> Self:
        self._check_between_turns("leave")
        player = self.find(name)
        if len(self.seats) == self.fewest_players:
            needed = count(self.fewest_players, "player")
            raise Refused(f"{self.title} needs at least {needed}. End the game instead.")
        game = replace(
            self,
            seats=tuple(seat for seat in self.seats if seat != player),
            options=self._options_renaming(player, None),
        )
        return game._call(f"{self.names[player]} leaves.", "seats")._after_leaving(player)

    def _rename(self, text: str) -> Self:
        for player, new in self._player_and_rest(text, "to"):
            name = self._new_name(new, (self.names[seat] for seat in self.seats if seat != player))
            if self.edition > 1 and self._called(name) not in (None, *self.seats):
                raise Refused(f"{name} has left, and keeps that name to come back to.")
            names = (*self.names[:player], name, *self.names[player + 1 :])
            game = replace(self, names=names, options=self._options_renaming(player, name))
            return game._call(f"{self.names[player]} is now {name}.", "seats")
        raise Refused(f"Give a player and the new name, as in: rename {self.players[0]}, Sam")

    def _new_name(self, text: str, taken: Iterable[str]) -> str:
        return clean_name(text, taken) if self.edition > 1 else tidy_name(text)

    def _called(self, name: str) -> int | None:
        """The player of this name, seated or not."""
        form = as_seen if self.edition > 1 else fold
        return next((n for n, known in enumerate(self.names) if form(known) == form(name)), None)

    def _options_renaming(self, player: int, name: str | None) -> dict[str, str]:
        """Keep an option that names this player valid for a rematch."""
        options = dict(self.options)
        for option in self.offered:
            if isinstance(option, Player) and options.get(option.key) == self.names[player]:
                del options[option.key]
                if name:
                    options[option.key] = name
        return options

    def _check_between_turns(self, word: str) -> None:
        if self.mid_turn:
            raise Refused(f"Players {word} between turns. Finish or skip {self.thrower}'s first.")
