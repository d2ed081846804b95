"""Which colour, rhythm and tune announce each event. DICE has its own, in the legend."""

from collections.abc import Iterable
from dataclasses import dataclass

from rules.game import Event

RED, GREEN, BLUE = ("red",), ("green",), ("blue",)
YELLOW, CYAN, MAGENTA, WHITE = RED + GREEN, GREEN + BLUE, RED + BLUE, RED + GREEN + BLUE
COLOURS = {
    "red": RED,
    "yellow": YELLOW,
    "green": GREEN,
    "cyan": CYAN,
    "blue": BLUE,
    "magenta": MAGENTA,
    "white": WHITE,
}
LOW, MID, HIGH, TOP = 330.0, 660.0, 990.0, 1320.0  # hertz


@dataclass(frozen=True)
class Cue:
    colour: tuple[str, ...]
    rhythm: str  # dots are short and dashes long: all that an active buzzer can tell apart
    tune: tuple[float, ...]  # a pitch for each, on a passive buzzer


# Most important first: a move with several events gets the first cue that fits.
CUES = {
    "check": Cue(YELLOW, "...", (HIGH, HIGH, HIGH)),
    "win": Cue(GREEN, "...--", (LOW, MID, HIGH, TOP, TOP)),
    "draw": Cue(WHITE, "---", (MID, MID, MID)),
    "dream-spider": Cue(MAGENTA, "-..-", (TOP, HIGH, MID, LOW)),
    "sloppy-jalopy": Cue(MAGENTA, "--.", (HIGH, MID, LOW)),
    "midnight": Cue(MAGENTA, ".-.-", (MID, TOP, MID, TOP)),
    "yatzy": Cue(MAGENTA, ".-.-", (MID, TOP, MID, TOP)),
    "hot-dice": Cue(MAGENTA, ".-.-", (MID, TOP, MID, TOP)),
    "last-round": Cue(CYAN, "--.", (MID, HIGH, TOP)),
    "farkle": Cue(RED, "-", (LOW,)),
    "bonus": Cue(GREEN, "..-", (MID, HIGH, TOP)),
    "bank": Cue(GREEN, ".-", (MID, HIGH)),
    "box": Cue(GREEN, ".-", (MID, HIGH)),
    "zero": Cue(RED, "-", (LOW,)),
    "natural-20": Cue(GREEN, "..-", (MID, HIGH, TOP)),
    "natural-1": Cue(RED, "-", (LOW,)),
    "round": Cue(GREEN, "..-", (MID, HIGH, TOP)),
    "tie": Cue(WHITE, "-.-", (MID, MID, MID)),
    "throws-in": Cue(GREEN, "..-", (MID, HIGH, TOP)),
    "throws-out": Cue(RED, "-", (LOW,)),
    "no-cargo": Cue(RED, "-", (LOW,)),
    "penalty": Cue(RED, "-..", (LOW, MID, MID)),
    "roll-off": Cue(CYAN, ".-.", (MID, HIGH, MID)),
    "cargo": Cue(GREEN, ".-", (MID, HIGH)),
    "part": Cue(GREEN, ".-", (MID, HIGH)),
    "chance": Cue(BLUE, "..", (MID, HIGH)),
    "aboard": Cue(BLUE, "..", (MID, HIGH)),
    "at-stake": Cue(BLUE, "..", (MID, HIGH)),
    "more": Cue(BLUE, "..", (MID, HIGH)),
    "last-throw": Cue(CYAN, ".-", (MID, MID)),
    "main": Cue(CYAN, ".-", (MID, MID)),
    "again": Cue(YELLOW, "--", (MID, MID)),
    "refused": Cue(YELLOW, "....", (LOW, LOW, LOW, LOW)),
    "announcement": Cue(BLUE, "--..", (HIGH, MID, HIGH, MID)),
    "let-in": Cue(CYAN, "-.-.", (MID, HIGH, MID, HIGH)),
    "undo": Cue(WHITE, "-.", (HIGH, MID)),
}
NOTED = Cue(WHITE, ".", (MID,))  # any other move: it was seen, and that is all


def cue_for(events: Iterable[Event]) -> Cue:
    kinds = {event.kind for event in events}
    return next((cue for kind, cue in CUES.items() if kind in kinds), NOTED)
