"""Who may use which route, through the real server."""

import json
import re
import sys
from contextlib import closing
from http.client import HTTPConnection
from http.cookies import SimpleCookie

import pytest

from pi_app import app as assembly
from pi_app.access import MOST_GUESSES_EACH, Access, Role
from pi_app.settings.sections import PageSettings
from tests.tables import ELSEWHERE, Client, served

pytestmark = pytest.mark.slow

# Everything that is not listed here must need the owner's code.
WATCHING = {
    "GET /api/replays/x",
    *("GET /foundry/module.json", "GET /foundry/dicewatch.zip"),
    *("GET /", "GET /tv", "GET /overlay", "GET /static/x", "GET /api/state", "GET /api/events"),
    *("GET /api/moves", "GET /api/pins", "GET /api/picture.jpg", "GET /api/pictures/x"),
    *("GET /api/legend", "GET /api/fairness", "GET /api/fairness.csv", "GET /api/calibration"),
    *("GET /api/calls", "GET /api/calls/events", "GET /colours.css"),
}
PLAYING = {
    "GET /api/foundry",
    *("POST /api/game", "POST /api/move", "POST /api/silent", "POST /api/demo/throw"),
    *("GET /api/players", "GET /api/history", "GET /api/history.csv"),
    *("GET /api/history/x", "GET /api/results.csv", "POST /api/cup"),
    *("GET /api/logos/x.png", "POST /api/logos/offer"),
    *("GET /api/codes", "GET /api/codes/player.svg", "GET /api/mat.pdf"),
}


@pytest.fixture
def routes():
    return set()


@pytest.fixture
def app(tmp_path, monkeypatch, routes):
    """Notes every route that the server is given, and adds one that nobody marked."""

    class Noting(assembly.Server):
        def __init__(self, web, *address):
            web.add_url_rule("/unmarked", view_func=lambda: {})
            for rule in web.url_map.iter_rules():
                path = re.sub("<.*?>", "x", re.sub("<any.*?>", "player", rule.rule))
                routes.update(f"{method} {path}" for method in rule.methods - {"HEAD", "OPTIONS"})
            super().__init__(web, *address)

    monkeypatch.setattr(assembly, "Server", Noting)
    with served(tmp_path) as app:
        yield app


def holding(app, role):
    return Client(app.url, **ELSEWHERE, Authorization=f"Bearer {app.access.code(role)}")


def cookie_of(response):
    return response.headers["Set-Cookie"].partition(";")[0]


def status(client, route):
    method, path = route.split()
    with client.open(path, {} if method == "POST" else None) as response:
        return response.status


def test_each_code_opens_its_own_routes_and_no_others(app, routes):
    routes = routes - {"POST /join"}
    stranger = Client(app.url, **ELSEWHERE)
    assert {status(stranger, route) for route in routes | {"GET /nowhere"}} == {401}
    for role, allowed in [(Role.VIEWER, WATCHING), (Role.PLAYER, WATCHING | PLAYING)]:
        client = holding(app, role)
        assert {route for route in routes if status(client, route) != 403} == allowed
    for route in ("GET /unmarked", "GET /card", "POST /api/history/delete"):
        assert status(holding(app, Role.OWNER), route) == 200


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
def test_a_request_from_another_address_needs_a_code(app):
    with closing(HTTPConnection("127.0.0.1", app.port, source_address=("127.0.0.2", 0))) as line:
        line.request("GET", "/api/state", headers={"X-Forwarded-For": "127.0.0.1"})
        assert line.getresponse().status == 401
        line.close()
        line.request("GET", "/api/picture.jpg", headers={"Host": "localhost"})
        assert line.getresponse().status == 401


def test_a_link_leaves_a_cookie_that_scripts_and_other_sites_cannot_use(app):
    stranger, code = Client(app.url, **ELSEWHERE), app.access.code(Role.PLAYER)
    with stranger.open(f"/?code={code}") as response:
        cookie = response.headers["Set-Cookie"]
        assert "HttpOnly" in cookie and "SameSite=Strict" in cookie
        assert code.replace("-", "") not in cookie
        assert "unsafe" not in response.headers["Content-Security-Policy"]
    member = Client(app.url, **ELSEWHERE, Cookie=cookie_of(response))
    assert set(member.get("/api/codes")["codes"]) == {"viewer", "player"}
    assert member.ask("/api/move", {"move": "3 4"}, Origin="http://other.example")[0] == 403
    with member.open(f"/tv?code={app.access.code(Role.VIEWER)}") as response:
        assert "Set-Cookie" not in response.headers  # a lesser link takes nothing away


def test_guessing_is_limited_and_those_inside_play_on(app):
    stranger, code = Client(app.url, **ELSEWHERE), app.access.code(Role.PLAYER)
    member = Client(app.url, **ELSEWHERE, Cookie=cookie_of(stranger.open(f"/?code={code}")))
    for guess in range(MOST_GUESSES_EACH):
        assert stranger.ask(f"/api/state?code={guess}")[0] == 401
    for refusal in (stranger.open(f"/?code={code}"), stranger.open("/join", b"code=AAAA")):
        assert refusal.status == 429 and 0 < int(refusal.headers["Retry-After"]) <= 60
    assert member.start()["game"] == "hazard"
    assert member.ask(f"/api/history/delete?code={app.access.code(Role.OWNER)}", {})[0] == 403


