"""The routes of the calibration guide, and the printable mat."""

import threading
from typing import Annotated, Any

import cv2
import numpy as np
from flask import Blueprint, Response, abort, request
from msgspec import Meta, Struct

from pi_app.calibration import Calibrator
from pi_app.calibration import mat as calibration_mat
from pi_app.web import bodies
from pi_app.web.roles import owner, player, viewer
from rules.moves import parse_number
from vision.calibration.fitting import CalibrationError
from vision.calibration.mat import PAPERS
from vision.calibration.sheets import SEATS

SMALLEST_TRAY = 0.01  # of the picture's area

Report = dict[str, Any]
Share = Annotated[float, Meta(ge=0, le=1)]  # of the picture's width or height
NearShare = Annotated[float, Meta(ge=-1, le=2)]  # a player may sit past the picture's edge
Millimetres = Annotated[float, Meta(ge=0, le=10**6)]


class TrayBody(Struct):
    outline: Annotated[
        Annotated[tuple[tuple[Share, Share], ...], Meta(min_length=3, max_length=12)] | None,
        "null, or 3 to 12 [x, y] corners from 0 to 1",
    ]
    size: Annotated[tuple[Millimetres, Millimetres] | None, "[length, width] in millimetres"] = None

    def __post_init__(self) -> None:
        if self.outline and cv2.contourArea(np.array(self.outline, np.float32)) < SMALLEST_TRAY:
            raise ValueError(
                "That outline encloses almost nothing. Mark the corners in order, round the tray."
            )
        if self.size and len(self.outline or ()) != 4:
            raise ValueError('A "size" needs an outline of four corners.')


class MarkedStation(Struct):
    seat: Annotated[int, Meta(ge=min(SEATS), le=max(SEATS))]
    anchor: tuple[Share, Share]
    player: tuple[NearShare, NearShare]


class MarkedStations(Struct):
    stations: Annotated[
        list[MarkedStation],
        f'a list of objects, each with a "seat" from 1 to {len(SEATS)}, '
        'and an "anchor" and a "player" as [x, y] from 0 to 1',
    ]

    def __post_init__(self) -> None:
        if len({each.seat for each in self.stations}) < len(self.stations):
            raise ValueError('Each station needs its own "seat".')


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
        body = bodies.read(TrayBody)
        with calibrator.changing() as surveyor:
            surveyor.mark_tray(body.outline, body.size)
        return calibrator.report()

    @routes.post("/api/calibration/stations")
    @owner
    def mark_stations() -> Report:
        marked = bodies.read(MarkedStations).stations
        with calibrator.changing() as surveyor:
            surveyor.mark_stations({each.seat: (each.anchor, each.player) for each in marked})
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
