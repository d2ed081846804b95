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
    def kinds(self) -> tuple[int, int]:
        """Dice whose shape was read right, and the larger of labelled and read."""
        labelled = Counter(_shape(die.kind) for die in self.label.dice if die.kind)
        read = Counter(_shape(die.kind) for die in self.reading.dice)
        return (labelled & read).total(), self.dice if labelled else 0

    @property
    def by_kind(self) -> list[tuple[str, bool]]:
        """Each labelled die that has a kind and a value, and whether both were read."""
        spare, results = list(self.reading.dice), []
        for labelled in self.label.dice:
            if labelled.kind and labelled.value is not None:
                wanted = labelled.kind, labelled.value
                same = (
                    d for d in spare if (d.kind, d.value) == wanted and lies_in(d, labelled.box)
                )
                if found := next(same, None):
                    spare.remove(found)
                results.append((labelled.kind, found is not None))
        return results

    @property
    def piles_right(self) -> bool:
        """Whether the dice, the tallest tower and the cocked dice were all counted right."""
        dice = self.reading.dice
        tallest = max((die.level + 1 for die in dice), default=0)
        return self.label.piles == (len(dice), tallest, sum(die.cocked for die in dice))

    @property
    def sure_and_wrong(self) -> bool:
        return self.reading.sure and (self.label.stacked or not self.exact or self.wrong_kind)

    @property
    def wrong_kind(self) -> bool:
        """Whether any labelled kind was not read, with its value where that is labelled too."""
        dice, read = [die for die in self.label.dice if die.kind], self.reading.dice
        faces: Counter[object] = Counter((d.kind, d.value) for d in dice if d.value is not None)
        return bool(
            Counter(die.kind for die in dice) - Counter(die.kind for die in read)
            or (self.exact and faces - Counter((die.kind, die.value) for die in read))
        )

    @property
    def failure(self) -> str | None:
        """What went wrong, or None if no reader could have done better."""
        if self.sure_and_wrong:
            return "sure and wrong"
        if self.label.stacked:
            return None
        if self.matched < self.dice or self.wrong_kind:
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


def _shape(kind: str) -> str:
    return "d10" if kind == "d100" else kind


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
