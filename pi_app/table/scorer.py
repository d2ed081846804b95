"""The scorer: takes moves and sightings in order, and asks about those that are in doubt."""

from dataclasses import replace

from pi_app.storage.journal import SavedGame
from pi_app.storage.sighting import SeenDie, Sighting
from pi_app.table import questions, stations
from pi_app.table.backlog import MOST_WAITING, Backlog
from pi_app.table.keeper import Keeper
from pi_app.table.ledger import Ledger
from rules.free_roll import UNANSWERED
from rules.game import Event, Game
from rules.match import Step
from rules.moves import THROW, Misplaced, Move, Refused, of_kinds, parse, parse_throw
from rules.words import count

ANSWERS = (THROW, "fallen", "void", UNANSWERED)
OUT_OF_TURN = ("end", "rematch", "rename", "correct", "roll")  # these need not wait for an answer


class AlreadyAnswered(Refused):
    """Someone else was quicker."""


def waits_for_the_answer(word: str, backlog: Backlog, game: Game) -> bool:
    """A question about a throw that came too soon cannot hold up the move that it waits for."""
    blocking = backlog.question and (game.dice_wanted or not game.thrown)
    return bool(blocking) and word not in OUT_OF_TURN


class Scorer(Keeper):
    """All but `hold` runs inside `saving`."""

    middle = 0.5  # where the tray's halves meet

    @property
    def _game(self) -> Game:
        return self.playing.game

    @property
    def _backlog(self) -> Backlog:
        return self.scene.backlog

    # What players do.

    def start(self, game: Game, earlier: SavedGame | None, source: str) -> None:
        self._give_up_asking()
        left = len(self._backlog.throws)
        self._begin(game, earlier, source)
        notice = f"The last game is left with {count(left, 'throw')} uncounted." if left else None
        self._tell(notice, *game.events, happened=f"the start of {game.title}")

    def move(self, move: Move, source: str, question: str | None) -> None:
        backlog, offer = self._backlog, self.scene.offer
        asked = backlog.question
        if question not in (None, *(each.id for each in (asked or backlog.void, offer) if each)):
            raise AlreadyAnswered("That question has been answered already.")
        if move.word in ("undo", "pause", "resume", "accept", "discard") and move.rest:
            raise Refused(f"Nothing follows {move.word}: it is one move at a time.")
        of_the_offer = offer and (question == offer.id or not (question or asked))
        if move.word == "undo":
            self.undo(source)
        elif move.word in ("pause", "resume"):
            self._undoable = False
            self._change(paused=move.word == "pause")
            self._tell(None, Event("pause"), happened=f"“{move.word.capitalize()}”", move=move.word)
        elif offer and of_the_offer and move.word in ("accept", "discard"):
            self._settle_offer(offer, move.word, source)
        elif move.word == "accept":
            self.move(parse(self._guess()), source, asked.id if asked else None)
        elif move.word == "discard":
            self._discard(source)
        elif move.word == "overrule":
            self._overrule(move.rest, source)
        elif asked and self._answers(move, asked, said_so=question is not None):
            self._answer(asked, move, source)
        else:
            self._play(move, source)
        self._score_backlog()

    def count(self, seen: Sighting, source: str) -> None:
        """Take dice that a player says were thrown."""
        self._set_aside()
        if not self._game.thrown:
            raise Refused(f"No dice are thrown in {self._game.title}.")
        if refusal := self._no_room_for_a_throw():
            raise Refused(refusal)
        self._change(offer=None)
        self._add(seen, source)

    # What the camera does.

    def see(self, seen: Sighting) -> None:
        self._set_aside()
        if refusal := self._no_room_for_a_throw():
            self._tell(refusal, Event("refused"))
        else:
            self._change(offers_counted=0)
            self._add(seen, "camera")

    def offer(self, seen: Sighting | None) -> None:
        """Show new dice, or withdraw those that are shown."""
        in_a_row = 0 if self.scene.offer and not seen else self.scene.offers_counted
        self._change(offer=seen, offers_counted=in_a_row)

    def hold(self, seen: Sighting) -> None:
        """What could not be saved waits as a question, to be accepted once there is room."""
        if not (self._game.over or self._no_room_for_a_throw()):
            doubts = seen.remarks or ("This has not been counted yet.",)
            self._change(backlog=self._backlog.adding(replace(seen, doubts=doubts)))

    def _no_room_for_a_throw(self) -> str | None:
        if self._game.thrown and not self._game.dice_wanted and not self._backlog.throws:
            return f"That throw does not count. {self._game.prompt}"
        if len(self._backlog.throws) >= MOST_WAITING:
            return f"That does not count: {MOST_WAITING} are waiting already."
        return None

    def _add(self, seen: Sighting, source: str) -> None:
        self._give_up_asking()
        self._change(backlog=self._backlog.adding(seen))
        if self._backlog.throws[1:]:
            self._tell(None, Event("check"), happened=f"the waiting {_noun(seen)}")
        else:
            self._score_backlog(source)

    def _give_up_asking(self) -> None:
        """Free roll waits for nobody, but a throw that was never answered is counted as such."""
        while self._backlog.question and not self._game.contest:
            self._take(Move(UNANSWERED), "camera")

    def _score_backlog(self, source: str = "camera") -> None:
        """Take the waiting sightings in order, as far as the first that needs an answer."""
        while self._backlog.throws and not self._backlog.question:
            game, seen = self._game, self._backlog.throws[0]
            if game.thrown:
                seen = questions.examine(seen, game, self._backlog.first_half, self.middle)
                guess = questions.best_guess(seen, game)
            else:
                seen = replace(seen, doubts=seen.remarks)
                guess = next(iter(stations.candidates(seen, game)), None)
            self._change(backlog=self._backlog.with_first(seen))
            if seen.doubts and (guess or game.thrown):
                self._tell(None, Event("check"), happened=f"the question about a {_noun(seen)}")
            elif guess:
                self._take(parse(guess), source)
            else:
                self._pass_over(seen)

    def _pass_over(self, seen: Sighting) -> None:
        self._change(backlog=self._backlog.without_first())
        if stations.placed_too_soon(seen, self._game):
            wait = f"It is {self._game.thrower}'s turn. Take that die off until yours."
            self._tell(wait, Event("put-right", seen.player))
        else:
            self._tell(None)

    # The kinds of move.

    def _guess(self) -> str:
        asked, game = self._backlog.question, self._game
        if asked is None:
            raise Refused(
                "No dice are on offer and no question is open: there is nothing to accept."
            )
        if not game.thrown:
            return stations.answers(asked, game)[0].move
        if guess := questions.best_guess(asked, game):
            return guess
        raise Refused("The camera has no guess here. Answer on the page.")

    def _answers(self, move: Move, asked: Sighting, said_so: bool) -> bool:
        if self._game.thrown:
            return move.word in ANSWERS
        return (said_so and move.word not in OUT_OF_TURN) or stations.settles(
            move, asked, self._game
        )

    def _answer(self, asked: Sighting, move: Move, source: str) -> None:
        move = of_kinds(move, questions.kinds_meant(asked, self._game))
        self._take(move, source)
        self._label(asked, move)

    def _settle_offer(self, offer: Sighting, word: str, source: str) -> None:
        if word == "accept":
            self._change(offers_counted=self.scene.offers_counted + 1)
            self.count(offer, source)
        else:
            self._change(offer=None, offers_counted=0)
            self._tell(None, Event("undo"), happened="“Not a throw”", move=word)

    def _overrule(self, values: str, source: str) -> None:
        """Count the throw that was just called void after all."""
        backlog, game = self._backlog, self._game
        if backlog.void is None or backlog.throws:
            raise Refused("Only a throw that the camera has just called void can be overruled.")
        guess = values or questions.overruling_guess(backlog.void, game)
        if guess is None:
            raise Refused("Not every die could be read. Give the values, as in: overrule 3 4")
        seen = questions.examine(replace(backlog.void, kind="throw"), game, None, self.middle)
        self._change(backlog=replace(backlog, throws=(seen,), void=None))
        self._answer(seen, parse_throw(guess), source)

    def _discard(self, source: str) -> None:
        """Drop what is being asked about, or else the first die of a roll-off."""
        backlog, game = self._backlog, self._game
        if not backlog.pending:
            raise Refused("No question is open, so there is nothing to discard.")
        asked = backlog.question
        self._change(backlog=backlog.without_first() if asked else Backlog())
        if source == "camera":
            self._forget_arrival()
            self._tell(None, happened="the camera's withdrawing of its question")
            return
        words = "“Not a throw”" if game.thrown else "“Nothing happened”"
        self._tell(None, Event("undo"), happened=words, move="discard")
        if asked:
            self._label(asked, Move("discard"))

    def _play(self, move: Move, source: str) -> None:
        """A move that stands for nothing the camera saw."""
        if move.kinds or move.word == "roll":  # bare values after the end are a slip, not a roll
            self._set_aside()
        ledger = self.playing if move.word in (*ANSWERS, "roll") else self.main
        if self._backlog.first_half and len(move.dice) == 1:
            move = self._with_first_half(move, self._backlog.first_half.dice[0].value)
        step = ledger.prepare(move)
        if waits_for_the_answer(move.word, self._backlog, self._game):
            raise Refused("Answer the question first: it came before this move.")
        if move.word == "end" and self._backlog.question:
            self._give_up_asking()
            step = ledger.prepare(move)
        self._change(backlog=replace(self._backlog, void=None))
        if move.word == THROW:  # it was most likely typed for the dice on offer
            self._change(offer=None)
        self._commit(ledger, step, source, None)

    def _take(self, move: Move, source: str) -> None:
        """Count the first sighting of the backlog as `move`."""
        seen, half, game = self._backlog.throws[0], self._backlog.first_half, self._game
        earlier = seen.earlier or (half.dice[0].value if half else None)
        called_void = seen.kind == move.word == "void" and bool(seen.dice)
        void = replace(seen, earlier=earlier if len(seen.dice) == 1 else None)
        self._change(
            backlog=replace(self._backlog.without_first(), void=void if called_void else None)
        )
        if game.rivals and len(move.dice) == 1:
            if not earlier:
                self._keep_first_half(seen, move)
                return
            move = self._with_first_half(move, earlier)
        try:
            self._commit(self.playing, self.playing.prepare(move), source, seen)
        except Misplaced as why:  # it really happened, so the sighting is settled
            happened = game.describe(move) if seen.doubts else None
            self._tell(str(why), Event("put-right", game.turn), happened=happened)

    def _keep_first_half(self, seen: Sighting, move: Move) -> None:
        (value,), name = _as_d6(move), self._game.names[self._game.rivals[0]]
        die = (
            replace(seen.dice[0], value=value) if seen.dice else SeenDie("d6", value, (), (), None)
        )
        self._change(backlog=replace(self._backlog, first_half=replace(seen, dice=(die,))))
        self._tell(
            None, Event("nothing"), happened=f"{name}'s {value} in the roll-off", move=str(move)
        )

    def _with_first_half(self, move: Move, earlier: int | None) -> Move:
        return Move(THROW, (earlier or 0, *_as_d6(move)))

    def _commit(self, ledger: Ledger, step: Step, source: str, seen: Sighting | None) -> None:
        was, game, move = ledger.game, step.game, step.move
        notice, events, happened = None, game.events, was.describe(move)
        if move.word == "correct":
            seen = ledger.seen_at(step.position + 1)
            notice, events = ledger.correct(step, source), (Event("undo"),)
            happened = f"the correction of move {step.position + 1}"
        elif (going_on := ledger.commit(step, source, seen)) is not ledger:
            self.main = going_on
        if seen and source == "camera" and seen.kind == "void" and not seen.dice:
            notice = questions.why_void(seen)
        if game.over != was.over or move.word == "rematch":
            if left := len(self._backlog.throws):
                notice = f"{notice or ''} That leaves {count(left, 'throw')} uncounted.".strip()
            self._change(backlog=Backlog(), aside=None, paused=False, offer=None)
            self._follow_aside()
        elif game.rivals != was.rivals or move.word in ("fallen", "void"):  # both throw afresh
            self._change(backlog=self._backlog.without_first_half())
        is_moot = move.word == UNANSWERED and source == "camera"
        self._tell(notice, *events, happened=None if is_moot else happened, move=str(move))
        if seen and move.word == "correct":
            self._label(seen, step.tail[0])

    def _label(self, seen: Sighting, answer: Move) -> None:
        if seen.kind != "move" and answer.word != UNANSWERED:
            self._moments[-1] = replace(self._moments[-1], answered=(seen, answer))


def _as_d6(throw: Move) -> tuple[int, ...]:
    if set(throw.kinds) - {"d6"}:
        raise Refused("A roll-off is thrown with d6.")
    return of_kinds(throw, ["d6"]).dice


def _noun(seen: Sighting) -> str:
    return "move" if seen.kind == "move" else "throw"
