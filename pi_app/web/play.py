"""Routes for playing: the state, new games, moves and events."""

from typing import Any

from flask import Blueprint, Response, request

from pi_app.access import Access
from pi_app.pins import Pins
from pi_app.table import AlreadyAnswered, Stale, State, Table
from pi_app.web import bodies
from pi_app.web.auth import welcome_lasts
from pi_app.web.feed import STATE, Feed
from pi_app.web.roles import player, viewer
from pi_app.web.streams import event_response
from rules.match import Conflict

REASONS: dict[type, str] = {Stale: "stale", AlreadyAnswered: "answered", Conflict: "conflict"}


def blueprint(table: Table, pins: Pins, feed: Feed, access: Access) -> Blueprint:
    routes = Blueprint("play", __name__)

    @routes.errorhandler(AlreadyAnswered)
    @routes.errorhandler(Conflict)
    def clash(why: Exception) -> tuple[State, int]:
        reason = REASONS[type(why)]
        return {"error": str(why), "reason": reason, "revision": table.revision}, 409

    @routes.get("/api/state")
    @viewer
    def state() -> State:
        return table.state

    @routes.post("/api/game")
    @player
    def start_game() -> State:
        body = bodies.read()
        return table.start(
            bodies.text(body, "game"),
            bodies.players(body),
            bodies.options(body),
            request=bodies.identifier(body, "id"),
            after=bodies.identifier(body, "after"),
        )

    @routes.post("/api/move")
    @player
    def move() -> State:
        body = bodies.read()
        return table.move(
            bodies.text(body, "move"),
            request=bodies.identifier(body, "id"),
            question=bodies.identifier(body, "question"),
            after=bodies.identifier(body, "after"),
        )

    @routes.post("/api/silent")
    @player
    def silence() -> State:
        return table.set_silent(bodies.switch("silent"))

    @routes.post("/api/cup")
    @player
    def cup() -> State:
        return table.set_cup(bodies.switch("cup"))

    @routes.get("/api/moves")
    @viewer
    def moves() -> dict[str, Any]:
        return {"moves": table.moves(*bodies.paging())}

    @routes.get("/api/events")
    @viewer
    def events() -> Response:
        asked = {STATE, *request.args}
        stream = feed.stream(lambda name: name in asked or "all" in asked, welcome_lasts(access))
        return event_response(feed, stream)

    @routes.get("/api/pins")
    @viewer
    def pin_report() -> dict[str, Any]:
        return pins.report()

    return routes
