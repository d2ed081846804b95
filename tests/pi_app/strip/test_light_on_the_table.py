"""The strip's own cues fall on a simulated tray, and must not be taken for anything."""

import pytest

from benchmarks.strip_light import hazard


@pytest.mark.slow
def test_hazard_is_judged_right_under_the_strips_light(reader):
    assert hazard(reader, seed=19_000, throws=4, lit=True) == {"right": 4}