@pytest.mark.parametrize(
    ("header", "guest", "other"),
    [
        ("X-Forwarded-For", "made-up-{}, 192.0.2.7", "192.0.2.8"),
        ("X-Forwarded-For", "192.0.2.7:5000{}", "192.0.2.8:50000"),
        ("X-Real-IP", "2001:db8::7", "2001:db8::8"),
        ("Forwarded", 'for="[2001:db8::7]:471{}";proto=https', 'for="[2001:db8::8]:4711"'),
    ],
)
def test_behind_a_proxy_one_guests_guesses_lock_out_nobody_else(app, header, guest, other):
    link = f"/api/state?code={app.access.code(Role.PLAYER)}"
    for guess in range(MOST_GUESSES_EACH):
        assert Client(app.url).ask("/api/state?code=A", **{header: guest.format(guess)})[0] == 401
    assert Client(app.url).ask(link, **{header: guest.format(9)})[0] == 429
    assert Client(app.url).ask(link, **{header: other})[0] == 200


def test_a_players_link_from_another_site_leaves_the_owner_the_owner(app):
    jar = SimpleCookie()
    for role in (Role.OWNER, Role.PLAYER):  # a browser sends no Strict cookie with such a link
        with Client(app.url, **ELSEWHERE).open(f"/?code={app.access.code(role)}") as response:
            jar.load(cookie_of(response))
    browser = Client(app.url, **ELSEWHERE, Cookie=jar.output([], "", ";"))
    assert status(browser, "GET /card") == 200


def test_changing_a_code_ends_its_streams_and_keeps_the_owner_in(app):
    player, owner = holding(app, Role.PLAYER), holding(app, Role.OWNER)
    with player.open("/api/events") as stream:
        assert stream.readline().startswith(b"data: ")
        owner.ask("/api/codes", {"role": "player"})
        owner.start(players=["Secret"])
        assert b"Secret" not in stream.read()
    assert player.ask("/api/state")[0] == 401
    cookie = cookie_of(owner.open("/api/codes", {"role": "owner"}))
    assert owner.ask("/api/state")[0] == 401
    assert status(Client(app.url, **ELSEWHERE, Cookie=cookie), "GET /card") == 200


def test_no_page_that_a_viewer_gets_holds_a_code_that_plays(app):
    viewer = holding(app, Role.VIEWER)
    seen = b"".join(viewer.open(path).read() for path in ("/", "/tv", "/overlay", "/api/state"))
    for role in (Role.PLAYER, Role.OWNER):
        assert app.access.code(role).encode() not in seen


def test_an_allowed_site_needs_a_code_even_in_the_owners_own_browser(tmp_path):
    site = "https://tabletop.example"
    with served(tmp_path, page=PageSettings(origins=(site,))) as app:
        cookie = f"dicewatch-{app.port}-owner={app.access.ticket(Role.OWNER)}"
        add_on, code = Client(app.url, Origin=site, Cookie=cookie), app.access.code(Role.VIEWER)
        assert add_on.ask("/api/state")[0] == 401
        assert add_on.ask(f"/api/move?code={code}", {"move": "3 4"})[0] == 403
        assert add_on.ask(f"/api/state?code={code}", Origin=f"{site}.other.example")[0] == 403
        with add_on.open(f"/api/state?code={code}") as response:
            assert (response.status, response.headers["Access-Control-Allow-Origin"]) == (200, site)
            assert "Set-Cookie" not in response.headers
        with closing(HTTPConnection("127.0.0.1", app.port)) as line:
            line.request("OPTIONS", "/api/state", headers={"Origin": site})
            assert "Authorization" in line.getresponse().headers["Access-Control-Allow-Headers"]


def test_a_view_only_code_reads_only_the_calls_made_since_it_was(tmp_path):
    def moves(app, role=Role.VIEWER):
        return [call["move"] for call in holding(app, role).get("/api/calls")["calls"]]

    with served(tmp_path) as app:
        app.table.start("hazard", ["Ann"])
        app.table.move("1 1")
        assert moves(app) == ["1 1"]
    codes = json.loads((tmp_path / "codes.json").read_text())
    del codes["calls_before"]  # as it was before the upgrade
    (tmp_path / "codes.json").write_text(json.dumps(codes))
    with served(tmp_path) as app:
        app.table.move("1 2")
        assert moves(app) == ["1 2"]
        Access(tmp_path).change(Role.PLAYER)  # as `dicewatch code` does
        app.table.move("3 4")
        assert (moves(app), moves(app, Role.PLAYER)) == (["3 4"], ["1 1", "1 2", "3 4"])
        with holding(app, Role.VIEWER).open("/api/calls/events?after=0") as stream:
            assert b"3 4" in next(line for line in stream if line.startswith(b"data"))


def test_the_card_never_carries_this_machines_own_address(tmp_path):
    with served(tmp_path) as app, Client(app.url).open("/card") as response:
        card = response.read().decode()
    assert "127.0.0.1" not in card and "<svg" not in card and "No phone can reach" in card
