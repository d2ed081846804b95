"""For tests of the table and all round it: tray events made to order, and a client."""

import json
import threading
import time
import urllib.error
import urllib.request
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np

from pi_app.app import open_table, running
from pi_app.pins import Pins
from pi_app.settings import Settings
from vision.events import Event, Frame
from vision.reader import Reader
from vision.reading import Die, Reading

PICTURE = np.full((240, 320, 3), (60, 110, 40), np.uint8)


def thrown(*values, doubt=None, at=None, kind="throw", missing=0):
    """A throw, spread across the tray unless `at` places the dice. `doubt` is of the last die."""
    at = at or [(place + 0.5) / len(values) for place in range(len(values))]
    dice = [
        Die("d6", value, (int(x * 320) - 15, 100, int(x * 320) + 15, 130), 0.99)
        for value, x in zip(values, at, strict=True)
    ]
    if doubt and not missing:
        dice[-1] = replace(dice[-1], doubt=doubt, likely=(values[-1] or 2, 1))
    reading = Reading(tuple(dice), (doubt,) if doubt else ())
    return Event(kind, 0.0, reading, missing=missing, picture=PICTURE)


def rolled(*dice, doubt=None):
    """A throw of any dice, each given as its kind and value."""
    event = thrown(*(value for _, value in dice), doubt=doubt)
    shaped = [replace(d, kind=kind) for d, (kind, _) in zip(event.reading.dice, dice, strict=True)]
    return replace(event, reading=replace(event.reading, dice=tuple(shaped)))


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return outcome


class EmptyTray:
    """A camera that shows one picture, and then waits to be closed."""

    name = "an empty tray"

    def __init__(self, picture=PICTURE):
        self._picture, self._closed = picture, threading.Event()

    def frames(self):
        yield Frame(self._picture, 0.0)
        self._closed.wait()

    def close(self):
        self._closed.set()


@contextmanager
def served(folder, camera=None, pins=None, port=0, https_port=None, **settings):
    """The whole app on a free port. It watches once `app.camera_loop.start()` is called."""
    with (
        closing(open_table(folder)) as table,
        running(
            folder,
            table,
            camera or EmptyTray(),
            Reader(),
            pins or Pins(),
            port=port,
            https_port=https_port,
            settings=Settings(**settings),
        ) as app,
    ):
        yield app


# The server trusts only requests from its own machine that no proxy has passed on.
ELSEWHERE = {"X-Forwarded-For": "192.0.2.7"}


class Client:
    def __init__(self, url, **headers):
        self.url, self.headers = url, headers
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def open(self, path, body=None, **headers):
        content = json.dumps(body).encode() if isinstance(body, dict) else body
        try:
            request = urllib.request.Request(self.url + path, content, self.headers | headers)
            return self._opener.open(request, timeout=20)
        except urllib.error.HTTPError as refusal:
            return refusal

    def ask(self, path, body=None, **headers):
        with self.open(path, body, **headers) as response:
            return response.status, json.load(response)

    def get(self, path="/api/state"):
        return self._accepted(path, None)

    def start(self, game="hazard", players=("Ann", "Bob"), **options):
        return self._accepted("/api/game", {"game": game, "players": players, "options": options})

    def move(self, move, **more):
        return self._accepted("/api/move", {"move": move, **more})

    def _accepted(self, path, body):
        status, answer = self.ask(path, body)
        assert status == 200, answer
        return answer
