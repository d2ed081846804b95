import base64
import contextlib
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import pytest

from tests.videos import number_of, numbered, write_video
from vision.cameras import CameraError, open_camera
from vision.cameras.stream import without_secrets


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
        if self.path.endswith(".avi"):
            body = self.server.film
        else:
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            body = b"".join(map(part, numbered(40)))
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(body)

    def log_message(self, *args):
        pass


def part(image):
    jpeg = cv2.imencode(".jpg", image)[1].tobytes()
    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
    return head.encode() + jpeg + b"\r\n"


@pytest.fixture
def address(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), NetworkCamera) as server:
        server.film = write_video(tmp_path / "film.avi", numbered(20), fps=10).read_bytes()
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
    ],
)
def test_names_hold_no_secrets(url, shown):
    assert without_secrets(url) == shown
