import pytest

from pi_app.pins import Pins
from pi_app.pins import pins as pins_module
from tests.tables import Client, served

pytestmark = pytest.mark.slow


@pytest.fixture
def client(tmp_path):
    with served(tmp_path) as app:
        yield Client(app.url)


def test_a_brightness_from_the_page_lasts_until_the_settings_give_another(tmp_path):
    with served(tmp_path) as app:
        assert Client(app.url).ask("/api/brightness", {"brightness": 25})[0] == 200
    for in_settings, in_use in ((100, 25), (60, 60)):
        with served(tmp_path, pins=Pins(brightness=in_settings)) as app:
            assert Client(app.url).get("/api/appliance")["brightness"] == in_use


def test_the_lights_cannot_be_dimmed_to_nothing_or_to_nonsense(client):
    assert client.ask("/api/brightness", {"brightness": 0})[1]["brightness"] == 1
    for wrong in (None, True, "50", 0.5, -1, 101):
        assert client.ask("/api/brightness", {"brightness": wrong})[0] == 400


def test_a_trial_pulses_every_output(client, monkeypatch):
    monkeypatch.setattr(pins_module, "TRIAL_ON", 0)
    monkeypatch.setattr(pins_module, "TRIAL_OFF", 0)
    assert client.ask("/api/pins/try", {})[0] == 200
    assert all(pin["pulses"] for pin in client.get("/api/pins").values())


def test_a_laptop_is_never_shut_down(client):
    assert client.get("/api/appliance")["can_shut_down"] is False
    status, answer = client.ask("/api/shutdown", {})
    assert status == 409 and "installed service" in answer["error"]


def test_a_damaged_brightness_is_named_and_gives_way_to_the_settings(tmp_path, caplog):
    (tmp_path / "brightness.json").write_bytes(b"\0\0")
    with served(tmp_path) as app:
        assert Client(app.url).get("/api/appliance")["brightness"] == 100
    assert "brightness.json is damaged" in caplog.text
