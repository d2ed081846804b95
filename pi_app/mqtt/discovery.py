"""What Home Assistant needs to find a table: one retained message for each entity."""

import json
from importlib.metadata import version
from typing import Any

from pi_app.mqtt.messages import CALL, ONLINE, STATE, topic
from pi_app.settings import Broker

# Home Assistant refuses a value of over 255 characters.
ENTITIES: dict[tuple[str, str], dict[str, Any]] = {
    ("sensor", "game"): {
        "name": "Game",
        "icon": "mdi:dice-multiple",
        "value_template": "{{ value_json.game }}",
        "json_attributes_template": (
            "{{ {'scores': value_json.scores, 'over': value_json.over,"
            " 'winner': value_json.winner, 'paused': value_json.paused} | tojson }}"
        ),
    },
    ("sensor", "turn"): {
        "name": "Turn",
        "icon": "mdi:account",
        "value_template": "{{ value_json.turn or 'Nobody' }}",
    },
    ("sensor", "last_call"): {
        "name": "Last call",
        "icon": "mdi:bullhorn",
        "value_template": "{{ value_json.say[:255] }}",
    },
    ("binary_sensor", "attention"): {
        "name": "Needs attention",
        "device_class": "problem",
        "value_template": "{{ 'ON' if value_json.attention else 'OFF' }}",
        "json_attributes_template": "{{ {'reasons': value_json.attention} | tojson }}",
    },
    ("binary_sensor", "silent"): {
        "name": "Silent",
        "icon": "mdi:volume-off",
        "value_template": "{{ 'ON' if value_json.silent else 'OFF' }}",
    },
    ("event", "call"): {"name": "Call", "event_types": ["call", "retraction"]},
}


def announcements(broker: Broker, table_id: str, name: str) -> dict[str, bytes]:
    """Each entity's configuration, by its topic."""
    if broker.discovery is None:
        return {}
    node, release = f"dicewatch_{table_id}", version("dicewatch")
    shared = {
        "availability_topic": topic(broker.prefix, table_id, ONLINE),
        "device": {"identifiers": [node], "name": name, "model": "dicewatch table"},
        "origin": {"name": "dicewatch", "sw_version": release},
    }
    found = {}
    for (component, key), entity in ENTITIES.items():
        source = topic(broker.prefix, table_id, CALL if component == "event" else STATE)
        config = entity | shared | {"unique_id": f"{node}_{key}", "state_topic": source}
        if "json_attributes_template" in entity:
            config["json_attributes_topic"] = source
        found[f"{broker.discovery}/{component}/{node}/{key}/config"] = json.dumps(config).encode()
    return found
