import pytest

from vision.cameras import VideoFile
from vision.evaluation import read_labels, score_clip
from vision.watcher import Watcher


@pytest.mark.slow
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
