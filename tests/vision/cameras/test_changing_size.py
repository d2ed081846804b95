"""Two real throws through a real stream, which changes size between them, to the watcher."""

import json
from contextlib import closing, suppress

import cv2
import pytest

from tests.streams import MJPEG, PhoneCamera, part
from vision.cameras import CameraError, VideoFile
from vision.cameras.stream import open_stream
from vision.events import Frame
from vision.reader import Reader
from vision.watcher import Watcher

LARGE, SMALL = (700, 1440), (350, 720)
EVERY, RATE = 2, 15  # of the clips' 30 frames a second


def sent(clip, label, size):
    """Until just before a hand comes for the dice."""
    until = label["throws"][0]["undisturbed_until_s"]
    with closing(VideoFile(clip)) as video:
        for index, frame in enumerate(video.frames()):
            if frame.at > until:
                return
            if index % EVERY == 0:
                yield part(cv2.resize(frame.image, size, interpolation=cv2.INTER_AREA))


@pytest.mark.slow
@pytest.mark.parametrize("sizes", [(LARGE, SMALL), (SMALL, LARGE)], ids=["shrinks", "grows"])
def test_each_throw_counts_its_own_five_dice(data, sizes):
    folder = data / "clips/tuia-five-red-dice"
    labels = [json.loads(line) for line in (folder / "labels.jsonl").read_text().splitlines()[:2]]
    shots = zip(labels, sizes, strict=True)
    body = b"".join(
        each for label, size in shots for each in sent(folder / label["file"], label, size)
    )
    watcher, events = Watcher(Reader()), []
    with PhoneCamera() as phone:
        phone.files["/film"] = MJPEG, body
        with closing(open_stream(f"http://{phone.address}/film")) as stream, suppress(CameraError):
            for index, frame in enumerate(stream.frames()):
                # On the film's own clock, so that a busy machine changes nothing.
                events += watcher.see(Frame(frame.image, index / RATE))
    throws = [sorted(event.reading.values) for event in events if event.kind == "throw"]
    assert throws == [sorted(label["throws"][0]["values"]) for label in labels]
