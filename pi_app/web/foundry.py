"""Routes for Foundry VTT: its module, the module's greeting, and the owner's approval of it."""

import io
import json
import zipfile
from pathlib import Path

from flask import Blueprint, Response, abort, request, send_file, url_for
from msgspec import Struct

from pi_app.table import Table
from pi_app.web import bodies
from pi_app.web.cross_site import GREETING
from pi_app.web.origins import Origins
from pi_app.web.roles import owner, player, viewer

MODULE = Path(__file__).parents[1] / "foundry"


class OriginBody(Struct):
    origin: bodies.Text
    allowed: bodies.Switch


def blueprint(table: Table, origins: Origins) -> Blueprint:
    routes = Blueprint("foundry", __name__)

    @routes.get("/foundry/module.json")
    @viewer
    def manifest() -> dict[str, object]:
        """The installed copy, which Foundry's players can read, holds no link with a code."""
        download = url_for(".archive", code=request.args.get("code"), _external=True)
        return {**json.loads((MODULE / "module.json").read_bytes()), "download": download}

    @routes.get("/foundry/dicewatch.zip")
    @viewer
    def archive() -> Response:
        with zipfile.ZipFile(content := io.BytesIO(), "w") as packed:
            for file in MODULE.iterdir():
                packed.writestr(file.name, file.read_bytes())
        content.seek(0)
        return send_file(content, as_attachment=True, download_name="dicewatch.zip")

    @routes.get(GREETING)
    @player
    def greet() -> dict[str, int]:
        return {"last_call": table.last_call}

    @routes.get("/api/origins")
    @owner
    def listed() -> dict[str, object]:
        return {"asking": origins.asking, "approved": origins.approved}

    @routes.post("/api/origins")
    @owner
    def decide() -> dict[str, object]:
        body = bodies.read(OriginBody)
        if body.origin not in origins.asking + origins.approved:
            abort(400, "That site has not asked. Open Foundry with the module switched on.")
        try:
            origins.decide(body.origin, body.allowed)
        except OSError as error:
            abort(507, f"That could not be stored: {error.strerror}.")
        return listed()

    return routes
