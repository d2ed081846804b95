"""One reading against one photo's label."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from vision.evaluation.labels import LabelledDie, PhotoLabel
from vision.reading import Box, Die, Reading


@dataclass(frozen=True)
class PhotoScore:
    label: PhotoLabel
    reading: Reading
    exact: bool  # the values read, as a multiset, equal the label
    matched: int  # dice right, with logo faces that were found and asked about

    @property
    def dice(self) -> int:
        return max(len(self.label.dice), len(self.reading.dice))

    @property
    def sure_and_wrong(self) -> bool:
        return self.reading.sure and (self.label.stacked or not self.exact)

    @property
    def failure(self) -> str | None:
        """What went wrong, or None if no reader could have done better."""
        if self.sure_and_wrong:
            return "sure and wrong"
        if self.label.stacked:
            return None
        if self.matched < self.dice:
            return "wrong"
        if not self.reading.sure and not any(die.symbol for die in self.label.dice):
            return "right but unsure"
        return None


def score_photo(label: PhotoLabel, reading: Reading) -> PhotoScore:
    by_value = _match_values(label.dice, reading.dice)
    exact = by_value == len(label.dice) == len(reading.dice)

    unmatched, spare = [], list(reading.dice)
    for labelled in label.dice:
        asked = (die for die in spare if die.doubt and lies_in(die, labelled.box))
        if labelled.symbol and (logo := next(asked, None)):
            spare.remove(logo)
        else:
            unmatched.append(labelled)
    with_logos = len(label.dice) - len(unmatched) + _match_values(unmatched, spare)
    return PhotoScore(label, reading, exact, max(by_value, with_logos))


def _match_values(labelled: Sequence[LabelledDie], read: Sequence[Die]) -> int:
    known = Counter(die.value for die in labelled if die.value is not None)
    matched = (known & Counter(die.value for die in read if die.value is not None)).total()
    # A die labelled without a value only has to be found.
    return matched + min(len(labelled) - known.total(), len(read) - matched)


def lies_in(die: Die, box: Box | None) -> bool:
    if box is None:
        return True
    x, y = die.centre
    return box[0] <= x <= box[2] and box[1] <= y <= box[3]
