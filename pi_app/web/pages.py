"""The pages: one to play on, one for a TV, and one to lay over a video stream."""

import gzip
from pathlib import Path

from flask import Blueprint, Response, g, render_template, request

from pi_app.access import Access, Role
from pi_app.cues import colours
from pi_app.web.roles import viewer
from rules.catalogue import GAMES

STATIC = Path(__file__).parent / "static"
TEXT = ("text/css", "text/javascript", "application/javascript")


def blueprint(access: Access) -> Blueprint:
    routes = Blueprint("pages", __name__)
    parts = [file.relative_to(STATIC).as_posix() for file in sorted(STATIC.glob("*/*.css"))]
    panels = {file.stem for file in STATIC.glob("panels/*.js")}  # a game may have none

    def render(template: str) -> str:
        games = GAMES.values()
        return render_template(template, role=g.role.word, games=games, panels=panels, parts=parts)

    @routes.get("/")
    @viewer
    def page() -> str:
        if g.role is Role.OWNER:
            access.note_owner()
        return render("page.html")

    @routes.get("/tv")
    @viewer
    def tv() -> str:
        return render("tv.html")

    @routes.get("/overlay")
    @viewer
    def overlay() -> str:
        return render("overlay.html")

    @routes.get("/colours.css")
    @viewer
    def seat_colours() -> Response:
        return Response(colours.stylesheet(), mimetype="text/css")

    @routes.after_app_request
    def compress(response: Response) -> Response:
        """A hall's Wi-Fi is slow. Only the files that hold no secret are compressed."""
        if request.endpoint == "static" and response.mimetype in TEXT:
            response.vary.add("Accept-Encoding")
            if response.status_code == 200 and request.accept_encodings["gzip"]:
                response.direct_passthrough = False
                response.set_data(gzip.compress(response.get_data(), 6))
                response.content_encoding = "gzip"
        return response

    return routes
