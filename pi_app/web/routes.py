"""The Flask application: every route, and every refusal as JSON."""

import logging
from typing import Any

from flask import Flask, Response, abort, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from pi_app.journal import HISTORY_COLUMNS, JournalError
from pi_app.lookout import Lookout
from pi_app.pins import Pins
from pi_app.table import AlreadyAnswered, State, Table
from pi_app.web import bodies, history
from pi_app.web.feed import MOST_STREAMS, STATE, Feed
from pi_app.web.guard import guard
from rules.catalogue import GAMES
from rules.match import Conflict
from rules.moves import Refused, parse_number
from rules.names import MOST_PLAYERS

log = logging.getLogger(__name__)

MOST_MOVES_LISTED = 200


def create_app(
    table: Table, lookout: Lookout, pins: Pins, feed: Feed, host: str, access: object = None
) -> Flask:
    app = Flask(__package__ or __name__)
    # One over the limit: a body of unstated length is cut off there, and must still be refused.
    app.config["MAX_CONTENT_LENGTH"] = bodies.MOST_BYTES + 1
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.register_error_handler(Exception, _refusal)
    app.before_request(bodies.refuse_if_too_long)
    guard(app, host)

    @app.get("/")
    def page() -> str:
        return render_template(
            "page.html",
            games=GAMES.values(),
            pins=pins,
            most_players=MOST_PLAYERS,
        )

    @app.get("/api/state")
    def state() -> State:
        return table.state

    @app.post("/api/game")
    def start_game() -> State:
        body = bodies.read()
        return table.start(bodies.text(body, "game"), bodies.players(body), bodies.options(body))

    @app.post("/api/move")
    def move() -> State:
        body = bodies.read()
        return table.move(
            bodies.text(body, "move"),
            request=bodies.identifier(body, "id"),
            question=bodies.identifier(body, "question"),
        )

    @app.get("/api/moves")
    def moves() -> dict[str, Any]:
        count = parse_number(request.args.get("count", "20"), "count", 1, MOST_MOVES_LISTED)
        before = request.args.get("before")
        first_left_out = None if before is None else parse_number(before, "before", 1, 10**8)
        return {"moves": table.moves(count, first_left_out)}

    @app.get("/api/events")
    def events() -> Response:
        if not feed.places.acquire(blocking=False):
            abort(503, f"{MOST_STREAMS} pages are listening already. Close one, and try again.")
        wanted = (STATE, "pins") if "pins" in request.args else (STATE,)
        response = Response(feed.stream(wanted), mimetype="text/event-stream")
        response.call_on_close(feed.places.release)
        return response

    @app.get("/api/pins")
    def pin_report() -> dict[str, Any]:
        return pins.report()

    @app.get("/api/history.csv")
    def history_csv() -> Response:
        headers = {"Content-Disposition": 'attachment; filename="dicewatch-history.csv"'}
        return Response(
            history.as_csv(HISTORY_COLUMNS, table.history()), mimetype="text/csv", headers=headers
        )

    @app.get("/api/picture.jpg")
    def live_picture() -> Response:
        jpeg = lookout.picture()
        return Response(jpeg, 200 if jpeg else 204, mimetype="image/jpeg")

    @app.get("/api/pictures/<name>")
    def throw_picture(name: str) -> Response:
        jpeg = table.picture(name) or abort(404, "That picture is no longer kept.")
        return Response(jpeg, mimetype="image/jpeg", headers={"Cache-Control": "max-age=3600"})

    @app.post("/api/tray")
    def mark_tray() -> State:
        return table.mark_tray(bodies.outline(bodies.read()))

    @app.post("/api/demo/throw")
    def throw_in_demo() -> State:
        if lookout.demo is None:
            abort(409, "A real camera is watching. Throw real dice, or start with --source demo.")
        game = table.game
        lookout.demo.throw(min(table.expected or (game and game.dice_wanted) or (2,)))
        return table.state

    return app


def _refusal(error: Exception) -> ResponseReturnValue:
    if isinstance(error, Refused):
        return {"error": str(error)}, 409 if isinstance(error, Conflict | AlreadyAnswered) else 400
    if isinstance(error, HTTPException):
        too_long = f"A request's body is at most {bodies.MOST_BYTES} bytes."
        why = too_long if error.code == 413 else error.description
        allowed = [header for header in error.get_headers() if header[0] == "Allow"]
        return {"error": why}, error.code or 400, allowed
    if isinstance(error, JournalError):
        log.error("%s", error)
        return {"error": str(error)}, 507
    log.error("%s %r failed: %r", request.method, request.path, error)
    return {"error": f"dicewatch failed on this request: {type(error).__name__}."}, 500
