"""Learning and forgetting a logo on a phone, and who may do which."""

import pytest
from playwright.sync_api import expect

from tests.browser import button, chromium, phone, tap
from tests.rendered import die, marked, photo
from tests.tables import ELSEWHERE, Client, served
from vision.events import Event


@pytest.mark.slow
def test_a_logo_is_remembered_with_one_tap_and_the_owner_can_forget_it(tmp_path, reader):
    picture = photo([marked(0), die(3, (3, 0))])
    with served(tmp_path) as app, chromium() as browser:
        client = Client(app.url)
        client.start()
        app.table.see(Event("throw", 0, reader.read(picture), picture=picture))
        client.move("6 3")
        with phone(browser, app.url) as page:
            tap(page, "Remember it")
            expect(button(page, "Remember it")).to_have_count(0)
            (logo,) = client.get("/api/logos")["logos"]
            assert Client(app.url, **ELSEWHERE).ask("/api/logos/forget", logo)[0] == 401
            assert client.ask("/api/logos/offer", logo | {"remember": True})[0] == 409
            assert client.ask("/api/logos/offer", logo | {"remember": "yes"})[0] == 400
            tap(page, "More", "Set-up", "Learned dice")
            expect(page.get_by_alt_text("The face for 6")).to_have_js_property("naturalWidth", 80)
            tap(page, "Forget the face for 6", "Forget it")
            expect(page.get_by_text("No face has been learned yet.")).to_be_visible()
