"""Routes for playing: the state, new games, moves and events."""

from typing import Annotated, Any

from flask import Blueprint, Response, request
from msgspec import Struct

from pi_app.access import Access
from pi_app.pins import Pins
from pi_app.table import AlreadyAnswered, AlreadyCounted, Stale, State, Table
from pi_app.web import bodies
from pi_app.web.auth import welcome_lasts
from pi_app.web.bodies import Identifier, Switch, Text, as_text
from pi_app.web.feed import STATE, Feed
from pi_app.web.roles import player, viewer
from pi_app.web.streams import event_response
from rules.history import Conflict

REASONS: dict[type, str] = {
    Stale: "stale",
    AlreadyAnswered: "answered",
    Conflict: "conflict",
    AlreadyCounted: "counted",
}


class NewGameBody(Struct):
    game: Text
    players: Annotated[tuple[str, ...], "a list of names"] = ()
    options: Annotated[
        dict[str, str | int] | None, "an object whose values are strings or whole numbers"
    ] = None
    id: Identifier = None
    after: Identifier = None


class MoveBody(Struct):
    move: Text
    id: Identifier = None
    question: Identifier = None
    after: Identifier = None


class SilenceBody(Struct):
    silent: Switch


class CupBody(Struct):
    cup: Switch


def blueprint(table: Table, pins: Pins, feed: Feed, access: Access) -> Blueprint:
    routes = Blueprint("play", __name__)

    @routes.errorhandler(AlreadyAnswered)
    @routes.errorhandler(AlreadyCounted)
    @routes.errorhandler(Conflict)
    def clash(why: Exception) -> tuple[dict[str, object], int]:
        reason = REASONS[type(why)]
        return {"error": str(why), "reason": reason, "revision": table.revision}, 409

    @routes.get("/api/state")
    @viewer
    def state() -> State:
        return table.state

    @routes.post("/api/game")
    @player
    def start_game() -> State:
        body = bodies.read(NewGameBody)
        options = {key: str(value) for key, value in (body.options or {}).items()}
        return table.start(
            body.game, body.players, options, request=as_text(body.id), after=as_text(body.after)
        )

    @routes.post("/api/move")
    @player
    def move() -> State:
        body = bodies.read(MoveBody)
        return table.move(
            body.move,
            request=as_text(body.id),
            question=as_text(body.question),
            after=as_text(body.after),
        )

    @routes.post("/api/silent")
    @player
    def silence() -> State:
        return table.set_silent(bodies.read(SilenceBody).silent)

    @routes.post("/api/cup")
    @player
    def cup() -> State:
        return table.set_cup(bodies.read(CupBody).cup)

    @routes.get("/api/moves")
    @viewer
    def moves() -> dict[str, Any]:
        return {"moves": table.moves(*bodies.paging())}

    @routes.get("/api/events")
    @viewer
    def events() -> Response:
        asked = {STATE, *request.args}
        stream = feed.stream(
            lambda name: name in asked or "all" in asked, welcome_lasts(access), "pairs" in asked
        )
        return event_response(feed, stream)

    @routes.get("/api/pins")
    @viewer
    def pin_report() -> dict[str, Any]:
        return pins.report()

    return routes
