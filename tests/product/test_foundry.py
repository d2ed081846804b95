"""The Foundry module in Chromium, against the real table, with a stand-in for Foundry."""

import io
import threading
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from pi_app.access import Role
from tests.browser import SIZES, layout_faults, phone, tap
from tests.tables import ELSEWHERE, Client, eventually, thrown

pytestmark = pytest.mark.slow
PAGE = '<body><script src="foundry.js"></script><script type="module" src="dicewatch.mjs"></script>'


@contextmanager
def foundry(browser, app, folder, address=None):
    """The module is installed as Foundry would do it: from its manifest, with no cookie."""
    installer = Client("", **ELSEWHERE)
    manifest = installer.get(f"{app.url}/foundry/module.json?code={app.access.code(Role.VIEWER)}")
    zipfile.ZipFile(io.BytesIO(installer.open(manifest["download"]).read())).extractall(folder)
    assert "code" not in (folder / "module.json").read_text()
    (folder / "foundry.js").write_bytes((Path(__file__).parents[1] / "foundry.js").read_bytes())
    (folder / "index.html").write_text(PAGE)
    files = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with phone(browser, f"http://127.0.0.1:{server.server_port}") as page:
            page.evaluate("Hooks.call('init'), Hooks.call('ready')")
            for setting in [
                ("code", app.access.code(Role.PLAYER)),
                ("address", address or app.url),
            ]:
                page.evaluate("(setting) => game.settings.set('dicewatch', ...setting)", setting)
            yield page
        server.shutdown()


@pytest.fixture
def connected(browser, app, tmp_path):
    with foundry(browser, app, tmp_path / "module") as page:
        owner = Client(app.url)
        (origin,) = eventually(lambda: owner.get("/api/origins")["asking"])
        owner.ask("/api/origins", {"origin": origin, "allowed": True})
        told(page, "Connected")
        yield page


def told(page, words):
    page.wait_for_function("(words) => notes.at(-1)?.includes(words)", arg=words)


def chat_is(page, *messages):
    """Each as its flavour and its content, as a player reads them."""
    read = """game.messages.map(({flavor, content}) => Object.assign(document.createElement("p"),
        {innerHTML: `${flavor}|${content.replace("<h4", " = <h4")}`}).textContent)"""
    eventually(lambda: page.evaluate(read) == list(messages))


def asks_for(app, words):
    eventually(lambda: words in app.table.state["prompt"])


def test_the_owner_allows_foundry_with_one_tap_and_can_shut_it_out(browser, app, tmp_path):
    with foundry(browser, app, tmp_path / "module") as page, phone(browser, app.url) as owner:
        told(page, "owner must allow this site")
        tap(owner, "More", "Set-up", "Foundry VTT", "Allow")
        told(page, "Connected")
        expect(owner.get_by_text("Allowed:")).to_be_visible()
        assert not layout_faults(owner, SIZES[:3])
        tap(owner, "Shut it out")
        eventually(lambda: not Client(app.url).get("/api/origins")["approved"])
        app.table.move("6")
        told(page, "owner must allow this site")
        chat_is(page)


def test_asked_dice_fulfil_the_roll_and_others_go_to_the_chat(connected, app):
    connected.evaluate("ask(['d6', 'd6'])")
    asks_for(app, "two d6")
    app.table.see(thrown(3, 4, doubt="A die is blurred"))
    assert app.table.state["question"]
    app.table.move("3 5")
    chat_is(connected, "Attack|3 5")
    app.table.move("undo")
    chat_is(connected, "Undone at the table. Attack|3 5")
    for move in ("roll d20+5 <b>[[Sly]]", "17"):
        app.table.move(move)
    sly = "d20+5 · <b>[\u2060[\u2060Sly]]|d20: "
    chat_is(connected, "Undone at the table. Attack|3 5", f"{sly}17 = 22")
    app.table.move(f"correct {app.table.state['moves']} 11")
    marked = ["Undone at the table. Attack|3 5", f"Corrected at the table. {sly}17 = 22"]
    chat_is(connected, *marked, f"{sly}11 = 16")
    app.table.move("undo")
    chat_is(connected, marked[0], f"{sly}17 = 22", f"Undone at the table. {sly}11 = 16")


def test_percentiles_explosions_and_a_dialog_that_is_closed(connected, app):
    connected.evaluate("ask(['d100'])")
    asks_for(app, "d100")
    app.table.move("d100:0 d10:10")
    chat_is(connected, "Attack|100")
    connected.evaluate("ask(['d6'], true)")
    for value in "62":
        asks_for(app, "one d6")
        app.table.move(value)
    chat_is(connected, "Attack|100", "Attack|6 2")
    connected.evaluate("ask(['d8'])")
    asks_for(app, "one d8")
    connected.evaluate("Roll.defaultImplementation.RESOLVERS.forEach((each) => each.close())")
    asks_for(app, "any dice")


def test_a_table_that_cannot_be_reached_is_explained(browser, app, tmp_path):
    with foundry(browser, app, tmp_path / "module", "127.0.0.1:1") as page:  # Chromium blocks it
        told(page, "the browser blocks the connection")
