"""What a hand has done at a station since the station was last at rest."""

import math

PAUSE = 0.3  # seconds; a hand that stays for less was only passing
PALM = 3  # seconds


class Visit:
    def __init__(self) -> None:
        self.is_handled = False  # something has covered the build, however briefly
        self.began: float | None = None  # when a hand first stayed
        self.touched: float | None = None  # when it last came to stay over the anchor itself
        self.palm = 0  # whole seconds for which the player's palm has been held so far
        self.was_hand: bool | None = None  # for a palm held in full: whether that is certain
        self.counted = 0
        self.is_shared = False  # another station was covered too, perhaps by the same arm
        self._covered_at = self._touched_at = math.inf

    def see(self, at: float, is_covered: bool, is_touched: bool) -> None:
        self.is_handled |= is_covered
        self._covered_at = min(self._covered_at, at) if is_covered else math.inf
        self._touched_at = min(self._touched_at, at) if is_touched else math.inf
        if at - self._covered_at > PAUSE:
            self.began = self.began or self._covered_at
        if at - self._touched_at > PAUSE:
            self.touched = self._touched_at
        if not is_covered:
            self.palm = self.counted = 0
