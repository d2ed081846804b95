"""Routes for a phone that is the camera: its invitation, its page and its frames."""

import math
from pathlib import Path
from urllib.parse import urlsplit

from flask import Blueprint, Response, abort, g, make_response, render_template, request, send_file

from pi_app.access import links
from pi_app.camera.invitation import CameraInvitation
from pi_app.camera.loop import CameraLoop
from pi_app.table import Table
from pi_app.web import bodies
from pi_app.web.auth import COOKIE_SECONDS, cookie_prefix
from pi_app.web.https import Https
from pi_app.web.roles import or_whoever, owner
from vision.cameras import phone

STATIC = Path(__file__).parent / "static"
FILES = ("base.css", "camera.css", "camera.js", "camera-frames.js", "icon.svg")
STATUSES = {phone.FrameRefused: 400, phone.Taken: 409, phone.TooLarge: 413, phone.TooFast: 429}
NOT_CHOSEN = "The table is using another camera. Its owner can choose a phone under Set-up."
USED_UP = "That invitation has been used, or is over ten minutes old. Ask the owner for a new one."


def blueprint(
    table: Table, loop: CameraLoop, invitation: CameraInvitation, https: Https, host: str
) -> Blueprint:
    routes = Blueprint("phone", __name__)

    def has_ticket() -> bool:
        return "other_site" not in g and invitation.admits(request.cookies.get(_cookie(), ""))

    @routes.errorhandler(phone.FrameRefused)
    def refuse(why: phone.FrameRefused) -> tuple[dict[str, str], int]:
        return {"error": str(why)}, STATUSES[type(why)]

    @routes.post("/api/camera/invitation")
    @owner
    def invite() -> dict[str, str]:
        if https.port is None:
            abort(409, https.problem)
        came_by = urlsplit(request.host_url).hostname or "localhost"
        site = links.site(host if links.is_loopback(came_by) else came_by, https.port)
        link = f"{site.replace('http:', 'https:')}/camera?invitation={invitation.invite()}"
        return {"link": link, "qr": links.qr_svg(link)}

    @routes.get("/camera")
    @or_whoever(lambda: has_ticket() or "invitation" in request.args)
    def page() -> Response:
        token = request.args.get("invitation")
        ticket = token and invitation.accept(token)
        if token is not None and not ticket and not has_ticket():
            return Response(USED_UP, 401, mimetype="text/plain")
        response = make_response(render_template("camera.html"))
        if ticket:
            # Lax, or a phone that reopens the page from another app would come without it.
            response.set_cookie(
                _cookie(), ticket, COOKIE_SECONDS, secure=True, httponly=True, samesite="Lax"
            )
        return response

    @routes.get("/camera/<name>")
    @or_whoever(has_ticket)
    def page_file(name: str) -> Response:
        return send_file(STATIC / name) if name in FILES else abort(404)

    @routes.post("/api/frame")
    @or_whoever(has_ticket)
    @bodies.up_to(phone.MOST_BYTES)
    def frame() -> dict[str, object]:
        camera = loop.phone or abort(409, NOT_CHOSEN)
        at = request.args.get("at", math.nan, type=float)
        if not abs(at) < 1e12:
            abort(400, "Give the time at which the frame was taken, as in ?at=12.34 for seconds.")
        sender = f"{request.remote_addr} {request.args.get('sender')}"
        used = camera.receive(bodies.read_bytes(), at, sender)
        state = table.state
        advice = state["camera"] and state["camera"]["advice"]
        return {"used": used, "advice": advice, "silent": state["silent"]}

    return routes


def _cookie() -> str:
    return f"{cookie_prefix()}-camera"
