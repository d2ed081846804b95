"""A clip is changed in a way that must not change its calls. These need no labels."""

from contextlib import closing
from dataclasses import replace
from itertools import chain

import cv2
import numpy as np
import pytest

from tests.simulated import player
from training.simulation import relations
from training.simulation.faults import KINDS, Fault
from training.simulation.relations import compare, said, sure_calls
from vision import advice
from vision.cameras import VideoFile
from vision.evaluation.conditions import under
from vision.events import Frame
from vision.watcher import Watcher
from vision.watcher.classify import INTERRUPTED

pytestmark = pytest.mark.slow
THROWN_AT, CALLED_BY = 0.5, 2.2


@pytest.fixture(scope="module")
def film():
    """A two and a five are thrown, and left lying."""
    thrower = player(3)
    frames = list(chain(thrower.wait(THROWN_AT), thrower.throw(2, [2, 5], way="tower")))
    return frames + list(thrower.wait(CALLED_BY + 0.5 - frames[-1].at))


def real(data, name, halved=False):
    with closing(VideoFile(next(data.rglob(name)))) as video:
        frames = video.frames()
        return [scaled(frame, 0.5) if halved else frame for frame in frames]


def scaled(frame, by):
    return replace(frame, image=cv2.resize(frame.image, None, fx=by, fy=by, interpolation=3))


def recoded(frame, quality):
    jpeg = cv2.imencode(".jpg", frame.image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return replace(frame, image=cv2.imdecode(jpeg, cv2.IMREAD_COLOR))


def test_no_fault_after_the_call_changes_anything(reader, film):
    faults = [Fault(kind, CALLED_BY, seconds) for kind in KINDS for seconds in (0.05, 0.7)]
    trials = list(relations.under_faults(reader, film, faults))
    assert [trial for trial in trials if trial.outcome != "same"] == []
    assert {trial.way for trial in trials} == {"after the call"}


def test_no_fault_in_mid_roll_changes_or_loses_the_throw(reader, film):
    faults = [Fault(kind, THROWN_AT + 0.2, 0.8) for kind in KINDS]
    trials = relations.under_faults(reader, film, faults)
    assert [trial for trial in trials if trial.outcome not in ("same", "asked")] == []


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("tirada_2.mp4", Fault("jolted", 1.37, 0.29, 45176)),
        ("tirada_4.mp4", Fault("torn", 0.52, 1.08, 20094)),
    ],
)
def test_a_picture_that_jumps_makes_no_fall(data, reader, name, fault):
    events = said(Watcher(reader), fault.on(relations.held(real(data, name, halved=True), 2)))
    assert [event.kind for event in events] == ["throw"]


@pytest.mark.parametrize("restarts", [False, True], ids=["drops out", "starts again"])
def test_a_throw_that_the_camera_misses_is_asked_about_when_it_is_back(reader, film, restarts):
    before = [frame for frame in film if frame.at < THROWN_AT + 0.25]
    after = [Frame(film[-1].image, (0 if restarts else 5) + n / 20) for n in range(50)]
    (event,) = said(Watcher(reader), before + after, finish=False)
    assert (event.kind, event.reading.values) == ("throw", [2, 5])
    assert INTERRUPTED in event.reading.doubts


def test_a_throw_that_the_video_ends_in_is_asked_about(reader, film):
    (event,) = said(Watcher(reader), [frame for frame in film if frame.at < THROWN_AT + 0.35])
    assert (event.kind, event.reading.sure) == ("throw", False)


CHANGES = {
    "encoded again": lambda film: [recoded(frame, 40) for frame in film],
    "scaled": lambda film: [scaled(frame, 0.8) for frame in film],
    "mirrored": lambda film: under("mirrored", film),
    "with frames dropped": lambda film: film[::2],
}


@pytest.mark.parametrize("change", CHANGES)
def test_another_copy_gets_the_same_call(reader, film, change):
    assert sure_calls(said(Watcher(reader), CHANGES[change](film))) == {("throw", 2, 5): 1}


@pytest.mark.parametrize(
    ("name", "times"), [("tirada_1.mp4", 5), ("tirada_4.mp4", 2), ("test6big.mp4", 2)]
)
def test_a_real_clip_is_called_each_time_that_it_is_played(data, reader, name, times):
    frames = real(data, name, halved=name.startswith("tirada"))
    calls = sure_calls(said(Watcher(reader), relations.repeated(frames, times)))
    assert list(calls.values()) == [times]


@pytest.mark.parametrize("seed", range(3))
def test_a_pick_up_played_backwards_is_not_scored(reader, seed):
    thrower = player(seed)
    list(thrower.throw(2))
    film = list(chain(thrower.wait(1), thrower.collect(), thrower.wait(0.5)))
    assert [event.kind for event in said(Watcher(reader), relations.backwards(film))] == ["offer"]


@pytest.mark.parametrize("quality", [95, 35])
def test_a_die_that_real_fingers_turn_over_is_at_most_offered(data, reader, quality):
    frames = (recoded(frame, quality) for frame in real(data, "turned.mp4")[::2])
    assert {event.kind for event in said(Watcher(reader), frames)} <= {"offer"}


def test_a_real_die_with_a_word_on_it_is_asked_about(data, reader):
    (event,) = said(Watcher(reader), real(data, "word-die.mp4"))
    assert relations.is_question(event)


def test_a_real_d20_is_not_called_while_it_rocks(data, reader):
    (event,) = said(Watcher(reader), real(data, "rocks-to-rest.mp4"))
    assert (event.kind, len(event.reading.dice)) == ("throw", 2)
    assert event.at > 2.3


def test_the_comparison_notices_an_added_throw_and_a_lost_one(reader, film):
    calls = said(Watcher(reader), film)
    assert (compare(calls, calls * 2), compare(calls, [])) == ("added", "silent")


def test_dice_of_ten_pixels_are_said_to_be_too_small(reader, film):
    watcher, image = Watcher(reader), scaled(film[-1], 0.25).image
    said(watcher, (Frame(image, n / 10) for n in range(60)))
    assert watcher.advice == advice.SMALL


@pytest.mark.parametrize("shape", [(2, 2000), (2000, 2), (1, 1), (16, 16)])
def test_a_picture_of_any_shape_can_be_watched(reader, shape):
    rng = np.random.default_rng(0)
    images = rng.integers(256, size=(4, *shape, 3), dtype=np.uint8)
    assert said(Watcher(reader), (Frame(images[n // 10], n / 5) for n in range(40))) == []
