"""Watches a camera or a video for throws."""

import os
from collections.abc import Generator
from contextlib import closing

from vision.cameras import open_camera
from vision.demo import DemoTray
from vision.events import Event
from vision.reader import Reader
from vision.watcher import Watcher


def watch(
    source: str | os.PathLike[str],
    dice: int | None = None,
    *,
    cup: bool = False,
    logo: int | None = None,
) -> Generator[Event, None, None]:
    """Give each event in `auto`, `pi`, `usb:N`, `demo`, a stream's URL or a video file.

    With `dice`, a throw is complete when so many rest. With `cup`, dice that are newly uncovered
    are a throw. The source is opened when the first event is asked for, and closed with the
    generator. Raises CameraError if it cannot be opened, or fails.
    """
    if dice is not None and dice < 1:
        raise ValueError(f"A throw has one die or more, not {dice}.")
    watcher = Watcher(Reader(logo=logo), cup=cup)
    watcher.expected = (dice,) if dice else ()
    with closing(open_camera(os.fspath(source), paced=False)) as camera:
        if isinstance(camera, DemoTray):
            camera.keep_throwing(dice or 2)
        for frame in camera.frames():
            yield from (event for event in watcher.see(frame) if event.kind != "lapsed")
        yield from watcher.finish()
