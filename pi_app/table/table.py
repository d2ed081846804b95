"""The table: the one place where the game changes, whoever or whatever makes the move."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pi_app.storage.journal import Journal, JournalError, Saved
from pi_app.storage.pictures import PictureStore
from pi_app.storage.sighting import Sighting
from pi_app.table import questions
from pi_app.table.backlog import Backlog
from pi_app.table.records import Records
from pi_app.table.scorer import AlreadyAnswered, Scorer
from rules import catalogue
from rules.dice import DiceGame
from rules.free_roll import UNANSWERED, FreeRoll
from rules.game import Event, Game
from rules.moves import THROW, Move, Refused, parse
from vision import events as tray
from vision.reading import Box, Image

__all__ = ["AlreadyAnswered", "News", "State", "Table"]

State = dict[str, Any]
FREE_ROLL_MOVES = (THROW, "void", "fallen", "overrule", "discard", "roll", UNANSWERED)


@dataclass(frozen=True)
class News:
    state: State
    game: Game
    events: tuple[Event, ...]


class Table(Records):
    """Safe to call from any thread. Nothing changes, or is announced, until it is on disk.

    A finished game stays on the table, for its result and a rematch. Dice that are thrown
    meanwhile go to a free roll, which is kept aside.
    """

    def __init__(self, journal: Journal, album: PictureStore, silent: bool = False) -> None:
        self._journal, self._album, self._always_silent = journal, album, silent
        self._lock = threading.RLock()
        self._listeners: list[Callable[[News], None]] = []
        self._camera: Mapping[str, object] | None = None
        self._aside: Scorer | None = None
        self._count: State | None = None
        try:
            self._resume()
        except (ValueError, KeyError, TypeError) as error:
            journal.start_afresh(f"its game cannot be replayed: {error}")
            self._resume()
        self._tell(journal.warning)
        self._playing.score_backlog()

    # What others may look at, without waiting for the lock.

    state: State
    outline: tray.Outline | None
    expected: tuple[int, ...]  # how many dice make the next throw; empty for any number
    foreseen: Game  # the game as it would be if every waiting guess at a DICE move were right

    @property
    def game(self) -> Game:
        return self._scorer.game

    def listen(self, listener: Callable[[News], None]) -> None:
        """Hear how things stand, then of every change. Listeners must return at once."""
        with self._lock:
            self._listeners.append(listener)
            listener(News(self.state, self.game, ()))

    # What players do.

    def start(
        self, name: str, players: Sequence[str], options: Mapping[str, str] | None = None
    ) -> State:
        """Begin a game. The test of a die that has been tested before goes on where it stopped."""
        game = catalogue.start(name, players, options)
        with self._lock:
            self._playing.give_up_asking()
            journal, saved = self._journal, self._test_like(game)
            with journal.saving():
                saved = saved or journal.begin_match(game.name, game.players, game.options)
                scorer = self._scorer_of(saved)
                journal.set_result(saved.number, 0, scorer.game.result())
                journal.forget_requests()
                notes = {"match": saved.number, "aside": None, "backlog": None, "paused": False}
                for key, value in (notes | {"silent": self._silent or game.silent}).items():
                    journal.set_note(key, value)
            self._scorer, self._aside, self._paused = scorer, None, False
            self._tell(None, *game.events)
            while self.game.over:  # a test that was ended
                self.move("undo")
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
            if move.word in ("pause", "resume"):
                self._note("paused", move.word == "pause", request)
                self._paused = move.word == "pause"
                self._tell(None, Event("pause"))
            else:
                self._scorer_for(move).move(move, source, request, question)
            return self.state

    def set_silent(self, silent: bool) -> State:
        with self._lock:
            if not silent and (why := self._silent_because()):
                raise Refused(why)
            self._note("silent", silent)
            self._silent = silent
            self._announce()
            return self.state

    def mark_tray(self, outline: tray.Outline | None) -> State:
        with self._lock:
            self._note("outline", outline)
            self.outline = outline
            self._announce()
            return self.state

    def remark(self, notice: str, cue: str = "refused") -> None:
        with self._lock:
            self._tell(notice, Event(cue))

    def delete_history(self) -> State:
        """Forget every game, name and picture. Only the tray's outline and silent mode stay."""
        with self._lock:
            self._journal.erase(keep=("outline", "silent"))
            self._resume()
            self._tell(None)
            try:
                self._album.erase()
            except OSError as error:
                raise JournalError(f"Some pictures were not deleted: {error.strerror}.") from error
            return self.state

    # What the camera does.

    def see(self, event: tray.Event) -> None:
        if event.kind not in ("throw", "void", "fallen"):
            return
        seen = Sighting.of(event)
        with self._lock:
            if not (self.game.thrown or self.game.over):
                return
            if self._paused:
                self._tell(questions.practice(seen))
                return
            try:
                if self.game.over and self._aside is None:
                    self._set_aside()
            except JournalError as error:
                self.remark(str(error))
            else:
                self._hand_over(seen, event.picture)

    def see_move(self, move: str, player: int | None = None, picture: Image | None = None) -> None:
        """A move that the camera is sure of, at this player's DICE station."""
        self.see_doubt(None, [move], player, picture)

    def see_doubt(
        self,
        text: str | None,
        moves: Sequence[str],
        player: int | None = None,
        picture: Image | None = None,
        box: Box | None = None,
    ) -> None:
        """Ask which of these moves was made at a DICE station. The likeliest comes first."""
        with self._lock:
            if self._building and isinstance(self.foreseen, DiceGame):
                build = self.foreseen.build
                seen = Sighting.at_station(moves, text, player, build, picture, box)
                self._hand_over(seen, picture)

    def hint(self, text: str | None, player: int | None = None) -> None:
        """Show a DICE player what to put right, until this is called with None or play moves on."""
        with self._lock:
            if text is None and self._hint:
                self._tell(None)
            elif text and self._building and text != (self._hint or {}).get("text"):
                self._tell(text, Event("put-right", player))

    def show_count(self, player: int | None, seconds: int = 0) -> None:
        """Show how long a palm has been over a DICE card. None is for when it lifts."""
        with self._lock:
            counting = player is not None and self._building
            count = {"player": self._name(player), "seconds": seconds} if counting else None
            if count != self._count:
                self._count = count
                self._announce(*([Event("count", player)] if count and seconds else []))

    def show_camera(self, status: Mapping[str, object]) -> None:
        with self._lock:
            self._camera = status
            self._announce()

    def close(self) -> None:
        with self._lock:
            self._journal.close()

    # The rest runs under the lock.

    @property
    def _playing(self) -> Scorer:
        """The scorer that the camera's sightings go to."""
        return self._aside or self._scorer

    @property
    def _building(self) -> bool:
        return isinstance(self.game, DiceGame) and not (self.game.over or self._paused)

    def _resume(self) -> None:
        journal = self._journal
        with journal.saving():
            if journal.warning:  # it may have been on in the journal that was lost
                journal.set_note("silent", True)
            saved = journal.match(journal.note("match"))
            saved = saved or journal.begin_match(FreeRoll.name, [], {}, number=0)
        self._scorer = self._scorer_of(saved)
        aside = self.game.over and journal.note("aside") and journal.match(journal.note("aside"))
        self._aside = self._scorer_of(aside) if aside else None
        self._playing.backlog = Backlog.from_json(journal.note("backlog"))
        self._paused, self._silent = bool(journal.note("paused")), bool(journal.note("silent"))
        corners = journal.note("outline")
        self.outline = corners and tuple((x, y) for x, y in corners)

    def _scorer_of(self, saved: Saved) -> Scorer:
        return Scorer(saved, self._journal, self._album, self._tell)

    def _scorer_for(self, move: Move) -> Scorer:
        aside = self._aside
        if aside and (move.word in FREE_ROLL_MOVES or (move.word == "undo" and aside.can_undo)):
            return aside
        return self._scorer

    def _set_aside(self) -> None:
        with self._journal.saving():
            saved = self._journal.begin_match(FreeRoll.name, [], {})
            self._journal.set_note("match", self._scorer.number)
            self._journal.set_note("aside", saved.number)
        self._aside = self._scorer_of(saved)

    def _hand_over(self, seen: Sighting, picture: Image | None) -> None:
        self._playing.see(seen)
        if picture is not None:  # last, so that the call does not wait for it
            self._album.keep(seen, picture)

    def _note(self, key: str, value: object, request: str | None = None) -> None:
        with self._journal.saving():
            self._journal.set_note(key, value)
            self._journal.add_request(request)

    def _name(self, player: int | None) -> str:
        return self.game.thrower if player is None else self.game.names[player]

    def _silent_because(self) -> str | None:
        if self.game.silent and not self.game.over:
            return f"{self.game.title} is played in silence."
        return "dicewatch was started with --silent." if self._always_silent else None

    def _tell(self, notice: str | None, *events: Event) -> None:
        if not self.game.over:
            self._aside = None
        self._notice, self._hint, self._count = notice, None, None
        for event in events:
            if event.kind == "put-right":
                self._hint = {"player": self._name(event.player), "text": notice or self.game.say}
        self._announce(*events)

    def _announce(self, *events: Event) -> None:
        game, playing = self.game, self._playing
        self._silent |= game.silent and not game.over
        playing.middle = questions.tray_middle(self.outline)
        self.expected = () if self._paused or playing.game.over else playing.expected
        self.foreseen = self._scorer.foreseen
        self.state = (
            game.as_json()
            | playing.backlog_json()
            | {
                "running": not (game.over or isinstance(game, FreeRoll)),
                "free_roll": self._aside and self._aside.game.as_json(),
                "paused": self._paused,
                "silent": self._silent or self._always_silent,
                "silent_because": self._silent_because(),
                "can_undo": self._scorer.can_undo or playing.can_undo,
                "notice": self._notice,
                "hint": self._hint,
                "count": self._count,
                "tray": {"outline": self.outline, "middle": playing.middle},
                "camera": self._camera,
            }
        )
        for listener in self._listeners:
            listener(News(self.state, game, events))
