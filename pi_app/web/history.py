"""Routes for past games."""

from contextlib import suppress
from typing import Any

from flask import Blueprint, Response, abort, request

from pi_app.calibration import Calibrator
from pi_app.storage.journal import HISTORY_COLUMNS, JournalError
from pi_app.table import State, Table
from pi_app.table.records import RESULT_COLUMNS
from pi_app.web import bodies, spreadsheet
from pi_app.web.roles import owner, player
from rules.moves import parse_number


def blueprint(table: Table, calibrator: Calibrator) -> Blueprint:
    routes = Blueprint("history", __name__)

    @routes.get("/api/players")
    @player
    def recent_players() -> dict[str, Any]:
        last = [
            name for game in table.games(1) for name in game["players"] if name not in game["left"]
        ]
        return {"players": table.recent_players(), "last": last}

    @routes.get("/api/history")
    @player
    def games() -> dict[str, Any]:
        return {"games": table.games(*bodies.paging())}

    @routes.get("/api/history/<id>")
    @player
    def game(id: str) -> dict[str, Any]:
        number, (count, before) = parse_number(id, "A game's id", 0, 10**9 - 1), bodies.paging()
        found = table.past_game(number, count if "count" in request.args else None, before)
        return found or abort(404, f"There is no game {number} in the history.")

    @routes.get("/api/history.csv")
    @player
    def download() -> Response:
        return spreadsheet.download("history", HISTORY_COLUMNS, table.history())

    @routes.get("/api/results.csv")
    @player
    def results() -> Response:
        return spreadsheet.download("results", RESULT_COLUMNS, table.result_rows())

    @routes.post("/api/history/delete")
    @owner
    def delete() -> State:
        with suppress(OSError):  # first in case of a kill, and again once the disk has room
            calibrator.forget_picture(table.folder)
        state = table.delete_history()
        try:
            calibrator.forget_picture(table.folder)
        except OSError as error:
            why = f"The calibration's picture was not deleted: {error.strerror}."
            raise JournalError(why) from error
        return state

    return routes
