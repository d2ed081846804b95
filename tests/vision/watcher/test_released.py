import numpy as np
import pytest

from vision.reader.detector import Spot
from vision.throws import pick_out
from vision.tracks import Track


def track(size, rolled):
    made = Track.new(Spot(50, 50, size, size, 0.8), np.zeros((100, 100, 3), np.uint8), 0, False)
    made.rolled, made.free = rolled, rolled > 0
    return made


@pytest.mark.parametrize(("size", "count"), [(20, 1), (38, 2)])
def test_a_thing_that_never_moved_joins_a_throw_only_if_it_is_of_a_size_with_it(size, count):
    assert len(pick_out([track(40, 5), track(size, 0)], [], (2,)).tracks) == count
