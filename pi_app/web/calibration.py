"""The routes of the calibration guide, and the printable mat."""

import threading
from typing import Any

from flask import Blueprint, Response, abort, request

from pi_app.calibration import Calibrator
from pi_app.calibration import mat as calibration_mat
from pi_app.web import bodies
from pi_app.web.roles import owner, player, viewer
from rules.moves import parse_number
from vision.calibration.fitting import CalibrationError
from vision.calibration.mat import PAPERS
from vision.calibration.sheets import SEATS
from vision.geometry import Point

Report = dict[str, Any]


def blueprint(calibrator: Calibrator) -> Blueprint:
    routes = Blueprint("calibration", __name__)
    printing = threading.Lock()  # pages take 30 MB to draw

    @routes.errorhandler(CalibrationError)
    def refusal(error: CalibrationError) -> tuple[Report, int]:
        return {"error": str(error)}, 400

    @routes.get("/api/calibration")
    @viewer
    def report() -> Report:
        return calibrator.report()

    @routes.post("/api/calibration/markers")
    @owner
    def use_markers() -> Report:
        with calibrator.changing() as surveyor:
            surveyor.use_markers()
        return calibrator.report()

    @routes.post("/api/tray")
    @owner
    def mark_tray() -> Report:
        body = bodies.read()
        outline, sides = bodies.outline(body), None
        if body.get("size") is not None:
            sides = _pair(body["size"], 0, 10**6, '"size" must be [length, width] in millimetres.')
            if outline is None or len(outline) != 4:
                abort(400, 'A "size" needs an outline of four corners.')
        with calibrator.changing() as surveyor:
            surveyor.mark_tray(outline, sides)
        return calibrator.report()

    @routes.post("/api/calibration/stations")
    @owner
    def mark_stations() -> Report:
        stations = _stations(bodies.read().get("stations"))
        with calibrator.changing() as surveyor:
            surveyor.mark_stations(stations)
        return calibrator.report()

    @routes.post("/api/calibration/forget")
    @owner
    def forget() -> Report:
        with calibrator.changing() as surveyor:
            surveyor.forget()
        return calibrator.report()

    @routes.post("/api/calibration/done")
    @owner
    def done() -> Report:
        calibrator.note_set_up()
        return calibrator.report()

    @routes.get("/api/mat.pdf")
    @player
    def mat() -> Response:
        paper = request.args.get("paper", "a4").lower()
        if paper not in PAPERS:
            abort(400, f"The paper is {' or '.join(PAPERS)}.")
        seats = parse_number(request.args.get("seats", str(len(SEATS))), "seats", 0, len(SEATS))
        with printing:
            pdf = calibration_mat.pdf(paper, seats)
        headers = {"Content-Disposition": f'attachment; filename="dicewatch-mat-{paper}.pdf"'}
        return Response(pdf, mimetype="application/pdf", headers=headers)

    return routes


def _stations(given: object) -> dict[int, tuple[Point, Point]]:
    if not isinstance(given, list) or not all(isinstance(each, dict) for each in given):
        abort(400, '"stations" must be a list of {"seat", "anchor", "player"}.')
    stations = {}
    for each in given:
        seat = each.get("seat")
        if type(seat) is not int or seat not in SEATS or seat in stations:
            abort(400, f'Each station needs its own "seat", from 1 to {len(SEATS)}.')
        why = f'Seat {seat} needs an "anchor" and a "player", each [x, y] from 0 to 1.'
        # The report puts a player a little way from the anchor, which may be past the edge.
        anchor, sits = _pair(each.get("anchor"), 0, 1, why), _pair(each.get("player"), -1, 2, why)
        stations[seat] = anchor, sits
    return stations


def _pair(given: object, least: float, most: float, why: str) -> Point:
    if not isinstance(given, list) or len(given) != 2:
        abort(400, why)
    if not all(type(part) in (int, float) and least <= part <= most for part in given):
        abort(400, why)
    return float(given[0]), float(given[1])
