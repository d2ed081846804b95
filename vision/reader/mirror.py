"""Whether a camera mirrors its picture, as those of many phones and laptops do."""

from dataclasses import dataclass

UNKNOWN = -1.4  # the log odds of it before any numeral is seen: one camera in five
FIRMEST = 5.0  # so that a few numerals can still overturn them, if the camera is changed


@dataclass
class Mirror:
    """What the numerals so far say."""

    log_odds: float = UNKNOWN

    def learn(self, evidence: float) -> None:
        self.log_odds = min(max(self.log_odds + evidence, -FIRMEST), FIRMEST)
