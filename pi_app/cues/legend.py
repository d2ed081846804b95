"""What the lights mean in DICE. The announcer plays this, and the page and the cards print it."""

from dataclasses import dataclass

from pi_app.cues.colours import LIGHT_COLOURS

# Nothing shows for less than a tick, even when a new cue cuts in. A flash is a tick on and a
# tick off at least, so no light can flash more than three times in a second.
TICK = 0.18  # seconds


@dataclass(frozen=True)
class Signal:
    """It shows at the player's seat. With a plain LED there, the status light adds the colour."""

    name: str
    meaning: str
    colour_name: str
    rhythm_words: str
    pattern: str  # a character for each tick: lit or dark

    @property
    def colours(self) -> list[str]:
        """For its flashes in turn."""
        return [self.colour_name] if self.colour_name in LIGHT_COLOURS else list(LIGHT_COLOURS)


LEGEND = (
    Signal("turn", "Your turn", "blue", "steady", "############"),
    Signal("lead", "You lead", "white", "steady, with a wink", "##########.."),
    Signal("matched", "Matched", "green", "short, long", "#.###."),
    Signal("put-right", "Put it right", "cyan", "two quick, repeated", "#.#....."),
    Signal("check", "Please check", "yellow", "three quick, repeated", "#.#.#......."),
    Signal("out", "Out", "red", "long, short, then dark", "#######.#..."),
    Signal("letters", "Letters held", "magenta", "one slow flash a letter", "###..."),
    Signal("win", "Winner", "all colours", "three quick, two long", "#.#.#.###.###..."),
    Signal("count", "Palm count: no such die", "red", "one blink a second", "#....."),
)
# During the call to play, a seat blinks back the place that its fingers were taken to claim.
PLACE = Signal("place", "Place in the order", "green", "one blink for each place", "##.")
SIGNALS = {signal.name: signal for signal in LEGEND}
