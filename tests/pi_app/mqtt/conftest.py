from contextlib import closing

import pytest

from tests.brokers import Listener, mosquitto_in


@pytest.fixture
def mosquitto(tmp_path):
    """It saves its sessions when it stops, as Debian's does."""
    settings = f"allow_anonymous true\npersistence true\npersistence_location {tmp_path}/"
    with mosquitto_in(tmp_path, settings) as mosquitto:
        yield mosquitto


@pytest.fixture
def listener(mosquitto):
    with closing(Listener(mosquitto)) as listener:
        yield listener
