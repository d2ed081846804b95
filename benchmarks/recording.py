"""What recording throws for "Watch again" costs, on real clips.

Run as `python -m benchmarks.recording`. DICEWATCH_DATA names the labelled clips.
"""

import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2

from pi_app.replays import Recorder, ReplayStore
from pi_app.replays.store import as_video
from pi_app.storage.sighting import Sighting
from training.simulation.relations import SAID, said
from vision.cameras import VideoFile
from vision.evaluation import read_labels
from vision.events import Watched
from vision.reader import Reader
from vision.watcher import Watcher


@click.command(help=__doc__)
@click.option("--data", envvar="DICEWATCH_DATA", default="../shared", type=Path)
def main(data: Path) -> None:
    cv2.setNumThreads(1)
    reader, frames, seconds, sizes, same = Reader(), 0, 0.0, [], 0
    for label in read_labels(data / "clips"):
        with TemporaryDirectory() as folder, closing(VideoFile(label.path)) as video:
            recorder, watcher, calls = Recorder(ReplayStore(Path(folder))), Watcher(reader), {}
            for frame in video.frames():
                events, start = watcher.see(frame), time.process_time()
                recorder.see(frame, watcher.is_idle)
                for event in (event for event in events if event.kind in SAID):
                    recorder.cut(seen := Sighting.of(event), Watched())
                    calls[seen.id] = event.kind, event.reading.values, event.reading.sure
                recorder.catch_up()
                frames, seconds = frames + 1, seconds + time.process_time() - start
            for id, call in calls.items():
                if replay := recorder.find(id):
                    sizes.append((clip := Path(folder, "clip.mkv")).write_bytes(as_video(replay)))
                    with closing(VideoFile(clip)) as again:
                        events = said(Watcher(reader), again.frames())
                    same += [(e.kind, e.reading.values, e.reading.sure) for e in events] == [call]
            recorder.close()
    click.echo(f"{seconds:.2f} s of CPU time, or {1000 * seconds / frames:.1f} ms a frame")
    click.echo(f"{len(sizes)} clips of up to {max(sizes) / 1e6:.1f} MB; {same} get the same call")


if __name__ == "__main__":
    main()
