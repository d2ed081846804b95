"""For tests over MQTT: a real Mosquitto on loopback, and a client that notes what it hears."""

import json
import os
from contextlib import closing, contextmanager

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from pi_app.hall.demo import DemoTable
from pi_app.hall.mosquitto import Mosquitto, find_program
from pi_app.settings import Broker
from tests.tables import Client as HttpClient
from tests.tables import eventually


def need_mosquitto():
    if find_program() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Mosquitto is not installed")


@contextmanager
def mosquitto_in(folder, settings="allow_anonymous true"):
    need_mosquitto()
    with closing(Mosquitto(folder, settings)) as mosquitto:
        yield mosquitto


class Listener:
    """Hears every topic. The broker keeps its messages while it is away, if the broker can."""

    def __init__(self, mosquitto, name="listener"):
        self.messages, subscribed = [], []
        client = self.client = Client(CallbackAPIVersion.VERSION2, name, clean_session=False)
        client.on_connect = lambda *_: client.subscribe("#", qos=2)
        client.on_subscribe = lambda *_: subscribed.append(True)
        client.on_message = lambda _, __, message: self.messages.append(message)
        client.reconnect_delay_set(0.1, 0.1)
        client.connect("127.0.0.1", mosquitto.port)
        client.loop_start()
        eventually(lambda: subscribed)

    def payloads(self, kind):
        return [each.payload for each in list(self.messages) if each.topic.endswith(f"/{kind}")]

    def heard(self, kind):
        return [json.loads(payload) for payload in self.payloads(kind)]

    def last(self, kind):
        return (self.heard(kind) or [{}])[-1]

    def publish(self, topic, content, retain=False):
        payload = json.dumps(content) if isinstance(content, dict) else content
        self.client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(20)

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()


def published(folder, url, name="Red"):
    """A table on the broker at `url`, until the block ends."""
    return closing(DemoTable(folder, Broker.parse(url), name))


def finish_a_game(table, winner="Ann", loser="Bob"):
    table.start("hazard", [winner, loser], {"first-to": "1"})
    assert table.move("3 4")["winner"] == winner


def standings(hall):
    return [tuple(row.values()) for row in HttpClient(hall.url).get("/api/results")["standings"]]
