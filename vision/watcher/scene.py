"""One camera's view of one tray: when to read it, and when to give the account."""

import math
from dataclasses import dataclass, replace

from vision.events import Event, Frame, Outline
from vision.geometry import Pose
from vision.reader import Reader
from vision.reading import Die
from vision.watcher.accounts import Account, account_for, doubted
from vision.watcher.following import LOST, Follower
from vision.watcher.ledger import Ledger
from vision.watcher.piles import Piles
from vision.watcher.resting import REST, RestingDie, dice_of, tops_of
from vision.watcher.trails import CLEAR, NUDGE, ROLL, Trail
from vision.watcher.tray import Tray
from vision.watcher.views import View

AGAIN = 0.06  # seconds between two readings of a die
STRAGGLER = 1.0  # seconds that other motion can hold up dice that have stopped
SPIN = 8.0  # seconds that a die may go on rolling or spinning
WARM_UP = 1.2  # seconds that a camera takes to find its focus and exposure
NOT_STOPPED = "A die had not stopped."
INTERRUPTED = "The camera missed part of this throw."


@dataclass(frozen=True)
class Rules:
    """What the watcher's attributes were for one frame."""

    expected: tuple[int, ...] = ()
    outline: Outline | None = None
    pose: Pose | None = None
    cup: bool = False
    noisy: bool = False


