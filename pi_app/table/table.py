"""The table: the one place where the game changes, whoever or whatever makes the move."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from pi_app.storage.journal import Journal, JournalError
from pi_app.storage.pictures import PictureStore, name_of
from pi_app.storage.sighting import Sighting
from pi_app.table import questions
from pi_app.table.bulletin import Bulletin
from pi_app.table.listeners import Answer, Mailbox, News, Output, let_catch_up
from pi_app.table.picture_queue import PictureQueue
from pi_app.table.records import Records
from pi_app.table.scene import Moment
from pi_app.table.scorer import AlreadyAnswered, Scorer
from pi_app.table.state import State
from pi_app.table.switches import Switches
from rules import catalogue
from rules.game import Event, Game
from rules.moves import Refused, parse
from rules.words import listed
from vision import events as tray
from vision.reading import Box, Image

log = logging.getLogger(__name__)

STARTS_REMEMBERED = 100
CLOSING_SECONDS = 5.0


class Stale(AlreadyAnswered):
    """The move was made on a state that has changed since."""


class Table(Records):
    """Safe to call from any thread. Nothing changes, or is announced, until it is on disk."""

    def __init__(self, journal: Journal, pictures: PictureStore, silent: bool = False) -> None:
        self._journal, self._pictures = journal, PictureQueue(pictures)
        self._lock = threading.RLock()
        self._switches, self._bulletin = Switches(journal, silent), Bulletin(self._own_json)
        self._tray_now: Callable[[], tray.Event | None] | None = None
        if journal.half_erased:
            self._erase()
        else:
            self._resume()

    # What others may look at, without waiting for the lock.

    last_call: int  # the id of the newest of `calls`

    @property
    def latest(self) -> News:
        """The state and the game of one moment."""
        return self._bulletin.latest

    @property
    def state(self) -> State:
        return self.latest.state

    @property
    def game(self) -> Game:
        return self.latest.game

    @property
    def revision(self) -> int:
        return int(self.state["revision"])

    @property
    def expected(self) -> tuple[int, ...]:
        """How many dice make the next throw; empty for any number."""
        return self._bulletin.expected

    @property
    def foreseen(self) -> Game:
        """The game as it would be if every waiting guess at a DICE move were right."""
        return self._bulletin.foreseen

    @property
    def outline(self) -> tray.Outline | None:
        return self._switches.outline

    @property
    def cup(self) -> bool:
        """Whether dice that are newly uncovered are a throw."""
        return bool(self.state["cup"])

    # Outputs.

    def listen(self, listener: Callable[[News], None]) -> Callable[[], None]:
        """Hear how things stand, then of every change. Returns the way to stop."""
        with self._locked():
            mailbox = self._bulletin.subscribe(listener)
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
            self._bulletin.statuses[key] = value
            self._bulletin.announce()

    def set_name(self, name: str | None) -> None:
        self.show_status("table", name)

    def remark(self, notice: str, cue: str = "refused") -> None:
        with self._locked():
            self._bulletin.tell(notice, Event(cue))

    def catch_up(self, seconds: float = CLOSING_SECONDS) -> bool:
        """Wait until every picture is filed and every listener has heard all."""
        heard = all(each.wait(seconds) for each in self._bulletin.listeners)
        return heard and self._pictures.mailbox.wait(seconds)

    def close(self) -> None:
        for mailbox in self._bulletin.listeners:
            self._stop_telling(mailbox)
        self._pictures.mailbox.close(CLOSING_SECONDS)
        with self._lock:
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
            starts = self._journal.note("starts") or []
            if request not in starts:
                self._check(after)
                with self._saving():
                    self._scorer.start(game, self._test_like(game), "page")
                    if request is not None:
                        self._journal.set_note("starts", [*starts, request][-STARTS_REMEMBERED:])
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
        move, look = parse(text), self._tray_now
        lying = look() if look and str(move) == "read" else None  # slow, so outside the lock
        with self._locked():
            if request is not None and self._journal.has_request(request):
                return self.state
            self._check(after)
            with self._saving(request) as moments:
                if str(move) != "read":
                    self._scorer.move(move, source, question)
                elif lying and lying.reading.dice:
                    self._scorer.count(self._sighting(lying), source)
                else:
                    raise Refused("The camera sees no dice in the tray.")
            state = self.state
        if any(each.answered for each in moments):
            let_catch_up([self._pictures.mailbox])
        return state

    def set_silent(self, silent: bool) -> State:
        with self._locked():
            self._switches.set_silent(silent, self.game)
            return self._bulletin.announce()

    def set_cup(self, cup: bool) -> State:
        with self._locked():
            self._switches.set("cup", cup)
            return self._bulletin.announce()

    def mark_tray(self, outline: tray.Outline | None) -> State:
        with self._locked():
            self._switches.set("outline", outline)
            return self._bulletin.announce()

    def delete_history(self) -> State:
        """Forget every game, name and picture. The tray's outline and the switches stay."""
        with self._locked():
            if error := self._erase():
                raise JournalError(f"Some pictures were not deleted: {error.strerror}.") from error
            return self.state

    # What the camera does.

    @property
    def tray_now(self) -> Callable[[], tray.Event | None] | None:
        """Gives a throw of the dice that lie in the tray, for the move `read`."""
        return self._tray_now

    @tray_now.setter
    def tray_now(self, look: Callable[[], tray.Event | None] | None) -> None:
        with self._locked():
            if look != self._tray_now:
                self._tray_now = look
                self._show(self._bulletin.moment)
                self._bulletin.announce()

    def see(self, event: tray.Event) -> None:
        if event.kind in ("stacked", "toppled"):
            return
        with self._locked():
            scene, watching = self._scorer.scene, self.game.thrown or self.game.over
            if event.kind == "offer" and watching and not scene.paused:
                self._offer(self._sighting(event))
            elif scene.offer:
                self._offer(None)
            if event.kind not in ("throw", "void", "fallen") or not watching:
                return
            if scene.paused:
                self._bulletin.tell(questions.practice(Sighting.of(event)))
            else:
                self._hand_over(self._sighting(event))

    def see_move(
        self,
        move: str,
        player: int | None = None,
        picture: Image | None = None,
        *,
        after: int | None = None,
    ) -> bool:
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
    ) -> bool:
        """Ask which of these moves was made at a DICE station. The likeliest comes first.

        False if nobody is building, or the game has changed since the camera looked at it.
        """
        with self._locked():
            if not self._building or after not in (None, self.revision):
                return False
            seen = Sighting.at_station(moves, text, player, self.foreseen.stage, picture, box)
            if picture is not None:
                self._pictures.keep(seen, picture)
            self._hand_over(seen)
            return True

    def hint(self, text: str | None, player: int | None = None) -> None:
        """Show a DICE player what to put right, until this is called with None or play moves on."""
        with self._locked():
            shown = self._bulletin.hint
            if text is None and shown:
                self._bulletin.tell(None)
            elif text and self._building and not (shown and shown[1] == text):
                self._bulletin.tell(text, Event("put-right", player))

    def show_count(self, player: int | None, seconds: int = 0) -> None:
        """Show how long a palm has been over a DICE card. None is for when it lifts."""
        with self._locked():
            count = (player, seconds) if player is not None and self._building else None
            if count != self._bulletin.count:
                self._bulletin.count = count
                self._bulletin.announce(*([Event("count", player)] if count and seconds else []))

    def show_camera(self, status: Mapping[str, object]) -> None:
        self.show_status("camera", status)

    def _stop_telling(self, mailbox: Mailbox[News]) -> None:
        with self._lock:
            listeners = self._bulletin.listeners
            self._bulletin.listeners = tuple(each for each in listeners if each is not mailbox)
        mailbox.close(0 if mailbox.lagging else CLOSING_SECONDS)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._lock:
            yield
        let_catch_up(self._bulletin.listeners)

    # The rest runs under the lock.

    @property
    def _building(self) -> bool:
        return not (self.game.thrown or self.game.over or self._scorer.scene.paused)

    def _resume(self) -> None:
        try:
            self._load()
        except JournalError as error:  # the page must come up, to say so and to free some space
            log.error("%s", error)
            with self._journal.in_memory():
                self._load()
        moment = self._scorer.resumed_moment()
        self._bulletin.forget_changes()
        self._bulletin.note_change(moment)
        self._show(moment)
        self._bulletin.tell(self._journal.warning or self._journal.failure)

    def _load(self) -> None:
        journal = self._journal
        journal.confirm()
        with journal.saving():
            self._scorer = Scorer(journal)
            # Silence may have been on in what was lost.
            if journal.warning or self._needs_silence:
                self._switches.hush()

    @property
    def _needs_silence(self) -> bool:
        game = self._scorer.main.game
        return game.silent and not game.over and not self._switches.notes["silent"]

    def _erase(self) -> OSError | None:
        """Returns why pictures remain, if they do. They go first, which makes room on the disk."""
        journal, failure = self._journal, None
        with journal.erasing():
            try:
                self._pictures.erase()
            except OSError as error:
                failure = error
            journal.next_revision()
            journal.erase(self._switches.notes)
        self._resume()
        return failure

    def _check(self, after: int | str | None) -> None:
        if after is None or str(after) == str(self.revision):
            return
        since = self._bulletin.changes_since(int(after) if str(after).isdecimal() else 0)
        what = listed(since) if since else "another change"
        raise Stale(f"That was not done, because {what} came first.")

    @contextmanager
    def _saving(self, request: str | None = None) -> Iterator[list[Moment]]:
        scorer = self._scorer
        scorer.middle = questions.tray_middle(self.outline)
        try:
            with scorer.saving(request) as moments:
                yield moments
                if self._needs_silence:
                    self._switches.hush()
        except JournalError:
            if self.state["trouble"] != self._trouble:
                self._bulletin.announce()
            raise
        for moment in moments:
            self._announce_moment(moment)

    def _sighting(self, event: tray.Event) -> Sighting:
        seen = Sighting.of(replace(event, kind="throw") if event.kind == "offer" else event)
        if event.picture is not None:
            self._pictures.keep(seen, event.picture)
        return seen

    def _offer(self, seen: Sighting | None) -> None:
        with suppress(JournalError), self._saving():
            self._scorer.offer(seen)
        self._scorer.offer(seen)  # saved or not, the players must see what lies in the tray
        self._show(self._scorer.moment())
        self._bulletin.announce()

    def _hand_over(self, seen: Sighting) -> None:
        try:
            with self._saving():
                self._scorer.see(seen)
        except JournalError as error:
            log.error("%s", error)
            self._scorer.hold(seen)
            self._show(self._scorer.moment())
            self._bulletin.tell(str(error), Event("check"))

    @property
    def _trouble(self) -> str | None:
        return self._journal.failure or self._journal.warning

    def _own_json(self, moment: Moment) -> State:
        switches = self._switches.as_json(moment.game, moment.scene.offers_counted)
        return switches | {"trouble": self._trouble}

    def _show(self, moment: Moment) -> None:
        self._bulletin.show(moment, self._scorer.last, can_read=self._tray_now is not None)
        self.last_call = self._journal.counters.call

    def _announce_moment(self, moment: Moment) -> None:
        bulletin, answer = self._bulletin, None
        if moment.revision != bulletin.moment.revision:
            bulletin.note_change(moment)
        if moment.game_id != bulletin.moment.game_id and not moment.move:
            self._journal.warning = None  # a new game: the damage has been told
        self._show(moment)
        if moment.answered:
            seen, move = moment.answered
            self._pictures.label(seen, move)
            answer = Answer(seen, move, partial(self._pictures.jpeg, name_of(seen)))
        if bulletin.hint and (moment.move or "").startswith("rename"):  # which puts nothing right
            bulletin.announce(*moment.events)
        else:
            bulletin.tell(moment.notice, *moment.events, answer=answer)
