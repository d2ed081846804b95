"""How often a reading of each confidence is wrong, on real photos that the fit never saw.

Run as `python -m benchmarks.confidence`.
"""

from itertools import pairwise
from pathlib import Path

import click

from benchmarks.options import data_option
from vision.evaluation import PhotoLabel, read_labels, score_photo
from vision.photos import load_photo
from vision.reader import Reader
from vision.reader.confidence import SURE

FOLDERS = ("pips", "pips-hard", "polyhedral", "field", "no-dice")
BANDS = (0, 0.2, 0.5, 0.8, SURE, 0.97, 1)


@click.command()
@data_option
def main(data: Path) -> None:
    reader = Reader()
    scores = [
        score_photo(label, reader.read(load_photo(label.path)))
        for folder in FOLDERS
        for label in read_labels(data / "photos" / folder)
        if isinstance(label, PhotoLabel)
    ]
    for low, high in pairwise(BANDS):
        band = [score for score in scores if low < score.reading.confidence <= high]
        wrong = sum(not score.exact or score.wrong_kind for score in band)
        expected = sum(1 - score.reading.confidence for score in band)
        click.echo(f"{low} to {high}: {len(band)} photos, {wrong} wrong, {expected:.0f} expected")


if __name__ == "__main__":
    main()
