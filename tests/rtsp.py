"""A network camera on loopback: MediaMTX, fed by an encoder with a key frame every second."""

import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager
from itertools import count

import av
import pytest

from tests.tables import eventually

FPS = 25
SETTINGS = """
logLevel: error
rtspAddress: 127.0.0.1:{port}
rtspTransports: [tcp]
rtmp: no
hls: no
webrtc: no
srt: no
paths:
  live:
"""
ENCODERS = {
    "libx264": {"x264-params": f"keyint={FPS}:scenecut=0"},
    "libx265": {"x265-params": f"keyint={FPS}:scenecut=0:log-level=none"},
}


@contextmanager
def rtsp_camera(folder, encoder, picture):
    """Gives its URL, some frames after a key frame. `picture` gives each frame by its number."""
    if not shutil.which("mediamtx"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no mediamtx on PATH")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    url, stop, joinable = f"rtsp://127.0.0.1:{port}/live", threading.Event(), threading.Event()
    (folder / "mediamtx.yml").write_text(SETTINGS.format(port=port))

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    def send():
        with av.open(url, "w", format="rtsp", container_options={"rtsp_transport": "tcp"}) as line:
            options = ENCODERS[encoder] | {"preset": "ultrafast", "tune": "zerolatency"}
            stream = line.add_stream(encoder, FPS, options)
            stream.codec_context.height, stream.codec_context.width = picture(0).shape[:2]
            began = time.monotonic()
            for number in count():
                if stop.wait(began + number / FPS - time.monotonic()):
                    return
                frame = av.VideoFrame.from_ndarray(picture(number), "bgr24")
                frame.pts = number
                line.mux(stream.encode(frame))
                if number == 5:
                    joinable.set()

    with ExitStack() as parts:
        server = parts.enter_context(subprocess.Popen(["mediamtx"], cwd=folder))
        parts.callback(server.terminate)
        eventually(listening)
        sender = threading.Thread(target=send)
        sender.start()
        parts.callback(sender.join)
        parts.callback(stop.set)
        assert joinable.wait(20)
        yield url
