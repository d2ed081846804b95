import base64
import contextlib
import io
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import cv2
import numpy as np
import pytest

from tests.streams import MJPEG, PAGE, part
from tests.videos import number_of, numbered, write_video
from vision.cameras import CameraError, open_camera
from vision.cameras.stream import open_stream, without_secrets


class NetworkCamera(BaseHTTPRequestHandler):
    """Sends forty frames of MJPEG to those who know the password, then hangs up."""

    def do_GET(self):
        if self.headers["Authorization"] != "Basic " + base64.b64encode(b"ann:hunter2").decode():
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        self.send_response(200)
        if self.path in self.server.files:
            kind, body = self.server.files[self.path]
            self.send_header("Content-Type", kind)
        else:
            self.send_header("Content-Type", MJPEG)
            body = b"".join(map(part, numbered(40)))
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(body)
            if self.path == "/stall":
                self.rfile.read()  # until the other end goes

    def log_message(self, *args):
        pass


def h264(images):
    video = io.BytesIO()
    with av.open(video, "w", format="mpegts") as container:
        stream = container.add_stream("h264", 25)
        stream.codec_context.height, stream.codec_context.width = images[0].shape[:2]
        for frame in [*(av.VideoFrame.from_ndarray(each, "bgr24") for each in images), None]:
            container.mux(stream.encode(frame))
    return video.getvalue()


@pytest.fixture
def files(tmp_path):
    """The type and the content of each path that is not the camera's usual video."""
    film = write_video(tmp_path / "film.avi", numbered(20), fps=10)
    return {"/film.avi": ("video/avi", film.read_bytes())}


@pytest.fixture
def address(files, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), NetworkCamera) as server:
        server.files = files
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_stream_gives_frames_and_then_reports_its_end(address, capfd):
    seen = []
    with closing(open_camera(f"http://ann:hunter2@{address}/video")) as camera:
        assert camera.name == f"http://{address}/video"
        with pytest.raises(CameraError, match="stopped sending pictures") as caught:
            seen.extend(map(number_of, camera.frames()))
    assert seen == sorted(set(seen))
    assert seen[-1] == 39
    assert "hunter2" not in str(caught.value)
    assert capfd.readouterr() == ("", "")


def test_a_file_on_a_server_is_a_file(address):
    with closing(open_camera(f"http://ann:hunter2@{address}/film.avi", paced=False)) as video:
        assert [frame.at for frame in video.frames()] == pytest.approx([i / 10 for i in range(20)])


def test_a_wrong_password_is_not_repeated(address, capfd):
    with pytest.raises(CameraError, match="Check the address and password") as caught:
        open_camera(f"http://ann:hunter3@{address}/video")
    assert "hunter3" not in str(caught.value)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("codec", ["mjpeg", "h264"])
def test_a_stream_that_changes_size_gives_each_picture_whole(address, files, codec):
    shots = [((320, 160), 40), ((160, 80), 120), ((320, 480), 200)]
    runs = [[np.full((*size, 3), grey, np.uint8)] * 30 for size, grey in shots]
    if codec == "mjpeg":
        files["/turning"] = MJPEG, b"".join(part(image) for run in runs for image in run)
    else:
        files["/turning"] = "video/mp2t", b"".join(map(h264, runs))
    seen = set()
    stream = open_stream(f"http://ann:hunter2@{address}/turning")
    with closing(stream), pytest.raises(CameraError, match="stopped sending"):
        for frame in stream.frames():
            assert np.ptp(frame.image) < 10
            seen.add((frame.image.shape[:2], round(frame.image.mean() / 40) * 40))
    assert seen == set(shots)


@pytest.mark.parametrize(
    ("path", "kind", "body", "says"),
    [
        ("/", "text/html", PAGE, "a web page"),
        ("/video.mjpg", "text/html", PAGE, "a web page"),
        ("/notes.txt", "text/plain", b"two fives and a six\n" * 500, "a web page"),
        ("/shot.jpg", "image/jpeg", cv2.imencode(".jpg", numbered(1)[0])[1].tobytes(), "one still"),
    ],
    ids=range(4),
)
def test_an_address_that_is_not_video_says_what_it_is(address, files, path, kind, body, says):
    files[path] = kind, body
    with pytest.raises(CameraError, match=f"sends {says}.*not video.*/video"):
        open_camera(f"HTTP://ann:hunter2@{address}{path}")


@pytest.mark.parametrize("source", ["ann:hunter2@cam/live", "cam:554/hunter2", "10.0.0.9/hunter2"])
def test_an_address_that_lacks_its_scheme_is_not_repeated_with_its_password(source):
    with pytest.raises(CameraError, match="no such file or camera") as caught:
        open_camera(source)
    assert "hunter2" not in str(caught.value)


# The stalled read ends while Python is exiting, which is when OpenCV's decoder aborted.
LEAVES_IN_A_STALL = """
import sys, time
from vision.cameras import newest, open_camera, stream

class SlowToGo:
    def __del__(self, sleep=time.sleep):
        sleep(2.5)

stream.TIMEOUT_SECONDS, newest.CLOSE_SECONDS, last = 2, 0.01, SlowToGo()
camera = open_camera(sys.argv[1])
next(camera.frames())
time.sleep(0.2)
camera.close()
"""


@pytest.mark.slow
def test_leaving_during_a_stall_ends_the_process_cleanly(address, files):
    files["/stall"] = MJPEG, b"".join(map(part, numbered(40)))
    command = [sys.executable, "-c", LEAVES_IN_A_STALL, f"http://ann:hunter2@{address}/stall"]
    ran = subprocess.run(command, capture_output=True, timeout=120)
    assert (ran.returncode, ran.stderr) == (0, b"")


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("rtsp://cam:554/live", "rtsp://cam:554/live"),
        ("rtsp://ann:secret@cam/live", "rtsp://cam/live"),
        ("rtsp://ann:se@c/r?e#t@cam/live", "rtsp://cam/live"),
        ("rtsp://ann:sec&r=et@cam/live", "rtsp://..."),
        ("http://[::1]:81/video", "http://[::1]:81/video"),
        ("http://cam/video?user=ann&pwd=secret", "http://cam/video"),
        ("http://cam:81/video?pwd=sec@ret", "http://cam:81/video"),
        ("http://ann:secret@cam/video?pwd=sec@ret", "http://cam/video"),
        ("rtsp://cam/user=ann_password=secret_channel=1", "rtsp://cam/"),
        ("rtsp://cam:554/admin/secret/live", "rtsp://cam:554/..."),
        ("rtsps://cam:7441/5nPr7RCmueGTKMP7?enableSrtp", "rtsps://cam:7441/..."),
        ("http://cam/video/secret.mjpg", "http://cam/..."),
        ("rtsp://cam:554/sec@ret/live", "rtsp://..."),
        ("rtsp://ann:secret@cam/sec@ret", "rtsp://..."),
    ],
)
def test_names_hold_no_secrets(url, shown):
    assert without_secrets(url) == shown
