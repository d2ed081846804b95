"""The table: the one place where the game changes, whoever or whatever makes the move."""

import json
import logging
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pi_app import questions
from pi_app.album import Album
from pi_app.backlog import MOST_WAITING, Backlog
from pi_app.journal import Journal, JournalError
from pi_app.sighting import Sighting
from rules import catalogue
from rules.game import Event, Game
from rules.match import Match, Step
from rules.moves import THROW, Move, Refused, parse
from rules.words import listed
from vision import events as tray

log = logging.getLogger(__name__)

State = dict[str, Any]
ANSWERS = (THROW, "fallen", "void")
OUT_OF_TURN = ("end", "rematch", "rename", "correct")  # these need not wait for an answer
NO_GAME: State = {
    "game": None,
    "players": [],
    "turn": None,
    "scores": {},
    "over": False,
    "winner": None,
    "say": "No game is running.",
}


class AlreadyAnswered(Refused):
    """Someone else was quicker."""


@dataclass(frozen=True)
class News:
    state: State
    game: Game | None
    events: tuple[Event, ...]


class Table:
    """Safe to call from any thread. Nothing changes, or is announced, until it is on disk."""

    def __init__(self, journal: Journal, album: Album) -> None:
        self._journal, self._album = journal, album
        self._lock = threading.RLock()
        self._listeners: list[Callable[[News], None]] = []
        self._match: Match | None = None
        self._camera: Mapping[str, object] | None = None
        try:
            self._resume()
        except (ValueError, KeyError, TypeError) as error:
            journal.start_afresh(f"its game cannot be replayed: {error}")
            self._resume()
        self._notice = journal.warning
        self._announce()
        self._score_backlog()

    # What others may look at, without waiting for the lock.

    state: State
    outline: tray.Outline | None
    expected: tuple[int, ...]  # how many dice make the next throw; empty for any number

    @property
    def game(self) -> Game | None:
        return self._match.game if self._match else None

    def listen(self, listener: Callable[[News], None]) -> None:
        """Hear how things stand, then of every change. Listeners must return at once."""
        with self._lock:
            self._listeners.append(listener)
            listener(News(self.state, self.game, ()))

    # What players do.

    def start(
        self, name: str, players: Sequence[str], options: Mapping[str, str] | None = None
    ) -> State:
        game = catalogue.start(name, players, options)
        with self._lock:
            with self._journal.saving():
                self._journal.begin_match(game.name, game.players, game.options)
                self._journal.set_note("backlog", None)
                self._journal.set_note("paused", False)
            self._match, self._backlog, self._paused = Match(game), Backlog(), False
            self._tell(None, *game.events)
            return self.state

    def move(
        self,
        text: str,
        *,
        source: str = "page",
        request: str | None = None,
        question: str | None = None,
    ) -> State:
        """Make a move. It counts once for each `request`, and only while `question` is open."""
        move = parse(text)
        with self._lock:
            if request is not None and self._journal.has_request(request):
                return self.state
            asked = self._backlog.question
            if question is not None and (asked is None or asked.id != question):
                raise AlreadyAnswered("That question has been answered already.")
            if self._match is None:
                raise Refused("No game is running. Start one first.")
            if move.word in ("pause", "resume"):
                self._pause(move.word == "pause", request)
            elif move.word == "discard" or (move.word == "undo" and self._backlog != Backlog()):
                self._discard(request)
            elif asked and move.word in ANSWERS:
                self._take(self._match, move, source, request)
                self._label(asked, move)
            else:
                self._play(self._match, move, source, request)
            self._score_backlog()
            return self.state

    def mark_tray(self, outline: tray.Outline | None) -> State:
        with self._lock:
            with self._journal.saving():
                self._journal.set_note("outline", outline)
            self.outline = outline
            self._announce()
            return self.state

    def remark(self, notice: str, cue: str = "refused") -> None:
        with self._lock:
            self._tell(notice, Event(cue))

    # What the camera does.

    def see(self, event: tray.Event) -> None:
        if event.kind == "cleared":
            return
        seen = Sighting.of(event)
        with self._lock:
            game = self.game
            if game is None or game.over or self._paused:
                self._tell(_practice(seen))
            elif not game.dice_wanted and not self._backlog.throws:
                self.remark(f"That throw does not count. {game.prompt}")
            elif len(self._backlog.throws) >= MOST_WAITING:
                self.remark(f"That throw does not count: {MOST_WAITING} are waiting already.")
            else:
                self._backlog = self._backlog.adding(seen)
                self._score_backlog(news=True)
                if event.picture is not None:  # last, so that the call does not wait for it
                    self._album.keep(seen, event.picture)

    def show_camera(self, status: Mapping[str, object]) -> None:
        with self._lock:
            self._camera = status
            self._announce()

    # Looking back.

    def moves(self, count: int, before: int | None = None) -> list[State]:
        """Up to `count` moves of the current game, newest first."""
        with self._lock:
            if self._match is None:
                return []
            last = self._match.game.moves
            last = last if before is None else min(last, before - 1)
            moves = []
            for played in self._match.played(last - count + 1, last):
                seen = self._seen_at(played.position)
                moves.append(
                    {
                        "number": played.game.moves,
                        "player": played.player,
                        "move": str(played.move),
                        "dice": list(played.move.dice),
                        "say": played.game.say,
                        "picture": seen.picture_url if seen and self._album.has(seen) else None,
                    }
                )
            return moves[::-1]

    def history(self) -> Iterator[tuple[Any, ...]]:
        """Every move of every game, fetched in pages so that play goes on meanwhile."""
        last = 0
        while True:
            with self._lock:
                rows = self._journal.history(after=last, limit=500)
            if not rows:
                return
            last = rows[-1][0]
            yield from (row[1:] for row in rows)

    def picture(self, name: str) -> bytes | None:
        with self._lock:
            return self._album.jpeg(name)

    def close(self) -> None:
        with self._lock:
            self._journal.close()

    # The rest runs under the lock.

    def _resume(self) -> None:
        self._match = None
        if saved := self._journal.last_match():
            self._match = Match(catalogue.start(saved.game, saved.players, saved.options))
            for move in saved.moves:
                self._match.play(move)
        self._backlog = Backlog.from_json(self._journal.note("backlog"))
        self._paused = bool(self._journal.note("paused"))
        corners = self._journal.note("outline")
        self.outline = corners and tuple((x, y) for x, y in corners)

    def _pause(self, paused: bool, request: str | None) -> None:
        with self._journal.saving():
            self._journal.set_note("paused", paused)
            self._write(self._backlog, request)
        self._paused = paused
        self._tell(None, Event("pause"))

    def _discard(self, request: str | None) -> None:
        """Drop the throw that is being asked about, or else the first die of a roll-off."""
        asked = self._backlog.question
        if asked is None and self._backlog.first_half is None:
            raise Refused("No question is open, so there is nothing to discard.")
        self._keep(self._backlog.without_first() if asked else Backlog(), request)
        self._tell(None, Event("undo"))
        if asked:
            self._label(asked, Move("discard"))

    def _play(self, match: Match, move: Move, source: str, request: str | None) -> None:
        """A move that stands for nothing the camera saw."""
        step = match.prepare(str(move))
        if self._backlog.question and match.game.dice_wanted and move.word not in OUT_OF_TURN:
            raise Refused("Answer the question first: that throw came before this move.")
        backlog = Backlog() if move.word == "rematch" else self._backlog
        if move.word != "correct":
            self._commit(match, step, backlog, source, request)
            return
        seen = self._seen_at(step.position)
        self._commit(match, step, backlog, source, request, seen)
        if seen:
            self._label(seen, step.tail[0])

    def _take(self, match: Match, move: Move, source: str, request: str | None = None) -> None:
        """Count the first throw of the backlog as `move`."""
        seen, rest = self._backlog.throws[0], self._backlog.without_first()
        if match.game.rivals and len(move.dice) == 1:
            if seen.earlier:
                move = Move(THROW, (seen.earlier, *move.dice))
            elif seen.dice:
                half = replace(seen, dice=(replace(seen.dice[0], value=move.dice[0]),))
                self._keep(replace(rest, first_half=half), request)
                self._tell(None, Event("nothing"))
                return
        self._commit(match, match.prepare(str(move)), rest, source, request, seen)

    def _score_backlog(self, news: bool = False) -> None:
        """Score the waiting throws in order, as far as the first that needs an answer."""
        try:
            while self._match and self._backlog.throws and not self._backlog.question:
                game, middle = self._match.game, questions.tray_middle(self.outline)
                half = self._backlog.first_half
                seen = questions.examine(self._backlog.throws[0], game, half, middle)
                self._backlog, news = self._backlog.with_first(seen), True
                if not seen.doubts:
                    move = questions.best_guess(seen, game) or "void"
                    self._take(self._match, parse(move), "camera")
            if news and self._backlog.question:
                self._keep(self._backlog)
                self._tell(None, Event("check"))
        except JournalError as error:
            # The throw waits as a question, so it can be accepted once there is room again.
            log.error("%s", error)
            seen = self._backlog.throws[0]
            doubts = seen.doubts or ("This throw has not been counted yet.",)
            self._backlog = self._backlog.with_first(replace(seen, doubts=doubts))
            self._tell(str(error), Event("check"))

    def _commit(
        self,
        match: Match,
        step: Step,
        backlog: Backlog,
        source: str,
        request: str | None,
        seen: Sighting | None = None,
    ) -> None:
        word, withdrawn = step.move.word, None
        if step.game.over:
            backlog = Backlog()
        elif step.game.rivals != match.game.rivals:
            backlog = replace(backlog, first_half=None)
        with self._journal.saving():
            if word == "undo":
                withdrawn = _sighting(self._journal.mark_undone())
            self._journal.add_move(
                str(step.move),
                player=match.game.maker_of(step.move),
                say="" if word in ("undo", "correct") else step.game.say,
                source=source,
                position=None if word == "undo" else step.position,
                seen=seen and seen.as_json(),
            )
            self._write(backlog, request)
        match.commit(step)
        self._backlog = backlog
        if word in ("undo", "correct"):
            self._tell(None, Event("undo"))
        elif seen and source == "camera" and seen.kind == "void":
            self._tell(" ".join(map(questions.sentence, seen.remarks)) or None, *step.game.events)
        else:
            self._tell(None, *step.game.events)
        if withdrawn:
            self._album.withdraw_label(withdrawn)

    def _keep(self, backlog: Backlog, request: str | None = None) -> None:
        with self._journal.saving():
            self._write(backlog, request)
        self._backlog = backlog

    def _write(self, backlog: Backlog, request: str | None) -> None:
        self._journal.set_note("backlog", backlog.as_json())
        if request is not None:
            self._journal.add_request(request)

    def _label(self, seen: Sighting, answer: Move) -> None:
        self._album.label(seen, str(answer), answer.dice)

    def _seen_at(self, position: int) -> Sighting | None:
        return _sighting(self._journal.seen_at(position))

    def _tell(self, notice: str | None, *events: Event) -> None:
        self._notice = notice
        self._announce(*events)

    def _announce(self, *events: Event) -> None:
        game, backlog = self.game, self._backlog
        self.expected = self._dice_expected()
        self.state = (game.as_json() if game else NO_GAME) | {
            "paused": self._paused,
            "can_undo": bool(self._match and self._match.can_undo) or backlog != Backlog(),
            "question": game
            and backlog.question
            and questions.question_json(backlog.question, game),
            "waiting": [
                {"dice": seen.guesses, "picture": seen.picture_url} for seen in backlog.throws[1:]
            ],
            "first_half": backlog.first_half and backlog.first_half.dice[0].value,
            "notice": self._notice,
            "tray": {"outline": self.outline, "middle": questions.tray_middle(self.outline)},
            "camera": self._camera,
        }
        for listener in self._listeners:
            listener(News(self.state, game, events))

    def _dice_expected(self) -> tuple[int, ...]:
        game = self.game
        if game is None or game.over or self._paused:
            return ()
        if self._backlog.throws or not game.dice_wanted:
            return game.dice_always
        return questions.dice_accepted(game)


def _sighting(saved: str | None) -> Sighting | None:
    try:
        return Sighting.from_json(json.loads(saved)) if saved else None
    except (ValueError, KeyError, TypeError):
        return None  # a spoilt record costs a move its picture, and no more


def _practice(seen: Sighting) -> str | None:
    if seen.kind != "throw" or not seen.dice:
        return None
    values = listed(str(die.value or "?") for die in seen.dice)
    return f"Practice throw: {values}{' (not sure)' if seen.remarks else ''}."
