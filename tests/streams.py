"""A phone's camera app, on this machine: a web page at /, and MJPEG at any path to /video."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2

from tests.tables import PICTURE

MJPEG = "multipart/x-mixed-replace; boundary=frame"
PAGE = b"<!doctype html><title>IP Webcam</title>" + b"<p>Watch in the browser.</p>" * 200


def part(image):
    jpeg = cv2.imencode(".jpg", image)[1].tobytes()
    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
    return head.encode() + jpeg + b"\r\n"


class PhoneCamera(ThreadingHTTPServer):
    def __init__(self, look=lambda: PICTURE):
        super().__init__(("127.0.0.1", 0), _App)
        self.look, self.viewers, self.stopped = look, 0, threading.Event()
        self.files = {"/": ("text/html", PAGE)}
        self.address = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.stopped.set()

    def __exit__(self, *error):
        self.stop()
        self.shutdown()
        super().__exit__(*error)


class _App(BaseHTTPRequestHandler):
    def do_GET(self):
        phone = self.server
        live = self.path.endswith("/video") and not phone.stopped.is_set()
        if not live and self.path not in phone.files:
            return self.send_error(404)
        kind, body = phone.files.get(self.path, (MJPEG, b""))
        phone.viewers += live
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(body)
            while live and not phone.stopped.wait(0.05):
                self.wfile.write(part(phone.look()))

    def log_message(self, *args):
        pass
