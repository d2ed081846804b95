"""A die of the wrong kind is a wrong reading, even with the right number."""

from pathlib import Path

import pytest

from vision.evaluation import PhotoLabel, score_photo
from vision.evaluation.labels import LabelledDie
from vision.reading import Die, Reading


@pytest.mark.parametrize(
    ("labelled", "read", "failure"),
    [
        ([("d10", 3)], [("d10", 3)], None),
        ([(None, 3)], [("d8", 3)], None),
        ([("d10", 3)], [("d8", 3)], "sure and wrong"),
        ([("d10", None)], [("d8", 3)], "sure and wrong"),
        ([("d10", 10)], [("d100", 10)], "sure and wrong"),
        ([("d10", 3), ("d8", 4)], [("d8", 3), ("d10", 4)], "sure and wrong"),
    ],
)
def test_kinds_count_where_they_are_labelled(labelled, read, failure):
    dice = tuple(LabelledDie(value, kind=kind) for kind, value in labelled)
    reading = Reading(tuple(Die(kind, value, (0, 0, 9, 9), 1) for kind, value in read))
    assert score_photo(PhotoLabel(Path("a.jpg"), Path(), dice), reading).failure == failure
