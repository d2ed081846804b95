"""The organiser's silence and notices, on a real Mosquitto."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from pi_app.access import Role
from pi_app.mqtt import messages
from pi_app.settings import Broker
from pi_app.settings.sections import MqttSettings
from tests.brokers import Listener, finish_a_game, published, standings
from tests.browser import chromium, phone, tap
from tests.tables import ELSEWHERE, Client, eventually, served

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("quick_heartbeat")]


def silenced(*tables):
    return [bool(each.table.state["silenced_by"]) for each in tables]


def test_one_table_or_all_are_silenced_and_so_is_a_latecomer(tmp_path, mosquitto, open_hall):
    with (
        open_hall() as app,
        published(tmp_path / "a", mosquitto.url, "Amber") as amber,
        published(tmp_path / "b", mosquitto.url, "Blue") as blue,
    ):
        eventually(lambda: len(app.hall.tables()) == 2)
        for order, wanted in [
            ({"silent": True, "table": blue.identity.id}, [False, True]),
            ({"silent": True}, [True, True]),
            ({"silent": False, "table": blue.identity.id}, [True, False]),
        ]:
            assert [
                t["silenced"] for t in Client(app.url).ask("/api/silent", order)[1]["tables"]
            ] == wanted
            eventually(lambda wanted=wanted: silenced(amber, blue) == wanted)
        with published(tmp_path / "c", mosquitto.url, "Cyan") as cyan:
            eventually(lambda: silenced(cyan) == [True])
        viewer = Client(
            app.url, **ELSEWHERE, Authorization=f"Bearer {app.access.code(Role.VIEWER)}"
        )
        assert viewer.ask("/api/silent", {"silent": False})[0] == 403
        assert Client(app.url).ask("/api/silent", {"silent": True, "table": "x"})[0] == 400


def test_silence_outlives_every_restart_and_the_owner_lifts_it_only_with_the_hall_away(
    tmp_path, mosquitto, open_hall, monkeypatch
):
    mqtt = MqttSettings(Broker.parse(mosquitto.url))
    with open_hall() as hall, served(tmp_path / "a", mqtt=mqtt) as app:
        hall.hall.silence(True)
        eventually(lambda: silenced(app) == [True])
        status, answer = Client(app.url).ask("/api/silent", {"silent": False})
        assert (status, answer["error"]) == (400, "The organiser has asked for silence.")
        assert "still there" in Client(app.url).ask("/api/silent/lift", {})[1]["error"]
    mosquitto.close()
    with served(tmp_path / "a", mqtt=mqtt) as app:
        owner = Client(app.url)
        owner.start()
        assert owner.move("3 4")["silent"] and app.table.catch_up()
        assert owner.get("/api/pins")["buzzer"]["pulses"] == 0
        assert owner.ask("/api/silent/lift", {})[1]["silent"] is False
        mosquitto.start()
        with open_hall():
            eventually(lambda: silenced(app) == [True])


def test_a_notice_is_shown_once_and_no_other_order_is_taken(tmp_path, mosquitto, open_hall):
    with (
        open_hall() as app,
        closing(Listener(mosquitto)) as listener,
        published(tmp_path / "a", mosquitto.url) as red,
    ):
        cues = []
        red.table.listen(lambda news: cues.extend(event.kind for event in news.events))
        eventually(app.hall.tables)
        for junk in ({"notice": {"id": "a", "kind": "<b>"}}, {"silence": True}, {"move": "end"}):
            listener.publish("dicewatch/hall/orders", {"format": messages.FORMAT} | junk)
        assert Client(app.url).ask("/api/notice", {"notice": "tea"})[0] == 400
        Client(app.url).ask("/api/notice", {"notice": "five-minutes"})
        eventually(lambda: red.table.state["announcement"] == "Five minutes left.")
        eventually(lambda: len(listener.heard("orders")) > 5)
        assert cues == ["announcement"] and not red.table.state["silent"]


def test_the_organisers_page_silences_and_merges_and_hides_its_code(tmp_path, mosquitto, open_hall):
    with (
        open_hall() as app,
        published(tmp_path / "a", mosquitto.url) as red,
        chromium() as browser,
        phone(browser, f"{app.url}/?code={app.access.code(Role.OWNER)}", stranger=True) as page,
    ):
        finish_a_game(red.table, "Ann", "Bob")
        finish_a_game(red.table, "Annie", "Bob")
        tap(page, "Silence at Red")
        expect(page.locator("article .tag")).to_have_text("Silent")
        assert "code" not in page.url
        expect(page.locator("#standings tbody tr")).to_have_count(3)
        tap(page, "Merge or split names…")
        for name in ("Ann", "Annie"):
            page.get_by_label(name, exact=True).check()
        tap(page, "Merge")
        expect(page.locator("#standings tbody tr")).to_have_count(2)
        assert standings(app)[0] == (1, "Ann", 2, 2)
