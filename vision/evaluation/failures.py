"""Everything that went wrong in a run, worst first."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from vision.draw import listing
from vision.evaluation.clips import ClipScore, dice_in_view
from vision.evaluation.labels import LabelledDie
from vision.evaluation.photos import PhotoScore
from vision.evaluation.run import Score
from vision.reading import Die

WORST_FIRST = [
    "sure and wrong",
    "doubled",
    "false call",
    "missed",
    "fall not noticed",
    "wrong",
    "asked",
    "offered",
    "needless offer",
    "right but unsure",
]


@dataclass(frozen=True)
class Failure:
    kind: str  # one of WORST_FIRST
    path: Path
    at: float | None  # seconds into a clip; None for a photo
    labelled: tuple[LabelledDie, ...]
    read: tuple[Die, ...]
    notes: tuple[str, ...] = ()

    @property
    def labelled_text(self) -> str:
        dice = sorted(self.labelled, key=lambda die: die.value or 0)
        return " ".join(map(_in_words, dice)) or "nothing"

    @property
    def read_text(self) -> str:
        return listing(self.read) or "nothing"

    def as_json(self) -> dict[str, object]:
        return {
            "failure": self.kind,
            "file": str(self.path),
            "at": None if self.at is None else round(self.at, 2),
            "labelled": [die.value for die in self.labelled],
            "read": [die.value for die in self.read],
            "notes": list(self.notes),
        }


def _in_words(die: LabelledDie) -> str:
    face = "logo" if die.symbol else "?" if die.value is None else str(die.value)
    return face if die.kind in (None, "d6") else f"{die.kind}:{face}"


def failures(scores: Iterable[Score]) -> list[Failure]:
    found: list[Failure] = []
    for score in scores:
        found += _in_photo(score) if isinstance(score, PhotoScore) else _in_clip(score)
    return sorted(found, key=lambda failure: WORST_FIRST.index(failure.kind))


def _in_photo(score: PhotoScore) -> Iterator[Failure]:
    label, reading = score.label, score.reading
    if score.failure:
        notes = ("Labelled as stacked or cocked.",) if label.stacked else reading.doubts
        yield Failure(score.failure, label.path, None, label.dice, reading.dice, notes)


def _in_clip(score: ClipScore) -> Iterator[Failure]:
    path = score.label.path
    for result in score.throws:
        labelled = tuple(map(LabelledDie, result.throw.values))
        if result.instead and result.is_offered:
            yield Failure(
                "offered", path, result.instead.at, labelled, dice_in_view(result.instead)
            )
        elif (call := result.call) is None:
            yield Failure("missed", path, result.throw.rest_at, labelled, ())
        elif result.outcome != "right":
            kind = "sure and wrong" if result.outcome == "wrong" else result.outcome
            yield Failure(kind, path, call.at, labelled, dice_in_view(call), call.reading.doubts)
    if score.label.fall and score.fall != "noticed":
        resting = tuple(map(LabelledDie, score.label.fall.resting))
        yield Failure("fall not noticed", path, 0, resting, (), (f"Outcome: {score.fall}.",))
    for event in score.needless_offers:
        yield Failure("needless offer", path, event.at, (), dice_in_view(event))
    for event in score.false_calls:
        notes = (f"Event: {event.kind}.", *event.reading.doubts)
        yield Failure("false call", path, event.at, (), dice_in_view(event), notes)
