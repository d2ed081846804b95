"""Streams with no end: RTSP from a real server, a decoder that is too slow, and junk."""

import contextlib
import random
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import numpy as np
import pytest

from tests.rtsp import ENCODERS, FPS, rtsp_camera
from tests.streams import MJPEG
from vision.cameras import CameraError, decoder, open_camera, stream

pytestmark = pytest.mark.slow
TABLE = np.random.default_rng(0).integers(60, 200, (6, 16, 1), np.uint8).repeat(3, 2)


def numbered(number):
    """A pattern that only a key frame carries, under a row of blocks that spell the number."""
    blocks = TABLE.copy()
    blocks[0] = [[255 * (number >> bit & 1)] for bit in range(16)]
    return blocks.repeat(16, 0).repeat(16, 1)


def number_of(frame):
    blocks = frame.image[8::16, 8::16].astype(int)
    assert np.abs(blocks[1:] - TABLE[1:]).max() < 25, "the picture is not whole"
    return sum(1 << bit for bit in range(16) if blocks[0, bit, 0] > 128)


@pytest.mark.parametrize("encoder", ENCODERS)
def test_rtsp_that_is_joined_between_key_frames_gives_only_whole_pictures(tmp_path, encoder):
    with rtsp_camera(tmp_path, encoder, numbered) as url, closing(open_camera(url)) as camera:
        numbers = [number_of(frame) for frame in islice(camera.frames(), 10)]
    assert numbers == sorted(set(numbers)) and numbers[0] >= FPS


@pytest.mark.parametrize("encoder", ENCODERS)
def test_a_decoder_that_cannot_keep_up_skips_to_each_key_frame(tmp_path, encoder):
    numbers = []
    with rtsp_camera(tmp_path, encoder, numbered) as url, closing(stream.open_stream(url)) as live:
        for frame in islice(live.frames(), 10):
            numbers.append(number_of(frame))
            time.sleep(6 / FPS)
    assert numbers[-1] - numbers[0] >= FPS  # one that queued would be nine frames on
    assert max(number % FPS for number in numbers) < 8


class Junk(BaseHTTPRequestHandler):
    def do_GET(self):
        noise = random.Random(0)
        self.send_response(200)
        self.send_header("Content-Type", MJPEG if self.path == "/parts" else "video/unknown")
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            while True:
                if self.path == "/parts":
                    self.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\n")
                    self.wfile.write(b"Content-Length: 998\r\n\r\n")
                self.wfile.write(noise.randbytes(998) + b"\r\n")
                time.sleep(0.005)

    def log_message(self, *args):
        pass


@pytest.mark.parametrize("path", ["/", "/parts", "/video.mjpg", "/video.h264"])
def test_endless_junk_is_refused(path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(stream, "TIMEOUT_SECONDS", 0.5)
    monkeypatch.setattr(decoder, "NO_PICTURE_SECONDS", 0.5)
    with ThreadingHTTPServer(("127.0.0.1", 0), Junk) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with pytest.raises(CameraError, match="not video"):
            open_camera(f"http://127.0.0.1:{server.server_port}{path}")
        server.shutdown()
