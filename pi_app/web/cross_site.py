"""Keeps other web sites from driving the table through a player's browser."""

import ipaddress
import re
import socket
from collections.abc import Collection
from urllib.parse import urlsplit

from flask import Flask, Response, abort, g, make_response, request

from pi_app.web.origins import Origins

POLICY = (
    "default-src 'self'; img-src 'self' blob:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
NOT_OUR_NAME = (
    "That is not this machine's name. Open the page by its IP address, "
    "or add the name to [page] names in the settings."
)
GREETING = "/api/foundry"  # the one route at which an unknown site can ask to be approved
ASK_THE_OWNER = "The table's owner must allow this site, under More, Set-up, Foundry VTT."
PREFLIGHT = {
    "Access-Control-Allow-Headers": "Authorization, Content-Type, Last-Event-ID",
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Allow-Private-Network": "true",
}


def refuse_other_sites(
    app: Flask, listening_on: str, names: Collection[str], origins: Origins | None
) -> None:
    """Requests from `origins` are let through, marked as `g.other_site`."""
    machine = socket.gethostname().lower()
    short = machine.partition(".")[0]
    known = ["localhost", listening_on.lower(), machine, short, *names]
    # Cloned cards share a name, and avahi calls the second machine NAME-2.local.
    ours = re.compile("|".join([*map(re.escape, known), rf"{re.escape(short)}(-\d+)?\.local"]))

    @app.before_request
    def check_host_and_origin() -> Response | None:
        host = request.headers.get("Host", "").lower()
        if host and not _is_ours(host, ours):
            abort(403, NOT_OUR_NAME)
        origin = request.headers.get("Origin")
        if origin is None or origin.lower() in (f"http://{host}", f"https://{host}"):
            return None
        if origins is None or origin.lower() not in origins:
            if origins is None or request.path != GREETING:
                abort(403, "Requests from other sites are refused.")
            origins.note_asking(origin)
            refusal = {"error": ASK_THE_OWNER, "reason": "origin"}
            return make_response(refusal, 403, {"Access-Control-Allow-Origin": "*"})
        g.site_is_allowed = lambda: origin.lower() in origins
        g.other_site = origin
        return Response(status=204, headers=PREFLIGHT) if request.method == "OPTIONS" else None

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        if "other_site" in g:
            response.access_control_allow_origin = g.other_site
            response.vary.add("Origin")
        return response


def _is_ours(host: str, names: re.Pattern[str]) -> bool:
    """Any address will do: only a name can be pointed at us by someone else's DNS."""
    try:
        name = (urlsplit(f"//{host}").hostname or "").removesuffix(".")
        return "@" not in host and bool(names.fullmatch(name) or ipaddress.ip_address(name))
    except ValueError:
        return False
