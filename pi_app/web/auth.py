"""Works out each request's role from its address, cookie or code, and turns strangers away."""

import secrets
from collections.abc import Callable

from flask import Flask, Response, abort, g, make_response, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.http import parse_options_header

from pi_app.access import Access, Role, TooManyGuesses
from pi_app.web.cross_site import POLICY
from pi_app.web.roles import anyone, role_needed

THIS_MACHINE = ("127.0.0.1", "::1", "::ffff:127.0.0.1")
PROXY_HEADERS = ("X-Forwarded-For", "X-Real-IP", "Forwarded")  # the sender is then someone else
PAGES = ("/", "/tv", "/overlay", "/card", "/camera")
COOKIE_SECONDS = 365 * 24 * 3600

WRONG_CODE = "That code is not right. It may have been changed: ask at the table."
NOT_OPEN = "The table is not letting anyone in. Hold its button first, between games."
NEEDS = {
    Role.VIEWER: "This needs the table's code. Scan the QR code at the table.",
    Role.PLAYER: "This link can only watch. Scan the table's QR code to play.",
    Role.OWNER: "This needs the owner's code.",
}


def require_codes(app: Flask, access: Access) -> None:
    @app.before_request
    def admit() -> None:
        g.role = held = _role_held(access)
        view = app.view_functions.get(request.endpoint or "")
        needed = role_needed(view) if view else Role.VIEWER
        if needed is None:
            return
        code, role = _code_given(), None
        if code and held is not Role.OWNER:
            try:
                role = access.check(code, _sender())
            except TooManyGuesses:
                if held is None:
                    raise
            _raise_to(role, remember="code" in request.args)
        if g.role is None:
            abort(401, WRONG_CODE if code else NEEDS[Role.VIEWER])
        if g.role < needed:
            abort(403, NEEDS[needed])

    @app.post("/join")
    @anyone
    def join() -> ResponseReturnValue:
        if request.content_length is None:  # cheroot would hold a stranger's chunk of any size
            abort(411, "Give the body's Content-Length.")
        address = _sender()
        if "knock" in request.form:
            role = access.knock(address) or abort(401, NOT_OPEN)
        else:
            code = request.form.get("code") or abort(400, "Type the code first.")
            role = access.check(code, address) or abort(401, WRONG_CODE)
        _raise_to(role, remember=True)
        return redirect(_page_wanted(), 303) if wants_a_page() else {"role": g.role.word}

    @app.after_request
    def hand_over_ticket(response: Response) -> Response:
        if g.get("remember") and "other_site" not in g:
            response.set_cookie(
                f"{cookie_prefix()}-{g.role.word}",
                access.ticket(g.role),
                max_age=COOKIE_SECONDS,
                httponly=True,
                samesite="Strict",
            )
        return response


def welcome_lasts(access: Access) -> Callable[[], bool]:
    """For a response that runs on: whether the code that admitted it still holds."""
    if _is_local():
        return lambda: True
    ticket = access.ticket(role := g.role)
    site_is_allowed = g.get("site_is_allowed", lambda: True)
    return lambda: access.ticket(role) == ticket and site_is_allowed()


def wants_a_page() -> bool:
    return request.path in PAGES or (
        request.path == "/join" and "text/html" in request.headers.get("Accept", "")
    )


def gate_page(why: str | None, status: int) -> Response:
    """Where a stranger types a code. It carries its own styles, since it may fetch nothing."""
    nonce = secrets.token_urlsafe()
    problem = None if why == NEEDS[Role.VIEWER] else why
    page = render_template("gate.html", problem=problem, nonce=nonce, next=_page_wanted())
    response = make_response(page, status)
    response.headers["Content-Security-Policy"] = f"{POLICY}; style-src 'nonce-{nonce}'"
    return response


def _raise_to(role: Role | None, remember: bool) -> None:
    """An owner who scans the players' QR code is still the owner."""
    if role and role >= (g.role or role):
        g.role, g.remember = role, remember


def _role_held(access: Access) -> Role | None:
    """Each role has a cookie of its own. A link from another site arrives with no cookies, and
    the one that it earns must not replace a better one."""
    if "other_site" in g:
        return None  # it must show a code, even in the owner's own browser
    if _is_local():
        return Role.OWNER
    names = [f"{cookie_prefix()}-{role.word}" for role in Role]
    roles = (access.holder_of(request.cookies[name]) for name in names if name in request.cookies)
    return max(filter(None, roles), default=None)


def _sender() -> str:
    """Only a proxy on this machine is believed, and only about the address that it added itself."""
    if request.remote_addr in THIS_MACHINE:
        for header in PROXY_HEADERS:
            if last := request.headers.get(header, "").rpartition(",")[2].strip():
                return _without_port(last)
    return request.remote_addr or ""


def _without_port(hop: str) -> str:
    """As in 192.0.2.7:4711, or for="[2001:db8::7]:4711";proto=https."""
    node = parse_options_header(f"hop;{hop}")[1].get("for", hop)
    return node if node.count(":") > 1 and "]:" not in node else node.rsplit(":", 1)[0]


def _is_local() -> bool:
    proxied = any(header in request.headers for header in PROXY_HEADERS)
    return request.remote_addr in THIS_MACHINE and not proxied and "other_site" not in g


def _code_given() -> str | None:
    given = request.authorization
    return request.args.get("code") or (given.token if given and given.type == "bearer" else None)


def cookie_prefix() -> str:
    """Browsers share cookies between ports, and one machine may serve two tables."""
    return f"dicewatch-{request.environ['SERVER_PORT']}"


def _page_wanted() -> str:
    wanted = request.args.get("next", request.path)
    return wanted if wanted in PAGES else "/"
