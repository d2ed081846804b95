import numpy as np
import pytest

from vision.evaluation.conditions import NOISE, under
from vision.events import Frame

RAMP = np.tile(np.linspace(60, 180, 64, dtype=np.uint8)[:, None], (48, 1, 3))
FILM = [Frame(RAMP + index % 2 * 6, index / 30) for index in range(90)]


def images(condition):
    return np.array([frame.image for frame in under(condition, FILM)], float)


@pytest.mark.parametrize(("condition", "count"), [("8fps", 24), ("15fps", 45), (None, 90)])
def test_frames_are_thinned_and_keep_their_times(condition, count):
    times = [frame.at for frame in under(condition, FILM)]
    assert len(times) == count
    assert set(times) <= {frame.at for frame in FILM}


def test_the_gap_is_the_second_before_each_rest():
    times = np.array([frame.at for frame in under("gap", FILM, [2.0])])
    after = np.diff(times).argmax() + 1
    assert (times[after - 1], times[after]) == pytest.approx((1.03, 2.07), abs=0.01)


@pytest.mark.slow
def test_conditions_can_be_joined():
    assert images("dim+mirrored") == pytest.approx(images(None)[:, :, ::-1] / 4, abs=0.6)


def test_noise_is_as_strong_as_stated_and_new_in_each_frame():
    noise = (images("noisy") - images(None)) @ (0.114, 0.587, 0.299)
    assert noise.std() == pytest.approx(NOISE, rel=0.05)
    assert abs(np.corrcoef(noise[0].ravel(), noise[1].ravel())[0, 1]) < 0.2


def test_pumping_moves_the_whole_picture_and_flicker_moves_bands():
    pumping, flicker = images("pumping") - images(None), images("flicker") / images(None)
    assert (pumping.max(), pumping.std(axis=(1, 2, 3)).max()) == pytest.approx((30, 0), abs=1)
    assert (flicker[0].min(), flicker[0].max()) == pytest.approx((0.88, 1.12), abs=0.02)


def test_a_smeared_frame_is_the_mean_of_three():
    assert images("smeared")[10] == pytest.approx(images(None)[8:11].mean(axis=0), abs=0.6)
