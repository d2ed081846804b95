"""A Flask application with its guards, which gives every refusal a reason."""

import logging
import mimetypes
from collections.abc import Collection

from flask import Flask, Response, jsonify, request
from werkzeug.exceptions import ClientDisconnected, HTTPException

from pi_app.access import Access, AccessError, TooManyGuesses
from pi_app.storage.journal import JournalError
from pi_app.web import bodies
from pi_app.web.auth import gate_page, require_codes, wants_a_page
from pi_app.web.cross_site import refuse_other_sites
from pi_app.web.origins import Origins
from pi_app.web.roles import viewer
from rules.moves import Refused

log = logging.getLogger(__name__)

EXTRA_HEADERS = {401: {"WWW-Authenticate": 'Bearer realm="dicewatch"'}, 503: {"Retry-After": "5"}}


def secured_app(
    name: str, host: str, access: Access, names: Collection[str], origins: Origins | None = None
) -> Flask:
    """`name` is the package that holds its templates and static files."""
    # Windows lets any program register .js as text/plain, and browsers refuse such a module.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    mimetypes.add_type("image/svg+xml", ".svg")
    app = Flask(name)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.register_error_handler(Exception, _refusal)
    app.before_request(bodies.refuse_if_too_long)
    refuse_other_sites(app, host, names, origins)
    require_codes(app, access)
    viewer(app.view_functions["static"])
    return app


def _refusal(error: Exception) -> Response:
    status, why = _explain(error)
    if status in (401, 403, 429) and wants_a_page():
        response = gate_page(why, status)
    else:
        response = jsonify(error=why)
        response.status_code = status
    response.headers.update(EXTRA_HEADERS.get(status, {}))
    if isinstance(error, TooManyGuesses):
        response.headers["Retry-After"] = str(error.seconds)
    if isinstance(error, HTTPException):
        response.headers.update(header for header in error.get_headers() if header[0] == "Allow")
    return response


def _explain(error: Exception) -> tuple[int, str]:
    if isinstance(error, Refused):
        return 400, str(error)
    if isinstance(error, TooManyGuesses):
        return 429, str(error)
    if isinstance(error, ClientDisconnected):
        return 400, "The body is cut short, or its chunks are malformed."
    if isinstance(error, HTTPException):
        if error.code == 413:
            return 413, f"A request's body is at most {bodies.most_bytes()} bytes."
        return error.code or 400, error.description or error.name
    if isinstance(error, JournalError | AccessError):
        log.error("%s", error)
        return 507, str(error)
    log.error("%s %r failed.", request.method, request.path, exc_info=error)
    return 500, f"dicewatch failed on this request: {type(error).__name__}."
