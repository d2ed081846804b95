"""The scorer of one match: takes moves and sightings in order, and saves each before it counts."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pi_app.storage.journal import Journal, JournalError, Saved
from pi_app.storage.pictures import PictureStore
from pi_app.storage.sighting import Sighting
from pi_app.table import questions, stations
from pi_app.table.backlog import MOST_WAITING, Backlog
from rules import catalogue
from rules.dice import DiceGame, Misplaced
from rules.free_roll import UNANSWERED, FreeRoll
from rules.game import Event, Game
from rules.match import Match, Step
from rules.moves import THROW, Move, Refused, of_kinds, parse, parse_throw

log = logging.getLogger(__name__)

ANSWERS = (THROW, "fallen", "void", UNANSWERED)
OUT_OF_TURN = ("end", "rematch", "rename", "correct", "roll")  # these need not wait for an answer


class AlreadyAnswered(Refused):
    """Someone else was quicker."""


class Scorer:
    """Not safe across threads by itself: the table calls it under its lock.

    `tell` is given a notice or None, and then the events, after each change.
    """

    def __init__(
        self, saved: Saved, journal: Journal, album: PictureStore, tell: Callable[..., None]
    ) -> None:
        self.number = saved.number
        self.match = Match(catalogue.start(saved.game, saved.players, saved.options))
        for move in saved.moves:
            self.match.play(move)
        self.backlog = Backlog()
        self.middle = 0.5  # where the tray's halves meet
        self._journal, self._album, self._tell = journal, album, tell

    @property
    def game(self) -> Game:
        return self.match.game

    @property
    def can_undo(self) -> bool:
        return self.match.can_undo or self.backlog.pending

    @property
    def foreseen(self) -> Game:
        game = self.game
        return stations.foresee(game, self.backlog.throws) if isinstance(game, DiceGame) else game

    @property
    def expected(self) -> tuple[int, ...]:
        """How many dice make the next throw; empty for any number."""
        game = self.game
        if isinstance(game, FreeRoll):
            return (len(game.kinds_wanted),) if game.kinds_wanted else ()
        if self.backlog.throws or not game.dice_wanted:
            return game.dice_always
        return questions.dice_accepted(game)

    def backlog_json(self) -> dict[str, Any]:
        game, backlog = self.game, self.backlog
        asked, void = backlog.question, backlog.void
        if asked and isinstance(game, DiceGame):
            question = stations.question_json(asked, game)
        else:
            question = questions.question_json(asked, game) if asked else {}
        return {
            "question": question or None,
            "waiting": [
                {
                    "dice": seen.guesses,
                    "kinds": [die.kind for die in seen.dice],
                    "picture": seen.picture_url,
                }
                for seen in backlog.throws[1:]
            ],
            "first_half": backlog.first_half and backlog.first_half.dice[0].value,
            "void": questions.void_json(void, game) if void and not backlog.throws else None,
        }

    # What players do.

    def move(self, move: Move, source: str, request: str | None, question: str | None) -> None:
        asked = self.backlog.question
        about = asked or self.backlog.void
        if question is not None and (about is None or about.id != question):
            raise AlreadyAnswered("That question has been answered already.")
        if move.word == "discard" or (move.word == "undo" and self.backlog.pending):
            self._discard(request)
        elif move.word == "overrule":
            self._overrule(move.rest, source, request)
        elif asked and self._answers(move, asked, said_so=question is not None):
            self._answer(asked, move, source, request)
        else:
            self._play(move, source, request)
        self.score_backlog()

    def give_up_asking(self) -> None:
        """Free roll waits for nobody, but a throw that was never answered is counted as such."""
        if self.backlog.question and isinstance(self.game, FreeRoll):
            self._take(Move(UNANSWERED), "camera")

    # What the camera does.

    def see(self, seen: Sighting) -> None:
        game = self.game
        if game.thrown and not game.dice_wanted and not self.backlog.throws:
            self._tell(f"That throw does not count. {game.prompt}", Event("refused"))
        elif len(self.backlog.throws) >= MOST_WAITING:
            full = f"That does not count: {MOST_WAITING} are waiting already."
            self._tell(full, Event("refused"))
        else:
            self.backlog = self.backlog.adding(seen)
            self.score_backlog(news=True)

    def score_backlog(self, news: bool = False) -> None:
        """Take the waiting sightings in order, as far as the first that needs an answer."""
        try:
            while self.backlog.throws:
                if self.backlog.throws[1:]:
                    self.give_up_asking()
                if self.backlog.question:
                    break
                self._examine_first()
                news = True
            if news and self.backlog.question:
                self._keep(self.backlog)
                self._tell(None, Event("check"))
        except JournalError as error:
            # It waits as a question, so it can be accepted once there is room again.
            log.error("%s", error)
            seen = self.backlog.throws[0]
            doubts = seen.doubts or ("This has not been counted yet.",)
            self.backlog = self.backlog.with_first(replace(seen, doubts=doubts))
            self._tell(str(error), Event("check"))

    def _examine_first(self) -> None:
        """Take the first sighting, drop it, or make it the question."""
        game, seen = self.game, self.backlog.throws[0]
        if not isinstance(game, DiceGame):
            seen = questions.examine(seen, game, self.backlog.first_half, self.middle)
            self.backlog = self.backlog.with_first(seen)
            if not seen.doubts:
                self._take(parse(questions.best_guess(seen, game) or "void"), "camera")
        elif not (moves := stations.candidates(seen, game)):
            self._keep(self.backlog.without_first())
            if stations.placed_too_soon(seen, game):
                wait = f"It is {game.thrower}'s turn. Take that die off until yours."
                self._tell(wait, Event("put-right", seen.player))
            else:
                self._tell(None)
        elif seen.remarks:
            self.backlog = self.backlog.with_first(replace(seen, doubts=seen.remarks))
        else:
            self._take(parse(moves[0]), "camera")

    # The kinds of move.

    def _answers(self, move: Move, asked: Sighting, said_so: bool) -> bool:
        if isinstance(self.game, DiceGame):
            plain = move.word not in OUT_OF_TURN
            return (said_so and plain) or stations.answers(move, asked, self.game)
        return move.word in ANSWERS

    def _answer(self, asked: Sighting, move: Move, source: str, request: str | None) -> None:
        move = of_kinds(move, questions.kinds_meant(asked, self.game))
        self._take(move, source, request)
        self._label(asked, move)

    def _overrule(self, values: str, source: str, request: str | None) -> None:
        """Count the throw that was just called void after all."""
        before, game = self.backlog, self.game
        if before.void is None or before.throws:
            raise Refused("Only a throw that the camera has just called void can be overruled.")
        guess = values or questions.overruling_guess(before.void, game)
        if guess is None:
            raise Refused("Not every die could be read. Give the values, as in: overrule 3 4")
        seen = replace(before.void, kind="throw")
        seen = questions.examine(seen, game, before.first_half, self.middle)
        self.backlog = replace(before, throws=(seen,), void=None)
        try:
            self._answer(seen, parse_throw(guess), source, request)
        except (Refused, JournalError):
            self.backlog = before
            raise

    def _discard(self, request: str | None) -> None:
        """Drop what is being asked about, or else the first die of a roll-off."""
        asked = self.backlog.question
        if not self.backlog.pending:
            raise Refused("No question is open, so there is nothing to discard.")
        self._keep(self.backlog.without_first() if asked else Backlog(), request)
        self._tell(None, Event("undo"))
        if asked:
            self._label(asked, Move("discard"))

    def _play(self, move: Move, source: str, request: str | None) -> None:
        """A move that stands for nothing the camera saw."""
        step, game = self.match.prepare(str(move)), self.game
        blocking = self.backlog.question and (game.dice_wanted or not game.thrown)
        if blocking and move.word not in OUT_OF_TURN:
            raise Refused("Answer the question first: it came before this move.")
        if move.word == "end" and self.backlog.question and isinstance(game, FreeRoll):
            self.give_up_asking()
            step = self.match.prepare(str(move))
        backlog = Backlog() if move.word == "rematch" else replace(self.backlog, void=None)
        seen = self.seen_at(step.position) if move.word == "correct" else None
        self._commit(step, backlog, source, request, seen)
        if seen:
            self._label(seen, step.tail[0])

    def _take(self, move: Move, source: str, request: str | None = None) -> None:
        """Count the first sighting of the backlog as `move`."""
        seen = self.backlog.throws[0]
        called_void = seen.kind == move.word == "void" and bool(seen.dice)
        rest = replace(self.backlog.without_first(), void=seen if called_void else None)
        if self.game.rivals and len(move.dice) == 1:
            if seen.earlier:
                move = Move(THROW, (seen.earlier, *move.dice))
            elif seen.dice:
                die = replace(seen.dice[0], value=of_kinds(move, ["d6"]).dice[0])
                self._keep(replace(rest, first_half=replace(seen, dice=(die,))), request)
                self._tell(None, Event("nothing"))
                return
        try:
            self._commit(self.match.prepare(str(move)), rest, source, request, seen)
        except Misplaced as why:  # it really happened, so the sighting is settled
            self._keep(rest, request)
            self._tell(str(why), Event("put-right", self.game.turn))

    # Saving.

    def _commit(
        self, step: Step, backlog: Backlog, source: str, request: str | None, seen: Sighting | None
    ) -> None:
        word, game, withdrawn = step.move.word, step.game, None
        if game.over:
            backlog = Backlog()
        elif game.rivals != self.game.rivals:
            backlog = replace(backlog, first_half=None)
        with self._journal.saving():
            if word == "undo":
                withdrawn = Sighting.from_text(self._journal.mark_undone(self.number))
            self._journal.add_move(
                self.number,
                str(step.move),
                player=self.game.maker_of(step.move),
                say="" if word in ("undo", "correct") else game.say,
                source=source,
                position=None if word == "undo" else step.position,
                seen=seen and seen.as_json(),
            )
            self._journal.set_result(self.number, step.opening, game.result())
            if self.game.over and not game.over:  # by a rematch, or by undo
                self._journal.set_note("aside", None)
                if game.silent:
                    self._journal.set_note("silent", True)
            self._write(backlog, request)
        self.match.commit(step)
        self.backlog = backlog
        if word in ("undo", "correct"):
            self._tell(None, Event("undo"))
        elif seen and source == "camera" and seen.kind == "void" and not seen.dice:
            self._tell(questions.why_void(seen), *game.events)
        else:
            self._tell(None, *game.events)
        if withdrawn:
            self._album.withdraw_label(withdrawn)

    def _keep(self, backlog: Backlog, request: str | None = None) -> None:
        with self._journal.saving():
            self._write(backlog, request)
        self.backlog = backlog

    def _write(self, backlog: Backlog, request: str | None) -> None:
        self._journal.set_note("backlog", backlog.as_json())
        self._journal.add_request(request)

    def _label(self, seen: Sighting, answer: Move) -> None:
        if seen.kind != "move" and answer.word != UNANSWERED:
            self._album.label(seen, answer)

    def seen_at(self, position: int) -> Sighting | None:
        return Sighting.from_text(self._journal.seen_at(self.number, position))
