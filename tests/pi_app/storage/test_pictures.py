import json
import os
import time
from dataclasses import replace

import pytest

from pi_app.storage.pictures import PictureStore
from pi_app.storage.sighting import Sighting
from rules.moves import parse
from tests.tables import PICTURE, thrown
from vision.evaluation.labels import read_labels


@pytest.fixture
def labelled(tmp_path):
    """The values of each labelled picture, as `dicewatch evaluate` reads them."""

    def labelled():
        labels = read_labels(tmp_path / "labelled")
        assert {label.path for label in labels} == set(tmp_path.glob("labelled/*.jpg"))
        return [[die.value for die in label.dice] for label in labels]

    return labelled


def test_answers_and_corrections_are_kept_for_evaluate(table, labelled, tmp_path):
    table.see(thrown(1, 1))
    table.see(replace(thrown(3, 4, doubt="blur"), lying=thrown(6).reading.dice))
    table.move("3 5")
    table.see(thrown(2, 2, doubt="blur"))
    table.move("void")
    table.move("correct 1 1 2")
    assert table.catch_up() and labelled() == [[3, 5, 6], [None, None], [1, 2]]
    first = json.loads((tmp_path / "labelled/labels.jsonl").read_text().splitlines()[0])
    assert (first["labelled_by"], first["read"]) == ("player", [3, 4])
    assert json.loads((tmp_path / "labelled/source.json").read_text())["format"] == 1


def test_a_label_follows_the_players_last_word(table, labelled):
    for _ in range(2):
        table.see(thrown(3, 4, doubt="blur"))
        table.move("3 4")
    table.move("undo")
    table.move("correct 1 5 6")
    assert table.catch_up() and labelled() == [[5, 6]]


def test_the_oldest_pictures_make_room(tmp_path, labelled):
    cap = 8000
    for value in [1, 2, 3, 4, 5, 6] * 2:
        pictures, seen = PictureStore(tmp_path, cap, cap), Sighting.of(thrown(value))
        pictures.keep(seen, PICTURE)
        pictures.label(seen, parse(str(value)))
    for folder in ("recent", "labelled"):
        assert 0 < sum(file.stat().st_size for file in tmp_path.glob(f"{folder}/*.jpg")) <= cap
    assert labelled()[-1] == [6] and len(labelled()) < 12


def test_the_game_goes_on_when_pictures_cannot_be_written(table, tmp_path, caplog):
    (tmp_path / "recent").touch()
    table.see(thrown(3, 4, doubt="blur"))
    assert table.move("3 4")["scores"]["Ann"] == 1
    assert table.catch_up() and "picture was not saved" in caplog.text


def test_the_newest_pictures_stay_when_the_clock_goes_back(tmp_path):
    old, *new = (Sighting.of(thrown(3)) for _ in range(3))
    PictureStore(tmp_path).keep(old, PICTURE)
    (file,) = tmp_path.glob("recent/*.jpg")
    os.utime(file, (time.time() + 10**6,) * 2)
    for seen in new:
        pictures = PictureStore(tmp_path, recent_bytes=file.stat().st_size * 2)
        pictures.keep(seen, PICTURE)
    assert [pictures.has(seen) for seen in (old, *new)] == [False, True, True]
