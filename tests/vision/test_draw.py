import numpy as np
import pytest

from vision.draw import DOUBTFUL, SURE, TRAY, annotate, caption
from vision.reading import Die


def cloth(height=300, width=400):
    return np.full((height, width, 3), 90, np.uint8)


def painted(image, colour):
    return np.abs(image.astype(int) - colour).max(axis=2) < 30


@pytest.mark.parametrize(
    ("die", "text", "colour", "other"),
    [
        (Die("d6", 4, (100, 100, 160, 160), 0.99), "4", SURE, DOUBTFUL),
        (Die("d6", 4, (100, 100, 160, 160), 0.5, doubt="Glare."), "4?", DOUBTFUL, SURE),
        (Die("d6", None, (100, 100, 160, 160), 0.5), "?", DOUBTFUL, SURE),
    ],
)
def test_a_die_is_marked_on_a_copy_and_its_face_stays_clear(die, text, colour, other):
    image = cloth()
    marked = annotate(image, [die])
    assert caption(die) == text
    assert painted(marked, colour).any()
    assert not painted(marked, other).any()
    assert (marked[106:154, 106:154] == 90).all()
    assert (image == 90).all()


def test_each_value_looks_different():
    dice = [Die("d6", value, (100, 100, 160, 160), 1) for value in range(1, 7)]
    assert len({annotate(cloth(), [die]).tobytes() for die in dice}) == 6


@pytest.mark.parametrize("width", [160, 640, 2400])
def test_a_tiny_die_in_a_corner_gets_a_tag_that_shows_on_a_screen(width):
    marked = annotate(cloth(width // 2, width), [Die("d6", 3, (0, 0, 6, 6), 1)])
    rows = painted(marked[:, 12:], SURE).any(axis=1).sum()
    assert rows >= max(10, width / 70)


def test_the_outline_is_in_fractions_of_the_picture():
    marked = annotate(cloth(), [], ((0.25, 0.1), (0.75, 0.1), (0.75, 0.9), (0.25, 0.9)))
    rows, columns = np.nonzero(painted(marked, TRAY))
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == pytest.approx(
        (100, 30, 300, 270), abs=2
    )
