"""Which die each value of an answer belongs to."""

import pytest

from pi_app.logos.answers import faces_given
from pi_app.storage.sighting import SeenDie, Sighting
from rules.moves import parse


def seen(read, earlier=None):
    """A value with a question mark was in doubt."""
    dice = [
        SeenDie("d6", int(each[0]), (0, 0, 9, 9), (), "Why?" if "?" in each else None)
        for each in read.split()
    ]
    return Sighting("a", "throw", (9, 9), (), dice=tuple(dice), earlier=earlier)


@pytest.mark.parametrize(
    ("read", "answer", "values"),
    [
        ("1? 3", "6 3", [6, 3]),
        ("1? 3", "3 6", [6, 3]),
        ("3? 3 5", "5 3 6", [6, 3, 5]),
        ("1? 2? 3", "5 6 3", [5, 6, 3]),
        ("1? 2? 3", "3 5 6", []),
        ("1? 3", "1 3 4", []),
        ("1?", "17", []),
    ],
)
def test_values_go_to_their_dice_or_to_none(read, answer, values):
    assert [value for _, value in faces_given(seen(read), parse(answer))] == values


def test_an_answer_may_correct_the_kind():
    assert faces_given(seen("1?"), parse("d20:17")) == [("d20", 17)]


def test_a_die_from_earlier_in_a_roll_off_is_left_out():
    assert faces_given(seen("1?", earlier=4), parse("4 6")) == [("d6", 6)]
