import pytest

from pi_app.hall.app import running_hall
from pi_app.mqtt import messages
from pi_app.settings import Broker
from tests.brokers import mosquitto_in


@pytest.fixture
def mosquitto(tmp_path):
    """It forgets everything when it stops."""
    with mosquitto_in(tmp_path) as mosquitto:
        yield mosquitto


@pytest.fixture
def open_hall(tmp_path, mosquitto):
    return lambda: running_hall(tmp_path / "hall", Broker.parse(mosquitto.url))


@pytest.fixture
def quick_heartbeat(monkeypatch):
    """Tables still go offline only after the usual time, which a busy machine needs."""
    monkeypatch.setattr(messages, "HEARTBEAT", 0.1)
    monkeypatch.setattr(messages, "offline_after", lambda: 7)
