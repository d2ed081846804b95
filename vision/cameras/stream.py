"""Cameras on the network: RTSP, MJPEG over HTTP, and whatever else FFmpeg can open."""

import re

import cv2

from vision.cameras.camera import Camera, CameraError
from vision.cameras.capture import LiveCapture, open_capture
from vision.cameras.file import Recording

TIMEOUT_MS = 5000


def open_stream(url: str) -> Camera:
    name = without_secrets(url)
    capture = open_capture(
        url,
        cv2.CAP_FFMPEG,
        *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, TIMEOUT_MS),
        *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, TIMEOUT_MS),
    )
    if not capture.isOpened():
        raise CameraError(
            f"No video from {name}. Check the address and password, and that the camera is on."
        )
    if capture.get(cv2.CAP_PROP_FRAME_COUNT) > 1:  # it has a length: a file on a server
        return Recording(name, capture)
    return LiveCapture(name, capture, "Check the camera and the network.")


def without_secrets(url: str) -> str:
    """Drop the user, the password and the query, where many cameras take their password."""
    scheme, _, rest = url.partition("://")
    # Not urlsplit: people leave "/", "?", "#" and "@" unescaped in passwords.
    if setting := re.search(r"[/?&;]\w+=", rest):
        rest = rest[: setting.start() + 1]
    if ":" in rest and "@" not in rest and not re.match(r"(\[.*\]|[^:/]*)(:\d+)?([/?]|$)", rest):
        return f"{scheme}://..."  # that cut fell inside a password
    return f"{scheme}://" + re.split(r"[?&;#]", rest.rpartition("@")[2])[0]
