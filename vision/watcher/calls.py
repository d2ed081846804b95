"""What the dice at rest amount to, and how long to wait before saying so."""

from dataclasses import replace

from vision.events import Event, Frame
from vision.reader.reader import each_once
from vision.reading import Reading
from vision.watcher.throws import pick_out
from vision.watcher.tracker import Tracker
from vision.watcher.tracks import dice_of
from vision.watcher.tray import Tray

# Seconds of quiet before a throw is called, when it has...
WAIT_ANY = 0.2  # as many dice as it likes
WAIT_FEWER = 1.0  # a number of dice that will do, though more would too
WAIT_FALLEN = 1.5  # a die that rolled out of view, and may bounce back
WAIT_MISSING = 4.0  # too few dice
NUMBERS = ("No", "One", "Two", "Three", "Four", "Five", "Six")


def propose(
    tracker: Tracker, tray: Tray, expected: tuple[int, ...], frame: Frame
) -> tuple[Event, float] | None:
    fresh = [track for track in tracker.tracks if track.settled and not track.lying]
    thrown = pick_out([track for track in fresh if track.is_die], tracker.departures, expected)
    inside = [track for track in thrown.tracks if tray.holds(track)]
    lying = [t for t in tracker.tracks if t.settled and t not in inside and tray.holds(t)]
    dice = dice_of(inside)
    event = Event("throw", frame.at, Reading(dice), dice_of(lying), picture=frame.image)
    doubts = [*(die.doubt for die in dice), *thrown.doubts]
    full = bool(expected) and len(dice) >= max(expected)

    if askew := each_once(die.doubt for die in dice if die.beneath or die.cocked):
        wait = 0 if full else WAIT_FEWER if expected else WAIT_ANY
        return replace(event, kind="void", reading=Reading(dice, askew)), wait
    if full:
        if len(dice) > max(expected):
            doubts.append(f"There are {len(dice)} dice instead of {max(expected)}.")
        return doubted(event, *doubts), 0

    if any(not tray.holds(t) and (inside or tray.was_visited_by(t)) for t in thrown.tracks):
        jumped = Reading(dice_of(thrown.tracks), ("A die is outside the tray.",))
        return replace(event, kind="void", reading=jumped), WAIT_ANY
    if _one_fell(tracker, tray, len(inside), expected):
        return replace(event, kind="fallen"), WAIT_FALLEN
    if not dice:
        return None

    if any(not track.is_die and track.free and tray.holds(track) for track in fresh):
        doubts.append("Something in the tray may be another die.")
    if not expected or len(dice) in expected:
        return doubted(event, *doubts), WAIT_FEWER if expected else WAIT_ANY
    missing = min(count for count in expected if count > len(dice)) - len(dice)
    number = NUMBERS[missing] if missing < len(NUMBERS) else missing
    question = f"{number} {'die is' if missing == 1 else 'dice are'} missing: off the table?"
    return doubted(replace(event, missing=missing), question, *doubts), WAIT_MISSING


def doubted(event: Event, *doubts: str | None) -> Event:
    return replace(
        event, reading=Reading(event.reading.dice, each_once((*event.reading.doubts, *doubts)))
    )


def _one_fell(tracker: Tracker, tray: Tray, resting: int, expected: tuple[int, ...]) -> bool:
    exits = [track for track in tracker.exits if tray.was_visited_by(track)]
    if resting and expected and resting not in expected:
        return bool(exits)  # a die is missing, so a glimpse of it leaving is enough
    # Nothing else says that a die is gone. It must have been seen to roll, and not to come back.
    rolled_out = any(len(track.path) > 1 for track in exits)
    return rolled_out and (not resting or tracker.crowd > resting)
