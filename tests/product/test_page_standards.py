"""What every screen must meet: axe-core, contrast in each theme, and a light first load."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser import phone, tap, too_wide
from tests.tables import rolled, served, thrown
from vision.demo import DemoTray

pytestmark = pytest.mark.slow

GAMES = {
    "yatzy": ["1 2 3 4 6", "score pair", "2 2 3 3 3", "1 2 3 4 5"],
    "farkle": ["1 1 5 2 3 3"],
    "hazard": ["3 4"],
    "beetle": ["6", "6", "3"],
    "ship-captain-crew": ["6 5 4 3 3"],
    "dice": ["place d8 left", "place d8 left", "no-die", "place d6 top"],
    "three-man": ["3 4", "2 2"],
}


def audit(page):
    report = Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
    assert report.violations_count == 0, report.generate_report()
    assert not too_wide(page)


def test_axe_finds_nothing_in_any_game_or_view(browser, tmp_path):
    with served(tmp_path) as app, phone(browser, app.url, size=(320, 640)) as page:
        expect(page.locator("#welcome")).to_be_visible()
        audit(page)
        app.table.see(rolled(("d8", 3), ("d20", 6), doubt="a 6 or a 9"))
        expect(page.locator("#question")).to_be_visible()
        audit(page)
        for number, (game, moves) in enumerate(GAMES.items()):
            page.emulate_media(color_scheme=("dark", "light")[number % 2])
            app.table.start(game, ["Ann", "Bob", "Cy"])
            for move in moves:
                app.table.move(move)
            expect(page.locator("#moves li").first).to_contain_text(app.table.state["say"])
            audit(page)
        app.table.move("pick Ann, Cy")
        app.table.see(thrown(1, 6, 2, doubt="one die too many"))
        expect(page.locator("#answers .others .primary")).to_be_visible()
        audit(page)
        page.set_viewport_size({"width": 1280, "height": 720})
        for view in ("/tv", "/overlay", "/card"):
            page.goto(app.url + view)
            expect(page.locator("h1")).to_have_text(re.compile("Three Man|Join"))
            audit(page)
        with phone(browser, app.url, stranger=True) as gate:
            audit(gate)


def test_axe_finds_nothing_in_any_sheet(browser, tmp_path):
    with served(tmp_path) as app, phone(browser, app.url, size=(320, 640)) as page:
        app.table.start("hazard", ["Ann", "Bob"])
        app.table.see(thrown(3, 4))
        for taps, shown in [
            ([re.compile("1 Seven")], "Correct it"),
            (["Close", "Rules"], "At this table"),
            (["Close", "Games", "Three Man"], "This ends the game"),
            (["Close", "Close", "More"], "Silent mode"),
            (["Type a move"], "For example"),
            (["Close", "Players"], "Whoever leaves"),
            (["Close", "Invite a phone or TV"], "Scan it"),
            (["Close", "History"], "Ann 1"),
            (["Close", "Set-up", "Codes and the table card"], "Print"),
            (["Close", "Try the lights and buzzer"], "Brightness"),
            (["Close", "Guide me through it"], "Step 1"),
        ]:
            tap(page, *taps)
            expect(page.locator("dialog").last).to_contain_text(shown)
            audit(page)


def luminance(colour):
    digits = colour[1:] if len(colour) == 7 else "".join(digit * 2 for digit in colour[1:])
    shares = [part / 255 for part in bytes.fromhex(digits)]
    r, g, b = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return 0.2126 * r + 0.7152 * g + 0.0722 * b


def test_every_ink_meets_wcag_aa_on_its_grounds(browser, tmp_path):
    """axe-core passes over the felt, which is a gradient, and sees only the colours in use."""
    inks = ("text", "dim", "accent", "good", "bad", "warn", "left", "right")
    pairs = [(ink, ground) for ink in inks for ground in ("page", "card", "well")]
    pairs += [("on-felt", "felt"), ("brass", "felt"), ("on-accent", "accent"), ("pip", "ivory")]
    read = "(names) => names.map((n) => getComputedStyle(document.body).getPropertyValue(`--${n}`))"
    with served(tmp_path) as app, phone(browser, "about:blank") as page:
        for theme in ("light", "dark", "dim"):
            page.goto(f"{app.url}/?theme={theme}")
            expect(page.locator("html")).to_have_attribute("data-theme", theme)
            for pair in pairs:
                darker, lighter = sorted(map(luminance, page.evaluate(read, pair)))
                assert (lighter + 0.05) / (darker + 0.05) >= 4.5, (theme, pair)


def test_the_first_load_is_under_200_kb_and_all_from_the_table(browser, tmp_path):
    """With a game on and the live picture showing, headers and all."""
    with served(tmp_path, DemoTray(seed=1)) as app, phone(browser, "about:blank") as page:
        app.camera_loop.start()
        app.table.start("hazard", ["Ann", "Bob"])
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(app.url)
        expect(page.locator("#tray img")).to_be_visible()
        sizes = page.evaluate("performance.getEntries().map((each) => each.transferSize ?? 0)")
        print(f"first load: {sum(sizes)} bytes in {len(asked)} requests")
        assert 50_000 < sum(sizes) < 200_000
        assert all(url.removeprefix("blob:").startswith(app.url) for url in asked)