class Scene:
    def __init__(self, reader: Reader, frame: Frame, interrupted: bool = False) -> None:
        """Dice in the first frame are accounted for, unless it has `interrupted` a throw."""
        self._view = View.of(frame, None, 0)
        self._follower = Follower(reader, self._view, None if interrupted else frame.image)
        self._ledger = Ledger(reader, self._follower)
        self._piles = Piles()
        self._rules = Rules()
        self._waiting: Account | None = None  # the account as it stands, until it is due
        self._has_offer = False
        self._interrupted, self._occupied, self._has_searched = interrupted, False, False
        self._began_at = self._stirred_at = frame.at
        self._counted_towers_at = -math.inf
        self._lit_at = self._rolling_at = self._closed_at = self._counted_until = -math.inf
        self.is_busy = True  # frames are wanted, even if nothing changes in them

    @property
    def at(self) -> float:
        return self._view.at

    @property
    def dice(self) -> tuple[Die, ...]:
        return dice_of([each for each in self._ledger.dice if each.settled and not each.vague])

    @property
    def is_rolling(self) -> bool:
        return self._rolling_at == self.at

    @property
    def is_in_mid_throw(self) -> bool:
        """Whether dice have come, or are coming, of which there is no account to give yet."""
        return self._waiting is None and (self.is_rolling or bool(self._ledger.unread()))

    def see(self, frame: Frame, interval: float, rules: Rules) -> list[Event]:
        view = self._view = View.of(frame, self._view, interval)
        self._rules, self.is_busy, tray = rules, True, Tray(rules.outline, frame.image)
        self._follower.look(view)
        self._ledger.follow(view, rules.noisy)
        if view.stirs:
            self._stirred_at = view.at
        if any(self._rolls(trail, tray) for trail in self._follower.trails):
            self._rolling_at = view.at
        if self._is_time_to_read():
            self._ledger.survey(view, rules.pose)
        self._count_what_was_always_there()
        is_changed = any(each.offered and each.missed for each in self._ledger.gone)
        lapsed = self._lapse() if is_changed else []
        return lapsed + self._judge(tray)

    def finish(self) -> list[Event]:
        return self._give(self._waiting) if self._waiting else self._lapse()

    def take_as_counted(self, at: float) -> str | None:
        """What has come to rest by now needs no account. Gives any doubt about counting it."""
        self._counted_until = at
        self._lapse()
        self._close()
        if self.is_rolling:
            return NOT_STOPPED
        return "A hand may be hiding a die." if self._follower.hands.in_view else None

    def _rolls(self, trail: Trail, tray: Tray) -> bool:
        at = self.at
        if trail.held or not tray.was_visited_by(trail) or at - trail.rolled_from > SPIN:
            return False
        if trail.seen_at < at:  # lost from sight, perhaps only for a frame or two
            return trail.rolled >= ROLL and at - trail.seen_at < LOST / 2
        return at - trail.moved_at < REST

    def _is_time_to_read(self) -> bool:
        ledger, hands, at = self._ledger, self._follower.hands, self.at
        since, calm = at - ledger.surveyed_at, at - self._stirred_at
        stopped = max((at - t.moved_at for t in ledger.unread() if t.still_looks), default=0)
        if since < AGAIN or at - self._began_at < REST:
            return False
        if self.is_rolling:
            return min(since, stopped) > STRAGGLER
        if stopped >= REST or not all(each.settled for each in ledger.dice):
            return True
        if stopped:
            return False  # it will have lain long enough in a moment
        if hands.in_view:
            return since > STRAGGLER and calm > STRAGGLER / 2
        is_stale = ledger.surveyed_at - REST < self._stirred_at
        return not self._is_bare() or (calm >= REST and is_stale) or since > STRAGGLER

    def _is_bare(self) -> bool:
        """Whether the tray has been read since the last hand left."""
        return self._ledger.surveyed_at > self._follower.hands.seen_at

    def _count_what_was_always_there(self) -> None:
        """Dice that show up as a lamp comes on, or as the camera finds its focus, are not new."""
        follower, view = self._follower, self._view
        if view.is_relit:
            self._lit_at = view.at
        if max(follower.hands.seen_at, follower.rolled_at) <= self._lit_at:
            self._counted_until = max(self._counted_until, min(view.at, self._lit_at + WARM_UP))
        for each in self._ledger.fresh:  # one that comes into focus can seem to roll a little
            each.counted = each.arrived_at <= self._counted_until and each.rolled < NUDGE

    def _judge(self, tray: Tray) -> list[Event]:
        ledger, rules, follower = self._ledger, self._rules, self._follower
        stopped = self.at - max((each.arrived_at for each in ledger.fresh), default=-math.inf)
        quiet = min(stopped, self.at - follower.rolled_at)
        if (waiting := self._waiting) and (taken := self._taken_from(waiting)):
            is_due = not self.is_rolling and quiet >= waiting.wait
            is_gone = any(each.missed or each.vague for each in taken)
            return self._give(waiting) if is_due or is_gone else []

        account = account_for(ledger, follower.falls, tray, self._view, rules.expected, rules.cup)
        if account or not self.is_rolling:
            self._waiting = account and self._as_it_stands(account)
        if account and account.is_full and stopped > STRAGGLER:
            quiet = stopped  # whatever still moves is no part of it
        elif self._waiting and ledger.fresh and stopped > SPIN:
            return self._give(self._waiting)  # something in the picture will never stop
        elif not self._is_all_read(tray, account):
            return []
        if self._a_tower_sways() and (account is None or quiet < SPIN / 2):
            return []
        towers = self._count_towers() if self._is_bare() else []
        if self._closed_at == self.at:
            return towers
        if account is None and not (self._is_bare() and quiet >= LOST):
            return towers
        if self._may_have_overlooked(account) and not self._has_searched:
            self._has_searched = True
            ledger.survey(self._view, rules.pose, closely=True)
            return towers
        if account is None:
            return towers + self._settle(tray)
        is_due = quiet >= account.wait and not self._may_hide_more(account, quiet)
        return towers + (self._give(account) if is_due else [])

    def _may_have_overlooked(self, account: Account | None) -> bool:
        """Whether a die is missing, or something has come and left nothing to score."""
        if account:
            return account.is_short
        follower = self._follower
        came_at = max([follower.hands.seen_at, *(trail.moved_at for trail in follower.trails)])
        return came_at > self._closed_at

    def _taken_from(self, waiting: Account) -> list[RestingDie]:
        """The dice of a throw that a hand has covered or picked up before it could be called."""
        left = sum(not each.vague for each in self._ledger.fresh)
        if waiting.event.kind == "offer" or left >= len(waiting.dice):
            return []
        return [
            each
            for each in waiting.dice
            if each.by_hand and (each.settled if each.vague else each in self._ledger.gone)
        ]

    def _as_it_stands(self, account: Account) -> Account:
        """The account to give if the dice are snatched up, or the source ends, right now."""
        event = account.event
        one_rolls = self.is_rolling and self.at - self._follower.rolled_at < LOST / 2
        if event.kind in ("throw", "offer") and one_rolls and not account.is_full:
            event = doubted(event, NOT_STOPPED)
        return replace(account, event=event)

    def _is_all_read(self, tray: Tray, account: Account | None) -> bool:
        ledger, is_full = self._ledger, account is not None and account.is_full
        return (
            not self.is_rolling
            and not any(t.seen_at == self.at and tray.was_visited_by(t) for t in ledger.unread())
            and all(each.settled or (is_full and each.vague) for each in ledger.fresh)
        )

    def _may_hide_more(self, account: Account, quiet: float) -> bool:
        """Whether a hand may have more dice to throw, or may be covering some."""
        hands, trails = self._follower.hands, self._follower.trails
        if not account.seen_rolling:
            is_near = any(hands.near(each.spot) for each in account.dice)
            return is_near or not (self._is_bare() or quiet > 2 * STRAGGLER)
        holds_one = any(t.held and t.spot.heat > CLEAR and t.read_at < t.moved_at for t in trails)
        hides_one = hands.in_view and any(hands.near(each.spot, 2) for each in account.dice)
        return (holds_one or hides_one) and not account.is_full and quiet < STRAGGLER

    def _a_tower_sways(self) -> bool:
        ledger, view = self._ledger, self._view
        if not any(each.die.level for each in (*ledger.dice, *ledger.counted)):
            return False
        return any(view.changed[view.around(d.spot)].any() or not d.settled for d in ledger.dice)

    def _count_towers(self) -> list[Event]:
        ledger, view = self._ledger, self._view
        dice = [each for each in ledger.dice if not each.vague]
        handled = self._follower.hands.seen_at > self._counted_towers_at
        self._counted_towers_at = view.at
        events = self._piles.see(tops_of(dice), handled, Frame(view.image, view.at))
        fell = sum(len(event.reading.dice) for event in events if event.kind == "toppled")
        is_placed = handled and not self._rules.cup and all(each.rolled < NUDGE for each in dice)
        if (events and is_placed) or 0 < len(ledger.fresh) <= fell:
            self._close()  # dice moved, but nobody threw them
            return self._lapse() + events
        return events

    def _settle(self, tray: Tray) -> list[Event]:
        """The tray is at rest, and there is nothing to score."""
        ledger, at = self._ledger, self.at
        is_calm = ledger.surveyed_at - REST >= self._stirred_at
        if not (is_calm or ledger.surveyed_at == at):
            return []
        events = self._lapse() if any(not each.vague for each in ledger.fresh) else []
        self._close()
        self.is_busy = not is_calm or any(t.seen_at < at for t in self._follower.trails)
        is_warming_up = at - self._lit_at < WARM_UP
        was, self._occupied = self._occupied, any(tray.holds(each.spot) for each in ledger.dice)
        self._occupied |= was and is_warming_up
        return events + [Event("cleared", at)] * (was and not self._occupied)

    def _give(self, account: Account) -> list[Event]:
        event = replace(account.event, at=self.at)
        joined_late = event.lying and any(d.rolled_from <= self._began_at for d in account.dice)
        if event.kind == "throw" and (self._interrupted or joined_late):
            event = doubted(event, INTERRUPTED)
        events = [*self._lapse(), event]
        self._ledger.forget_the_missed()
        self._close()
        self._occupied |= any(not each.vague for each in account.dice)
        self._has_offer = event.kind == "offer"
        for each in account.dice:
            each.offered = self._has_offer
        return events

    def _lapse(self) -> list[Event]:
        had_offer, self._has_offer = self._has_offer, False
        for each in (*self._ledger.dice, *self._ledger.gone):
            each.offered = False
        return [Event("lapsed", self.at)] * had_offer

    def _close(self) -> None:
        self._waiting, self._closed_at = None, self.at
        self._interrupted = self._has_searched = False
        self._ledger.close()
        self._follower.forget([each.trail for each in self._ledger.dice])
