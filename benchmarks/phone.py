"""Each labelled clip through Chromium's fake camera and HTTPS, beside the same clip from its file.

python -m benchmarks.phone [--data FOLDER] [--megabits 10] [--round-trip 50]
"""

import json
import shutil
import statistics
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import ProxyHandler, build_opener

import click
import cv2
from playwright.sync_api import sync_playwright

from benchmarks.options import data_option
from pi_app.app import App, open_table, running
from pi_app.pins import Pins
from vision.cameras import Camera, PhoneCamera, VideoFile, open_camera
from vision.evaluation import ClipLabel, ClipScore, read_labels, score_clip
from vision.events import Event
from vision.reader import Reader

FPS = 30  # at which Chromium plays any file of JPEGs
LEAD = 3.0  # seconds of the first frame, while the page opens
TAIL = 1.5  # seconds of the last frame that are watched. More follow, since the file loops
# When the file began, by this machine's clock.
NOTE_START = """addEventListener("DOMContentLoaded", () =>
  document.querySelector("video").requestVideoFrameCallback((now, { captureTime, mediaTime }) =>
    (window.began = (performance.timeOrigin + (captureTime ?? now)) / 1000 - mediaTime)))"""


def as_fake_camera(clip: Path, file: Path) -> float:
    """Writes it at a steady rate, and gives the seconds until its last frame."""
    written, jpeg = 0, b""
    with closing(VideoFile(clip)) as video, file.open("wb") as out:
        for frame in video.frames():
            height, width = frame.image.shape[:2]
            scale = min(1.0, 1280 / max(height, width))  # as a phone gives the size that is asked
            size = int(width * scale) // 2 * 2, int(height * scale) // 2 * 2
            small = cv2.resize(frame.image, size, interpolation=cv2.INTER_AREA)
            earlier, jpeg = jpeg, cv2.imencode(".jpg", small)[1].tobytes()
            due = round((LEAD + frame.at) * FPS)
            out.write((earlier or jpeg) * (due - written))
            written = max(written, due)
        out.write(jpeg * 10 * FPS)
    return written / FPS


@contextmanager
def invited_phone(app: App, camera_file: Path) -> Iterator[Any]:
    """A browser that is not the owner's, with the link that the owner's QR code holds."""
    with build_opener(ProxyHandler({})).open(f"{app.url}/api/camera/invitation", b"{}") as answer:
        link = json.load(answer)["link"]
    flags = [
        *("--disable-gpu", "--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"),
        f"--use-file-for-fake-video-capture={camera_file}",
    ]
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program, args=flags)) as browser,
    ):
        page = browser.new_page(
            viewport={"width": 360, "height": 640},
            ignore_https_errors=True,
            extra_http_headers={"X-Forwarded-For": "192.0.2.7"},
        )
        page.add_init_script(NOTE_START)
        yield page, link


@contextmanager
def watched(camera: Camera, reader: Reader) -> Iterator[tuple[App, list[Event]]]:
    """A table, and what it is told of the tray, timed by this machine's clock."""
    events: list[Event] = []
    with (
        TemporaryDirectory() as folder,
        closing(open_table(Path(folder))) as table,
        running(Path(folder), table, camera, reader, Pins(), https_port=0) as app,
    ):
        table.see = lambda event: events.append(replace(event, at=time.time()))  # type: ignore[method-assign]
        app.camera_loop.start()
        yield app, events


def from_the_file(label: ClipLabel, reader: Reader) -> ClipScore:
    with watched(open_camera(str(label.path)), reader) as (app, events):
        began = time.time()
        app.camera_loop.wait(120)
    return score_clip(label, (replace(event, at=event.at - began) for event in events))


def from_a_phone(
    label: ClipLabel, reader: Reader, megabits: float = 1000, round_trip: float = 0
) -> ClipScore:
    with TemporaryDirectory() as folder, watched(PhoneCamera(), reader) as (app, events):
        seconds = as_fake_camera(label.path, file := Path(folder, "camera.mjpeg"))
        with invited_phone(app, file) as (page, link):
            rate = megabits * 1e6 / 8
            line = page.context.new_cdp_session(page)
            line.send("Network.enable")
            line.send(
                "Network.emulateNetworkConditions",
                {"offline": False, "latency": round_trip}
                | {"uploadThroughput": rate, "downloadThroughput": rate},
            )
            page.goto(link)
            page.wait_for_selector("#status.good, #status:not(:has-text('Allow this'))")
            began = page.evaluate("window.began") + LEAD
            time.sleep(max(0, began - LEAD + seconds + TAIL - time.time()))
            heard = [replace(event, at=event.at - began) for event in events]
    return score_clip(label, heard)


@click.command()
@data_option
@click.option("--megabits", default=10.0, show_default=True)
@click.option("--round-trip", default=50.0, show_default=True, help="In milliseconds.")
def main(data: Path, megabits: float, round_trip: float) -> None:
    reader, later = Reader(), []
    for label in read_labels(data / "clips"):
        assert isinstance(label, ClipLabel)
        file = from_the_file(label, reader)
        phone = from_a_phone(label, reader, megabits, round_trip)
        for one, other in zip(file.throws, phone.throws, strict=True):
            delays = " and ".join(f"{each.delay or 0:.2f} s" for each in (one, other))
            print(f"{label.path.name}: file {one.outcome}, phone {other.outcome}, {delays}")
            if one.delay is not None and other.delay is not None:
                later.append(other.delay - one.delay)
        if phone.false_calls:
            print(f"{label.path.name}: {len(phone.false_calls)} false calls from the phone")
    print(f"Rest to call is later by a median of {statistics.median(later):.2f} s.")


if __name__ == "__main__":
    main()
