"""The real photos must be read at least as well as photo_floors.toml says."""

import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from vision.evaluation import PhotoTally, read_labels, score_photo
from vision.photos import load_photo
from vision.reader import Reader

pytestmark = pytest.mark.slow
FLOORS = tomllib.loads(Path(__file__).with_name("photo_floors.toml").read_text())
MISLABELLED, SHORT = FLOORS.pop("mislabelled"), FLOORS.pop("short")
FOLDERS = [name for name in FLOORS if name != "logos"]


def scores(reader, labels):
    return [score_photo(label, reader.read(load_photo(label.path))) for label in labels]


@pytest.fixture(scope="module")
def scored(data, reader):
    return cache(lambda folder: scores(reader, read_labels(data / "photos" / folder)))


@pytest.fixture(scope="module")
def logos(data):
    return cache(lambda: {how: logo_tally(data, how) for how in ("named", "learned")})


@pytest.fixture
def figures(scored, logos, folder):
    if folder == "logos":
        return {how: tally.sure for how, tally in logos().items()}
    tally = PhotoTally.of(scored(folder))
    counted = sum(len(score.reading.dice) == len(score.label.dice) for score in scored(folder))
    right = round(100 * tally.dice_right / max(tally.dice, 1), 1)
    return vars(tally) | {"percent_right": right, "counted": counted}


@pytest.mark.parametrize(("folder", "name"), [(f, name) for f in FLOORS for name in FLOORS[f]])
def test_photos(figures, folder, name):
    assert figures[name] >= (FLOORS[folder] | SHORT.get(folder, {}))[name]


@pytest.mark.xfail(reason="the shipped reader is short of this floor", strict=True)
@pytest.mark.parametrize(("folder", "name"), [(f, name) for f in SHORT for name in SHORT[f]])
def test_floors_not_reached(figures, folder, name):
    assert figures[name] >= FLOORS[folder][name]


@pytest.mark.xfail(reason="more is asked about, right or wrong, so that less is wrong", strict=True)
@pytest.mark.parametrize("least", [139, 141])
def test_asking_about_doubtful_numerals_leaves_as_many_photos_sure(scored, least):
    assert PhotoTally.of(scored("polyhedral")).sure >= least


@pytest.mark.parametrize("folder", FOLDERS)
def test_no_photo_is_sure_and_wrong(scored, folder):
    assert _sure_and_wrong(scored(folder)) == []


@pytest.mark.parametrize("folder", ["polyhedral", "field", "fresh"])
def test_nor_is_any_photo_of_numerals_when_mirrored(data, reader, folder):
    labels = read_labels(data / "photos" / folder)
    mirrored = (score_photo(at, reader.read(load_photo(at.path)[:, ::-1].copy())) for at in labels)
    assert _sure_and_wrong(mirrored) == []


def _sure_and_wrong(scores):
    named = (("/".join(s.label.path.parts[-3:]), s.reading) for s in scores if s.sure_and_wrong)
    return [name for name, reading in named if reading.values != MISLABELLED.get(name)]


def test_no_photo_of_logo_dice_is_sure_and_wrong(logos):
    assert [tally.sure_and_wrong for tally in logos().values()] == [0, 0]


def logo_tally(data, how):
    """One set has a skull for its one, and the other a crest for its six."""
    labels = read_labels(data / "photos/pips-hard/fu-wargame-trays")
    logos = [(label, next(die for die in label.dice if die.symbol)) for label in labels]
    if how == "named":
        readers = {value: Reader(logo=value) for value in (1, 6)}
    else:  # from the first two photos of each set, which are then left out
        reader, lessons = Reader(), []
        for value in (1, 6):
            lessons += [pair for pair in logos if pair[1].value == value][:2]
        reader.memory.lessons = [
            replace(lesson, remembered=True)
            for at, die in lessons
            for lesson, has_pips in [reader.lesson(load_photo(at.path), die.box, ("d6", die.value))]
            if not has_pips
        ]
        readers, logos = dict.fromkeys((1, 6), reader), [p for p in logos if p not in lessons]
    return PhotoTally.of(scores(readers[die.value], [label])[0] for label, die in logos)
