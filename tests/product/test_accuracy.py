"""The real photos and clips must be read at least as well as docs/accuracy.md says."""

import re

import pytest

from vision.cameras import VideoFile
from vision.evaluation import ClipTally, PhotoTally, read_labels, score_all, score_clip
from vision.watcher import Watcher


@pytest.fixture
def documented(pytestconfig):
    """The first number in each cell of the table row with this name."""
    manual = (pytestconfig.rootpath / "docs/accuracy.md").read_text()

    def row(name):
        (cells,) = re.findall(rf"^\| `{name}` \|(.*)\|$", manual, re.MULTILINE)
        return [float(re.search(r"[\d.]+", cell)[0]) for cell in cells.split("|")]

    return row


def scores(reader, folder, **how):
    return list(score_all(read_labels(folder), reader, lambda: Watcher(reader), **how))


@pytest.mark.parametrize("folder", ["photos/pips", "photos/pips-hard", "photos/polyhedral"])
def test_photos(data, reader, documented, folder):
    tally = PhotoTally.of(scores(reader, data / folder))
    photos, exact, percent_right, sure, sure_and_wrong = documented(folder)
    assert tally.photos == photos
    assert tally.exact >= exact
    assert round(100 * tally.dice_right / tally.dice, 1) >= percent_right
    assert tally.sure >= sure
    assert tally.sure_and_wrong <= sure_and_wrong


def test_stacks_and_heaps(data, reader):
    tally = PhotoTally.of(scores(reader, data / "photos/stacks"))
    assert (tally.stacks, tally.stacks_refused) == (12, 12)


def test_photos_without_dice(data, reader):
    tally = PhotoTally.of(scores(reader, data / "photos/no-dice"))
    assert (tally.no_dice, tally.sure_with_a_die) == (16, 0)


def test_clips(data, reader, documented):
    tally = ClipTally.of(scores(reader, data / "clips"))
    throws, right, wrong, false_calls, delay = documented("clips")
    assert (tally.throws, tally.wrong, tally.false_calls) == (throws, wrong, false_calls)
    assert tally.right >= right
    assert round(tally.median_delay, 2) <= delay  # on the clips' own clocks


def test_clips_when_a_slow_machine_drops_two_frames_in_three(data, reader):
    for label in read_labels(data / "clips"):
        watcher, events, due = Watcher(reader), [], 0
        for frame in VideoFile(label.path).frames():
            if frame.at >= due:
                events += watcher.see(frame)
                due = frame.at + 0.09
        score = score_clip(label, events + watcher.finish())
        allowed = {"right", "asked"} if label.path.name == "tirada_5.mp4" else {"right"}
        assert {throw.outcome for throw in score.throws} <= allowed, label.path.name
        assert not score.false_calls, label.path.name
