"""Routes for passing on the codes: links, QR codes, the printed card, and changing them."""

from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from flask import Blueprint, Response, g, render_template, request
from msgspec import Struct

from pi_app.access import Access, Role, links
from pi_app.table import Table
from pi_app.web import bodies
from pi_app.web.roles import owner, player

ROLES = {role.word: role for role in Role}
PATHS = {Role.VIEWER: "/tv", Role.PLAYER: "/", Role.OWNER: "/"}


class CodeBody(Struct):
    role: Annotated[Literal["viewer", "player", "owner"], "viewer, player or owner"]


def blueprint(access: Access, host: str, table: Table) -> Blueprint:
    routes = Blueprint("codes", __name__)

    def site() -> str:
        """The address by which this browser came, unless no other machine could use it."""
        if not reachable(request.host_url):
            return links.site(host, _port())
        return request.host_url.rstrip("/")

    @routes.get("/api/codes")
    @player
    def codes() -> dict[str, Any]:
        address = site()
        return {
            "site": address,
            "reachable": reachable(address),
            "codes": {role.word: access.code(role) for role in Role if role <= g.role},
        }

    @routes.post("/api/codes")
    @owner
    def change() -> dict[str, Any]:
        access.change(ROLES[bodies.read(CodeBody).role])
        g.remember = True  # the owner who changes their own code stays in
        return codes()

    @routes.get("/api/codes/<any(viewer, player):word>.svg")
    @player
    def qr_code(word: str) -> Response:
        link = links.link(site(), access, ROLES[word], PATHS[ROLES[word]])
        return Response(links.qr_svg(link), mimetype="image/svg+xml")

    @routes.get("/card")
    @owner
    def card() -> str:
        hotspot, address = access.hotspot, site()
        return render_template(
            "card.html",
            table_name=table.state.get("table"),
            site=address if reachable(address) else None,
            hotspot=hotspot,
            hotspot_site=hotspot and links.site(hotspot.address, _port()),
            table_code=access.code(Role.PLAYER),
            owner_code=access.code(Role.OWNER),
            qr=links.qr_svg,
            link=lambda site, word: links.link(site, access, ROLES[word]),
        )

    return routes


def reachable(site: str) -> bool:
    """Whether any other machine could open it."""
    return not links.is_loopback(urlsplit(site).hostname or "localhost")


def _port() -> int:
    return int(request.environ["SERVER_PORT"])
