"""How many questions the answers on half of a set-up's photos save on the other half.

Run as `python -m benchmarks.learning`, on the real photos of polyhedral dice.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
import cv2

from benchmarks.options import data_option
from pi_app.logos.answers import faces_given
from pi_app.storage.sighting import Sighting
from rules.moves import THROW, Move
from vision.evaluation import PhotoLabel, read_labels, score_photo
from vision.events import Event
from vision.photos import load_photo
from vision.reader import Reader
from vision.reader.memory import Lesson
from vision.reading import Reading


def _lessons(
    reader: Reader, label: PhotoLabel, reading: Reading, remember: bool
) -> Iterator[Lesson]:
    """What the table would make of the label, given as the answer to its question."""
    values = tuple(die.value or 0 for die in label.dice)
    answer = Move(THROW, values, kinds=tuple(die.kind or "d6" for die in label.dice))
    faces = faces_given(Sighting.of(Event("throw", 0, reading)), answer)
    for die, face in zip(reading.dice, faces, strict=False):
        read = None if die.value is None else (die.kind, die.value)
        if die.doubt or read != face:
            lesson, has_pips = reader.lesson(load_photo(label.path), die.box, face)
            misread = None if read == face else read
            yield replace(lesson, misread=misread, remembered=remember and not has_pips)


@click.command()
@data_option
@click.option("--remember", is_flag=True, help="Take every offer to remember a face.")
def main(data: Path, remember: bool) -> None:
    cv2.setNumThreads(1)
    reader, tally = Reader(), Counter[str]()
    sources: dict[Path, list[tuple[PhotoLabel, Reading, list[Lesson]]]] = defaultdict(list)
    for label in read_labels(data / "photos" / "polyhedral"):
        if isinstance(label, PhotoLabel):
            untaught = reader.read(load_photo(label.path))
            lessons = [] if untaught.sure else list(_lessons(reader, label, untaught, remember))
            sources[label.source].append((label, untaught, lessons))
    for seed in range(5):
        for photos in sources.values():
            dealt, half = random.Random(seed).sample(photos, len(photos)), len(photos) // 2
            reader.memory.lessons = [each for *_, lessons in dealt[:half] for each in lessons]
            for label, untaught, _ in dealt[half:]:
                score = score_photo(label, reader.read(load_photo(label.path)))
                tally["photos"] += 1
                tally["asked about before"] += not untaught.sure
                tally["asked about after"] += not score.reading.sure
                tally["sure and wrong after"] += score.sure_and_wrong
    click.echo(", ".join(f"{count} {what}" for what, count in tally.items()))


if __name__ == "__main__":
    main()
