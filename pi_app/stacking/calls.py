"""What a change at a station means in DICE: a move if the camera is sure, and else a question."""

from dataclasses import dataclass

from rules.dice import PLACES, DiceGame
from vision.reader.outputs import KINDS
from vision.stacking.build import TOP
from vision.stacking.changes import Change

# Probabilities of a kind. The leader's die may be anything; the others' mostly match it.
SURE_KIND, SURE_HALF_SEEN, MATCHES, DIFFERS = 0.55, 0.7, 0.15, 0.03
IN_VIEW, PLAIN_VIEW = 0.25, 0.6  # shares of a die that must show: to judge its kind, and its fit


@dataclass(frozen=True)
class Call:
    moves: tuple[str, ...]  # the likeliest first
    question: str | None = None


def placement(game: DiceGame, change: Change) -> Call:
    """For a die that the player whose turn it is has placed."""
    die, wanted, name = change.die, game.wanted, game.thrower
    assert die
    odds = dict(zip(KINDS, die.kinds.tolist(), strict=True))
    kinds = sorted(KINDS, key=lambda kind: -odds[kind])
    fit = die.fit if die.in_view > PLAIN_VIEW else None
    is_fit = fit is None or (fit == "touching" and game.lap == 1)
    is_plain = die.in_view > PLAIN_VIEW
    is_sure = odds[kinds[0]] > (SURE_KIND if is_plain else SURE_HALF_SEEN)
    if wanted and wanted.place == die.place:
        match = odds[wanted.kind]
        is_sure = not DIFFERS < match < MATCHES if is_plain else match > DIFFERS
        if match > DIFFERS or not is_plain:
            kinds.sort(key=lambda kind: kind != wanted.kind)
    elif wanted:
        is_sure = True  # in the wrong place, any kind is wrong
    moves = [f"place {kind} {die.place} {fit or ''}".strip() for kind in kinds]
    if game.strict and not (is_fit and wanted in (None, (kinds[0], die.place))):
        right = f"place {wanted.kind} {wanted.place}" if wanted else f"place {kinds[0]} {die.place}"
        return Call((moves[0], right), f"{name}'s die looks wrong. Is it?")
    if is_sure and die.in_view > IN_VIEW:
        return Call((moves[0],))
    return Call(tuple(moves), f"Which die did {name} add {PLACES[die.place]}?")


def unseen(game: DiceGame, change: Change) -> Call | None:
    """For a hand that left the station whose turn it is, with no new die in sight."""
    wanted, name = game.wanted, game.thrower
    places = [place for place in change.places if wanted is None or place == wanted.place]
    moves = [f"place {kind} {place}" for place in places[:1] for kind in KINDS]
    if wanted and (places or not change.sure):
        moves = [f"place {wanted.kind} {wanted.place}"]
    if change.kind == "dropped" and not game.calling and (not wanted or wanted.place == TOP):
        return Call((f"fell {name}", *moves), f"Did a die fall off {name}'s tower?")
    if change.kind == "palm":
        if change.sure and not moves:
            return Call((game.no_die_move,))
        return Call((game.no_die_move, *moves), f"Was that {name}'s palm, for no die?")
    if not moves:
        return None
    where = PLACES[wanted.place if wanted else places[0]]
    return Call(tuple(moves), f"The camera cannot make it out. Did {name} add a die {where}?")


def fall(names: list[str], change: Change, is_sure: bool) -> Call:
    """For the towers of players who are still in the build."""
    fell = tuple(f"fell {name}" for name in names)
    if change.kind == "bump":
        return Call(("bump",)) if is_sure else Call(("bump", *fell), "Was the table bumped?")
    return Call(fell) if is_sure else Call((*fell, "bump"), f"Did {names[0]}'s tower fall?")


def moved(game: DiceGame, name: str) -> Call:
    return Call((f"moved {name}",), f"Did {name}'s anchor move?" if game.strict else None)
