"""Gives the difference between two trays at rest its one account, and says how long to wait."""

from dataclasses import dataclass, replace

from vision.events import Event
from vision.reader.weighing import each_once
from vision.reading import Reading
from vision.watcher.falls import Falls, Loss
from vision.watcher.ledger import Ledger
from vision.watcher.newcomers import newcomers
from vision.watcher.resting import RestingDie, dice_of
from vision.watcher.trails import CLEAR, NUDGE, ROLL
from vision.watcher.tray import Tray
from vision.watcher.views import View

# Seconds of quiet before an account is given, when the throw has...
WAIT_ANY = 0.16  # as many dice as it likes
WAIT_UNSEEN = 0.3  # dice that were not seen to roll
WAIT_FEWER = 1.0  # a number of dice that will do, though more would too
WAIT_FALLEN = 1.5  # a die that rolled out of view, and may bounce back
WAIT_MISSING = 4.0  # too few dice
NUMBERS = ("No", "One", "Two", "Three", "Four", "Five", "Six")


@dataclass(frozen=True)
class Account:
    event: Event
    wait: float
    dice: list[RestingDie]  # those that it speaks of
    seen_rolling: bool = True
    is_full: bool = False  # no more dice are expected

    @property
    def is_short(self) -> bool:
        """Whether a die seems to be missing."""
        return self.wait >= WAIT_FALLEN or bool(self.event.missing)


def doubted(event: Event, *doubts: str | None) -> Event:
    if event.kind == "lapsed":
        return event
    reading = Reading(event.reading.dice, each_once((*event.reading.doubts, *doubts)))
    return replace(event, reading=reading)


def account_for(
    ledger: Ledger, falls: Falls, tray: Tray, view: View, expected: tuple[int, ...], cup: bool
) -> Account | None:
    """The account of what has happened since the last one, or None if there is nothing to score."""
    fresh = [each for each in ledger.fresh if not each.vague]
    new = newcomers([each for each in fresh if tray.holds(each.spot)], ledger.gone, expected, cup)
    new = new.completed_by([each for each in ledger.dice if each.offered], expected)
    lying = [d for d in ledger.dice if d not in new.dice and not d.vague and tray.holds(d.spot)]
    dice = dice_of(new.dice)
    event = Event("throw", view.at, Reading(dice), dice_of(lying), picture=view.image)
    event = replace(event, kept=dice_of([each for each in lying if each.counted]))
    event = replace(event, rolled=sum(each.rolled >= ROLL for each in new.dice))
    full = bool(expected) and len(dice) >= max(expected)
    counts = new.rolled or (cup and new.uncovered)
    least = 0 if full else WAIT_FEWER if expected else WAIT_ANY

    def account(event: Event, wait: float) -> Account:
        seen = new.rolled or not new.dice
        return Account(event, max(wait, 0 if seen else WAIT_UNSEEN), new.dice, seen, full)

    if counts and (askew := [die.doubt for die in dice if die.beneath or die.cocked]):
        return account(doubted(replace(event, kind="void"), *askew), least)
    outside = [each for each in fresh if not tray.holds(each.spot) and each.rolled >= ROLL]
    if not full and any(new.rolled or tray.was_visited_by(each.trail) for each in outside):
        jumped = Reading(dice_of(new.dice + outside), ("A die is outside the tray.",))
        return account(replace(event, kind="void", reading=jumped), WAIT_ANY)
    is_short = bool(expected) and not full and len(dice) not in expected
    loss = Loss.NONE if full else falls.loss(tray, fresh * new.rolled, ledger.counted, is_short)
    if loss is not Loss.NONE:
        event = replace(event, rolled=len(new.dice) + 1)
    if loss is Loss.FALLEN:
        return account(replace(event, kind="fallen"), WAIT_FALLEN)

    vague = [each for each in ledger.fresh if each.vague and tray.holds(each.spot)]
    if not dice:
        return _unreadable(event, [each for each in vague if _rolled_as_a_die(each)])
    event = doubted(event, *(die.doubt for die in dice), *new.doubts)
    if full and len(dice) > max(expected):
        event = doubted(event, f"There are {len(dice)} dice instead of {max(expected)}.")
    if not full and any(_could_join(each, new.dice) for each in vague):
        event = doubted(event, "Something in the tray may be another die.")
    if is_short:
        missing = min(count for count in expected if count > len(dice)) - len(dice)
        number = NUMBERS[missing] if missing < len(NUMBERS) else missing
        question = f"{number} {'die is' if missing == 1 else 'dice are'} missing: off the table?"
        event = doubted(
            replace(event, missing=missing, reading=Reading(dice)), question, *event.reading.doubts
        )
        least = WAIT_MISSING if counts else WAIT_FEWER
    elif loss is Loss.MAYBE:
        event, least = doubted(event, "A die that was rolling is not in the tray."), WAIT_FALLEN
    return account(event if counts else replace(event, kind="offer"), least)


def _could_join(thing: RestingDie, dice: list[RestingDie]) -> bool:
    """A die's shadow or its reflection lies against it, and a mark on the cloth is smaller."""
    return all(thing.apart(die) > 0.8 for die in dice) and any(
        0.6 < thing.spot.size / die.spot.size < 1.7 for die in dice
    )


def _rolled_as_a_die(thing: RestingDie) -> bool:
    is_likely = thing.trail.heat > CLEAR or thing.die.presence > 0.5
    return thing.rolled >= (ROLL if is_likely else NUDGE)


def _unreadable(event: Event, rolled: list[RestingDie]) -> Account | None:
    if not rolled:
        return None
    event = replace(event, reading=Reading(dice_of(rolled)))
    return Account(doubted(event, "Something was thrown that is hard to read."), WAIT_FEWER, rolled)
