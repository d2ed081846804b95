"""The entities that Home Assistant is told of, fed with what a table really publishes."""

import json

import pytest
from jinja2 import StrictUndefined, Template

from tests.brokers import published
from tests.tables import eventually

pytestmark = pytest.mark.slow


def entities(listener):
    found = (each for each in list(listener.messages) if each.topic.startswith("homeassistant/"))
    return {each.topic.split("/")[3]: json.loads(each.payload) for each in found}


def shown(listener, entity, template="value_template"):
    *_, newest = (each for each in list(listener.messages) if each.topic == entity["state_topic"])
    value = json.loads(newest.payload)
    return Template(entity[template], undefined=StrictUndefined).render(value_json=value)


def test_each_entity_shows_its_part_of_the_table(tmp_path, mosquitto, listener):
    with published(tmp_path / "red", mosquitto.url) as red:
        red.table.start("hazard", ["{{ Ann }}", "Bob"])
        say = red.table.move("3 4")["say"]
        red.table.show_camera({"problem": "No picture."})
        red.identity.rename("Rouge")
        eventually(lambda: listener.last("state").get("table") == "Rouge")
        call = eventually(lambda: listener.last("call"))
    found = entities(listener)
    assert len({entity["unique_id"] for entity in found.values()}) == 6
    assert {entity["device"]["name"] for entity in found.values()} == {"Rouge"}
    topics = {message.topic for message in listener.messages}
    assert all(
        {each["state_topic"], each["availability_topic"]} < topics for each in found.values()
    )
    assert call["event_type"] in found.pop("call")["event_types"]
    assert {key: shown(listener, entity) for key, entity in found.items()} == {
        "game": "hazard",
        "turn": "{{ Ann }}",
        "last_call": say,
        "attention": "ON",
        "silent": "OFF",
    }
    attributes = json.loads(shown(listener, found["game"], "json_attributes_template"))
    assert attributes["scores"] == {"{{ Ann }}": 1, "Bob": 0}


def test_discovery_can_be_switched_off_and_the_prefix_changed(tmp_path, mosquitto, listener):
    with published(tmp_path / "red", f"{mosquitto.url}/club/dice?discovery=off"):
        eventually(lambda: listener.payloads("online"))
    assert all(message.topic.startswith("club/dice/") for message in listener.messages)
