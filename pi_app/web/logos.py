"""Routes for learned faces: players answer an offer, and the owner sees and forgets them."""

from typing import Any

from flask import Blueprint, Response, abort
from msgspec import Struct

from pi_app.logos import FaceBook, FaceBookError
from pi_app.web import bodies
from pi_app.web.roles import owner, player


class Chosen(Struct):
    id: bodies.Text


class Answer(Chosen):
    remember: bodies.Switch


def blueprint(book: FaceBook) -> Blueprint:
    routes = Blueprint("logos", __name__)

    @routes.errorhandler(FaceBookError)
    def refuse(error: FaceBookError) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, 409

    @routes.get("/api/logos")
    @owner
    def learned() -> dict[str, Any]:
        return {"named": book.named, "logos": [logo.as_json() for logo in book.learned]}

    @routes.get("/api/logos/<id>.png")
    @player
    def picture(id: str) -> Response:
        logo = book.find(id) or abort(404, "There is no such face.")
        return Response(logo.png, mimetype="image/png")

    @routes.post("/api/logos/offer")
    @player
    def answer() -> dict[str, Any]:
        body = bodies.read(Answer)
        book.answer_offer(body.id, body.remember)
        return {"remembered": body.remember}

    @routes.post("/api/logos/forget")
    @owner
    def forget() -> dict[str, Any]:
        book.forget(bodies.read(Chosen).id)
        return learned()

    return routes
