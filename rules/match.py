"""A game with its history, which is what undo and corrections work on."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from rules.game import Game
from rules.moves import THROW, Move, Refused, fold, of_kinds, parse, parse_number, parse_throw
from rules.words import count

# Keeping every state would grow without end, and keeping none would make undo slow.
CHECKPOINT_EVERY = 32
NOBODYS = ("join", "leave", "rename", "end")  # moves that are the same in anyone's turn


class Conflict(Refused):
    """A correction would make a later move illegal, or give it to another player."""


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


class ChangeOfHands(NamedTuple):
    number: int
    was: str
    now: str


@dataclass(frozen=True)
class Step:
    """A move that was judged legal, and has yet to be committed."""

    move: Move
    game: Game  # the game as the move leaves it
    position: int  # where in the history it takes effect
    tail: tuple[Move, ...]  # the history from there on
    checkpoints: tuple[Game, ...]  # those that fall within the tail

    @property
    def opening(self) -> int:
        """Where in the history that game began, which tells a match's games apart."""
        return self.position + len(self.tail) - self.game.moves


@dataclass(frozen=True)
class Played:
    position: int
    player: str
    move: Move
    game: Game  # the game as the move left it


def insists(correction: Move) -> bool:
    return fold(correction.rest).split()[-1:] == ["anyway"]


