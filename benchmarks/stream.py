"""How far a network stream falls behind when decoding is dear, and what becomes of its throws.

Each labelled clip is sent at its own pace as H.264, with a key frame every second, over loopback.

python -m benchmarks.stream [--data FOLDER] [--cost 10]
"""

import socket
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import av
import click

from benchmarks.options import data_option
from vision.cameras import CameraError, VideoFile, open_camera
from vision.cameras.decoder import Decoder
from vision.evaluation import ClipLabel, read_labels, score_clip
from vision.events import Event
from vision.reader import Reader
from vision.watcher import Watcher

FPS = 30
STILL = 3  # seconds of the first frame before the clip, and of the last after it


def encoded(clip: Path) -> list[bytes]:
    """A packet for each frame, at a steady rate."""
    encoder: Any = av.CodecContext.create("libx264", "w")
    encoder.options = {"preset": "veryfast", "tune": "zerolatency", "g": str(FPS)}
    encoder.pix_fmt, encoder.framerate = "yuv420p", FPS
    packets: list[bytes] = []

    def hold(picture: av.VideoFrame, until: float) -> None:
        while len(packets) < until * FPS:
            picture.pts = len(packets)
            packets.extend(map(bytes, encoder.encode(picture)))

    with closing(VideoFile(clip)) as video:
        for frame in video.frames():
            picture = av.VideoFrame.from_ndarray(frame.image, "bgr24").reformat(format="yuv420p")
            if not packets:
                encoder.width, encoder.height = picture.width, picture.height
            hold(picture, STILL + frame.at + 0.5 / FPS)
    hold(picture, len(packets) / FPS + STILL)
    return packets


def make_decoding_dear(cost: float) -> None:
    decode = Decoder._decode

    def dear(self: Decoder, packet: Any) -> list[av.VideoFrame]:
        began = time.perf_counter()
        frames = decode(self, packet)
        if self.length <= 1:  # a live stream
            time.sleep((cost - 1) * (time.perf_counter() - began))
        return frames

    Decoder._decode = dear  # type: ignore[method-assign]


def watch(label: ClipLabel, reader: Reader) -> tuple[list[Event], float]:
    """The events, on the clip's clock, and the age of the stalest frame."""
    packets, watcher, events, lag = encoded(label.path), Watcher(reader), [], 0.0
    with socket.create_server(("127.0.0.1", 0)) as server:
        began = time.monotonic()

        def send() -> None:
            with server.accept()[0] as line, suppress(ConnectionError):
                for number, packet in enumerate(packets):
                    time.sleep(max(0, began + number / FPS - time.monotonic()))
                    line.sendall(packet)

        threading.Thread(target=send, daemon=True).start()
        camera = open_camera(f"tcp://127.0.0.1:{server.getsockname()[1]}")
        zero = time.monotonic()  # of the stream's own clock
        with closing(camera), suppress(CameraError):
            for frame in camera.frames():
                lag = max(lag, time.monotonic() - zero - frame.at)
                events += watcher.see(frame)
    lead = STILL - (zero - began)
    return [replace(event, at=event.at - lead) for event in events + watcher.finish()], lag


@click.command()
@data_option
@click.option("--cost", default=10.0, show_default=True, help="Times as long for each packet.")
def main(data: Path, cost: float) -> None:
    make_decoding_dear(cost)
    reader, outcomes = Reader(), Counter[str]()
    for label in read_labels(data / "clips"):
        assert isinstance(label, ClipLabel)
        events, lag = watch(label, reader)
        score = score_clip(label, events)
        found = ["silent" if throw.is_silent else throw.outcome for throw in score.throws]
        outcomes.update(found + ["false call"] * len(score.false_calls))
        print(f"{label.path.name}: at most {lag:.2f} s behind; {', '.join(found)}")
    print(dict(outcomes))


if __name__ == "__main__":
    main()
