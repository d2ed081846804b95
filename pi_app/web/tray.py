"""Routes for the tray: its pictures, and the demo's throws."""

import threading
import time
from collections.abc import Sequence
from typing import Annotated

from flask import Blueprint, Response, abort, request
from msgspec import Struct

from pi_app.camera.loop import CameraLoop
from pi_app.table import State, Table
from pi_app.web import bodies
from pi_app.web.roles import player, viewer
from rules.game import Game
from vision.demo.rolls import MOST_DICE

PICTURE_GAP = 0.1  # seconds


class DemoThrow(Struct):
    mishap: Annotated[str | None, "the name of a mishap"] = None
    keep: Annotated[tuple[int, ...], "a list of the values to keep"] = ()


class SharedPicture:
    """The live picture, drawn at a steady rate however many phones ask, to spare the camera."""

    def __init__(self, camera_loop: CameraLoop) -> None:
        self._camera_loop, self._lock = camera_loop, threading.Lock()
        self._jpeg: bytes | None = None
        self._good_until = 0.0

    def jpeg(self) -> bytes | None:
        with self._lock:
            if self._jpeg is None or time.monotonic() >= self._good_until:
                self._jpeg = self._camera_loop.picture()
                self._good_until = time.monotonic() + PICTURE_GAP
            return self._jpeg


def blueprint(table: Table, camera_loop: CameraLoop) -> Blueprint:
    routes = Blueprint("tray", __name__)
    picture = SharedPicture(camera_loop)

    @routes.get("/api/picture.jpg")
    @viewer
    def live_picture() -> Response:
        jpeg = picture.jpeg()
        if not jpeg:
            return Response(status=204)
        response = Response(jpeg, mimetype="image/jpeg")
        response.add_etag()
        response.make_conditional(request)
        return response

    @routes.get("/api/pictures/<name>")
    @viewer
    def throw_picture(name: str) -> Response:
        jpeg = table.picture(name) or abort(404, "That picture is no longer kept.")
        kept_briefly = {"Cache-Control": "private, max-age=300"}
        return Response(jpeg, mimetype="image/jpeg", headers=kept_briefly)

    @routes.post("/api/demo/throw")
    @player
    def throw_in_demo() -> State:
        if camera_loop.demo is None:
            abort(409, "A real camera is watching. Throw real dice, or start with --source demo.")
        asked = bodies.read(DemoThrow) if request.content_length else DemoThrow()
        try:
            camera_loop.demo.throw(
                _dice_wanted(table.playing, len(asked.keep)), asked.mishap, asked.keep
            )
        except ValueError as why:
            abort(400, str(why))
        return table.state

    return routes


def _dice_wanted(game: Game, kept: int) -> Sequence[str]:
    """A roll of more dice than the demo's tray holds is thrown in handfuls."""
    if game.over:  # so this throw begins a free roll
        return ["d6"] * 2
    return game.kinds_wanted[:MOST_DICE] or ["d6"] * (game.usual_dice - kept)
