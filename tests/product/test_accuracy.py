"""The real photos must be read at least as well as photo_floors.toml says."""

import tomllib
from pathlib import Path

import pytest

from vision.evaluation import PhotoTally, read_labels, score_photo
from vision.photos import load_photo

pytestmark = pytest.mark.slow
FLOORS = tomllib.loads(Path(__file__).with_name("photo_floors.toml").read_text())


def scores(reader, labels):
    return [score_photo(label, reader.read(load_photo(label.path))) for label in labels]


@pytest.mark.parametrize("folder", FLOORS)
def test_photos(data, reader, folder):
    tally = PhotoTally.of(scores(reader, read_labels(data / "photos" / folder)))
    figures = vars(tally) | {"percent_right": round(100 * tally.dice_right / max(tally.dice, 1), 1)}
    short = {name: figures[name] for name, floor in FLOORS[folder].items() if figures[name] < floor}
    assert (short, tally.sure_and_wrong) == ({}, 0)
