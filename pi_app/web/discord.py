"""Routes by which the owner sets Discord up. None of them gives the webhook's URL back."""

from typing import Annotated

from flask import Blueprint, abort
from msgspec import UNSET, Struct, UnsetType

from pi_app.discord.poster import DiscordPoster
from pi_app.settings.addresses import webhook_url
from pi_app.web import bodies
from pi_app.web.roles import owner


class DiscordBody(Struct):
    url: Annotated[str | UnsetType | None, "a webhook's URL, or null to disconnect"] = UNSET
    every_move: Annotated[bool | None, "true or false"] = None


def blueprint(poster: DiscordPoster) -> Blueprint:
    routes = Blueprint("discord", __name__)

    @routes.get("/api/discord")
    @owner
    def report() -> dict[str, object]:
        return poster.report()

    @routes.post("/api/discord")
    @owner
    def change() -> dict[str, object]:
        body = bodies.read(DiscordBody)
        if body.url is not UNSET:
            try:
                url = None if body.url is None else webhook_url(body.url)
            except ValueError as why:
                abort(400, str(why))
            poster.connect(url)
        if body.every_move is not None:
            poster.post_every_move(body.every_move)
        return poster.report()

    @routes.post("/api/discord/test")
    @owner
    def test() -> dict[str, object]:
        poster.send_test()
        return poster.report()

    return routes
