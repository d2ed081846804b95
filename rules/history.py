"""A game with the moves that led to it, which is what undo and corrections work on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from rules.game import Game
from rules.moves import THROW, Move, Refused, fold, of_kinds, parse, parse_number, parse_throw
from rules.words import count

# Keeping every state would grow without end, and keeping none would make undo slow.
CHECKPOINT_EVERY = 32
NOBODYS = ("join", "leave", "rename", "end")  # moves that are the same in anyone's turn


class Conflict(Refused):
    """The move would cost more than its maker may know. With `anyway` after it, it is made."""


class Unplayable(Refused):
    """A stored history holds a move that the rules refuse."""

    def __init__(self, position: int) -> None:
        super().__init__(f"Move {position + 1} cannot be replayed.")
        self.position = position


class Amendment(NamedTuple):
    """A correction as it was carried out."""

    position: int
    throw: Move
    dropped: int  # how many of the last moves it took away


class Replaced(NamedTuple):
    """What undoing a correction brings back."""

    position: int
    moves: tuple[Move, ...]  # from that position on
    length: int  # of the history, just after the correction


class Checkpoint(NamedTuple):
    game: Game
    moves: tuple[Move, ...] = ()  # those made after it, as far as the next checkpoint


class Played(NamedTuple):
    player: str
    move: Move
    game: Game  # as the move left it


class ChangeOfHands(NamedTuple):
    number: int
    was: str
    now: str


def insists(move: Move) -> bool:
    return fold(move.rest).split()[-1:] == ["anyway"]


def corrected_number(correction: Move, moves: int) -> int:
    """The number of the move that `correct` names, in a game of so many."""
    words = correction.rest.split()
    if len(words) < 2 + insists(correction):
        raise Refused("Give the move's number and the right dice, as in: correct 5 3 4")
    if not moves:
        raise Refused("There is no throw to correct yet.")
    return parse_number(words[0].rstrip(":,"), "The move to correct", 1, moves)


@dataclass(frozen=True, eq=False)
class History:
    """Its game is always the replay of the moves that stand. `after` leaves it as it was.

    A position counts moves from 0 and runs on through rematches. A number counts from 1 in each
    game.
    """

    game: Game
    checkpoints: tuple[Checkpoint, ...]
    corrections: tuple[Replaced, ...] = ()

    @classmethod
    def of(cls, opening: Game, standing: Iterable[Move | Amendment] = ()) -> Self:
        """Each move is played once, however many were corrected."""
        moves: list[Move] = []
        corrections = []
        for each in standing:
            if isinstance(each, Move):
                moves.append(each)
            else:
                length = len(moves) - each.dropped
                corrections.append(Replaced(each.position, tuple(moves[each.position :]), length))
                moves[each.position] = each.throw
                del moves[length:]
        history, refusal = cls(opening, (Checkpoint(opening),), tuple(corrections))._then(moves)
        if refusal:
            raise Unplayable(history.length)
        return history

    @property
    def length(self) -> int:
        return (len(self.checkpoints) - 1) * CHECKPOINT_EVERY + len(self.checkpoints[-1].moves)

    def after(self, move: Move) -> Self:
        """Raises Refused."""
        if move.word == "undo":
            return self._undo(move)
        if move.word == "correct":
            return self._correct(move)
        history, refusal = self._then([move])
        if refusal:
            raise refusal
        return history

    def played(self, first: int, last: int) -> Iterator[Played]:
        """The moves of the current game that are numbered from `first` to `last`."""
        numbers = range(max(first, 1), min(last, self.game.moves) + 1)
        game = self._cut(self._position(numbers[0])).game if numbers else self.game
        for number in numbers:
            move = self._move_at(self._position(number))
            player, game = game.maker_of(move), game.play(move)
            yield Played(player, move, game)

    def last_throw(self) -> tuple[int, Move] | None:
        """The number of the current game's latest throw, and the throw."""
        numbers = range(self.game.moves, 0, -1) if self.game.thrown else ()
        moves = ((number, self._move_at(self._position(number))) for number in numbers)
        return next(((number, move) for number, move in moves if move.word == THROW), None)

    def changes_of_hands(self, corrected: "History", number: int) -> list[ChangeOfHands]:
        """The moves that a correction of move `number` has made another player's."""
        last = corrected.game.moves
        return [
            ChangeOfHands(now.game.moves, was.player, now.player)
            for was, now in zip(
                self.played(number, last), corrected.played(number, last), strict=True
            )
            if now.player != was.player and now.move.word not in NOBODYS
        ]

    def _position(self, number: int) -> int:
        return self.length - self.game.moves + number - 1

    def _move_at(self, position: int) -> Move:
        return self.checkpoints[position // CHECKPOINT_EVERY].moves[position % CHECKPOINT_EVERY]

    def _then(self, moves: Sequence[Move]) -> tuple[Self, Refused | None]:
        """Go on with these moves, as far as the first that is refused."""
        game, refusal = self.game, None
        whole, (start, since) = [], self.checkpoints[-1]
        try:
            for move in moves:
                game, since = game.play(move), (*since, move)
                if len(since) == CHECKPOINT_EVERY:
                    whole.append(Checkpoint(start, since))
                    start, since = game, ()
        except Refused as why:
            refusal = why
        checkpoints = self.checkpoints[:-1] + (*whole, Checkpoint(start, since))
        return replace(self, game=game, checkpoints=checkpoints), refusal

    def _cut(self, position: int) -> Self:
        """The history as it was before the move at this position."""
        whole, part = divmod(position, CHECKPOINT_EVERY)
        game, moves = self.checkpoints[whole]
        earlier = replace(
            self, game=game, checkpoints=(*self.checkpoints[:whole], Checkpoint(game))
        )
        return earlier._then(moves[:part])[0]

    def _undo(self, move: Move) -> Self:
        if move.rest:
            raise Refused("Undo takes back one move at a time. Nothing follows the word.")
        if self.corrections and (last := self.corrections[-1]).length == self.length:
            earlier = replace(self._cut(last.position), corrections=self.corrections[:-1])
            return earlier._then(last.moves)[0]
        if not self.length:
            raise Refused("There is nothing to undo.")
        return self._cut(self.length - 1)

    def _correct(self, move: Move) -> Self:
        number, anyway = corrected_number(move, self.game.moves), insists(move)
        position, words = self._position(number), move.rest.split()
        old = tuple(map(self._move_at, range(position, self.length)))
        if old[0].word != THROW:
            raise Refused(f"Move {number} was not a throw: it was {old[0]}.")
        throw, before = parse_throw(" ".join(words[1 : len(words) - anyway])), self._cut(position)
        throw = of_kinds(throw, before.game.play(old[0]).kinds)
        history, why = before.after(throw)._then(old[1:])  # the wrong dice are no conflict
        if why and not anyway:
            lost = count(self.length - history.length, "move")
            raise Conflict(
                f"That would make move {history.game.moves + 1} ({self._move_at(history.length)}) "
                f"illegal. {why} Correcting it anyway drops {lost}, from that one on."
            )
        replaced = Replaced(position, old, history.length)
        return replace(history, corrections=(*self.corrections, replaced))


class Match:
    """One game and its rematches, played move by move from text."""

    def __init__(self, game: Game) -> None:
        self.history = History.of(game)

    @property
    def game(self) -> Game:
        return self.history.game

    def play(self, text: str) -> Game:
        self.history = self.history.after(parse(text))
        return self.game
