"""The page, in Chromium at the size of a phone."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.tables import eventually, served, thrown
from vision.demo import DemoTray

THREE = ["Ann", "Bob", "Cy"]

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def phone():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 360, "height": 740}, reduced_motion="reduce")
        browser.close()


@pytest.fixture
def camera():
    return None


@pytest.fixture
def app(tmp_path, camera):
    with served(tmp_path, camera) as app:
        app.lookout.start()
        yield app


@pytest.fixture
def page(phone, app):
    errors = []

    def note(error):
        errors.append(error)

    phone.on("pageerror", note)
    phone.goto(app.url)
    yield phone
    too_wide = phone.evaluate("document.documentElement.scrollWidth > innerWidth")
    phone.goto("about:blank")
    phone.remove_listener("pageerror", note)
    assert not errors and not too_wide


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_starting_hazard_calling_a_main_and_undoing(page, app):
    page.get_by_label("Player 1").fill("Ann")
    page.get_by_text("Options").click()
    page.get_by_role("spinbutton", name="Rounds needed to win").fill("1")
    tap(page, "Start")
    tap(page, "Call 6")
    expect(page.locator("#panel")).to_contain_text("6961/14256")
    app.table.see(thrown(6, 6))
    expect(page.locator("#say")).to_have_text("Twelve. Ann throws in. Ann wins the game.")
    expect(page.locator("[data-pin=seat1]")).to_have_class("seat on")
    tap(page, "Undo")
    expect(page.locator("#say")).to_have_text("Ann calls six.")


def test_one_tap_answers_a_question_and_a_misread_is_corrected(page, app):
    app.table.start("hazard", THREE)
    app.table.see(thrown(3, 5, doubt="glare hides a die"))
    app.table.see(thrown(5, 6))
    expect(page.locator("#question")).to_contain_text("One later throw is waiting")
    tap(page, "Die 2: 4")
    expect(page.locator("#say")).to_have_text("Eleven. Ann throws in.")
    app.table.move("main 5")

    tap(page, "Correct move 2: 5 6")
    tap(page, "Die 2: 5")
    tap(page, "Correct it")
    expect(page.locator("#correction")).to_contain_text("move 3 (main 5) illegal")
    assert app.table.state["scores"]["Ann"] == 2
    tap(page, "Correct it anyway")
    expect(page.locator("#prompt")).to_have_text("Ann needs 10 before 7.")


def test_a_beetle_is_drawn_and_names_stay_text(page, app):
    name = "<img src=x onerror=alert(1)>"
    app.table.start("beetle", [name, "W" * 40])
    for value in (6, 6, 3):
        app.table.see(thrown(value))
    expect(page.get_by_role("img", name="body 1, leg 1")).to_be_visible()
    expect(page.locator("#say")).to_have_text(f"Three. {name} draws a leg.")
    assert page.locator("img[src=x]").count() == 0


def test_antes_standing_and_changing_players(page, app):
    app.table.start("ship-captain-crew", THREE)
    tap(page, "Raise the ante")
    expect(page.locator("#say")).to_have_text("The ante is two tokens.")
    app.table.see(thrown(6, 5, 4, 6, 6))
    tap(page, "Stand on 12")
    tap(page, "More")
    tap(page, "Bob leaves")
    page.get_by_label("New player").fill("ann")
    tap(page, "Join")
    expect(page.get_by_role("alert")).to_contain_text("both be called")
    page.get_by_label("Type a move").fill("1 1 1 1 1")
    tap(page, "Play")
    expect(page.locator("#say")).to_contain_text("Ann takes the pot of 4.")


def test_marking_the_tray_and_a_roll_off(page, app):
    app.table.start("three-man", THREE)
    tap(page, "Mark the tray")
    view = page.locator("#view")
    for x, y in [(20, 20), (160, 20), (160, 160), (20, 160)]:
        view.click(position={"x": x, "y": y})
    tap(page, "Save outline")
    assert eventually(lambda: app.table.outline)[0][0] == pytest.approx(
        20 / view.bounding_box()["width"], abs=0.01
    )

    app.table.see(thrown(2, 2))
    tap(page, "Cy")
    tap(page, "Bob")
    expect(page.locator("#halves span")).to_have_text(["Cy", "Bob"])
    app.table.see(thrown(1, 6, at=[0.1, 0.2]))
    tap(page, "Cy 6, Bob 1")
    expect(page.locator(".drinks")).to_contain_text("+5Bob")


class TestTheDemo:
    @pytest.fixture
    def camera(self):
        return DemoTray(seed=1)

    def test_the_camera_sees_what_throw_throws(self, page, app):
        app.table.start("hazard", THREE)
        expect(page.locator("#demo")).to_be_visible()
        expect(page.locator("#picture")).to_be_visible()
        tap(page, "Throw")
        assert eventually(lambda: app.table.state["dice"] or app.table.state["question"])
