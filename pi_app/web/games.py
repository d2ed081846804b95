"""The routes that the panels need: the legend of DICE's lights, and fairness tests."""

from dataclasses import asdict

from flask import Blueprint, Response, abort, request

from pi_app.cues.legend import LEGEND, PLACE
from pi_app.table import Table
from pi_app.table.records import TEST_COLUMNS
from pi_app.web import spreadsheet
from pi_app.web.roles import viewer


def blueprint(table: Table) -> Blueprint:
    routes = Blueprint("games", __name__)

    @routes.get("/api/legend")
    @viewer
    def legend() -> dict[str, object]:
        return {"signals": [asdict(signal) for signal in LEGEND], "place": asdict(PLACE)}

    @routes.get("/api/fairness")
    @viewer
    def tested_dice() -> dict[str, object]:
        return {"dice": table.tested_dice()}

    @routes.get("/api/fairness.csv")
    @viewer
    def test_throws() -> Response:
        die = request.args.get("die", table.game.options.get("die"))
        if die is None:
            abort(400, "No die is being tested. Name one, as in: ?die=Old+Red")
        return spreadsheet.download(f"fairness {die}", TEST_COLUMNS, table.test_throws(die))

    return routes
