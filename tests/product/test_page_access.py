"""Getting to the table from another machine, in Chromium."""

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from pi_app.access import Role
from pi_app.appliance.hotspot import Hotspot
from tests.browser import button, phone, tap

pytestmark = pytest.mark.slow


@pytest.fixture
def app(app):
    app.table.start("hazard", ["Ann", "Bob"])
    return app


def scan(element):
    picture = cv2.imdecode(np.frombuffer(element.screenshot(), np.uint8), cv2.IMREAD_COLOR)
    return cv2.QRCodeDetectorAruco().detectAndDecode(cv2.resize(picture, None, fx=3, fy=3))[0]


def opacity(page):
    shot = np.frombuffer(page.screenshot(omit_background=True), np.uint8)
    return cv2.imdecode(shot, cv2.IMREAD_UNCHANGED)[..., 3]


def test_the_card_lets_a_phone_in_and_its_slip_unlocks_set_up(browser, app):
    app.access.hotspot = hotspot = Hotspot("dice;watch", "pass word", "10.42.0.1")
    with phone(browser, f"{app.url}/card", size=(800, 1100)) as card:
        wifi, by_hotspot, slip = map(scan, card.locator(".qr").all())
    assert wifi == hotspot.qr_text
    assert all(each.startswith(f"http://10.42.0.1:{app.port}/") for each in (by_hotspot, slip))
    link = by_hotspot.replace("10.42.0.1", "127.0.0.1")  # there is no hotspot here

    with phone(browser, link, stranger=True) as page:
        tap(page, "Call 6")
        expect(page.locator("#say")).to_have_text("Ann calls six.")
        assert "code" not in page.url
        tap(page, "More", "Invite a phone or TV")
        expect(page.locator(".qr").first).to_have_js_property("complete", True)
        assert scan(page.locator(".qr").first) == link
        tap(page, "Close", "Set-up")
        page.get_by_label("The owner's code").fill(app.access.code(Role.PLAYER))
        tap(page, "Unlock")
        expect(page.get_by_role("alert")).to_contain_text("not the owner's code")
        page.get_by_label("The owner's code").fill(slip.partition("=")[2])
        page.keyboard.press("Enter")
        tap(page, "Codes and the table card", "Change the table's code")
        watching = app.access.code(Role.VIEWER)
        tap(page, "Change it")
        expect(page.get_by_role("dialog", name="Codes")).not_to_contain_text(link[-9:])
        expect(page.locator("dialog .code").first).to_have_text(app.access.code(Role.PLAYER))
        assert app.access.code(Role.VIEWER) != watching


def test_a_stranger_types_the_code_is_shut_out_and_is_let_in_by_the_button(browser, app):
    app.access.note_owner()
    with phone(browser, app.url, stranger=True) as page:
        page.get_by_role("textbox").fill("guess")
        tap(page, "Join")
        expect(page.get_by_role("alert")).to_contain_text("not right")
        page.get_by_role("textbox").fill(app.access.code(Role.PLAYER).lower())
        tap(page, "Join")
        expect(page.locator("#say")).to_have_text("Ann starts.")

        app.access.change(Role.PLAYER)
        app.table.move("3 4")
        tap(page, "Let me in")
        expect(page.get_by_role("alert")).to_contain_text("Hold its button")
        app.access.let_next_in()
        tap(page, "Let me in")
        expect(page.locator("#say")).to_have_text("Seven. Ann throws in.")


def test_a_view_only_link_shows_a_full_table_and_offers_no_move(browser, app):
    app.table.start("ship-captain-crew", [f"Player {seat}" for seat in range(12)])
    link = f"{app.url}/tv?code={app.access.code(Role.VIEWER)}"
    with phone(browser, link, stranger=True, size=(1280, 720)) as page:
        app.table.move("6 5 4 3 3")
        expect(page.locator("#say")).to_contain_text("Cargo six")
        for part in ("#call-dice", "#turn", "#scores"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        expect(page.get_by_role("button")).to_have_count(0)

        page.goto(f"{app.url}/overlay")
        expect(page.locator("#scores li")).to_have_count(12)
        assert not opacity(page)[:360].any() and opacity(page)[360:].any()

        page.goto(app.url)
        expect(page.locator("#say")).to_contain_text("Cargo six")
        for move in ("Undo", "Player 0: Stand on 6"):
            expect(button(page, move)).to_be_hidden()
        tap(page, "Type the code")
        page.get_by_label("The table's code").fill(app.access.code(Role.PLAYER))
        with page.expect_event("load"):  # Chromium can hang if it is closed in mid-reload
            tap(page, "Unlock")
        expect(button(page, "Player 0: Stand on 6")).to_be_visible()


def test_an_overlay_whose_code_has_changed_leaves_the_stream_clear(browser, app):
    link = f"{app.url}/overlay?code={app.access.code(Role.VIEWER)}"
    with phone(browser, link, stranger=True, size=(1280, 720)) as page:
        expect(page.locator("#say")).to_have_text("Ann starts.")
        app.access.change(Role.VIEWER)
        app.table.move("3 4")
        expect(page.locator("h1")).to_contain_text("needs a new link")
        assert (opacity(page) > 0).mean() < 0.02


def test_the_table_s_name_is_set_on_the_page_and_shows_in_every_view(browser, app):
    with phone(browser, app.url) as page:
        tap(page, "More", "Set-up", "Name this table")
        page.get_by_label("The table's name").fill("<i>Red")
        tap(page, "Close", "Save")
        expect(page.locator("#table-name")).to_have_text("<i>Red")
        for view in ("/tv", "/card"):
            page.goto(app.url + view)
            expect(page.get_by_text("<i>Red")).to_be_visible()
