"""The shell round `step`: it takes the lock, saves the entries, swaps the state, and announces."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pi_app.storage.entries import Entry, Note, Request
from pi_app.storage.journal import Journal, JournalError, decoded
from pi_app.storage.pictures import PictureStore, name_of
from pi_app.storage.sighting import Sighting
from pi_app.table import inputs, questions, recall, stations, view
from pi_app.table.listeners import MOST_UNHEARD, Answer, Mailbox, News, Output, let_catch_up
from pi_app.table.outcome import Outcome, Report
from pi_app.table.picture_queue import PictureQueue
from pi_app.table.records import Records
from pi_app.table.state import Messages
from pi_app.table.step import check_revision, step
from pi_app.table.view import State
from rules import catalogue
from rules.game import Event, Game
from rules.history import insists
from rules.moves import Move, Refused, parse
from vision import events as tray
from vision.reading import Box, Image

log = logging.getLogger(__name__)

STARTS_REMEMBERED = 100
CLOSING_SECONDS = 5.0
ANNOUNCEMENT_SECONDS = 60.0
LONGEST_ANNOUNCEMENT = 200


class Table(Records):
    """Safe to call from any thread. Nothing changes, or is announced, until it is on disk."""

    latest: News  # the state and the game of one moment, to be read without the lock

    def __init__(self, journal: Journal, pictures: PictureStore, silent: bool = False) -> None:
        self._journal, self._lock = journal, threading.RLock()
        self._listeners: tuple[Mailbox[News], ...] = ()
        self._unsaved: tuple[Entry, ...] = ()  # they go with the next save
        self._tray_now: Callable[[], tray.Event | None] | None = None
        self._announcement_timer: threading.Timer | None = None
        self._pictures = PictureQueue(pictures)
        self.erasers: list[Callable[[], None]] = []  # of whatever else goes with the history
        try:
            self._resume(Messages(always_silent=silent))
            if journal.half_erased:
                self._erase()
        except BaseException:
            self.close()
            raise

    # What others may look at, without waiting for the lock.

    @property
    def state(self) -> State:
        return self.latest.state

    @property
    def game(self) -> Game:
        return self.latest.game

    @property
    def revision(self) -> int:
        return self.state["revision"]

    @property
    def last_call(self) -> int:
        """The id of the newest of `calls`."""
        return self._state.counters.call

    @property
    def playing(self) -> Game:
        """The game that throws go to. After a game is over, that is a free roll."""
        return self._state.playing.game

    @property
    def expected(self) -> tuple[int, ...]:
        """How many dice make the next throw; empty for any number."""
        return view.dice_expected(self._state)

    @property
    def foreseen(self) -> Game:
        """The game as it would be if every waiting guess at a DICE move were right."""
        state = self._state
        game = state.main.game
        return game if game.thrown else stations.foresee(game, state.backlog.throws)

    @property
    def outline(self) -> tray.Outline | None:
        return self._state.switches.outline

    @property
    def has_outline(self) -> bool:
        """Whether the tray has been marked, if only as none, under this camera's name."""
        camera = self._state.switches.camera
        return bool(camera) and camera in self.outlines

    @property
    def folder(self) -> Path:
        return self._journal.path.parent

    @property
    def outlines(self) -> Mapping[str, tray.Outline | None]:
        """By the name of each camera whose tray has been marked."""
        return self._state.switches.outlines

    @property
    def cup(self) -> bool:
        """Whether dice that are newly uncovered are a throw."""
        return self._state.switches.cup

    # Outputs.

    def listen(self, listener: Callable[[News], None]) -> Callable[[], None]:
        """Hear how things stand, then of every change. Returns the way to stop."""
        name = f"The listener {getattr(listener, '__qualname__', listener)}"
        with self._locked():
            mailbox = Mailbox(name, listener, MOST_UNHEARD)
            self._listeners += (mailbox,)
            mailbox.post(News(self.state, self.game, ()))
        return partial(self._stop_telling, mailbox)

    @contextmanager
    def attached(self, output: Output) -> Iterator[None]:
        """The output hears the table until the block ends, and is then closed."""
        stop = self.listen(output.hear)
        try:
            yield
        finally:
            stop()
            output.close()

    def show_status(self, key: str, value: object) -> None:
        """Put something in the state that is no part of the game, such as the lights' health."""
        with self._locked():
            self._show(statuses={**self._state.messages.statuses, key: value})

    def set_name(self, name: str | None) -> None:
        self.show_status("table", name)

    def show_camera(self, status: Mapping[str, object]) -> None:
        self.show_status("camera", status)

    def remark(self, notice: str, cue: str = "refused") -> None:
        with self._locked():
            self._apply(inputs.Remark(notice, (Event(cue),)))

    def force_silence(self, asked_by: str | None) -> None:
        """Silence that players cannot switch off, until this is called with None. Not stored."""
        with self._locked():
            self._show(silenced_by=_one_line(asked_by))

    def announce(self, text: str | None, seconds: float = ANNOUNCEMENT_SECONDS) -> None:
        """Show one line on every screen for a while, with a cue. None takes it away."""
        text = _one_line(text)

        def take_away() -> None:
            with self._locked():
                if self._announcement_timer is timer:
                    self._show(announcement=None)

        with self._locked():
            if self._announcement_timer:
                self._announcement_timer.cancel()
            self._announcement_timer = timer = threading.Timer(seconds, take_away)
            self._show(*([Event("announcement")] if text else []), announcement=text)
            if text:
                timer.daemon = True
                timer.start()

    def catch_up(self, seconds: float = CLOSING_SECONDS) -> bool:
        """Wait until every picture is filed and every listener has heard all."""
        heard = all(each.wait(seconds) for each in self._listeners)
        return heard and self._pictures.mailbox.wait(seconds)

    def close(self) -> None:
        for mailbox in self._listeners:
            self._stop_telling(mailbox)
        self._pictures.mailbox.close(CLOSING_SECONDS)
        with self._lock:
            with suppress(JournalError):
                self._save_the_rest()
            self._journal.close()

    # What players do. Each counts once for a `request`, and only while `after` is the revision.

    def start(
        self,
        name: str,
        players: Sequence[str],
        options: Mapping[str, str] | None = None,
        *,
        request: str | None = None,
        after: int | str | None = None,
    ) -> State:
        """Begin a game. The test of a die that has been tested before goes on where it stopped."""
        game = catalogue.start(name, players, options)
        with self._locked():
            starts = decoded(self._journal.note("starts"), list[str]) or []
            if request not in starts:
                check_revision(self._state, after)
                start = recall.start(self._journal, game, self._test_like(game))
                starts = [*starts, request][-STARTS_REMEMBERED:] if request else starts
                self._apply(start, Note("starts", starts))
            return self.state

    def move(
        self,
        text: str,
        *,
        source: str = "page",
        request: str | None = None,
        question: str | None = None,
        after: int | str | None = None,
    ) -> State:
        """Make a move. With a `question`, only while that question or offer is open."""
        move, lying = parse(text), None
        if move.word == "read":
            with self._lock:  # first, since the watcher takes whatever it reads as dealt with
                if not self._is_new(request, after):
                    return self.state
            lying = look() if (look := self._tray_now) else None  # slow, so outside the lock
        with self._locked():
            if not self._is_new(request, after):
                return self.state
            given = self._input_for(move, source, question, lying)
            outcome = self._apply(given, *([] if request is None else [Request(request)]))
            state = self.state
        if any(each.answered for each in outcome.reports):
            let_catch_up([self._pictures.mailbox])
        return state

    def set_silent(self, silent: bool) -> State:
        with self._locked():
            if not silent and (why := self._state.silent_because):
                raise Refused(why)
            return self._switch(silent=silent)

    def set_cup(self, cup: bool) -> State:
        with self._locked():
            self._switch(cup=cup)
            self._show(cup_is_settled=True)
            return self.state

    def mark_tray(self, outline: tray.Outline | None) -> State:
        """For the camera that is in use."""
        corners = tuple((float(x), float(y)) for x, y in outline) if outline else None
        with self._locked():
            return self._switch(outlines={**self.outlines, self._state.switches.camera: corners})

    def delete_history(self) -> State:
        """Forget every game, name and picture. The tray's outline and the switches stay."""
        with self._locked():
            if error := self._erase():
                raise JournalError(f"Some pictures were not deleted: {error.strerror}.") from error
            return self.state

    # What the camera does.

    def use_camera(self, name: str) -> None:
        """Each has its own outline. One that was marked under no name goes to this camera."""
        with self._locked():
            outlines = {camera or name: outline for camera, outline in self.outlines.items()}
            switches = replace(self._state.switches, camera=name, outlines=outlines)
            self._apply_even_unsaved(inputs.Switch(switches))

    @property
    def tray_now(self) -> Callable[[], tray.Event | None] | None:
        """Gives a throw of the dice that lie in the tray, for the move `read`."""
        return self._tray_now

    @tray_now.setter
    def tray_now(self, look: Callable[[], tray.Event | None] | None) -> None:
        with self._locked():
            self._tray_now = look
            self._show(can_read=look is not None)

    def see(self, event: tray.Event) -> Sighting | None:
        """Gives what the table has made of a throw, an offer, a void or a fall that it took."""
        if event.kind in ("stacked", "toppled"):
            return None
        seen = None
        with self._locked():
            pending, watching = self._state.pending, self.game.thrown or self.game.over
            if event.kind == "offer" and watching and not pending.paused:
                self._apply_even_unsaved(inputs.Offered(seen := self._sighting(event)))
            elif pending.offer:
                self._apply_even_unsaved(inputs.Offered(None))
            if event.kind == "cleared":  # not worth a wait for the disk, with a throw to come
                self._take(step(self._state, inputs.Cleared()), saved=False)
            if event.kind not in ("throw", "void", "fallen") or not watching:
                return seen
            if pending.paused:
                self._apply(inputs.Remark(questions.practice(Sighting.of(event))))
            else:
                self._hand_over(seen := self._sighting(event))
        return seen

    def see_move(
        self,
        move: str,
        player: int | None = None,
        picture: Image | None = None,
        *,
        after: int | None = None,
    ) -> Sighting | None:
        """A move that the camera is sure of, at this player's DICE station."""
        return self.see_doubt(None, [move], player, picture, after=after)

    def see_doubt(
        self,
        text: str | None,
        moves: Sequence[str],
        player: int | None = None,
        picture: Image | None = None,
        box: Box | None = None,
        *,
        after: int | None = None,
    ) -> Sighting | None:
        """Ask which of these moves was made at a DICE station. The likeliest comes first.

        None if nobody is building, or the game has changed since the camera looked at it.
        """
        with self._locked():
            if not self._building or after not in (None, self.revision):
                return None
            seen = Sighting.at_station(moves, text, player, self.foreseen.stage, picture, box)
            if picture is not None:
                self._pictures.keep(seen, picture)
            self._hand_over(seen)
            return seen

    def hint(self, text: str | None, player: int | None = None) -> None:
        """Show a DICE player what to put right, until this is called with None or play moves on."""
        with self._locked():
            shown = self._state.messages.hint
            if text is None and shown:
                self._apply(inputs.Remark(None))
            elif text and self._building and not (shown and shown[1] == text):
                self._apply(inputs.Remark(text, (Event("put-right", player),)))

    def show_count(self, player: int | None, seconds: int = 0) -> None:
        """Show how long a palm has been over a DICE card. None is for when it lifts."""
        with self._locked():
            count = (player, seconds) if player is not None and self._building else None
            if count != self._state.messages.count:
                self._show(*([Event("count", player)] if count and seconds else []), count=count)

    def _stop_telling(self, mailbox: Mailbox[News]) -> None:
        with self._lock:
            self._listeners = tuple(each for each in self._listeners if each is not mailbox)
        mailbox.close(0 if mailbox.lagging else CLOSING_SECONDS)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._lock:
            yield
        let_catch_up(self._listeners)

    # The rest runs under the lock. First, the one way to change.

    def _apply(self, given: inputs.Input, *more: Entry) -> Outcome:
        """Raises Refused or JournalError, and then nothing has changed."""
        outcome = step(self._state, given).write(*more)
        if outcome.entries:
            self._take(self._saved(outcome), saved=True)
        else:
            self._take(outcome, saved=False)
        return outcome

    def _apply_even_unsaved(self, given: inputs.Input) -> None:
        try:
            self._apply(given)
        except JournalError:
            self._take(step(self._state, given), saved=False)

    def _saved(self, outcome: Outcome) -> Outcome:
        journal, state = self._journal, outcome.state
        try:
            with journal.saving(state.counters):
                journal.write(self._unsaved + outcome.entries)
                undo = state.undo or recall.last_action(journal, state)
        except JournalError:
            if self.state["trouble"] != journal.failure:
                self._publish(Report(self._state))
            raise
        return outcome if undo is state.undo else outcome.change(undo=undo)

    def _take(self, outcome: Outcome, saved: bool) -> None:
        self._state = outcome.state
        self._unsaved = () if saved else _without_outdated(self._unsaved + outcome.entries)
        for report in outcome.reports:
            self._publish(report)

    def _publish(self, report: Report) -> None:
        answer = None
        if report.answered:
            seen, move = report.answered
            self._pictures.label(seen, move)
            answer = Answer(seen, move, partial(self._pictures.jpeg, name_of(seen)))
        shown = view.state_of(report.state, self._state.undo, self._journal.failure)
        self.latest = News(shown, report.state.main.game, report.events, answer)
        for listener in self._listeners:
            listener.post(self.latest)

    def _save_the_rest(self) -> None:
        if self._unsaved:
            outcome = Outcome(self._state, self._state).change(undo=None)
            self._take(self._saved(outcome), saved=True)

    # From what happens to a step's input.

    @property
    def _building(self) -> bool:
        return not (self.game.thrown or self.game.over or self._state.pending.paused)

    def _is_new(self, request: str | None, after: int | str | None) -> bool:
        if request is not None and self._journal.has_request(request):
            return False
        check_revision(self._state, after)
        return True

    def _input_for(
        self, move: Move, source: str, question: str | None, lying: tray.Event | None
    ) -> inputs.Input:
        if move == Move("undo"):
            self._save_the_rest()  # the way back is read from the journal
            return recall.undo(self._journal, self._state, source)
        if move.word != "read":
            return recall.tap(self._journal, self._state, move, source, question)
        if len(move.rest.split()) > insists(move):
            raise Refused("Say read, or read anyway to count the same dice again.")
        if not (lying and lying.reading.dice):
            raise Refused("The camera sees no dice in the tray.")
        return inputs.Read(self._sighting(lying), source, insists(move))

    def _sighting(self, event: tray.Event) -> Sighting:
        seen = Sighting.of(replace(event, kind="throw") if event.kind == "offer" else event)
        if event.picture is not None:
            self._pictures.keep(seen, event.picture)
        return seen

    def _hand_over(self, seen: Sighting) -> None:
        try:
            self._apply(inputs.Seen(seen))
        except JournalError as error:
            log.error("%s", error)
            self._take(step(self._state, inputs.Held(seen, str(error))), saved=False)

    def _show(self, *events: Event, **messages: Any) -> None:
        self._apply(inputs.Show(replace(self._state.messages, **messages), events))

    def _switch(self, **switches: Any) -> State:
        self._apply(inputs.Switch(replace(self._state.switches, **switches)))
        return self.state

    # Opening and erasing.

    def _resume(self, messages: Messages) -> None:
        journal = self._journal
        # SQLite skips a write that changes nothing, and this one shows whether the disk has room.
        outcome = recall.resumed(journal, messages).write(Note("opened", time.time()))
        self._state, self._unsaved = outcome.state, outcome.entries
        try:
            with journal.saving(outcome.state.counters):
                journal.write(outcome.entries)
            self._unsaved = ()
        except JournalError as error:  # the page must come up, to say so and to free some space
            log.error("%s", error)
        self._state = replace(self._state, undo=recall.last_action(journal, self._state))
        self._apply(inputs.Remark(self._state.messages.damage or journal.failure))

    def _erase(self) -> OSError | None:
        """Returns why pictures remain, if they do. They go first, which makes room on the disk."""
        journal, state, failure = self._journal, self._state, None
        with journal.erasing():
            try:
                for erase in (self._pictures.erase, *self.erasers):
                    erase()
            except OSError as error:
                failure = error
            journal.erase(vars(state.switches), state.counters.next("revision"))
        self._resume(state.messages)
        return failure


def _without_outdated(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """Only the last value of each note, so that what waits for the disk does not grow."""
    last = {each.key: each for each in entries if isinstance(each, Note)}
    return tuple(each for each in entries if not isinstance(each, Note) or last[each.key] is each)


def _one_line(text: str | None) -> str | None:
    printable = "".join(each if each.isprintable() else " " for each in text or "")
    return " ".join(printable.split())[:LONGEST_ANNOUNCEMENT] or None
