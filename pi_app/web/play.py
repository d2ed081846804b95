"""Routes for playing: the state, new games, moves and events."""

import threading
from collections import deque
from typing import Any

from flask import Blueprint, Response, abort, request

from pi_app.access import Access
from pi_app.pins import Pins
from pi_app.table import State, Table
from pi_app.web import bodies
from pi_app.web.door import welcome_lasts
from pi_app.web.feed import MOST_STREAMS, STATE, Feed
from pi_app.web.roles import player, viewer

STARTS_REMEMBERED = 100


def blueprint(table: Table, pins: Pins, feed: Feed, access: Access) -> Blueprint:
    routes = Blueprint("play", __name__)
    starts: deque[str | None] = deque(maxlen=STARTS_REMEMBERED)
    starting = threading.Lock()

    @routes.get("/api/state")
    @viewer
    def state() -> State:
        return table.state

    @routes.post("/api/game")
    @player
    def start_game() -> State:
        body = bodies.read()
        start = bodies.identifier(body, "id")
        with starting:
            if start is None or start not in starts:
                table.start(bodies.text(body, "game"), bodies.players(body), bodies.options(body))
                starts.append(start)
            return table.state

    @routes.post("/api/move")
    @player
    def move() -> State:
        body = bodies.read()
        return table.move(
            bodies.text(body, "move"),
            request=bodies.identifier(body, "id"),
            question=bodies.identifier(body, "question"),
        )

    @routes.post("/api/silent")
    @player
    def silence() -> State:
        silent = bodies.read().get("silent")
        if not isinstance(silent, bool):
            abort(400, '"silent" must be true or false.')
        return table.set_silent(silent)

    @routes.get("/api/moves")
    @viewer
    def moves() -> dict[str, Any]:
        return {"moves": table.moves(*bodies.paging())}

    @routes.get("/api/events")
    @viewer
    def events() -> Response:
        asked = {STATE, *request.args}
        stream = feed.stream(lambda name: name in asked or "all" in asked, welcome_lasts(access))
        if not feed.places.acquire(blocking=False):
            abort(503, f"The table is full: {MOST_STREAMS} pages are open. Close one to make room.")
        response = Response(stream, mimetype="text/event-stream")
        response.call_on_close(feed.places.release)
        return response

    @routes.get("/api/pins")
    @viewer
    def pin_report() -> dict[str, Any]:
        return pins.report()

    return routes
