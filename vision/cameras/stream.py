"""Cameras on the network: RTSP, MJPEG over HTTP, and whatever else FFmpeg can open."""

import re
import time
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from vision.cameras.camera import Camera, CameraError
from vision.cameras.file import Recording
from vision.events import Frame

if TYPE_CHECKING:
    from vision.cameras.decoder import Decoder

TIMEOUT_SECONDS = 5.0
RTSP = {"rtsp_flags": "prefer_tcp"}  # over Wi-Fi, UDP loses parts of pictures
TLS = {"tls_verify": "0"}  # cameras sign their own certificates; the default differs by version
OPTIONS = {"rtsp": RTSP, "rtsps": RTSP | TLS, "https": TLS}
WEB_PAGE = "a web page or the like"
HOST = r"(\[.*\]|[^:/]*)(:\d+)?"
# Many cameras take a password or a key in the path, so it is shown only if made of these words.
PLAIN_PATH = re.compile(
    r"(/(video|videofeed|stream|live|cam|camera|main|sub|channel|ch|h264|mjpe?g)\d?)*"
    r"(\.(mjpe?g|cgi|sdp|m3u8|mp4|ts))?/?",
    re.IGNORECASE,
)


class Stream:
    """A video with no end, timed by when each frame arrives."""

    def __init__(self, name: str, decoder: "Decoder") -> None:
        self.name = name
        self._decoder = decoder
        self.began = time.monotonic()
        self._pictures = decoder.live_pictures()
        # Two pictures prove that this is a video. FFmpeg goes by a name's ending, too.
        if (count := len(list(islice(self._pictures, 2)))) < 2:
            self.close()
            raise _not_video(name, "one still picture" if count else WEB_PAGE)

    def frames(self) -> Iterator[Frame]:
        for image, arrived in self._pictures:
            yield Frame(image, arrived - self.began)
        raise CameraError(
            f"{self.name} stopped sending pictures. Check the camera and the network."
        )

    def close(self) -> None:
        self._decoder.close()


def open_stream(url: str) -> Camera:
    # Here, so that a Pi with a camera of its own does not hold FFmpeg in memory.
    from vision.cameras.decoder import Decoder, NotVideo, Unreachable

    name = without_secrets(url)
    scheme, _, rest = url.partition("://")
    # Without fpsprobesize, FFmpeg watches for seconds to learn a rate that we do not use.
    options = OPTIONS.get(scheme.lower(), {}) | {"fpsprobesize": "0"}
    try:
        decoder = Decoder(f"{scheme.lower()}://{rest}", TIMEOUT_SECONDS, **options)
    except NotVideo:
        raise _not_video(name, WEB_PAGE) from None
    except Unreachable as why:
        raise CameraError(
            f"No video from {name} ({why}). "
            "Check the address and password, and that the camera is on."
        ) from None
    # With a length, it is a file on a server.
    return Recording(name, decoder) if decoder.length > 1 else Stream(name, decoder)


def without_secrets(url: str) -> str:
    """Drop the user, the password, the query, and any path that might hold a password."""
    scheme, _, rest = url.partition("://")
    # Not urlsplit: people leave "/", "?", "#" and "@" unescaped in passwords.
    if setting := re.search(r"[/?&;]\w+=", rest):
        rest = rest[: setting.start() + 1]
    if ":" in rest and "@" not in rest and not re.match(HOST + "([/?]|$)", rest):
        return f"{scheme}://..."  # that cut fell inside a password
    login, _, rest = rest.rpartition("@")
    if "/" in login and ("/" not in rest or re.match(HOST + "/", login)):
        return f"{scheme}://..."  # that "@" may be in the path, and what follows it no host
    host, slash, path = re.split(r"[?&;#]", rest)[0].partition("/")
    return f"{scheme}://{host}{slash}{path if PLAIN_PATH.fullmatch(slash + path) else '...'}"


def _not_video(name: str, what: str) -> CameraError:
    return CameraError(
        f"The address {name} sends {what}, not video. "
        "Give the address of the video itself: a phone app's often ends in /video."
    )