class Match:
    """One game and its rematches. Its state is always the replay of the moves that stand."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self._moves: list[Move] = []
        self._checkpoints = [game]
        # For each thing that can be undone: None for a move, or what a correction replaced.
        self._undoable: list[tuple[int, tuple[Move, ...]] | None] = []
        self._inverses: list[Step] | None = None  # of the steps that are still tentative

    @classmethod
    def resumed(cls, game: Game, standing: Iterable[Move | Amendment]) -> Self:
        """The match after these moves. Each is played once, however many were corrected."""
        match = cls(game)
        moves = match._moves
        for each in standing:
            if isinstance(each, Move):
                match._undoable.append(None)
                moves.append(each)
            else:
                match._undoable.append((each.position, tuple(moves[each.position :])))
                moves[each.position] = each.throw
                del moves[len(moves) - each.dropped :]
        for position, move in enumerate(moves):
            try:
                match.game = match.game.play(move)
            except Refused:
                raise Unplayable(position) from None
            if (position + 1) % CHECKPOINT_EVERY == 0:
                match._checkpoints.append(match.game)
        return match

    @property
    def can_undo(self) -> bool:
        return bool(self._undoable)

    def play(self, text: str) -> Game:
        self.commit(self.prepare(text))
        return self.game

    def prepare(self, text: str) -> Step:
        """Judge a move and change nothing, so that it can be saved before it counts."""
        move = parse(text)
        if move.word == "undo":
            return self._undo(move)
        if move.word == "correct":
            return self._correct(move)
        game, end = self.game.play(move), len(self._moves)
        return Step(move, game, end, (move,), () if (end + 1) % CHECKPOINT_EVERY else (game,))

    @contextmanager
    def tentatively(self) -> Iterator[None]:
        """If the block raises, every step that was committed in it is taken back."""
        inverses: list[Step] = []
        self._inverses = inverses
        try:
            yield
        except BaseException:
            self._inverses = None
            for step in reversed(inverses):
                self.commit(step)
            raise
        finally:
            self._inverses = None

    def commit(self, step: Step) -> None:
        if self._inverses is not None:
            self._inverses.append(self._inverse(step))
        if step.move.word == "undo":
            self._undoable.pop()
        elif step.move.word == "correct":
            self._undoable.append((step.position, tuple(self._moves[step.position :])))
        else:
            self._undoable.append(None)
        self._moves[step.position :] = step.tail
        self._checkpoints[step.position // CHECKPOINT_EVERY + 1 :] = step.checkpoints
        self.game = step.game

    def played(self, first: int, last: int) -> Iterator[Played]:
        """The moves of the current game that are numbered from `first` to `last`."""
        start = self._position(max(first, 1))
        game = self._game_before(start)
        for position in range(start, min(self._position(last) + 1, len(self._moves))):
            move = self._moves[position]
            player, game = game.maker_of(move), game.play(move)
            yield Played(position, player, move, game)

    def last_throw(self) -> tuple[int, Move] | None:
        """The number of the current game's latest throw, and the throw."""
        numbers = range(self.game.moves, 0, -1) if self.game.thrown else ()
        moves = ((number, self._moves[self._position(number)]) for number in numbers)
        return next(((number, move) for number, move in moves if move.word == THROW), None)

    def changes_of_hands(self, correction: Step) -> list[ChangeOfHands]:
        """The later moves that a correction would make another player's."""
        game, changes = self._game_before(correction.position), []
        for was, move in zip(
            self.played(game.moves + 1, self.game.moves), correction.tail, strict=False
        ):
            player, game = game.maker_of(move), game.play(move)
            if player != was.player and move.word not in NOBODYS:
                changes.append(ChangeOfHands(game.moves, was.player, player))
        return changes

    def _inverse(self, step: Step) -> Step:
        tail = tuple(self._moves[step.position :])
        word = "undo" if step.move.word != "undo" else "correct" if self._undoable[-1] else THROW
        checkpoints = tuple(self._checkpoints[step.position // CHECKPOINT_EVERY + 1 :])
        return Step(Move(word), self.game, step.position, tail, checkpoints)

    def _position(self, number: int) -> int:
        """Moves are numbered from 1 in each game, but the history runs on through rematches."""
        return len(self._moves) - self.game.moves + number - 1

    def _game_before(self, position: int) -> Game:
        game = self._checkpoints[position // CHECKPOINT_EVERY]
        for move in self._moves[position - position % CHECKPOINT_EVERY : position]:
            game = game.play(move)
        return game

    def _undo(self, move: Move) -> Step:
        if move.rest:
            raise Refused("Undo takes back one move at a time. Nothing follows the word.")
        if not self._undoable:
            raise Refused("There is nothing to undo.")
        position, tail = self._undoable[-1] or (len(self._moves) - 1, ())
        return self._rewrite(move, position, tail)

    def _correct(self, move: Move) -> Step:
        words, anyway = move.rest.split(), insists(move)
        if len(words) < 2 + anyway:
            raise Refused("Give the move's number and the right dice, as in: correct 5 3 4")
        if not self.game.moves:
            raise Refused("There is no throw to correct yet.")
        number = parse_number(words[0].rstrip(":,"), "The move to correct", 1, self.game.moves)
        position = self._position(number)
        if self._moves[position].word != THROW:
            raise Refused(f"Move {number} was not a throw: it was {self._moves[position]}.")
        throw = parse_throw(" ".join(words[1 : len(words) - anyway]))
        throw = of_kinds(throw, self._game_before(position + 1).kinds)
        self._game_before(position).play(throw)  # the wrong number of dice is no conflict
        return self._rewrite(move, position, (throw, *self._moves[position + 1 :]), anyway)

    def _rewrite(
        self, move: Move, position: int, tail: Sequence[Move], drop_illegal: bool = False
    ) -> Step:
        step = Step(move, self._game_before(position), position, tuple(tail), ())
        game, checkpoints = step.game, []
        for done, later in enumerate(tail):
            try:
                game = game.play(later)
            except Refused as why:
                if drop_illegal:
                    step = replace(step, tail=step.tail[:done])
                    break
                lost = count(len(tail) - done, "move")
                raise Conflict(
                    f"That would make move {game.moves + 1} ({later}) illegal. {why} "
                    f"Correcting it anyway drops {lost}, from that one on."
                ) from None
            if (position + done + 1) % CHECKPOINT_EVERY == 0:
                checkpoints.append(game)
        return replace(step, game=game, checkpoints=tuple(checkpoints))
