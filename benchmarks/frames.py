"""What a Pi camera's frames cost in time and memory, with and without a small machine's thrift.

Run from the project's root, once with --small and once without: python -m benchmarks.frames
"""

import os
import statistics
import time

import click
import cv2
import numpy as np

from benchmarks.server import Running
from pi_app.appliance import memory
from vision.demo import DemoTray
from vision.events import Frame
from vision.reader import Reader
from vision.watcher import Watcher

SIZE = (2304, 1296)  # a Camera Module 3's
SECONDS, THROW_SECONDS = 20, 4


@click.command(help=__doc__)
@click.option("--small", is_flag=True, help="Manage memory as on a Zero 2 W.")
def main(small: bool) -> None:
    memory.SMALL_MACHINE = 2**62 if small else 0
    memory.keep_small()
    cv2.setNumThreads(1)
    tray, watcher, process = DemoTray(seed=1), Watcher(Reader()), Running(os.getpid(), "")
    buffer = np.zeros(
        (*SIZE[::-1], 3), np.uint8
    )  # the camera's own, which each frame is copied from
    copying, watching, held, next_throw = [], [], [], 0.0
    for frame in tray.frames():
        if frame.at > SECONDS:
            break
        if frame.at >= next_throw:
            tray.throw(3)
            next_throw += THROW_SECONDS
        cv2.resize(frame.image, SIZE, buffer, interpolation=cv2.INTER_NEAREST)
        began = time.process_time()
        image = buffer.copy()
        copied = time.process_time()
        watcher.see(Frame(image, frame.at))
        copying.append(copied - began)
        watching.append(time.process_time() - copied)
        held.append(process.megabytes())
    click.echo(
        f"{len(held)} frames: {statistics.mean(copying) * 1000:.1f} ms to copy one, and "
        f"{statistics.mean(watching) * 1000:.1f} ms to watch it; "
        f"{statistics.median(held):.0f} MB (peak {process.megabytes('VmHWM'):.0f} MB)"
    )


if __name__ == "__main__":
    main()
